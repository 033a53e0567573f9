"""Keeps the weights in SBUF, and multiplies each tile of tokens as soon as it is normalised."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The most that one matmul takes: tokens or steps of the sum, and columns of the result.
TILE, COLUMNS = 128, 512
EPSILON = 1e-6


def normalise(tile: tensor, gains: tensor) -> tensor:
    squares = nl.multiply(tile, tile, dtype=nl.float32)
    factor = nl.rsqrt(nl.mean(squares, axis=1) + EPSILON)
    return nl.multiply(nl.multiply(tile, factor, dtype=nl.float32), gains, dtype=tile.dtype)


def transpose_tiles(rows: tensor) -> tensor:
    """Turns each square tile of some tokens. The axes are then (step of the sum, tile, token)."""
    steps = rows.shape[1] // TILE
    turned = nl.ndarray((TILE, steps, TILE), dtype=rows.dtype)
    for k in range(steps):
        in_psum = nl.ndarray((TILE, TILE), dtype=rows.dtype, buffer=nl.psum)
        nisa.nc_transpose(in_psum, rows[:, nl.ds(k * TILE, TILE)])
        nisa.tensor_copy(turned[:, k], in_psum)
    return turned


@nki.jit
def rmsnorm_matmul(x: tensor, gain: tensor, W: tensor) -> tensor:
    (tokens, width), outs = x.shape, W.shape[1]
    out = nl.ndarray((tokens, outs), dtype=x.dtype, buffer=nl.shared_hbm)
    gains = nl.broadcast_to(nl.load(gain.reshape((1, width))), (TILE, width))
    weights = [nl.load(W[k : k + TILE]) for k in range(0, width, TILE)]

    for t in range(0, tokens, TILE):
        turned = transpose_tiles(normalise(nl.load(x[t : t + TILE]), gains))
        result = nl.ndarray((TILE, outs), dtype=x.dtype)
        for n in range(0, outs, COLUMNS):
            sums = nl.ndarray((TILE, COLUMNS), dtype=nl.float32, buffer=nl.psum)
            for k in range(len(weights)):
                nisa.nc_matmul(sums, turned[:, k], weights[k][:, n : n + COLUMNS])
            nisa.tensor_copy(result[:, n : n + COLUMNS], sums)
        nisa.dma_copy(out[t : t + TILE], result)

    return out
