"""Index grids, which are a base plus a step along each axis, and the masks made by comparing them."""

import itertools
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from .errors import KernelError, Unsupported, data_dependent, shape_mismatch
from .shapes import Shape


def bad_index(message: str, hint: str) -> KernelError:
    return KernelError("bad-index", message, hint)


class Quotient(NamedTuple):
    """A term that `//` or `%` has made: `step` times the quotient of an axis's index by `divisor`."""

    # It counts back from the last axis, as -1, so that new axes in front leave it as it is.
    axis: int
    divisor: int
    step: int


class Shifted(NamedTuple):
    """An index, a slice or a grid, to which the values of a tile are added as the kernel runs."""

    part: Any
    tile: Any


class Register:
    """A number if that is known while recording, and otherwise a tile that is never written again."""

    def __init__(self, content: Any = 0) -> None:
        self.content = content


def content_of(given: Any) -> Any:
    """The number or the tile that a register holds. Anything else is given back as it is."""
    return given.content if isinstance(given, Register) else given


class Grid:
    __slots__ = ("base", "quotients", "shape", "steps")
    # NumPy's integers must leave `n + grid` to this class.
    __array_ufunc__ = None

    def __init__(self, shape: Shape, base: int, steps: Shape, quotients: tuple[Quotient, ...] = ()) -> None:
        self.shape, self.base, self.steps, self.quotients = shape, base, steps, quotients

    def extremes(self) -> tuple[int, int]:
        moves = [step * (size - 1) for size, step in zip(self.shape, self.steps, strict=True)]
        return self.base + sum(m for m in moves if m < 0), self.base + sum(m for m in moves if m > 0)

    def __getitem__(self, key: Any) -> "Grid":
        self.check_is_linear()
        axes = list(zip(self.shape, self.steps, strict=True))
        parts = key if isinstance(key, tuple) else (key,)
        for at, part in enumerate(parts):
            if part is None:
                axes.insert(at if Ellipsis not in parts[:at] else len(axes), (1, 0))
            elif part is not Ellipsis and not (isinstance(part, slice) and part == slice(None)):
                raise bad_index("an index grid takes only `:` and `None`", "Write `nl.arange(n)[:, None]`.")
        shape, steps = zip(*axes, strict=True)
        return Grid(shape, self.base, steps)

    def __setitem__(self, _key: Any, _value: Any) -> NoReturn:
        raise bad_index("an index grid cannot be assigned to", "Make a new grid with `+`, `-` and `*`.")

    def __add__(self, other: Any) -> Any:
        if type(other) is int or not (isinstance(other, Grid) or hasattr(other, "storage")):
            return Grid(self.shape, self.base + _whole(other), self.steps, self.quotients)
        if not isinstance(other, Grid):
            return Shifted(self, other)
        rank = max(len(self.shape), len(other.shape))
        first, second = self.with_rank(rank), other.with_rank(rank)
        shape = joint_shape(first.shape, second.shape)
        steps = tuple(map(operator.add, first.steps, second.steps))
        return Grid(shape, self.base + other.base, steps, self.quotients + other.quotients)

    def __mul__(self, other: Any) -> "Grid":
        factor = _whole(other)
        quotients = tuple(it._replace(step=it.step * factor) for it in self.quotients)
        return Grid(self.shape, self.base * factor, tuple(step * factor for step in self.steps), quotients)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Grid":
        return self * -1

    def __sub__(self, other: "Grid | int") -> Any:
        return self + other * -1

    def __rsub__(self, other: "Grid | int") -> Any:
        return -self + other

    def __floordiv__(self, other: Any) -> "Grid":
        self.check_is_linear()
        divisor, steps, quotients = _whole(other), [], []
        base, most_left = divmod(self.base, divisor)
        for axis, (size, step) in enumerate(zip(self.shape, self.steps, strict=True)):
            steps.append(step // divisor)
            left = step % divisor
            if left and divisor % left == 0 and size * left > divisor:
                quotients.append(Quotient(axis - len(self.shape), divisor // left, 1))
                size = divisor // left
            most_left += left * (size - 1)
        # If the remainders along the axes could add up to a carry, no strides would give the quotient.
        if most_left >= divisor:
            raise Unsupported(
                f"this grid's quotient by {divisor}", "Give the quotient and the remainder an axis each."
            )
        return Grid(self.shape, base, tuple(steps), tuple(quotients))

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __truediv__(self, _other: Any) -> NoReturn:
        raise bad_index("an index grid cannot be divided with `/`", "Use `//`.")

    def check_is_linear(self) -> None:
        if self.quotients:
            raise Unsupported(
                "this use of a grid's `//` or `%`", "It can be scaled, added to, and used as an index."
            )

    def __ge__(self, other: Any) -> "Mask":
        return Mask((self - other,))

    def __gt__(self, other: "Grid | int") -> Any:
        return self - 1 >= other

    def __le__(self, other: Any) -> "Mask":
        return Mask((-self + other,))

    def __lt__(self, other: "Grid | int") -> Any:
        return self + 1 <= other

    def __eq__(self, other: Any) -> Any:
        return False if other is Ellipsis or other is None else (self >= other) & (self <= other)

    def __ne__(self, _other: Any) -> NoReturn:
        raise Unsupported("`!=` in a mask", "Do the operation twice, with `<` and with `>`.")

    def __bool__(self) -> NoReturn:
        raise data_dependent("this branches on an index grid")

    def with_rank(self, rank: int) -> "Grid":
        """Grids combine as NumPy's arrays do, so the new axes go in front."""
        more = rank - len(self.shape)
        if not more:
            return self
        return Grid((1,) * more + self.shape, self.base, (0,) * more + self.steps, self.quotients)


def without_quotients(shape: Shape, grids: list[Grid]) -> tuple[Shape, list[Grid]]:
    """Splits each divided axis into an axis for each digit, along which every grid has a plain step."""
    # Each new axis is a digit of an old one: that axis, the digit's weight, and its size.
    digits = []
    for axis, size in enumerate(shape, -len(shape)):
        divisors = {it.divisor for grid in grids for it in grid.quotients if it.axis == axis}
        for larger, weight in itertools.pairwise([size, *sorted(divisors | {1}, reverse=True)]):
            if larger % weight or (divisors and axis == -len(shape)):
                raise Unsupported(
                    f"dividing this axis of {size} by {weight}",
                    "Divide a free axis, by a factor of its size.",
                )
            digits.append((axis, weight, larger // weight))

    def step(grid: Grid, axis: int, weight: int) -> int:
        terms = (it.step * (weight // it.divisor) for it in grid.quotients if it.axis == axis)
        return grid.steps[axis] * weight + sum(terms)

    shape = tuple(size for _, _, size in digits)
    return shape, [
        Grid(shape, grid.base, tuple(step(grid, *digit[:2]) for digit in digits)) for grid in grids
    ]


def joint_shape(first: Shape, second: Shape) -> Shape:
    if any(a != b and 1 not in (a, b) for a, b in zip(first, second, strict=True)):
        raise shape_mismatch(f"index grids of shapes {first} and {second} do not fit together")
    return tuple(b if a == 1 else a for a, b in zip(first, second, strict=True))


def _whole(number: Any) -> int:
    if hasattr(number, "storage"):
        raise data_dependent("this index or mask is made from a tile's values")
    if isinstance(number, Grid) or number != int(number):
        raise bad_index("indices combine only by `+` and `-`, or with a whole number", "Use `//`, not `/`.")
    return int(number)


@dataclass(frozen=True, eq=False)
class Mask:
    """It holds where none of the grids is negative."""

    conditions: tuple[Grid, ...]
    __array_ufunc__ = None

    def __post_init__(self) -> None:
        for condition in self.conditions:
            if isinstance(condition, Shifted):
                raise data_dependent("this mask is made from a tile's values")
            condition.check_is_linear()

    @staticmethod
    def of(mask: Any) -> "Mask":
        """Loop indices are plain numbers here, so comparing them gives a plain truth value."""
        if hasattr(mask, "storage"):
            raise data_dependent("this mask is made from a tile's values")
        return mask if isinstance(mask, Mask) else Mask(() if mask else (Grid((1,), -1, (0,)),))

    def __and__(self, other: Any) -> "Mask":
        return Mask(self.conditions + Mask.of(other).conditions)

    __rand__ = __and__

    def __invert__(self) -> "Mask":
        if len(self.conditions) != 1:
            raise Unsupported("`~` of several conditions", "Do the operation once for each part.")
        opposite: Mask = self.conditions[0] < 0
        return opposite

    def __or__(self, _other: Any) -> NoReturn:
        raise Unsupported("`|` in a mask", "Do the operation once for each part.")

    def __bool__(self) -> NoReturn:
        raise data_dependent("this branches on a mask")


def arange(*bounds: int) -> Grid:
    numbers = range(*map(_whole, bounds))
    return Grid((len(numbers),), numbers.start, (numbers.step if len(numbers) > 1 else 0,))


class GridSet(tuple[Grid, ...]):
    """One grid for each axis. `p` is the first, and `x`, `y` and `z` follow."""

    p, x, y, z = (property(operator.itemgetter(axis)) for axis in range(4))


class MeshGrid:
    def __getitem__(self, key: slice | tuple[slice, ...]) -> Grid | GridSet:
        def grids(axes: list[Grid]) -> Iterator[Grid]:
            shape = tuple(axis.shape[0] for axis in axes)
            for at, axis in enumerate(axes):
                yield Grid(shape, axis.base, (0,) * at + axis.steps + (0,) * (len(axes) - at - 1))

        parts = key if isinstance(key, tuple) else (key,)
        axes = [arange(part.start or 0, part.stop, part.step or 1) for part in parts]
        return GridSet(grids(axes)) if isinstance(key, tuple) else axes[0]
