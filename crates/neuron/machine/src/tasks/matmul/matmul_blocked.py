"""Keeps a block of each operand in SBUF, and does all the work that they share before moving on."""

import math

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

# The most that one matmul takes.
TILE_K, TILE_M, TILE_N = 128, 128, 512
# Bytes of each partition for a block of the right operand, and columns in a block of the left.
RIGHT_BYTES = 65536
BLOCK_M = 256


@nki.jit
def matmul(lhsT: tensor, rhs: tensor) -> tensor:
    (K, M), (_, N) = lhsT.shape, rhs.shape
    out = nl.ndarray((M, N), dtype=nl.bfloat16 if lhsT.itemsize == 1 else lhsT.dtype, buffer=nl.shared_hbm)
    steps = K // TILE_K
    block_m = math.gcd(M, BLOCK_M)
    block_n = math.gcd(N, TILE_N * max(RIGHT_BYTES // (steps * TILE_N * rhs.itemsize), 1))

    for n in nl.affine_range(0, N, block_n):
        right = nl.ndarray((steps, nl.par_dim(TILE_K), block_n), dtype=rhs.dtype)
        for k in nl.affine_range(steps):
            right[k] = nl.load(rhs[nl.ds(k * TILE_K, TILE_K), nl.ds(n, block_n)])
        for m in nl.affine_range(0, M, block_m):
            left = nl.ndarray((steps, nl.par_dim(TILE_K), block_m), dtype=lhsT.dtype)
            for k in nl.affine_range(steps):
                left[k] = nl.load(lhsT[nl.ds(k * TILE_K, TILE_K), nl.ds(m, block_m)])
            for i in nl.affine_range(0, block_m, TILE_M):
                strip = nl.ndarray((TILE_M, block_n), dtype=out.dtype)
                for j in nl.affine_range(0, block_n, TILE_N):
                    sums = nl.zeros((TILE_M, TILE_N), dtype=nl.float32, buffer=nl.psum)
                    for k in nl.affine_range(steps):
                        sums += nisa.nc_matmul(left[k, :, nl.ds(i, TILE_M)], right[k, :, nl.ds(j, TILE_N)])
                    strip[:, nl.ds(j, TILE_N)] = sums
                nl.store(out[nl.ds(m + i, TILE_M), nl.ds(n, block_n)], strip)

    return out
