"""The names that kernels use only in type annotations."""

from typing import Any


class tensor:
    """`tensor[128, 512]` names a tensor's shape, which is not checked."""

    def __class_getitem__(cls, _shape: Any) -> type:
        return cls


class mutable_tensor(tensor):
    """An argument that the kernel writes."""


scalar = Any
