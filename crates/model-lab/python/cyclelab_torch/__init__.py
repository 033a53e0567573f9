"""The part of PyTorch that a graph pass uses, so that one runs where PyTorch does not, as in the page.

It follows PyTorch wherever a pass could tell, so that a pass that works here works there.
"""

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from . import graph, module, node, operators, tensor, transformer


class _Package(ModuleType):
    """One of PyTorch's modules. A name that it lacks is an error that says so, unless `make` gives it."""

    def __init__(self, name: str, make: Callable[[str], Any] | None = None, **members: Any) -> None:
        super().__init__(name)
        self._make = make
        vars(self).update(members, __path__=[])

    def __getattr__(self, name: str) -> Any:
        if not self._make or not name[0].islower():
            raise AttributeError(f"the lab's stand-in for PyTorch has no `{self.__name__}.{name}`")
        return vars(self).setdefault(name, self._make(name))


class _NoGrad(contextlib.ContextDecorator, contextlib.nullcontext[None]):
    """Nothing here keeps gradients, so this does nothing, as a decorator or in a `with`."""


def _packages() -> list[_Package]:
    fx = {
        "Graph": graph.Graph,
        "GraphModule": module.GraphModule,
        "Node": node.Node,
        "Proxy": transformer.Proxy,
        "Transformer": transformer.Transformer,
        "map_arg": node.map_arg,
    }
    torch = {"Tensor": tensor.Tensor, "Size": tensor.Size, "dtype": tensor.Symbol, "device": tensor.device}
    torch |= {"ops": operators.ops, "no_grad": _NoGrad, "inference_mode": _NoGrad, **tensor.SYMBOLS}
    return [
        _Package("torch", lambda name: operators.Function("torch", name), **torch),
        _Package("torch._ops", OpOverload=operators.OpOverload, OpOverloadPacket=operators.OpOverloadPacket),
        _Package("torch.nn", Module=module.Module, Parameter=tensor.Parameter),
        _Package("torch.nn.functional", lambda name: operators.Function("torch.nn.functional", name)),
        _Package("torch.fx", None, **fx),
        _Package("torch.fx.graph", Graph=graph.Graph),
        _Package("torch.fx.graph_module", GraphModule=module.GraphModule),
        _Package("torch.fx.interpreter", Transformer=transformer.Transformer),
        _Package("torch.fx.node", Node=node.Node, map_arg=node.map_arg, Argument=Any, Target=Any),
        _Package("torch.fx.proxy", Proxy=transformer.Proxy),
    ]


@contextlib.contextmanager
def standing_in() -> Iterator[None]:
    """Makes `import torch` give the stand-in, whether or not PyTorch is installed."""
    packages = {package.__name__: package for package in _packages()}
    for name, package in packages.items():
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(packages[parent], own, package)
    sys.modules.update(packages)
    try:
        yield
    finally:
        for name in packages:
            sys.modules.pop(name, None)
