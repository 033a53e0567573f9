//! The commands that call a server.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use cyclelab_formats::api::Source;
use cyclelab_testbed::OPERATOR_TOKEN;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::*;

/// A person's machine, with a home of its own, which uses one server.
pub struct Machine {
    home: TempDir,
    server: String,
}

impl Machine {
    pub fn new(server: &str) -> Self {
        Self { home: TempDir::new().unwrap(), server: server.to_owned() }
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.home.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.home.path().join(name)).unwrap()
    }

    /// Checks the exit status, and gives stdout.
    pub fn run(&self, line: &str, status: i32) -> String {
        let mut command = Command::new(CYCLELAB);
        command.args(line.split(' ')).current_dir(&self.home).env("CYCLELAB_HOME", self.home.path());
        let output = command.env("CYCLELAB_SERVER", &self.server).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), status)).unwrap()
    }

    pub fn submit(&self, arguments: &str, status: i32) -> Value {
        self.json(&format!("submit {arguments}"), status)
    }

    /// Checks that submitting is a bad call, whose error mentions `cause`.
    #[track_caller]
    pub fn assert_cannot_submit(&self, arguments: &str, cause: &str) {
        let answer = self.submit(arguments, 2);
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
}

/// A server on an empty database, and a machine that uses it.
fn start() -> (Database, Server, Machine) {
    let database = Database::sqlite();
    let server = serve(&database, "");
    let machine = Machine::new(server.client.address());
    (database, server, machine)
}

#[test]
fn submit_claims_a_name_whose_token_moves_to_another_machine() {
    let (_database, server, home) = start();
    let work = Machine::new(server.client.address());
    for machine in [&home, &work] {
        machine.run("new vliw-add --kernel pipelined --out k.vliw", 0);
    }
    let answer = home.submit("k.vliw --task vliw-add --name ann", 0);
    assert_eq!(json!([answer["accepted"], answer["cycles"], answer["rank"]]), json!([true, FASTEST, 1]));
    assert_eq!(home.home.path().join("tokens.json").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(home.submit("k.vliw --name ann", 1)["entry"], Value::Null);
    home.write("wrong.vliw", "idle");
    let answer = home.submit("wrong.vliw --task vliw-add --name Ann --title -1", 1);
    assert_eq!(json!([answer["accepted"], answer["cycles"], answer["rank"]]), json!([false, null, null]));

    work.assert_cannot_submit("k.vliw --task vliw-add --name ann", "is taken");
    work.submit(&format!("k.vliw --task vliw-add --name ann --token {}", home.run("token", 0)), 0);
    assert!(work.run("submit k.vliw --task vliw-add --name ann", 0).contains("vliw-add: rank 1 of 1"));
    work.submit("k.vliw --task vliw-add --name ann --set n=8", 2);
    work.run("remove entry 1", 0);
    work.run(&format!("remove name ann --token {OPERATOR_TOKEN}"), 0);
    assert_eq!(ranking(&server.client, "vliw-add"), []);
}

#[test]
fn a_name_outlasts_a_start_on_the_wrong_database() {
    let (database, _server, home) = start();
    home.run("new vliw-add --kernel pipelined --out k.vliw", 0);
    home.submit("k.vliw --task vliw-add --name ann", 0);
    let token = home.run("token", 0);
    execute(&database, "UPDATE names SET skeleton = 'hidden', token_hash = token_hash || 'x'");
    home.submit("k.vliw --task vliw-add --name ann", 0);
    execute(
        &database,
        "UPDATE names SET token_hash = CAST(iif(id = 1, substr(CAST(token_hash AS BLOB), 1, 32), 'gone') AS BLOB)",
    );
    assert_eq!(home.run("token --name ann", 0), token);
    home.run("remove entry 1", 0);
}

#[test]
fn a_database_is_never_made_by_mistake_or_where_it_could_be_downloaded() {
    let site = TempDir::new().unwrap();
    std::fs::write(site.path().join("index.html"), "").unwrap();
    for (database, cause) in [
        ("boards.db", "anyone could download"),
        ("db:5432", "a file's path, or a URL"),
        ("host=db", "a file's path, or a URL"),
    ] {
        let arguments = ["serve", "--port", "0", "--site", ".", "--database", database];
        let output = Command::new(CYCLELAB).args(arguments).current_dir(&site).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{database}");
    }
    assert_eq!(site.path().read_dir().unwrap().count(), 1);
}

#[test]
fn python_is_built_here_and_sent_only_to_be_published() {
    let (_database, server, home) = start();
    home.run("new tree-walk --out perf_takehome.py", 0);
    home.submit("perf_takehome.py --name ann --publish", 2);
    assert_eq!(home.submit("perf_takehome.py --name ann", 0)["cycles"], 147_734);
    let ann = server.sign_in(&home.run("token --name ann", 0));
    assert_eq!(ann.get::<Source>("entries/1/source").unwrap().source, None);

    // The heaviest task has the fewest inputs, and the server's time is the one that the page gives.
    home.run("new conv2d --kernel wide --out conv2d.py", 0);
    let flags = "conv2d.py --chip trn2 --set dtype=fp16 --set pool=2";
    let local = home.json(&format!("run {flags} --timing-only"), 0);
    home.assert_cannot_submit(&format!("{flags} --name ann --publish --env KEY=1"), "the value of KEY");
    let entry = home.submit(&format!("{flags} --name ann --publish"), 0)["entry"].take();
    assert_eq!(
        json!([entry["board"], entry["cycles"], entry["inputs"]]),
        json!(["conv2d.trn2.fp16.pool-2", local["cycles"], 2])
    );
    let published: Source = server.client.get("entries/2/source").unwrap();
    assert_eq!(published.source.unwrap().entry().name, "conv2d.py");
}

#[test]
fn a_short_link_runs_until_it_is_removed() {
    let (_database, server, home) = start();
    home.run("new vliw-add --out k.vliw", 0);
    let link = home.run(&format!("share k.vliw --task vliw-add --server {}", server.client.address()), 0);
    assert!(link.len() < 60 && home.run(&format!("run {link}."), 0).contains("36,869"));
    home.run(&format!("remove link {link} --token {OPERATOR_TOKEN}"), 0);
    home.run(&format!("run {link}"), 2);
}

#[test]
fn tokens_of_version_1_are_read() {
    let (_database, _server, home) = start();
    home.write("tokens.json", include_str!("frozen/tokens-v1.json"));
    assert_eq!(home.run("token --server HTTPS://lab.example.org --name ANN", 0), "cyclelab_sample");
    home.run("token --name ann", 2);
}

#[test]
fn a_cuda_entry_is_sent_as_one_file_which_the_server_builds() {
    let (_database, server, home) = start();
    let starter = kernel("cuda-vector-add", "starter");
    home.write("add.cuh", &starter);
    home.write("add.cu", "#include \"add.cuh\"\n");
    let local = home.json("run add.cu --task cuda-vector-add", 0);
    let answer = home.submit("add.cu --task cuda-vector-add --name ann --publish-all", 0);
    assert_eq!(json!([answer["accepted"], answer["cycles"]]), json!([true, local["score"]]));

    let source: Source = server.client.get(&format!("entries/{}/source", answer["entry"]["id"])).unwrap();
    let project = source.into_readable();
    assert_eq!((project.files.len(), project.entry().name.as_str()), (1, "program.cu"));
    assert!(project.entry().text().unwrap().contains(starter.trim()));

    home.write(
        "idle.cu",
        "__global__ void idle() {}\nvoid solve(const float *a, const float *b, float *c, int n) { idle<<<1, 1>>>(); }",
    );
    let answer = home.submit("idle.cu --task cuda-vector-add --name ann", 1);
    assert_eq!(answer["entry"]["state"], "refused");
}
