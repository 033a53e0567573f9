import torch

aten = torch.ops.aten


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    graph = module.graph
    for node in graph.nodes:
        # `nn.ReLU(inplace=True)` is exported as `relu_`.
        if node.op == "call_function" and node.target in (aten.relu.default, aten.relu_.default):
            with graph.inserting_after(node):
                gelu = graph.call_function(aten.gelu.default, node.args)
            node.replace_all_uses_with(gelu)
            graph.erase_node(node)
    graph.lint()
    module.recompile()
    return module
