"""One value in each partition. A tile's first axis always lies across the partitions."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

ROW_CHUNK = 128


@nki.jit
def vector_add(a: tensor, b: tensor) -> tensor:
    (n,) = a.shape
    out = nl.ndarray((n,), dtype=a.dtype, buffer=nl.shared_hbm)

    for start in nl.affine_range(0, n, ROW_CHUNK):
        chunk = nl.ds(start, min(ROW_CHUNK, n - start))
        a_tile = nl.load(a[chunk])
        b_tile = nl.load(b[chunk])
        total = nl.add(a_tile, b_tile)
        nl.store(out[chunk], total)

    return out
