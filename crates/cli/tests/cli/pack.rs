//! The packer, through each way that people reach it.

use serde_json::json;

use crate::{Folder, assert_fields, assert_mentions};

#[test]
fn the_command_packs_a_loop_the_same_way_every_time() {
    let folder = Folder::new();
    folder.run("new trie-walk --kernel resident --out k.vliw");
    let results = ["a.json", "b.json"]
        .map(|out| folder.json(&format!("pack k.vliw --task trie-walk --steps 300000 --out {out}"), 0));
    assert!(results[0]["cycles"].as_u64().unwrap() < 9500, "{}", results[0]);
    assert_eq!(results[0]["cycles_before"], 113_974);
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
    assert_eq!(folder.json("run a.json --task trie-walk", 0)["score"], results[0]["cycles"]);
    folder.expect("pack k.vliw --task trie-walk --out k.vliw", 2);
}

#[test]
fn a_block_keeps_its_jumps_its_labels_and_its_scratch() {
    let text = "scratch a, b, n, to\nload const n, 3\nload const to, last\npack {\n  again:\n  flow add_imm n, n, -1\n  \
                load const a, 5\n  alu + b, b, a\n  load const a, 7\n  alu + b, b, a\n  flow cond_jump n, again\n}\n\
                flow jump_indirect to\nflow halt\nlast: flow trace_write b\n";
    let folder = Folder::new();
    folder
        .write("packed.vliw", text)
        .write("plain.vliw", text.replace("pack {", "if 1 {"))
        .write("m.json", "[]");
    let [packed, plain] =
        ["packed", "plain"].map(|name| folder.json(&format!("exec {name}.vliw --mem m.json"), 0));
    assert_eq!((&packed["trace_buf"], &packed["scratch"]), (&json!([36]), &plain["scratch"]));
    assert_eq!((&packed["cycles"], &plain["cycles"]), (&json!(13), &json!(22)));
    assert!(folder.run("pack plain.vliw --out o.vliw").stderr.contains("jump_indirect"));
}

#[test]
fn a_block_that_cannot_be_packed_says_why() {
    let folder = Folder::new();
    folder
        .write("each.vliw", "each i in 0..2 {\n  pack { load const i, 1 }\n}")
        .write("cores.vliw", "pack\nload const 0, 1");
    assert_fields(&folder.diagnose("run each.vliw"), json!({ "code": "pack", "line": 2 }));
    assert!(folder.run("run cores.vliw --machine cores=2").stdout.contains("warning[not-packed]"));
}

#[test]
fn python_marks_what_to_pack_and_each_task_gives_its_sizes() {
    let solution = "from cyclelab import pack
class KernelBuilder:
    def build_kernel(self, n):
        slots = []
        for i in range(0, n, 8):
            for start, vector in ((4, 8), (4 + n, 16)):
                slots += [('flow', ('add_imm', 0, 1, start + i)), ('load', ('vload', vector, 0))]
            slots += [('valu', ('+', 8, 8, 16)), {'load': [('const', 0, 4 + 2 * n + i)]}, ('store', ('vstore', 0, 8))]
        self.instrs = [{'alu': []}] + pack(slots)
";
    let result = Folder::new().write("k.py", solution).json("run k.py --task vliw-add", 0);
    assert!((1024..1040).contains(&result["score"].as_u64().unwrap()), "{result}");
}

/// `count` vectors of `vliw-add`, one after another, each through a long chain. `step` is put before each store.
fn plain_order(head: &str, step: &str) -> String {
    format!(
        "{head}
macro add(i) {{
  temp at, x[8], y[8]
  load const at, 4 + i
  load vload x, at
  load const at, 4 + N + i
  load vload y, at
  for turn in 0..15 {{
    valu + x, x, y
    valu - x, x, y
  }}
  valu + x, x, y
  load const at, 4 + 2 * N + i
  {step}
  store vstore at, x
}}
for i in 0..N by 8 {{ add(i) }}
"
    )
}

fn codes(list: &serde_json::Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn temporaries_are_placed_and_engines_are_chosen_to_near_the_bound() {
    let folder = Folder::new();
    let cycles = |text: String, flags: &str| {
        let run = folder.write("k.vliw", text).json(&format!("run k.vliw --task vliw-add {flags}"), 0);
        run["cycles"].as_u64().unwrap()
    };
    // There are 512 × 31 vector operations, for 6 slots, or with alu's help for 7.5.
    let text = plain_order("pack", "");
    assert!((2646..2700).contains(&cycles(text.clone(), "")));
    let as_scratch = text.replace("temp", "scratch");
    assert_eq!(cycles(as_scratch, ""), cycles(text.clone(), ""), "a macro's scratch is freed");
    assert!((2117..2200).contains(&cycles(plain_order("pack engines", ""), "")));
    // This has room for only two of the six chains that would fill valu.
    assert!(cycles(text, "--machine scratch=40") > 5000);
    let cramped = folder.json("run k.vliw --task vliw-add --machine scratch=40", 0);
    assert_eq!(codes(&cramped["diagnostics"]), ["scratch-full"]);
}

#[test]
fn a_misused_temporary_is_an_error_at_its_line() {
    let cases = [
        ("temp t\nload const t, 1", "", "temporary", 2),
        ("pack\ntemp t, u\nalu + u, t, t", "", "temporary", 3),
        ("pack\ntemp t\nload const t, 1\nlabel:\nflow trace_write t", "", "temporary", 5),
        ("pack\ntemp t\nvalu vbroadcast t, 0", "", "temporary", 3),
        ("pack\ntemp t @ 3", "", "temporary", 2),
        ("pack\ntemp t[5_000_000]", "", "limit", 2),
        ("pack\ntemp t\nload const t, 1", "--machine cores=2", "not-packed", 3),
        (
            "pack\ntemp t[200][8]\nfor v in t { load vload v, 0 }\nstore store 0, 0\nfor v in t { store vstore 0, v }",
            "",
            "out-of-scratch",
            3,
        ),
        ("assume 0 in 5..5", "", "assume", 1),
    ];
    for (text, flags, code, line) in cases {
        let error = Folder::new().write("k.vliw", text).diagnose(&format!("run k.vliw {flags}"));
        assert_fields(&error, json!({ "code": code, "line": line }));
    }
    let as_names =
        "macro temp(assume) { load const assume, 7 }\nscratch temp\ntemp(temp)\nflow trace_write temp";
    let run =
        Folder::new().write("k.vliw", as_names).write("m.json", "[]").json("exec k.vliw --mem m.json", 0);
    assert_eq!(run["trace_buf"], json!([7]));
}

#[test]
fn an_address_that_may_alias_is_named_until_it_is_assumed_and_a_false_assumption_fails() {
    // The store's address passes through `x - x`, which the packer cannot see is 0.
    let vague = "temp zero\nalu - zero, x, x\nalu + at, at, zero";
    let run = |step: &str, status| {
        Folder::new()
            .write("k.vliw", plain_order("pack", step))
            .json("run k.vliw --task vliw-add --set n=512", status)
    };
    let fenced = run(vague, 0);
    let note = fenced["diagnostics"][0]["message"].as_str().unwrap();
    assert_mentions(note, &["waits for `store vstore at, x` (k.vliw:17)", "`at` could be anything"]);
    let assumed = run(&format!("{vague}\nassume at in 4 + 2 * N..4 + 3 * N"), 0);
    assert!(assumed["cycles"].as_u64() < Some(400) && fenced["cycles"].as_u64() > Some(2000));
    let broken = run(&format!("{vague}\nassume at in 4 + 2 * N..3 * N - 4"), 1);
    assert_fields(&broken["diagnostics"][0], json!({ "code": "false-assumption", "line": 17 }));
    // This reaches the same address through a negative number, and needs no assumption.
    let negative = "temp k, low\nload const k, 1\nalu & low, x, k\nload const k, -4\nalu * low, low, k\nload const k, 4\nalu + low, low, k\n\
                    load const k, 3\nalu >> low, low, k\nalu + at, at, low";
    assert!(run(negative, 0)["cycles"].as_u64() < Some(400));
}

#[test]
fn a_search_is_kept_beside_the_source_and_says_what_stopped_it() {
    let folder = Folder::new();
    folder.run("new trie-walk --kernel resident --out k.vliw");
    let (source, flags) = (folder.read("k.vliw"), "--task trie-walk --set batch=8");
    let packed = folder.json(&format!("pack k.vliw {flags} --steps 100000"), 0);
    let run = folder.json(&format!("run k.vliw {flags}"), 0);
    assert_eq!(run["cycles"], packed["cycles"]);
    assert!(packed["cycles"].as_u64() < packed["cycles_before"].as_u64());
    assert_eq!(folder.read("k.vliw"), source);
    assert_eq!(codes(&packed["obstacles"]), ["chain-is-limit"]);
    let link = folder.run(&format!("share k.vliw {flags}")).stdout;
    assert_eq!(folder.json(&format!("run {link}"), 0)["cycles"], run["cycles"]);

    folder.write("k.vliw", format!("# A comment moves every line.\n{source}"));
    assert_eq!(folder.json(&format!("run k.vliw {flags}"), 0)["cycles"], run["cycles"]);
    let other = folder.json("run k.vliw --task trie-walk --set batch=9", 0);
    assert_eq!(codes(&other["diagnostics"]), ["stale-schedule"]);
    folder.write("wrong.vliw", "load const 0, 1\nload const 1, 1");
    assert!(folder.run("pack wrong.vliw").stderr.contains("fails as it is written"));
}

#[test]
fn version_1_of_a_schedule_gives_the_cycles_that_it_gave() {
    let folder = Folder::new();
    folder.write("k.vliw", include_str!("../kernels/schedule-v1.vliw"));
    folder
        .write("k.vliw.schedule", include_str!("../kernels/schedule-v1.vliw.schedule").replace('\n', "\r\n"));
    let run = folder.json("run k.vliw --task vliw-add --set n=128", 0);
    assert_eq!(json!([run["cycles"], run["diagnostics"]]), json!([78, []]));
}

#[test]
fn python_has_temporaries_assumptions_and_engines() {
    let solution = "from cyclelab import assume, pack, temp
class KernelBuilder:
    def build_kernel(self, n):
        slots = []
        for i in range(0, n, 8):
            at, x, y = temp(), temp(8, 'x'), temp(8, 'y')
            slots += [('load', ('const', at, 4 + i)), ('load', ('vload', x, at)), ('load', ('const', at, 4 + n + i))]
            slots += [('load', ('vload', y, at)), ('valu', ('+', x, x, y)), ('load', ('const', at, 4 + 2 * n + i))]
            slots += [assume(at, 4 + 2 * n, END), ('store', ('vstore', at, x))]
        self.instrs = pack(slots, engines=ENGINES)
END = 99999
ENGINES = False
";
    let folder = Folder::new();
    let run = |flags: &str, status| {
        folder.write("k.py", solution).json(&format!("run k.py --task vliw-add {flags}"), status)
    };
    assert!((1280..1300).contains(&run("", 0)["score"].as_u64().unwrap()));
    assert!((853..900).contains(&run("--set ENGINES=True", 0)["score"].as_u64().unwrap()));
    assert_eq!(run("--set END=9000", 1)["diagnostics"][0]["code"], "false-assumption");
}
