"""Reads what a task's file says in its docstring and its constants."""

import inspect
import linecache
import math
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .faults import TaskFault


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_size(value: Any) -> bool:
    return type(value) is int and 0 < value < 2**32


def _is_figure(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _is_dict(is_key: Callable[[Any], bool], is_value: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda given: isinstance(given, dict) and all(is_key(k) and is_value(v) for k, v in given.items())


# For each constant: its value if it is left out, a test of its form, and an example of that.
_CONSTANTS: dict[str, tuple[Any, Callable[[Any], bool], str]] = {
    "FORMAT": (1, _is_size, "1"),
    "TITLE": ("", _is_text, '"Scale a matrix"'),
    "PARAMETERS": ({}, _is_dict(_is_text, _is_size), '{"n": 256}'),
    "SETTINGS": ({}, _is_dict(_is_text, lambda it: isinstance(it, str | int)), '{"chip": "trn2"}'),
    "TOLERANCE": (None, _is_figure, "1e-3"),
    "MILESTONES": ({}, _is_dict(_is_figure, _is_text), '{500: "Use vectors"}'),
    "HINTS": (
        [],
        lambda it: isinstance(it, list | tuple) and all(map(_is_text, it)),
        '["Look at the loads."]',
    ),
    "STARTERS": ({}, _is_dict(_is_text, _is_text), '{"kernel.py": "…"}'),
}


def read_fields(module: ModuleType, file: str) -> dict[str, Any]:
    def read(name: str) -> Any:
        default, is_sound, example = _CONSTANTS[name]
        value = getattr(module, name, default)
        if value is not default and not is_sound(value):
            lines = enumerate(linecache.getlines(module.__file__ or ""), 1)
            line = next((number for number, text in lines if re.match(rf"{name}\b", text)), 1)
            raise TaskFault(
                (file, line), f"`{name}` has the wrong form", f"Write it like `{name} = {example}`."
            )
        return value

    return {
        "version": read("FORMAT"),
        "title": read("TITLE"),
        "statement": inspect.cleandoc(module.__doc__ or ""),
        "parameters": list(read("PARAMETERS").items()),
        "settings": {name.lower(): str(value) for name, value in read("SETTINGS").items()},
        "tolerance": read("TOLERANCE"),
        "milestones": list(read("MILESTONES").items()),
        "hints": list(read("HINTS")),
        "starters": [(name, text.lstrip("\n")) for name, text in read("STARTERS").items()],
    }
