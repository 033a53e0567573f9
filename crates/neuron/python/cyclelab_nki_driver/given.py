"""Reads the arguments that a person has typed for a kernel, where they are not arrays."""

import ast
import functools
from types import ModuleType
from typing import Any


def read_value(text: str, module: ModuleType) -> Any:
    """A Python literal, a name in the file such as `nl.bfloat16`, or a class there, made with literals.

    It raises `ValueError` for anything else, and so runs no expression.
    """

    def read(node: ast.expr) -> Any:
        if isinstance(node, ast.Name | ast.Attribute):
            return functools.reduce(getattr, ast.unparse(node).split("."), module)
        if isinstance(node, ast.Call) and isinstance(kind := read(node.func), type):
            return kind(*map(read, node.args), **{str(it.arg): read(it.value) for it in node.keywords})
        return ast.literal_eval(node)

    try:
        return read(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, AttributeError, TypeError) as error:
        raise ValueError(str(error)) from None
