"""Reads a person's own task for CUDA."""

import cyclelab_task_driver
from cyclelab_runner.job import Job


def run(job: Job) -> None:
    cyclelab_task_driver.run(job, are_words=False)
