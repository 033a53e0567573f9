"""Reads the keys and values from the caches, a tile at a time."""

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
        # Each step takes 128 tokens.
        keys = nl.ndarray((depth, steps, TILE), dtype=q.dtype)
        values = nl.ndarray((TILE, steps, depth), dtype=q.dtype)
        for t in nl.affine_range(steps):
            keys[:, t] = nl.load(k_cache[h, :, nl.ds(t * TILE, TILE)])
            values[:, t] = nl.load(v_cache[h, nl.ds(t * TILE, TILE)])

        scores = nl.ndarray((TILE, steps), dtype=nl.float32, buffer=nl.psum)
        for t in nl.affine_range(steps):
            scores[:, t] = nisa.nc_matmul(keys[:, t], queries[:, h])
        weights = nisa.activation(nl.exp, scores, scale=depth**-0.5, dtype=q.dtype)

        mixed = nl.zeros((depth, 1), dtype=nl.float32, buffer=nl.psum)
        for t in nl.affine_range(steps):
            mixed += nisa.nc_matmul(values[:, t], weights[:, t])
        # A product with ones adds up across the partitions.
        total = nl.sum(nisa.nc_matmul(ones, weights), axis=1)
        result[:, h] = mixed / total

    nl.store(out, result)
    return out
