"""Finds every name of NKI that a project uses and the packages lack, to report them all at once."""

import ast
import functools
import importlib
import linecache
from collections.abc import Iterator
from typing import Any

_PACKAGES = ("nki", "neuronxcc")


def _aliases(tree: ast.AST) -> dict[str, str]:
    """What each imported name stands for, such as `nki.language` for `nl`."""
    aliases: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for it in node.names:
                package = it.name.split(".")[0]
                aliases[it.asname or package] = it.name if it.asname else package
        elif isinstance(node, ast.ImportFrom) and not node.level:
            aliases |= {it.asname or it.name: f"{node.module}.{it.name}" for it in node.names}
    return aliases


def _uses(tree: ast.AST) -> Iterator[tuple[str, int]]:
    aliases = _aliases(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in aliases and rest.replace(".", "_").isidentifier():
                yield f"{aliases[first]}.{rest}", node.lineno
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((f"{node.module}.{it.name}", node.lineno) for it in node.names if it.name != "*")


def lacking_names(path: str) -> Iterator[dict[str, Any]]:
    """A diagnostic for the first use of each in a file."""
    seen = set()
    for dotted, line in sorted(_uses(ast.parse("".join(linecache.getlines(path)))), key=lambda use: use[1]):
        if dotted.split(".")[0] not in _PACKAGES:
            continue
        package = "neuronxcc.nki" if dotted.startswith("neuronxcc.nki") else dotted.split(".")[0]
        names = dotted.removeprefix(package).split(".")[1:]
        try:
            functools.reduce(getattr, names, importlib.import_module(package))
        except AttributeError as error:
            if str(error) not in seen and getattr(error, "code", None) == "unsupported":
                seen.add(str(error))
                yield {**vars(error), "message": str(error), "frames": [(path, line)]}
