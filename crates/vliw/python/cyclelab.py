"""What cyclelab offers to a solution, beyond the original's `problem`.

In a person's own task it also has a constant for each array's address and for each parameter, such as `OUT`.
"""

from collections.abc import Iterable, Mapping
from typing import Any


class ToPack(dict[str, Any]):
    """A bundle that the packer may merge with its neighbours."""


def pack(slots: Iterable[tuple[str, Any] | Mapping[str, Any]]) -> list[ToPack]:
    """Takes `(engine, slot)` pairs or whole bundles, in order. Add what it gives to `instrs`."""
    return [ToPack(it if isinstance(it, Mapping) else {it[0]: [it[1]]}) for it in slots]
