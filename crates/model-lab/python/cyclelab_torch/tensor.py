"""Tensors, as NumPy arrays with PyTorch's names: enough for the arithmetic that a pass does on weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Symbol:
    """One of PyTorch's own objects that a call may be given, such as a type, known by how it is written."""

    text: str

    def __repr__(self) -> str:
        return self.text

    @property
    def is_floating_point(self) -> bool:
        return "float" in self.text


_NAMES = "float16 bfloat16 float32 float64 uint8 int8 int16 int32 int64 bool"
_NAMES += " strided contiguous_format channels_last"
_OTHER_NAMES = {"half": "float16", "float": "float32", "double": "float64", "int": "int32", "long": "int64"}
SYMBOLS = {name: Symbol(f"torch.{_OTHER_NAMES.get(name, name)}") for name in [*_NAMES.split(), *_OTHER_NAMES]}


def device(kind: str) -> Symbol:
    return Symbol(f"device(type={kind!r})")


class Size(tuple[Any, ...]):
    def __repr__(self) -> str:
        return f"torch.Size([{', '.join(map(str, self))}])"


class Tensor:
    """With no `load`, it has a shape and a type but no values, as a node's `meta["val"]` has."""

    device = device("cpu")
    requires_grad = False
    # The name of the model's weight that it was read from, if it was.
    stored_name = ""
    # NumPy leaves arithmetic with one of its own numbers to this class.
    __array_ufunc__ = None

    def __init__(self, shape: Any, dtype: str, load: Callable[[], Any] | None = None) -> None:
        self.shape, self.dtype, self._load = Size(shape), Symbol(f"torch.{dtype}"), load
        self.loaded: Any = None

    @classmethod
    def of(cls, values: Any) -> "Tensor":
        import numpy as np

        made = cls.__new__(cls)
        made.hold(np.asarray(values))
        return made

    def hold(self, array: Any) -> None:
        Tensor.__init__(self, array.shape, array.dtype.name)
        self.loaded = array

    def numpy(self) -> Any:
        if self.loaded is None:
            if not self._load or self.dtype == SYMBOLS["bfloat16"]:
                raise RuntimeError(f"the lab has no values for this tensor of {self.dtype}, only its shape")
            self.loaded = self._load()
        return self.loaded

    @property
    def data(self) -> "Tensor":
        return self

    @data.setter
    def data(self, new: "Tensor") -> None:
        self.hold(new.numpy())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def T(self) -> "Tensor":
        return Tensor.of(self.numpy().T)

    def dim(self) -> int:
        return self.ndim

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def numel(self) -> int:
        return int(math.prod(self.shape))

    def item(self) -> Any:
        return self.numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def __getattr__(self, name: str) -> Any:
        if name.removesuffix("_") not in _FUNCTIONS:
            raise AttributeError(f"the lab's stand-in for PyTorch has no `Tensor.{name}`")
        return lambda *args, **kwargs: compute(name, self, *args, **kwargs)

    def __getitem__(self, key: Any) -> "Tensor":
        return Tensor.of(self.numpy()[_plain(key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        self.numpy()[_plain(key)] = _plain(value)

    def __len__(self) -> int:
        return int(self.shape[0])

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __float__(self) -> float:
        return float(self.item())

    def __repr__(self) -> str:
        return (
            f"tensor(size={tuple(self.shape)}, dtype={self.dtype})"
            if self.loaded is None
            else f"tensor({self.loaded})"
        )


class Parameter(Tensor):
    def __init__(self, data: Tensor, requires_grad: bool = True) -> None:
        self.hold(data.numpy())


def _plain(value: Any) -> Any:
    """The value with NumPy's arrays and types in place of PyTorch's."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    if isinstance(value, Symbol) and value.text.startswith("torch."):
        return value.text.removeprefix("torch.")
    return value.numpy() if isinstance(value, Tensor) else value


def _sizes(given: tuple[Any, ...]) -> Any:
    """PyTorch takes sizes one by one, or as one list."""
    return given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given


def _same_as_numpy(name: str) -> Callable[..., Any]:
    return lambda np, *args, **kwargs: getattr(np, name)(*args, **kwargs)


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(np: Any, x: Any, dim: Any = None, keepdim: bool = False) -> Any:
        return getattr(np, name)(x, tuple(dim) if isinstance(dim, list) else dim, keepdims=keepdim)

    return reduce


def _converted(_: Any, x: Any, *to: Any, dtype: str | None = None) -> Any:
    return x.astype(dtype or next((it for it in to if it in SYMBOLS), x.dtype))


_SAME_NAMES = "abs add exp log sqrt square sign round floor ceil tanh matmul maximum minimum reciprocal where"
_NUMPY_NAMES = "sub:subtract mul:multiply div:divide pow:power neg:negative mm:matmul clone:copy t:transpose"
_NUMPY_NAMES += " lt:less le:less_equal gt:greater ge:greater_equal transpose:swapaxes unsqueeze:expand_dims"
_NUMPY_NAMES += (
    " squeeze:squeeze zeros_like:zeros_like ones_like:ones_like full_like:full_like from_numpy:asarray"
)
_NUMPY_NAMES += " detach:asarray contiguous:asarray cpu:asarray"

# Each takes NumPy first, so that only a pass that computes needs it.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _same_as_numpy(name) for name in _SAME_NAMES.split()},
    **{pair.split(":")[0]: _same_as_numpy(pair.split(":")[1]) for pair in _NUMPY_NAMES.split()},
    **{name: _reduction(name) for name in ("sum", "mean", "amax", "amin")},
    "rsqrt": lambda np, x: 1 / np.sqrt(x),
    "max": lambda np, x: np.max(x),
    "min": lambda np, x: np.min(x),
    "clamp": lambda np, x, min=None, max=None: np.clip(x, min, max),
    "reshape": lambda _, x, *sizes: x.reshape(_sizes(sizes)),
    "view": lambda _, x, *sizes: x.reshape(_sizes(sizes)),
    "permute": lambda _, x, *dims: x.transpose(_sizes(dims)),
    "flatten": lambda _, x, start_dim=0: x.reshape(*x.shape[:start_dim], -1),
    "cat": lambda np, tensors, dim=0: np.concatenate(tensors, dim),
    "stack": lambda np, tensors, dim=0: np.stack(tensors, dim),
    "copy": lambda _, x, source: source,
    "to": _converted,
    "float": lambda _, x: x.astype("float32"),
    "double": lambda _, x: x.astype("float64"),
    "zeros": lambda np, *sizes, dtype="float32", device=None: np.zeros(_sizes(sizes), dtype),
    "ones": lambda np, *sizes, dtype="float32", device=None: np.ones(_sizes(sizes), dtype),
    "tensor": lambda np, data, dtype=None, device=None: np.array(data, dtype),
}


def compute(name: str, *args: Any, **kwargs: Any) -> Tensor:
    """Calls PyTorch's function of this name on tensors with values. One that ends in `_` works in place."""
    function = _FUNCTIONS.get(name.removesuffix("_"))
    if not function:
        raise NotImplementedError(f"the lab's stand-in for PyTorch cannot compute `{name}`. Use `.numpy()`")
    import numpy as np

    result = np.asarray(function(np, *_plain(args), **{key: _plain(it) for key, it in kwargs.items()}))
    # NumPy drifts into float64 where PyTorch stays in float32.
    types = [it.dtype if isinstance(it, Tensor) else it for it in (*args, *kwargs.values())]
    if (
        result.dtype == np.float64
        and name != "double"
        and not any(SYMBOLS["float64"] == it for it in types if isinstance(it, Symbol))
    ):
        result = result.astype(np.float32)
    if not name.endswith("_"):
        return Tensor.of(result)
    changed: Tensor = args[0]
    changed.numpy()[...] = result
    return changed


def _add_operator(python_name: str, name: str) -> None:
    setattr(Tensor, f"__{python_name}__", lambda *operands: compute(name, *operands))
    setattr(Tensor, f"__r{python_name}__", lambda right, left: compute(name, left, right))
    setattr(Tensor, f"__i{python_name}__", lambda *operands: compute(f"{name}_", *operands))


# Python's operators that a tensor has, by their names in the module `operator`.
OPERATORS = ("add", "sub", "mul", "truediv", "pow", "matmul", "neg", "lt", "le", "gt", "ge")
for _name in OPERATORS:
    _add_operator(_name, _name.removeprefix("true"))
