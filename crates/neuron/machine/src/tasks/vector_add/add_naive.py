"""As on a CPU: a short stretch of adjacent values at a time. It uses one partition of 128."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

CHUNK = 32


@nki.jit
def vector_add(a: tensor, b: tensor) -> tensor:
    (n,) = a.shape
    a, b = a.reshape((1, n)), b.reshape((1, n))
    out = nl.ndarray((1, n), dtype=a.dtype, buffer=nl.shared_hbm)

    for start in nl.affine_range(0, n, CHUNK):
        chunk = nl.ds(start, min(CHUNK, n - start))
        a_tile = nl.load(a[:, chunk])
        b_tile = nl.load(b[:, chunk])
        total = nl.add(a_tile, b_tile)
        nl.store(out[:, chunk], total)

    return out.reshape((n,))
