import torch

aten = torch.ops.aten


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    """Replaces each ReLU with a leaky one."""
    for node in module.graph.nodes:
        if node.target in (aten.relu.default, aten.relu_.default):
            node.target = aten.leaky_relu.default
            node.args = (node.args[0], 0.01)
    module.recompile()
    return module
