"""Registers, and the loops that they bound. Such a loop is unrolled for this launch's inputs."""

from collections.abc import Callable, Iterator
from typing import Any

from . import allocation, elementwise
from .dtypes import int32
from .errors import KernelError, Unsupported, shape_mismatch
from .grids import Register, content_of
from .instruction import Instruction
from .operands import also_named, tile
from .recording import current
from .tensor import Tensor

# Each takes a run of the program so far.
MAX_VALUES_READ = 1000


class VirtualRegister(Register):
    def __bool__(self) -> bool:
        return _value(self) != 0


def _move(target: Tensor, source: Tensor) -> None:
    if target.size != 1 or source.size != 1:
        raise shape_mismatch("a register holds one element", "Slice the tensor down to one.")
    is_transfer = "hbm" in (target.buffer.memory, source.buffer.memory)
    Instruction(elementwise.DMA if is_transfer else elementwise.COPY, int32, [source], None).write(target)


def _value(given: Any) -> int:
    recorder, content = current(), content_of(given)
    if not isinstance(content, Tensor):
        return int(content)
    if recorder.compute_value is None or recorder.launch.meetings:
        hint = "Run it under the task `custom`, with its values, and before the cores first meet."
        raise Unsupported("a loop that depends on a tile's values here", hint)
    state = recorder.launch.engine_state
    state["values read"] = state.get("values read", 0) + 1
    if state["values read"] > MAX_VALUES_READ:
        message = f"loops read registers more than {MAX_VALUES_READ:,} times, which is the limit"
        raise KernelError("limit", message, "Does a `while` loop never end?")
    recorder.warn_here(
        "depends-on-values", "this loop's turns depend on values, so the time is for these inputs alone", ""
    )
    return recorder.compute_value(content)


def register_alloc(x: Any = None) -> VirtualRegister:
    register = VirtualRegister()
    if isinstance(x, Tensor):
        register_load(register, x)
    else:
        register_move(register, 0 if x is None else x)
    return register


@also_named(imm="src")
def register_move(dst: VirtualRegister, src: Any) -> None:
    dst.content = content_of(src)


def register_load(dst: VirtualRegister, src: Tensor) -> None:
    dst.content = allocation.engine_state(1, int32)
    _move(dst.content, tile(src))


def register_store(dst: Tensor, src: Any) -> None:
    content = content_of(src)
    if isinstance(content, Tensor):
        _move(tile(dst), content)
    else:
        elementwise.fill(tile(dst), content)


def dynamic_range(start: Any, stop: Any = None, step: int = 1) -> Iterator[int]:
    bounds = (0, _value(start)) if stop is None else (_value(start), _value(stop))
    if step < 1 or (bounds[1] - bounds[0]) // step > current().chip.max_operations:
        message = f"this loop runs from {bounds[0]:,} to {bounds[1]:,} in steps of {step}"
        raise KernelError(
            "limit", message, "Its step must be positive, and its turns fewer than a kernel's operations."
        )
    return iter(range(*bounds, step))


def fori_loop(lower: Any, upper: Any, body_fun: Callable[[VirtualRegister], Any], step: int = 1) -> None:
    for index in dynamic_range(lower, upper, step):
        body_fun(VirtualRegister(index))


def while_loop(init: VirtualRegister, body_fun: Callable[[VirtualRegister], VirtualRegister]) -> None:
    for _ in range(current().chip.max_operations):
        if not _value(init):
            return
        init = body_fun(VirtualRegister(content_of(init)))
    raise KernelError("limit", "this loop does not end", "Its body must return a register that reaches 0.")
