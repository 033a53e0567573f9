"""For the command line: reads `request.json` in the folder given, and leaves the results beside it."""

import contextlib
import os
import sys
from pathlib import Path

from . import build

MOST_MEMORY = 8 << 30

with contextlib.suppress(ImportError, ValueError, OSError):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))

# The standard input and output are the line to the tile machine, so nothing else may use them.
replies, requests = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def call(request: bytes) -> bytes:
    """Each message follows its length, in 8 bytes."""
    requests.writelines([len(request).to_bytes(8, "little"), request])
    requests.flush()
    return replies.read(int.from_bytes(replies.read(8), "little"))


folder = Path(sys.argv[1])
report, program = build((folder / "request.json").read_text(encoding="utf-8"), sys.stderr, call)
(folder / "program.json").write_text(program, encoding="utf-8")
(folder / "report.json").write_text(report, encoding="utf-8")
sys.stderr.flush()
# There is no need to wait for threads that the solution left running, or to free its memory.
os._exit(0)
