"""The arithmetic instructions of the Vector and Scalar engines."""

from typing import Any

from . import accumulators, elementwise
from .accumulators import Reduction
from .assignment import into
from .elementwise import like_first, scalars
from .enums import choice, reduce_cmd
from .errors import KernelError
from .operands import ACTIVATIONS, IDENTITIES, UNARY, check_partitions, engine_name, function_name, tile
from .recording import current
from .storage import Operation
from .tensor import Tensor

# A step as a kernel gives it: an operator, its scalar, and whether they change sides.
Given = tuple[Any, Any, bool]
NO_REDUCTION = Reduction()


def _steps(data: Tensor, *given: Given) -> tuple[tuple[Any, ...], list[Tensor]]:
    """The steps as a form has them, and the columns among their scalars."""
    names = [function_name(op) for op, _, _ in given]
    given_scalars = zip(names, (scalar for _, scalar, _ in given), strict=True)
    operands = [0 if it is None and name in UNARY else it for name, it in given_scalars]
    numbers, columns = scalars(data, *operands)
    return tuple(zip(names, numbers, (bool(swap) for _, _, swap in given), strict=True)), columns


def tensor_tensor(first: Tensor, second: Tensor, op: Any, dtype: Any, mask: Any, engine: Any) -> Tensor:
    check_partitions(tile(first), tile(second))
    if first.size != second.size and current().is_current_package:
        message = f"this stretches one of {first.shape} and {second.shape}, which the compiler may refuse"
        current().warn_here("unequal-operands", message, "For a column, use `nisa.tensor_scalar`.")
    result = elementwise.combine(function_name(op), first, second, dtype, mask, is_direct=True)
    if (chosen := engine_name(engine)) and (producer := result.storage.producer):
        producer.operation = producer.operation.with_settings(engine=chosen)
    return result


def tensor_scalar(
    data: Tensor,
    first: Given,
    second: Given,
    dtype: Any,
    mask: Any,
    engine: Any,
    reduction: Reduction = NO_REDUCTION,
) -> Tensor:
    if second[0] is None and second[1] is not None:
        raise KernelError("bad-call", "`operand1` is given without `op1`", "Give both, or neither.")
    data = tile(data)
    steps, columns = _steps(data, first) if second[0] is None else _steps(data, first, second)
    operation = Operation.of("tensor_scalar", steps=steps, engine=engine_name(engine))
    return accumulators.compute(operation, "vector", dtype, [data, *columns], mask, reduction)


def scalar_tensor_tensor(data: Tensor, first: Given, second: Given, dtype: Any, mask: Any) -> Tensor:
    data, (op, other, swaps) = tile(data), second
    (step,), columns = _steps(data, first)
    operation = Operation.of(
        "scalar_tensor_tensor", step=step, function=function_name(op), is_tile_first=bool(swaps)
    )
    return like_first(operation, dtype, [data, *columns, tile(other)], mask)


def activate(name: str, data: Tensor, scale: Any, bias: Any, dtype: Any, mask: Any) -> Tensor:
    """A function on its usual engine, which for a reciprocal is Vector."""
    data = tile(data)
    (scale, bias), columns = scalars(data, scale, bias)
    operation = Operation.of("activation", function=name, scale=scale, bias=bias)
    return like_first(operation, dtype, [data, *columns], mask)


def activation(
    op: Any, data: Tensor, scale: Any, bias: Any, dtype: Any, mask: Any, reduction: Reduction
) -> Tensor:
    data, name = tile(data), function_name(op, ACTIVATIONS)
    (scale, bias), columns = scalars(data, scale, 0.0 if bias is None else bias)
    operation = Operation.of("activation", function=name, scale=scale, bias=bias, engine="scalar")
    return accumulators.compute(operation, "scalar", dtype, [data, *columns], mask, reduction)


def activate2(
    op: Any, data: Tensor, first: Given, second: Given, slope: Any, dtype: Any, reduction: Reduction
) -> Tensor:
    data, name = tile(data), function_name(op, (*ACTIVATIONS, "prelu"))
    steps, columns = _steps(data, first, second)
    (slope,), slopes = scalars(data, slope if name == "prelu" else 1.0)
    operation = Operation.of("activate2", steps=steps, function=name.replace("prelu", "copy"), slope=slope)
    return accumulators.compute(operation, "scalar", dtype, [data, *columns, *slopes], None, reduction)


def exponential(data: Tensor, shift: Any, dtype: Any, reduction: Reduction) -> Tensor:
    (shift,), columns = scalars(tile(data), shift)
    operation = Operation.of("exponential", shift=shift)
    return accumulators.compute(operation, "vector", dtype, [data, *columns], None, reduction)


def scan(
    first: Tensor, second: Tensor, initial: Any, ops: Any, reversals: Any, dtype: Any, mask: Any
) -> Tensor:
    first = tile(first)
    (initial,), columns = scalars(first, initial)
    names, swaps = tuple(map(function_name, ops)), tuple(map(bool, reversals))
    operation = Operation.of("scan", functions=names, are_reversed=swaps, initial=initial)
    return like_first(operation, dtype, [first, tile(second), *columns], mask)


def cumulative(target: Tensor, data: Tensor, step: Given, op: Any, loaded: Any, command: Any) -> None:
    data, name = tile(data), function_name(op, (*IDENTITIES, "subtract"))
    command = choice(reduce_cmd, command)
    initial = loaded if command is reduce_cmd.load_reduce else IDENTITIES.get(name, 0.0)
    if command is reduce_cmd.reduce:
        initial = accumulators.held("vector", data.shape[0])
    (step,), columns = _steps(data, step)
    (initial,), initials = scalars(data, initial)
    operation = Operation.of("cumulative", step=step, function=name, initial=initial)
    into(target, like_first(operation, target.dtype, [data, *columns, *initials], None))
    # The accumulator ends as the last element of each partition.
    current().launch.engine_state["vector"] = target[(slice(None), *(size - 1 for size in target.shape[1:]))]
