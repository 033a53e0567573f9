"""`nl` of the old package: tensors, loops, index grids, and operations in NumPy's style."""

from typing import Any

from cyclelab_nki import cores, transfers
from cyclelab_nki.assignment import LoopReduction
from cyclelab_nki.cores import nc, spmd_dim
from cyclelab_nki.dtypes import dtype_of, finfo
from cyclelab_nki.errors import unsupported_names
from cyclelab_nki.grids import MeshGrid, arange
from cyclelab_nki.language import *
from cyclelab_nki.loops import affine_range, sequential_range, static_range
from cyclelab_nki.operands import ARITHMETIC, function_name
from cyclelab_nki.shapes import PartitionDim as par_dim
from cyclelab_nki.tensor import Tensor

from . import constants
from .constants import fp32

mgrid = MeshGrid()


def loop_reduce(
    x: Tensor, op: Any, loop_indices: Any, *, dtype: Any = None, mask: Any = None, name: str = ""
) -> LoopReduction:
    return LoopReduction(function_name(op, ARITHMETIC), x, mask)


def all_reduce(
    x: Tensor,
    op: Any,
    program_axes: Any,
    *,
    dtype: Any = None,
    mask: Any = None,
    parallel_reduce: bool = True,
    asynchronous: bool = False,
) -> Tensor:
    return cores.all_reduce(
        x, function_name(op, ("add", "multiply", "maximum", "minimum")), program_axes, dtype, mask
    )


def atomic_rmw(dst: Tensor, value: Tensor, op: Any, *, mask: Any = None, name: str = "") -> None:
    function_name(op, ("add",))
    transfers.add_up(dst, [dst, value], None, mask)


def static_cast(input_data: Any, dtype: Any) -> Any:
    return input_data.astype(dtype if isinstance(input_data, Tensor) else dtype_of(dtype).dtype)


__getattr__ = unsupported_names("nl", globals())
