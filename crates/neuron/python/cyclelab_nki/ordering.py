"""Requests for an order of instructions. They change no value, only the modelled time."""

import contextlib
from collections.abc import Iterable, Iterator

from .errors import KernelError
from .recording import current

# Each instruction's name, with the names of those that it waits for.
Schedule = Iterable[tuple[str, str | Iterable[str]]]


@contextlib.contextmanager
def no_reorder() -> Iterator[None]:
    recorder = current()
    before, recorder.keeps_order = recorder.keeps_order, True
    try:
        yield
    finally:
        recorder.keeps_order = before


class NkiInstruction:
    """What an instruction of today's package returns. It stands for the last op that has been recorded."""

    __slots__ = ("_place",)

    def __init__(self, name: object = None) -> None:
        recorder = current()
        self._place = len(recorder.ops) - 1
        if isinstance(name, str):
            recorder.named[name] = self._place

    def depends_on(self, *producers: "NkiInstruction") -> "NkiInstruction":
        for producer in producers:
            _add_edge(self._place, producer._place)
        return self


def apply_schedule(schedule: Schedule) -> None:
    """Orders the instructions that one core has just recorded."""
    named = current().named
    for later, earlier in schedule:
        names = [later, *([earlier] if isinstance(earlier, str) else earlier)]
        for name in (name for name in names if name not in named):
            message = f"`with_schedule` names `{name}`, but no instruction has that name"
            raise KernelError("bad-call", message, "Give the instruction `name=`, as a named argument.")
        for name in names[1:]:
            _add_edge(named[later], named[name])


def _add_edge(later: int, earlier: int) -> None:
    if earlier < later:
        current().order.append((later, earlier))
    else:
        message = "an instruction is asked to wait for a later one, which is not in the modelled time"
        current().warn("weak-model", message, "Write them in the order in which they are to run.", [])
