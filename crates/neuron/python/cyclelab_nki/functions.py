"""The functions of `nl` in NumPy's style, other than the plain operators."""

from typing import Any

from . import arithmetic, elementwise, products
from .dtypes import float32
from .grids import Shifted, content_of
from .operands import also_named, tile
from .operators import exp, max, mean, min, multiply, not_equal, reciprocal, square, subtract, sum
from .storage import Operation
from .tensor import Tensor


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
