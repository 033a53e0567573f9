"""Runs a person's own task: it reports what the file says, and makes cases with its two functions."""

import contextlib
import json
from collections.abc import Callable
from typing import Any

from cyclelab_runner.job import Job

from .fields import read_fields

CASES_VERSION = 1


def run(job: Job, are_words: bool, importing: Callable[[], Any] = contextlib.nullcontext) -> None:
    """A machine's own driver calls this. `are_words` says that the machine has only 32-bit integers."""
    # This needs NumPy, which the page fetches when it is first imported.
    from .cases import CaseMaker

    with importing():
        module = job.workspace.load_entry("task")
    job.report["is_loaded"] = True
    file = job.workspace.name_of(job.workspace.entry) or ""
    fields = read_fields(module, file)
    typed = job.arguments["parameters"]
    sizes = {name: typed.get(name, default) for name, default in fields["parameters"]}
    maker = CaseMaker(module, file, sizes, are_words, job.arguments["max_case_values"])

    cases: list[list[str]] = []
    for seed in job.arguments["seeds"]:
        if cases and maker.value_count * (len(cases) + 1) > job.arguments["max_values"]:
            break
        cases.append(maker.make(seed))
    job.report["task"] = {**fields, **maker.described(), "file": file}
    job.programs.append(json.dumps({"cases_version": CASES_VERSION, "cases": cases}))
