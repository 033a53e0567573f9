import torch

aten = torch.ops.aten


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    graph, weights = module.graph, module.state_dict()
    for norm in graph.nodes:
        if norm.target != aten.batch_norm.default:
            continue
        conv = norm.args[0]
        if conv.target != aten.conv2d.default:
            continue
        # Each weight is a `get_attr` node. Filters are outputs x inputs x height x width.
        filters = weights[conv.args[1].target]
        scale, bias, mean, variance = (weights[node.target] for node in norm.args[1:5])
        epsilon = norm.args[7]
        print(conv.name, filters.shape, scale.shape, bias.shape, mean.shape, variance.shape, epsilon)
        # Add new filters and a bias with module.register_parameter, and read them with graph.get_attr.
        # Give those to the convolution, and use norm.replace_all_uses_with to pass the batch norm by.
    graph.eliminate_dead_code()
    graph.lint()
    module.recompile()
    return module
