"""What one allocation makes: a tensor in HBM, or one tile on the chip for each of its blocks."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from .dtypes import DType
from .shapes import Shape

# A view's offset has its element's number below this many bits. Above is its block's number, or with indirect
# addresses, the partition that holds its index.
BLOCK_BITS = 40
PSUM_BANK_BYTES = 2048


# Direct allocation gets a tile's first partition and first byte from its block's indices, its partitions and
# its row size.
Address = Callable[[Shape, int, int], tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Placement:
    """The memory that a tensor lies in, with its address if the kernel allocates it directly."""

    name: str
    memory: str
    address: Address | None = None


class Operation(NamedTuple):
    """A row of the instruction table, with its settings. They are pairs, so that it can be hashed."""

    op: str
    settings: tuple[tuple[str, Any], ...] = ()

    # One is made for most instructions, and `tuple.__new__` takes half the time of the usual constructor.
    @staticmethod
    def of(op: str, **settings: Any) -> "Operation":
        return tuple.__new__(Operation, (op, tuple(settings.items())))

    def with_settings(self, **more: Any) -> "Operation":
        return tuple.__new__(Operation, (self.op, self.settings + tuple(more.items())))


class Producer(Protocol):
    """An instruction that does not know its target yet."""

    operation: Operation
    result: Any

    def keep_result(self) -> None: ...
    def write(self, target: Any, operation: Operation | None = None) -> None: ...
    def redirect(self, target: Any, operation: Operation | None = None) -> bool: ...


class Scope:
    """One turn of a loop. The tiles made in it end with it."""

    is_open = True

    @functools.cached_property
    def placements(self) -> Counter[int]:
        """How many tensors each line has allocated directly in it."""
        return Counter()


class Site(NamedTuple):
    """The fields of a site in the tile program."""

    name: str
    origin: int
    memory: str
    dtype: str
    shape: Shape
    role: str
    core: int = 0
    is_packed: bool = False
    first_partition: int = 0
    values: tuple[float | str, ...] = ()
    is_mutable: bool = False


class Index(NamedTuple):
    """Indirect addresses: the view of a tile that holds indices, along an axis of this stride and size."""

    tile: Any
    stride: int
    size: int
    # Whether each group of partitions shares one list of indices.
    is_shared: bool = False


class Storage:
    # For each block that was placed past partition 0, the position of its first element in its tensor.
    starts: Mapping[int, int] = MappingProxyType({})
    # The offsets at which `loop_reduce` has started a reduction, in each block that it was the first to use.
    reductions: Mapping[int, set[int]] = MappingProxyType({})
    # These two are set only in what `derived.py` makes.
    is_derived = False
    index: Index | None = None

    def __init__(self, site: Site, buffer: Placement, dtype: DType, scope: Scope, blocks: Shape = ()) -> None:
        self.site, self.buffer, self.dtype, self.scope, self.block_shape = site, buffer, dtype, scope, blocks
        # Each block's tensor in the program, from its first use on.
        self.ids: dict[int, int] = {}
        self.last_use = -1
        # The instruction whose result this is, until the result is first used.
        self.producer: Producer | None = None
        # The elements that a masked instruction has made of it, until something else writes to it.
        self.window: object = None

    def place(self, block: int) -> tuple[Site, int | None]:
        """The site of a block's tensor, with its first byte if it is allocated directly."""
        if self.buffer.address is None:
            return self.site, None
        rest, indices = block, list[int]()
        for size in reversed(self.block_shape):
            rest, index = divmod(rest, size)
            indices.insert(0, index)
        is_widened = self.site.memory == "psum" and not self.site.is_packed
        (partitions, *free), width = self.site.shape, math.prod(self.site.shape[1:])
        size = width * (4 if is_widened else self.dtype.itemsize)
        first, byte = map(int, self.buffer.address(tuple(indices), partitions, size))
        if first:
            self.starts = {**self.starts, block: first * width}
        return self.site._replace(shape=(first + partitions, *free), first_partition=first), byte


def split(position: int) -> tuple[int, int]:
    """The two parts of an offset or a stride: what lies above `BLOCK_BITS`, and what lies below."""
    high = position + (1 << BLOCK_BITS - 1) >> BLOCK_BITS
    return high, position - (high << BLOCK_BITS)
