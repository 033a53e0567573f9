"""`torch.fx.Transformer`: makes a new graph by running the old one on proxies."""

import operator
from typing import Any

from .graph import Graph
from .module import GraphModule
from .node import Node, map_arg, map_leaves
from .tensor import OPERATORS


class Tracer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # The node of the old graph that is being run.
        self.current: Node | None = None

    def create_proxy(self, kind: str, target: Any, args: Any, kwargs: Any) -> "Proxy":
        args, kwargs = map_leaves((tuple(args), kwargs), lambda it: it.node if isinstance(it, Proxy) else it)
        old = self.current
        is_copy = old is not None and (old.op, old.target) == (kind, target)
        node = self.graph.create_node(kind, target, args, kwargs, old.name if old and is_copy else None)
        if old:
            # What takes a node's place comes from the same module and line.
            node.record = {
                key: it for key, it in old.record.items() if is_copy or key in ("modules", "source")
            }
        return Proxy(node, self)


class Proxy:
    """Stands for a node's value. Whatever is done to it adds a node."""

    def __init__(self, node: Node, tracer: Tracer | None = None) -> None:
        self.node, self.tracer = node, tracer or Tracer(node.graph)

    def __getattr__(self, method: str) -> Any:
        return lambda *args, **kwargs: self.tracer.create_proxy("call_method", method, (self, *args), kwargs)

    def __bool__(self) -> bool:
        raise TypeError("a proxy has no value to branch on")

    def __iter__(self) -> Any:
        raise TypeError("a proxy has no items to loop over")


def _add_operator(name: str) -> None:
    def call(proxy: Proxy, *operands: Any) -> Proxy:
        return proxy.tracer.create_proxy("call_function", getattr(operator, name), operands, {})

    setattr(Proxy, f"__{name}__", lambda proxy, *others: call(proxy, proxy, *others))
    setattr(Proxy, f"__r{name}__", lambda proxy, left: call(proxy, left, proxy))


for _name in (*OPERATORS, "floordiv", "getitem"):
    _add_operator(_name)


class Transformer:
    """Override `call_function`, or any method that is named for an opcode, and call `transform()`."""

    def __init__(self, module: GraphModule) -> None:
        self.module, self.graph, self.new_graph = module, module.graph, Graph()
        self.tracer = Tracer(self.new_graph)
        self.env: dict[Node, Any] = {}

    def transform(self) -> GraphModule:
        result = None
        for node in self.graph.nodes:
            self.tracer.current = node
            result = self.env[node] = self.run_node(node)
        self.tracer.create_proxy("output", "output", (result,), {})
        return GraphModule(self.module, self.new_graph)

    def run_node(self, n: Node) -> Any:
        return getattr(self, n.op)(n.target, *self.fetch_args_kwargs_from_env(n))

    def fetch_args_kwargs_from_env(self, n: Node) -> Any:
        return map_arg((n.args, n.kwargs), self.env.__getitem__)

    def fetch_attr(self, target: str) -> Any:
        return self.module.fetch(target)

    def placeholder(self, target: Any, args: Any, kwargs: Any) -> Any:
        return self.tracer.create_proxy("placeholder", target, args, kwargs)

    def get_attr(self, target: Any, args: Any, kwargs: Any) -> Any:
        return self.tracer.create_proxy("get_attr", target, args, kwargs)

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        return self.tracer.create_proxy("call_function", target, args, kwargs)

    def call_method(self, target: Any, args: Any, kwargs: Any) -> Any:
        return self.tracer.create_proxy("call_method", target, args, kwargs)

    def output(self, target: Any, args: Any, kwargs: Any) -> Any:
        return args[0]
