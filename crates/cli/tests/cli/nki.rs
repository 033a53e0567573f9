//! Today's NKI package, and the ways of giving a kernel its arguments.

use serde_json::{Value, json};

use crate::Folder;

const IMPORTS: &str = "import nki\nimport nki.isa as nisa\nimport nki.language as nl\n";

/// Runs a kernel of today's package whose `body` has a tile `t`, loaded from `x`, and ends by storing `t`.
fn run(parameters: &str, body: &str, options: &str) -> Value {
    let body = body.replace('\n', "\n    ");
    let kernel = format!(
        "{IMPORTS}@nki.jit\ndef kernel(x{parameters}):\n    t, out = nl.load(x), nl.ndarray(x.shape, x.dtype, nl.shared_hbm)\n    {body}\n    nl.store(out, t)\n    return out\n"
    );
    let ran =
        Folder::new().write("k.py", kernel).run(&format!("run k.py --json --input 128x512:bf16 {options}"));
    serde_json::from_str(&ran.stdout).expect(&ran.stderr)
}

fn microseconds(body: &str, options: &str) -> f64 {
    let result = run("", body, options);
    result["microseconds"].as_f64().unwrap_or_else(|| panic!("{result}"))
}

#[test]
fn every_instruction_gives_numpys_values() {
    let source = include_str!("../kernels/instructions.py");
    let ran = Folder::new().write("k.py", source).expect("run k.py --task custom --chip trn3", 0);
    let cases = source.matches("\n@gives").count() + source.matches("\n@passes").count();
    assert_eq!(ran.stderr.matches("passed ").count(), cases);
}

#[test]
fn each_mistake_is_named_at_its_line() {
    let cases = [
        ("nisa.exponential(t, t)", "", "wrong-chip", "needs trn3"),
        ("nisa.dma_copy(t, x, dge_mode=nisa.dge_mode.hwdge)", "", "wrong-chip", "needs trn2"),
        ("nisa.tensor_copy(t, t.indirect(t[:, :32], 512))", "", "wrong-chip", "`.indirect()` needs trn3"),
        (
            "nisa.tensor_copy(t, t.indirect(t[:, :8], 512))",
            "--chip trn3",
            "shape-mismatch",
            "do not give 512",
        ),
        ("nisa.tensor_copy(t)", "", "bad-call", "missing 1 required"),
        ("nisa.tensor_reduce(t, nl.add, t, 1)", "", "shape-mismatch", "over the axes [1]"),
        ("nisa.tensor_tensor(t, t, t[:, :1], nl.add)", "", "unequal-operands", "stretches"),
        ("nisa.tensor_scalar(t, nl.add, 1.0)", "", "wrong-memory", "is given a function"),
        ("nl.copy(nisa.memset(t, 0))", "", "wrong-memory", "is given an instruction"),
        ("nisa.register_alloc(3) + 1", "", "bad-call", "with a register"),
        (
            "nisa.dma_copy(t, out) if nl.program_id(0) else nisa.dma_copy(out, t)",
            "--chip trn2 --input grid=[2]",
            "core-race",
            "races with the other core's write",
        ),
        ("nisa.iota(t, 3)", "", "bad-call", "`iota` cannot take"),
        ("nisa.tensor_copy(t, t, mask=True)", "", "unsupported", "the argument `mask`"),
        ("nisa.tensor_copy(t[:, :8], t)", "", "shape-mismatch", "cannot make"),
        ("nisa.tensor_tensor(t, t, t, nl.bitwise_and)", "", "wrong-type", "take integers"),
        ("nisa.nc_matmul(t, t[:, :128], t)", "", "wrong-memory", "writes only PSUM"),
        (
            "nisa.activation(t, nl.exp, t, reduce_cmd=nisa.reduce_cmd.reduce)",
            "",
            "unset-accumulator",
            "scalar",
        ),
        (
            "nisa.dma_copy(t, x.vector_select(0, nl.full((128, 1), 128, nl.int32)))",
            "",
            "out-of-bounds",
            "index 128",
        ),
        ("nisa.sendrecv(t, t, 1, 1, 0)", "--chip trn2", "deadlock", "no such partner"),
        (
            "nl.program_id(0) and nisa.core_barrier(out, (0, 1))",
            "--chip trn2 --input grid=[2]",
            "deadlock",
            "never reaches",
        ),
        ("nki.collectives.all_reduce(t)", "", "unsupported", "the collective `all_reduce`"),
    ];
    for (body, options, code, words) in cases {
        let found = &run("", body, options)["diagnostics"][0];
        let is_named = found["message"].as_str().is_some_and(|message| message.contains(words));
        assert!(found["code"] == code && found["line"] == 7 && is_named, "{body}: {found}");
    }
}

#[test]
fn every_name_that_is_lacking_is_reported_at_once() {
    let result = run("", "nl.lod(x)\nnisa.teleport(t)\nnl.tile_size.largest\nnl.lod(x)", "");
    let found =
        Vec::from_iter(result["diagnostics"].as_array().unwrap().iter().map(|it| it["line"].as_u64()));
    assert_eq!(found, [7, 8, 9].map(Some), "{result}");
    assert_eq!(result["diagnostics"][0]["hint"], "Did you mean `nl.load`?");
    let imported = run("", "from nki.language import lod", "");
    assert_eq!(imported["diagnostics"].as_array().map(Vec::len), Some(1), "{imported}");
}

#[test]
fn an_input_may_be_a_value_and_a_bare_number_is_still_a_vector_where_one_is_needed() {
    let cases = [
        (", n", "assert n == 128", "--input 128"),
        (", v", "assert nl.load(v).shape == (128, 1)", "--input 128"),
        (
            ", a, b=0, c=0, v=0",
            "assert (a, c, v.shape) == ((3, 4), nl.int8, (2,))",
            "--input (3,4) --input c=nl.int8 --input v=2:int32",
        ),
        (", eps", "assert eps == 1e-5", "--input 1e-5"),
    ];
    for (parameters, body, options) in cases {
        let result = run(parameters, body, options);
        assert_eq!(result["diagnostics"][0]["code"], "result", "{options}: {result}");
    }
    for options in ["", "--input print(1)", "--input 1 --input 2"] {
        assert_eq!(run(", n", "pass", options)["diagnostics"][0]["code"], "wrong-inputs", "{options}");
    }
}

#[test]
fn a_harness_needs_no_framework_and_under_timing_only_its_calls_give_zeros() {
    let kernel = "@nki.jit\ndef one(x):\n    out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)\n    nl.store(out, nl.load(x) * 0 + 1)\n    return out\n";
    let harness = "from torch_xla.core import xla_model as xm\nimport jax.numpy as jnp\nprint(one(jnp.ones(4).to(xm.xla_device())))\n";
    let folder = Folder::new();
    folder.write("k.py", format!("{IMPORTS}{kernel}{harness}")).json("run k.py --input 4x4", 0);
    folder
        .write("k.py", format!("{IMPORTS}{kernel}import numpy\nprint(one(numpy.ones((4, 4), 'f')).sum())\n"));
    let printed =
        ["", " --timing-only"].map(|option| folder.run(&format!("run k.py --task custom{option}")).stderr);
    assert_eq!(printed.map(|text| text.trim().to_owned()), ["16.0", "0.0"]);
}

#[test]
fn a_second_core_halves_the_work_and_a_loop_says_that_it_followed_its_input() {
    let work = "for _ in range(400 // nl.num_programs()): nisa.reciprocal(t, t)";
    let [one, two] = ["", "--input grid=[2]"].map(|grid| microseconds(work, &format!("--chip trn2 {grid}")));
    assert!((two / one - 0.5).abs() < 0.02, "{one}, {two}");

    let body = "turns = nisa.register_alloc()\nnisa.register_load(turns, n)\nfor _ in nl.dynamic_range(turns): nisa.memset(t, 0)";
    assert_eq!(run(", n", body, "--input 1:int32")["diagnostics"][0]["code"], "depends-on-values");
}

#[test]
fn matmuls_are_throttled_after_an_idle_spell_and_share_the_array_in_tiles() {
    let matmuls = |count: u32, options: &str| {
        let sums = "sums = [nl.ndarray((128, 512), nl.float32, nl.psum) for _ in range(2)]";
        microseconds(
            &format!(
                "{sums}\nfor i in range({count}): nisa.nc_matmul(sums[i % 2], t[:64, :128], t[:64]{options})\nt = nl.copy(sums[1])"
            ),
            "--chip trn2",
        )
    };
    // Each takes 528 cycles at 2.4 GHz, or twice that in the first 3 µs.
    assert!((matmuls(6, "") - matmuls(2, "") - 4.0 * 0.44).abs() < 0.01);
    assert!((matmuls(200, "") - matmuls(100, "") - 100.0 * 0.22).abs() < 0.01);
    let tiled = ", tile_size=(64, 128), tile_position=(i % 2 * 64, 0)";
    assert!((matmuls(200, tiled) - matmuls(100, tiled) - 100.0 * 0.11).abs() < 0.01);
}

#[test]
fn only_the_old_compiler_moves_a_repeated_instruction_out_of_its_loop() {
    let kernel = "import PACKAGE as nki\nimport PACKAGE.language as nl\n@nki.jit\ndef kernel(x):\n    t, out = nl.load(x), nl.ndarray((8, *x.shape), x.dtype, nl.shared_hbm)\n    for i in nl.affine_range(8):\n        nl.store(out[i], nl.exp(t))\n    return out\n";
    let counts = ["neuronxcc.nki", "nki"].map(|package| {
        let result = Folder::new()
            .write("k.py", kernel.replace("PACKAGE", package))
            .json("run k.py --input 128x512", 0);
        result["metrics"]["scalar_engine_instruction_count"].clone()
    });
    assert_eq!(counts, [json!(1.0), json!(8.0)]);
}

#[test]
fn short_instructions_overlap_unless_one_needs_the_other_and_only_the_old_compiler_merges_them() {
    let kernel = "import PACKAGE as nki\nimport PACKAGE.language as nl\n@nki.jit\ndef kernel(x):\n    t, out = nl.load(x), nl.ndarray(x.shape, x.dtype, nl.shared_hbm)\n    u = nl.copy(t)\n    for i in nl.affine_range(TURNS):\n        u[:, nl.ds(4 * i, 4)] = nl.exp(SOURCE)\n    nl.store(out, u)\n    return out\n";
    let cycles_of_a_turn = |package, source| {
        let [short, long] = ["100", "200"].map(|turns| {
            let kernel = kernel.replace("PACKAGE", package).replace("TURNS", turns).replace("SOURCE", source);
            let result =
                Folder::new().write("k.py", kernel).json("run k.py --input 128x1024 --timing-only", 0);
            result["microseconds"].as_f64().unwrap()
        });
        // Scalar's clock is 1.4 GHz.
        ((long - short) * 1400.0 / 100.0).round()
    };
    let independent = "t[:, nl.ds(4 * i, 4)]";
    assert_eq!(cycles_of_a_turn("nki", independent), 32.0);
    assert_eq!(cycles_of_a_turn("nki", "u[:, nl.ds(4 * max(i - 1, 0), 4)]"), 64.0 + 200.0);
    assert_eq!(cycles_of_a_turn("neuronxcc.nki", independent), 4.0);
}

#[test]
fn a_requested_order_holds_up_an_instruction_that_could_have_gone_ahead() {
    // The first reciprocal waits for a slow load. The second, and the long chain after it, could start at once.
    let time = |opening: &str, ending: &str, launch: &str| {
        let kernel = format!(
            "{IMPORTS}@nki.jit\ndef kernel(x):\n    out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)\n    late, early = nl.load(x), nl.ones((128, 64), x.dtype)\n    {opening}:\n        first = nisa.reciprocal(late[:, :8], late[:, :8], name='first')\n        nisa.reciprocal(early, early, name='second'){ending}\n    for _ in range(200): nisa.activation(early, nl.exp, early)\n    nl.store(out[:, :64], early)\n    return out\n{launch}"
        );
        let ran = Folder::new().write("k.py", kernel).run("run k.py --input 128x8192 --timing-only --json");
        serde_json::from_str::<Value>(&ran.stdout).unwrap()
    };
    let free = time("if True", "", "")["microseconds"].as_f64().unwrap();
    for ordered in [
        time("with nl.no_reorder()", "", ""),
        time("if True", ".depends_on(first)", ""),
        time("if True", "", "kernel = kernel.with_schedule([('second', ['first'])])"),
    ] {
        // The load takes 15 µs.
        assert!(ordered["microseconds"].as_f64() > Some(free + 10.0), "{free}: {ordered}");
    }
    for (edge, code) in [("('first', 'second')", "weak-model"), ("('second', 'third')", "bad-call")] {
        let result = time("if True", "", &format!("kernel = kernel.with_schedule([{edge}])"));
        assert_eq!(result["diagnostics"][0]["code"], code, "{result}");
    }
}

#[test]
fn the_second_version_of_a_tile_program_still_runs() {
    let result = Folder::new()
        .write("k.json", include_str!("../kernels/tile-program-v2.json"))
        .json("run k.json --task custom --chip trn2 --input 4x8", 0);
    assert!(result["diagnostics"].to_string().contains("from 5 to 5,"), "{result}");
}
