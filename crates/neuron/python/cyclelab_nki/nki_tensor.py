"""A tensor of today's package, whose methods give views of it at no cost."""

import math
from typing import Any

from .derived import indexed, recast
from .dtypes import dtype_of
from .errors import shape_mismatch
from .grids import bad_index, content_of
from .shapes import Shape, read_shape, row_major
from .tensor import Tensor


class NkiTensor(Tensor):
    __slots__ = ()
    has_masks = False

    def __getitem__(self, key: Any) -> "NkiTensor":
        return super().__getitem__(key)._with_free_axis()

    def __bool__(self) -> bool:  # type: ignore[override]
        """`if bias:` asks whether a tensor was given. Only a computed result must be meant for its values."""
        return self.storage.site.role != "result" or super().__bool__()

    def _with_free_axis(self) -> "NkiTensor":
        """A view on the chip has two axes at least."""
        is_column = len(self.shape) == 1 and self.storage.buffer.memory != "hbm"
        return self.rearranged((*self.shape, 1), (0, None)) if is_column else self

    def _axis(self, dim: int, more: int = 0) -> int:
        if not -self.ndim - more <= dim < self.ndim + more:
            raise bad_index(f"the shape {self.shape} has no axis {dim}", "Axes count from 0.")
        return dim % (self.ndim + more)

    def _along(self, dim: int, part: Any) -> "NkiTensor":
        return self[(*[slice(None)] * self._axis(dim), part)]

    @property
    def name(self) -> str:
        return self.storage.site.name

    def get_pattern(self) -> list[list[int]]:
        return [[stride, size] for stride, size in zip(self.strides, self.shape, strict=True)]

    def is_contiguous(self) -> bool:
        steps = zip(self.shape, self.strides, row_major(self.shape), strict=True)
        return all(size == 1 or stride == dense for size, stride, dense in steps)

    def is_indirect(self) -> bool:
        return self.storage.index is not None

    def select(self, dim: int, index: Any) -> "NkiTensor":
        return self._along(dim, index)

    def vector_select(self, dim: int, vector_offset: Tensor) -> "NkiTensor":
        pattern = [[0, vector_offset.shape[0]], *self.get_pattern()[1:]]
        return self.ap(pattern, vector_offset=vector_offset, indirect_dim=dim)

    def permute(self, dims: Any) -> "NkiTensor":
        axes = [self._axis(dim) for dim in dims]
        if sorted(axes) != list(range(self.ndim)):
            raise bad_index(
                f"{tuple(dims)} is not an order of the axes of {self.shape}", "Name each axis once."
            )
        return self.rearranged(tuple(self.shape[axis] for axis in axes), axes)

    def broadcast(self, dim: int, size: int) -> "NkiTensor":
        return self.stretched(self._replaced(self._axis(dim), 1, (size,)))

    def expand_dim(self, dim: int) -> "NkiTensor":
        return self.reshape(self._replaced(self._axis(dim, more=1), 0, (1,)))

    def squeeze_dim(self, dim: int) -> "NkiTensor":
        return self.reshape(self._replaced(self._axis(dim), 1, ()))._with_free_axis()

    def reshape_dim(self, dim: int, shape: Any) -> "NkiTensor":
        return self.reshape(self._replaced(self._axis(dim), 1, tuple(shape)))

    def flatten_dims(self, start_dim: int, end_dim: int) -> "NkiTensor":
        first, end = self._axis(start_dim), self._axis(end_dim) + 1
        return self.reshape(self._replaced(first, end - first, (math.prod(self.shape[first:end]),)))

    def _replaced(self, axis: int, count: int, sizes: Shape) -> Shape:
        return (*self.shape[:axis], *sizes, *self.shape[axis + count :])

    def rearrange(
        self, src_pattern: Any, dst_pattern: Any, fixed_sizes: dict[str, int] | None = None
    ) -> "NkiTensor":
        before, after = (
            [(it,) if isinstance(it, str) else tuple(it) for it in axes]
            for axes in (src_pattern, dst_pattern)
        )
        names, sizes = [name for group in before for name in group], dict(fixed_sizes or {})
        if len(before) != self.ndim or sorted(names) != sorted(name for group in after for name in group):
            raise shape_mismatch(
                f"these patterns do not fit the shape {self.shape}", "Both name each axis once."
            )
        for group, size in zip(before, self.shape, strict=True):
            rest = size // math.prod(sizes.get(name, 1) for name in group)
            sizes |= {name: rest for name in group if name not in sizes}
        parts = self.reshape([sizes[name] for name in names])
        ordered = parts.permute([names.index(name) for group in after for name in group])
        return ordered.reshape([math.prod(sizes[name] for name in group) for group in after])

    reinterpret_cast = Tensor.view

    def ap(
        self,
        pattern: Any,
        offset: int | None = None,
        scalar_offset: Any = None,
        vector_offset: Any = None,
        indirect_dim: int = 0,
        dtype: Any = None,
    ) -> "NkiTensor":
        base = self if dtype is None else recast(self, dtype_of(dtype))
        strides, shape = tuple(int(it[0]) for it in pattern), read_shape(it[1] for it in pattern)
        start = base.offset if offset is None else int(offset)
        # A register may hold a number that is known already.
        index = content_of(scalar_offset) if vector_offset is None else vector_offset
        if index is None:
            return NkiTensor(base.storage, start, shape, strides)
        axis = self._axis(indirect_dim)
        stride = self.strides[axis] * self.itemsize // base.itemsize
        if not isinstance(index, Tensor):
            return NkiTensor(base.storage, start + index * stride, shape, strides)
        strides = strides if vector_offset is None else (0, *strides[1:])
        return indexed(NkiTensor(base.storage, start, shape, strides), index, stride, self.shape[axis])

    def indirect(self, index: Tensor, num_elem: int | None = None) -> "NkiTensor":
        shape = read_shape((self.shape[0], index.size if num_elem is None else num_elem))
        starts = NkiTensor(self.storage, self.offset, shape, (self.strides[0], 0))
        return indexed(starts, index, 1, self.size // self.shape[0], is_shared=True)

    def slice(self, dim: int, start: int, end: int, step: int = 1) -> "NkiTensor":
        return self._along(dim, slice(start, end, None if step == 1 else step))
