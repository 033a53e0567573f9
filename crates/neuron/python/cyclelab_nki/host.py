"""The way to the simulator, which times a recorded kernel and computes its values."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .errors import KernelError
from .recording import Chip
from .tracing import Trace
from .view import View


class MachineError(KernelError):
    """The machine refused the program. It knows the kernel's line better than a traceback does."""

    def __init__(self, diagnostic: dict[str, Any]) -> None:
        super().__init__(diagnostic["code"], diagnostic["message"], diagnostic["hint"] or "")
        self.places = [(place["file"], place["line"]) for place in diagnostic["places"]]


@dataclass
class Host:
    # The hardware to model, as the simulator names it. It is only handed back.
    target: dict[str, str] = field(default_factory=dict)
    chip: Chip | None = None
    wants_values: bool = True
    # Takes a line of JSON followed by arrays, and answers in the same way.
    call: Callable[[bytes], bytes] | None = None
    name_file: Callable[[str], str | None] = field(default=str)
    # The last kernel that a script called, for the profiler to show.
    last_trace: Trace | None = None

    def chosen_chip(self) -> Chip:
        if not self.chip:
            raise KernelError(
                "outside-kernel",
                "a kernel is called while the file is read for its `inputs` and `reference`",
                'Put the call under `if __name__ == "__main__":`.',
            )
        return self.chip

    def run(self, trace: Trace, cells: bytes | None) -> tuple[dict[str, Any], bytes]:
        """Gives the simulator's reply, and the cells of the outputs if it is given those of the inputs."""
        assert trace.recorder
        results = trace.recorder.results
        if results and trace.recorder.is_current_package and cells is not None:
            # Such a kernel may write its arguments as well, so they come back too.
            results = results + [trace.recorder.result(it) for it in trace.arguments]
        program = trace.recorder.to_json(self.name_file, results)
        return self._ask({"wants_values": cells is not None}, program, cells or b"")

    def value_of(self, trace: Trace, view: View, inputs: bytes | int) -> int:
        """What a tile of one int32 holds after the ops so far. `inputs` are cells, or a random seed."""
        assert trace.recorder
        program = trace.recorder.to_json(self.name_file, [trace.recorder.result(view)])
        seed, cells = (inputs, b"") if isinstance(inputs, int) else (None, inputs)
        _, answer = self._ask({"wants_values": True, "is_unfinished": True, "seed": seed}, program, cells)
        return int.from_bytes(answer, "little", signed=True)

    def _ask(self, request: dict[str, Any], program: str, cells: bytes) -> tuple[dict[str, Any], bytes]:
        assert self.call
        answer = self.call(f"{json.dumps({**self.target, **request})}\n{program}\n".encode() + cells)
        head, _, outputs = answer.partition(b"\n")
        reply = json.loads(head)
        if reply["error"]:
            raise MachineError(reply["error"])
        return reply, outputs


host = Host()
