"""One instruction, from its sources to its place in the program.

`t[...] = op(x)` must write straight into `t`, but `op` runs before Python looks at `t`. So an
instruction takes its place at once, and learns its target when its result is assigned or first used.
"""

from collections.abc import Sequence
from typing import Any

from .derived import indices_of, pattern_of
from .dtypes import DType
from .errors import KernelError
from .recording import current
from .shapes import Shape, pair_up
from .storage import Operation, split
from .view import View
from .window import Window, check_bounds


def check_is_tile(view: View) -> None:
    if view.blocks:
        raise KernelError(
            "not-a-tile",
            f"this operand, of shape {view.shape}, still has a block axis before its partition axis",
            "Give each block axis a number, as in `t[i]`, in a loop if need be.",
        )


def check_scope(view: View) -> None:
    if not view.storage.scope.is_open:
        raise KernelError(
            "out-of-scope",
            f"`{view.storage.site.name}` was made in a loop, and is used after that turn has ended",
            "Make the tile before an `nl.sequential_range`, and write `t[...] = t + x`, not `t = t + x`.",
        )


def _pattern(view: View) -> tuple[Any, ...]:
    return pattern_of(view) if view.storage.is_derived else (view.shape, view.strides)


class Instruction:
    __slots__ = (
        "_head",
        "_ids",
        "_indices",
        "_is_empty",
        "_patterns",
        "_recorder",
        "index",
        "is_assigned",
        "operation",
        "result",
        "window",
    )

    def __init__(
        self, operation: Operation, dtype: DType, sources: Sequence[View], window: Window | None
    ) -> None:
        """`window` applies to the target. The sources match it already, and any further results lead them."""
        recorder = self._recorder = current()
        conditions = window.conditions if window else ()
        self.operation, self.window, self.is_assigned = operation, window, False
        self.result: View | None = None
        self._head = (recorder.origin(), dtype.name, conditions, recorder.launch.core, recorder.keeps_order)
        self._patterns: list[tuple[Any, ...]] = []
        self._indices: list[View] = []
        self._ids, self._is_empty = "", False
        for view in sources:
            self._ids += self._operand(view, len(recorder.ops), conditions)
            self._patterns.append(_pattern(view))
            self._is_empty |= 0 in view.shape
            if view.storage.index:
                self._indices.append(indices_of(view, view.storage.index))
        self.index = recorder.reserve(self)

    @property
    def origin(self) -> int:
        return self._head[0]

    def _operand(self, view: View, index: int, conditions: tuple[Shape, ...]) -> str:
        if view.blocks or view.overruns:
            check_is_tile(view)
            check_bounds(view, conditions)
        # A result that nothing uses is written only once the kernel has ended, which is not a use.
        if self.result is None or view.storage is not self.result.storage:
            check_scope(view)
        tensor, offset = self._recorder.locate(view, index)
        return f",{tensor},{split(offset)[1] if view.storage.index else offset}"

    def write(self, target: View, operation: Operation | None = None) -> None:
        """Writing to a second target does the work twice, the later one first."""
        ops, forms = self._recorder.ops, self._recorder.forms
        earlier, ops[self.index] = ops[self.index], ""
        if target is not self.result:
            target.storage.window = None
        if self.window:
            target = self.window.apply(target)
        own = ""
        if 0 not in target.shape and not self._is_empty:
            ids = self._operand(target, self.index, self._head[2]) + self._ids
            form = (operation or self.operation, *self._head, _pattern(target), *self._patterns)
            index = target.storage.index
            for indices in [indices_of(target, index), *self._indices] if index else self._indices:
                form += (_pattern(indices),)
                ids += self._operand(indices, self.index, ())
            own = f"[{forms.setdefault(form, len(forms))}{ids}]"
        ops[self.index] = f"{own},{earlier}" if own and earlier and isinstance(earlier, str) else own

    def keep_result(self) -> None:
        result = self.result
        if result is not None and result.storage.producer:
            result.storage.producer = None
            self.write(result)

    def redirect(self, target: View, operation: Operation | None = None) -> bool:
        """Writes to `target` in place of a new tile, unless something has touched it in the meantime."""
        is_direct, result = target.storage.buffer.address is not None, self.result
        last_use = len(self._recorder.ops) - 1 if is_direct else target.storage.last_use
        if self.is_assigned or last_use > self.index or result is None or target.storage is result.storage:
            return False
        if not pair_up(result.shape, target.shape) or not result.storage.scope.is_open:
            return False
        self.is_assigned = True
        self.write(target, operation)
        return True
