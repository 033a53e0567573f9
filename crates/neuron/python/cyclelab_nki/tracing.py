"""Runs a kernel's Python once, on tensors that have shapes and no values."""

import inspect
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import allocation, assignment, loops, recording
from .arguments import Input, map_items
from .bad_calls import check_call, explained
from .dtypes import dtype_of
from .errors import KernelError, Unsupported
from .instruction import check_scope
from .ordering import Schedule, apply_schedule
from .recording import Chip, Recorder
from .tensor import Operations, Tensor
from .window import check_bounds


class Trace:
    """`recorder` has what was recorded, even if `run` fails."""

    recorder: Recorder | None = None
    returns_tuple = False
    # Why a script's call of the kernel failed, even if the script then caught that.
    error: Exception | None = None

    def __init__(self, chip: Chip, package: str, grid: tuple[int, ...], schedule: Schedule) -> None:
        self._chip, self._package, self._grid, self._schedule = chip, package, grid, schedule
        self.arguments: list[Tensor] = []
        # For each thing that the kernel returns, whether it is a tensor, and not `None`.
        self.are_returned: list[bool] = []
        self.compute_value: Callable[[Any], int] | None = None

    def run(self, function: Callable[..., Any], args: list[Any], keywords: dict[str, Any]) -> None:
        loops.forget_sources()
        code = getattr(inspect.unwrap(function), "__code__", None)
        operations: Operations = assignment
        recorder = Recorder(self._chip, self._package, sys._getframe(), code, operations)
        self.recorder = recording.running = recorder
        recorder.compute_value = self.compute_value
        try:
            signature = inspect.signature(function)
            names = [*signature.parameters, *(f"argument{at}" for at in range(len(args)))]
            args = [self._as_tensors(signature, name, it) for name, it in zip(names, args, strict=False)]
            keywords = {name: self._as_tensors(signature, name, it) for name, it in keywords.items()}
            check_call(function, signature, args, keywords)
            with kernel_ranges(function):
                of_each_point = []
                for _ in recorder.launch.run(self._grid, recorder.ops):
                    of_each_point.append(function(*args, **keywords))
                    apply_schedule(self._schedule)
            returned = of_each_point[0]
            self.returns_tuple = isinstance(returned, tuple | list)
            results = returned if self.returns_tuple else [returned]
            self.are_returned = [result is not None for result in results]
            for result in itertools.compress(results, self.are_returned):
                _add_result(recorder, result, function)
        except (TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError) as error:
            raise explained(error) from None
        finally:
            recording.running = None

    def _as_tensors(self, signature: inspect.Signature, name: str, given: Any) -> Any:
        """The argument `name`, with a tensor in place of each array."""
        parameter = signature.parameters.get(name)
        is_mutable = parameter is not None and "mutable_tensor" in str(parameter.annotation)

        def as_tensor(item: Any) -> Any:
            if not isinstance(item, Input):
                return item
            self.arguments.append(allocation.argument(name, item.shape, dtype_of(item.dtype), is_mutable))
            return self.arguments[-1]

        return map_items(given, as_tensor)


def _add_result(recorder: Recorder, result: Any, function: Callable[..., Any]) -> None:
    if not isinstance(result, Tensor) or result.storage.buffer.memory != "hbm":
        what = (
            f"a tile in {result.buffer.memory.upper()}" if isinstance(result, Tensor) else repr(result)[:60]
        )
        hint = "Store the result to a tensor made with `buffer=nl.shared_hbm`, and return that."
        raise KernelError("wrong-memory", f"`{function.__name__}` returns {what}, not a tensor in HBM", hint)
    check_bounds(result, ())
    check_scope(result)
    if result.storage.is_derived and result.dtype != result.storage.site.dtype:
        raise Unsupported(
            "returning a view of another type", "Make the result with that type, and write it through a view."
        )
    recorder.results.append(recorder.result(result))


@contextmanager
def kernel_ranges(function: Callable[..., Any]) -> Iterator[None]:
    """In a kernel of the old package and the functions beside it, `range` means `sequential_range`."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    is_ours = "range" not in names and not recording.current().is_current_package
    if is_ours:
        names["range"] = loops.sequential_range
    try:
        yield
    finally:
        if is_ours:
            del names["range"]
