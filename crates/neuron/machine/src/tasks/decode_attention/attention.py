"""Ignores the caches, and makes every token's keys and values again."""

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

    parts = x.shape[0] // TILE
    states = nl.ndarray((parts, nl.par_dim(TILE), tokens), dtype=x.dtype)
    for k in nl.affine_range(parts):
        states[k] = nl.load(x[nl.ds(k * TILE, TILE)])

    for h in nl.affine_range(heads):
        # Each step takes 128 tokens.
        keys = nl.ndarray((depth, steps, TILE), dtype=q.dtype)
        values = nl.ndarray((TILE, steps, depth), dtype=q.dtype)
        key_weights = [nl.load(Wk[nl.ds(k * TILE, TILE), nl.ds(h * depth, depth)]) for k in range(parts)]
        value_weights = [nl.load(Wv[nl.ds(k * TILE, TILE), nl.ds(h * depth, depth)]) for k in range(parts)]
        for t in nl.affine_range(steps):
            new_keys = nl.zeros((depth, TILE), dtype=nl.float32, buffer=nl.psum)
            new_values = nl.zeros((TILE, depth), dtype=nl.float32, buffer=nl.psum)
            for k in nl.affine_range(parts):
                new_keys += nisa.nc_matmul(key_weights[k], states[k, :, nl.ds(t * TILE, TILE)])
                new_values += nisa.nc_matmul(states[k, :, nl.ds(t * TILE, TILE)], value_weights[k])
            keys[:, t], values[:, t] = new_keys, new_values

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
