"""Element types. Each equals its NumPy spelling, though nothing here needs NumPy."""

from typing import Any

from .errors import Unsupported


def _name_of(spelling: Any) -> str:
    if isinstance(spelling, type):
        return {float: "float32", int: "int32"}.get(spelling, spelling.__name__)
    return str((getattr(spelling, "metadata", None) or {}).get("nki", spelling)).removeprefix("torch.")


class DType:
    def __init__(self, name: str, itemsize: int, largest: float = 0) -> None:
        """Only a type whose element is one float has a `largest` value."""
        self.name, self.itemsize, self.is_float, self.largest = name, itemsize, largest > 0, largest

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return self.name == _name_of(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __call__(self, number: float) -> float:
        return float(number) if self.is_float else int(number)

    @property
    def dtype(self) -> Any:
        """How NumPy reads this type. One that it lacks is a float32 or an unsigned integer, with a label."""
        import numpy

        if hasattr(numpy, self.name):
            return numpy.dtype(self.name)
        return numpy.dtype("float32" if self.is_float else f"u{self.itemsize}", metadata={"nki": self.name})


float32, tfloat32 = DType("float32", 4, 3.4028234663852886e38), DType("tfloat32", 4, 3.4011621342146535e38)
float16, bfloat16 = DType("float16", 2, 65504), DType("bfloat16", 2, 3.3895313892515355e38)
int8, int16, int32 = DType("int8", 1), DType("int16", 2), DType("int32", 4)
uint8, uint16, uint32 = DType("uint8", 1), DType("uint16", 2), DType("uint32", 4)
float8_e4m3, float8_e4m3fn = DType("float8_e4m3", 1, 240), DType("float8_e4m3fn", 1, 448)
float8_e5m2, float8_e8m0fnu = DType("float8_e5m2", 1, 57344), DType("float8_e8m0fnu", 1, 2.0**127)
float8_e4m3fn_x4, float8_e5m2_x4 = DType("float8_e4m3fn_x4", 4), DType("float8_e5m2_x4", 4)
float4_e2m1fn_x4 = DType("float4_e2m1fn_x4", 2)
# A truth value is a byte.
bool_ = uint8
_BY_NAME = {name: it for name, it in list(vars().items()) if isinstance(it, DType)} | {"bool": uint8}
# Kernels may write `nki.dtype.float32`.
for _name, _dtype in _BY_NAME.items():
    setattr(DType, _name, _dtype)


def dtype_of(spelling: Any) -> DType:
    found = spelling if type(spelling) is DType else _BY_NAME.get(_name_of(spelling))
    if found is None:
        raise Unsupported(f"the type `{_name_of(spelling)}`", f"The types are {', '.join(_BY_NAME)}.")
    return found


def wider(first: DType, second: DType) -> DType:
    if first is not second and first.is_float and second.is_float and first.itemsize == second.itemsize:
        return float32
    if not first.is_float and not second.is_float and first.name[0] != second.name[0]:
        # One is unsigned, and the result must hold its values too.
        sizes = [it.itemsize * (2 if it.name[0] == "u" else 1) for it in (first, second)]
        return int16 if max(sizes) == 2 else int32
    return max(first, second, key=lambda it: (it.is_float, it.itemsize))


class finfo:
    """The range of a float type."""

    def __init__(self, dtype: Any) -> None:
        self.max = dtype_of(dtype).largest
        self.min = -self.max
