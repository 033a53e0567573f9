"""The plain way: each tap of the filter is a matmul over channels, and each band loads all that it needs.

The same weights are moved and turned again for every band. See "Why slow?" below.
"""

import neuronxcc.nki as nki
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

    for b in nl.affine_range(batch):
        for o in nl.affine_range(0, outs, TILE):
            offsets = nl.load(bias[nl.ds(o, TILE)])
            for top in nl.affine_range(0, rows, ROWS):
                sums = nl.zeros((TILE, ROWS, columns), dtype=nl.float32, buffer=nl.psum)
                for c in nl.affine_range(0, ins, TILE):
                    weights = nl.load(W[nl.ds(o, TILE), nl.ds(c, TILE)])
                    band = nl.load(X[b, nl.ds(c, TILE), nl.ds(top, ROWS + size - 1)])
                    for i in nl.affine_range(size):
                        for j in nl.affine_range(size):
                            sums += nl.matmul(weights[:, :, i, j], band[:, nl.ds(i, ROWS), nl.ds(j, columns)])

                biased = nl.add(sums, offsets)
                pooled = nl.max(biased.reshape(squares), axis=(2, 4))
                nl.store(out[b, nl.ds(o, TILE), nl.ds(top // pool_size, ROWS // pool_size)], pooled)

    return out
