"""The functions of `nl` that are one operator each. Every public name here becomes a name of `nl`."""

from . import operator_makers as _make

add, subtract, multiply, divide = map(_make.binary, ("add", "subtract", "multiply", "divide"))
maximum, minimum, abs_max, abs_min = map(_make.binary, ("maximum", "minimum", "abs_max", "abs_min"))
power, mod, fmod, equal, not_equal = map(_make.binary, ("power", "mod", "fmod", "equal", "not_equal"))
less, less_equal, greater, greater_equal = map(
    _make.binary, ("less", "less_equal", "greater", "greater_equal")
)
logical_and, logical_or, logical_xor = map(_make.binary, ("logical_and", "logical_or", "logical_xor"))
bitwise_and, bitwise_or, bitwise_xor = map(_make.binary, ("bitwise_and", "bitwise_or", "bitwise_xor"))
left_shift, right_shift = map(_make.binary, ("left_shift", "right_shift"))
exp, log, sqrt, rsqrt, square, abs = map(_make.unary, ("exp", "log", "sqrt", "rsqrt", "square", "abs"))
sign, ceil, floor, trunc, reciprocal = map(_make.unary, ("sign", "ceil", "floor", "trunc", "reciprocal"))
sin, cos, tan, arctan, tanh, erf = map(_make.unary, ("sin", "cos", "tan", "arctan", "tanh", "erf"))
relu, sigmoid, silu, gelu, mish, softplus = map(
    _make.unary, ("relu", "sigmoid", "silu", "gelu", "mish", "softplus")
)
erf_dx, silu_dx, gelu_dx, gelu_apprx_tanh = map(
    _make.unary, ("erf_dx", "silu_dx", "gelu_dx", "gelu_apprx_tanh")
)
gelu_apprx_sigmoid, gelu_apprx_sigmoid_dx = map(_make.unary, ("gelu_apprx_sigmoid", "gelu_apprx_sigmoid_dx"))
negative = _make.with_scalar("negative", "multiply", -1)
invert = _make.with_scalar("invert", "bitwise_xor", -1)
logical_not = _make.with_scalar("logical_not", "equal", 0)
max, min = _make.reduction("max", "maximum"), _make.reduction("min", "minimum")
sum, mean = _make.reduction("sum", "add"), _make.reduction("mean", "add")
prod = _make.reduction("prod", "multiply")
bypass, average, prelu = map(_make.OperatorName, ("bypass", "average", "prelu"))
