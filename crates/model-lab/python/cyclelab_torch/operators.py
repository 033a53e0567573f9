"""The things that a node may call: `torch.ops.aten.relu.default`, `torch.relu` and their kin."""

import functools
from typing import Any

from .node import leaves
from .tensor import compute
from .transformer import Proxy


class Operator:
    """Called on a `Transformer`'s proxies it adds a node, and called on weights it computes."""

    # What the lab's engine calls it, such as `aten.relu.default`.
    target: str
    __name__: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        proxy = next((it for it in leaves((args, kwargs)) if isinstance(it, Proxy)), None)
        if proxy is None:
            return compute(self.__name__.split(".")[0], *args, **kwargs)
        return proxy.tracer.create_proxy("call_function", self, args, kwargs)

    def __repr__(self) -> str:
        return self.target


class Function(Operator):
    """A function of `torch` or of `torch.nn.functional`, which is taken for ATen's of the same name."""

    def __init__(self, module: str, name: str) -> None:
        self.__module__, self.__name__, self.target = module, name, f"aten.{name}"


class OpOverload(Operator):
    def __init__(self, packet: "OpOverloadPacket", overload: str) -> None:
        self.overloadpacket, self.namespace, self._overloadname = packet, packet.namespace, overload
        self.__name__, self.target = f"{packet.__name__}.{overload}", f"{packet.target}.{overload}"

    def name(self) -> str:
        return f"{self.namespace}::{self.__name__.removesuffix('.default')}"


class OpOverloadPacket(Operator):
    """All the overloads of one operator, such as `torch.ops.aten.add`."""

    def __init__(self, namespace: str, name: str) -> None:
        self.namespace, self.__name__, self.target = namespace, name, f"{namespace}.{name}"

    def __getattr__(self, overload: str) -> OpOverload:
        if overload.startswith("_"):
            raise AttributeError(overload)
        made = OpOverload(self, overload)
        setattr(self, overload, made)
        return made


class _Members:
    """Makes each of its members when that is first asked for, and gives the same one ever after."""

    def __init__(self, make: Any) -> None:
        self._make = functools.cache(make)

    def __getattr__(self, name: str) -> Any:
        return self._make(name)


ops = _Members(lambda namespace: _Members(lambda name: OpOverloadPacket(namespace, name)))
