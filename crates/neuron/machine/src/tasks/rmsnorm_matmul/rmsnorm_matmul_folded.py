"""Folds the gain into the weights, and divides by the norm only as the sums leave PSUM."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The most that one matmul takes: tokens or steps of the sum, and columns of the result.
TILE, COLUMNS = 128, 512
EPSILON = 1e-6


def inverse_norms(tile: tensor) -> tensor:
    """One activation squares a tile and adds up each of its rows."""
    squares = nl.ndarray(tile.shape, dtype=nl.float32)
    totals = nl.ndarray((TILE, 1), dtype=nl.float32)
    nisa.activation_reduce(squares, nl.square, tile, nl.add, totals)
    nisa.tensor_scalar(totals, totals, nl.multiply, 1 / tile.shape[1], op1=nl.add, operand1=EPSILON)
    return nl.rsqrt(totals)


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
    weights = []
    for k in range(0, width, TILE):
        gains = nl.load(gain[k : k + TILE], dtype=nl.float32)
        weights.append(nl.multiply(nl.load(W[k : k + TILE]), gains, dtype=W.dtype))

    for t in range(0, tokens, TILE):
        tile = nl.load(x[t : t + TILE])
        factors = inverse_norms(tile)
        turned = transpose_tiles(tile)
        result = nl.ndarray((TILE, outs), dtype=x.dtype)
        for n in range(0, outs, COLUMNS):
            sums = nl.ndarray((TILE, COLUMNS), dtype=nl.float32, buffer=nl.psum)
            for k in range(len(weights)):
                nisa.nc_matmul(sums, turned[:, k], weights[k][:, n : n + COLUMNS])
            nisa.tensor_scalar(result[:, n : n + COLUMNS], sums, nl.multiply, factors)
        nisa.dma_copy(out[t : t + TILE], result)

    return out
