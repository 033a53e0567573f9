"""Loads each head's keys in one transfer, and its values in another."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

TILE = 128


@nki.jit
def decode_attention(
    q: tensor, x: tensor, Wk: tensor, Wv: tensor, k_cache: tensor, v_cache: tensor
) -> tensor:
    heads, depth, tokens = k_cache.shape
    steps = tokens // TILE
    out = nl.ndarray(q.shape, dtype=q.dtype, buffer=nl.shared_hbm)
    queries, ones = nl.load(q), nl.ones((TILE, depth), dtype=q.dtype)
    result = nl.ndarray(q.shape, dtype=q.dtype)

    for h in nl.affine_range(heads):
        # A partition gets adjacent tokens, so step t takes tokens t, t + steps, and so on.
        keys = nl.load(k_cache[h])
        values = nl.load(v_cache[h].reshape((TILE, steps, depth)))

        scores = nl.ndarray((TILE, steps), dtype=nl.float32, buffer=nl.psum)
        for t in nl.affine_range(steps):
            scores[:, t] = nisa.nc_matmul(keys[:, t::steps], queries[:, h])
        weights = nisa.activation(nl.exp, scores, scale=depth**-0.5, dtype=q.dtype)

        mixed = nl.zeros((depth, 1), dtype=nl.float32, buffer=nl.psum)
        for t in nl.affine_range(steps):
            mixed += nisa.nc_matmul(values[:, t], weights[:, t])
        # A product with ones adds up across the partitions.
        total = nl.sum(nisa.nc_matmul(ones, weights), axis=1)
        result[:, h] = mixed / total

    nl.store(out, result)
    return out
