"""`nisa` of the old package: the instructions themselves, each for one engine."""

from typing import Any

from cyclelab_nki import (
    allocation,
    arithmetic,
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
from cyclelab_nki.errors import unsupported_names
from cyclelab_nki.operands import check_partitions, function_name, tile
from cyclelab_nki.searches import (
    bn_aggr,
    bn_stats,
    local_gather,
    max8,
    nc_find_index8,
    nc_match_replace8,
    sequence_bounds,
    tensor_partition_reduce,
)
from cyclelab_nki.tensor import Tensor

from . import constants

tensor_engine, vector_engine, scalar_engine = engine.tensor, engine.vector, engine.scalar
gpsimd_engine, unknown_engine = engine.gpsimd, engine.unknown


def nc_matmul(
    stationary: Tensor,
    moving: Tensor,
    *,
    is_stationary_onezero: bool = False,
    is_moving_onezero: bool = False,
    is_transpose: bool = False,
    tile_position: Any = (),
    tile_size: Any = (),
    perf_mode: Any = None,
    mask: Any = None,
    name: str = "",
) -> Tensor:
    if products.is_true_transpose(is_transpose) and mask is None:
        return products.transpose(stationary, None, None, None)
    stationary, moving = products.with_ones(stationary, moving, (is_stationary_onezero, is_moving_onezero))
    return products.multiply(stationary, moving, mask, products.settings(perf_mode, tile_position, tile_size))


def nc_transpose(
    data: Tensor, *, mask: Any = None, dtype: Any = None, engine: Any = None, name: str = ""
) -> Tensor:
    return products.transpose(data, dtype, mask, engine)


def dma_copy(
    dst: Tensor,
    src: Tensor,
    *,
    mask: Any = None,
    dst_rmw_op: Any = None,
    oob_mode: Any = None,
    dge_mode: Any = None,
    name: str = "",
) -> None:
    if dst_rmw_op is not None:
        function_name(dst_rmw_op, ("add",))
        return transfers.add_up(dst, [dst, src], oob_mode, mask)
    check_partitions(tile(dst), tile(src))
    return transfers.move(dst, src, transfers.settings(elementwise.DMA, dge_mode, oob_mode), mask)


def dma_transpose(
    src: Tensor,
    *,
    axes: Any = None,
    mask: Any = None,
    dtype: Any = None,
    dge_mode: Any = None,
    name: str = "",
) -> Tensor:
    shape, dtype = transfers.swapped_shape(src, axes), elementwise.result_type(dtype, src.dtype)
    if src.ndim == 2 and src.buffer.memory == "hbm" and not src.storage.index:
        return transfers.load_transpose2d(src, dtype, mask=mask)
    result = allocation.temporary(shape, dtype)
    source = src if mask is None else elementwise.compute(elementwise.DMA, src.dtype, src.shape, [src], mask)
    transfers.transpose(result, source, transfers.settings(transfers.DMA_TRANSPOSE, dge_mode, None))
    return result


def tensor_copy(
    src: Tensor, *, mask: Any = None, dtype: Any = None, engine: Any = None, name: str = ""
) -> Tensor:
    return elementwise.copy(src, dtype, mask, engine)


def tensor_copy_dynamic_src(
    src: Tensor, *, mask: Any = None, dtype: Any = None, engine: Any = None, name: str = ""
) -> Tensor:
    return elementwise.copy(src, dtype, mask, engine)


def tensor_copy_dynamic_dst(
    *, dst: Tensor, src: Tensor, mask: Any = None, dtype: Any = None, engine: Any = None, name: str = ""
) -> None:
    into(dst, elementwise.copy(src, dtype or dst.dtype, mask, engine))


def tensor_copy_predicated(
    *,
    src: Any,
    dst: Tensor,
    predicate: Tensor,
    reverse_pred: bool = False,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> None:
    selects.copy_predicated(dst, src, predicate, reverse_pred, mask)


def memset(
    shape: Any, value: Any, dtype: Any, *, mask: Any = None, engine: Any = None, name: str = ""
) -> Tensor:
    layout = allocation.temporary(shape, dtype)
    return elementwise.compute(elementwise.filling(value, engine), layout.dtype, tile(layout).shape, [], mask)


def tensor_tensor(
    data1: Tensor,
    data2: Tensor,
    op: Any,
    *,
    dtype: Any = None,
    mask: Any = None,
    engine: Any = None,
    name: str = "",
) -> Tensor:
    return arithmetic.tensor_tensor(data1, data2, op, dtype, mask, engine)


def tensor_scalar(
    data: Tensor,
    op0: Any,
    operand0: Any,
    reverse0: bool = False,
    op1: Any = None,
    operand1: Any = None,
    reverse1: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    engine: Any = None,
    name: str = "",
) -> Tensor:
    steps = (op0, operand0, reverse0), (op1, operand1, reverse1)
    return arithmetic.tensor_scalar(data, *steps, dtype, mask, engine)


def tensor_scalar_reduce(
    data: Tensor,
    op0: Any,
    operand0: Any,
    reduce_op: Any,
    reduce_res: Tensor,
    reverse0: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    name: str = "",
) -> Tensor:
    reduction = Reduction(reduce_op, reduce_cmd.reset_reduce, reduce_res)
    steps = (op0, operand0, reverse0), (None, None, False)
    return arithmetic.tensor_scalar(data, *steps, dtype, mask, vector_engine, reduction)


def scalar_tensor_tensor(
    data: Tensor,
    op0: Any,
    operand0: Any,
    op1: Any,
    operand1: Tensor,
    reverse0: bool = False,
    reverse1: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    name: str = "",
) -> Tensor:
    steps = (op0, operand0, reverse0), (op1, operand1, reverse1)
    return arithmetic.scalar_tensor_tensor(data, *steps, dtype, mask)


def tensor_tensor_scan(
    data0: Tensor,
    data1: Tensor,
    initial: Any,
    op0: Any,
    op1: Any,
    reverse0: bool = False,
    reverse1: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    name: str = "",
) -> Tensor:
    return arithmetic.scan(data0, data1, initial, (op0, op1), (reverse0, reverse1), dtype, mask)


def tensor_reduce(
    op: Any,
    data: Tensor,
    axis: Any,
    *,
    mask: Any = None,
    dtype: Any = None,
    negate: bool = False,
    keepdims: bool = False,
    name: str = "",
) -> Tensor:
    operator = function_name(op, reductions.OPERATORS)
    return reductions.reduce(operator, data, axis, keepdims, dtype, mask, -1.0 if negate else 1.0)


def activation(
    op: Any,
    data: Tensor,
    *,
    bias: Any = None,
    scale: Any = 1.0,
    reduce_op: Any = None,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> Tensor:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    return arithmetic.activation(op, data, scale, bias, dtype, mask, reduction)


def activation_reduce(
    op: Any,
    data: Tensor,
    *,
    reduce_op: Any,
    reduce_res: Tensor,
    bias: Any = None,
    scale: Any = 1.0,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> Tensor:
    reduction = Reduction(reduce_op, reduce_cmd.reset_reduce, reduce_res)
    return arithmetic.activation(op, data, scale, bias, dtype, mask, reduction)


def reciprocal(data: Tensor, *, dtype: Any = None, mask: Any = None, name: str = "") -> Tensor:
    return arithmetic.activate("reciprocal", data, 1.0, 0.0, dtype, mask)


def iota(expr: Any, dtype: Any, *, mask: Any = None, name: str = "") -> Tensor:
    return selects.iota_of_grid(expr, dtype, mask)


def affine_select(
    pred: Any,
    on_true_tile: Tensor,
    on_false_value: Any,
    *,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> Tensor:
    return selects.select_by_grid(pred, on_true_tile, on_false_value, dtype, mask)


def range_select(
    *,
    on_true_tile: Tensor,
    comp_op0: Any,
    comp_op1: Any,
    bound0: Tensor,
    bound1: Tensor,
    reduce_cmd: Any = None,
    reduce_res: Tensor | None = None,
    reduce_op: Any = max,
    range_start: int = 0,
    on_false_value: float = -float32.largest,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> Tensor:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    tests = (comp_op0, bound0), (comp_op1, bound1)
    return selects.range_select(on_true_tile, tests, range_start, on_false_value, dtype, mask, reduction)


def select_reduce(
    *,
    dst: Tensor,
    predicate: Tensor,
    on_true: Tensor,
    on_false: Any,
    reduce_res: Tensor | None = None,
    reduce_cmd: Any = None,
    reduce_op: Any = max,
    reverse_pred: bool = False,
    mask: Any = None,
    dtype: Any = None,
    name: str = "",
) -> None:
    reduction = Reduction(reduce_op, reduce_cmd, reduce_res)
    into(dst, selects.select(predicate, on_true, on_false, reverse_pred, dst.dtype, mask, reduction))


def nc_stream_shuffle(src: Tensor, dst: Tensor, shuffle_mask: Any, *, dtype: Any = None) -> None:
    searches.shuffle(dst, src, shuffle_mask)


def dropout(data: Tensor, prob: Any, *, mask: Any = None, dtype: Any = None, name: str = "") -> Tensor:
    return randomness.dropout(data, prob, dtype, mask=mask)


__getattr__ = unsupported_names("nisa", globals())
