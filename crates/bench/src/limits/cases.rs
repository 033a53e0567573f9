//! The limits that the manual states, and the inputs whose cost should grow in step with their size.

use cyclelab_bench::dense;
use cyclelab_vliw::{Config, random};

use super::inputs::{heavy_model, long_model, nested, padded, tile_loads, trace};

const MB: u64 = 1 << 20;
const EXEC: &str = "exec it.vliw --mem mem.json";
const KERNEL_BUILDER: &str = "class KernelBuilder:\n  def build_kernel(self, *_): self.instrs = []\n#";
const GPT2: &str =
    r#"{"model_type": "gpt2", "n_embd": 64, "n_head": 2, "n_layer": 2, "n_positions": 64, "vocab_size": 99}"#;

pub struct Case {
    pub title: &'static str,
    /// The arguments of `cyclelab`, or with `--read`, of the benchmark itself. The input is `it.SOMETHING`,
    /// and `SIZE` stands for its size.
    pub line: &'static str,
    pub make: fn(u64) -> Vec<u8>,
}

const fn case(title: &'static str, line: &'static str, make: fn(u64) -> Vec<u8>) -> Case {
    Case { title, line, make }
}

/// A loop that takes two cycles to set up, and then runs `body` `turns` times, a cycle each.
fn looping(turns: u64, body: &str) -> Vec<u8> {
    format!("load const 0, {turns} - 1; load const 1, 1\nidle\nagain: alu - 0, 0, 1; {body}").into()
}

/// Each with a size just within it and one just past, and words that only the second may print.
#[rustfmt::skip]
pub const LIMITS: &[(Case, [u64; 2], &str)] = &[
    (case("bundle text, 128 MB", EXEC, |bytes| padded("idle #", bytes)), [128 * MB, 128 * MB + 1], "128 MB"),
    (case("JSON, 128 MB", "exec it.json --mem mem.json", |bytes| padded("[]", bytes)), [128 * MB, 128 * MB + 1], "128 MB"),
    (case("8 million slots", EXEC, |slots| format!("for i in 0..{slots} {{ load const 0, 1 }}").into()), [8_000_000, 8_000_001], "more than 8,000,000"),
    (case("8 million bundles", EXEC, |bundles| format!("idle {bundles}").into()), [8_000_000, 8_000_001], "more than 8,000,000"),
    (case("100 million assembler steps", EXEC, |turns| format!("for i in 0..{turns} {{}}").into()), [99_999_000, 100_000_001], "100,000,000"),
    (case("64 nested blocks", EXEC, |depth| nested("", "if 1 {", "idle", "}", depth)), [64, 65], "64 deep"),
    (case("64 nested expressions", EXEC, |depth| nested("idle ", "(", "1", ")", depth)), [64, 65], "64 deep"),
    (case("64 nested macro calls", EXEC, |depth| format!("macro m(n) {{ if n > 1 {{ m(n - 1) }} }}\nm({depth})").into()), [64, 65], "64 deep"),
    (case("JSON 64 deep", "exec it.json --mem mem.json", |depth| [nested(r#"[{"debug": [["comment", "#, "[", "", "]", depth - 4), b"]]}]".to_vec()].concat()), [64, 65], "64 deep"),
    (case("Python, 16 MB", "exec it.py --mem mem.json", |bytes| padded(KERNEL_BUILDER, bytes)), [16 * MB, 16 * MB + 1], "16 MB"),
    (case("50 million cycles", EXEC, |cycles| looping(cycles - 2, "flow cond_jump 0, again")), [50_000_000, 50_000_001], "running after"),
    (case("a trace of 4 million operations", "run it.vliw --task vliw-add --trace t.json", |operations| looping(operations / 2 - 1, "flow cond_jump 0, again")), [3_999_970, 4_000_004], "4,000,000"),
    (case("a trace buffer of 4 million words", "run it.vliw --task vliw-add", |words| looping(words, "flow trace_write 0\nalu + 2, 0, 1\nflow cond_jump 2, again")), [3_999_999, 4_000_001], "trace buffer is full"),
    (case("a link, 8 MB", "share it.vliw", |bytes| padded("idle #", bytes)), [8 * MB - 1000, 8 * MB + 1], "8 MB"),
    (case("an imported trace, 256 MB", "--read it.trace", |bytes| padded(&String::from_utf8_lossy(&trace(4_000_000, 8)), bytes)), [256 * MB, 256 * MB + 1], "256 MB"),
    (case("an imported trace, 4,096 rows", "--read it.trace", |rows| trace(rows, rows)), [4096, 4097], "4,096"),
    (case("an export, 256 MB", "--read it.export", |bytes| padded(r#"{"cyclelab_export": 1, "drafts": [], "runs": []}"#, bytes)), [256 * MB, 256 * MB + 1], "256 MB"),
    (case("a sweep of 200 values", "--read it.sweep", |values| format!("0..{values}").into()), [200, 201], "200"),
    (case("a typed answer of 400 characters", "--read it.answer", |length| nested("1", "+1", &"0".repeat(1 - length as usize % 2), "", (length - 1) / 2)), [400, 401], "400"),
    (case("a config.json, 16 MB", "model it.json", |bytes| padded(GPT2, bytes)), [16 * MB, 16 * MB + 1], "16 MB"),
    (case("2 million tile operations", "run it.json --task custom --input 1x1024:fp32 --timing-only", |operations| tile_loads(operations, 1)), [2_000_000, 2_000_001], "2,000,000 operations"),
    (case("1.25 GB of tensors", "run it.json --task custom --input SIZEx1024:fp32", |rows| tile_loads(2, rows)), [327_500, 327_750], "1,280 MB"),
    (case("a model, 1 GB", "graph it.onnx", heavy_model), [1024 * MB, 1024 * MB + 2000], "1,024 MB"),
    (case("a model of 100,000 nodes", "graph it.onnx", long_model), [100_000, 100_001], "the limit is 100,000"),
];

/// Each with a usual size, large enough that starting the process is a small part of its cost.
#[rustfmt::skip]
pub const GROWTH: &[(Case, u64)] = &[
    (case("bundle text, run and explained", "run it.vliw --task vliw-add", |bundles| cyclelab_vliw_asm::print(&dense(bundles as usize), &Config::default()).into()), 2000),
    (case("JSON, run and explained", "run it.json --task vliw-add", |bundles| random::dense(bundles as usize, 1).into()), 2000),
    (case("a link", "share it.json", |bundles| random::dense(bundles as usize, 1).into()), 1000),
    (case("an imported trace", "--read it.trace", |events| trace(events, 23)), 150_000),
    (case("a tile program", "run it.json --task custom --input 1x1024:fp32 --timing-only", |operations| tile_loads(operations, 1)), 30_000),
    (case("an ONNX graph", "graph it.onnx", long_model), 1000),
    (case("a pass over one", "graph it.onnx --pass relu-to-gelu", long_model), 1000),
];
