"""Reads a person's own task for the NeuronCore, or the same two functions in a kernel's file."""

import cyclelab_task_driver
from cyclelab_runner.job import Job

from .frameworks import standing_in


def run(job: Job) -> None:
    from cyclelab_nki.arrays import Absent

    if job.arguments["is_program"]:
        # A kernel's file may import a framework only for its own harness.
        cyclelab_task_driver.run(job, are_words=False, importing=lambda: standing_in(Absent()))
    else:
        cyclelab_task_driver.run(job, are_words=False)
