//! The child's side. A job is a stored submission and then any group's task, each after its length in four
//! bytes. Each answer is a line.

use std::io::{self, Read, Write};
use std::sync::mpsc;

use cyclelab_source::Diagnostic;

use super::process::Job;
use super::{Finding, group};
use crate::{body, random};

/// Answers jobs until the server goes away. Each may take `seconds` of processor time.
pub fn answer_parent(seconds: u64, megabytes: u64) -> io::Result<()> {
    let (jobs, received) = mpsc::channel();
    // On a thread of its own, this notices a killed server even in the middle of a check.
    std::thread::spawn(move || {
        while read_job().is_ok_and(|job| jobs.send(job).is_ok()) {}
        std::process::exit(0);
    });
    limits::confine(megabytes);
    for job in received {
        limits::allow(seconds);
        let secret_seed = random::secret_seed()?;
        let finding = match body::stored_submission(&job.submission) {
            Ok(submission) if job.group_task.is_empty() => Finding::of(&submission, secret_seed),
            Ok(submission) => group::check(&submission, &job.group_task, secret_seed),
            Err(cause) => Finding::refused(Diagnostic::error("malformed-submission", cause)),
        };
        writeln!(io::stdout(), "{}", finding.to_json())?;
    }
    Ok(())
}

fn read_job() -> io::Result<Job> {
    Ok(Job { submission: read_part()?, group_task: read_part()? })
}

fn read_part() -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    io::stdin().read_exact(&mut length)?;
    let mut job = vec![0; u32::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut job).map(|()| job)
}

/// A limit that cannot be set is one that the system has set lower already, or does not have.
#[cfg(unix)]
mod limits {
    use rustix::process::{Resource, Rlimit, getrlimit, nice, setrlimit};
    use rustix::time::{ClockId, clock_gettime};

    fn lower(resource: Resource, to: u64) {
        _ = setrlimit(resource, Rlimit { current: Some(to), ..getrlimit(resource) });
    }

    pub fn confine(megabytes: u64) {
        lower(Resource::Data, megabytes.saturating_mul(1 << 20));
        lower(Resource::Core, 0);
        // Reads of the boards come first.
        _ = nice(10);
    }

    pub fn allow(seconds: u64) {
        let used = clock_gettime(ClockId::ProcessCPUTime).tv_sec as u64 + 1;
        lower(Resource::Cpu, used.saturating_add(seconds));
    }
}

/// Only the server's own clock limits a check here.
#[cfg(not(unix))]
mod limits {
    pub fn confine(_: u64) {}

    pub fn allow(_: u64) {}
}
