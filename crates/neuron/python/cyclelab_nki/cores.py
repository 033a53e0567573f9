"""What a kernel can ask about its launch, and how its two cores meet."""

import math
from typing import Any

from . import allocation, elementwise
from .errors import KernelError, Unsupported
from .grid_launch import MAX_CORES, CoreAxis
from .operands import tile
from .recording import current
from .shapes import as_tuple
from .storage import Operation
from .tensor import Tensor


def program_id(axis: int = 0) -> int:
    point = current().launch.point
    return point[axis] if axis < len(point) else 0


def num_programs(axes: Any = None) -> int:
    grid = current().launch.grid
    chosen = range(len(grid)) if axes is None else as_tuple(axes)
    return math.prod(grid[axis] for axis in chosen if axis < len(grid))


def program_ndim() -> int:
    return len(current().launch.grid)


def nc(count: int) -> int:
    if not 1 <= count <= MAX_CORES:
        raise Unsupported(f"a launch on {count} cores", f"A kernel runs on 1 or {MAX_CORES}.")
    return CoreAxis(count) if count > 1 else 1


def spmd_dim(*sizes: int) -> int:
    return math.prod(sizes)


def barrier(data: Tensor) -> None:
    if current().launch.has_two_cores:
        _meet("core_barrier", Operation("barrier"), tile(data), None)


def exchange(source: Tensor, target: Tensor, ranks: tuple[int, int]) -> None:
    launch, source, target = current().launch, tile(source), tile(target)
    if ranks == (launch.core, launch.core):
        return elementwise.write_unfitted(elementwise.DMA, target, source)
    if not launch.has_two_cores or ranks != (1 - launch.core, 1 - launch.core):
        message = (
            f"core {launch.core} sends to {ranks[0]} and receives from {ranks[1]}, but it has no such partner"
        )
        raise KernelError("deadlock", message, "Launch with `kernel[2]`, and name the other core as both.")
    # A tile that is both sent and received must be read before the other core's arrives.
    is_in_place = source.storage is target.storage and source.offset == target.offset
    return _meet("sendrecv", elementwise.DMA, target, elementwise.copy(source) if is_in_place else source)


def all_reduce(x: Tensor, name: str, axes: Any, dtype: Any, mask: Any) -> Tensor:
    """Combines a tile with the other core's, so that both have the result."""
    recorder = current()
    if num_programs(axes) == 1:
        return elementwise.copy(x, dtype, mask)
    is_on_both = recorder.launch.has_two_cores and num_programs() == MAX_CORES
    if not is_on_both or recorder.scope is not recorder.outermost:
        raise Unsupported("this `all_reduce`", "It runs outside any loop, in a launch on `[nl.nc(2)]`.")
    own, other = elementwise.copy(x), 1 - recorder.launch.core
    theirs = allocation.declare(own.shape, own.dtype, None)
    exchange(own, theirs, (other, other))
    return elementwise.combine(name, own, theirs, dtype, mask)


def _meet(what: str, operation: Operation, target: Tensor, source: Tensor | None) -> None:
    """The second core records the instructions of both, since only then are all their operands known."""
    recorder = current()
    meeting = recorder.launch.meet(what, (target, source), len(recorder.ops))
    if meeting:
        first_target, first_source = meeting.operands
        for recorder.launch.core, own, received in ((0, first_target, source), (1, target, first_source)):
            elementwise.write_unfitted(operation, own, *([] if received is None else [received]))
        meeting.ends.append(len(recorder.ops))
