"""What `t[...] = value` and `t += value` mean."""

from typing import Any, NamedTuple

from . import _elementwise
from ._errors import KernelError
from ._operands import tile
from ._recorder import current
from ._tensor import Tensor

_ACCUMULATE = (("op", "matmul"), ("accumulates", True))


class LoopReduction(NamedTuple):
    """It takes effect when it is assigned."""

    name: str
    operand: Tensor
    mask: Any


def assign(target: Tensor, value: Any) -> None:
    target = tile(target)
    if not isinstance(value, Tensor):
        if isinstance(value, LoopReduction):
            return _combine_into(target, value.name, value.operand, value.mask)
        return _elementwise.fill(target, value)
    # `t[i] += x` ends by assigning the view to itself.
    is_same_start = value.storage is target.storage and value.offset == target.offset
    if is_same_start and (value.shape, value.strides) == (target.shape, target.strides):
        return None
    producer, mask = value.storage.producer, None
    if producer and producer.result is value:
        memory, usual = target.storage.buffer.memory, value.storage.buffer.memory
        is_flexible = producer.operation[0][1] != "dma" and usual == "sbuf" and memory == "psum"
        if (memory == usual or is_flexible) and producer.redirect(target):
            return None
        mask = producer.window and producer.window.mask
    value = tile(value)
    shape = value.shape if mask is not None else target.shape
    return _elementwise.issue(_elementwise.COPY, target.dtype, shape, [value], mask).write(
        target.fitted(shape)
    )


def update(target: Tensor, name: str, value: Any) -> Tensor:
    producer = value.storage.producer if isinstance(value, Tensor) and name == "add" else None
    if producer and producer.operation[0][1] == "matmul":
        if target.storage.buffer.memory != "psum":
            raise KernelError(
                "wrong-memory",
                f"this adds a matmul into {target.storage.buffer.memory.upper()}, but matmuls accumulate only in PSUM",
                "Make the accumulator with `buffer=nl.psum`, and copy it out afterwards.",
            )
        if producer.result is value and producer.redirect(tile(target), _ACCUMULATE):
            return target
        value = _elementwise.copy(value)
    elif name == "add":
        recorder = current()
        recorder.warn(
            "plus-equals",
            "this `+=` does not add a matmul into PSUM, and the real compiler may refuse it or get it wrong",
            "Write `t[...] = t + x`, or use `nl.loop_reduce`.",
            recorder.origins[recorder.origin()],
        )
    _combine_into(tile(target), name, value, None)
    return target


def _combine_into(target: Tensor, name: str, value: Any, mask: Any) -> None:
    assign(target, _elementwise.combine(name, target, value, target.dtype, mask))
