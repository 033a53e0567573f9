//! The leaderboard server, as a process. Each test runs once on SQLite, and once on PostgreSQL.
#![cfg(unix)]

/// Makes two tests of each function, which is given an empty database.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn sqlite() {
                super::$test(&cyclelab_testbed::Database::sqlite());
            }

            #[test]
            fn postgres() {
                super::$test(&cyclelab_testbed::Database::postgres());
            }
        }
    )*};
}

mod boards;
mod cheats;
mod checker_version;
mod claims;
mod commands;
mod durability;
mod groups;
mod health;
mod library;
mod library_runs;
mod limits;
mod links;
mod owners;
mod proxies;
mod turns;
mod uploads;

use std::fmt::Debug;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::{Duration, Instant};

use cyclelab_catalog::CATALOG;
use cyclelab_client::{Client, Error};
use cyclelab_formats::api::{Entry, Submission};
use cyclelab_testbed::{Database, Server};

const CYCLELAB: &str = env!("CARGO_BIN_EXE_cyclelab");
const PATIENCE: Duration = Duration::from_secs(30);
/// The cycles of [`adding`] with no idling.
const FASTEST: u64 = 515;

fn serve(database: &Database, flags: &str) -> Server {
    Server::start(Path::new(CYCLELAB), database, flags)
}

fn kernel(task: &str, name: &str) -> String {
    CATALOG.task(task).unwrap().kernel(name).unwrap().text.to_owned()
}

fn submission(name: &str, task: &str, program: impl Into<String>) -> Submission {
    Submission { name: name.into(), task: task.into(), program: program.into(), ..Submission::default() }
}

/// A right program for `vliw-add`, which takes `idle` cycles more than it need.
fn adding(name: &str, idle: u64) -> Submission {
    submission(name, "vliw-add", format!("{}\nidle {idle}\n", kernel("vliw-add", "pipelined")))
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(started.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn verdict(client: &Client, id: u64) -> Entry {
    eventually(|| Some(client.entry(id).unwrap()).filter(|entry| !entry.state.is_waiting()))
}

fn enter(client: &Client, submission: &Submission) -> Entry {
    verdict(client, client.submit(submission).unwrap().id)
}

/// The status and the code of a refusal, with `+wait` if it has a `Retry-After`.
fn refusal<T: Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Refused { status, failure, retry_after }) => {
            format!("{status} {}{}", failure.code, if retry_after > Some(0) { " +wait" } else { "" })
        }
        other => panic!("it was not refused: {other:?}"),
    }
}

/// The names on a board, in order, with their cycles.
fn ranking(client: &Client, board: &str) -> Vec<(String, u64)> {
    client.board(board, "limit=100").unwrap().standings.into_iter().map(|it| (it.name, it.cycles)).collect()
}

/// The entries that a server has checked, in order.
fn checked_by(server: &Server) -> Vec<u64> {
    let id = |line: &str| line.split_once(" checked entry=")?.1.split(' ').next()?.parse().ok();
    server.log().lines().filter_map(id).collect()
}

/// It takes long enough to be caught in the middle.
fn slow() -> Submission {
    submission("ann", "conv-int", kernel("conv-int", "starter"))
}

fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.client.address().trim_start_matches("http://").trim_end_matches('/')).unwrap()
}

/// Sends the head of a request, whose lines are given without their ends.
fn begin_request(server: &Server, lines: &[&str]) -> TcpStream {
    let mut stream = connect(server);
    write!(stream, "{}\r\n\r\n", lines.join("\r\n")).unwrap();
    stream
}

/// The status of the answer on a stream, if one comes within `patience`.
fn status(mut stream: &TcpStream, patience: Duration) -> Option<u16> {
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.set_read_timeout(Some(patience)).unwrap();
    stream.read_exact(&mut start).ok()?;
    str::from_utf8(&start).ok()?.split_once(' ')?.1.parse().ok()
}

/// Goes behind the server's back.
fn execute(database: &Database, sql: &str) {
    use sqlx::Connection;
    sqlx::any::install_default_drivers();
    let url = if database.is_postgres() { database.url.clone() } else { format!("sqlite:{}", database.url) };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection = sqlx::AnyConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    });
}
