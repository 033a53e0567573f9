"""Random numbers. The generator is a tile with its seed, and a count of the draws since that was set."""

from typing import Any

from . import allocation, elementwise
from .dtypes import dtype_of, float32, uint32
from .operands import engine_name, tile
from .recording import current
from .storage import Operation
from .tensor import Tensor
from .window import Window


def random_seed(seed: Any, *, mask: Any = None) -> None:
    if mask is not None and not mask:
        return
    seed = tile(seed) if isinstance(seed, Tensor) else seed
    state = allocation.temporary(getattr(seed, "shape", None) or (1, 1), uint32)
    state.storage.scope = current().outermost
    if isinstance(seed, Tensor) and seed.buffer.memory == "hbm":
        elementwise.write_unfitted(elementwise.DMA, state, seed)
    else:
        state[...] = seed
    current().launch.engine_state |= {"seed": state, "draws": 0}


def _draw() -> tuple[int, Tensor]:
    """The number of the next draw, and the tile with the seed."""
    state = current().launch.engine_state
    if "seed" not in state:
        random_seed(0)
    state["draws"] += 1
    return state["draws"], state["seed"]


def fill(target: Tensor, engine: Any, ends: tuple[Any, Any] | None = None) -> None:
    """Writes random bits, or floats between two `ends`."""
    target, (draw, seed) = tile(target), _draw()
    numbers, columns = elementwise.scalars(target, *ends or ())
    operation = Operation.of("random", draw=draw, range=tuple(numbers) or None, engine=engine_name(engine))
    elementwise.write_unfitted(operation, target, *(it.fitted(target.shape) for it in columns), seed)


def save_state(target: Tensor, engine: Any) -> None:
    """The generator takes a new seed here, so that setting that again repeats what follows."""
    fill(target, engine)
    random_seed(target)


def rand(shape: Any, dtype: Any = float32, buffer: Any = None, name: str = "") -> Tensor:
    result = allocation.declare(shape, dtype, buffer, "result")
    fill(result, None, (0.0, 1.0))
    return result


def dropout(x: Tensor, rate: Any, dtype: Any = None, *, mask: Any = None) -> Tensor:
    data, (draw, seed) = tile(x), _draw()
    (probability,), columns = elementwise.scalars(data, rate)
    dtype, window = dtype_of(dtype or data.dtype), Window.of(mask, data.shape)
    fitted = [it.fitted(data.shape) for it in (data, *columns)]
    sources = [window.apply(it) for it in fitted] if window else fitted
    operation = Operation.of("dropout", draw=draw, probability=probability)
    return elementwise.new_tile(operation, dtype, data.shape, [*sources, seed], window)
