//! The packer, through each way that people reach it.

use serde_json::json;

use crate::Folder;

#[test]
fn the_command_packs_a_loop_the_same_way_every_time() {
    let folder = Folder::new();
    folder.run("new trie-walk --kernel resident --out k.vliw");
    let results = ["a.json", "b.json"]
        .map(|out| folder.json(&format!("pack k.vliw --task trie-walk --steps 300000 --out {out}"), 0));
    assert!(
        results[0]["cycles"].as_u64().unwrap() < 9500 && results[0]["cycles_before"] == 113_974,
        "{}",
        results[0]
    );
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
    assert_eq!(folder.json("run a.json --task trie-walk", 0)["score"], results[0]["cycles"]);
    assert_eq!(folder.run("pack k.vliw --task trie-walk --out k.vliw").status, 2);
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
    let error = &folder.json("run each.vliw", 1)["diagnostics"][0];
    assert_eq!((&error["code"], &error["line"]), (&json!("pack"), &json!(2)));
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
