"""What `t[...] = value` and `t += value` mean."""

from typing import Any, NamedTuple

from . import elementwise
from .allocation import temporary
from .elementwise import combine as combine, copy as copy
from .errors import KernelError, shape_mismatch
from .operands import IDENTITIES, tile
from .recording import current
from .shapes import pair_up, row_major
from .storage import split
from .tensor import Tensor
from .window import Window

# The instructions of GpSimd, which like those of the DMA engines cannot write to PSUM.
_ON_GPSIMD = ("iota", "affine_select", "partition_reduce", "gather", "local_gather", "sequence_bounds")


class LoopReduction(NamedTuple):
    """It takes effect when it is assigned."""

    name: str
    operand: Tensor
    mask: Any


def assign(target: Tensor, value: Any) -> None:
    target = tile(target)
    if not isinstance(value, Tensor):
        if isinstance(value, LoopReduction):
            _start_reduction(target, value.name)
            return _combine_into(target, value.name, value.operand, value.mask)
        return elementwise.fill(target, value)
    # `t[i] += x` ends by assigning the view to itself.
    is_same_start = value.storage is target.storage and value.offset == target.offset
    if is_same_start and (value.shape, value.strides) == (target.shape, target.strides):
        return None
    producer = value.storage.producer
    if producer and _is_whole(value):
        memory, usual = target.storage.buffer.memory, value.storage.buffer.memory
        reaches_psum = not producer.operation.op.startswith(("dma", *_ON_GPSIMD))
        is_flexible = reaches_psum and (usual, memory) == ("sbuf", "psum")
        if (memory == usual or is_flexible) and producer.redirect(target):
            return None
    return elementwise.write(elementwise.COPY, target, [tile(value)], _window(value, target))


def masked(source: Tensor, mask: Any, padding: float = 0) -> Tensor:
    """A copy with `padding` where the mask fails. `source[mask]` gives this, for a matmul's ragged K."""
    padded = temporary(tile(source).shape, source.dtype)
    elementwise.fill(padded, padding)
    assign(padded, copy(source, mask=mask))
    return padded


def into(target: Tensor, result: Tensor) -> None:
    """Makes the instruction that has just given `result` write to `target` instead."""
    producer = result.storage.producer
    if producer is None or producer.result is not result:
        return assign(target, result)
    result.storage.producer = None
    return producer.write(tile(target))


def update(target: Tensor, name: str, value: Any) -> Tensor:
    target = tile(target)
    producer = value.storage.producer if isinstance(value, Tensor) and name == "add" else None
    window = _window(value, target)
    if producer and producer.operation.op == "matmul":
        _check_accumulator(target, value)
        if _is_whole(value) and producer.redirect(target, producer.operation.with_settings(accumulates=True)):
            return target
        value = copy(value, mask=window)
    if name == "add":
        current().warn_here(
            "plus-equals",
            "this `+=` is not one whole matmul into PSUM, so the real compiler may refuse it",
            "Use `nl.loop_reduce`, or write `t[...] = t + x` with `nl.sequential_range` for its loops.",
        )
    _combine_into(target, name, value, window)
    return target


def _check_accumulator(target: Tensor, product: Tensor) -> None:
    memory = target.storage.buffer.memory
    if memory != "psum":
        raise KernelError(
            "wrong-memory",
            f"this adds a matmul into {memory.upper()}, but matmuls accumulate only in PSUM",
            "Make the accumulator with `buffer=nl.psum`, and copy it out afterwards.",
        )
    if not pair_up(product.shape, target.shape):
        hint = "A product is (M, N), for operands of (K, M) and (K, N). It does not stretch."
        raise shape_mismatch(f"this adds a product of shape {product.shape} into {target.shape}", hint)


def _is_whole(value: Tensor) -> bool:
    """Whether it has all of its tile's elements, in order."""
    site, producer = value.storage.site, value.storage.producer
    if producer and producer.result is value:
        return True
    is_plain = not value.offset and not value.overruns and value.strides == row_major(value.shape)
    return is_plain and pair_up(value.shape, site.shape)


def _window(value: Any, target: Tensor) -> Window | None:
    """What a mask left out of a result is left alone in the target too."""
    window = value.storage.window if isinstance(value, Tensor) else None
    if isinstance(window, Window) and _is_whole(value) and pair_up(value.shape, target.shape):
        return window
    return None


def _start_reduction(target: Tensor, name: str) -> None:
    """In a tile that has not been given values, `loop_reduce` starts from its operator's identity."""
    storage = target.storage
    block, offset = split(target.offset)
    if block not in storage.ids and storage.site.role == "declared":
        storage.reductions = {**storage.reductions, block: set()}
    started = storage.reductions.get(block)
    if started is not None and offset not in started and name in IDENTITIES:
        started.add(offset)
        elementwise.fill(target, IDENTITIES[name])


def _combine_into(target: Tensor, name: str, value: Any, mask: Any) -> None:
    mask = _window(value, target) if mask is None else mask
    combined = combine(name, target, value, target.dtype, mask)
    if producer := combined.storage.producer:
        producer.operation = producer.operation.with_settings(is_loop_reduction=True)
    assign(target, combined)
