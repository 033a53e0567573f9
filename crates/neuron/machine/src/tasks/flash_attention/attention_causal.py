"""A tile of queries keeps its scores in SBUF, and makes none for the keys after its own."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The queries in a tile, and the most keys that one matmul takes.
TILE, KEYS = 128, 512
# The score of a key that a query may not see.
HIDDEN = -1e30


def mix(weights: tensor, values: tensor, first_key: int) -> tensor:
    """The product of some weights and their keys' values. Each tile of weights has to be transposed first."""
    mixed = nl.ndarray((TILE, values.shape[2]), dtype=nl.float32, buffer=nl.psum)
    for start in range(0, weights.shape[1], KEYS):
        count = min(KEYS, weights.shape[1] - start)
        in_psum = nl.ndarray((TILE, count), dtype=weights.dtype, buffer=nl.psum)
        for key in range(0, count, TILE):
            nisa.nc_transpose(in_psum[:, nl.ds(key, TILE)], weights[:, nl.ds(start + key, TILE)])
        turned = nl.copy(in_psum)
        for key in range(0, count, TILE):
            nisa.nc_matmul(mixed, turned[:, nl.ds(key, TILE)], values[:, (first_key + start + key) // TILE])
    return mixed


def load_values(v: tensor) -> tensor:
    """One head's values, with the axes (token in a tile, tile, depth)."""
    tokens, depth = v.shape
    values = nl.ndarray((TILE, tokens // TILE, depth), dtype=v.dtype)
    for start in range(0, tokens, TILE):
        nisa.dma_copy(values[:, start // TILE], v[start : start + TILE])
    return values


def scores_of(queries: tensor, keys: tensor) -> tensor:
    """The scaled scores of a tile of queries, in SBUF."""
    depth, count = keys.shape
    scores = nl.ndarray((TILE, count), dtype=nl.float32)
    for start in range(0, count, KEYS):
        part = nl.ds(start, min(KEYS, count - start))
        products = nl.ndarray(scores[:, part].shape, dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(products, queries, keys[:, part])
        nisa.tensor_scalar(scores[:, part], products, nl.multiply, depth**-0.5)
    return scores


def hide_future(scores: tensor, first_query: int) -> None:
    """Keeps the score in row i and column j only if first_query + i - j >= 0."""
    pattern = [[-1, scores.shape[1]]]
    nisa.affine_select(scores, pattern, 1, scores, HIDDEN, cmp_op=nl.greater_equal, offset=first_query)


def attend(scores: tensor, values: tensor) -> tensor:
    """Dividing by the sum waits until after the matmul, when there are fewer values."""
    shift = nl.ndarray((TILE, 1), dtype=nl.float32)
    total = nl.ndarray((TILE, 1), dtype=nl.float32)
    weights = nl.ndarray(scores.shape, dtype=values.dtype)
    nisa.tensor_reduce(shift, nl.maximum, scores, axis=1, negate=True)
    nisa.activation_reduce(weights, nl.exp, scores, nl.add, total, bias=shift)
    return nl.multiply(mix(weights, values, 0), nl.reciprocal(total), dtype=values.dtype)


@nki.jit
def flash_attention(q: tensor, k: tensor, v: tensor) -> tensor:
    heads, tokens, _ = v.shape
    out = nl.ndarray(v.shape, dtype=v.dtype, buffer=nl.shared_hbm)

    for h in range(heads):
        queries, keys, values = nl.load(q[h]), nl.load(k[h]), load_values(v[h])
        for first in range(0, tokens, TILE):
            end = first + TILE
            scores = scores_of(queries[:, first:end], keys[:, :end])
            hide_future(scores[:, first:end], 0)
            nl.store(out[h, first:end], attend(scores, values))

    return out
