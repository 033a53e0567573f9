"""For the page's sandbox, where one interpreter runs many solutions and NumPy is fetched when wanted."""

import io
import os
import shutil
import sys
from collections.abc import Callable
from typing import Any, TextIO, cast

from . import build

PACKAGES = "/runtime/site-packages"


class NumpyWanted(BaseException):
    pass


class NumpyWatch:
    """The last of the import finders, so it hears only of modules that are missing."""

    was_wanted = False

    def find_spec(self, name: str, *_: object) -> None:
        if name == "numpy":
            self.was_wanted = True
            raise NumpyWanted


class Console(io.TextIOBase):
    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show

    def write(self, text: str) -> int:
        self._show(text)
        return len(text)


def empty(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def run(request: str, show: Callable[[str], None], call: Callable[[bytes], Any]) -> tuple[bytes, bytes, bool]:
    """Gives the report, the program, and whether to run again once NumPy is in `PACKAGES`."""
    if os.path.isdir(PACKAGES) and PACKAGES not in sys.path:
        sys.path.append(PACKAGES)
    watch = NumpyWatch()
    sys.meta_path.append(watch)
    try:
        report, program = build(request, cast(TextIO, Console(show)), lambda sent: call(sent).to_bytes())
    finally:
        sys.meta_path.remove(watch)
    return report.encode(), program.encode(), watch.was_wanted
