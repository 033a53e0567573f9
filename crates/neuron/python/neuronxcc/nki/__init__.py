"""The first generation of NKI, whose instructions return tiles."""

from collections.abc import Callable
from typing import Any

from cyclelab_nki.annotations import tensor
from cyclelab_nki.errors import unsupported_names
from cyclelab_nki.launch import Kernel, decorator
from cyclelab_nki.recording import OLD_PACKAGE

from . import compiler, isa, language, typing

jit, baremetal = decorator("jit", OLD_PACKAGE), decorator("baremetal", OLD_PACKAGE)
trace, profile = decorator("trace", OLD_PACKAGE), decorator("profile", OLD_PACKAGE)
benchmark = decorator("benchmark", OLD_PACKAGE, wants_values=False)


def simulate_kernel(kernel: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    return Kernel(kernel, OLD_PACKAGE)(*args, **keywords)


__getattr__ = unsupported_names("nki", globals())
