"""The lab, through `cyclelab graph`, against the onnx package and onnxruntime."""

import math
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

LAB = Path(__file__).parents[1]
CNN, TRANSFORMER = LAB / "models/digits-cnn.onnx", LAB / "models/digits-transformer.onnx"
DIGITS = np.load(LAB / "models/digits.npz")


def session(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def feed(path, size=2):
    rng = np.random.default_rng(5)

    def value(it):
        shape = [dim if isinstance(dim, int) else size for dim in it.shape]
        if "int" not in it.type:
            return rng.random(shape, np.float32)
        return (
            rng.integers(0, 100, shape)
            if it.name.endswith("ids") and "type" not in it.name
            else np.ones(shape, int)
        )

    return {it.name: value(it) for it in session(path).get_inputs()}


def run(path, inputs):
    onnx.checker.check_model(path, full_check=True)
    return session(path).run(None, inputs)


def accuracy(path):
    [scores] = run(path, {"image": DIGITS["image"][600:]})
    return 100 * (scores.argmax(1) == DIGITS["labels"][600:]).mean()


def weight_bytes(path):
    return sum(onnx.numpy_helper.to_array(it).nbytes for it in onnx.load(path).graph.initializer)


def cosine(a, b):
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())


def test_counts_agree_with_onnx_and_with_arithmetic(graph, model):
    proto = onnx.load(model)
    found = graph(model, *(f"--dim={name}=2" for name in graph(model)["dims"]))
    assert found["parameters"] == sum(math.prod(it.dims) for it in proto.graph.initializer)
    assert found["nodes"] == len(proto.graph.node)

    # The shapes are those that onnxruntime really computes.
    products = [
        (node, it)
        for node, it in zip(proto.graph.node, found["operations"], strict=True)
        if node.op_type in ("Conv", "MatMul", "Gemm")
    ]
    shapes = {it.name: it.dims for it in proto.graph.initializer}
    names = list({name for node, _ in products for name in (*node.input[:2], node.output[0])} - set(shapes))
    del proto.graph.output[:]
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    values = session(proto.SerializeToString()).run(names, feed(model))
    shapes.update((name, value.shape) for name, value in zip(names, values, strict=True))
    for node, operation in products:
        each = math.prod(shapes[node.input[1]][1:]) if node.op_type == "Conv" else shapes[node.input[0]][-1]
        assert operation["flops"] == 2 * math.prod(shapes[node.output[0]]) * each, operation


@pytest.mark.parametrize("name", ["fuse-conv-bn-relu", "fold-constants", "remove-dead-nodes"])
def test_a_pass_keeps_the_function(graph, model, name, tmp_path):
    [step] = graph(model, "--pass", name, "--out", tmp_path / "out.onnx")["passes"]
    inputs = feed(model)
    for old, new in zip(run(model, inputs), run(tmp_path / "out.onnx", inputs), strict=True):
        assert np.abs(old - new).max() < 1e-4
    assert step["keeps_function"]


def test_gelu_is_the_real_one(graph, built, tmp_path):
    for path in built("depthwise"), CNN:
        [step] = graph(path, "--pass", "relu-to-gelu", "--out", tmp_path / "out.onnx")["passes"]
        wanted = onnx.version_converter.convert_version(onnx.load(path), 20)
        for node in wanted.graph.node:
            node.op_type = node.op_type.replace("Relu", "Gelu")
        [got], [expected] = (
            run(tmp_path / "out.onnx", feed(path)),
            session(wanted.SerializeToString()).run(None, feed(path)),
        )
        assert np.abs(got - expected).max() < 1e-4
        assert not step["keeps_function"]


def test_a_whole_pipeline_writes_a_model_that_runs(graph, model, tmp_path):
    steps = ["fuse-conv-bn-relu", "relu-to-gelu", "prune-channels", "quantize-int8=percentile"]
    graph(model, *(f"--pass={step}" for step in steps), "--versions", tmp_path / "kept")
    inputs = feed(model)
    outputs = [run(path, inputs) for path in sorted(tmp_path.glob("kept/*.onnx"))]
    assert [[it.shape for it in each] for each in outputs] == 4 * [[it.shape for it in run(model, inputs)]]
    sizes = [weight_bytes(path) for path in sorted(tmp_path.glob("kept/*.onnx"))]
    assert sizes[1] > sizes[2] > sizes[3]


def test_fusing_leaves_one_operation_of_standard_nodes(graph, tmp_path):
    found = graph(CNN, "--pass", "fuse-conv-bn-relu", "--out", tmp_path / "out.onnx")
    assert [it["op"] for it in found["operations"][:5]] == ["Conv+Relu", "Conv+Relu", "Conv", "Add", "Relu"]
    assert [it.op_type for it in onnx.load(tmp_path / "out.onnx").graph.node[:4]] == ["Conv", "Relu"] * 2
    # The image, 32 filters of 9 weights with a bias each, and the result. Nothing is stored in between.
    assert found["operations"][0]["bytes"] == 4 * (64 + 32 * 10 + 32 * 64)
    assert graph(tmp_path / "out.onnx")["operations"] == found["operations"]


@pytest.mark.parametrize("options", ["min-max,per-channel", "min-max,per-tensor", "percentile,per-channel"])
@pytest.mark.parametrize("path", [CNN, TRANSFORMER], ids=["cnn", "transformer"])
def test_int8_is_small_and_accurate(graph, path, options, tmp_path):
    out = tmp_path / "out.onnx"
    [step] = graph(path, "--pass", f"quantize-int8={options}", "--out", out)["passes"]
    assert accuracy(path) >= 95
    assert step["before"]["quality"]["accuracy"] == pytest.approx(accuracy(path))
    assert step["after"]["quality"]["accuracy"] == pytest.approx(accuracy(out), abs=0.4)
    assert accuracy(path) - accuracy(out) < 1
    assert all(0 < layer["weights"] < 5 and 0 < layer["output"] < 15 for layer in step["layers"])


@pytest.mark.parametrize("name", ["depthwise", "shared", "tokens"])
def test_int8_stays_close_on_odd_layers(graph, built, name, tmp_path):
    path = built(name)
    graph(path, "--pass", "quantize-int8", "--out", tmp_path / "out.onnx")
    assert cosine(run(path, feed(path))[0], run(tmp_path / "out.onnx", feed(path))[0]) > 0.99


def test_pruning_shrinks_through_residuals_and_the_refit_recovers(graph, tmp_path):
    [step] = graph(CNN, "--pass", "prune-channels=0.3", "--out", tmp_path / "out.onnx")["passes"]
    shapes = {it.name: tuple(it.dims) for it in onnx.load(tmp_path / "out.onnx").graph.initializer}
    assert shapes["stage1.block.conv2.weight"] == (22, 22, 3, 3)
    assert (shapes["stage2.conv.weight"], shapes["head.weight"]) == ((45, 22, 3, 3), (10, 45))
    assert step["before_refit"]["quality"]["accuracy"] < accuracy(tmp_path / "out.onnx") > accuracy(CNN) - 1


def test_pruning_channels_that_do_nothing_changes_nothing(graph, built, tmp_path):
    path = built("depthwise")
    proto, silent = onnx.load(path), [1, 4, 5, 11, 17, 18]
    for weight in proto.graph.initializer:
        values = onnx.numpy_helper.to_array(weight).copy()
        if weight.name in ("w1", "w1b", "ws", "wt", "w3"):
            values[silent] = 0
        elif weight.name in ("w4", "w4b"):
            values[..., 5:14] = 0
        weight.CopyFrom(onnx.numpy_helper.from_array(values, weight.name))
    onnx.save(proto, path)
    [step] = graph(path, "--pass", "prune-channels=30%,no-refit", "--out", tmp_path / "out.onnx")["passes"]
    assert step["notes"] == ["Removed 15 of 50 channels, in 2 groups."]
    assert np.abs(run(path, feed(path))[0] - run(tmp_path / "out.onnx", feed(path))[0]).max() < 1e-4


@pytest.mark.parametrize("name", ["depthwise", "shared", "tokens"])
def test_the_refit_helps_on_odd_layers(graph, built, name):
    [step] = graph(built(name), "--pass", "prune-channels")["passes"]
    pruned, refitted = (100 - step[stage]["quality"]["similarity"] for stage in ("before_refit", "after"))
    assert refitted < 0.8 * pruned


@pytest.mark.parametrize(
    "name", ["example", "gelu_solution", "pass_solution", "quantise_solution", "prune_solution"]
)
def test_a_python_pass_writes_a_sound_model(graph, name, tmp_path):
    [step] = graph(CNN, "--pass", LAB / f"exercises/{name}.py", "--out", tmp_path / "out.onnx")["passes"]
    assert step["diff"] and step["keeps_function"] == (name == "pass_solution")
    assert step["after"]["quality"]["accuracy"] == pytest.approx(accuracy(tmp_path / "out.onnx"))


def test_a_python_pass_can_replace_an_output_and_keeps_subgraphs(graph, built, tmp_path):
    path, script = built("tokens"), tmp_path / "double.py"
    script.write_text(
        "def transform(graph):\n"
        "    assert graph.shape('up') == ('batch', 'sequence', 64)\n"
        "    graph.replace('y', graph.add('Mul', ['y', graph.add_weight(2.0)]))\n"
    )
    graph(path, "--pass", script, "--out", tmp_path / "out.onnx")
    assert np.allclose(run(tmp_path / "out.onnx", feed(path))[0], 2 * run(path, feed(path))[0])


def test_external_weights_are_taken_in_or_named(graph, tmp_path):
    path = tmp_path / "split.onnx"
    onnx.save(onnx.load(CNN), path, save_as_external_data=True, location="split weights.data")
    graph(path, "--out", tmp_path / "whole.onnx")
    (tmp_path / "split weights.data").unlink()
    assert accuracy(tmp_path / "whole.onnx") == accuracy(CNN)
    found = graph(path, status=2)
    assert "`split weights.data`, which is missing" in found["error"]
    assert found["operations"] == graph(CNN)["operations"]


def test_an_unsupported_operator_is_named_and_the_graph_still_shows(graph, tmp_path):
    proto, path = onnx.load(CNN), tmp_path / "odd.onnx"
    proto.graph.node[2].op_type = "Celu"
    onnx.save(proto, path)
    found = graph(path)
    assert found["unsupported"] == ["the engine cannot run the operator `Celu`, as in node `/stage1/Relu`"]
    assert found["nodes"] == 23
    assert graph(path, "--profile", status=1)["error"] == found["unsupported"][0]


@pytest.mark.parametrize(
    "save",
    [
        lambda path, x, y: np.savez(path, image=x, labels=y),
        lambda path, x, y: np.savez_compressed(path, IMAGE=x.astype(">f8"), Labels=y.astype(np.uint8)),
        lambda path, x, y: np.savez(path, x=np.asfortranarray(x.astype(np.float16)), y=y),
    ],
    ids=["plain", "recased-big-endian", "fortran-float16"],
)
def test_samples_read_the_same_however_they_were_saved(graph, save, tmp_path):
    labels = DIGITS["labels"][:200].copy()
    labels[150:] = (labels[150:] + 1) % 10
    save(tmp_path / "own.npz", DIGITS["image"][:200], labels)
    figures = graph(CNN, "--data", tmp_path / "own.npz", "--pass", "fold-constants")["figures"]
    assert figures["quality"] == {"accuracy": 50}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": np.zeros((4, 1, 8, 8)), "b": np.zeros(4)}, "no array for the input `image`; it has `a`, `b`"),
        ({"image": np.zeros((4, 8, 8))}, "the shape [4, 8, 8] for `image`, which needs [4, 1, 8, 8]"),
        ({"image": np.zeros((1, 1, 8, 8))}, "has 1 row; this model needs at least 2"),
        ({"image": np.zeros((4, 1, 8, 8)), "labels": np.zeros(3)}, "4 rows, but another number of labels"),
        ({"image": np.full((4, 1, 8, 8), np.nan)}, "a NaN in row 0 of `image`"),
        ({"image": np.array(["a", "b"])}, "has the type `<U1`, which is not a number"),
    ],
)
def test_samples_that_do_not_fit_are_refused_with_the_cause(graph, arrays, message, tmp_path):
    np.savez(tmp_path / "own.npz", **arrays)
    assert message in graph(CNN, "--data", tmp_path / "own.npz", "--profile", status=2)["error"]


def test_int8_weights_are_small(graph, trained, tmp_path):
    graph(trained, "--pass", "quantize-int8", "--out", tmp_path / "out.onnx")
    assert weight_bytes(trained) / weight_bytes(tmp_path / "out.onnx") >= 3.5


@pytest.mark.parametrize("name", ["depthwise", "old", "shared"])
def test_the_engine_computes_what_onnxruntime_does(graph, built, name, tmp_path):
    path = built(name)
    batches = [
        np.random.default_rng(seed).normal(size=feed(path)["x"].shape).astype(np.float32)
        for seed in range(40)
    ]
    labels = np.concatenate([run(path, {"x": x})[0].argmax(-1) for x in batches])
    np.savez(tmp_path / "own.npz", x=np.concatenate(batches), labels=labels)
    found = graph(path, "--data", tmp_path / "own.npz", "--profile")
    assert found["figures"]["quality"] == {"accuracy": 100}


def test_one_score_is_a_yes_or_a_no(graph, tmp_path):
    text = (
        '<ir_version: 8, opset_import: ["" : 17]> one (float[n, 1] x) => (float[n, 1] y) { y = Sigmoid(x) }'
    )
    onnx.save(onnx.parser.parse_model(text), tmp_path / "one.onnx")
    np.savez(tmp_path / "own.npz", x=np.array(2 * [[-1], [1], [2], [-3]]), labels=2 * [0, 1, 1, 1])
    assert graph(tmp_path / "one.onnx", "--data", tmp_path / "own.npz", "--profile")["figures"][
        "quality"
    ] == {"accuracy": 75}
    np.savez(tmp_path / "own.npz", x=np.zeros((2, 1)), labels=[7, 7])
    assert (
        "the label 7"
        in graph(tmp_path / "one.onnx", "--data", tmp_path / "own.npz", "--profile", status=1)["error"]
    )


def test_a_volume_is_costed_and_named_as_unsupported(graph, tmp_path):
    text = """<ir_version: 8, opset_import: ["" : 17]>
    volume (float[1, 2, 5, 6, 9] x, float[4, 2, 3, 3, 3] w) => (float y) {
      c = Conv <kernel_shape = [3, 3, 3], strides = [1, 1, 2], pads = [1, 0, 0, 1, 0, 0]> (x, w)
      y = ReduceSum <keepdims = 0> (c) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "volume.onnx")
    found = graph(tmp_path / "volume.onnx")
    assert found["operations"][0]["flops"] == 2 * (4 * 5 * 4 * 4) * (2 * 27)
    assert found["unsupported"][0].endswith("it has three spatial axes")
