"""Mistakes in a kernel, each with one of the manual's codes."""

import difflib
from collections.abc import Callable, Collection
from typing import NoReturn


class KernelError(Exception):
    # This tells the runner to report the code and the hint.
    is_diagnostic = True

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(message)
        self.code, self.hint = code, hint


class Unsupported(KernelError, AttributeError):
    """An `AttributeError` too, so that a kernel can still test for a feature with `hasattr`."""

    def __init__(self, what: str, hint: str = "The reference lists the part of NKI that runs here.") -> None:
        super().__init__("unsupported", f"{what} is not supported yet", hint)


# For each class that a kernel may pass by mistake: what the manual calls it, and what to do instead.
_TILE = ("a tile", "Use the functions of `nl` and `nisa`: its values are not known until the kernel runs.")
KINDS = {
    "Tensor": _TILE,
    "NkiTensor": _TILE,
    "Grid": ("an index grid", "Put each comparison of a mask in brackets, as in `(i < 5) & (j < 5)`."),
    "Mask": ("a mask", "Join masks with `&`, and pass the result as `mask=`."),
    "VirtualRegister": ("a register", "Work out the value in a tile, and `nisa.register_load` it."),
    "NkiInstruction": (
        "an instruction",
        "In `nki` an instruction writes to `dst`. Use that tile, not its result.",
    ),
    "Shifted": ("an index that a tile moves", "Use it only to index a tensor."),
    "LoopReduction": (
        "a `loop_reduce`",
        "Assign it to a tile first, as in `total[...] = nl.loop_reduce(…)`.",
    ),
    "NoneType": ("`None`", "Is an operand missing?"),
    "function": ("a function", "Check the order of the arguments. In `nki`, the destination comes first."),
}


class Namespace:
    """It refuses each name that it lacks as unsupported."""

    def __init__(self, owner: str) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> NoReturn:
        raise _lacking(self._owner, name, dir(self))


def unsupported_names(
    owner: str, names: Collection[str], withdrawn: Collection[str] = ()
) -> Callable[[str], NoReturn]:
    """A `__getattr__` for a module that has `names`. Those in `withdrawn` are only in the old package."""

    def refuse(name: str) -> NoReturn:
        if name in withdrawn:
            hint = "It belongs to the old package, `neuronxcc.nki`. In `nki`, use slices and plain loops."
            raise Unsupported(f"`{owner}.{name}`", hint)
        raise _lacking(owner, name, names)

    return refuse


def _lacking(owner: str, name: str, names: Collection[str]) -> Unsupported:
    what = f"`{owner}.{name}`"
    close = [] if name.startswith("_") else difflib.get_close_matches(name, names, 1, 0.8)
    return Unsupported(what, f"Did you mean `{owner}.{close[0]}`?") if close else Unsupported(what)


def shape_mismatch(message: str, hint: str = "") -> KernelError:
    usual = "Shapes line up from the partition axis, and only an axis of size 1 stretches."
    return KernelError("shape-mismatch", message, hint or usual)


def data_dependent(what: str) -> KernelError:
    return KernelError(
        "data-dependent-branch",
        f"{what}, which is not known until the kernel runs",
        "Branch on plain numbers only. Use `mask=` for indices, and `nl.maximum` or the like for values.",
    )
