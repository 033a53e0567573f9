import torch

aten = torch.ops.aten


def transform(module: torch.fx.GraphModule) -> torch.fx.GraphModule:
    graph, weights = module.graph, module.state_dict()
    for norm in graph.nodes:
        if norm.target != aten.batch_norm.default:
            continue
        conv = norm.args[0]
        # Any other user still wants the old output.
        if conv.target != aten.conv2d.default or len(conv.users) > 1:
            continue
        scale, bias, mean, variance = (weights[node.target] for node in norm.args[1:5])
        gain = scale / torch.sqrt(variance + norm.args[7])
        has_bias = len(conv.args) > 2 and conv.args[2] is not None
        old_bias = weights[conv.args[2].target] if has_bias else 0
        folded = {
            f"{conv.name}_weight": weights[conv.args[1].target] * gain[:, None, None, None],
            f"{conv.name}_bias": (old_bias - mean) * gain + bias,
        }
        for name, value in folded.items():
            module.register_parameter(name, torch.nn.Parameter(value))
        with graph.inserting_before(conv):
            conv.args = (conv.args[0], *map(graph.get_attr, folded), *conv.args[3:])
        norm.replace_all_uses_with(conv)
    graph.eliminate_dead_code()
    graph.lint()
    module.recompile()
    return module
