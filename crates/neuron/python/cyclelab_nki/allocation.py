"""New tensors: those that a kernel declares, its arguments, and the results of instructions."""

import math
from collections.abc import Iterable
from typing import Any

from .dtypes import DType, dtype_of
from .errors import KernelError, Unsupported
from .instruction import Instruction
from .nki_tensor import NkiTensor
from .operands import number
from .recording import current
from .shapes import PartitionDim, Shape, as_tuple, read_shape, row_major
from .storage import BLOCK_BITS, Placement, Site, Storage
from .tensor import Tensor


class Buffer(Placement):
    """What a kernel passes as `buffer=`, such as `nl.sbuf`."""

    def view(self, dtype: Any, shape: Any, name: str = "") -> Tensor:
        """`nl.sbuf.view(dtype, shape)`, which version 0.2 has beside `ndarray`."""
        return declare(shape, dtype, self, name=name)

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        """Plain `hbm` equals both kinds of HBM, and a direct allocation equals its memory."""
        if not isinstance(other, Buffer):
            return self.name == other
        return self.memory == other.memory and {self.name, other.name} != {"shared_hbm", "private_hbm"}

    def __hash__(self) -> int:
        return hash(self.memory)


SBUF, PSUM, HBM = Buffer("sbuf", "sbuf"), Buffer("psum", "psum"), Buffer("hbm", "hbm")
SHARED_HBM, PRIVATE_HBM = Buffer("shared_hbm", "hbm"), Buffer("private_hbm", "hbm")
_BY_NAME = {it.name: it for it in (SBUF, PSUM, HBM, SHARED_HBM, PRIVATE_HBM)}


def _new(storage: Storage, shape: Shape, strides: Shape, blocks: int = 0) -> Tensor:
    kind = NkiTensor if current().is_current_package else Tensor
    return kind(storage, 0, shape, strides, blocks)


def _site(name: str, origin: int, buffer: Buffer, dtype: DType, shape: Shape, role: str) -> Site:
    recorder = current()
    core = 0 if buffer.memory == "hbm" else recorder.launch.core
    is_packed = recorder.is_current_package and buffer.memory == "psum" and dtype.itemsize < 4
    name = recorder.name_at(origin, name)
    return Site(name, origin, buffer.memory, dtype.name, shape, role, core, is_packed)


def read_buffer(buffer: Any) -> Buffer:
    """Takes a buffer or its name. With `None` it is SBUF."""
    found = buffer if isinstance(buffer, Buffer) else _BY_NAME.get(buffer or "sbuf")
    if not found:
        raise Unsupported(f"the buffer {buffer!r}", "Use `nl.sbuf`, `nl.psum` or `nl.shared_hbm`.")
    return found


def declare(shape: Any, dtype: Any, buffer: Any, role: str = "declared", name: str | None = None) -> Tensor:
    recorder, given = current(), as_tuple(shape)
    buffer, sizes, dtype, origin = read_buffer(buffer), read_shape(given), dtype_of(dtype), recorder.origin()
    is_nested = recorder.scope is not recorder.outermost or origin in recorder.called_origins
    if buffer is SHARED_HBM and is_nested and not recorder.is_current_package:
        raise KernelError(
            "hbm-allocation",
            "a `shared_hbm` tensor is made in a loop or in a called function",
            "Make it at the top of the kernel, and pass it on.",
        )
    if math.prod(sizes) >= 2**31:
        raise KernelError(
            "limit", f"the shape {sizes} is past the limit of 2^31 elements", "Use a smaller one."
        )
    buffer = buffer if buffer.address is None else _as_first_placed(buffer, origin)
    blocks = 0
    if buffer.memory != "hbm":
        blocks = next((axis for axis, size in enumerate(given) if isinstance(size, PartitionDim)), 0)
        sizes += (1,) * (blocks + 2 - len(sizes))
    site = _site("tile", origin, buffer, dtype, sizes[blocks:], role)
    strides = tuple(stride << BLOCK_BITS for stride in row_major(sizes[:blocks])) + row_major(site.shape)
    storage = Storage(site, buffer, dtype, recorder.scope, sizes[:blocks])
    # Each point of a grid gets the tensor that the first one made by that name, or else on that line.
    if buffer is SHARED_HBM or (buffer is HBM and recorder.is_current_package):
        first = recorder.launch.shared.setdefault(recorder.launch.next_run_of(name or origin), storage)
        storage = first if (first.site.shape, first.dtype) == (site.shape, dtype) else storage
    return _new(storage, sizes, strides, blocks)


def _as_first_placed(buffer: Buffer, origin: int) -> Buffer:
    """The old compiler traces a loop's body once, so an address keeps the value of the first turn."""
    recorder = current()
    if recorder.scope is recorder.outermost:
        return buffer
    recorder.scope.placements[origin] += 1
    first: Buffer = recorder.first_placements.setdefault((origin, recorder.scope.placements[origin]), buffer)
    return first if any(code == "loop-rebinding" for code, _ in recorder.warnings) else buffer


def place(shape: Any, dtype: Any, buffer: Any, address: Any) -> Tensor:
    """A tile at an `address`, which is its first partition and its first byte there."""
    (partition, byte), memory, sizes = address, read_buffer(buffer).memory, read_shape(shape)
    if memory == "hbm" or partition < 0 or not 0 <= byte < 2**31:
        message = f"the address {address} is not in SBUF or PSUM"
        raise KernelError("direct-allocation", message, "Give a first partition, and a first byte in it.")
    return declare(sizes, dtype, Buffer(memory, memory, lambda *_: (partition, byte)))


def temporary(shape: Any, dtype: Any) -> Tensor:
    """A tile in SBUF that an operation needs, and that the kernel has not declared."""
    return declare(shape, dtype, SBUF, "result")


def engine_state(partitions: int, dtype: DType) -> Tensor:
    """A column that stands for an accumulator or a register, and so outlives any loop that it is made in."""
    column = declare((partitions, 1), dtype, SBUF, "accumulator")
    column.storage.scope = current().outermost
    return column


def constant(shape: Shape, dtype: DType, values: Iterable[float]) -> Tensor:
    recorder = current()
    site = _site("constant", recorder.origin(), HBM, dtype, shape, "constant")
    storage = Storage(site._replace(values=tuple(map(number, values))), SHARED_HBM, dtype, recorder.outermost)
    return _new(storage, shape, row_major(shape))


def argument(name: str, shape: Shape, dtype: DType, is_mutable: bool) -> Tensor:
    recorder = current()
    site = Site(name, recorder.origin(), "hbm", dtype.name, shape, "input", is_mutable=is_mutable)
    tensor = _new(Storage(site, HBM, dtype, recorder.scope), shape, row_major(shape))
    recorder.locate(tensor, -1)
    return tensor


def result_of(instruction: Instruction, shape: Shape, dtype: DType, buffer: Buffer) -> Tensor:
    shape = shape if len(shape) > 1 else (*shape, 1, 1)[:2]
    recorder, origin = current(), instruction.origin
    site = _site(instruction.operation.op, origin, buffer, dtype, shape, "result")
    storage = Storage(site, buffer, dtype, recorder.scope)
    storage.producer, storage.last_use, storage.window = instruction, instruction.index, instruction.window
    instruction.result = result = _new(storage, shape, row_major(shape))
    return result
