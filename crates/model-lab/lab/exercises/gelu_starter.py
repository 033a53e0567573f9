import torch

aten = torch.ops.aten


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    graph = module.graph
    for node in graph.nodes:
        if node.op == "call_function" and node.target == aten.relu.default:
            print(node.name, node.args, list(node.users), node.meta["val"].shape)
            # Inside `with graph.inserting_after(node):`, add a call of aten.gelu.default.
            # Then use node.replace_all_uses_with and graph.erase_node to take the ReLU out.
    graph.lint()
    module.recompile()
    return module
