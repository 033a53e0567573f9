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

folder = Path(sys.argv[1])
report, program = build((folder / "request.json").read_text(encoding="utf-8"), sys.stderr)
(folder / "program.json").write_text(program, encoding="utf-8")
(folder / "report.json").write_text(report, encoding="utf-8")
sys.stderr.flush()
# There is no need to wait for threads that the solution left running, or to free its memory.
os._exit(0)
