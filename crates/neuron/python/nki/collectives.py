"""Collectives across devices. A file may import them, but the model has one device, so a call is refused."""

from collections.abc import Callable
from typing import Any, NoReturn

from cyclelab_nki.errors import Unsupported


class ReplicaGroup:
    def __init__(self, value: Any) -> None:
        self.value = value


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if name.startswith("_"):
        raise AttributeError(name)

    def refuse(*_args: Any, **_keywords: Any) -> NoReturn:
        raise Unsupported(f"the collective `{name}`", "The model has one device, with one core or two.")

    return refuse
