"""A script that runs each instruction of today's package, and holds its result to NumPy's. It needs trn3."""

import math
from dataclasses import dataclass

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

random = np.random.default_rng(0)
A, B = random.standard_normal((2, 32, 16), dtype=np.float32)
COLUMN = random.standard_normal((32, 1), dtype=np.float32)
INDICES = random.integers(0, 16, (32, 16)).astype(np.uint32)
ROWS, COLUMNS = np.mgrid[0:32, 0:16]
ERF = np.vectorize(math.erf)


def tile(shape, dtype=nl.float32, buffer=nl.sbuf):
    return nl.ndarray(shape, dtype, buffer)


def check(name, function, expected, inputs=(A, B, COLUMN), tolerance=1e-5):
    """The function takes its destination, and then the inputs as tiles."""

    @nki.jit
    def kernel(*arrays):
        dst = tile(expected.shape, nl.int32 if expected.dtype.kind in "iu" else nl.float32)
        function(dst, *map(nl.load, arrays))
        out = tile(dst.shape, dst.dtype, nl.shared_hbm)
        nisa.dma_copy(out, dst)
        return out

    np.testing.assert_allclose(nki.simulate(kernel)(*inputs), expected, tolerance, tolerance, err_msg=name)


def gives(expected, *rest, **named):
    def run(function):
        check(function.__name__, function, expected, *rest, **named)
        print("passed", function.__name__)

    return run


def passes(function):
    function()
    print("passed", function.__name__)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def slope(function):
    x = A.astype(float)
    return (function(x + 1e-6) - function(x - 1e-6)) / 2e-6


@passes
def activations():
    def gelu(x):
        return x * (1 + ERF(x / 2**0.5)) / 2

    cases = {
        name: getattr(np, name)(A)
        for name in ("sign", "ceil", "floor", "trunc", "sin", "cos", "tan", "arctan")
    }
    cases |= {
        "erf": ERF(A),
        "erf_dx": slope(ERF),
        "gelu_dx": slope(gelu),
        "silu_dx": slope(lambda x: x * sigmoid(x)),
    }
    cases |= {"softplus": np.log1p(np.exp(A)), "mish": A * np.tanh(np.log1p(np.exp(A)))}
    cases["gelu_apprx_tanh"] = A * (1 + np.tanh((2 / np.pi) ** 0.5 * (A + 0.044715 * A**3))) / 2
    cases["gelu_apprx_sigmoid"] = A * sigmoid(1.702 * A)
    cases["gelu_apprx_sigmoid_dx"] = slope(lambda x: x * sigmoid(1.702 * x))
    for name, expected in cases.items():
        check(name, lambda dst, a, name=name: nisa.activation(dst, getattr(nl, name), a), expected, [A], 1e-4)


@passes
def operators():
    whole = [INDICES.astype(np.int32) - 8, COLUMNS.astype(np.int32) % 5 + 1]
    cases = [(name, [abs(A), B]) for name in ("power", "mod", "fmod")]
    cases += [(name, whole) for name in ("mod", "fmod", "left_shift", "right_shift")]
    cases += [(f"{kind}_{name}", whole) for kind in ("bitwise", "logical") for name in ("and", "or", "xor")]
    for name, inputs in cases:
        expected = getattr(np, name)(*inputs) + 0
        check(
            name,
            lambda dst, a, b, name=name: nisa.tensor_tensor(dst, a, b, getattr(nl, name)),
            expected,
            inputs,
        )


@gives(np.where(abs(A) > abs(B), A, B))
def greater_magnitude(dst, a, b, _):
    dst[...] = nl.abs_max(a, b)


@gives(np.exp(A) / np.exp(A).sum(1, keepdims=True) + A.var(1, keepdims=True) + np.where(A > B, A, 2))
def compounds(dst, a, b, _):
    dst[...] = nl.softmax(a) + nl.var(a, 1, keepdims=True) + nl.where(nl.greater(a, b, nl.uint8), a, 2)


@gives(A / np.sqrt((A * A).mean(1, keepdims=True) + 1e-6) * B)
def rms_norm(dst, a, b, _):
    dst[...] = nl.rms_norm(a, b, 1, 16)


@gives(B - (COLUMN - A))
def scalar_tensor_tensor(dst, a, b, column):
    nisa.scalar_tensor_tensor(dst, a, nl.subtract, column, nl.subtract, b, reverse0=True, reverse1=True)


@gives(np.exp(A).sum(1, keepdims=True) + np.exp(B + COLUMN).sum(1, keepdims=True))
def an_accumulator_lasts_between_instructions(dst, a, b, column):
    nisa.activation(a, nl.exp, a, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activation(b, nl.exp, b, column, reduce_op=nl.add, reduce_res=dst, reduce_cmd=nisa.reduce_cmd.reduce)


@gives(-np.maximum(COLUMN, (2 * A).max(1, keepdims=True)))
def a_loaded_accumulator(dst, a, b, column):
    command = nisa.reduce_cmd.load_reduce
    nisa.tensor_scalar_reduce(
        b, a, nl.multiply, 2, nl.max, dst, False, command, column, reduce_res_negate=True
    )


@gives(np.exp(A - COLUMN).sum(1, keepdims=True))
def exponential(dst, a, b, column):
    nisa.exponential(b, a, column, dst, nisa.reduce_cmd.reset_reduce)


@gives(np.where(2 * A > COLUMN, 1, 0.25) * (2 * A - COLUMN))
def activate2(dst, a, _, column):
    nisa.activate2(dst, nl.prelu, a, 2.0, column, nl.multiply, nl.subtract, relu_param=0.25)


@gives(np.cumprod(A, 1) * (COLUMN + np.cumsum(B / np.cumprod(A.astype(float), 1), 1)), tolerance=1e-3)
def scan(dst, a, b, column):
    nisa.tensor_tensor_scan(dst, a, b, column, nl.multiply, nl.add)


@gives(np.cumsum(2 * A, 1))
def cumulative_in_two_parts(dst, a, *_):
    nisa.tensor_scalar_cumulative(dst[:, :8], a[:, :8], nl.multiply, nl.add, 2)
    nisa.tensor_scalar_cumulative(
        dst[:, 8:], a[:, 8:], nl.multiply, nl.add, 2, reduce_cmd=nisa.reduce_cmd.reduce
    )


@gives(5 + 100 * ROWS + 10 * (COLUMNS // 4) - COLUMNS % 4)
def iota(dst, *_):
    nisa.iota(dst, [[10, 4], [-1, 4]], 5, 100)


@gives(np.where(ROWS - COLUMNS - 3 >= 0, A, -1) + np.where(ROWS - COLUMNS == 2, B, 0))
def affine_select_in_both_orders(dst, a, b, _):
    nisa.affine_select(a, [[-1, 16]], 1, a, -1.0, nl.greater_equal, -3)
    nisa.affine_select(b, [[-1, 16]], -2, 1, b, 0.0)
    nisa.tensor_tensor(dst, a, b, nl.add)


@gives(
    np.where((ROWS[:, :1] % 7 <= COLUMNS + 2) & (COLUMNS + 2 < 9), A, -9).max(1, keepdims=True),
    [A, (ROWS[:, :1] % 7).astype("f")],
)
def range_select(dst, a, least):
    most = nl.full((32, 1), 9, nl.float32)
    nisa.range_select(
        a, a, nl.greater_equal, nl.less, least, most, reduce_res=dst, range_start=2, on_false_value=-9
    )


@gives(np.where(A > 0, COLUMN, B))
def select(dst, a, b, column):
    nisa.select_reduce(dst, nl.greater(a, 0, nl.uint8), b, column, reverse_pred=True)


@gives(np.stack([A.mean(1), A.var(1)], 1))
def statistics_of_unequal_parts(dst, a, *_):
    parts = tile((32, 2, 6))
    nisa.bn_stats(parts[:, 0], a[:, :5])
    nisa.bn_stats(parts[:, 1], a[:, 5:])
    nisa.bn_aggr(dst, parts)


@gives(np.argsort(-A, 1))
def sorting_by_eights(dst, a, *_):
    largest = tile((32, 8))
    nisa.max8(largest, a)
    nisa.nc_match_replace8(a, a, largest, -math.inf, dst[:, :8])
    nisa.max8(largest, a)
    nisa.nc_find_index8(dst[:, 8:], a, largest)


@gives(np.take_along_axis(A, INDICES, 1), [A, INDICES])
def gather(dst, a, indices):
    nisa.nc_n_gather(dst, a, indices)


@gives(np.concatenate([A[:16, INDICES[:16, :2].T.ravel()], A[16:, INDICES[16:, :2].T.ravel()]]), [A, INDICES])
def local_gather(dst, a, indices):
    nisa.local_gather(dst, a, indices[:, :2])


@gives(np.argsort(A[:16].T.ravel()[:100])[None, -4:].repeat(16, 0), [A[:16]])
def topk(dst, a):
    nisa.topk(tile((16, 4)), dst, a, 100)


@gives(np.array([[0, 0, 2, 2, 2, 6, 2, 2, 5, 5, 5, -1]]), [np.array([[1, 1, 2, 2, 2, 0]], np.int32)])
def sequence_bounds(dst, ids):
    nisa.sequence_bounds(dst, ids)


@gives(np.array([[17, 18, 21, -1, -1, -1, 3]]), [np.array([[0, 1, 1, 0, 0, 1]], np.int32)])
def nonzero(dst, values):
    nisa.nonzero_with_count(dst, values, index_offset=16)


@gives(A.mean(0, keepdims=True))
def across_partitions(dst, a, *_):
    nisa.tensor_partition_reduce(dst, nl.average, a)


@gives(np.concatenate([A[:0:-1], B[31:]]))
def shuffle(dst, a, b, _):
    nisa.tensor_copy(dst, b)
    nisa.nc_stream_shuffle(dst, a, [*range(31, 0, -1), 255])


@gives(A.reshape(32, 2, 8).transpose(2, 1, 0) + B.reshape(32, 2, 8).transpose(2, 1, 0))
def transfers_that_add_and_transpose(dst, a, b, _):
    nisa.dma_compute(a, [a, b], nl.add)
    nisa.dma_transpose(dst, a.reshape((32, 2, 8)))


@gives(A.reshape(32, 4, 4).transpose(0, 2, 1)[:, 1:, ::2] + A[:, 3:6, None])
def views(dst, a, *_):
    turned = a.rearrange(("p", ("h", "w")), ("p", "w", "h"), {"h": 4}).slice(1, 1, 4).slice(2, 0, 4, 2)
    nisa.tensor_tensor(dst, turned, a[:, 3:].ap([[16, 32], [1, 3], [0, 2]]), nl.add)


@gives(A.view(np.uint8))
def bytes_of_another_type(dst, a, *_):
    nisa.tensor_copy(dst, a.view(nl.uint8))


@gives(np.concatenate([A[:, :8], B[:, :8]], 1))
def placed_tiles_alias(dst, a, b, _):
    first, second = (nl.ndarray((32, 16), nl.float32, address=(32, byte)) for byte in (0, 32))
    nisa.dma_copy(first, a)
    nisa.dma_copy(second, b)
    nisa.dma_copy(dst, first)


@gives(2 * A.T @ B, tolerance=1e-4)
def a_matmul_adds_unless_told_not_to(dst, a, b, _):
    sums = tile((16, 16), buffer=nl.psum)
    for accumulate in (None, None, False, True):
        nisa.nc_matmul(sums, a, b, accumulate=accumulate)
    nisa.tensor_copy(dst, sums)


@gives(np.einsum("krm,krn->mn", *[INDICES.reshape(32, 2, 8).astype(float)] * 2), [INDICES])
def double_row(dst, whole):
    rows, sums = nl.copy(whole, nl.float8_e4m3).reshape((32, 2, 8)), tile((8, 8), buffer=nl.psum)
    nisa.nc_matmul(sums, rows, rows, perf_mode=nisa.matmul_perf_mode.double_row)
    nisa.tensor_copy(dst, sums)


SCALED = (INDICES * 2.0 ** (ROWS // 8 - COLUMNS // 4)).astype(np.float32)


@gives(np.einsum("kml,knl->mn", *[SCALED.reshape(32, 4, 4)] * 2), [SCALED])
def microscaling(dst, values):
    data, scales, sums = (
        tile((32, 4), nl.float8_e4m3fn_x4),
        tile((4, 4), nl.uint8),
        tile((4, 4), buffer=nl.psum),
    )
    nisa.quantize_mx(data, nl.copy(values, nl.bfloat16), scales)
    nisa.nc_matmul_mx(sums, data, data, scales, scales)
    nisa.tensor_copy(dst, sums)


@passes
def gathers_and_scatters_skip_what_is_out_of_bounds():
    @nki.jit
    def kernel(table, indices, written):
        rows, places = nl.zeros((4, 16), nl.float32), nl.load(indices)
        nisa.dma_copy(rows, table.vector_select(0, places), oob_mode=nisa.oob_mode.skip)
        nisa.dma_copy(written.ap([[16, 4], [1, 16]], vector_offset=places), rows, oob_mode=nisa.oob_mode.skip)
        gathered, row = tile(rows.shape, buffer=nl.shared_hbm), tile((16,), buffer=nl.shared_hbm)
        nisa.dma_copy(gathered, rows)
        nisa.dma_copy(row, table.select(0, places[1, 0]))
        return gathered, row

    written, picked = np.zeros_like(A), [5, 31, 0]
    gathered, row = kernel(A, np.array([[5], [31], [32], [0]], np.int32), written)
    assert np.array_equal(gathered, [A[5], A[31], 0 * A[0], A[0]]) and np.array_equal(row, A[31])
    assert np.array_equal(written, np.where(np.isin(ROWS, picked), A, 0))


@gives(A + 3 + 10 * 3, [A, np.array([[3]], np.int32)])
def loops_follow_registers(dst, a, count):
    def count_down(register):
        nisa.tensor_scalar(a, a, nl.add, 10)
        nisa.tensor_scalar(count, count, nl.subtract, 1)
        nisa.register_load(register, count)
        return register

    turns = nisa.register_alloc()
    nisa.register_load(turns, count)
    nl.fori_loop(0, turns, lambda _: nisa.tensor_scalar(a, a, nl.add, 1))
    nl.while_loop(turns, count_down)
    nisa.tensor_copy(dst, a)


@passes
def a_seed_repeats_its_numbers():
    @nki.jit
    def kernel(seed):
        out = tile((3, 128, 64), buffer=nl.shared_hbm)
        for turn in range(3):
            if turn < 2:
                nisa.set_rng_seed(nl.load(seed))
            nl.store(out[turn], nl.dropout(nl.rand((128, 64), nl.float32), 0.25))
        return out

    first, again, after = kernel(np.array([[7]], np.uint32))
    assert np.array_equal(first, again) and not np.array_equal(first, after)
    assert abs((first == 0).mean() - 0.25) < 0.02 and abs(first[first > 0].mean() - 0.5) < 0.02


@dataclass
class Options(nl.NKIObject):
    scale: float


@passes
def two_cores_exchange_tiles_and_meet_at_a_barrier():
    @nki.jit
    def kernel(x, options):
        core, middle, out = (
            nl.program_id(0),
            tile(x.shape, buffer=nl.shared_hbm),
            tile(x.shape, buffer=nl.shared_hbm),
        )
        own = nl.load(x[core])
        nisa.sendrecv(own, own, 1 - core, 1 - core, 0)
        nl.store(middle[core], own * (options.scale + core))
        nisa.core_barrier(middle, (0, 1))
        nl.store(out[core], nl.load(middle[1 - core]))
        return out

    assert np.array_equal(kernel[2](np.stack([A, B]), Options(scale=2)), [3 * A, 2 * B])


# Each group of 16 partitions reads its own 16 indices down their first column.
SHARED = INDICES[:, 0].reshape(2, 16).repeat(16, axis=0)


@gives(2 * np.take_along_axis(A, SHARED, axis=1)[:, :12], (A, INDICES))
def an_engine_gathers_by_shared_indices(dst, a, indices):
    nisa.tensor_scalar(dst, a.indirect(indices, num_elem=12), nl.multiply, 2)


@gives(A[:, ::-1], (A, (15 - ROWS[:, :1] % 16).astype(np.uint16)))
def an_engine_scatters_by_shared_indices(dst, a, indices):
    nisa.tensor_copy(dst.indirect(indices, num_elem=16), a)


@passes
def the_old_package_reduces_across_two_cores():
    import neuronxcc.nki as old
    import neuronxcc.nki.language as old_nl

    @old.jit
    def kernel(x):
        core, out = old_nl.program_id(0), old_nl.ndarray(x.shape, x.dtype, old_nl.shared_hbm)
        old_nl.store(out[core], old_nl.all_reduce(old_nl.load(x[core]), np.add, 0))
        return out

    assert np.array_equal(kernel[old_nl.nc(2)](np.stack([A, B])), [A + B, A + B])


@passes
def a_scatter_adds_every_row_that_has_the_same_index():
    @nki.jit
    def kernel(x, indices, is_copy):
        out = nl.ndarray((16, 16), nl.float32, nl.shared_hbm)
        nisa.dma_copy(out, nl.ones((16, 16), nl.float32))
        rows = out.ap([[16, 32], [1, 16]], vector_offset=nl.load(indices))
        if is_copy:
            nisa.dma_copy(rows, nl.load(x), dst_rmw_op=nl.add, unique_indices=False)
        else:
            nisa.dma_compute(rows, [nl.load(x), rows], nl.add, unique_indices=False)
        return out

    expected = np.ones((16, 16), np.float32)
    np.add.at(expected, INDICES[:, 0], A)
    for is_copy in (False, True):
        np.testing.assert_allclose(kernel(A, INDICES[:, :1], is_copy), expected, 1e-5, 1e-5)


@gives(A[:, :4, None] * B[:, None, :4])
def functions_stretch_axes_even_if_the_counts_are_equal(dst, a, b, _):
    dst[...] = nl.multiply(a[:, :4].expand_dim(2), b[:, :4].expand_dim(1))


@gives(abs(A[:, -8:-2]))
def both_bounds_of_a_slice_may_count_from_the_end(dst, a, *_):
    dst[...] = abs(a[:, -8:-2])


@passes
def arrays_may_lie_inside_arguments_and_none_among_results():
    @dataclass
    class Weights(nl.NKIObject):
        bias: nl.tensor

    @nki.jit
    def kernel(pair, weights):
        out = nl.shared_hbm.view(nl.float32, pair[0].shape)
        nl.store(out, nl.load(pair[0]) - nl.load(pair[1]) + nl.load(weights.bias))
        return None, out

    nothing, found = kernel((A, B), weights=Weights(COLUMN))
    assert nothing is None
    np.testing.assert_array_equal(found, A - B + COLUMN)


@passes
def two_cores_share_a_tensor_by_its_name():
    @nki.jit
    def kernel(x):
        core, out = nl.program_id(0), nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        own = nl.ndarray(A.shape, x.dtype, nl.shared_hbm, name="ab"[core])
        other = nl.ndarray(A.shape, x.dtype, nl.shared_hbm, name="ba"[core])
        nisa.dma_copy(own, x[core])
        nisa.core_barrier(own, (0, 1))
        nisa.dma_copy(out[core], other)
        return out

    np.testing.assert_array_equal(kernel[2](np.stack([A, B])), [B, A])


@passes
def names_of_other_versions_are_taken():
    import nki.dtype
    from nki.dtype import bfloat16

    assert bfloat16 is nki.dtype.bfloat16 is nl.bfloat16
    check("zeros_like", lambda dst, a, *_: nisa.tensor_copy(dst, nl.zeros_like(x=a)), 0 * A)
