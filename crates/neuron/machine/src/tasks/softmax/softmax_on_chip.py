"""Loads each tile once, and does every step on it before it is stored."""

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

        largest = nl.ndarray((ROWS, 1), dtype=nl.float32)
        powers = nl.ndarray(shape, dtype=nl.float32)
        nisa.tensor_reduce(largest, nl.maximum, tile, axis=1)
        nisa.tensor_scalar(powers, tile, nl.subtract, largest)
        nisa.activation(powers, nl.exp, powers)

        total = nl.ndarray((ROWS, 1), dtype=nl.float32)
        nisa.tensor_reduce(total, nl.add, powers, axis=1)
        nisa.reciprocal(total, total)
        nisa.tensor_scalar(tile, powers, nl.multiply, total, engine=nisa.engine.vector)
        nisa.dma_copy(out[row : row + ROWS], tile)

    return out
