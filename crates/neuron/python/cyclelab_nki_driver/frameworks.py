"""Lets a file be imported for its kernels although the frameworks that its harness uses are not installed."""

import contextlib
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

FRAMEWORKS = (
    "torch",
    "torch_xla",
    "torch_neuronx",
    "jax",
    "jax_neuronx",
    "scipy",
    "ml_dtypes",
    "neuron_dtypes",
    "pytest",
)


class _Finder:
    """It comes after every other finder, so it is asked only for what is missing."""

    def __init__(self, absent: Any) -> None:
        self._absent = absent
        self.made: list[str] = []

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        package = name.split(".")[0]
        is_missing = package in FRAMEWORKS and (package == name or package in self.made)
        return ModuleSpec(name, self, is_package=True) if is_missing else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda name: getattr(self._absent, name)
        self.made.append(module.__name__)


@contextlib.contextmanager
def standing_in(absent: Any) -> Iterator[None]:
    """Within it, a missing framework imports, and each of its names is `absent`."""
    finder = _Finder(absent)
    sys.meta_path.append(finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in finder.made:
            sys.modules.pop(name, None)
