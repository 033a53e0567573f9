//! The server's side of a child, which lasts from one entry to the next until one of them ends it.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::Finding;

/// The limit is on processor time, so that a busy machine refuses nothing. This is only a backstop.
const CLOCK_OVER_PROCESSOR: u32 = 5;

/// A command that calls [`super::answer_parent`], with the two limits that are put after its arguments.
#[derive(Clone)]
pub struct CheckerCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub seconds: u64,
    pub megabytes: u64,
}

/// Dropping it ends the child.
pub(crate) struct Process {
    child: Child,
    jobs: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub(crate) enum Outcome {
    Answered(Finding, Box<Process>),
    /// The program ran into a limit.
    Exhausted(Diagnostic),
    /// The child ended for a reason that may not be the program's.
    Crashed(io::Result<ExitStatus>),
}

impl CheckerCommand {
    pub(crate) fn start(&self) -> io::Result<Box<Process>> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args([self.seconds, self.megabytes].map(|limit| limit.to_string()));
        // It has no need of the database's password or the operator's token.
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // Otherwise glibc gives each check's memory back, and the next spends an eighth of its time on page faults.
        command.env("MALLOC_TRIM_THRESHOLD_", "33554432").env("MALLOC_MMAP_THRESHOLD_", "4194304");
        // Ctrl+C is for the server, which puts the entry back first.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;
        let (jobs, answers) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Box::new(Process { child, jobs, answers: BufReader::new(answers) }))
    }

    pub(crate) async fn check(&self, mut process: Box<Process>, job: &Job) -> Outcome {
        let patience = Duration::from_secs(self.seconds).saturating_mul(CLOCK_OVER_PROCESSOR);
        let over = |limit: String| {
            let message = format!("checking it takes more than {limit}, which is the limit");
            Outcome::Exhausted(Diagnostic::error("limit", message))
        };
        let out_of_time = || over(format!("{} s", self.seconds));
        let status = match tokio::time::timeout(patience, process.ask(job)).await {
            Ok(Some(finding)) => return Outcome::Answered(finding, process),
            Ok(None) => process.end().await,
            Err(_) => return out_of_time(),
        };
        #[cfg(unix)]
        {
            use std::os::unix::process::ExitStatusExt;

            use rustix::process::Signal;
            match status.as_ref().ok().and_then(|status| Signal::from_named_raw(status.signal()?)) {
                Some(Signal::XCPU) => return out_of_time(),
                // Rust aborts when an allocation fails.
                Some(Signal::ABORT) => return over(format!("{} MB of memory", grouped(self.megabytes))),
                _ => {}
            }
        }
        Outcome::Crashed(status)
    }
}

/// All that a child is given to check one entry, as it is stored.
pub(crate) struct Job {
    pub submission: Vec<u8>,
    /// It is empty unless the entry is a group's.
    pub group_task: Vec<u8>,
}

impl Process {
    async fn ask(&mut self, job: &Job) -> Option<Finding> {
        for part in [&job.submission, &job.group_task] {
            self.jobs.write_u32(part.len() as u32).await.ok()?;
            self.jobs.write_all(part).await.ok()?;
        }
        let mut line = String::new();
        self.answers.read_line(&mut line).await.ok()?;
        Finding::from_json(&line).ok()
    }

    async fn end(self) -> io::Result<ExitStatus> {
        let Self { mut child, jobs, .. } = self;
        drop(jobs);
        child.wait().await
    }
}
