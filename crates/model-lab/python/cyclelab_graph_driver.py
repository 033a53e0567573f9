"""Runs a person's pass over a model's graph."""

import ast
import base64
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cyclelab_runner.job import Job

# Names that only a pass for `torch.fx` has a use for.
_FX_WORDS = {
    *(
        "fx",
        "aten",
        "call_function",
        "get_attr",
        "erase_node",
        "replace_all_uses_with",
        "eliminate_dead_code",
    ),
    *("print_tabular", "recompile", "named_parameters"),
}


class NoPass(BaseException):
    pass


def run(job: Job) -> None:
    """The job's argument is the folder that has the graph's description and its weights."""
    from cyclelab_graph import Graph, Weights

    folder = job.workspace.path(job.arguments)
    description = json.loads(Path(folder, "graph.json").read_text(encoding="utf-8"))
    stored = description["weights"]

    def load(name: str) -> Any:
        import numpy as np

        shape, element, offset = (stored[name][key] for key in ("shape", "element", "offset"))
        count = int(np.prod(shape, dtype=np.int64))
        return np.fromfile(Path(folder, "weights.bin"), element, count, offset=offset).reshape(shape)

    def is_changed(name: str, array: Any) -> bool:
        if name not in stored:
            return True
        old = load(name)
        return bool((old.dtype, old.shape, old.tobytes()) != (array.dtype, array.shape, array.tobytes()))

    if _is_for_fx(Path(job.workspace.entry)):
        from cyclelab_torch import exchange, standing_in

        job.workspace.enter_context(standing_in())
        module = exchange.read_module(description["fx"], stored, load)
        module = exchange.result_of(_load_transform(job)(module), module)
        changed = exchange.changed_weights(module, description["fx"]["weights"], is_changed)
        weights = {path: {**_encoded(array), "is_buffer": is_buffer} for path, array, is_buffer in changed}
        job.programs.append(json.dumps({"fx": exchange.write_graph(module), "weights": weights}))
        return

    graph = Graph(description, Weights(list(stored), load))
    _load_transform(job)(graph)
    weights = {name: _encoded(it) for name, it in graph.weights.loaded.items() if is_changed(name, it)}
    job.programs.append(json.dumps({"nodes": [_plain(node) for node in graph.nodes], "weights": weights}))


def _is_for_fx(entry: Path) -> bool:
    """Whether a pass is written against `torch.fx`. Importing `torch` does not say so, since a pass over the
    lab's own graph may do its arithmetic in the real PyTorch."""
    tree, words = ast.parse(entry.read_bytes(), str(entry)), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            words.add(node.attr)
        elif isinstance(node, ast.alias):
            words.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            words.update((node.module or "").split("."))
        elif isinstance(node, ast.Constant):
            words.add(str(node.value))
    return bool(words & _FX_WORDS) or _reads_graph_of_argument(tree)


def _reads_graph_of_argument(tree: ast.Module) -> bool:
    """Whether `transform` takes the `.graph` of what it is given, as it would of a graph module."""
    transforms = [it for it in tree.body if isinstance(it, ast.FunctionDef) and it.name == "transform"]
    wanted = {f"{argument.arg}.graph" for it in transforms for argument in it.args.args[:1]}
    reads = (node for it in transforms for node in ast.walk(it) if isinstance(node, ast.Attribute))
    return any(ast.unparse(node) in wanted for node in reads)


def _load_transform(job: Job) -> Callable[[Any], Any]:
    transform: Callable[[Any], Any] | None = getattr(
        job.workspace.load_entry("graph_pass"), "transform", None
    )
    if not callable(transform):
        raise NoPass
    return transform


def _encoded(array: Any) -> dict[str, Any]:
    return {
        "element": array.dtype.name,
        "shape": array.shape,
        "base64": base64.b64encode(array.tobytes()).decode(),
    }


def _plain(node: Any) -> dict[str, Any]:
    def setting(name: str, value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        items = value if isinstance(value, list | tuple) else [value]
        if not isinstance(value, str) and not all(isinstance(item, int | float) for item in items):
            raise TypeError(f"the attribute {name} of {node.name} is not a number, text or a list of numbers")
        return int(value) if isinstance(value, bool) else value

    for names in node.inputs, node.outputs:
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise TypeError(f"the inputs and outputs of {node.name} must be lists of names")
    return {**vars(node), "attributes": {name: setting(name, it) for name, it in node.attributes.items()}}
