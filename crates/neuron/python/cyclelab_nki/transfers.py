"""Instructions for the DMA engines."""

from collections.abc import Sequence
from typing import Any

from .elementwise import DMA, compute, copy, fill, new_tile, result_type, write, write_unfitted
from .enums import choice, dge_mode, oob_mode
from .errors import KernelError, shape_mismatch
from .operands import engine_name, tile
from .shapes import reshaped_strides
from .storage import Operation
from .tensor import Tensor
from .window import Window

DMA_TRANSPOSE = Operation("dma_transpose")


def _in_hbm(tensor: Tensor, doing: str, hint: str) -> Tensor:
    tensor = tile(tensor)
    if tensor.storage.buffer.memory != "hbm":
        message = f"this {doing} {tensor.storage.buffer.memory.upper()}, not HBM"
        raise KernelError("wrong-memory", message, hint)
    return tensor


def _skipping(operation: Operation, mode: Any) -> Operation:
    skips = mode is not None and choice(oob_mode, mode) is oob_mode.skip
    return operation.with_settings(skips=True) if skips else operation


def settings(operation: Operation, descriptors: Any, bounds: Any, engine: Any = None) -> Operation:
    """A transfer with its `dge_mode`, `oob_mode` and `engine`."""
    chosen = choice(dge_mode, descriptors)
    if chosen is not dge_mode.unknown:
        operation = operation.with_settings(descriptors=chosen.name, engine=engine_name(engine))
    return _skipping(operation, bounds)


def load(src: Tensor, dtype: Any = None, *, mask: Any = None, mode: Any = None, name: str = "") -> Tensor:
    src = _in_hbm(src, "loads from", "The tile is on the chip already: use it as it is, or `nl.copy` it.")
    return compute(_skipping(DMA, mode), result_type(dtype, src.dtype), src.shape, [src], mask)


def load_transpose2d(src: Tensor, dtype: Any = None, *, mask: Any = None, name: str = "") -> Tensor:
    src = _in_hbm(src, "loads from", "For a tile on the chip, use `nl.transpose`.")
    if src.ndim != 2:
        raise shape_mismatch(f"this needs two axes, but has the shape {src.shape}", "Index the others away.")
    swapped, dtype = src.rearranged(src.shape[::-1], (1, 0)), result_type(dtype, src.dtype)
    window = None if mask is None else Window(mask, src.shape).transposed()
    return new_tile(DMA, dtype, swapped.shape, [window.apply(swapped) if window else swapped], window)


def store(dst: Tensor, value: Any, *, mask: Any = None, mode: Any = None, name: str = "") -> None:
    dst = _in_hbm(dst, "stores to", "To write a tile on the chip, assign to it: `t[...] = value`.")
    if not isinstance(value, Tensor):
        return fill(dst, value, mask)
    value = tile(value)
    if value.storage.buffer.memory == "hbm":
        raise KernelError(
            "wrong-memory", "this stores a value that is in HBM", "Load it first, with `nl.load`."
        )
    if value.storage.buffer.memory == "psum":
        value = copy(value, dst.dtype, mask if value.shape == dst.shape else None)
    # One partition of a tile keeps its first axis, which a row in HBM does not have.
    dst = dst.reshape(value.shape) if value.shape == (1, *dst.shape) and mask is None else dst
    return write(_skipping(DMA, mode), dst, [value], mask)


def _like(view: Tensor, other: Tensor) -> Tensor:
    """A view in HBM in the shape of the other side of its transfer, if strides can give that."""
    if view.shape == other.shape or view.buffer.memory != "hbm" or view.size != other.size or view.overruns:
        return view
    has_strides = reshaped_strides(view.shape, view.strides, other.shape) is not None
    return view.reshape(other.shape) if has_strides else view


def move(target: Tensor, source: Tensor, operation: Operation = DMA, mask: Any = None) -> None:
    """A transfer needs only as many elements on each side."""
    target, source = tile(target), tile(source)
    source = _like(source, target)
    target = _like(target, source) if mask is None else target
    if mask is None and source.size == target.size:
        write_unfitted(operation, target, source)
    else:
        write(operation, target, [source], mask)


def add_up(target: Tensor, sources: Sequence[Tensor], bounds: Any = None, mask: Any = None) -> None:
    target, operation = tile(target), _skipping(Operation.of("dma_compute", sources=len(sources)), bounds)
    fitted = [_like(tile(source), target) for source in sources]
    if mask is None:
        write_unfitted(operation, target, *fitted)
    else:
        write(operation, target, fitted, mask)


def swapped_shape(source: Tensor, axes: Any) -> tuple[int, ...]:
    last = tile(source).ndim - 1
    order = (last, *range(1, last), 0)
    if not 1 <= last <= 3 or (axes is not None and tuple(axes) != order):
        raise shape_mismatch(
            f"this cannot put the axes of {source.shape} in the order {axes}",
            "A transfer swaps the first and the last of 2 to 4 axes.",
        )
    return tuple(source.shape[axis] for axis in order)


def transpose(target: Tensor, source: Tensor, operation: Operation) -> None:
    index = source.storage.index
    # A gather takes its indices one column of their tile at a time.
    rows = index.tile.shape[0] if index and index.tile.size > 1 else source.shape[0]
    if rows >= source.shape[0]:
        return write_unfitted(operation, target, source)
    for start in range(0, source.shape[0], rows):
        part = slice(start, min(start + rows, source.shape[0]))
        transpose(target.reshape(swapped_shape(source, None))[..., part], source[part], operation)
    return None
