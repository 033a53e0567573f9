"""The names that kernels use only in type annotations."""

from typing import Any

from .tensor import Tensor

tensor = Tensor
# An argument that the kernel writes.
mutable_tensor = Tensor
scalar = Any
