"""`torch.fx.Node`: one step of a graph, which knows what it reads and what reads it."""

from collections.abc import Callable, Iterator
from typing import Any

# The calls that `eliminate_dead_code` keeps although nothing reads them, by how their names start.
_CHECKS = ("_assert", "sym_constrain_range")


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dictionaries, with `change` applied to all that they hold."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map_leaves(item, change) for item in value)
    if isinstance(value, dict):
        return {key: map_leaves(item, change) for key, item in value.items()}
    return change(value)


def leaves(value: Any) -> Iterator[Any]:
    found: list[Any] = []
    map_leaves(value, found.append)
    return iter(found)


def map_arg(value: Any, change: Callable[["Node"], Any]) -> Any:
    return map_leaves(value, lambda leaf: change(leaf) if isinstance(leaf, Node) else leaf)


class Node:
    def __init__(self, graph: Any, name: str, op: str, target: Any, args: Any, kwargs: Any) -> None:
        self.graph, self.name, self.op, self.target = graph, name, op, target
        self.users: dict[Node, None] = {}
        self.meta: dict[str, Any] = {}
        self.type: Any = None
        self.prev = self.next = self
        self.is_erased = False
        # What the lab knows of the node besides, which goes back to it as it came.
        self.record: dict[str, Any] = {}
        self.all_input_nodes: list[Node] = []
        self._set_arguments(args, kwargs)

    def _set_arguments(self, args: Any, kwargs: Any) -> None:
        self._args, self._kwargs = map_arg((tuple(args), dict(kwargs)), lambda node: node)
        for source in self.all_input_nodes:
            del source.users[self]
        read = (it for it in leaves((self._args, self._kwargs)) if isinstance(it, Node))
        self.all_input_nodes = list(dict.fromkeys(read))
        for source in self.all_input_nodes:
            source.users[self] = None

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(self._args)

    @args.setter
    def args(self, args: tuple[Any, ...]) -> None:
        self._set_arguments(args, self._kwargs)

    @property
    def kwargs(self) -> dict[str, Any]:
        return _Frozen(self._kwargs)

    @kwargs.setter
    def kwargs(self, kwargs: dict[str, Any]) -> None:
        self._set_arguments(self._args, kwargs)

    @property
    def stack_trace(self) -> str | None:
        return self.meta.get("stack_trace")

    def update_arg(self, index: int, arg: Any) -> None:
        args = list(self.args)
        args[index] = arg
        self.args = tuple(args)

    def insert_arg(self, index: int, arg: Any) -> None:
        self.args = (*self.args[:index], arg, *self.args[index:])

    def update_kwarg(self, key: str, arg: Any) -> None:
        self.kwargs = {**self.kwargs, key: arg}

    def replace_input_with(self, old_input: "Node", new_input: "Node") -> None:
        self._set_arguments(
            *map_arg((self._args, self._kwargs), lambda it: new_input if it is old_input else it)
        )

    def replace_all_uses_with(
        self,
        replace_with: "Node",
        delete_user_cb: Callable[["Node"], bool] | None = None,
        *,
        propagate_meta: bool = False,
    ) -> list["Node"]:
        """As in PyTorch, that includes `replace_with` itself, unless `delete_user_cb` spares it."""
        if propagate_meta:
            replace_with.meta.update(self.meta)
        changed = [user for user in self.users if not delete_user_cb or delete_user_cb(user)]
        for user in changed:
            user.replace_input_with(self, replace_with)
        return changed

    def prepend(self, node: "Node") -> None:
        """Moves `node` to just before this one."""
        if node is not self:
            node.unlink()
            node.prev, node.next = self.prev, self
            self.prev.next = self.prev = node

    def append(self, node: "Node") -> None:
        """Moves `node` to just after this one."""
        self.next.prepend(node)

    def unlink(self) -> None:
        """Takes it out of the graph's order. It keeps its own links, so a loop that is at it goes on."""
        self.prev.next, self.next.prev = self.next, self.prev

    def is_impure(self) -> bool:
        name = getattr(self.target, "__name__", str(self.target)).split(".")[0]
        works_in_place = name.endswith("_") and not name.endswith("__") and name not in ("and_", "or_")
        is_call = self.op.startswith("call_")
        return self.op in ("placeholder", "output") or (
            is_call and (works_in_place or name.startswith(_CHECKS))
        )

    def format_node(self) -> str:
        head = f"%{self.name} : [num_users={len(self.users)}] = {self.op}[target={self.target}]"
        return f"{head}(args = {self.args}, kwargs = {self.kwargs})"

    def __repr__(self) -> str:
        return self.name


class _Frozen(dict[str, Any]):
    def __setitem__(self, key: str, value: Any) -> None:
        raise TypeError("a node's kwargs cannot be changed in place. Use `node.update_kwarg`")
