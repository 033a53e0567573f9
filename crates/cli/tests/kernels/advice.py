"""Kernels that call for some advice, and must not get other advice. Each takes two 1024 by 1024 inputs."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl

TILE = 128


def scores_of(queries, keys, turn):
    scores = nl.ndarray((TILE, 1024), dtype=nl.float32)
    for half in nl.affine_range(2):
        part = nl.ds(half * 512, 512)
        scores[:, part] = nisa.nc_matmul(queries[:, nl.ds(turn % 8 * TILE, TILE)], keys[:, part])
    shift = nisa.tensor_reduce(nl.maximum, scores, axis=1, negate=True)
    return nisa.activation(nl.exp, scores, bias=shift, dtype=nl.bfloat16)


def mix(weights, values, out, turn):
    mixed = nl.zeros((TILE, TILE), dtype=nl.float32, buffer=nl.psum)
    for block in nl.affine_range(32):
        turned = nl.copy(nisa.nc_transpose(weights[:, nl.ds(block * 32, 32)]), dtype=nl.bfloat16)
        mixed += nisa.nc_matmul(turned, values[0:32, nl.ds(block % 8 * TILE, TILE)])
    nl.store(out[nl.ds(turn % 8 * TILE, TILE), nl.ds(turn // 8 * TILE, TILE)], nl.copy(mixed))


@nki.jit
def attention(q, k):
    out = nl.ndarray(q.shape, dtype=q.dtype, buffer=nl.shared_hbm)
    queries, keys = nl.load(q[:TILE]), nl.load(k[:TILE])
    for turn in nl.affine_range(16):
        mix(scores_of(queries, keys, turn), keys, out, turn)
    return out


@nki.jit
def overlapped_attention(q, k):
    out = nl.ndarray(q.shape, dtype=q.dtype, buffer=nl.shared_hbm)
    queries, keys = nl.load(q[:TILE]), nl.load(k[:TILE])
    weights = [scores_of(queries, keys, 0)]
    for turn in nl.static_range(16):
        if turn < 15:
            weights.append(scores_of(queries, keys, turn + 1))
        mix(weights[turn], keys, out, turn)
    return out


@nki.jit
def implicit_transposes(x, y):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    left, right = nl.load(x[:TILE]), nl.load(y[:TILE])
    sums = nl.zeros((TILE, TILE), dtype=nl.float32, buffer=nl.psum)
    for turn in nl.affine_range(256):
        sums += nl.matmul(left[:, nl.ds(turn % 8 * TILE, TILE)], right[:, :TILE])
    nl.store(out[:TILE, :TILE], nl.copy(sums))
    return out


def copied_often(out, x, dtypes):
    tile = nl.load(x[:TILE])
    for turn in nl.static_range(32):
        tile = nl.copy(tile, dtype=dtypes[turn % 2])
    nl.store(out[:TILE], tile)
    return out


@nki.jit
def copies(x, y):
    return copied_often(nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm), x, [x.dtype, x.dtype])


@nki.jit
def casts(x, y):
    return copied_often(nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm), x, [nl.float32, x.dtype])


@nki.jit
def changed_copies(x, y):
    out = nl.ndarray((TILE, 32), dtype=x.dtype, buffer=nl.shared_hbm)
    tile, maxima = nl.load(x[:TILE]), nl.ndarray((TILE, 32), dtype=x.dtype)
    for turn in nl.static_range(32):
        changed = nisa.tensor_copy(tile, engine=nisa.vector_engine)
        changed[:, turn] = 0
        maxima[:, turn] = nl.max(changed, axis=1)
    nl.store(out, maxima)
    return out


@nki.jit
def stored_transposes(x, y):
    out = nl.ndarray((TILE, 65 * TILE), dtype=x.dtype, buffer=nl.shared_hbm)
    tile, turned = nl.load(x[:TILE, :TILE]), nl.ndarray(out.shape, dtype=x.dtype)
    turned[:, :TILE] = nisa.nc_matmul(tile, tile)
    for turn in nl.static_range(1, 65):
        turned[:, nl.ds(turn * TILE, TILE)] = nisa.nc_transpose(tile)
    nl.store(out, turned)
    return out


@nki.jit
def one_small_tile(x, y):
    out = nl.ndarray((TILE, 1), dtype=x.dtype, buffer=nl.shared_hbm)
    nl.store(out, nl.load(x[:TILE, :1]))
    return out
