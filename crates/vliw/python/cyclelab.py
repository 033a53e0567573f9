"""What cyclelab offers to a solution, beyond the original's `problem`.

In a person's own task it also has a constant for each array's address and for each parameter, such as `OUT`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

_FIRST_TEMPORARY = 1 << 24
# The name, the address and the length of each temporary so far.
_temporaries: list[tuple[str, int, int]] = []


class ToPack(dict[str, Any]):
    """A bundle that the packer may merge with its neighbours."""

    chooses_engines = False


def pack(slots: Iterable[tuple[str, Any] | Mapping[str, Any]], engines: bool = False) -> list[ToPack]:
    """Takes `(engine, slot)` pairs or whole bundles, in order. Add what it gives to `instrs`.

    With `engines`, the packer also chooses between valu and alu, and among the ways to make a constant.
    """
    bundles = [ToPack(it if isinstance(it, Mapping) else {it[0]: [it[1]]}) for it in slots]
    for bundle in bundles:
        bundle.chooses_engines = bool(engines)
    return bundles


def temp(length: int = 1, name: str = "temp") -> int:
    """The address of a new temporary. Inside `pack`, each of its values is given a place in scratch."""
    if not isinstance(length, int) or length < 1:
        raise ValueError(f"a temporary's length is a whole number of words, not {length!r}")
    address = sum(_temporaries[-1][1:]) if _temporaries else _FIRST_TEMPORARY
    _temporaries.append((str(name), address, length))
    return address


def assume(address: int, low: int, end: int, length: int = 1) -> dict[str, Any]:
    """A free bundle that promises the packer a range for each of `length` words. Every run checks it."""
    return {"debug": [("assume", address + word, low, end) for word in range(length)]}
