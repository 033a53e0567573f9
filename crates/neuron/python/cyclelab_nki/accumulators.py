"""The accumulator that Vector and Scalar each keep for every partition, from one instruction to the next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import allocation, elementwise
from .assignment import into
from .dtypes import float32
from .enums import choice, reduce_cmd
from .errors import KernelError
from .operands import IDENTITIES, function_name, tile
from .recording import current
from .storage import Operation
from .tensor import Tensor
from .window import Window


class Reduction(NamedTuple):
    """What an instruction is to do with its engine's accumulator."""

    op: Any = None
    command: Any = None
    # Where the accumulator is copied to afterwards, and what it is loaded from before.
    result: Tensor | None = None
    initial: Any = None
    negates: bool = False


class _Fields(NamedTuple):
    function: str
    continues: bool


def held(engine: str, partitions: int) -> Tensor:
    total: Tensor | None = current().launch.engine_state.get(engine)
    if total is None or total.shape[0] < partitions:
        message = f"this uses the {engine} engine's accumulator, which nothing has set"
        raise KernelError(
            "unset-accumulator", message, "Start with `reduce_cmd=nisa.reduce_cmd.reset_reduce`."
        )
    return total[:partitions]


def _renew(engine: str, partitions: int, value: Any = None) -> Tensor:
    total = current().launch.engine_state[engine] = allocation.engine_state(partitions, float32)
    if value is not None:
        total[...] = value
    return total


def compute(
    operation: Operation,
    engine: str,
    dtype: Any,
    sources: Sequence[Tensor],
    mask: Any,
    reduction: Reduction,
) -> Tensor:
    """An elementwise instruction over the first of its sources, which also does a `reduction`."""
    shape, dtype = sources[0].shape, elementwise.result_type(dtype, sources[0].dtype)
    command = choice(reduce_cmd, reduction.command)
    total = None
    if command is not reduce_cmd.idle:
        name = "add" if reduction.op is None else function_name(reduction.op, tuple(IDENTITIES))
        start = {reduce_cmd.reset: IDENTITIES[name], reduce_cmd.load_reduce: reduction.initial}.get(command)
        total = held(engine, shape[0]) if command is reduce_cmd.reduce else _renew(engine, shape[0], start)
        if command is reduce_cmd.reset:
            total = None
        else:
            operation = operation.with_settings(
                reduction=_Fields(name, command is not reduce_cmd.reset_reduce)
            )
    result = elementwise.compute(operation, dtype, shape, sources, mask, total)
    if reduction.result is not None:
        target, total = tile(reduction.result), held(engine, shape[0])
        rows = None if mask is None else Window(mask, shape).of_rows(total.shape)
        if reduction.negates:
            copied = elementwise.with_scalars(total, [("multiply", -1, False)], target.dtype, rows, engine)
        else:
            copied = elementwise.copy(total, target.dtype, rows, engine)
        into(target, copied)
    return result
