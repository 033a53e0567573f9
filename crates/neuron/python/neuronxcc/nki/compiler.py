"""`ncc`: direct allocation, and switches for the real compiler."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from cyclelab_nki import ordering
from cyclelab_nki.allocation import PSUM, SBUF, Buffer
from cyclelab_nki.errors import KernelError, Namespace, unsupported_names
from cyclelab_nki.shapes import Shape, read_shape
from cyclelab_nki.storage import PSUM_BANK_BYTES

Function = TypeVar("Function")


def skip_middle_end_transformations(kernel: Function) -> Function:
    """It turns off rewrites that the model does not make in any case."""
    return kernel


def enable_stack_allocator(kernel: Any = None, **_options: Any) -> Any:
    """The model has one allocator."""
    return kernel or skip_middle_end_transformations


force_auto_alloc = enable_stack_allocator
no_reorder = ordering.no_reorder


def _named(block: Shape, partitions: int, size: int) -> dict[str, Any]:
    """The arguments of a kernel's own allocation function."""
    return {"idx": block, "pdim_size": partitions, "fdim_size": size}


def _require_zero(what: str, value: int) -> None:
    if value:
        message = f"{what} is {value}, but the old compiler takes only 0"
        raise KernelError(
            "direct-allocation", message, "Only `ncc.sbuf.alloc` can start at another partition."
        )


def _direct(memory: str, address: int, slots: Any, base_partition: int, num_par_tiles: Any) -> Buffer:
    _require_zero("`base_partition`", base_partition)
    _require_zero("the last index of `num_par_tiles`", math.prod(num_par_tiles) - 1)
    if not 0 <= address < 2**31 or 0 in read_shape(slots):
        message = "a direct allocation needs an address inside its memory, and room for at least one tile"
        raise KernelError("direct-allocation", message, "Check the base and the number of tiles.")
    counts = read_shape(slots)

    def address_of(block: Shape, _partitions: int, size: int) -> tuple[int, int]:
        slot, weight = 0, 1
        for index, count in zip(reversed(block), reversed(counts), strict=False):
            slot, weight = slot + index % count * weight, weight * count
        pitch = math.ceil(size / PSUM_BANK_BYTES) * PSUM_BANK_BYTES if memory == "psum" else size
        return 0, address + slot * pitch

    return Buffer(f"{memory} at {address}", memory, address_of)


class _Sbuf(Namespace):
    @staticmethod
    def auto_alloc() -> Buffer:
        return SBUF

    @staticmethod
    def alloc(func: Callable[..., tuple[int, int]]) -> Buffer:
        def address_of(block: Shape, partitions: int, size: int) -> tuple[int, int]:
            first, byte = func(**_named(block, partitions, size))
            if first not in range(0, 128, 32 if partitions <= 32 else 64 if partitions <= 64 else 128):
                message = f"a tile of {partitions} partitions cannot start at partition {first}"
                hint = "It starts at 0; at 64 for up to 64 partitions; or at 32 or 96 for up to 32."
                raise KernelError("direct-allocation", message, hint)
            return first, byte

        return Buffer("placed sbuf", "sbuf", address_of)

    @staticmethod
    def mod_alloc(
        *, base_addr: int, base_partition: int = 0, num_par_tiles: Any = (), num_free_tiles: Any = ()
    ) -> Buffer:
        return _direct("sbuf", base_addr, num_free_tiles, base_partition, num_par_tiles)


class _Psum(Namespace):
    @staticmethod
    def auto_alloc() -> Buffer:
        return PSUM

    @staticmethod
    def alloc(func: Callable[..., tuple[int, int, int]]) -> Buffer:
        def address_of(*tile: Any) -> tuple[int, int]:
            bank, partition, byte = func(**_named(*tile))
            _require_zero("the first partition of a tile in PSUM", partition)
            return 0, bank * PSUM_BANK_BYTES + byte

        return Buffer("placed psum", "psum", address_of)

    @staticmethod
    def mod_alloc(
        *,
        base_bank: int,
        base_addr: int = 0,
        base_partition: int = 0,
        num_bank_tiles: Any = (),
        num_par_tiles: Any = (),
        num_free_tiles: Any = (),
    ) -> Buffer:
        _require_zero("the last index of `num_free_tiles`", math.prod(num_free_tiles) - 1)
        address = base_bank * PSUM_BANK_BYTES + base_addr
        return _direct("psum", address, num_bank_tiles, base_partition, num_par_tiles)


sbuf, psum = _Sbuf("ncc.sbuf"), _Psum("ncc.psum")
__getattr__ = unsupported_names("ncc", globals())
