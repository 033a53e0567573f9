"""Records an NKI kernel on each of a task's cases, or runs a script that calls kernels itself.

The packages are imported inside each function, since they are loaded afresh for each run.
"""

import contextlib
import inspect
import linecache
import os
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

from cyclelab_runner.job import Job
from cyclelab_runner.workspace import Workspace

from .frameworks import standing_in
from .given import read_value
from .lacking import lacking_names


class NoKernel(BaseException):
    pass


class _Run:
    """One run of the driver. It adds a program to its job for each case."""

    def __init__(self, job: Job) -> None:
        self.job, self.request, self.workspace = job, job.arguments, job.workspace
        self.warnings: dict[Any, dict[str, Any]] = {}
        # What is being recorded, and so is the last program if there is an error.
        self.trace: Any = None

    def keep(self, trace: Any) -> None:
        self.warnings.update(trace.recorder.warnings)
        self.job.programs.append(trace.recorder.to_json(self.workspace.name_of))

    def run_script(self) -> None:
        from cyclelab_nki.host import MachineError, host

        try:
            _run_script(self.request["arguments"], self.workspace)
        except (Exception, SystemExit) as error:
            # If its last kernel failed, that is the cause of however the script then ended.
            if not (host.last_trace and host.last_trace.error):
                if host.last_trace and isinstance(error, AssertionError):
                    self.keep(host.last_trace)
                    self.job.report["is_assertion"] = True
                raise
        if not host.last_trace:
            raise NoKernel
        if failure := host.last_trace.error:
            self.trace = None if isinstance(failure, MachineError) else host.last_trace
            raise failure
        self.keep(host.last_trace)

    def run_cases(self) -> None:
        from cyclelab_nki.arguments import Input
        from cyclelab_nki.arrays import Absent
        from cyclelab_nki.launch import Kernel
        from cyclelab_nki.recording import CURRENT_PACKAGE, OLD_PACKAGE

        with standing_in(Absent()):
            module = self.workspace.load_entry(os.path.splitext(os.path.basename(self.workspace.entry))[0])
        kernels = {name: it for name, it in vars(module).items() if isinstance(it, Kernel)}
        self.job.report["kernels"] = list(kernels)
        self.job.report["function"] = name = _choose(self.request, module, kernels)
        package = CURRENT_PACKAGE if CURRENT_PACKAGE in sys.modules else OLD_PACKAGE
        kernel = kernels.get(name) or Kernel(getattr(module, name), package)
        if self.request["given"]:
            return self.run_given(kernel, module)
        for case in self.request["cases"]:
            arrays = case["inputs"] + [case["output"]] * _takes_result(kernel.function, case)
            self.trace = kernel.new_trace()
            inputs = [Input(tuple(it["shape"]), it["dtype"]) for it in arrays]
            self.trace.run(kernel.function, inputs, dict(case["keywords"]))
            kernel.warn_of_other_chip(self.trace)
            self.keep(self.trace)
        return None

    def run_given(self, kernel: Any, module: ModuleType) -> None:
        """A bare whole number is that number. If the kernel fails on that, it is the length of a vector."""
        failures = []
        is_ambiguous = any(it["array"] and it["value"] for it in self.request["given"])
        for are_numbers in (True, False) if is_ambiguous else (True,):
            try:
                self.record_given(kernel, module, are_numbers)
                return self.keep(self.trace)
            except Exception as error:
                failures.append((self.trace.recorder.operation_count if self.trace else 0, self.trace, error))
        # The reading that got further is the one that was meant.
        _, self.trace, failure = max(reversed(failures), key=lambda it: it[0])
        raise failure

    def record_given(self, kernel: Any, module: ModuleType, are_numbers: bool) -> None:
        from cyclelab_nki.arguments import Input
        from cyclelab_nki.errors import KernelError
        from cyclelab_nki.host import host

        def read(given: dict[str, Any]) -> Any:
            if given["array"] and not (given["value"] and are_numbers):
                return Input(tuple(given["array"]["shape"]), given["array"]["dtype"])
            try:
                return read_value(given["value"], module)
            except ValueError:
                hint = "Write an array like `128x512:bf16`. Anything else is a literal, or a name."
                raise KernelError("wrong-inputs", f"`{given['value'][:80]}` is not an input", hint) from None

        args = [read(it) for it in self.request["given"] if not it["name"]]
        keywords = {it["name"]: read(it) for it in self.request["given"] if it["name"]}
        if "grid" in keywords and "grid" not in inspect.signature(kernel.function).parameters:
            kernel = kernel[keywords.pop("grid")]
        trace = self.trace = kernel.new_trace()
        if self.request["seed"] is not None:
            trace.compute_value = lambda view: host.value_of(trace, view, self.request["seed"])
        trace.run(kernel.function, args, keywords)
        kernel.warn_of_other_chip(trace)

    def in_own_files(self, diagnostic: dict[str, Any]) -> dict[str, Any]:
        frames = [(own, line) for path, line in diagnostic["frames"] if (own := self.workspace.name_of(path))]
        return {**diagnostic, "frames": frames}


def run(job: Job) -> None:
    """Adds a program for each case. If one fails, what it had recorded by then is the last."""
    from cyclelab_nki.host import host
    from cyclelab_nki.recording import Chip

    own, request, started = _Run(job), job.arguments, time.perf_counter()
    host.target, host.wants_values = request["target"], request["wants_values"]
    host.chip = Chip(**request["chip"])
    host.call, host.name_file = job.call, job.workspace.name_of
    sys.path.append(os.path.join(os.path.dirname(__file__), "fallbacks"))
    try:
        if request["cases"]:
            own.run_cases()
        else:
            own.run_script()
    except Exception as error:
        if getattr(error, "code", None) == "unsupported" or isinstance(error, ImportError):
            paths = [path for path in list(linecache.cache) if job.workspace.name_of(path)]
            with contextlib.suppress(SyntaxError):
                job.report["lacking"] = [own.in_own_files(it) for path in paths for it in lacking_names(path)]
        if own.trace and getattr(error, "code", None) != "limit" and not isinstance(error, MemoryError):
            with contextlib.suppress(Exception):
                own.keep(own.trace)
                job.report["is_last_unfinished"] = True
        raise
    finally:
        job.report["seconds"] = time.perf_counter() - started
        job.report["warnings"] = [own.in_own_files(it) for it in own.warnings.values()]


def _run_script(arguments: list[str], workspace: Workspace) -> None:
    sys.argv += arguments
    try:
        workspace.load_entry("__main__")
    except SystemExit as end:
        if end.code:
            raise


def _required(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [it.name for it in parameters if it.default is it.empty and it.kind <= it.POSITIONAL_OR_KEYWORD]


def _takes_result(function: Callable[..., Any], case: dict[str, Any]) -> bool:
    unfilled = _required(function)[len(case["inputs"]) :]
    return bool(case["output"]) and len(set(unfilled) - dict(case["keywords"]).keys()) == 1


def _choose(request: dict[str, Any], module: ModuleType, kernels: dict[str, Any]) -> str:
    """The one that is asked for; else the task's usual one; else the last that takes its arguments."""
    names = [request["function"]] if request["function"] else request["usual_functions"]
    found = [name for name in names if callable(getattr(module, name, None))]
    if not found and not request["function"]:
        case = request["cases"][0]
        count = len(request["given"] or case["inputs"])
        counts = {
            name: len(_required(it.function)) - _takes_result(it.function, case)
            for name, it in kernels.items()
        }
        found = ([name for name in kernels if counts[name] == count] or list(kernels))[::-1]
    if not found:
        raise NoKernel(request["function"] or "@nki.jit")
    return str(found[0])
