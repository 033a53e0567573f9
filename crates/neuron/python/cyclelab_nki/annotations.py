"""The names that kernels use only in type annotations."""

from typing import Any

from .tensor import Tensor

tensor = Tensor
scalar = Any


class mutable_tensor(Tensor):
    """An argument that a kernel of the old package may write."""
