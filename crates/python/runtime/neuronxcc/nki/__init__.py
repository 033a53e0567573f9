"""The part of NKI that cyclelab runs. A kernel only records its operations: Rust times and computes them."""

import logging

from . import compiler, isa, language
from ._errors import unsupported_names
from ._launch import baremetal, benchmark, jit, simulate_kernel

__all__ = ["baremetal", "benchmark", "compiler", "isa", "jit", "language", "simulate_kernel"]
__getattr__ = unsupported_names("nki")

# The real package adds this, and the course's files rely on it.
vars(logging).setdefault("OFF", logging.CRITICAL + 10)
