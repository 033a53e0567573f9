//! Runs the examples in the README and the manual. A block with no language is a figure, not an example.
//! The browser tests run those in HTML.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use cyclelab_source::words::grouped;
use cyclelab_testbed::{Database, Server};

use crate::Folder;
use crate::torch_traces::{COMPILED, EAGER};

const CYCLELAB: &str = env!("CARGO_BIN_EXE_cyclelab");
/// Lines that build the project, serve until they are stopped, or need PyTorch.
const NOT_RUN: [&str; 6] =
    ["cargo ", "CYCLELAB_FUZZ", "tar ", "cyclelab serve", "./cyclelab serve", "torch."];

/// The tutorials, each with the language of its kernels, their file's name and their task.
const TUTORIALS: [(&str, &str, &str, &str); 2] = [
    ("first-vliw-kernel", "vliw", "add.vliw", "vliw-add"),
    ("first-nki-kernel", "python", "add.py", "vector-add"),
];

fn read_page(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/{name}.md"));
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The page and the text of each example in `language`, outside the tutorials.
fn examples(language: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut found = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        for block in text.split("```").skip(1).step_by(2) {
            let (tag, code) = block.split_once('\n').unwrap();
            assert!(
                ["", "sh", "python", "vliw", "cpp", "json", "html"].contains(&tag),
                "no test runs {tag}, in {page:?}"
            );
            let lines = code.lines().filter(|line| !NOT_RUN.iter().any(|start| line.starts_with(start)));
            let code = Vec::from_iter(lines).join("\n");
            found.extend(
                (tag == language && !code.is_empty())
                    .then(|| (page.file_stem().unwrap().to_string_lossy().into_owned(), code)),
            );
        }
    }
    found.retain(|(page, _)| TUTORIALS.iter().all(|(tutorial, ..)| page != tutorial));
    assert!(!found.is_empty());
    found
}

/// The name in an example's first line, if it is a file for its page's shell lines to use.
fn file_name(code: &str) -> Option<&str> {
    let first = code.lines().next()?;
    let name = first.strip_prefix("# ").or(first.strip_prefix("// "))?;
    (name.contains('.') && !name.contains(' ')).then_some(name)
}

#[test]
fn each_kernel_of_a_tutorial_scores_what_the_text_after_it_says() {
    for (page, language, file, task) in TUTORIALS {
        let text = read_page(page);
        let steps = Vec::from_iter(text.split(&format!("```{language}\n")).skip(1));
        assert!(steps.len() >= 3, "{page}");
        for step in steps {
            let (kernel, prose) = step.split_once("```").unwrap();
            let run = Folder::new().write(file, kernel).json(&format!("run {file} --task {task}"), 0);
            let score = format!("**{} cycles**", grouped(run["score"].as_u64().unwrap()));
            assert!(prose.contains(&score), "{page} should say {score} in:{prose}");
            assert_eq!(run["diagnostics"], serde_json::json!([]), "{page}");
        }
    }
}

#[test]
fn programs_run() {
    for extension in ["vliw", "json"] {
        for (page, text) in examples(extension).into_iter().filter(|(_, text)| file_name(text).is_none()) {
            let folder = Folder::new();
            folder.write(&format!("{page}.{extension}"), text).write("mem.json", format!("{:?}", [1; 64]));
            let run = folder.json(&format!("exec {page}.{extension} --mem mem.json"), 0);
            assert!(run["cycles"].as_u64() > Some(0));
        }
    }
}

#[test]
fn cuda_runs() {
    for (page, text) in examples("cpp").into_iter().filter(|(_, text)| file_name(text).is_none()) {
        let report = Folder::new().write("example.cu", text).json("run example.cu", 0);
        assert!(report["microseconds"].as_f64() > Some(0.0), "{page}");
    }
}

#[test]
fn python_runs() {
    for (page, text) in examples("python").into_iter().filter(|(_, text)| file_name(text).is_none()) {
        let folder = Folder::new();
        let (script, line) = match &*page {
            "nki" => (text, "run k.py --input 256x64:fp32"),
            "packer" => {
                let body = text.replace('\n', "\n        ");
                (
                    format!(
                        "class KernelBuilder:\n    def build_kernel(self, *_):\n        self.instrs = []\n        {body}"
                    ),
                    "convert k.py --out k.json",
                )
            }
            // The lines that export a model need PyTorch, and one of the reader's own.
            "pytorch" if text.contains("torch.export") => continue,
            "pytorch" => (text, "graph digits-cnn.pt2 --pass k.py"),
            "model-lab" if text.starts_with("def transform") => (text, "graph digits-cnn --pass k.py"),
            "model-lab" => (
                format!(
                    "def transform(graph):\n    import numpy\n    ids = mask = labels = [1]\n    {text}\n    assert len(numpy.load('samples.npz')) == 3"
                ),
                "graph digits-cnn --pass k.py",
            ),
            _ => panic!("say here how to run the Python in {page}"),
        };
        folder.write("k.py", script).expect(line, 0);
    }
}

#[test]
fn shell_lines_succeed() {
    let database = Database::sqlite();
    let programs = Path::new(CYCLELAB).parent().unwrap().display();
    let mut printed = String::new();
    for (page, script) in examples("sh") {
        let (folder, server) = (Folder::new(), Server::start(Path::new(CYCLELAB), &database, ""));
        for line in [
            "new trie-walk --out kernel.vliw",
            "new conv2d --kernel wide --out conv2d.py",
            "new matmul --out matmul.py",
            "new cuda-custom --out transpose.cu",
        ] {
            folder.expect(line, 0);
        }
        folder.write("config.json", r#"{"model_type": "gpt2", "n_embd": 768, "n_head": 12, "n_layer": 12, "n_positions": 4096, "vocab_size": 50257}"#);
        folder.write("eager.json.gz", EAGER).write("compiled.json.gz", COMPILED);
        folder.write("run_benchmark.py", include_str!("../kernels/benchmark.py"));
        for (_, text) in
            ["python", "vliw", "cpp"].into_iter().flat_map(examples).filter(|(own, _)| *own == page)
        {
            file_name(&text).inspect(|name| _ = folder.write(name, &text));
        }
        // The pages share a database, and two of them claim a name.
        let address = server.client.address().trim_end_matches('/');
        let script = script
            .replace("http://127.0.0.1:8080", address)
            .replace("https://lab.example.org", address)
            .replace("--name ann", "--name bob");
        let output = Command::new("sh")
            .args(["-ec", &script])
            .envs([
                ("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap())),
                ("CYCLELAB_HOME", ".".to_owned()),
            ])
            .current_dir(&folder.0)
            .output()
            .unwrap();
        printed += &String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{page}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(printed.contains(r#""name":"ann""#), "{printed}");
}
