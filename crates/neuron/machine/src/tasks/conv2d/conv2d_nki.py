"""The plain way, in today's package: each tap of the filter is a matmul over channels.

The same weights are moved and turned again for every band. See "Why slow?" below.
"""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# Channels in a tile, and the rows of the result that are made together.
TILE = 128
ROWS = 2


def load(source: tensor) -> tensor:
    tile = nl.ndarray(source.shape, dtype=source.dtype)
    nisa.dma_copy(tile, source)
    return tile


def transpose(tile: tensor) -> tensor:
    """The Tensor engine transposes into PSUM, and a matmul reads only SBUF."""
    in_psum = nl.ndarray((TILE, TILE), dtype=tile.dtype, buffer=nl.psum)
    in_sbuf = nl.ndarray((TILE, TILE), dtype=tile.dtype)
    nisa.nc_transpose(in_psum, tile)
    nisa.tensor_copy(in_sbuf, in_psum)
    return in_sbuf


@nki.jit
def fused_conv2d_maxpool(X: tensor, W: tensor, bias: tensor, pool_size: int = 1) -> tensor:
    batch, ins, height, width = X.shape
    outs, _, size, _ = W.shape
    rows, columns = height - size + 1, width - size + 1
    shape = (batch, outs, rows // pool_size, columns // pool_size)
    out = nl.ndarray(shape, dtype=X.dtype, buffer=nl.shared_hbm)
    pooled_shape = (TILE, ROWS // pool_size, columns // pool_size)

    for b in range(batch):
        for o in range(0, outs, TILE):
            offsets = nl.ndarray((TILE, 1), dtype=nl.float32)
            nisa.dma_copy(offsets, bias[o : o + TILE])
            for top in range(0, rows, ROWS):
                sums = nl.ndarray((TILE, ROWS, columns), dtype=nl.float32, buffer=nl.psum)
                for c in range(0, ins, TILE):
                    weights = load(W[o : o + TILE, c : c + TILE])
                    band = load(X[b, c : c + TILE, top : top + ROWS + size - 1])
                    for i in range(size):
                        for j in range(size):
                            tap = transpose(weights[:, :, i, j])
                            nisa.nc_matmul(sums, tap, band[:, i : i + ROWS, j : j + columns])

                result = nl.ndarray(pooled_shape, dtype=X.dtype)
                if pool_size > 1:
                    # The rows of a band are one square high.
                    squares = sums.reshape((TILE, ROWS, columns // pool_size, pool_size))
                    sums = nl.max(squares, axis=(1, 3))
                nisa.tensor_scalar(result, sums, nl.add, offsets)
                nisa.dma_copy(out[b, o : o + TILE, nl.ds(top // pool_size, ROWS // pool_size)], result)

    return out
