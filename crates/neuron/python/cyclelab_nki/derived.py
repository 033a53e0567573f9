"""Views that read a tensor's bytes as another type, or at addresses that a tile of indices gives."""

import copy
import sys
from typing import Any

from .dtypes import DType
from .errors import KernelError, Unsupported
from .recording import current
from .storage import BLOCK_BITS, Index, Storage, split
from .view import Self, View


def _derive(view: View) -> tuple[Storage, int]:
    """A second storage for the tensor that a view lies in, and the view's offset there."""
    tensor, offset = current().locate(view, sys.maxsize)
    storage = copy.copy(view.storage)
    start = view.storage.starts.get(split(view.offset)[0] if storage.block_shape else 0, 0)
    storage.ids, storage.starts, storage.block_shape, storage.is_derived = {0: tensor}, {0: start}, (), True
    return storage, offset - start


def recast(view: Self, dtype: DType) -> Self:
    """A view of the same first byte, whose offset counts elements of `dtype`. The caller sets its axes."""
    if dtype is view.storage.dtype:
        return view
    storage, offset = _derive(view)
    row, offset = split(offset)
    size, storage.dtype = storage.dtype.itemsize, dtype
    storage.starts = {0: storage.starts[0] * size // dtype.itemsize}
    if storage.index:
        storage.index = storage.index._replace(stride=storage.index.stride * size // dtype.itemsize)
    return type(view)(
        storage, (row << BLOCK_BITS) + offset * size // dtype.itemsize, view.shape, view.strides
    )


def indexed(view: Self, indices: View, stride: int, size: int, is_shared: bool = False) -> Self:
    """Moves a view by `stride` times an index.

    There is one for all of it, one for each step of its first axis, or a list that partitions share.
    """
    if view.storage.index:
        raise Unsupported(
            "a second indirect axis in one view", "Work out one index into the flattened tensor."
        )
    if indices.storage.buffer.memory != "sbuf":
        raise KernelError("wrong-memory", "these indices are not in SBUF", "Load them first.")
    storage, offset = _derive(view)
    storage.index = Index(indices, stride, size, is_shared)
    is_one = is_shared or all(count == 1 for count in indices.shape)
    strides = view.strides if is_one else (view.strides[0] + (1 << BLOCK_BITS), *view.strides[1:])
    return type(view)(storage, offset, view.shape, strides, 0, view.overruns)


def pattern_of(view: View) -> tuple[Any, ...]:
    """A derived view as a form has it: its shape, its strides, and its further fields as pairs."""
    storage = view.storage
    fields: list[tuple[str, Any]] = []
    if storage.dtype != storage.site.dtype:
        fields.append(("dtype", storage.dtype.name))
    if storage.index:
        _, stride, size, is_shared = storage.index
        fields.append(("index", (("stride", stride), ("size", size), *[("is_shared", True)] * is_shared)))
    return view.shape, tuple(split(stride)[1] for stride in view.strides), tuple(fields)


def indices_of(view: View, index: Index) -> View:
    """The index of each element of a view. A tile with several columns lists them column by column."""
    tile: View = index.tile
    if index.is_shared:
        return tile
    column, row = divmod(split(view.offset)[0], tile.shape[0])
    steps = tuple(split(stride)[0] * tile.strides[0] for stride in view.strides)
    return View(
        tile.storage, tile.offset + row * tile.strides[0] + column * tile.strides[-1], view.shape, steps
    )
