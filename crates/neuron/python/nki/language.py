"""`nl`: tensors, loops, and operations in NumPy's style."""

from typing import Any

from cyclelab_nki.allocation import Buffer as MemoryRegion, read_buffer
from cyclelab_nki.arguments import NKIObject
from cyclelab_nki.dtypes import DType, finfo
from cyclelab_nki.errors import unsupported_names
from cyclelab_nki.language import *
from cyclelab_nki.nki_tensor import NkiTensor
from cyclelab_nki.ordering import no_reorder
from cyclelab_nki.registers import dynamic_range, fori_loop, while_loop

tensor, dtype = NkiTensor, DType
fp32 = finfo("float32")


def affine_range(start: int, stop: int | None = None, step: int = 1) -> range:
    return range(0, start, step) if stop is None else range(start, stop, step)


sequential_range = static_range = affine_range


def is_sbuf(buffer: Any) -> bool:
    return read_buffer(buffer).memory == "sbuf"


def is_psum(buffer: Any) -> bool:
    return read_buffer(buffer).memory == "psum"


def is_hbm(buffer: Any) -> bool:
    return read_buffer(buffer).memory == "hbm"


def is_on_chip(buffer: Any) -> bool:
    return not is_hbm(buffer)


__getattr__ = unsupported_names("nl", globals(), ("arange", "mgrid", "par_dim", "loop_reduce", "nc"))
