//! Runs a solution with this machine's own Python. There is no sandbox: it runs as the user.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use cyclelab_source::{MAX_PROGRAM_BYTES, Place, decode_text};
use wait_timeout::ChildExt;

use crate::{Output, Request, read_places};

const RUNTIME: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/runtime.rs"));
/// The script that starts the runner. It checks Python's version first, since one that is too old for the
/// runner's syntax says nothing useful.
const START: &str = "import runpy, sys\n\
    if sys.version_info < (3, 10): sys.exit('This needs Python 3.10 or later.')\n\
    sys.path[0] = sys.argv[1]\n\
    runpy.run_module('cyclelab_runner', run_name='__main__')";

/// How long after the timeout the runner is killed. At the timeout it should end itself, saying where it was.
const GRACE: Duration = Duration::from_secs(2);

/// A Python installed on this machine, which is started afresh for each run.
pub struct Interpreter<'a> {
    /// The command that starts it, as a name or a path. It must be Python 3.10 or later.
    pub program: &'a str,
    /// How long a run may take before it is stopped.
    pub timeout: Duration,
}

/// Why a run gave no [`Output`]. An exception in the solution is not one of these: it is in the report.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot start `{0}`, which a Python solution needs; install Python 3.10 or later, or name one with --python"
    )]
    /// The interpreter with this name could not be started.
    NoPython(String),
    /// The run passed this timeout. The places say where it was, the innermost call first, and are empty if
    /// unknown.
    #[error("Python was stopped after building for {} s{}", .0.as_secs(), .1.first().map(|place| format!(", at {place}")).unwrap_or_default())]
    TimedOut(Duration, Vec<Place>),
    /// Writing the temporary files, or managing the process, failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, bytes)
}

/// Runs the kernels that a script calls, until it ends. Each message follows its length, in 8 little-endian
/// bytes.
fn answer_calls(
    mut requests: impl Read,
    mut replies: impl Write,
    answer: impl Fn(&[u8]) -> Vec<u8>,
) -> io::Result<()> {
    loop {
        let (mut length, mut request) = ([0; 8], Vec::new());
        requests.read_exact(&mut length)?;
        requests.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut request)?;
        let reply = answer(&request);
        replies.write_all(&(reply.len() as u64).to_le_bytes())?;
        replies.write_all(&reply)?;
    }
}

impl Interpreter<'_> {
    /// Runs `request`, and waits for it to end.
    ///
    /// Its files run where they lie in `home`, so that they can open anything beside them; with no `home`, in a
    /// temporary folder. Each line that the solution prints goes to `print`, and `answer` replies
    /// to each message that it sends to the simulator.
    pub fn run(
        &self,
        mut request: Request,
        home: Option<&Path>,
        print: fn(&str),
        answer: impl Fn(&[u8]) -> Vec<u8> + Send + 'static,
    ) -> Result<Output, Error> {
        let files = request.files;
        let temporary = tempfile::tempdir()?;
        let (folder, copy) = (temporary.path(), temporary.path().join("solution"));
        for file in files {
            let on_disk = || decode_text(&fs::read(home?.join(&file.name)).ok()?).map(String::from);
            match (home, file.text()) {
                (None, _) => write(&copy, &file.name, file.bytes())?,
                (_, Some(text)) if file.name == files[0].name || on_disk().as_deref() != Some(text) => {
                    _ = request.overrides.insert(&file.name, text);
                }
                _ => {}
            }
        }
        request.folder = home.unwrap_or(&copy).to_string_lossy().into_owned();
        let runtime = folder.join("runtime");
        for (name, text) in RUNTIME {
            write(&runtime, name, text.as_bytes())?;
        }
        write(&runtime, "request.json", request.to_json().as_bytes())?;

        let (reader, writer) = io::pipe()?;
        let mut child = (Command::new(self.program).args(["-B", "-c", START]).arg(&runtime))
            .arg(self.timeout.as_secs_f64().to_string())
            // A solution that iterates over a set of strings must build the same program every time.
            .envs([("PYTHONHASHSEED", "0"), ("PYTHONUTF8", "1")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(writer)
            .spawn()
            .map_err(|_| Error::NoPython(self.program.to_owned()))?;
        if let (Some(requests), Some(replies)) = (child.stdout.take(), child.stdin.take()) {
            thread::spawn(|| answer_calls(requests, replies, answer));
        }
        let (finished, has_finished) = mpsc::channel::<()>();
        thread::spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                print(String::from_utf8_lossy(&line).trim_end());
            }
            drop(finished);
        });
        if child.wait_timeout(self.timeout.saturating_add(GRACE))?.is_none() {
            child.kill()?;
            child.wait()?;
            return Err(Error::TimedOut(self.timeout, Vec::new()));
        }
        // A process that the solution started may hold the pipe open for ever.
        _ = has_finished.recv_timeout(Duration::from_secs(1));

        if let Ok(places) = fs::read_to_string(runtime.join("stuck.json")) {
            return Err(Error::TimedOut(self.timeout, read_places(&places)));
        }
        let read = |name| {
            let mut text = String::new();
            _ = fs::File::open(runtime.join(name))
                .and_then(|file| file.take(MAX_PROGRAM_BYTES + 1).read_to_string(&mut text));
            text.into()
        };
        Ok(Output { report: read("report.json"), program: read("program.json") })
    }
}
