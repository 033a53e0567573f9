"""Gives each matmul both rows of a band, which halves what is paid for loading stationary tiles."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

# Channels in a tile, and the rows of the result that are made together.
TILE = 128
ROWS = 2


@nki.jit
def fused_conv2d_maxpool(X: tensor, W: tensor, bias: tensor, pool_size: int = 1) -> tensor:
    batch, ins, height, width = X.shape
    outs, _, size, _ = W.shape
    rows, columns = height - size + 1, width - size + 1
    shape = (batch, outs, rows // pool_size, columns // pool_size)
    out = nl.ndarray(shape, dtype=X.dtype, buffer=nl.shared_hbm)
    squares = (TILE, ROWS // pool_size, pool_size, columns // pool_size, pool_size)
    in_tiles, out_tiles = ins // TILE, outs // TILE

    offsets = nl.ndarray((out_tiles, nl.par_dim(TILE), 1), dtype=bias.dtype)
    taps = nl.ndarray((out_tiles, in_tiles, size, size, nl.par_dim(TILE), TILE), dtype=W.dtype)
    for o in nl.affine_range(out_tiles):
        for c in nl.affine_range(in_tiles):
            weights = nl.load(W[nl.ds(o * TILE, TILE), nl.ds(c * TILE, TILE)])
            for i in nl.affine_range(size):
                for j in nl.affine_range(size):
                    taps[o, c, i, j] = nisa.nc_transpose(weights[:, :, i, j])
        offsets[o] = nl.load(bias[nl.ds(o * TILE, TILE)])

    for b in nl.affine_range(batch):
        for top in nl.affine_range(0, rows, ROWS):
            band = nl.ndarray((in_tiles, nl.par_dim(TILE), ROWS + size - 1, width), dtype=X.dtype)
            for c in nl.affine_range(in_tiles):
                band[c] = nl.load(X[b, nl.ds(c * TILE, TILE), nl.ds(top, ROWS + size - 1)])
            for o in nl.affine_range(out_tiles):
                sums = nl.zeros((TILE, ROWS, columns), dtype=nl.float32, buffer=nl.psum)
                for c in nl.affine_range(in_tiles):
                    for i in nl.affine_range(size):
                        for j in nl.affine_range(size):
                            shifted = band[c, :, nl.ds(i, ROWS), nl.ds(j, columns)]
                            sums += nisa.nc_matmul(taps[o, c, i, j], shifted)

                # The bias is the same across a square, so it can wait until there are fewer values.
                pooled = nl.max(sums.reshape(squares), axis=(2, 4)) if pool_size > 1 else sums
                biased = nl.add(pooled, offsets[o], dtype=X.dtype)
                nl.store(out[b, nl.ds(o * TILE, TILE), nl.ds(top // pool_size, ROWS // pool_size)], biased)

    return out
