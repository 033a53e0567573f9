"""Makes the functions of `nl` that differ only in their operator."""

from collections.abc import Callable
from typing import Any

from . import arithmetic, elementwise, reductions
from .tensor import Tensor

Function = Callable[..., Tensor]


def _named(name: str, function: Function) -> Function:
    function.__name__ = function.__qualname__ = name
    return function


def binary(name: str) -> Function:
    """The function of two tiles or numbers that applies the operator `name`."""

    def apply(x: Any, y: Any, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return elementwise.combine(name, x, y, dtype, mask)

    return _named(name, apply)


def unary(name: str) -> Function:
    """The function of one tile that applies the activation `name`."""

    def apply(x: Tensor, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return arithmetic.activate(name, x, 1.0, 0.0, dtype, mask)

    return _named(name, apply)


def with_scalar(name: str, operator: str, scalar: int) -> Function:
    """The function of one tile that applies `operator` to it and a fixed `scalar`."""

    def apply(x: Tensor, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return elementwise.combine(operator, x, scalar, dtype, mask)

    return _named(name, apply)


def reduction(name: str, operator: str) -> Function:
    """The function that reduces a tile by `operator`."""

    def apply(
        x: Tensor, axis: Any = None, dtype: Any = None, keepdims: bool = False, *, mask: Any = None
    ) -> Tensor:
        return reductions.reduce(operator, x, axis, keepdims, dtype, mask, None if name == "mean" else 1.0)

    return _named(name, apply)


class OperatorName:
    """An `op` that instructions take, but that is no function of tiles."""

    def __init__(self, name: str) -> None:
        self.__name__ = name
