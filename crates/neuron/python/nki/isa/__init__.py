"""`nisa`: the instructions themselves. Each writes to `dst`, and converts to its type."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

from cyclelab_nki import (
    arithmetic,
    cores as meetings,
    elementwise,
    products,
    randomness,
    reductions,
    searches,
    selects,
    transfers,
)
from cyclelab_nki.accumulators import Reduction
from cyclelab_nki.assignment import into
from cyclelab_nki.chip_facts import get_nc_sub_version, get_nc_version
from cyclelab_nki.dtypes import float32
from cyclelab_nki.enums import *
from cyclelab_nki.errors import KernelError as NkiValidationError, Unsupported, unsupported_names
from cyclelab_nki.operands import COMPARISONS, engine_name, function_name, tile
from cyclelab_nki.operators import equal, maximum
from cyclelab_nki.ordering import NkiInstruction
from cyclelab_nki.registers import (
    VirtualRegister,
    register_alloc,
    register_load,
    register_move,
    register_store,
)
from cyclelab_nki.selects import Affine
from cyclelab_nki.storage import Operation
from cyclelab_nki.tensor import Tensor

from . import constants

tensor_engine, vector_engine, scalar_engine = engine.tensor, engine.vector, engine.scalar
gpsimd_engine, unknown_engine = engine.gpsimd, engine.unknown
_Arguments = ParamSpec("_Arguments")


def _instruction(function: Callable[_Arguments, None]) -> Callable[_Arguments, NkiInstruction]:
    @functools.wraps(function)
    def issue(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> NkiInstruction:
        function(*args, **keywords)
        return NkiInstruction(keywords.get("name"))

    return issue


@_instruction
def dma_copy(
    dst: Tensor,
    src: Tensor,
    priority: Any = None,
    oob_mode: Any = None,
    dge_mode: Any = None,
    engine: Any = None,
    dst_rmw_op: Any = None,
    unique_indices: bool = True,
    name: str | None = None,
) -> None:
    if dst_rmw_op is not None:
        function_name(dst_rmw_op, ("add",))
        return transfers.add_up(dst, [dst, src], oob_mode)
    # Version 0.2 let a transfer reach PSUM, through a copy.
    source = elementwise.copy(src) if tile(src).buffer.memory == "psum" else src
    return transfers.move(dst, source, transfers.settings(elementwise.DMA, dge_mode, oob_mode, engine))


@_instruction
def dma_transpose(
    dst: Tensor,
    src: Tensor,
    axes: Any = None,
    priority: Any = None,
    dge_mode: Any = None,
    oob_mode: Any = None,
    name: str | None = None,
) -> None:
    transfers.swapped_shape(src, axes)
    transfers.transpose(tile(dst), src, transfers.settings(transfers.DMA_TRANSPOSE, dge_mode, oob_mode))


@_instruction
def dma_compute(
    dst: Tensor,
    srcs: Any,
    reduce_op: Any,
    scales: Any = None,
    unique_indices: bool = True,
    oob_mode: Any = None,
    name: str | None = None,
) -> None:
    # Version 0.2 had the scales before the operator.
    reduce_op, scales = (reduce_op, scales) if callable(reduce_op) else (scales, reduce_op)
    function_name(reduce_op, ("add",))
    if any(scale != 1 for scale in scales or ()):
        raise Unsupported("a scale other than 1 in `dma_compute`", "Scale the tile on Vector first.")
    transfers.add_up(dst, srcs, oob_mode)


@_instruction
def tensor_copy(
    dst: Tensor, src: Tensor, engine: Any = None, dtype: Any = None, name: str | None = None
) -> None:
    into(dst, elementwise.copy(src, dst.dtype, None, engine))


@_instruction
def memset(dst: Tensor, value: Any, engine: Any = None, name: str | None = None) -> None:
    elementwise.write(elementwise.filling(value, engine), tile(dst), [], None)


@_instruction
def tensor_copy_predicated(
    dst: Tensor, src: Any, predicate: Tensor, reverse_pred: bool = False, name: str | None = None
) -> None:
    selects.copy_predicated(dst, src, predicate, reverse_pred, None)


@_instruction
def nc_matmul(
    dst: Tensor,
    stationary: Tensor,
    moving: Tensor,
    is_stationary_onezero: bool = False,
    is_moving_onezero: bool = False,
    is_transpose: bool = False,
    accumulate: Any = None,
    tile_position: Any = (),
    tile_size: Any = (),
    perf_mode: Any = None,
    name: str | None = None,
) -> None:
    if products.is_true_transpose(is_transpose):
        return into(dst, products.transpose(stationary, dst.dtype, None, None))
    stationary, moving = products.with_ones(stationary, moving, (is_stationary_onezero, is_moving_onezero))
    operation = products.settings(perf_mode, tile_position, tile_size)
    operation = operation.with_settings(accumulates=products.accumulates(dst, accumulate))
    return into(dst, products.multiply(stationary, moving, None, operation))


@_instruction
def nc_matmul_mx(
    dst: Tensor,
    stationary: Tensor,
    moving: Tensor,
    stationary_scale: Tensor,
    moving_scale: Tensor,
    tile_position: Any = None,
    tile_size: Any = None,
    accumulate: Any = None,
    name: str | None = None,
) -> None:
    operation = Operation.of("matmul_mx", accumulates=products.accumulates(dst, accumulate))
    elementwise.write_unfitted(operation, dst, stationary, moving, stationary_scale, moving_scale)


@_instruction
def nc_transpose(dst: Tensor, data: Tensor, engine: Any = None, name: str | None = None) -> None:
    is_for_vector = tile(dst).buffer.memory == "sbuf" or tile(data).buffer.memory == "psum"
    chosen = engine_name(engine) or ("vector" if is_for_vector else "tensor")
    into(dst, products.transpose(data, dst.dtype, None, chosen))


@_instruction
def tensor_tensor(
    dst: Tensor, data1: Tensor, data2: Tensor, op: Any, engine: Any = None, name: str | None = None
) -> None:
    into(dst, arithmetic.tensor_tensor(data1, data2, op, dst.dtype, None, engine))


@_instruction
def tensor_scalar(
    dst: Tensor,
    data: Tensor,
    op0: Any,
    operand0: Any = None,
    reverse0: bool = False,
    op1: Any = None,
    operand1: Any = None,
    reverse1: bool = False,
    engine: Any = None,
    name: str | None = None,
) -> None:
    steps = (op0, operand0, reverse0), (op1, operand1, reverse1)
    into(dst, arithmetic.tensor_scalar(data, *steps, dst.dtype, None, engine))


@_instruction
def tensor_scalar_reduce(
    dst: Tensor,
    data: Tensor,
    op0: Any,
    operand0: Any,
    reduce_op: Any,
    reduce_res: Tensor | None = None,
    reverse0: bool = False,
    reduce_cmd: Any = reduce_cmd.reset_reduce,
    reduce_init: Any = None,
    reduce_res_negate: bool = False,
    name: str | None = None,
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res, reduce_init, reduce_res_negate)
    steps = (op0, operand0, reverse0), (None, None, False)
    into(dst, arithmetic.tensor_scalar(data, *steps, dst.dtype, None, vector_engine, reduction))


@_instruction
def tensor_scalar_cumulative(
    dst: Tensor,
    src: Tensor,
    op0: Any,
    op1: Any,
    imm0: Any,
    imm1: Any = None,
    reduce_cmd: Any = reduce_cmd.reset_reduce,
    name: str | None = None,
) -> None:
    arithmetic.cumulative(tile(dst), src, (op0, imm0, False), op1, imm1, reduce_cmd)


@_instruction
def scalar_tensor_tensor(
    dst: Tensor,
    data: Tensor,
    op0: Any,
    operand0: Any,
    op1: Any,
    operand1: Any,
    reverse0: bool = False,
    reverse1: bool = False,
    name: str | None = None,
) -> None:
    steps = (op0, operand0, reverse0), (op1, operand1, reverse1)
    into(dst, arithmetic.scalar_tensor_tensor(data, *steps, dst.dtype, None))


@_instruction
def tensor_tensor_scan(
    dst: Tensor,
    data0: Tensor,
    data1: Tensor,
    initial: Any,
    op0: Any,
    op1: Any,
    reverse0: bool = False,
    reverse1: bool = False,
    name: str | None = None,
) -> None:
    into(dst, arithmetic.scan(data0, data1, initial, (op0, op1), (reverse0, reverse1), dst.dtype, None))


@_instruction
def tensor_reduce(
    dst: Tensor,
    op: Any,
    data: Tensor,
    axis: Any,
    negate: bool = False,
    keepdims: bool = False,
    name: str | None = None,
) -> None:
    reductions.reduce_into(dst, function_name(op, reductions.OPERATORS), data, axis, -1.0 if negate else 1.0)


@_instruction
def tensor_partition_reduce(dst: Tensor, op: Any, data: Tensor, name: str | None = None) -> None:
    into(dst, searches.tensor_partition_reduce(op, data, dtype=dst.dtype))


@_instruction
def activation(
    dst: Tensor,
    op: Any,
    data: Tensor,
    bias: Any = None,
    scale: Any = 1.0,
    reduce_op: Any = None,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    name: str | None = None,
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    into(dst, arithmetic.activation(op, data, scale, bias, dst.dtype, None, reduction))


@_instruction
def activation_reduce(
    dst: Tensor,
    op: Any,
    data: Tensor,
    reduce_op: Any,
    reduce_res: Tensor | None,
    bias: Any = None,
    scale: Any = 1.0,
    name: str | None = None,
) -> None:
    activation(dst, op, data, bias, scale, reduce_op, reduce_res, reduce_cmd.reset_reduce)


@_instruction
def activate2(
    dst: Tensor,
    op: Any,
    data: Tensor,
    imm0: Any,
    imm1: Any,
    op0: Any,
    op1: Any,
    relu_param: Any = 0.0,
    reverse0: bool = False,
    reverse1: bool = False,
    reduce_op: Any = None,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    name: str | None = None,
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    steps = (op0, imm0, reverse0), (op1, imm1, reverse1)
    into(dst, arithmetic.activate2(op, data, *steps, relu_param, dst.dtype, reduction))


@_instruction
def exponential(
    dst: Tensor,
    src: Tensor,
    max_value: Any = 0.0,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    reduce_init: Any = 0.0,
    name: str | None = None,
) -> None:
    reduction = Reduction(None, reduce_cmd, reduce_res, reduce_init)
    into(dst, arithmetic.exponential(src, max_value, dst.dtype, reduction))


@_instruction
def reciprocal(dst: Tensor, data: Tensor, name: str | None = None) -> None:
    into(dst, arithmetic.activate("reciprocal", data, 1.0, 0.0, dst.dtype, None))


@_instruction
def iota(
    dst: Tensor, pattern: Any, offset: int = 0, channel_multiplier: int = 0, name: str | None = None
) -> None:
    indices = Affine.of_pattern(tile(dst).shape, pattern, offset, channel_multiplier)
    into(dst, selects.iota(indices, dst.shape, dst.dtype))


@_instruction
def affine_select(dst: Tensor, pattern: Any, *rest: Any, **named: Any) -> None:
    # Version 0.2 had the offset third, and later ones have it last. The tile's place tells them apart.
    order = ["channel_multiplier", "on_true_tile", "on_false_value", "cmp_op", "offset", "name"]
    if len(rest) > 1 and not isinstance(rest[1], Tensor):
        order.insert(0, order.pop(4))
    _affine_select(dst, pattern, **dict(zip(order, rest, strict=False)), **named)


def _affine_select(
    dst: Tensor,
    pattern: Any,
    channel_multiplier: int,
    on_true_tile: Tensor,
    on_false_value: Any,
    cmp_op: Any = equal,
    offset: int = 0,
    name: str | None = None,
) -> None:
    indices = Affine.of_pattern(tile(dst).shape, pattern, offset, channel_multiplier)
    comparison = function_name(cmp_op, COMPARISONS)
    into(dst, selects.affine_select(indices, comparison, tile(on_true_tile), on_false_value, dst.dtype))


# The editor and error messages show today's order.
affine_select.__wrapped__ = _affine_select  # type: ignore[attr-defined]


@_instruction
def range_select(
    dst: Tensor,
    on_true_tile: Tensor,
    comp_op0: Any,
    comp_op1: Any,
    bound0: Tensor,
    bound1: Tensor,
    reduce_cmd: Any = reduce_cmd.reset_reduce,
    reduce_res: Tensor | None = None,
    reduce_op: Any = maximum,
    range_start: int = 0,
    on_false_value: Any = -float32.largest,
    name: str | None = None,
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    tests = (comp_op0, bound0), (comp_op1, bound1)
    kept = selects.range_select(on_true_tile, tests, range_start, on_false_value, dst.dtype, None, reduction)
    into(dst, kept)


@_instruction
def select_reduce(
    dst: Tensor,
    predicate: Tensor,
    on_true: Tensor,
    on_false: Any,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    reduce_op: Any = maximum,
    reverse_pred: bool = False,
    name: str | None = None,
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    into(dst, selects.select(predicate, on_true, on_false, reverse_pred, dst.dtype, None, reduction))


@_instruction
def bn_stats(dst: Tensor, data: Tensor, name: str | None = None) -> None:
    into(dst, searches.bn_stats(data, dtype=dst.dtype))


@_instruction
def bn_aggr(dst: Tensor, data: Tensor, name: str | None = None) -> None:
    into(dst, searches.bn_aggr(data, dtype=dst.dtype))


@_instruction
def max8(dst: Tensor, src: Tensor, name: str | None = None) -> None:
    into(dst, searches.max8(src, dtype=dst.dtype))


@_instruction
def nc_find_index8(dst: Tensor, data: Tensor, vals: Tensor, name: str | None = None) -> None:
    into(dst, searches.nc_find_index8(data, vals, dtype=dst.dtype))


@_instruction
def nc_match_replace8(
    dst: Tensor, data: Tensor, vals: Tensor, imm: Any, dst_idx: Tensor | None = None, name: str | None = None
) -> None:
    into(dst, searches.nc_match_replace8(data, vals, imm, dst_idx, dtype=dst.dtype))


@_instruction
def nc_n_gather(dst: Tensor, data: Tensor, indices: Tensor, name: str | None = None) -> None:
    into(dst, searches.gather_flattened(data, indices, dtype=dst.dtype))


@_instruction
def local_gather(
    dst: Tensor,
    src_buffer: Tensor,
    index: Tensor,
    num_elem_per_idx: int = 1,
    num_valid_indices: Any = None,
    name: str | None = None,
) -> None:
    into(dst, searches.local_gather(src_buffer, index, num_elem_per_idx, num_valid_indices))


@_instruction
def sequence_bounds(dst: Tensor, segment_ids: Tensor, name: str | None = None) -> None:
    into(dst, searches.sequence_bounds(segment_ids, dtype=dst.dtype))


@_instruction
def nc_stream_shuffle(dst: Tensor, src: Tensor, shuffle_mask: Any, name: str | None = None) -> None:
    searches.shuffle(dst, src, shuffle_mask)


@_instruction
def nonzero_with_count(
    dst: Tensor, src: Tensor, index_offset: int = 0, padding_val: int = -1, name: str | None = None
) -> None:
    operation = Operation.of("nonzero", offset=int(index_offset), padding=int(padding_val))
    elementwise.write_unfitted(operation, dst, src)


@_instruction
def topk(val_dst: Tensor, idx_dst: Tensor, src: Tensor, n: Any, name: str | None = None) -> None:
    elementwise.write_unfitted(Operation.of("topk", count=int(n)), val_dst, idx_dst, src)


@_instruction
def quantize_mx(dst: Tensor, src: Tensor, dst_scale: Tensor, name: str | None = None) -> None:
    elementwise.write_unfitted(Operation("quantize_mx"), dst, dst_scale, src)


@_instruction
def rng(dst: Tensor, engine: Any = None, name: str | None = None) -> None:
    randomness.fill(dst, engine)


@_instruction
def rand2(dst: Tensor, min: Any, max: Any, name: str | None = None) -> None:
    randomness.fill(dst, None, (min, max))


@_instruction
def dropout(dst: Tensor, data: Tensor, prob: Any, name: str | None = None) -> None:
    into(dst, randomness.dropout(data, prob, dst.dtype))


@_instruction
def set_rng_seed(src_seeds: Tensor, name: str | None = None) -> None:
    randomness.random_seed(src_seeds)


@_instruction
def rand_set_state(src_seeds: Tensor, engine: Any = None, name: str | None = None) -> None:
    randomness.random_seed(src_seeds)


@_instruction
def rand_get_state(dst: Tensor, engine: Any = None, name: str | None = None) -> None:
    randomness.save_state(dst, engine)


@_instruction
def core_barrier(data: Tensor, cores: Any = None, engine: Any = None, name: str | None = None) -> None:
    meetings.barrier(data)


@_instruction
def sendrecv(
    src: Tensor,
    dst: Tensor,
    send_to_rank: Any,
    recv_from_rank: Any,
    pipe_id: Any,
    dma_engine: Any = None,
    use_gpsimd_dma: bool = False,
    name: str | None = None,
) -> None:
    meetings.exchange(src, dst, (send_to_rank, recv_from_rank))


__getattr__ = unsupported_names("nisa", globals())
