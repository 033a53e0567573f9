"""Views of a tensor. Indexing never clips and never fails on bounds: only using an element does."""

import math
import operator
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from .errors import KernelError, Unsupported, shape_mismatch
from .grids import Grid, GridSet, Mask, Shifted, bad_index, content_of, joint_shape, without_quotients
from .shapes import Shape, as_tuple, pair_up, read_shape, reshaped_strides
from .storage import Storage

Self = TypeVar("Self", bound="View")


class Overrun(NamedTuple):
    """An index that leaves its axis for some of a view's elements."""

    axis: int
    size: int
    indices: Grid

    def error(self, name: str, lowest: int, highest: int) -> KernelError:
        reach = f"index {lowest}" if lowest == highest else f"indices {lowest} to {highest}"
        return KernelError(
            "out-of-bounds",
            f"this uses {reach} of axis {self.axis} of `{name}`, which has size {self.size}",
            "Slices are not clipped. Shorten the last tile, or leave the rest out with `mask=`.",
        )


class View:
    __slots__ = ("blocks", "offset", "overruns", "shape", "storage", "strides", "undivided_shape")
    # Whether an index may start before 0, for a mask to leave that part out.
    has_masks: ClassVar[bool] = True

    def __init__(
        self,
        storage: Storage,
        offset: int,
        shape: Shape,
        strides: Shape,
        blocks: int = 0,
        overruns: tuple[Overrun, ...] = (),
    ) -> None:
        self.storage, self.offset, self.shape, self.strides = storage, offset, shape, strides
        # How many of the leading axes are block axes.
        self.blocks, self.overruns = blocks, overruns
        # The shape that results take from it. A grid's `//` or `%` divides an axis of the view alone.
        self.undivided_shape = shape

    def __getitem__(self: Self, key: Any) -> Self:
        """The common case, of numbers and plain slices within bounds, by the shortest way."""
        if key is Ellipsis:
            return self
        parts = key if type(key) is tuple else (key,)
        if self.overruns or len(parts) > len(self.shape):
            return self._index(parts)
        offset, blocks, shape, strides = self.offset, self.blocks, [], []
        partition_axis = -1 if self.storage.buffer.memory == "hbm" else blocks
        for axis, part in enumerate(parts):
            size, stride = self.shape[axis], self.strides[axis]
            if type(part) is slice and part.step is None:
                start, stop = part.start or 0, size if part.stop is None else part.stop
                if type(start) is not int or type(stop) is not int or not 0 <= start <= stop <= size:
                    return self._index(parts)
                offset += start * stride
                shape.append(stop - start)
                strides.append(stride)
            elif type(part) is int and 0 <= part < size and axis != partition_axis:
                offset += part * stride
                blocks -= axis < partition_axis
            else:
                return self._index(parts)
        shape += self.shape[len(parts) :]
        strides += self.strides[len(parts) :]
        return type(self)(self.storage, offset, tuple(shape), tuple(strides), blocks)

    def _index(self: Self, parts: tuple[Any, ...]) -> Self:
        if any(isinstance(part, Mask) for part in parts):
            if len(parts) > 1 or self.storage.buffer.memory == "hbm":
                raise Unsupported("this mask as an index", "Pass it as `mask=`.")
            return self._by_mask(parts[0])
        parts = tuple(
            content_of(it)
            for part in parts
            for it in (part if isinstance(part, GridSet) or type(part) is tuple else (part,))
        )
        missing = len(self.shape) - sum(part is not None and part is not Ellipsis for part in parts)
        if missing == -1 and len(self.shape) == 1:
            return self.stretched((*self.shape, 1))._index(parts)
        if missing < 0:
            raise bad_index(
                f"there are too many indices for the shape {self.shape}", "Give one for each axis."
            )
        at = next((at for at, part in enumerate(parts) if part is Ellipsis), len(parts))
        parts = (*parts[:at], *[slice(None)] * missing, *parts[at + 1 :])
        if any(isinstance(part, View | Shifted) for part in parts):
            return self._by_values(parts)
        has_grids = any(isinstance(part, Grid) for part in parts)
        return self._by_grids(parts) if has_grids else self._by_slices(parts)

    def _by_values(self: Self, parts: tuple[Any, ...]) -> Self:
        raise NotImplementedError("only a tensor can be indexed by a tile")

    def _by_mask(self: Self, mask: Mask) -> Self:
        raise NotImplementedError("only a tensor can be indexed by a mask")

    def _by_slices(self: Self, parts: tuple[Any, ...]) -> Self:
        shape: list[int] = []
        walks: list[tuple[int, int, int]] = []
        blocks, is_on_chip = self.blocks, self.storage.buffer.memory != "hbm"
        for part in parts:
            axis = len(walks)
            if part is None:
                shape.append(1)
            elif isinstance(part, slice):
                numbers = _numbers(part, self.shape[axis], self.has_masks)
                walks.append((numbers.start, len(shape), numbers.step))
                shape.append(len(numbers))
            else:
                walks.append((_number(part), 0, 0))
                blocks -= axis < self.blocks
                # A tile always has a partition axis.
                shape += [1] * (is_on_chip and axis == self.blocks)
        axes = range(len(shape))
        grids = [Grid(tuple(shape), at, tuple(step * (a == axis) for a in axes)) for at, axis, step in walks]
        return self.remapped(tuple(shape), grids, blocks)

    def _by_grids(self: Self, parts: tuple[Any, ...]) -> Self:
        if any(part is None or isinstance(part, slice) for part in parts):
            raise bad_index(
                f"this mixes index grids with slices or missing indices, on the shape {self.shape}",
                "Give every axis a grid or a number: `nl.mgrid` makes a grid for each.",
            )
        given = [part for part in parts if isinstance(part, Grid)]
        if any(len(grid.shape) == 1 for grid in given):
            raise bad_index(
                "this index has only one axis", "Place it with `nl.arange(n)[:, None]` or `[None, :]`."
            )
        rank = max(len(grid.shape) for grid in given)
        shape: Shape = (1,) * rank
        for grid in given:
            shape = joint_shape(shape, grid.with_rank(rank).shape)
        origin = Grid(shape, 0, (0,) * rank)
        grids = [origin + (part if isinstance(part, Grid) else _number(part)) for part in parts]
        if self.storage.buffer.memory != "hbm":
            others = grids[self.blocks + 1 :]
            if any(grids[self.blocks].steps[1:]) or any(grid.steps[0] for grid in others):
                raise bad_index(
                    "the first axis of these grids is not the tile's partition axis",
                    "Index the partition axis with `[:, None]`, and free axes with `[None, :]`.",
                )
        divided, grids = (
            without_quotients(shape, grids) if any(it.quotients for it in grids) else (shape, grids)
        )
        view = self.remapped(divided, grids, int(any(any(grid.steps) for grid in grids[: self.blocks])))
        view.undivided_shape = shape
        return view

    def remapped(self: Self, shape: Shape, indices: Sequence[Grid], blocks: int) -> Self:
        """The view of `shape` in which each of this one's axes is indexed by one of `indices`."""

        columns = [[grid.steps[axis] for grid in indices] for axis in range(len(shape))]

        def combine(base: int, weights: Shape) -> Grid:
            steps = tuple(sum(map(operator.mul, weights, column)) for column in columns)
            return Grid(
                shape, base + sum(w * grid.base for w, grid in zip(weights, indices, strict=True)), steps
            )

        limits = [it._replace(indices=combine(it.indices.base, it.indices.steps)) for it in self.overruns]
        limits += [Overrun(axis, self.shape[axis], grid) for axis, grid in enumerate(indices)]
        reaches = [(limit, *limit.indices.extremes()) for limit in limits if 0 not in shape]
        overruns = tuple(limit for limit, lowest, highest in reaches if lowest < 0 or highest >= limit.size)
        walk = combine(self.offset, self.strides)
        return type(self)(self.storage, walk.base, shape, walk.steps, blocks, overruns)

    def rearranged(self: Self, shape: Shape, axes: Sequence[int | None]) -> Self:
        """Each new axis walks along the old one that `axes` names, or stands still for `None`."""

        def pick(steps: Shape) -> Shape:
            return tuple(0 if axis is None else steps[axis] for axis in axes)

        overruns = tuple(
            it._replace(indices=Grid(shape, it.indices.base, pick(it.indices.steps))) for it in self.overruns
        )
        return type(self)(self.storage, self.offset, shape, pick(self.strides), self.blocks, overruns)

    def stretched(self: Self, shape: Shape) -> Self:
        own = self.shape + (1,) * (len(shape) - len(self.shape))
        if any(size not in (1, wanted) for size, wanted in zip(own, shape + (1,) * len(own), strict=False)):
            raise shape_mismatch(f"a value of shape {self.shape} does not fit a target of shape {shape}")
        return self.rearranged(shape, [None if own[axis] == 1 else axis for axis in range(len(shape))])

    def fitted(self: Self, shape: Shape) -> Self:
        """This view with one element for each of those in `shape`."""
        return self if self.shape and pair_up(self.shape, shape) else self.stretched(shape)

    def reshape(self: Self, *sizes: Any, shape: Any = None) -> Self:
        given = list(as_tuple(shape if shape is not None else sizes[0] if len(sizes) == 1 else sizes))
        count = math.prod(self.shape)
        if given.count(-1) == 1 and 0 not in given:
            given[given.index(-1)] = count // -math.prod(given)
        wanted = read_shape(given)
        if wanted == self.shape:
            return self
        cannot = f"the shape {self.shape} cannot be viewed as {wanted}"
        if math.prod(wanted) != count:
            raise shape_mismatch(cannot, f"It has {count:,} elements, not {math.prod(wanted):,}.")
        if self.overruns and _without_ones(wanted) == _without_ones(self.shape):
            axes = iter(axis for axis, size in enumerate(self.shape) if size != 1)
            return self.rearranged(wanted, [None if size == 1 else next(axes) for size in wanted])
        fixed = 0 if self.storage.buffer.memory == "hbm" else self.blocks + 1
        if wanted[:fixed] != self.shape[:fixed]:
            raise shape_mismatch(
                cannot, "On the chip a reshape keeps the partition axis. Reshape in HBM instead."
            )
        for overrun in self.overruns:
            raise overrun.error(self.storage.site.name, *overrun.indices.extremes())
        strides = reshaped_strides(self.shape[fixed:], self.strides[fixed:], wanted[fixed:])
        if strides is None:
            raise shape_mismatch(cannot, "This view has gaps. Copy it first, with `nl.copy`.")
        return type(self)(self.storage, self.offset, wanted, self.strides[:fixed] + strides, self.blocks)


def _without_ones(shape: Shape) -> list[int]:
    return [size for size in shape if size != 1]


def _number(index: Any) -> int:
    try:
        return operator.index(index)
    except TypeError:
        hint = "Use whole numbers, slices and index grids. Divide with `//`."
        raise bad_index(f"a {type(index).__name__} cannot be an index", hint) from None


def _numbers(part: slice, size: int, has_masks: bool) -> range:
    """A negative bound counts from the end only where it cannot be a halo that starts before 0."""
    start, stop, step = (None if it is None else _number(it) for it in (part.start, part.stop, part.step))
    if step is not None and step < 0:
        return range(size - 1 if start is None else start, -1 if stop is None else stop, step)
    if not has_masks and start is not None and stop is not None and start < stop < 0:
        return range(start + size, stop + size, step or 1)
    if stop is None:
        return range(start + size if start and start < 0 else start or 0, size, step or 1)
    return range(start or 0, stop + size if stop < 0 <= (start or 0) else stop, step or 1)
