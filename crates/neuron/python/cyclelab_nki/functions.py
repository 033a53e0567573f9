"""The functions of `nl` in NumPy's style, each of which is one instruction or a few."""

from collections.abc import Callable
from typing import Any

from . import arithmetic, elementwise, products, reductions
from .bad_calls import also_named
from .dtypes import float32
from .grids import Shifted, content_of
from .operands import tile
from .storage import Operation
from .tensor import Tensor

Function = Callable[..., Tensor]


def _named(name: str, function: Function) -> Function:
    function.__name__ = function.__qualname__ = name
    return function


def _binary(name: str) -> Function:
    def apply(x: Any, y: Any, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return elementwise.combine(name, x, y, dtype, mask)

    return _named(name, apply)


def _unary(name: str) -> Function:
    def apply(x: Tensor, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return arithmetic.activate(name, x, 1.0, 0.0, dtype, mask)

    return _named(name, apply)


def _with_scalar(name: str, operator: str, scalar: int) -> Function:
    def apply(x: Tensor, dtype: Any = None, *, mask: Any = None) -> Tensor:
        return elementwise.combine(operator, x, scalar, dtype, mask)

    return _named(name, apply)


def _reduction(name: str, operator: str) -> Function:
    def apply(
        x: Tensor, axis: Any = None, dtype: Any = None, keepdims: bool = False, *, mask: Any = None
    ) -> Tensor:
        return reductions.reduce(operator, x, axis, keepdims, dtype, mask, None if name == "mean" else 1.0)

    return _named(name, apply)


class _OperatorName:
    """An `op` that instructions take, but that is no function of tiles."""

    def __init__(self, name: str) -> None:
        self.__name__ = name


add, subtract, multiply, divide = map(_binary, ("add", "subtract", "multiply", "divide"))
maximum, minimum, abs_max, abs_min = map(_binary, ("maximum", "minimum", "abs_max", "abs_min"))
power, mod, fmod, equal, not_equal = map(_binary, ("power", "mod", "fmod", "equal", "not_equal"))
less, less_equal, greater, greater_equal = map(_binary, ("less", "less_equal", "greater", "greater_equal"))
logical_and, logical_or, logical_xor = map(_binary, ("logical_and", "logical_or", "logical_xor"))
bitwise_and, bitwise_or, bitwise_xor = map(_binary, ("bitwise_and", "bitwise_or", "bitwise_xor"))
left_shift, right_shift = map(_binary, ("left_shift", "right_shift"))
exp, log, sqrt, rsqrt, square, abs = map(_unary, ("exp", "log", "sqrt", "rsqrt", "square", "abs"))
sign, ceil, floor, trunc, reciprocal = map(_unary, ("sign", "ceil", "floor", "trunc", "reciprocal"))
sin, cos, tan, arctan, tanh, erf = map(_unary, ("sin", "cos", "tan", "arctan", "tanh", "erf"))
relu, sigmoid, silu, gelu, mish, softplus = map(
    _unary, ("relu", "sigmoid", "silu", "gelu", "mish", "softplus")
)
erf_dx, silu_dx, gelu_dx, gelu_apprx_tanh = map(_unary, ("erf_dx", "silu_dx", "gelu_dx", "gelu_apprx_tanh"))
gelu_apprx_sigmoid, gelu_apprx_sigmoid_dx = map(_unary, ("gelu_apprx_sigmoid", "gelu_apprx_sigmoid_dx"))
negative, invert = _with_scalar("negative", "multiply", -1), _with_scalar("invert", "bitwise_xor", -1)
logical_not = _with_scalar("logical_not", "equal", 0)
max, min, prod = _reduction("max", "maximum"), _reduction("min", "minimum"), _reduction("prod", "multiply")
sum, mean = _reduction("sum", "add"), _reduction("mean", "add")
bypass, average, prelu = map(_OperatorName, ("bypass", "average", "prelu"))


def all(x: Tensor, axis: Any, dtype: Any = None, *, mask: Any = None) -> Tensor:
    return min(not_equal(x, 0, mask=mask), axis, dtype, mask=mask)


def var(x: Tensor, axis: Any, dtype: Any = None, keepdims: bool = False, *, mask: Any = None) -> Tensor:
    distances = subtract(x, mean(x, axis, float32, True, mask=mask), float32, mask=mask)
    return mean(square(distances, mask=mask), axis, dtype or x.dtype, keepdims, mask=mask)


def softmax(
    x: Tensor, axis: Any = -1, dtype: Any = None, *, compute_dtype: Any = None, mask: Any = None
) -> Tensor:
    shifted = subtract(x, max(x, axis, None, True, mask=mask), compute_dtype or float32, mask=mask)
    powers = exp(shifted, mask=mask)
    return multiply(powers, reciprocal(sum(powers, axis, None, True, mask=mask)), dtype or x.dtype, mask=mask)


def rms_norm(
    x: Tensor,
    w: Tensor,
    axis: Any,
    n: int,
    epsilon: float = 1e-6,
    dtype: Any = None,
    compute_dtype: Any = None,
    *,
    mask: Any = None,
) -> Tensor:
    squares = sum(square(x, compute_dtype or float32, mask=mask), axis, None, True, mask=mask)
    scale = arithmetic.activate("rsqrt", squares, 1 / n, epsilon, None, None)
    return multiply(multiply(x, scale, mask=mask), w, dtype or x.dtype, mask=mask)


def copy(src: Tensor, dtype: Any = None, *, mask: Any = None, name: str = "") -> Tensor:
    return elementwise.copy(src, dtype, mask)


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, *, mask: Any = None, name: str = "") -> Tensor:
    return products.multiply_any(x, y, transpose_x, mask)


def transpose(x: Tensor, dtype: Any = None, *, mask: Any = None, name: str = "") -> Tensor:
    return products.transpose_2d(x, dtype, mask)


def broadcast_to(src: Tensor, shape: Any, dtype: Any = None) -> Tensor:
    return src.broadcast_to(shape) if dtype is None else copy(src.broadcast_to(shape), dtype)


def expand_dims(x: Tensor, axis: Any) -> Tensor:
    return x.expand_dims(axis)


def ds(start: Any, size: int) -> Any:
    start = start if type(start) is int else content_of(start)
    return Shifted(slice(0, size), start) if isinstance(start, Tensor) else slice(start, start + size)


@also_named(print_prefix="prefix", tensor="x")
def device_print(prefix: str, x: Tensor, *, mask: Any = None) -> None:
    if isinstance(x, Tensor):
        elementwise.write(Operation.of("print", prefix=str(prefix)), tile(x), [], mask)
    else:
        print(prefix, x)
