"""Requests for an order of instructions. They change no value, and the model says that it leaves them out."""

import contextlib
from collections.abc import Iterator

from .recording import current


def _warn() -> None:
    message = "the model orders instructions by their data alone, so this order is not in the time"
    current().warn("weak-model", message, "", [])


@contextlib.contextmanager
def no_reorder() -> Iterator[None]:
    _warn()
    yield


class NkiInstruction:
    """What an instruction of today's package returns."""

    def depends_on(self, *producers: "NkiInstruction") -> "NkiInstruction":
        _warn()
        return self
