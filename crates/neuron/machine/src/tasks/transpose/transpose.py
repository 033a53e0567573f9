"""One tile at a time: load it, turn it on the Tensor engine, copy it out of PSUM, and store it."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

TILE = 128


@nki.jit
def matrix_transpose(a: tensor) -> tensor:
    rows, columns = a.shape
    out = nl.ndarray((columns, rows), dtype=a.dtype, buffer=nl.shared_hbm)

    for row in nl.affine_range(0, rows, TILE):
        for column in nl.affine_range(0, columns, TILE):
            tile = nl.load(a[nl.ds(row, TILE), nl.ds(column, TILE)])
            turned = nisa.nc_transpose(tile)
            copied = nl.copy(turned)
            nl.store(out[nl.ds(column, TILE), nl.ds(row, TILE)], copied)

    return out
