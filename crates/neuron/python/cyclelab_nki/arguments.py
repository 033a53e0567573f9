"""Finds the arrays among a kernel's arguments, which may lie inside tuples, lists and objects."""

import copy
import dataclasses
import inspect
from collections.abc import Callable
from typing import Any


class NKIObject:
    """The base of a class whose objects a kernel takes or makes."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __init_subclass__(cls) -> None:
        # A dataclass whose fields have no annotations still takes them, so it gets no empty `__init__`.
        if cls.__init__ is NKIObject.__init__ and not any(inspect.get_annotations(it) for it in cls.__mro__):
            cls.__init__ = NKIObject.__init__  # type: ignore[method-assign]


@dataclasses.dataclass(frozen=True)
class Input:
    """Stands for an array among a kernel's arguments. As an array itself, it is all zeros."""

    shape: tuple[int, ...]
    dtype: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        import numpy

        return numpy.zeros(self.shape, dtype)


def map_items(given: Any, change: Callable[[Any], Any]) -> Any:
    """Changes each item inside an argument, in order. What has no item that changes is given back itself."""
    is_object = isinstance(given, NKIObject)
    if not is_object and not isinstance(given, tuple | list):
        return change(given)
    before = list(vars(given).values() if is_object else given)
    after = [map_items(it, change) for it in before]
    if all(old is new for old, new in zip(before, after, strict=True)):
        return given
    if is_object:
        changed = copy.copy(given)
        vars(changed).update(zip(vars(given), after, strict=True))
        return changed
    return getattr(given, "_make", type(given))(after)
