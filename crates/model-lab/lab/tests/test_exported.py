"""Exported programs from the command line, with onnxruntime as the judge of what is written.

With `CYCLELAB_TORCH` naming a Python that has `torch` and `transformers`, each pass also runs there.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

HERE = Path(__file__).parent
EXPORTED, EXERCISES = HERE / "exported", HERE.parent / "exercises"
CYCLELAB = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[3] / "target")) / "debug/cyclelab"
PASSES = [
    (EXERCISES / "gelu_solution.py", "resnet"),
    (EXERCISES / "gelu_transformer.py", "resnet"),
    (EXERCISES / "pass_solution.py", "resnet"),
    (EXERCISES / "example.py", "resnet"),
    (HERE / "passes/every_call.py", "llama"),
]


def run(*arguments):
    line = [CYCLELAB, "graph", *arguments, "--python", sys.executable]
    return subprocess.run(line, capture_output=True, text=True)


def outputs_of(path, name, rows=slice(None)):
    onnx.checker.check_model(path, full_check=True)
    samples = {key: it[rows] for key, it in np.load(EXPORTED / f"{name}.npz").items()}
    return onnxruntime.InferenceSession(path).run(None, samples)


def operators(report):
    return [it["op"] for it in report["operations"]]


def write_pass(folder, body):
    path = folder / "mine.py"
    path.write_text(
        f"import torch\naten = torch.ops.aten\n\ndef transform(gm):\n    graph = gm.graph\n{body}"
    )
    return path


@pytest.mark.parametrize("name", sorted(it.stem for it in EXPORTED.glob("*.json")))
def test_the_onnx_file_gives_what_pytorch_gave(graph, tmp_path, name):
    graph(EXPORTED / f"{name}.pt2", "--out", tmp_path / "out.onnx")
    expected = json.loads((EXPORTED / f"{name}.json").read_text())["outputs"]
    for ours, theirs in zip(outputs_of(tmp_path / "out.onnx", name, slice(3)), expected, strict=True):
        np.testing.assert_allclose(ours.ravel().astype(float), theirs, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("model", ["digits-cnn.pt2", "digits-cnn"])
def test_the_exercises_passes_work_on_either_kind_of_model_one_after_another(graph, model):
    report = graph(
        model, "--pass", EXERCISES / "pass_solution.py", "--pass", EXERCISES / "gelu_transformer.py"
    )
    assert [it["keeps_function"] for it in report["passes"]] == [True, False]
    left = " ".join(operators(report)).lower()
    assert (left.count("gelu"), left.count("conv"), left.count("relu"), left.count("norm")) == (6, 6, 0, 0)
    assert (report["fx"] is not None) == model.endswith(".pt2")


def test_a_pass_for_fx_can_follow_any_step_and_the_older_api_still_works(graph):
    steps = [HERE / "passes/fold_onnx_nodes.py", "prune-channels", EXERCISES / "gelu_solution.py"]
    report = graph("digits-cnn.pt2", *(word for step in steps for word in ("--pass", step)))
    assert report["passes"][0]["keeps_function"]
    assert set(operators(report)) == {"Conv", "Gelu", "Add", "GlobalAveragePool", "Flatten", "Gemm"}


@pytest.mark.parametrize(
    "model", [EXPORTED / "llama.pt2", EXPORTED / "bert-decomposed.pt2", "digits-transformer"]
)
def test_a_pass_that_uses_every_call_keeps_the_function(graph, model):
    assert graph(model, "--pass", HERE / "passes/every_call.py")["passes"][0]["keeps_function"]


RELU = "    relu = graph.find_nodes(op='call_function', target=aten.relu.default)[0]\n"
AFTER = RELU + "    graph.inserting_after(relu)\n    new = graph.call_function(aten.neg.default, (relu,))\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (RELU + "    graph.erase_node(relu)", "`relu` cannot be erased while it has users"),
        (AFTER + "    relu.replace_all_uses_with(new)", "`neg_default` reads itself"),
        (AFTER + "    graph.call_function(aten.neg.default, (new,))", "before that is defined"),
        (RELU + "    relu.target = aten.lgamma.default", "the lab lacks the operator `aten.lgamma.default`"),
        (RELU + "    relu.target = print", "can call only PyTorch's operators"),
        (RELU + "    relu.args = (torch.ones(2),)", "read it with `graph.get_attr`"),
        ("    graph.get_attr('nothing')", "no weight or submodule `nothing`"),
        ("    torch.fx.symbolic_trace(gm)", "has no `torch.fx.symbolic_trace`"),
        ("    graph.output_node().args = ((),)", "has 0 outputs, where the model has 1"),
    ],
)
def test_a_mistake_in_a_pass_is_named(graph, tmp_path, body, message):
    assert message in graph("digits-cnn.pt2", "--pass", write_pass(tmp_path, body), status=1)["error"]


def repacked(folder, change):
    """The smallest program, with each file's bytes as `change` gives them. `None` leaves a file out."""
    with zipfile.ZipFile(EXPORTED / "resnet.pt2") as old, zipfile.ZipFile(folder / "changed.pt2", "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)
    return folder / "changed.pt2"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, data: data.replace(b'"use_pickle": false', b'"use_pickle": true'), "unpickles nothing"),
        (lambda name, data: None if "_config" in name else data, "PyTorch 2.9 or later"),
        (lambda name, data: b"" if "/weight_" in name else data, "meta device"),
        (lambda name, data: data[:-4] if "/weight_" in name else data, "does not fit its data"),
    ],
)
def test_a_program_whose_weights_cannot_be_read_still_shows(graph, tmp_path, change, message):
    report = graph(repacked(tmp_path, change), status=2)
    assert message in report["error"]
    assert report["parameters"] == json.loads((EXPORTED / "resnet.json").read_text())["parameters"]


def test_the_table_has_pytorchs_columns():
    lines = run("digits-cnn.pt2", "--table").stdout.splitlines()
    assert lines[0].split() == ["opcode", "name", "target", "args", "kwargs"]
    assert lines[-1].split() == ["output", "output", "output", "((linear,),)", "{}"]


@pytest.mark.skipif("CYCLELAB_TORCH" not in os.environ, reason="it needs PyTorch")
@pytest.mark.parametrize(("script", "name"), PASSES, ids=lambda it: getattr(it, "stem", it))
def test_a_pass_does_the_same_in_pytorch(tmp_path, script, name):
    program, samples = EXPORTED / f"{name}.pt2", EXPORTED / f"{name}.npz"
    line = [
        os.environ["CYCLELAB_TORCH"],
        HERE / "in_pytorch.py",
        script,
        program,
        samples,
        tmp_path / "out.npz",
    ]
    theirs = subprocess.run(line, capture_output=True, text=True)
    ours = run(program, "--pass", script, "--out", tmp_path / "out.onnx")
    assert (ours.returncode, theirs.returncode) == (0, 0), ours.stderr + theirs.stderr
    assert ours.stderr.splitlines() == theirs.stdout.splitlines()
    expected = np.load(tmp_path / "out.npz").values()
    for got, wanted in zip(outputs_of(tmp_path / "out.onnx", name), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)
