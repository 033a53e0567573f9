"""`torch.fx.Graph`: nodes in order, and the ways to add, remove and check them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from .node import Node, map_arg

_OPCODES = ("placeholder", "get_attr", "call_function", "call_method", "output")


class _Nodes:
    """The nodes as they are at each moment, so that a loop over them may add and erase some."""

    def __init__(self, root: Node) -> None:
        self._root = root

    def _walk(self, direction: str) -> Iterator[Node]:
        node = getattr(self._root, direction)
        while node is not self._root:
            if not node.is_erased:
                yield node
            node = getattr(node, direction)

    def __iter__(self) -> Iterator[Node]:
        return self._walk("next")

    def __reversed__(self) -> Iterator[Node]:
        return self._walk("prev")

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _InsertPoint:
    """It takes effect at once, and in a `with` it lasts to the end of the block."""

    def __init__(self, graph: "Graph", insert: Callable[[Node], None]) -> None:
        self._graph, self._before, graph.insert = graph, graph.insert, insert

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._graph.insert = self._before


class Graph:
    def __init__(self, owning_module: Any = None) -> None:
        self.owning_module = owning_module
        self._root = Node(self, "", "root", "", (), {})
        self._names: dict[str, int] = {}
        self.nodes = _Nodes(self._root)
        self.insert: Callable[[Node], None] = self._root.prepend

    def _fresh(self, wanted: str) -> str:
        name = stem = re.sub(r"\W", "_", wanted) or "_unnamed"
        while name in self._names:
            self._names[stem] += 1
            name = f"{stem}_{self._names[stem]}"
        self._names[name] = 0
        return name

    def create_node(
        self,
        op: str,
        target: Any,
        args: Any = None,
        kwargs: Any = None,
        name: str | None = None,
        type_expr: Any = None,
    ) -> Node:
        if op not in _OPCODES:
            raise ValueError(f"an exported graph has no `{op}` nodes. Call an operator of `torch.ops.aten`")
        if not isinstance(args, tuple | None):
            raise TypeError("a node's args must be a tuple, such as `(x,)`")
        node = Node(
            self,
            self._fresh(name or getattr(target, "__name__", str(target))),
            op,
            target,
            args or (),
            kwargs or {},
        )
        self.insert(node)
        return node

    def placeholder(self, name: str) -> Node:
        return self.create_node("placeholder", name)

    def get_attr(self, qualified_name: str) -> Node:
        return self.create_node("get_attr", qualified_name)

    def call_function(
        self, the_function: Any, args: Any = None, kwargs: Any = None, name: str | None = None
    ) -> Node:
        return self.create_node("call_function", the_function, args, kwargs, name)

    def call_method(self, method_name: str, args: Any = None, kwargs: Any = None) -> Node:
        return self.create_node("call_method", method_name, args, kwargs)

    def call_module(self, module_name: str, args: Any = None, kwargs: Any = None) -> Node:
        return self.create_node("call_module", module_name, args, kwargs)

    def output(self, result: Any) -> Node:
        return self.create_node("output", "output", (result,))

    def node_copy(self, node: Node, arg_transform: Callable[[Node], Any] = lambda it: it) -> Node:
        args, kwargs = map_arg((node.args, node.kwargs), arg_transform)
        copy = self.create_node(node.op, node.target, args, kwargs, node.name)
        copy.meta, copy.record = dict(node.meta), node.record
        return copy

    def inserting_before(self, n: Node | None = None) -> _InsertPoint:
        return self.inserting_after(self._root) if n is None else _InsertPoint(self, n.prepend)

    def inserting_after(self, n: Node | None = None) -> _InsertPoint:
        """As in PyTorch, each new node goes right after `n`, and so before the one that was added last."""
        return self.inserting_before(self._root) if n is None else _InsertPoint(self, n.append)

    def erase_node(self, to_erase: Node) -> None:
        if to_erase.users:
            raise RuntimeError(f"`{to_erase}` cannot be erased while it has users: {list(to_erase.users)}")
        if not to_erase.is_erased:
            to_erase.unlink()
            to_erase.is_erased = True
            to_erase.args, to_erase.kwargs = map_arg((to_erase.args, to_erase.kwargs), lambda _: None)

    def find_nodes(self, *, op: str, target: Any = None, sort: bool = True) -> list[Node]:
        return [node for node in self.nodes if node.op == op and target in (None, node.target)]

    def output_node(self) -> Node:
        return self.find_nodes(op="output")[-1]

    def eliminate_dead_code(self, is_impure_node: Callable[[Node], bool] | None = None) -> bool:
        self.lint()
        before = len(self.nodes)
        for node in reversed(self.nodes):
            if not node.users and not (is_impure_node or Node.is_impure)(node):
                self.erase_node(node)
        return len(self.nodes) < before

    def lint(self) -> None:
        """Checks that each node comes after all that it reads, and that each `get_attr` finds its target."""
        defined: set[Node] = set()
        for node in self.nodes:
            for source in node.all_input_nodes:
                if source is node:
                    raise RuntimeError(
                        f"`{node}` reads itself. `replace_all_uses_with` changes the new node too, "
                        "unless it is given `delete_user_cb=lambda user: user is not new`"
                    )
                if source not in defined:
                    raise RuntimeError(
                        f"`{node}` reads `{source}` before that is defined. `inserting_after` puts each new "
                        "node before the last one, so add several with `inserting_before`"
                    )
            if node.op == "call_function" and not callable(node.target):
                raise TypeError(f"the target of `{node}` is {node.target!r}, which cannot be called")
            if node.op == "get_attr" and self.owning_module:
                self.owning_module.fetch(node.target)
            defined.add(node)

    def print_tabular(self) -> None:
        rows = [["opcode", "name", "target", "args", "kwargs"]]
        rows += [[it.op, it.name, str(it.target), str(it.args), str(it.kwargs)] for it in self.nodes]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        for row in rows:
            print("  ".join(map(str.ljust, row, widths)).rstrip())

    def __str__(self) -> str:
        return "\n    ".join(["graph():", *(node.format_node() for node in self.nodes)])
