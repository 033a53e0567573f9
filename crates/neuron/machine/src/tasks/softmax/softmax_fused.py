"""One activation subtracts each row's largest value, takes `exp`, and adds up the results."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The rows in a tile, which is one for each partition.
ROWS = 128


@nki.jit
def softmax(x: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    shape = (ROWS, x.shape[1])

    for row in range(0, x.shape[0], ROWS):
        tile = nl.ndarray(shape, dtype=x.dtype)
        nisa.dma_copy(tile, x[row : row + ROWS])

        shift = nl.ndarray((ROWS, 1), dtype=nl.float32)
        total = nl.ndarray((ROWS, 1), dtype=nl.float32)
        nisa.tensor_reduce(shift, nl.maximum, tile, axis=1, negate=True)
        nisa.activation_reduce(tile, nl.exp, tile, nl.add, total, bias=shift)

        nisa.reciprocal(total, total)
        nisa.tensor_scalar(tile, tile, nl.multiply, total, engine=nisa.engine.vector)
        nisa.dma_copy(out[row : row + ROWS], tile)

    return out
