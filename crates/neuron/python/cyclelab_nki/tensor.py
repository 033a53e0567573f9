"""A view as kernels see it, with Python's operators."""

import math
from collections.abc import Iterator
from typing import Any, NoReturn, Protocol

from .arguments import Input
from .derived import indexed, recast
from .dtypes import DType, dtype_of
from .errors import Unsupported, data_dependent, shape_mismatch
from .grids import Grid, Mask, Shifted
from .instruction import check_is_tile
from .recording import current
from .shapes import as_tuple, read_shape
from .view import Self, View


class Operations(Protocol):
    """What a tensor's operators do. They make tensors themselves, so they come from the running recorder."""

    def combine(self, name: str, first: Any, second: Any) -> "Tensor": ...
    def copy(self, source: "Tensor", dtype: Any) -> "Tensor": ...
    def assign(self, target: "Tensor", value: Any) -> None: ...
    def update(self, target: "Tensor", name: str, value: Any) -> "Tensor": ...
    def masked(self, source: "Tensor", mask: Mask) -> "Tensor": ...


def _operations() -> Operations:
    operations: Operations = current().operations
    return operations


def _operator(name: str, is_reflected: bool = False) -> Any:
    def apply(self: "Tensor", other: Any) -> "Tensor | Shifted":
        if isinstance(other, Grid) and name == "add":
            return Shifted(other, self)
        return _operations().combine(name, *((other, self) if is_reflected else (self, other)))

    return apply


def _in_place(name: str) -> Any:
    return lambda self, other: _operations().update(self, name, other)


class Tensor(View):
    __slots__ = ()
    # NumPy's numbers must leave `n * tile` to this class.
    __array_ufunc__ = None

    def __class_getitem__(cls, key: Any) -> Any:
        """It is an annotation, which is not checked. `tensor[[128, 512], dtype]` can be an input too."""
        is_input = cls is Tensor and type(key) is tuple and len(key) == 2 and isinstance(key[0], list | tuple)
        return Input(tuple(key[0]), key[1]) if is_input else cls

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

    def view(self, dtype: Any) -> "Tensor":
        check_is_tile(self)
        dtype, size = dtype_of(dtype), self.itemsize
        if dtype.itemsize == size:
            return recast(self, dtype)
        counts = (self.shape[-1], self.offset, *self.strides[:-1])
        if (self.shape[-1] > 1 and self.strides[-1] != 1) or any(
            count * size % dtype.itemsize for count in counts
        ):
            hint = "The last axis must be contiguous, and hold a whole number of the new elements."
            raise shape_mismatch(f"this view of shape {self.shape} cannot be read as {dtype}", hint)
        width, _, *strides = (count * size // dtype.itemsize for count in counts)
        view = recast(self, dtype)
        return type(self)(view.storage, view.offset, (*self.shape[:-1], width), (*strides, 1))

    def expand_dims(self, axis: Any) -> "Tensor":
        shape, axes = list(self.shape), as_tuple(axis)
        for at in sorted(it % (self.ndim + len(axes)) for it in axes):
            shape.insert(at, 1)
        return self.reshape(shape)

    def assert_shape(self, shape: Any) -> "Tensor":
        if read_shape(shape) != self.shape:
            raise shape_mismatch(f"this tensor has the shape {self.shape}, not {read_shape(shape)}")
        return self

    def astype(self, dtype: Any) -> "Tensor":
        return _operations().copy(self, dtype)

    def __repr__(self) -> str:
        return f"tensor(shape={self.shape}, dtype={self.dtype}, buffer={self.buffer})"

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[index] for index in range(len(self)))

    def _by_values(self: Self, parts: tuple[Any, ...]) -> Self:
        """Indexes one axis by a tile: by one value for the whole view, or by one for each partition."""
        at, given = next((at, it) for at, it in enumerate(parts) if isinstance(it, View | Shifted))
        part, indices = given if isinstance(given, Shifted) else (0, given)
        rows, axis = indices.shape[0], sum(it is not None for it in parts[:at])
        if math.prod(indices.shape) != rows:
            raise Unsupported(
                f"indexing by a tile of shape {indices.shape}", "Give one index for each partition."
            )
        grid = next((it for it in (*parts, part) if isinstance(it, Grid)), None)
        if grid is not None:
            rank = len(grid.shape)
            part = Grid((rows, *[1] * (rank - 1)), 0, (0,) * rank) + part
        elif rows > 1:
            part = slice(0, 1)
        view = self._index((*parts[:at], part, *parts[at + 1 :]))
        view = view.stretched((rows, *view.shape[1:])) if rows > 1 else view
        return indexed(view, indices, self.strides[axis], self.shape[axis])

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, Mask):
            raise Unsupported("assigning through a mask", "Pass it to the operation as `mask=`.")
        _operations().assign(self[key], value)

    def _by_mask(self, mask: Mask) -> Any:
        return _operations().masked(self, mask)

    __add__, __radd__, __iadd__ = _operator("add"), _operator("add", True), _in_place("add")
    __sub__, __rsub__, __isub__ = _operator("subtract"), _operator("subtract", True), _in_place("subtract")
    __mul__, __rmul__, __imul__ = _operator("multiply"), _operator("multiply", True), _in_place("multiply")
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __itruediv__ = _in_place("divide")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __pow__, __mod__ = _operator("power"), _operator("mod")
    __and__, __or__, __xor__ = _operator("bitwise_and"), _operator("bitwise_or"), _operator("bitwise_xor")
    __lshift__, __rshift__ = _operator("left_shift"), _operator("right_shift")
    __hash__ = View.__hash__

    def __eq__(self, other: Any) -> Any:
        return False if other is None else _operations().combine("equal", self, other)

    def __ne__(self, other: Any) -> Any:
        return True if other is None else _operations().combine("not_equal", self, other)

    def __neg__(self) -> "Tensor":
        return _operations().combine("multiply", self, -1)

    def __abs__(self) -> "Tensor":
        return _operations().combine("abs", self, 0)

    def __bool__(self) -> NoReturn:
        raise data_dependent("this branches on a tile's value")

    def __float__(self) -> NoReturn:
        raise data_dependent("this needs a tile's value as a number")

    __int__ = __float__

    def __matmul__(self, _other: Any) -> NoReturn:
        raise Unsupported("`@`", "Use `nl.matmul`.")

    def __floordiv__(self, _other: Any) -> NoReturn:
        raise Unsupported("`//` of a tile", "Use `nl.floor` of the quotient.")

    def __getattr__(self, name: str) -> NoReturn:
        raise Unsupported(f"`.{name}` of a tensor")
