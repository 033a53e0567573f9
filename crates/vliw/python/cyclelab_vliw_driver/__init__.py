"""Runs a solution's `KernelBuilder`."""

import contextlib
import importlib
import sys
import time
from itertools import groupby
from typing import Any

from cyclelab_runner.job import Job

from . import limits
from .encode import encode
from .lines import slot_origins, tracing


class NoBuilder(BaseException):
    pass


def run(job: Job) -> None:
    workspace, report = job.workspace, job.report
    if job.arguments["machine"]:
        _change_machine(job.arguments["machine"])
    if job.arguments["constants"]:
        vars(importlib.import_module("cyclelab")).update(job.arguments["constants"])
    started = time.perf_counter()
    module = workspace.load_entry("perf_takehome")
    if not hasattr(module, "KernelBuilder"):
        raise NoBuilder(", ".join(name for name, it in vars(module).items() if hasattr(it, "build_kernel")))
    with tracing(job.wants_lines):
        try:
            builder = module.KernelBuilder()
            builder.build_kernel(*job.arguments["sizes"])
        except Exception as error:
            report["scratch_asked"] = limits.scratch_asked(error)
            raise
        report["seconds"] = time.perf_counter() - started
        if job.wants_lines:
            report["origins"] = slot_origins(builder.instrs, workspace.name_of)
    job.programs.append(encode(builder))
    report["to_pack"] = _to_pack(builder.instrs) if "cyclelab" in sys.modules else []
    temporaries = getattr(sys.modules.get("cyclelab"), "_temporaries", [])
    report["temporaries"] = [(name, length) for name, _, length in temporaries]
    report["needs_cyclelab"] = bool(report["to_pack"] or job.arguments["constants"])
    report["beliefs"] = {
        "limits": limits.believed(module),
        "written_limits": limits.written(workspace),
        "problem_file": workspace.name_of(getattr(sys.modules.get("problem"), "__file__", None) or ""),
    }


def _change_machine(machine: dict[str, int]) -> None:
    # If the solution's own `problem.py` is broken, its own import will report that, with a line.
    with contextlib.suppress(Exception):
        problem: Any = importlib.import_module("problem")
        problem.SCRATCH_SIZE, problem.N_CORES = machine.pop("scratch"), machine.pop("cores")
        problem.SLOT_LIMITS.update(machine)


def _to_pack(bundles: Any) -> list[tuple[int, int, bool]]:
    """Each run of marked bundles: its start, its end, and whether the packer may choose its engines."""
    regions, start = [], 0
    for is_marked, same in groupby(bundles, lambda it: isinstance(it, sys.modules["cyclelab"].ToPack)):
        run = list(same)
        if is_marked:
            regions.append((start, start + len(run), any(it.chooses_engines for it in run)))
        start += len(run)
    return regions
