"""A launch: a kernel's Python runs once for each point of a grid, on one core or on two."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import KernelError

Op = TypeVar("Op")
MAX_CORES = 2


class CoreAxis(int):
    """An axis of a grid whose points take turns between the cores, as `nl.nc(2)` makes."""

    def __mul__(self, other: int) -> "CoreAxis":
        return CoreAxis(int(self) * other)

    __rmul__ = __mul__


@dataclass
class Meeting:
    """A barrier or an exchange, which both cores must reach."""

    what: str
    # What the first core brought to it.
    operands: tuple[Any, ...]
    # For each core that has come, how many ops had been recorded by the end of its part.
    ends: list[int]


class Launch:
    def __init__(self) -> None:
        self.grid: tuple[int, ...] = ()
        self.point: tuple[int, ...] = ()
        self.core = 0
        self.has_two_cores = False
        # The tensors in shared HBM, by their name or the line that makes them, and how often it had come.
        self.shared: dict[tuple[Any, Any], Any] = {}
        self.meetings: list[Meeting] = []
        # The tiles that stand for state within the engines, such as their accumulators.
        self.engine_state: dict[str, Any] = {}
        self._runs: Counter[int | str] = Counter()
        self._met = self._second_start = 0

    def run(self, grid: tuple[int, ...], ops: list[Any]) -> Iterator[None]:
        """Moves to each point of `grid` in turn. The caller records it into `ops`."""
        core_axis = next(
            (axis for axis, size in enumerate(grid) if isinstance(size, CoreAxis) and size > 1), None
        )
        self.grid, self.has_two_cores = tuple(map(int, grid)), core_axis is not None
        for self.point in itertools.product(*map(range, grid)):
            self.core = 0 if core_axis is None else self.point[core_axis] % MAX_CORES
            self.engine_state, self._runs, self._second_start = {}, Counter(), len(ops)
            yield
        if self._met < len(self.meetings):
            raise _unmatched(self.meetings[self._met].what, 0)

    def next_run_of(self, maker: int | str) -> tuple[int | str, int]:
        self._runs[maker] += 1
        return maker, self._runs[maker]

    def meet(self, what: str, operands: tuple[Any, ...], op_count: int) -> Meeting | None:
        """On the second core, it gives the first one's meeting. The caller then adds its own end to that."""
        if self.core == 0:
            self.meetings.append(Meeting(what, operands, [op_count]))
            return None
        if self._met == len(self.meetings) or self.meetings[self._met].what != what:
            raise _unmatched(what, 1)
        self._met += 1
        return self.meetings[self._met - 1]

    def interleaved(self, ops: list[Op]) -> list[Op]:
        """The ops in an order that has both cores' work before a meeting ahead of either's work after it."""
        ends = [it.ends for it in self.meetings if len(it.ends) == MAX_CORES]
        cuts = [[0, self._second_start], *ends, [self._second_start, len(ops)]]
        parts = (
            ops[start:end]
            for before, after in itertools.pairwise(cuts)
            for start, end in zip(before, after, strict=True)
        )
        return list(itertools.chain(*parts))


def _unmatched(what: str, core: int) -> KernelError:
    message = f"core {core} waits at a `{what}` that the other core never reaches"
    return KernelError(
        "deadlock", message, "Both cores must make the same barriers and exchanges, in the same order."
    )
