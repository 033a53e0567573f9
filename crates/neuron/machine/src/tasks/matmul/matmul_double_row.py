"""Works in blocks, and from trn2 on gives each matmul of 8-bit floats two tiles of the summed axis."""

import math

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The most that one matmul takes.
TILE_K, TILE_M, TILE_N = 128, 128, 512
# Bytes of each partition for a block of the right operand, and columns in a block of the left.
RIGHT_BYTES = 65536
BLOCK_M = 512


def load_columns(matrix: tensor, start: int, count: int) -> tensor:
    """Some columns of a matrix, with the axes (row in a tile, tile, column)."""
    steps = matrix.shape[0] // TILE_K
    block = nl.ndarray((TILE_K, steps, count), dtype=matrix.dtype)
    for k in range(steps):
        nisa.dma_copy(block[:, k], matrix[nl.ds(k * TILE_K, TILE_K), nl.ds(start, count)])
    return block


@nki.jit
def matmul(lhsT: tensor, rhs: tensor) -> tensor:
    (K, M), (_, N) = lhsT.shape, rhs.shape
    is_8_bit = lhsT.itemsize == 1
    out = nl.ndarray((M, N), dtype=nl.bfloat16 if is_8_bit else lhsT.dtype, buffer=nl.shared_hbm)
    steps = K // TILE_K
    block_m = math.gcd(M, BLOCK_M)
    block_n = math.gcd(N, TILE_N * max(RIGHT_BYTES // (steps * TILE_N * rhs.itemsize), 1))
    is_doubled = is_8_bit and steps % 2 == 0 and nisa.get_nc_version() >= nisa.nc_version.gen3
    mode = nisa.matmul_perf_mode.double_row if is_doubled else nisa.matmul_perf_mode.none
    stride = 2 if is_doubled else 1

    for n in range(0, N, block_n):
        right = load_columns(rhs, n, block_n)
        for m in range(0, M, block_m):
            left = load_columns(lhsT, m, block_m)
            for i in range(0, block_m, TILE_M):
                strip = nl.ndarray((TILE_M, block_n), dtype=out.dtype)
                for j in range(0, block_n, TILE_N):
                    sums = nl.ndarray((TILE_M, TILE_N), dtype=nl.float32, buffer=nl.psum)
                    for k in range(0, steps, stride):
                        stationary = left[:, nl.ds(k, stride), nl.ds(i, TILE_M)]
                        moving = right[:, nl.ds(k, stride), nl.ds(j, TILE_N)]
                        nisa.nc_matmul(sums, stationary, moving, accumulate=k > 0, perf_mode=mode)
                    nisa.tensor_copy(strip[:, nl.ds(j, TILE_N)], sums)
                nisa.dma_copy(out[nl.ds(m + i, TILE_M), nl.ds(n, block_n)], strip)

    return out
