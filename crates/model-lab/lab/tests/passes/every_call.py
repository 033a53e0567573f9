"""Uses the whole of the API on any graph, prints what it sees, and leaves the function as it was."""

import operator

import torch
import torch.nn.functional as F
from torch import fx

aten = torch.ops.aten


class Doubled(fx.Transformer):
    def call_function(self, target, args, kwargs):
        result = super().call_function(target, args, kwargs)
        return aten.div.Tensor(result + result, 2) if target is aten.linear.default else result


def transform(gm):
    graph = gm.graph
    for node in graph.nodes:
        if node.op == "call_function" and isinstance(node.target, torch._ops.OpOverload):
            value = node.meta.get("val")
            shape = [str(it) for it in value.shape] if isinstance(value, torch.Tensor) else None
            print(node.name, node.target.name(), len(node.args), sorted(map(str, node.users)), shape)
        elif node.target is operator.getitem:
            print(node.name, node.args)
    for linear in graph.find_nodes(op="call_function", target=aten.linear.default):
        weight = operator.attrgetter(linear.args[1].target)(gm)
        print(tuple(weight.shape), weight.dtype, f"{weight.abs().sum().item():.2f}")
        gm.register_buffer(f"{linear.name}_negated", -weight.detach().clone())
        with graph.inserting_before(linear):
            negated = graph.get_attr(f"{linear.name}_negated")
            linear.update_arg(1, graph.call_method("neg", (negated,)))
            graph.call_function(F.gelu, (negated,), {"approximate": "tanh"})
        with graph.inserting_after(linear):
            copy = graph.call_function(torch.clone, (linear,))
        linear.replace_all_uses_with(copy, delete_user_cb=lambda user, copy=copy: user is not copy)
    print(graph.eliminate_dead_code())
    graph.lint()
    gm.recompile()
    return Doubled(gm).transform()
