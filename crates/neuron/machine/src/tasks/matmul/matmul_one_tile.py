"""One tile of the result at a time, loading both operands for every step of its sum."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

# The most that one matmul takes.
TILE_K, TILE_M, TILE_N = 128, 128, 512


@nki.jit
def matmul(lhsT: tensor, rhs: tensor) -> tensor:
    (K, M), (_, N) = lhsT.shape, rhs.shape
    out = nl.ndarray((M, N), dtype=nl.bfloat16 if lhsT.itemsize == 1 else lhsT.dtype, buffer=nl.shared_hbm)

    for m in nl.affine_range(0, M, TILE_M):
        for n in nl.affine_range(0, N, TILE_N):
            sums = nl.zeros((TILE_M, TILE_N), dtype=nl.float32, buffer=nl.psum)
            for k in nl.affine_range(0, K, TILE_K):
                left = nl.load(lhsT[nl.ds(k, TILE_K), nl.ds(m, TILE_M)])
                right = nl.load(rhs[nl.ds(k, TILE_K), nl.ds(n, TILE_N)])
                sums += nisa.nc_matmul(left, right)
            nl.store(out[nl.ds(m, TILE_M), nl.ds(n, TILE_N)], sums)

    return out
