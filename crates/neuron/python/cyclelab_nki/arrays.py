"""A script's arrays, and the cells of 32 bits in which they cross to the simulator and back."""

import sys
from collections.abc import Iterator
from typing import Any

from .dtypes import dtype_of


class Absent:
    """Stands for anything from a missing framework, while a file is imported for its kernels."""

    def _same(self, *_args: Any, **_keywords: Any) -> "Absent":
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __neg__ = _same
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _same
    __truediv__ = __matmul__ = __or__ = __ror__ = _same

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __exit__(self, *_error: Any) -> None:
        pass

    def __iter__(self) -> Iterator["Absent"]:
        return iter(())

    def __mro_entries__(self, _bases: Any) -> tuple[type, ...]:
        return (Absent,)


def is_array(given: Any) -> bool:
    return hasattr(given, "__array__") and getattr(given, "ndim", 0) > 0


def _cell_type(dtype: Any) -> str:
    return "<f4" if dtype_of(dtype).is_float else "<i4" if dtype_of(dtype).name.startswith("int") else "<u4"


def _is_torch(array: Any) -> bool:
    return type(array).__module__.startswith("torch")


def as_cells(array: Any) -> bytes:
    import numpy

    cell_type = _cell_type(array.dtype)
    return numpy.asarray(array.detach().cpu().double() if _is_torch(array) else array, cell_type).tobytes()


def from_cells(outputs: list[dict[str, Any]], cells: bytes | None, arguments: list[Any]) -> list[Any]:
    """An array for each output, of zeros if there are no cells. An argument is also updated in place."""
    import numpy

    results, offset, uses_torch = [], 0, any(map(_is_torch, arguments))
    for output in outputs:
        values: Any = numpy.zeros(output["shape"], dtype_of(output["dtype"]).dtype)
        if cells is not None:
            values.flat[:] = numpy.frombuffer(cells, _cell_type(output["dtype"]), values.size, offset)
            offset += 4 * values.size
        if uses_torch:
            torch = sys.modules["torch"]
            values = torch.tensor(values.view(values.dtype.name)).to(getattr(torch, output["dtype"], None))
        argument: Any = None if output["argument"] is None or cells is None else arguments[output["argument"]]
        is_alike = argument is not None and tuple(argument.shape) == tuple(values.shape)
        if is_alike and as_cells(argument) != as_cells(values):
            argument[...] = values
        results.append(values)
    return results
