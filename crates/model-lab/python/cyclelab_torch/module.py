"""`torch.fx.GraphModule`: a graph, and the weights that its `get_attr` nodes read."""

from collections.abc import Iterator
from typing import Any

from .graph import Graph
from .tensor import Parameter, Tensor


class Module:
    """The members whose paths start with `prefix`. A model's modules all share one dictionary of members."""

    members: dict[str, Any]
    _prefix: str

    def __init__(self, members: dict[str, Any] | None = None, prefix: str = "") -> None:
        vars(self).update(members={} if members is None else members, _prefix=prefix)

    def fetch(self, path: str) -> Any:
        """The weight, subgraph or module at a dotted path."""
        whole = self._prefix + path
        if whole in self.members:
            return self.members[whole]
        if not any(known.startswith(f"{whole}.") for known in self.members):
            raise AttributeError(f"the module has no weight or submodule `{whole}`")
        return Module(self.members, f"{whole}.")

    get_parameter = get_buffer = fetch

    def __getattr__(self, name: str) -> Any:
        return self.fetch(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(value, Tensor | None):
            raise TypeError(
                f"`{name}` is a {type(value).__name__}, but a pass here can only add tensors to a module"
            )
        self.members[self._prefix + name] = value

    def __delattr__(self, name: str) -> None:
        del self.members[self._prefix + name]

    def get_submodule(self, path: str) -> Any:
        return self.fetch(path) if path else self

    def register_buffer(self, name: str, tensor: Tensor, persistent: bool = True) -> None:
        if "." in name:
            raise KeyError(f"the name of a weight cannot have a dot in it, as `{name}` has")
        setattr(self, name, tensor)

    def register_parameter(self, name: str, param: Parameter) -> None:
        if not isinstance(param, Parameter):
            raise TypeError(f"`{name}` must be a `torch.nn.Parameter`")
        self.register_buffer(name, param)

    def state_dict(self) -> dict[str, Tensor]:
        own = ((path, it) for path, it in self.members.items() if path.startswith(self._prefix))
        return {path.removeprefix(self._prefix): it for path, it in own if isinstance(it, Tensor)}

    def named_parameters(self) -> Iterator[tuple[str, Tensor]]:
        paths = {id(it): path for path, it in reversed(self.state_dict().items())}
        return (
            (path, it)
            for path, it in self.state_dict().items()
            if isinstance(it, Parameter) and paths[id(it)] == path
        )

    def named_buffers(self) -> Iterator[tuple[str, Tensor]]:
        return ((path, it) for path, it in self.state_dict().items() if not isinstance(it, Parameter))

    def parameters(self) -> Iterator[Tensor]:
        return (it for _, it in self.named_parameters())

    def eval(self) -> "Module":
        return self


class GraphModule(Module):
    graph: Graph
    meta: dict[str, Any]

    def __init__(self, root: Module | dict[str, Any], graph: Graph) -> None:
        super().__init__(dict(root.members if isinstance(root, Module) else root))
        vars(self)["meta"] = {}
        self.graph = graph

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "graph":
            vars(self)[name], value.owning_module = value, self
        else:
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        # A pass may take what it is given for the graph itself, and ask that for `nodes`.
        is_the_graphs = name not in self.members and not name.startswith("_") and hasattr(self.graph, name)
        return getattr(self.graph, name) if is_the_graphs else self.fetch(name)

    def recompile(self) -> None:
        """The lab translates the graph when the pass has ended, so there is nothing to do yet."""

    def delete_all_unused_submodules(self) -> None:
        """The lab drops the weights that nothing reads when the pass has ended."""

    def print_readable(self) -> None:
        print(self.graph)
