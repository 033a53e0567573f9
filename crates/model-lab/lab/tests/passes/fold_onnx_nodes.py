import numpy as np
from cyclelab_graph import Graph


def transform(graph: Graph) -> None:
    for norm in graph.nodes:
        conv = graph.producer(norm.inputs[0])
        if norm.op != "BatchNormalization" or not conv or conv.op != "Conv":
            continue
        # Any other reader still wants the old output.
        if len(graph.consumers(conv.outputs[0])) > 1:
            continue
        scale, bias, mean, variance = (graph.weights[name] for name in norm.inputs[1:])
        gain = scale / np.sqrt(variance + norm.attributes.get("epsilon", 1e-5))
        old_bias = graph.weights[conv.inputs[2]] if conv.inputs[2:] else 0
        filters = graph.weights[conv.inputs[1]] * gain[:, None, None, None]
        conv.inputs[1:] = [
            graph.add_weight(filters),
            graph.add_weight((old_bias - mean) * gain + bias),
        ]
        graph.replace(norm.outputs[0], conv.outputs[0])
        graph.remove(norm)
