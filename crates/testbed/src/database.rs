//! An empty database in a temporary folder.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// PostgreSQL will not run as root.
const NOBODY: u32 = 65_534;

pub struct Database {
    pub url: String,
    folder: TempDir,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: folder.path().join("boards.db").display().to_string(), folder }
    }

    /// A PostgreSQL of its own, which listens only on a socket in its folder.
    pub fn postgres() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().display().to_string();
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(&path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let database = Self { url: format!("postgres://postgres@localhost/postgres?host={path}"), folder };
        database.run(
            "initdb",
            &["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"],
        );
        database.start();
        database
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres:")
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Of PostgreSQL, as is [`Self::stop`].
    pub fn start(&self) {
        let options = format!("-c listen_addresses= -k {}", self.folder().display());
        self.run("pg_ctl", &["start", "--wait", "--log=log", "--options", &options]);
    }

    /// As abruptly as a crash.
    pub fn stop(&self) {
        _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder()).env("PGDATA", self.folder().join("data"));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output();
        let output = output.unwrap_or_else(|error| {
            panic!("cannot run PostgreSQL's {program}, which `cargo xtask test` installs: {error}")
        });
        assert!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.is_postgres() {
            self.stop();
        }
    }
}
