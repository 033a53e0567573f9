"""The names that kernels use only in type annotations."""

from cyclelab_nki.annotations import mutable_tensor, scalar, tensor
