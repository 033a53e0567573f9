"""Many values in each partition. Fewer and larger transfers win, up to a point."""

import math

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

FREE_DIM = 1000


@nki.jit
def vector_add(a: tensor, b: tensor) -> tensor:
    (n,) = a.shape
    rows = math.gcd(n, nl.tile_size.pmax)
    columns = n // rows
    a, b = a.reshape((rows, columns)), b.reshape((rows, columns))
    out = nl.ndarray((rows, columns), dtype=a.dtype, buffer=nl.shared_hbm)

    for start in nl.affine_range(0, columns, FREE_DIM):
        chunk = nl.ds(start, min(FREE_DIM, columns - start))
        a_tile = nl.load(a[:, chunk])
        b_tile = nl.load(b[:, chunk])
        total = nl.add(a_tile, b_tile)
        nl.store(out[:, chunk], total)

    return out.reshape((n,))
