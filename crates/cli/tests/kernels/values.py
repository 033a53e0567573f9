"""A script that runs small kernels, and holds each result to NumPy's. It names each that passes."""

import logging

import neuronxcc.nki as nki
import neuronxcc.nki.compiler as ncc
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np

logging.disable(logging.OFF)
random = np.random.default_rng(0)
A, B = random.standard_normal((2, 8, 12), dtype=np.float32)
COLUMN = random.standard_normal((8, 1), dtype=np.float32)
ROWS, COLUMNS = np.mgrid[0:8, 0:12]


def gives(expected, inputs=(A, B, COLUMN), tolerance=0.0):
    """The function takes the inputs as tiles, and gives a tile."""

    def check(function):
        @nki.jit
        def kernel(*arrays):
            value = function(*map(nl.load, arrays))
            out = nl.ndarray(value.shape, dtype=value.dtype, buffer=nl.shared_hbm)
            nl.store(out, value)
            return out

        found = kernel(*inputs)
        assert found.dtype == expected.dtype, (function.__name__, found.dtype)
        np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=function.__name__)
        print("passed", function.__name__)

    return check


def to_bfloat16(values):
    bits = values.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


@gives((2 - A) * B / COLUMN + 1.5)
def operators(a, b, column):
    return (2 - a) * b / column + np.float32(1.5)


@gives(np.maximum(COLUMN - A, 0.25))
def two_scalar_steps(a, _, column):
    return nisa.tensor_scalar(a, np.subtract, column, reverse0=True, op1=nl.maximum, operand1=0.25)


@gives(A.reshape(8, 3, 4) + COLUMN[:, :, None])
def shapes_line_up_from_the_partition_axis(a, _, column):
    return nisa.tensor_tensor(a.reshape(shape=(8, 3, 12 / 3)), column[:, 0], op=nl.add)


@gives(A[ROWS, COLUMNS // 4 + 3 * (COLUMNS % 4)])
def quotients_and_remainders_of_a_grid(a, *_):
    row, column = nl.mgrid[0:8, 0:12]
    return nl.copy(a[row, column // 4 + 3 * (column % 4)]).reshape(8, 12)


@gives(np.where(ROWS >= COLUMNS - 2, A, np.float32(-1)) + (3 * ROWS - COLUMNS).astype(np.float32))
def grids_as_values(a, *_):
    row, column = nl.mgrid[0:8, 0:12]
    return nisa.affine_select(row >= column - 2, a, -1) + nisa.iota(3 * row - column, nl.float32)


@gives(B[[7, 0, 7, 2]], (np.array([[7], [0], [7], [2]], np.int32),))
def a_tile_of_indices_into_a_constant(indices):
    return nl.load(nl.shared_constant(B)[indices, nl.arange(12)[None, :]])


@gives(A[:, 5:9], (A, np.array([[5]], np.int32)))
def a_copy_from_where_a_tile_says(a, start):
    return nisa.tensor_copy_dynamic_src(a[nl.arange(8)[:, None], nl.arange(4)[None, :] + start])


@gives(12 * (A.T @ B), tolerance=1e-4)
def more_sums_than_psum_has_banks(a, b, _):
    return sum([nisa.nc_matmul(a, b) for _ in range(12)])


@gives(A + B[:1])
def one_partition_spreads_to_all(a, b, _):
    return a + b[0]


@gives(A.reshape(8, 2, 2, 3).max(axis=2))
def a_middle_axis_reduces(a, *_):
    return nl.max(a.reshape([8, 2, 2, 3]), axis=2)


@gives(-A.reshape(8, 1, 2, 3, 2).max(axis=(2, 4)))
def a_pooling_window(a, *_):
    p, r, i, c, j = nl.mgrid[0:8, 0:1, 0:2, 0:3, 0:2]
    return nisa.tensor_reduce(np.max, a.reshape((8, 2, 6))[p, 2 * r + i, 2 * c + j], [2, 4], negate=True)


@gives(A.mean(axis=1, keepdims=True), tolerance=1e-6)
def a_mean(a, *_):
    return nl.mean(a, axis=-1)


@gives(np.array([[1.75]], np.float32), (np.array([[1, 2, 2, 2]], np.int32),))
def a_mean_of_integers_is_a_float(a):
    return nl.mean(a, axis=1)


@gives(np.where(COLUMNS <= ROWS, A, 0).sum(axis=1, keepdims=True), tolerance=1e-6)
def a_slanted_mask_on_a_sum(a, *_):
    at = nl.mgrid[0:8, 0:12]
    return nl.sum(a, axis=1, mask=at.x <= at.p)


@gives(np.where((ROWS + COLUMNS < 9) & (ROWS > 0), B, A))
def a_slanted_mask_leaves_the_target(a, b, _):
    p, f = nl.arange(8)[:, None], nl.arange(12)[None, :]
    a[...] = nl.copy(b, mask=(p + f < 9) & (p > 0))
    return a


@gives(np.concatenate([A[:, :1], B[:, :11]], axis=1))
def a_halo_under_a_mask(a, b, _):
    a[...] = nl.copy(b[:, -1:11], mask=nl.arange(12)[None, :] >= 1)
    return a


@gives(A[:, 10:12][:, ::-1] + A[:, 0:4:2])
def a_view_too_long_and_steps(a, *_):
    return (
        a[:, 10:13][:, :2][..., ::-1]
        + a[
            :,
            0:4:2,
        ]
    )


@gives(np.tanh(A * COLUMN + 0.5), tolerance=1e-6)
def an_activation(a, _, column):
    return nisa.activation(np.tanh, a, scale=column, bias=0.5)


@gives(np.sqrt(np.maximum(A, 0)) + 1 / np.sqrt(np.exp(B)) + 1 / (1 + np.exp(-A * A)), tolerance=1e-5)
def functions(a, b, _):
    return nl.sqrt(nl.relu(a)) + nl.rsqrt(nl.exp(b)) + nl.sigmoid(nl.square(a))


@gives(A.T @ B + B.T @ A, tolerance=1e-5)
def a_held_product_adds_to_a_bare_tile(a, b, _):
    first, second = nisa.nc_matmul(a, b), nl.matmul(b, a, transpose_x=True)
    sums = nl.ndarray((12, 24), nl.float32, buffer=nl.psum)
    sums[:, 12:] += first
    sums[:, 12:] += second
    return sums[:, nl.ds(12, 12)]


@gives(3 * (A.T @ B), tolerance=1e-5)
def two_tiles_in_psum_add(a, b, _):
    total = nl.zeros((12, 12), nl.float32, buffer=nl.psum)
    for _ in nl.sequential_range(2):
        total[...] = total + nl.matmul(a, b, transpose_x=True)
    total[...] = nl.loop_reduce(nisa.nc_matmul(a, b), op=np.add, loop_indices=[])
    return total


@gives(A.T @ B.astype(np.float16), tolerance=1e-5)
def a_matmul_widens_its_narrow_operand(a, b, _):
    return nl.matmul(a, b.astype(nl.float16), transpose_x=True)


@gives(A)
def a_result_in_a_loop_may_go_unused(a, *_):
    for _ in nl.affine_range(2):
        nl.exp(a)
    return a


@gives(A @ B.T, tolerance=1e-5)
def a_matmul_that_transposes(a, b, _):
    return nl.matmul(a, nl.copy(nl.transpose(b)))


@gives(A[:, :8].T)
def a_transpose_in_place(a, *_):
    square = a[:, :8]
    square[...] = nisa.nc_transpose(square, engine=nisa.constants.engine.vector)
    return square


@gives((A + B) + (A + B) * 2)
def a_result_that_is_assigned_and_used_again(a, b, _):
    total = a + b
    a[...] = total
    a[...] = a * 2
    return total + a


@gives(A + B + 1)
def a_result_that_is_assigned_late(a, b, _):
    total = a + b
    later = b * 0 + 1
    b[...] = total
    return b + later


@gives(np.maximum(A[:, :6], A[:, 6:]))
def a_loop_reduction(a, *_):
    largest = nl.full((8, 6), -np.inf, dtype=np.float32)
    for i in nl.affine_range(2):
        largest[...] = nl.loop_reduce(a[:, nl.ds(6 * i, 6)], op=np.max, loop_indices=[i])
    return largest


@gives(A + 1 + 1 + 1)
def a_static_range_keeps_its_tiles(a, *_):
    for _ in nl.static_range(3):
        a = a + nisa.memset((8, 12), 1, nl.float32)
    return a


HALVES = A.astype(np.float16), B.astype(np.float16)


@gives((HALVES[0].astype(np.float32) * HALVES[1] + np.float32(0.1)).astype(np.float16), HALVES)
def float16_rounds_once(a, b):
    assert a.dtype == np.float16 and a.dtype == nl.float16 and a.dtype.itemsize == 2
    return nl.add(nl.multiply(a, b, dtype=nl.float32), 0.1, dtype=np.float16)


@gives(to_bfloat16(A) + HALVES[1])
def bfloat16_with_float16_is_float32(a, b, _):
    return a.astype(nl.bfloat16) + b.astype(nl.float16)


WHOLE = np.array([[2**31 - 1, -(2**24) - 1, 7]], np.int32)


@gives(WHOLE + WHOLE * 3, (WHOLE,))
def integers_are_exact_and_wrap(a):
    return a + a * 3


@gives(np.array([[2, -2, 127, -128]], np.int8), (np.array([[2.5, -1.5, 300, -300]], np.float32),))
def floats_round_and_saturate_into_integers(a):
    return nl.copy(a, dtype=np.int8)


@gives(np.concatenate([A[:, :6], B[:, :6]], axis=1))
def direct_tiles_share_their_bytes(a, b, _):
    first = nl.ndarray((8, 12), nl.float32, ncc.sbuf.mod_alloc(base_addr=0))
    second = nl.ndarray((8, 12), nl.float32, ncc.sbuf.mod_alloc(base_addr=24))
    first[...] = a
    second[...] = b
    return first


@gives(A.T @ B, tolerance=1e-5)
def a_new_direct_bank_starts_from_zero(a, b, _):
    for _ in nl.static_range(2):
        sums = nl.ndarray((12, 12), nl.float32, buffer=ncc.psum.mod_alloc(base_bank=0))
        sums += nisa.nc_matmul(a, b).reshape((12, 3, 4))
    return sums


@gives(A[:, :5].mean(axis=1, keepdims=True), tolerance=1e-6)
def a_masked_mean_counts_what_is_left(a, *_):
    return nl.mean(a, axis=1, mask=nl.arange(12)[None, :] < 5)


@gives(np.where(COLUMNS < 5, B + B, A))
def a_mask_goes_with_its_result(a, b, _):
    part = nl.copy(b, mask=nl.arange(12)[None, :] < 5)
    nl.copy(part[:, :5])
    a[...] = part[:, :]
    a += part
    return a


@gives(np.array([[-50.5]], np.float32), (np.array([[-1]], np.int8), np.array([[202]], np.uint8)))
def mixed_integers_widen(a, b):
    return (a - b + 102) * np.float32(0.5)


@gives(np.stack([A[:, :4] * A[:, 4:8] * A[:, 8:], A.reshape(8, 3, 4).max(axis=1)], axis=1), tolerance=1e-6)
def a_loop_reduction_needs_no_first_value(a, *_):
    both = nl.ndarray((8, 2, 4), nl.float32)
    for turn in nl.affine_range(3):
        both[:, 0] = nl.loop_reduce(a[:, nl.ds(4 * turn, 4)], np.multiply, [turn])
        both[:, 1] = nl.loop_reduce(a[:, nl.ds(4 * turn, 4)], np.maximum, [turn])
    return both


@gives(A - B)
def tiles_at_one_address_can_lie_in_different_partitions(a, b, _):
    place = ncc.sbuf.alloc(lambda idx, pdim_size, fdim_size: (64 * idx[0], 0))
    pair = nl.ndarray((2, nl.par_dim(8), 12), nl.float32, buffer=place)
    pair[0], pair[1] = a, b
    return pair[0] - pair[1]


SHUFFLED = A[:, np.arange(12) % 2 * 6 + np.arange(12) // 2]


@gives(SHUFFLED - SHUFFLED.max(1, keepdims=True))
def a_divided_grid_keeps_its_shape(a, *_):
    rows, columns = nl.mgrid[0:8, 0:12]
    shuffled = a[rows, columns % 2 * 6 + columns // 2]
    return nl.copy(shuffled).assert_shape((8, 12)) - nl.max(shuffled, axis=1, keepdims=True)


@gives(A[:5].T @ B[:5], tolerance=1e-5)
def a_mask_on_each_operand_gives_a_ragged_sum(a, b, _):
    rows = nl.arange(8)[:, None]
    return nl.copy(nisa.nc_matmul(a[rows < 5], b[rows < 5]))


@gives(A.view(np.int32)[:, None])
def a_tile_can_be_read_as_another_type(a, *_):
    return a.view(nl.int32).expand_dims(1)


@nki.jit
def doubles_in_place(x: nt.mutable_tensor):
    nl.store(x, nl.load(x) * 2)
    return x


np.testing.assert_array_equal(doubles_in_place(A.copy()), 2 * A)
assert nki.benchmark(doubles_in_place)(nt.tensor[[8, 4], nl.bfloat16]).shape == (8, 4)


def writes_its_argument(x, result, scale):
    turned = nl.load_transpose2d(x)
    nl.device_print("turned", turned[:2, :2] * 0 + scale)
    nl.store(result, turned * scale)
    nl.store(result[0], 0)


result = np.ones((12, 8), np.float32)
assert nki.simulate_kernel(writes_its_argument, A, result, scale=2) is None
np.testing.assert_array_equal(result, np.concatenate([np.zeros((1, 8)), 2 * A.T[1:]]))

timed = nki.benchmark(warmup=5, iters=20, save_neff_name="file.neff")(writes_its_argument)
timed(A, result, 3)
print("microseconds", timed.benchmark_result.nc_latency.get_latency_percentile(99))
