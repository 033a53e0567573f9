"""The ways that a script calls a kernel with real arrays."""

import copy
import functools
import math
import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from . import recording
from .arguments import Input, map_items
from .arrays import Absent, as_cells, from_cells, is_array
from .errors import KernelError, Unsupported
from .grid_launch import MAX_CORES, CoreAxis
from .host import host
from .ordering import Schedule
from .shapes import read_shape
from .tracing import Trace, kernel_ranges

# These steer the real compiler and profiler, and change no value.
_IGNORED_OPTIONS = (
    *("warmup", "iters", "save_neff_name", "save_trace_name", "additional_compile_opt", "mode"),
    *("debug_kernel", "disable_allocation_opt", "artifacts_dir", "working_directory", "profile_nth"),
    *("overwrite", "show_compiler_tb", "experimental_flags", "enable_cache", "kernel_return"),
    "platform_target",
)
_MAX_GRID_POINTS = 1 << 20


class Kernel:
    def __init__(self, function: Callable[..., Any], package: str, wants_values: bool = True) -> None:
        self.function: Callable[..., Any] = function.function if isinstance(function, Kernel) else function
        functools.update_wrapper(self, self.function, updated=())
        self.package, self._wants_values = package, wants_values
        self.grid: tuple[int, ...] = getattr(function, "grid", ())
        self.schedule: Schedule = getattr(function, "schedule", ())
        self.chip_name: str | None = getattr(function, "chip_name", None)
        # A launch on a grid is a copy of the kernel, so the result is kept where both see it.
        self._results: list[SimpleNamespace] = []

    @property
    def benchmark_result(self) -> SimpleNamespace | None:
        return self._results[-1] if self._results else None

    def __getitem__(self, grid: Any) -> "Kernel":
        sizes = tuple(grid) if isinstance(grid, tuple | list) else (grid,)
        # The old package takes a grid of 0 as none.
        sizes = () if sizes == (0,) else sizes
        is_current = self.package == recording.CURRENT_PACKAGE
        if not 1 <= math.prod(read_shape(sizes)) <= (MAX_CORES if is_current else _MAX_GRID_POINTS):
            hint = f"A kernel runs on 1 or {MAX_CORES} cores, and in the old package on up to 2^20 points."
            raise KernelError("limit", f"the launch grid {list(sizes)} is empty or too large", hint)
        launched = copy.copy(self)
        launched.grid = tuple(map(CoreAxis, sizes)) if is_current else sizes
        return launched

    def with_schedule(self, edges: Schedule) -> "Kernel":
        scheduled = copy.copy(self)
        scheduled.schedule = list(edges)
        return scheduled

    def new_trace(self) -> Trace:
        return Trace(host.chosen_chip(), self.package, self.grid, self.schedule)

    def warn_of_other_chip(self, trace: Trace) -> None:
        asked = self.chip_name or os.environ.get("NEURON_PLATFORM_TARGET_OVERRIDE")
        chosen = host.chosen_chip().name
        if asked and trace.recorder and not asked.startswith(chosen):
            message = f"the kernel asks for {asked}, but the time is modelled for {chosen}"
            trace.recorder.warn("other-chip", message, "Choose another with the parameter `chip`.", [])

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if recording.running:
            with kernel_ranges(self.function):
                return self.function(*args, **keywords)
        given = (*args, *keywords.values())
        if absent := [it for it in given if isinstance(it, Absent)]:
            return absent[0]
        arrays: list[Any] = []

        def described(item: Any) -> Any:
            if not is_array(item):
                return item
            arrays.append(item)
            return Input(tuple(item.shape), item.dtype)

        inputs = [map_items(it, described) for it in args]
        named_inputs = {name: map_items(it, described) for name, it in keywords.items()}
        wants_values = self._wants_values and host.wants_values
        cells = functools.cache(lambda: b"".join(map(as_cells, arrays)))
        trace = host.last_trace = self.new_trace()
        trace.compute_value = lambda view: host.value_of(trace, view, cells())
        try:
            trace.run(self.function, inputs, named_inputs)
            self.warn_of_other_chip(trace)
            reply, answer = host.run(trace, cells() if wants_values else None)
        except Exception as error:
            trace.error = error
            raise
        latency = SimpleNamespace(get_latency_percentile=lambda _: reply["microseconds"])
        self._results[:] = [SimpleNamespace(nc_latency=latency)]
        print(reply["printed"], end="")
        # Any outputs after those that it returns are arguments that it may have written.
        outputs = iter(from_cells(reply["outputs"], answer if wants_values else None, arrays))
        results = tuple(next(outputs) if is_tensor else None for is_tensor in trace.are_returned)
        return results if trace.returns_tuple else results[0]


def decorator(name: str, package: str, wants_values: bool = True) -> Callable[..., Any]:
    def decorate(kernel: Callable[..., Any] | None = None, **options: Any) -> Any:
        for option in options.keys() - _IGNORED_OPTIONS:
            raise Unsupported(f"the option `{option}` of `nki.{name}`")
        if kernel is None:
            return functools.partial(decorate, **options)
        decorated = Kernel(kernel, package, wants_values)
        decorated.chip_name = options.get("platform_target", decorated.chip_name)
        return decorated

    return decorate
