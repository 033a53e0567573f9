"""The hidden layer never leaves the chip."""

from collections.abc import Callable

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

TILE = 128
# Weights in each partition at once.
STRIP_ELEMENTS = 16384


def load(x: tensor) -> tensor:
    """All of an activation, as one tile for each 128 rows."""
    tiles = nl.ndarray((x.shape[0] // TILE, nl.par_dim(TILE), x.shape[1]), dtype=x.dtype)
    for k in nl.affine_range(tiles.shape[0]):
        tiles[k] = nl.load(x[nl.ds(k * TILE, TILE)])
    return tiles


def layer(W: tensor, tiles: tensor, finish: Callable[[int, tensor], None]) -> None:
    """Calls `finish` with the index and the sums of each 128 rows of `W.T @ tiles`."""
    steps, _, batch = tiles.shape
    strip = min(STRIP_ELEMENTS // steps, W.shape[1])
    for start in nl.affine_range(0, W.shape[1], strip):
        weights = nl.ndarray((steps, nl.par_dim(TILE), strip), dtype=tiles.dtype)
        for k in nl.affine_range(steps):
            weights[k] = nl.load(W[nl.ds(k * TILE, TILE), nl.ds(start, strip)])
        # Four sums grow together, so that work can begin as soon as the first strip is there.
        for first in nl.affine_range(0, strip, 4 * TILE):
            sums = nl.zeros((4, nl.par_dim(TILE), batch), dtype=nl.float32, buffer=nl.psum)
            for k in nl.affine_range(steps):
                for m in nl.affine_range(4):
                    sums[m] += nisa.nc_matmul(weights[k, :, nl.ds(first + m * TILE, TILE)], tiles[k])
            for m in nl.affine_range(4):
                finish((start + first) // TILE + m, sums[m])


@nki.jit
def fused_mlp(x: tensor, W1: tensor, W2: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    hidden = nl.ndarray((W1.shape[1] // TILE, nl.par_dim(TILE), x.shape[1]), dtype=x.dtype)

    def keep_hidden(m: int, sums: tensor) -> None:
        hidden[m] = nl.relu(sums)

    def keep_result(m: int, sums: tensor) -> None:
        nl.store(out[nl.ds(m * TILE, TILE)], sums)

    layer(W1, load(x), keep_hidden)
    layer(W2, hidden, keep_result)
    return out
