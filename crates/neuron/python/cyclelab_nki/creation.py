"""The functions of `nl` that make tensors."""

from typing import Any

from . import allocation, elementwise, transfers
from .allocation import PSUM
from .dtypes import dtype_of, uint8
from .errors import KernelError
from .operands import also_named, tile
from .recording import current
from .shapes import PartitionDim, read_shape
from .tensor import Tensor


def ndarray(shape: Any, dtype: Any, buffer: Any = None, name: str = "", address: Any = None) -> Tensor:
    if address is None:
        return allocation.declare(shape, dtype, buffer, name=name)
    return allocation.place(shape, dtype, buffer, address)


def full(
    shape: Any,
    fill_value: Any,
    dtype: Any,
    buffer: Any = None,
    name: str = "",
    *,
    lazy_initialization: bool = False,
) -> Tensor:
    buffer, recorder = allocation.read_buffer(buffer), current()
    if buffer.address is not None:
        message = "a directly allocated tensor cannot have an initial value"
        raise KernelError("direct-allocation", message, "Make it with `nl.ndarray`, then assign to it.")
    if buffer.memory == "hbm" and not recorder.chip.can_fill_hbm and not recorder.is_current_package:
        message = f"on {recorder.chip.name} a tensor in HBM cannot have an initial value"
        raise KernelError("hbm-allocation", message, "Make it with `nl.ndarray`, and store to all of it.")
    # The first matmul of a group overwrites its bank, so zeros there cost nothing.
    if buffer is PSUM and fill_value == 0:
        return allocation.declare(shape, dtype, PSUM, "zeroed")
    tensor = ndarray(shape, dtype, buffer, name)
    tiles = [tensor]
    for _ in range(tensor.blocks):
        tiles = [block for blocks in tiles for block in blocks]
    for block in tiles:
        elementwise.fill(tile(block), fill_value)
    return tensor


def zeros(
    shape: Any, dtype: Any, buffer: Any = None, name: str = "", *, lazy_initialization: bool = False
) -> Tensor:
    return full(shape, 0, dtype, buffer)


def ones(shape: Any, dtype: Any, buffer: Any = None, name: str = "") -> Tensor:
    return full(shape, 1, dtype, buffer)


def _shape_of(a: Tensor) -> list[int]:
    blocks = getattr(a, "blocks", 0)
    return [PartitionDim(size) if axis == blocks else size for axis, size in enumerate(a.shape)]


@also_named(x="a")
def zeros_like(a: Tensor, dtype: Any = None, buffer: Any = None, name: str = "") -> Tensor:
    return zeros(_shape_of(a), a.dtype if dtype is None else dtype, buffer)


@also_named(x="a")
def empty_like(a: Tensor, dtype: Any = None, buffer: Any = None, name: str = "") -> Tensor:
    return ndarray(_shape_of(a), a.dtype if dtype is None else dtype, buffer)


def shared_constant(constant: Any, dtype: Any = None) -> Tensor:
    import numpy

    array = numpy.load(constant) if isinstance(constant, str) else numpy.asarray(constant)
    usual = {"float64": "float32", "int64": "int32"}.get(array.dtype.name, array.dtype)
    values = array.astype(float).ravel().tolist()
    return allocation.constant(read_shape(array.shape), dtype_of(usual if dtype is None else dtype), values)


def shared_identity_matrix(n: int, dtype: Any = uint8, dst: Tensor | None = None) -> Tensor:
    key, shared = (n, dtype_of(dtype).name), current().launch.shared
    if key not in shared:
        shared[key] = allocation.constant((n, n), dtype_of(dtype), (at % (n + 1) == 0 for at in range(n * n)))
    if dst is None:
        return transfers.load(shared[key])
    transfers.move(dst, shared[key])
    return dst
