"""Collects one run of a kernel, and writes it as a tile program. The manual gives the format."""

import json
import linecache
import os
import re
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .errors import KernelError
from .grid_launch import Launch
from .storage import Operation, Producer, Scope, Site, split
from .view import View

FORMAT_VERSION = 2
OLD_PACKAGE, CURRENT_PACKAGE = "neuronxcc.nki", "nki"
# The folders of this package, and of the two that kernels import.
OWN_FOLDERS = tuple(
    os.path.join(os.path.dirname(os.path.dirname(__file__)), name, "")
    for name in (__package__, "nki", "neuronxcc")
)

running: "Recorder | None" = None


def current() -> "Recorder":
    if running is None:
        raise KernelError(
            "outside-kernel",
            "this operation is called while no kernel is running",
            "Put it in a function marked `@nki.jit`.",
        )
    return running


class Chip(NamedTuple):
    """What the package needs to know of the chip that a kernel is recorded for. The simulator supplies it."""

    name: str
    generation: int
    sbuf_bytes: int
    can_fill_hbm: bool
    max_operations: int


class Recorder:
    """The instructions, tensors and warnings of one run of a kernel, so far."""

    def __init__(
        self, chip: Chip, package: str, launcher: FrameType, kernel: CodeType | None, operations: Any
    ) -> None:
        self.chip, self.package, self._launcher, self._kernel = chip, package, launcher, kernel
        self.is_current_package = package == CURRENT_PACKAGE
        # What the operators of its tensors do: see `tensor.Operations`.
        self.operations = operations
        self.launch = Launch()
        # This gives the value so far of a tile of one element. A launch with known inputs supplies it.
        self.compute_value: Callable[[View], int] | None = None
        self.outermost = self.scope = Scope()
        # Each is JSON, or an instruction that does not know its target yet.
        self.ops: list[str | Producer] = []
        self.operation_count = 0
        self.keeps_order = False
        # Places in `ops`: of each named instruction, and in pairs, of one and another that it waits for.
        self.named: dict[str, int] = {}
        self.order: list[tuple[int, int]] = []
        self.forms: dict[Any, int] = {}
        self.results: list[dict[str, Any]] = []
        self.warnings: dict[Any, dict[str, Any]] = {}
        # Files and lines, innermost first.
        self.origins: list[list[tuple[str, int]]] = []
        # Those that are not in the kernel's own body.
        self.called_origins: set[int] = set()
        # Where each direct allocation in a loop lay on the first turn, by its line and its ordinal.
        self.first_placements: dict[tuple[int, int], Any] = {}
        self._origin_ids: dict[tuple[Any, ...], int] = {}
        self._variables: list[str] = []
        self._is_own: dict[str, bool] = {}
        self._sites: dict[tuple[Site, int | None], int] = {}
        self._tensors: list[int] = []

    def origin(self) -> int:
        """The place in the user's code that is running, with the calls that led there from the kernel."""
        frames: list[FrameType] = []
        key: list[Any] = []
        frame: FrameType | None = sys._getframe(2)
        while frame is not None and frame is not self._launcher:
            code = frame.f_code
            is_own = self._is_own.get(code.co_filename)
            if is_own is None:
                is_own = self._is_own[code.co_filename] = code.co_filename.startswith(OWN_FOLDERS)
            if not is_own:
                frames.append(frame)
                key += (id(code), frame.f_lasti)
            frame = frame.f_back
        origin = self._origin_ids.setdefault(tuple(key), len(self.origins))
        if origin == len(self.origins):
            self.origins.append([(frame.f_code.co_filename, frame.f_lineno) for frame in frames])
            if frames and frames[0].f_code is not self._kernel:
                self.called_origins.add(origin)
            line = linecache.getline(*self.origins[origin][0]) if frames else ""
            assigned = re.match(r"\s*(\w+)\s*(:[^=]+)?=[^=]", line)
            self._variables.append(assigned[1] if assigned else "")
        return origin

    def warn(self, code: str, message: str, hint: str, frames: list[tuple[str, int]]) -> None:
        warning = {"code": code, "message": message, "hint": hint, "frames": frames}
        self.warnings[code, tuple(frames[:1])] = warning

    def warn_here(self, code: str, message: str, hint: str) -> None:
        """Warns at the line of the kernel that is running."""
        self.warn(code, message, hint, self.origins[self.origin()])

    def reserve(self, instruction: Producer) -> int:
        self.operation_count += 1
        if self.operation_count > self.chip.max_operations:
            message = f"the kernel has more than {self.chip.max_operations:,} operations, which is the limit"
            raise KernelError("limit", message, "Work on larger tiles, or on a smaller size.")
        self.ops.append(instruction)
        return len(self.ops) - 1

    def locate(self, view: View, index: int) -> tuple[int, int]:
        """The tensor and the offset of an operand of the op at `index`."""
        storage = view.storage
        if storage.producer:
            storage.producer.keep_result()
        if index > storage.last_use:
            storage.last_use = index
        block, offset = split(view.offset) if storage.block_shape else (0, view.offset)
        tensor = storage.ids.get(block)
        if tensor is None:
            tensor = storage.ids[block] = len(self._tensors)
            self._tensors.append(self._sites.setdefault(storage.place(block), len(self._sites)))
        return tensor, offset + storage.starts.get(block, 0) if storage.starts else offset

    def name_at(self, origin: int, default: str) -> str:
        """A tile goes by the variable that its line assigns, if there is one."""
        return self._variables[origin] or default

    def result(self, view: View) -> dict[str, Any]:
        """A view, as one of a program's results."""
        tensor, offset = self.locate(view, -1)
        return {"tensor": tensor, "offset": offset, "shape": view.shape, "strides": view.strides}

    def to_json(self, name_file: Any, results: list[dict[str, Any]] | None = None) -> str:
        """`name_file` gives the name to show for a path, or `None` for one that is not the user's."""
        for op in self.ops:
            if not isinstance(op, str):
                op.keep_result()
        origins = [[(name, line) for path, line in it if (name := name_file(path))] for it in self.origins]
        sites = [{**_without_defaults(site), "address": address} for site, address in self._sites]
        forms = [_form(*form) for form in self.forms]
        head: dict[str, Any] = {"tile_program": FORMAT_VERSION, "package": self.package, "origins": origins}
        head.update(sites=sites, tensors=self._tensors, forms=forms, results=results or self.results)
        if self.order:
            head["order"] = self._numbered_order()
        ops = ",".join(op for op in self.launch.interleaved(self.ops) if isinstance(op, str) and op)
        return f'{json.dumps(head)[:-1]}, "ops": [{ops}]}}'

    def _numbered_order(self) -> list[tuple[int, int]]:
        """`order` by the program's own numbers. A place in `ops` may hold no op, or two."""
        last_ops, count = {}, 0
        for place in self.launch.interleaved(list(range(len(self.ops)))):
            if own := str(self.ops[place]).count("["):
                count += own
                last_ops[place] = count - 1
        return [(last_ops[a], last_ops[b]) for a, b in self.order if a in last_ops and b in last_ops]


def _without_defaults(site: Site) -> dict[str, Any]:
    return {name: it for name, it in site._asdict().items() if it or name not in Site._field_defaults}


def _form(
    operation: Operation, origin: int, dtype: str, mask: Any, core: int, keeps_order: bool, *patterns: Any
) -> dict[str, Any]:
    """A setting that has fields of its own is recorded as a named tuple, so that it can be hashed."""
    fields = {"op": operation.op, **dict(operation.settings)}
    skips = fields.pop("skips", False)
    operands = [{"shape": shape, "strides": strides, **dict(*more)} for shape, strides, *more in patterns]
    for operand in (it for it in operands if "index" in it):
        operand["index"] = {**dict(operand["index"]), "skips": skips}
    fields = {name: it._asdict() if hasattr(it, "_asdict") else it for name, it in fields.items()}
    own = {"origin": origin, "dtype": dtype, "operands": operands, "mask": mask}
    unusual = {name: it for name, it in (("core", core), ("keeps_order", keeps_order)) if it}
    return {"is_loop_reduction": False, **fields, **own, **unusual}
