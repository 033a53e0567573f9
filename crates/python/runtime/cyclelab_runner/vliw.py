"""Runs a solution's `KernelBuilder`."""

import sys
import time
from itertools import pairwise
from types import ModuleType
from typing import Any

from .encode import encode
from .lines import slot_origins, tracing
from .workspace import Workspace


class NoBuilder(BaseException):
    pass


def run(request: dict[str, Any], workspace: Workspace, report: dict[str, Any], programs: list[str]) -> None:
    started = time.perf_counter()
    module = workspace.load_entry("perf_takehome")
    if not hasattr(module, "KernelBuilder"):
        raise NoBuilder(", ".join(name for name, it in vars(module).items() if hasattr(it, "build_kernel")))
    with tracing(request["wants_lines"]):
        builder = module.KernelBuilder()
        builder.build_kernel(*request["arguments"])
        report["seconds"] = time.perf_counter() - started
        if request["wants_lines"]:
            report["origins"] = slot_origins(builder.instrs, workspace.name_of)
    programs.append(encode(builder))
    report["to_pack"] = _to_pack(builder.instrs) if "cyclelab" in sys.modules else []
    report["limits"] = _limits(module)


def _to_pack(bundles: Any) -> list[dict[str, int]]:
    marked = [isinstance(bundle, sys.modules["cyclelab"].ToPack) for bundle in bundles]
    edges = [at for at, (before, own) in enumerate(pairwise([False, *marked, False])) if before != own]
    return [{"start": start, "end": end} for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _limits(solution: ModuleType) -> dict[str, int]:
    """The machine as the solution ended up believing it to be."""
    names = {**vars(sys.modules.get("problem", solution)), **vars(solution)}
    slots = names.get("SLOT_LIMITS")
    limits = dict(slots) if isinstance(slots, dict) else {}
    limits.update(scratch=names.get("SCRATCH_SIZE"), cores=names.get("N_CORES"), lanes=names.get("VLEN"))
    return {str(name): value for name, value in limits.items() if type(value) is int and abs(value) < 2**63}
