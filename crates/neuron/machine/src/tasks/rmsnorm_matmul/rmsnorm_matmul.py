"""The norm and then the matmul, as two kernels would do them, with the normalised tokens in HBM between."""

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
    tokens, width = x.shape
    out = nl.ndarray((tokens, W.shape[1]), dtype=x.dtype, buffer=nl.shared_hbm)

    normed = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.private_hbm)
    gains = nl.broadcast_to(nl.load(gain.reshape((1, width))), (TILE, width))
    for t in range(0, tokens, TILE):
        nl.store(normed[t : t + TILE], normalise(nl.load(x[t : t + TILE]), gains))

    for t in range(0, tokens, TILE):
        turned = transpose_tiles(nl.load(normed[t : t + TILE]))
        for n in range(0, W.shape[1], COLUMNS):
            sums = nl.ndarray((TILE, COLUMNS), dtype=nl.float32, buffer=nl.psum)
            for k in range(width // TILE):
                weights = nl.load(W[nl.ds(k * TILE, TILE), n : n + COLUMNS])
                nisa.nc_matmul(sums, turned[:, k], weights)
            nl.store(out[t : t + TILE, n : n + COLUMNS], nl.copy(sums, dtype=x.dtype))

    return out
