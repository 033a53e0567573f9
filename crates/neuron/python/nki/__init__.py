"""Today's NKI, from version 0.2 to 0.6, whose instructions take their destination first."""

import sys
from collections.abc import Callable
from typing import Any

from cyclelab_nki import dtypes as _dtypes
from cyclelab_nki.dtypes import DType as dtype
from cyclelab_nki.errors import unsupported_names
from cyclelab_nki.launch import Kernel, decorator
from cyclelab_nki.nki_tensor import NkiTensor as tensor
from cyclelab_nki.recording import CURRENT_PACKAGE

from . import collectives, isa, language, typing

# Kernels use `nki.dtype` as a type in annotations, and also import it as a module.
sys.modules["nki.dtype"] = _dtypes

jit, baremetal = decorator("jit", CURRENT_PACKAGE), decorator("baremetal", CURRENT_PACKAGE)
benchmark = decorator("benchmark", CURRENT_PACKAGE, wants_values=False)


def simulate(kernel: Callable[..., Any]) -> Kernel:
    return Kernel(kernel, CURRENT_PACKAGE)


__getattr__ = unsupported_names("nki", globals())
