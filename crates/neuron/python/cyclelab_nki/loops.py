"""Loops. They run as plain Python, and note what would differ on the real compiler."""

import ast
import builtins
import linecache
import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from . import recording
from .storage import Scope

# For each file, its `for` statements by line, each with the names that its body rebinds from themselves.
_statements: dict[str, dict[int, dict[str, int]] | None] = {}


def forget_sources() -> None:
    _statements.clear()


def affine_range(*bounds: int, directives: Any = None, precise_schedule: bool = False) -> Iterable[int]:
    return _loop(builtins.range(*bounds), sys._getframe(1), is_affine=True)


def sequential_range(*bounds: int, directives: Any = None, precise_schedule: bool = False) -> Iterable[int]:
    return _loop(builtins.range(*bounds), sys._getframe(1), is_affine=False)


def static_range(*bounds: int, directives: Any = None, precise_schedule: bool = False) -> range:
    return builtins.range(*bounds)


def _loop(numbers: range, frame: FrameType, is_affine: bool) -> Iterable[int]:
    """A range that no `for` statement runs over, such as one in a comprehension, is only a range."""
    path = frame.f_code.co_filename
    if path not in _statements:
        _statements[path] = _read_statements(path)
    statements = _statements[path]
    rebound = {} if statements is None else statements.get(frame.f_lineno)
    if recording.running is None or rebound is None:
        return numbers
    return _turns(recording.running, numbers, is_affine, frame, rebound)


def _turns(
    recorder: recording.Recorder, numbers: range, is_affine: bool, frame: FrameType, rebound: dict[str, int]
) -> Iterator[int]:
    outer, ops = recorder.scope, recorder.ops
    before = {name: it for name in rebound if type(it := frame.f_locals.get(name)) in (int, float)}
    # Where the loop's marks begin, and where the last of them ends.
    first, marked = len(ops), len(ops) + 1
    ops += ['"for"'] * is_affine
    try:
        for number in numbers:
            if is_affine and len(ops) > marked:
                ops.append('"next"')
                marked = len(ops)
            recorder.scope = scope = Scope()
            try:
                yield number
            finally:
                scope.is_open = False
            if before and len(numbers) > 1:
                _warn_of_changes(recorder, frame, before, rebound)
    finally:
        recorder.scope = outer
        if is_affine and len(ops) == first + 1:
            ops.pop()
        elif is_affine:
            ops.append('"end"')


def _warn_of_changes(
    recorder: recording.Recorder, frame: FrameType, before: dict[str, Any], rebound: dict[str, int]
) -> None:
    for name, value in before.items():
        if type(now := frame.f_locals.get(name)) in (int, float) and now != value:
            recorder.warn(
                "loop-rebinding",
                f"`{name}` is set from itself on every turn here, but only once on the real compiler",
                "Work it out from the loop's index, give the new value a new name, or use `nl.static_range`.",
                [(frame.f_code.co_filename, rebound[name])],
            )


def _read_statements(path: str) -> dict[int, dict[str, int]] | None:
    source = "".join(linecache.getlines(path))
    if not source:
        return None
    loops = [
        it for it in ast.walk(ast.parse(source)) if isinstance(it, ast.For) and isinstance(it.iter, ast.Call)
    ]
    return {loop.iter.lineno: _rebound(loop) for loop in loops if _names_a_range(loop.iter)}


def _names_a_range(call: Any) -> bool:
    """`reversed(range(n))` and the like need a real range."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    return name not in ("reversed", "enumerate", "zip", "list", "sorted", "product", "tqdm")


def _rebound(loop: ast.For) -> dict[str, int]:
    """The names whose first assignment in the body uses their own value, each with that line."""
    first: dict[str, int | None] = {}
    assignments = [it for it in ast.walk(loop) if isinstance(it, ast.Assign | ast.AugAssign)]
    for assignment in sorted(assignments, key=lambda it: it.lineno):
        names = [it for it in ast.walk(assignment) if isinstance(it, ast.Name)]
        read = {
            it.id for it in names if isinstance(it.ctx, ast.Load) or isinstance(assignment, ast.AugAssign)
        }
        for name in (it.id for it in names if isinstance(it.ctx, ast.Store)):
            first.setdefault(name, assignment.lineno if name in read else None)
    return {name: line for name, line in first.items() if line}
