"""Takes the keys in blocks, and rescales what it has added up whenever a larger score turns up."""

import nki
import nki.isa as nisa
import nki.language as nl
from nki.typing import tensor

# The queries in a tile, and the most keys that one matmul takes.
TILE, KEYS = 128, 512
# The keys in a block, whose scores stay in PSUM.
BLOCK = 1024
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


def triangles(dtype: object) -> tuple[tensor, tensor]:
    """An identity matrix, and the mask of a tile on the diagonal. Their matmul adds the mask to PSUM."""
    identity, mask = nl.ones((TILE, TILE), dtype=dtype), nl.zeros((TILE, TILE), dtype=dtype)
    nisa.affine_select(identity, [[-1, TILE]], 1, identity, 0, cmp_op=nl.equal)
    nisa.affine_select(mask, [[-1, TILE]], 1, mask, HIDDEN, cmp_op=nl.greater_equal)
    return identity, mask


@nki.jit
def flash_attention(q: tensor, k: tensor, v: tensor) -> tensor:
    heads, tokens, depth = v.shape
    out = nl.ndarray(v.shape, dtype=v.dtype, buffer=nl.shared_hbm)
    identity, mask = triangles(v.dtype)
    scale = depth**-0.5

    for h in range(heads):
        queries, keys, values = nl.load(q[h]), nl.load(k[h]), load_values(v[h])
        for first in range(0, tokens, TILE):
            end = first + TILE
            # What the blocks so far have given: minus the largest score, the sum of weights, and their mix.
            so_far: tuple[tensor, tensor, tensor] | None = None
            for start in range(0, end, BLOCK):
                count = min(BLOCK, end - start)
                scores = nl.ndarray((TILE, count), dtype=nl.float32, buffer=nl.psum)
                for key in range(0, count, KEYS):
                    size = min(KEYS, count - key)
                    moving = keys[:, nl.ds(start + key, size)]
                    nisa.nc_matmul(
                        scores[:, nl.ds(key, size)], queries[:, first:end], moving, accumulate=False
                    )
                if start + count == end:
                    nisa.nc_matmul(scores[:, count - TILE :], identity, mask, accumulate=True)

                shift = nl.multiply(nl.max(scores, axis=1), -scale)
                if so_far:
                    shift = nl.minimum(shift, so_far[0])
                weights = nl.ndarray((TILE, count), dtype=v.dtype)
                total = nl.ndarray((TILE, 1), dtype=nl.float32)
                nisa.activation_reduce(weights, nl.exp, scores, nl.add, total, bias=shift, scale=scale)
                mixed = mix(weights, values, start)
                if so_far:
                    old_shift, old_total, old_mixed = so_far
                    factor = nl.exp(shift - old_shift)
                    total = total + old_total * factor
                    mixed = mixed + old_mixed * factor
                so_far = shift, total, mixed
            nl.store(out[h, first:end], nl.multiply(mixed, nl.reciprocal(total), dtype=v.dtype))

    return out
