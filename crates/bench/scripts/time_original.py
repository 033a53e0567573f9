"""Prints the least seconds that the `problem` module on PYTHONPATH takes to run a program."""

import importlib
import json
import sys
import time
from pathlib import Path

problem = importlib.import_module("problem")
program, memory = json.loads(Path(sys.argv[1]).read_text())
program = [
    {engine: [tuple(slot) for slot in slots] for engine, slots in bundle.items()} for bundle in program
]


def time_one_run() -> float:
    machine = problem.Machine(memory, program, problem.DebugInfo({}))
    machine.enable_pause = machine.enable_debug = False
    started = time.perf_counter()
    machine.run()
    return time.perf_counter() - started


deadline = time.perf_counter() + 4
times = [time_one_run()]
while time.perf_counter() < deadline:
    times.append(time_one_run())
print(min(times))
