"""Calls a task's `inputs` and `reference`, and checks that what they give can be relied on."""

import base64
import copy
import inspect
import random
from types import ModuleType
from typing import Any

import numpy as np

from .faults import TaskFault

_TYPES = ("float32", "float16", "bfloat16", "int8", "int16", "int32", "uint8", "uint16", "uint32")
# NumPy's usual types are wider than any machine's.
_NARROWED = {"float64": "float32", "int64": "int32", "uint64": "uint32", "bool": "uint8"}
_SIGNATURES = {"inputs": "def inputs(rng):", "reference": "def reference(x):"}


def _type_name(array: Any) -> str:
    """NumPy has no bfloat16, so NKI's is a float32 with a label."""
    return str((array.dtype.metadata or {}).get("nki", array.dtype.name))


def _to_bfloat16(array: Any) -> Any:
    bits = np.ascontiguousarray(array, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


def _encoded(array: Any) -> str:
    cells = array.astype("<f4" if array.dtype.kind == "f" else "<u4")
    return base64.b64encode(cells.tobytes()).decode()


class CaseMaker:
    def __init__(
        self, module: ModuleType, file: str, sizes: dict[str, int], are_words: bool, max_values: int
    ) -> None:
        self._module, self._file, self._sizes = module, file, sizes
        self._are_words, self._max_values = are_words, max_values
        # For each of the two functions, the names, shapes and types that it gave first.
        self._forms: dict[str, list[dict[str, Any]]] = {}
        self.value_count = 0
        for name, signature in _SIGNATURES.items():
            if not inspect.isfunction(getattr(module, name, None)):
                raise TaskFault((file, 1), f"there is no function `{name}`", f"Add one, like `{signature}`.")

    def described(self) -> dict[str, Any]:
        inputs, outputs = self._forms["inputs"], self._forms["reference"]
        return {"inputs": inputs, "outputs": outputs, "reference_line": self._line("reference")}

    def make(self, seed: int) -> list[str]:
        """One case: its arrays, as the format of cases has them."""
        is_first = not self._forms
        np.random.seed(seed % 2**32)
        random.seed(seed)
        inputs = self._call("inputs", [np.random.default_rng(seed)], {})
        # The reference gets copies, since it may work in place.
        outputs = self._call("reference", [], copy.deepcopy(inputs))
        if is_first:
            again = self._call("reference", [], copy.deepcopy(inputs))
            for name in (name for name in outputs if not np.array_equal(outputs[name], again[name])):
                raise self._fault(
                    "reference", f"gives another `{name}` each time", "It must depend on its arguments alone."
                )
        arrays = [it for it in (*inputs.values(), *outputs.values()) if isinstance(it, np.ndarray)]
        self.value_count = sum(array.size for array in arrays)
        return [_encoded(array) for array in arrays]

    def _line(self, function: str) -> int:
        return int(inspect.unwrap(getattr(self._module, function)).__code__.co_firstlineno)

    def _fault(self, function: str, what: str, hint: str) -> TaskFault:
        return TaskFault((self._file, self._line(function)), f"`{function}` {what}", hint)

    def _call(self, function: str, args: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
        """Each function also gets the parameters that it names."""
        signature = inspect.signature(getattr(self._module, function))
        keywords = keywords | {
            name: size for name, size in self._sizes.items() if name in signature.parameters
        }
        try:
            signature.bind(*args, **keywords)
        except TypeError as error:
            hint = "`inputs` takes a generator, and `reference` each input by name. Both take parameters."
            raise self._fault(function, f"cannot be called: {error}", hint) from None
        given = getattr(self._module, function)(*args, **keywords)
        if not isinstance(given, dict) or not given or not all(isinstance(name, str) for name in given):
            hint = 'Return a dictionary of arrays by name, like `{"out": 3 * x}`.'
            raise self._fault(function, f"gives {type(given).__name__}, not named arrays", hint)

        values, forms = {}, []
        for name, value in given.items():
            values[name], form = self._read(function, name, value)
            forms.append({"name": name, **form})
        if self._forms.setdefault(function, forms) != forms:
            hint = "Its names, shapes, types and plain numbers must be the same for every seed."
            raise self._fault(function, "gives another shape from one call to the next", hint)
        return values

    def _read(self, function: str, name: str, value: Any) -> tuple[Any, dict[str, Any]]:
        """A value as the machine will hold it, with its form."""
        plain = value.item() if isinstance(value, np.generic) else value
        if function == "inputs" and not self._are_words and isinstance(plain, int | float | str | None):
            return plain, {"constant": repr(plain)}
        try:
            array = np.atleast_1d(np.asarray(value))
        except ValueError as error:
            raise self._fault(
                function, f"gives a ragged `{name}`", "Its rows must be of one length."
            ) from error
        if array.size > self._max_values:
            what = f"gives {array.size:,} values for `{name}`; the limit for a case is {self._max_values:,}"
            raise self._fault(function, what, "Use a smaller size.")
        if self._are_words:
            if array.dtype.kind not in "iub":
                hint = "The machine has only 32-bit words. Use `rng.integers`, and whole numbers throughout."
                raise self._fault(function, f"gives {array.dtype} for `{name}`", hint)
            return array, {"shape": array.shape, "dtype": "uint32"}

        dtype = _NARROWED.get(_type_name(array), _type_name(array))
        if dtype not in _TYPES:
            raise self._fault(function, f"gives {dtype} for `{name}`", f"The types are {', '.join(_TYPES)}.")
        held = _to_bfloat16(array) if dtype == "bfloat16" else array.astype(dtype)
        if held.dtype.kind != "f" and not np.array_equal(held, array):
            raise self._fault(
                function, f"gives values for `{name}` that {dtype} cannot hold", "Keep to 32 bits."
            )
        if held.dtype.kind == "f" and np.isnan(held).any():
            raise self._fault(
                function, f"gives NaN in `{name}`", "Choose inputs for which the result is defined."
            )
        return held, {"shape": array.shape, "dtype": dtype}
