"""Reads what kernels pass to operations: tiles, numbers, functions, engines, and arguments by name."""

import functools
import math
from collections.abc import Callable
from typing import Any

from . import enums
from .errors import KINDS, KernelError, Unsupported
from .instruction import check_is_tile
from .recording import current
from .view import Self, View

ARITHMETIC = ("add", "subtract", "multiply", "divide", "maximum", "minimum")
COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift")
LOGICAL = ("logical_and", "logical_or", "logical_xor")
# These ignore their second operand.
UNARY = ("bypass", "abs", "square", "rsqrt")
_OTHER_OPERATORS = ("power", "mod", "fmod", "abs_max", "abs_min")
OPERATORS = (*ARITHMETIC, *COMPARISONS, *BITWISE, *LOGICAL, *UNARY, *_OTHER_OPERATORS)
# For each operator that has one, the value that a reduction starts from.
IDENTITIES = {"add": 0.0, "multiply": 1.0, "maximum": -math.inf, "minimum": math.inf}
ACTIVATIONS = (
    *("copy", "exp", "log", "sqrt", "rsqrt", "square", "abs", "reciprocal", "sign", "ceil", "floor", "trunc"),
    *("sin", "cos", "tan", "arctan", "tanh", "erf", "erf_dx", "relu", "sigmoid", "silu", "silu_dx", "mish"),
    *("gelu", "gelu_dx", "gelu_apprx_tanh", "gelu_apprx_sigmoid", "gelu_apprx_sigmoid_dx", "softplus"),
)
_OTHER_NAMES = {
    **{"max": "maximum", "amax": "maximum", "min": "minimum", "amin": "minimum", "sum": "add"},
    **{"sub": "subtract", "mul": "multiply", "prod": "multiply", "truediv": "divide"},
    **{"true_divide": "divide", "absolute": "abs", "identity": "copy", "remainder": "mod"},
}


def function_name(function: Any, known: tuple[str, ...] = OPERATORS) -> str:
    """Takes the `nl` and the NumPy spelling."""
    given = getattr(function, "__name__", repr(function))
    name = _OTHER_NAMES.get(given, given)
    if name not in known:
        raise Unsupported(f"`{given}` as the `op` here", f"It can be {', '.join(known)}.")
    return name


def tile(operand: Self) -> Self:
    """An operand with at least a partition axis, and no block axes."""
    if not isinstance(operand, View):
        current()
        kind = type(operand).__name__
        usual = "Pass arrays to the kernel as arguments, and bring them to the chip with `nl.load`."
        given, hint = KINDS.get(kind, (f"a {kind}", usual))
        raise KernelError("wrong-memory", f"this needs a tensor, but is given {given}", hint)
    if operand.blocks:
        check_is_tile(operand)
    return operand if operand.shape else operand.stretched((1,))


def number(value: Any) -> float | str:
    """As the program has it. JSON has no word for infinity, so that is a string."""
    if isinstance(value, str) or getattr(value, "shape", None) or not hasattr(value, "__float__"):
        tile(value)
    return float(value) if math.isfinite(value) else str(float(value))


def check_partitions(first: View, second: View) -> None:
    if first.shape[0] != second.shape[0]:
        raise KernelError(
            "partition-mismatch",
            f"{first.shape} and {second.shape} have {first.shape[0]} and {second.shape[0]} partitions",
            "The first axis of each is its partition axis, and they must be equal. Reshape or slice one.",
        )


def engine_name(engine: Any) -> str | None:
    """As the program has it. It is `None` where the compiler is left to choose."""
    chosen = enums.choice(enums.engine, engine)
    return None if chosen is enums.engine.unknown else chosen.name


def also_named(**aliases: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Lets a function take arguments under the other names that some version of NKI gives them."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> Any:
            return function(*args, **{aliases.get(name, name): it for name, it in keywords.items()})

        return call

    return decorate
