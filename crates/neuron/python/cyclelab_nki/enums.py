"""The choices that instructions take. Old kernels also give them as numbers or as strings."""

from enum import Enum, IntEnum
from typing import Any, TypeVar

from .errors import Unsupported

__all__ = ["dge_mode", "dma_engine", "engine", "matmul_perf_mode", "nc_version", "oob_mode", "reduce_cmd"]

Choice = TypeVar("Choice", bound=Enum)


class engine(Enum):
    unknown, tensor, scalar, gpsimd, dma, vector, sync = range(7)


class reduce_cmd(Enum):
    idle, reset, reduce, reset_reduce, load_reduce = range(5)


class dge_mode(Enum):
    unknown, swdge, hwdge, none = range(4)


class oob_mode(Enum):
    error, skip = range(2)


class dma_engine(Enum):
    dma, gpsimd_dma = 1, 2


class matmul_perf_mode(Enum):
    none = "none"
    double_row = "double_row"


class nc_version(IntEnum):
    gen2, gen3, gen4 = 2, 3, 4


def choice(choices: type[Choice], given: Any) -> Choice:
    """Reads one of `choices` from itself, its name or its value. `None` is the first."""
    for it in choices:
        if given is None or given in (it, it.name, it.value):
            return it
    raise Unsupported(f"{given!r} as a `{choices.__name__}`", f"It can be {', '.join(choices.__members__)}.")
