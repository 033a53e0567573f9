"""One tile of the result at a time, in today's package. Every step of its sum loads both operands."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The most that one matmul takes.
TILE_K, TILE_M, TILE_N = 128, 128, 512


@nki.jit
def matmul(lhsT: tensor, rhs: tensor) -> tensor:
    (K, M), (_, N) = lhsT.shape, rhs.shape
    out = nl.ndarray((M, N), dtype=nl.bfloat16 if lhsT.itemsize == 1 else lhsT.dtype, buffer=nl.shared_hbm)

    for m in range(0, M, TILE_M):
        for n in range(0, N, TILE_N):
            sums = nl.ndarray((TILE_M, TILE_N), dtype=nl.float32, buffer=nl.psum)
            for k in range(0, K, TILE_K):
                left = nl.ndarray((TILE_K, TILE_M), dtype=lhsT.dtype)
                right = nl.ndarray((TILE_K, TILE_N), dtype=rhs.dtype)
                nisa.dma_copy(left, lhsT[k : k + TILE_K, m : m + TILE_M])
                nisa.dma_copy(right, rhs[k : k + TILE_K, n : n + TILE_N])
                nisa.nc_matmul(sums, left, right, accumulate=k > 0)
            result = nl.ndarray((TILE_M, TILE_N), dtype=out.dtype)
            nisa.tensor_copy(result, sums)
            nisa.dma_copy(out[m : m + TILE_M, n : n + TILE_N], result)

    return out
