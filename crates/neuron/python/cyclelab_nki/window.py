"""The elements of an operation that its mask leaves."""

import itertools
import operator
from collections.abc import Iterator
from typing import Any

from .errors import shape_mismatch
from .grids import Grid, Mask
from .shapes import Shape
from .view import Self, View


class Window:
    """A box, which most masks amount to, and any conditions that cut across its axes."""

    def __init__(self, mask: Any, shape: Shape) -> None:
        self.mask, self.shape = mask, shape
        self.box = [range(size) for size in shape]
        slanted = []
        for condition in Mask.of(mask).conditions:
            sizes = itertools.zip_longest(condition.shape, shape, fillvalue=1)
            if any(own not in (1, size) for own, size in sizes):
                raise shape_mismatch(f"a mask of shape {condition.shape} does not fit the shape {shape}")
            steps = (*condition.steps, *[0] * len(shape))[: len(shape)]
            axes = [axis for axis, step in enumerate(steps) if step]
            lowest, highest = condition.extremes()
            if highest < 0:
                self.box[0] = range(0)
            elif lowest < 0 and len(axes) == 1:
                self._cut(axes[0], condition.base, steps[axes[0]])
            elif lowest < 0:
                slanted.append((condition.base, steps))
        starts = [side.start for side in self.box]
        # Each is a constant, then a step for each axis of the box.
        self.conditions = tuple((base + _dot(steps, starts), *steps) for base, steps in slanted)

    @staticmethod
    def of(mask: Any, shape: Shape) -> "Window | None":
        """The window of an operation that may have no mask."""
        return None if mask is None else Window(mask, shape)

    def _cut(self, axis: int, base: int, step: int) -> None:
        side = self.box[axis]
        if step > 0:
            self.box[axis] = range(max(side.start, -(base // step)), side.stop)
        else:
            self.box[axis] = range(side.start, min(side.stop, base // -step + 1))

    def transposed(self) -> "Window":
        """The same elements, with the two axes swapped."""
        conditions = [it[:, None] if len(it.shape) == 1 else it for it in Mask.of(self.mask).conditions]
        swapped = [Grid(it.shape[1::-1], it.base, it.steps[1::-1]) for it in conditions]
        return Window(Mask(tuple(swapped)), self.shape[::-1])

    def of_axes(self, axes: list[int]) -> "Window":
        """The box along some of its axes."""
        window = Window(True, tuple(self.shape[axis] for axis in axes))
        window.box = [self.box[axis] for axis in axes]
        return window

    def of_rows(self, shape: Shape) -> "Window":
        """The same partitions of a tile of another shape."""
        window = Window(True, shape)
        window.box[0] = self.box[0]
        return window

    def slices(self) -> tuple[slice, ...]:
        return tuple(slice(side.start, side.start + len(side)) for side in self.box)

    def apply(self, view: Self) -> Self:
        return view.reshape(self.shape)[self.slices()]


def check_bounds(view: View, conditions: tuple[Shape, ...]) -> None:
    for overrun in view.overruns:
        used = list(_used(overrun.indices, conditions) if conditions else overrun.indices.extremes())
        if used and (min(used) < 0 or max(used) >= overrun.size):
            raise overrun.error(view.storage.site.name, min(used), max(used))


def _used(indices: Grid, conditions: tuple[Shape, ...]) -> Iterator[int]:
    steps = zip(indices.steps, *(condition[1:] for condition in conditions), strict=True)
    sides = [range(size if any(along) else 1) for size, along in zip(indices.shape, steps, strict=True)]
    for point in itertools.product(*sides):
        if all(condition[0] + _dot(condition[1:], point) >= 0 for condition in conditions):
            yield indices.base + _dot(indices.steps, point)


def _dot(first: Any, second: Any) -> int:
    return int(sum(map(operator.mul, first, second)))
