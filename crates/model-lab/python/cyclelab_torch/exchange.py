"""Makes a graph module of the JSON that the lab gives a pass, and JSON of the module that the pass leaves."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from .graph import Graph
from .module import GraphModule
from .node import Node
from .operators import Function, Operator, ops
from .tensor import Parameter, Symbol, Tensor

_PYTHON_MODULES = {"operator": operator, "math": math}
# The fields of a node's JSON that a pass cannot change.
_RECORDED = ("tensor", "modules", "source", "origin")


def read_module(fx: dict[str, Any], stored: dict[str, Any], load: Callable[[str], Any]) -> GraphModule:
    """`stored` describes each of the model's weights, and `load` gives its values."""

    @functools.cache
    def weight(name: str, is_buffer: bool) -> Tensor:
        tensor = Tensor.__new__(Tensor if is_buffer else Parameter)
        Tensor.__init__(tensor, stored[name]["shape"], stored[name]["element"], lambda: load(name))
        tensor.stored_name = name
        return tensor

    return _read_graph(fx["graph"], {path: weight(**it) for path, it in fx["weights"].items()})


def _read_graph(written: dict[str, Any], members: dict[str, Any]) -> GraphModule:
    graph = Graph()
    nodes: dict[str, Node] = {}

    def argument(value: Any) -> Any:
        if value == "none":
            return None
        [(kind, held)] = value.items()
        readers: dict[str, Callable[[Any], Any]] = {
            "node": nodes.__getitem__,
            "float": float,
            "object": Symbol,
            "list": lambda items: [argument(item) for item in items],
        }
        return readers[kind](held) if kind in readers else held

    for it in written["nodes"]:
        target = _read_target(it["target"]) if it["op"] == "call_function" else it["target"]
        kwargs = {key: argument(value) for key, value in it["kwargs"]}
        node = graph.create_node(it["op"], target, tuple(map(argument, it["args"])), kwargs, it["name"])
        node.record, node.meta = {key: it[key] for key in _RECORDED}, _meta(it)
        nodes[it["name"]] = node
    subgraphs = {name: _read_graph(it, {}) for name, it in written["subgraphs"].items()}
    return GraphModule(members | subgraphs, graph)


def _read_target(target: str) -> Any:
    module, *names = target.split(".")
    if module == "torch":
        function = Function(module, names[-1])
        function.target = target
        return function
    return functools.reduce(getattr, names, _PYTHON_MODULES.get(module) or getattr(ops, module))


def _meta(node: dict[str, Any]) -> dict[str, Any]:
    meta: dict[str, Any] = {
        "nn_module_stack": {it["path"]: (it["path"], it["class"]) for it in node["modules"]}
    }
    if tensor := node["tensor"]:
        shape = [int(size) if size.isdigit() else size for size in tensor["shape"]]
        meta["val"] = meta["tensor_meta"] = Tensor(shape, tensor["dtype"])
    if source := node["source"]:
        meta["stack_trace"] = (
            f'File "{source["file"]}", line {source["line"]}, in forward\n    {source["code"]}'
        )
    return meta


def result_of(returned: Any, given: GraphModule) -> GraphModule:
    """A pass may give back a module or a graph, or change in place the module that it was given."""
    if isinstance(returned, Graph):
        return GraphModule(given, returned)
    return returned if isinstance(returned, GraphModule) else given


def changed_weights(
    module: GraphModule, before: dict[str, Any], is_changed: Callable[[str, Any], bool]
) -> Iterator[tuple[str, Any, bool]]:
    """For each weight in use that the pass has set: its path, its values, and whether it is a buffer."""
    for path in dict.fromkeys(node.target for node in module.graph.find_nodes(op="get_attr") if node.users):
        tensor = module.fetch(path)
        if not isinstance(tensor, Tensor) or (
            path in before and tensor.loaded is None and tensor.stored_name == before[path]["name"]
        ):
            continue
        if path not in before or is_changed(before[path]["name"], tensor.numpy()):
            yield path, tensor.numpy(), not isinstance(tensor, Parameter)


def write_graph(module: GraphModule) -> dict[str, Any]:
    module.graph.lint()
    subgraphs = {name: write_graph(it) for name, it in module.members.items() if isinstance(it, GraphModule)}
    return {"nodes": [_write_node(node) for node in module.graph.nodes], "subgraphs": subgraphs}


def _write_node(node: Node) -> dict[str, Any]:
    def argument(value: Any) -> Any:
        if value is None:
            return "none"
        if isinstance(value, list | tuple):
            return {"list": [argument(item) for item in value]}
        for kind, name in ((bool, "bool"), (int, "int"), (str, "text")):
            if isinstance(value, kind):
                return {name: value}
        if isinstance(value, float):
            return {"float": float.__repr__(value)}
        if isinstance(value, Node | Symbol):
            return {"node" if isinstance(value, Node) else "object": repr(value)}
        advice = (
            ". Register it on the module, and read it with `graph.get_attr`"
            if isinstance(value, Tensor)
            else ""
        )
        raise TypeError(f"`{node}` has a {type(value).__name__} as an argument{advice}")

    kwargs = [[key, argument(value)] for key, value in node.kwargs.items()]
    written = {"op": node.op, "name": node.name, "target": _write_target(node)}
    return {**node.record, **written, "args": [argument(it) for it in node.args], "kwargs": kwargs}


def _write_target(node: Node) -> str:
    if isinstance(node.target, str):
        return node.target
    if isinstance(node.target, Operator):
        return node.target.target
    module = str(getattr(node.target, "__module__", "")).lstrip("_")
    if module not in _PYTHON_MODULES:
        raise TypeError(f"`{node}` calls {node.target!r}, but a graph here can call only PyTorch's operators")
    return f"{module}.{node.target.__name__}"
