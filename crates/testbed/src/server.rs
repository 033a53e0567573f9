//! `cyclelab serve`, as a process on a free loopback port.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use cyclelab_client::Client;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::Database;

pub const OPERATOR_TOKEN: &str = "the-operator-of-a-test";

pub struct Server {
    /// It has no token.
    pub client: Client,
    process: Child,
    folder: TempDir,
}

impl Server {
    /// `flags` are separated by spaces. Unless they say otherwise, it has no rate limit to speak of.
    pub fn start(cyclelab: &Path, database: &Database, flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("index.html"), "<p>a site").unwrap();
        let mut process = Command::new(cyclelab)
            .args(["serve", "--port", "0", "--database", &database.url, "--site"])
            .arg(folder.path())
            .args(flags.split_whitespace())
            .envs([("CYCLELAB_OPERATOR_TOKEN", OPERATOR_TOKEN), ("CYCLELAB_RATE", "1000000")])
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let client = Client::new(line.split_whitespace().last().unwrap_or_default());
        let log = || std::fs::read_to_string(folder.path().join("log")).unwrap();
        Self {
            client: client.unwrap_or_else(|_| panic!("the server did not start: {}", log())),
            process,
            folder,
        }
    }

    /// Claims a name, and gives a client with its token.
    pub fn join(&self, name: &str) -> Client {
        self.sign_in(&self.claim(name))
    }

    /// Claims a name, and gives its token.
    pub fn claim(&self, name: &str) -> String {
        self.client.claim(name).unwrap().token
    }

    /// A client that sends `token`.
    pub fn sign_in(&self, token: &str) -> Client {
        self.client.with_token(token).unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// Makes its writes fail past so many bytes into any file, as they would on a full disk. `None` lifts that.
    #[cfg(target_os = "linux")]
    pub fn limit_file_size(&self, bytes: Option<u64>) {
        use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

        let usual = getrlimit(Resource::Fsize);
        let limit = Rlimit { current: bytes.or(usual.current), ..usual };
        prlimit(Some(Pid::from_child(&self.process)), Resource::Fsize, limit).unwrap();
    }

    /// Asks it to end, as a service manager would.
    pub fn terminate(&mut self) -> ExitStatus {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }
}

/// It is killed, with no chance to finish anything.
impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
