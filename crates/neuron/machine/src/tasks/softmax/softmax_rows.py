"""Three operators, each of which reads its input from HBM and writes its result there."""

import nki
import nki.language as nl
from nki.typing import tensor

# The rows in a tile, which is one for each partition.
ROWS = 128


def subtract_largest(x: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=nl.float32, buffer=nl.private_hbm)
    for row in range(0, x.shape[0], ROWS):
        tile = nl.load(x[row : row + ROWS])
        nl.store(out[row : row + ROWS], nl.subtract(tile, nl.max(tile, axis=1), dtype=nl.float32))
    return out


def exp(x: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=nl.float32, buffer=nl.private_hbm)
    for row in range(0, x.shape[0], ROWS):
        nl.store(out[row : row + ROWS], nl.exp(nl.load(x[row : row + ROWS])))
    return out


@nki.jit
def softmax(x: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    powers = exp(subtract_largest(x))
    for row in range(0, x.shape[0], ROWS):
        tile = nl.load(powers[row : row + ROWS])
        share = nl.reciprocal(nl.sum(tile, axis=1))
        nl.store(out[row : row + ROWS], nl.multiply(tile, share, dtype=x.dtype))
    return out
