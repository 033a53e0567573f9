"""A view as kernels see it, with Python's operators."""

import math
from collections.abc import Iterator
from typing import Any, NoReturn

from ._dtypes import DType
from ._errors import Unsupported, data_dependent
from ._shapes import read_shape
from ._view import View


def _operator(name: str, is_reflected: bool = False) -> Any:
    def apply(self: "Tensor", other: Any) -> "Tensor":
        return _elementwise.combine(name, *((other, self) if is_reflected else (self, other)))

    return apply


def _in_place(name: str) -> Any:
    return lambda self, other: _assignment.update(self, name, other)


class Tensor(View):
    __slots__ = ()
    # NumPy's numbers must leave `n * tile` to this class.
    __array_ufunc__ = None

    @property
    def dtype(self) -> DType:
        return self.storage.dtype

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def buffer(self) -> Any:
        return self.storage.buffer

    def broadcast_to(self, shape: Any) -> "Tensor":
        return self.stretched(read_shape(shape))

    def astype(self, dtype: Any) -> "Tensor":
        return _elementwise.copy(self, dtype)

    def __repr__(self) -> str:
        return f"tensor(shape={self.shape}, dtype={self.dtype}, buffer={self.buffer})"

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[index] for index in range(len(self)))

    def __setitem__(self, key: Any, value: Any) -> None:
        _assignment.assign(self[key], value)

    __add__, __radd__, __iadd__ = _operator("add"), _operator("add", True), _in_place("add")
    __sub__, __rsub__, __isub__ = _operator("subtract"), _operator("subtract", True), _in_place("subtract")
    __mul__, __rmul__, __imul__ = _operator("multiply"), _operator("multiply", True), _in_place("multiply")
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __itruediv__ = _in_place("divide")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")
    __hash__ = View.__hash__

    def __neg__(self) -> "Tensor":
        return _elementwise.combine("multiply", self, -1)

    def __bool__(self) -> NoReturn:
        raise data_dependent("this branches on a tile's value")

    def __float__(self) -> NoReturn:
        raise data_dependent("this needs a tile's value as a number")

    __int__ = __float__

    def __matmul__(self, _other: Any) -> NoReturn:
        raise Unsupported("`@`", "Use `nl.matmul`.")

    def __pow__(self, _other: Any) -> NoReturn:
        raise Unsupported("`**`, `//` or `%` of a tile")

    __floordiv__ = __mod__ = __pow__

    def __getattr__(self, name: str) -> NoReturn:
        raise Unsupported(f"`.{name}` of a tensor")


# These make tensors themselves, so they can only be imported once the class is there.
from . import _assignment, _elementwise  # noqa: E402
