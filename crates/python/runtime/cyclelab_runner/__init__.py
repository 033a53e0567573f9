"""Runs a solution's `KernelBuilder`, and reports what happened as plain facts.

The Rust crate beside this decides what the facts mean, and how to say it.
"""

import importlib.util
import json
import os
import sys
import time
import traceback
from types import ModuleType
from typing import Any, TextIO

from .encode import encode
from .lines import slot_origins, tracing
from .streams import guarded_streams
from .workspace import Workspace


class NoBuilder(BaseException):
    pass


def build(request_json: str, output: TextIO) -> tuple[str, str]:
    """Gives a report and the program, both as JSON. What the solution prints goes to `output`."""
    request = json.loads(request_json)
    report: dict[str, Any] = {}
    program = ""
    with Workspace(request) as workspace, guarded_streams(output):
        started = time.perf_counter()
        try:
            module = _import_solution(workspace.entry)
            if not hasattr(module, "KernelBuilder"):
                raise NoBuilder(*(name for name, it in vars(module).items() if hasattr(it, "build_kernel")))
            with tracing(request["wants_lines"]):
                builder = module.KernelBuilder()
                builder.build_kernel(*request["arguments"])
                report["seconds"] = time.perf_counter() - started
                if request["wants_lines"]:
                    report["origins"] = slot_origins(builder.instrs, workspace.name_of)
            program = encode(builder)
            report["limits"] = _limits(module)
        except BaseException as error:
            # After a MemoryError, even describing it needs what the failed frames still hold.
            builder = None
            traceback.clear_frames(error.__traceback__)
            report["error"] = _describe(error, workspace)
        report["problem_file"] = workspace.name_of(
            getattr(sys.modules.get("problem"), "__file__", None) or ""
        )
        report["env_read"] = sorted(workspace.env_read)
    return json.dumps(report), program


def _import_solution(path: str) -> ModuleType:
    """As a module, never as a script, so that its `__main__` block does not run."""
    loader = Workspace.Loader("perf_takehome", path)
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules[loader.name] = module
    sys.modules.setdefault(os.path.splitext(os.path.basename(path))[0], module)
    loader.exec_module(module)
    return module


def _limits(solution: ModuleType) -> dict[str, int]:
    """The machine as the solution ended up believing it to be."""
    names = {**vars(sys.modules.get("problem", solution)), **vars(solution)}
    slots = names.get("SLOT_LIMITS")
    limits = dict(slots) if isinstance(slots, dict) else {}
    limits.update(scratch=names.get("SCRATCH_SIZE"), cores=names.get("N_CORES"), lanes=names.get("VLEN"))
    return {str(name): value for name, value in limits.items() if type(value) is int and abs(value) < 2**63}


def _describe(error: BaseException, workspace: Workspace) -> dict[str, Any]:
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 1))
    if isinstance(error, NoBuilder):
        message = ", ".join(error.args)
    own = [(name, line or 1) for path, line in reversed(frames) if (name := workspace.name_of(path))]
    return {
        "kind": type(error).__name__,
        "message": message[:2000].encode(errors="replace").decode(),
        "frames": list(dict.fromkeys(own)),
        "module": error.name if isinstance(error, ModuleNotFoundError) else None,
    }
