"""Runs a person's Python for one of the machines or the model lab, and reports what happened as plain facts.

The Rust crate beside this decides what the facts mean, and how to say it.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any, TextIO

from . import graph, tile, vliw
from .streams import guarded_streams
from .workspace import Workspace


def build(request_json: str, output: TextIO, call: Callable[[bytes], bytes]) -> tuple[str, str]:
    """Gives a report and the programs, as JSON. Prints go to `output`; `call` reaches the tile machine."""
    request = json.loads(request_json)
    report: dict[str, Any] = {}
    programs: list[str] = []
    with Workspace(request) as workspace, guarded_streams(output):
        try:
            if request["graph"]:
                graph.run(os.path.join(request["folder"], request["graph"]), workspace, programs)
            elif request["tile"]:
                tile.run(request["tile"], workspace, report, programs, call)
            else:
                vliw.run(request, workspace, report, programs)
        except BaseException as error:
            # After a MemoryError, even describing it needs what the failed frames still hold.
            traceback.clear_frames(error.__traceback__)
            report["error"] = _describe(error, workspace)
        report["problem_file"] = workspace.name_of(
            getattr(sys.modules.get("problem"), "__file__", None) or ""
        )
        report["env_read"] = sorted(workspace.env_read)
    return json.dumps(report), "\n".join(programs)


def _describe(error: BaseException, workspace: Workspace) -> dict[str, Any]:
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 1))
    is_kernel_error = any(kind.__name__ == "KernelError" for kind in type(error).__mro__)
    facts = vars(error) if is_kernel_error else {}
    own = [(name, line or 1) for path, line in reversed(frames) if (name := workspace.name_of(path))]
    return {
        "kind": type(error).__name__,
        "message": message[:2000].encode(errors="replace").decode(),
        "frames": list(dict.fromkeys([*facts.get("places", ()), *own])),
        "module": error.name if isinstance(error, ImportError) else None,
        "code": facts.get("code"),
        "hint": facts.get("hint"),
    }
