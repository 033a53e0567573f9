"""Arithmetic on shapes and strides. Shapes line up from the partition axis, not from the right."""

import functools
import math
from itertools import zip_longest
from typing import Any

from .errors import shape_mismatch

Shape = tuple[int, ...]


class PartitionDim(int):
    """Marks the partition axis in a shape."""


def as_tuple(given: Any) -> tuple[Any, ...]:
    """Takes any sequence, or one item that stands for a sequence of itself."""
    return tuple(given) if hasattr(given, "__iter__") else (given,)


def read_shape(shape: Any) -> Shape:
    """Takes a number or any sequence, and whole floats such as `width / 2`."""
    sizes = as_tuple(shape)
    if any(size != int(size) or size < 0 for size in sizes):
        raise shape_mismatch(f"{sizes} is not a shape", "Each size must be a whole number, and not negative.")
    return tuple(map(int, sizes))


@functools.lru_cache(maxsize=1024)
def row_major(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def pair_up(first: Shape, second: Shape) -> bool:
    """Whether the elements of each partition match one to one, in row-major order."""
    return first == second or (first[0] == second[0] and math.prod(first) == math.prod(second))


def common_shape(first: Shape, second: Shape, stretches_first: bool = False) -> Shape:
    """With `stretches_first`, (1, 3, 1) and (1, 1, 3) give (1, 3, 3), although they could pair up."""
    if first == second:
        return first
    pairs = list(zip_longest(first, second, fillvalue=1))
    can_stretch = all(a == b or 1 in (a, b) for a, b in pairs)
    if pair_up(first, second) and not (stretches_first and can_stretch and len(first) == len(second)):
        return first
    if not can_stretch:
        raise shape_mismatch(f"the shapes {first} and {second} do not fit together")
    return tuple(b if a == 1 else a for a, b in pairs)


def reshaped_strides(shape: Shape, strides: Shape, wanted: Shape) -> Shape | None:
    """The strides that walk the same elements in another shape, if there are any."""
    if 0 in wanted:
        return row_major(wanted)
    axes = [(size, stride) for size, stride in zip(shape, strides, strict=True) if size != 1]
    found, left, step = [], 1, 1
    for size in reversed(wanted):
        while left % size:
            more, stride = axes.pop()
            if left > 1 and stride != left * step:
                return None
            left, step = left * more, step if left > 1 else stride
        found.append(step)
        left, step = left // size, step * size
    return tuple(reversed(found))
