"""Exports the models of `models.py`, each with what PyTorch says of it.

    python write.py FOLDER [--full-size]

For each there is `NAME.pt2`; `NAME.npz`, with inputs of other sizes than it was exported with; and
`NAME.json`, with PyTorch's outputs for those, its counts, and its nodes.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import torch
from models import COMMITTED, FULL_SIZE, Lacking
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

sys.path.append(str(Path(__file__).parents[2] / "models"))
from export import save

ROWS, LENGTH = 3, 7


def export(model, example):
    dynamic = torch.export.Dim.DYNAMIC
    shapes = {name: {0: dynamic} | ({1: dynamic} if it.ndim == 2 else {}) for name, it in example.items()}
    return torch.export.export(model, (), example, dynamic_shapes=shapes)


def write(program, model, inputs, path, has_own_source):
    # The source lines of other people's models are theirs.
    for module in program.graph_module.modules():
        for node in module.graph.nodes if not has_own_source else []:
            node.meta.pop("stack_trace", None)
    save(program, path.with_suffix(".pt2"))
    # The counter has no formula for the CPU's fused attention, nor for the fused encoder layer.
    torch.backends.mha.set_fastpath_enabled(False)
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        outputs = tree_leaves(model(**inputs))
    # The lab holds out the second half of the rows.
    np.savez(path.with_suffix(".npz"), **{name: torch.cat([it, it]).numpy() for name, it in inputs.items()})
    # Loading adds a `getitem` for each result that nothing reads, which the program did not have.
    nodes = [
        it for it in torch.export.load(path.with_suffix(".pt2")).graph.nodes if "_unused_" not in it.name
    ]
    rows = (f"{it.op} {it.name} {it.target} {it.args} {it.kwargs}" for it in nodes)
    facts = {
        "parameters": sum(it.numel() for it in model.parameters()),
        "product_flops": counter.get_total_flops(),
        "outputs": [[float(f"{it:.7g}") for it in output.flatten().float().tolist()] for output in outputs],
        "nodes": [re.sub(r"<function (\w+) at \w+>", r"torch.\1", row) for row in rows],
    }
    path.with_suffix(".json").write_text(json.dumps(facts, separators=(",", ":")) + "\n")


def main(folder, models):
    for name, (make, inputs) in models.items():
        torch.manual_seed(0)
        model = make().eval()
        for norm in model.modules():
            if isinstance(norm, torch.nn.BatchNorm2d):
                norm.running_mean.normal_(0, 0.2)
                norm.running_var.uniform_(0.5, 1.5)
        program, fed = export(model, inputs(4, 9)), inputs(ROWS, LENGTH)
        is_own = type(model).__module__ == "models"
        write(program, model, fed, folder / name, is_own)
        if name != "gpt2-small":
            write(program.run_decompositions(), model, fed, folder / f"{name}-decomposed", is_own)
    save(torch.export.export(Lacking().eval(), (torch.randn(2, 8),)), folder / "lacking.pt2")


if __name__ == "__main__":
    main(Path(sys.argv[1]), FULL_SIZE if "--full-size" in sys.argv else COMMITTED)
