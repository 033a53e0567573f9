//! The leaderboard server on each database, with its clients on the same cores.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use cyclelab_catalog::CATALOG;
use cyclelab_client::Client;
use cyclelab_formats::api::{Entry, Health, State, Submission};
use cyclelab_run::CHECKER_VERSION;
use cyclelab_server::checker::Finding;
use cyclelab_server::store::entries::{self, Received};
use cyclelab_server::store::{self, names};
use cyclelab_source::words::grouped;
use cyclelab_testbed::{Database, Server};
use cyclelab_vliw::{Program, json};
use fastrand::Rng;

use crate::table::{Target, row};
use crate::tile::Kernel;

const ENTRIES: u64 = 100_000;
const READS: usize = 2000;
const SENDERS: usize = 4;
const SUBMISSIONS: usize = 1200;

pub fn measure(peers: &[Program]) -> Result<()> {
    let (task, program) = workload(peers)?;
    let convolution = Kernel::record("conv2d", "wide", &[])?;
    for (kind, start, rate) in
        [("SQLite", Database::sqlite as fn() -> _, 200.0), ("PostgreSQL", Database::postgres, 150.0)]
    {
        let database = start();
        tokio::runtime::Runtime::new()?.block_on(fill(&database))?;
        let server = Server::start(&std::env::current_exe()?.with_file_name("cyclelab"), &database, "");
        let measure =
            format!("{kind}: {task} submissions of {} bundles, checked", grouped(program.bundle_count()));
        row(
            &measure,
            submissions_a_second(&server, task, &json::write_bundles(&program))?,
            " a second",
            Target::AtLeast(rate),
        );
        let measure = format!("… board read at {} entries, 99th percentile", grouped(ENTRIES));
        row(&measure, slow_read(&server.client)?, " ms", Target::Under(20.0));
        row(
            "… while a convolution is being checked",
            slow_read_beside(&server, convolution.json())?,
            " ms",
            Target::Under(20.0),
        );
    }
    Ok(())
}

/// The peer nearest to 2,000 bundles. The library may have no such tree-walk, so trie-walk stands in.
fn workload(peers: &[Program]) -> Result<(&'static str, Program)> {
    if let Some(peer) = peers.iter().min_by_key(|peer| peer.bundle_count().abs_diff(2000)) {
        return Ok(("tree-walk", peer.clone()));
    }
    let problem = CATALOG.board("trie-walk")?.problem;
    let kernel = problem.task.kernel("interleaved")?;
    Ok((
        "trie-walk",
        cyclelab_bench::program(&problem, &kernel.file()).ok_or_else(|| anyhow!("it does not build"))?,
    ))
}

/// The hardest case for a board: every entry has a name of its own, and a fifth of them tie, at the
/// starter's cycles. They go in through the store, with made-up verdicts, since checking them would take long.
async fn fill(database: &Database) -> Result<()> {
    const BATCH: u64 = 2000;
    let (database, mut rng) = (store::Database::open(&database.url).await?, Rng::with_seed(1));
    let board = CATALOG.board("tree-walk")?;
    let starter =
        cyclelab_bench::program(&board.problem, &board.problem.task.kernels[0].file()).unwrap_or_default();
    let engines = cyclelab_bench::verdict(&board.problem, starter).engines;
    let boards = vec![board.id.clone()];
    let accepted = Finding { checker: CHECKER_VERSION, boards, inputs: 32, engines, ..Finding::default() };
    for first in (0..ENTRIES).step_by(BATCH as usize) {
        let mut db = database.write().await?;
        for name in (first..first + BATCH).map(name) {
            let name_id =
                names::claim(&mut db, &name, &name).await?.ok_or_else(|| anyhow!("{name} is taken"))?;
            let received = Received {
                name_id,
                board: &board.id,
                is_heavy: false,
                title: "a few words",
                is_published: false,
                body: &[],
            };
            let id = entries::add(&mut db, received).await?;
            let cycles =
                Some(if rng.u8(..5) == 0 { 147_734 } else { (1100.0 * 130f64.powf(rng.f64())) as u64 });
            entries::settle(&mut db, id, &Finding { cycles, ..accepted.clone() }).await?;
        }
        db.commit().await?;
    }
    database.close().await;
    Ok(())
}

fn name(index: u64) -> String {
    format!("user{index}")
}

fn submission(name: &str, task: &str, program: &str) -> Submission {
    Submission { name: name.into(), task: task.into(), program: program.into(), ..Submission::default() }
}

/// From the first submission to the last verdict.
fn submissions_a_second(server: &Server, task: &str, program: &str) -> Result<f64> {
    let senders = (0..SENDERS).map(|index| {
        let name = format!("sender{index}");
        Ok((
            server.join(&name),
            submission(&name, task, program).compressed().map_err(|error| anyhow!(error))?,
        ))
    });
    let (senders, started) = (senders.collect::<Result<Vec<_>>>()?, Instant::now());
    let send_all = |(client, body): &(Client, Vec<u8>)| {
        let send = |_| {
            client
                .call("POST", "entries", &[("content-encoding", "deflate")], body)
                .map(|entry: Entry| entry.id)
        };
        (0..SUBMISSIONS / SENDERS).map(send).collect::<Result<Vec<_>, _>>()
    };
    let ids = std::thread::scope(|scope| {
        let threads = Vec::from_iter(senders.iter().map(|sender| scope.spawn(|| send_all(sender))));
        threads
            .into_iter()
            .map(|thread| thread.join().expect("a sender does not panic"))
            .collect::<Result<Vec<_>, _>>()
    })?;
    while server.client.get::<Health>("health")?.queued > 0 {
        std::thread::sleep(Duration::from_millis(20));
    }
    let rate = SUBMISSIONS as f64 / started.elapsed().as_secs_f64();
    for id in ids.concat() {
        ensure!(server.client.entry(id)?.state == State::Accepted, "entry {id} was refused");
    }
    Ok(rate)
}

/// In milliseconds. Each read is of a random page, with a random name's place, the records and the spread.
fn slow_read(client: &Client) -> Result<f64> {
    let (mut rng, mut times) = (Rng::with_seed(2), Vec::new());
    for _ in 0..READS {
        let (query, started) =
            (format!("offset={}&name={}", rng.u64(..ENTRIES), name(rng.u64(..ENTRIES))), Instant::now());
        let page = client.board("tree-walk", &query)?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
        ensure!(
            page.total >= ENTRIES && page.own.is_some() && !page.standings.is_empty(),
            "a page is not whole"
        );
    }
    times.sort_by(f64::total_cmp);
    Ok(times[READS * 99 / 100])
}

fn slow_read_beside(server: &Server, convolution: &str) -> Result<f64> {
    let (client, submission) = (server.join("convolver"), submission("convolver", "conv2d", convolution));
    let mut last = 0;
    for _ in 0..12 {
        last = client.submit(&submission)?.id;
    }
    let time = slow_read(&server.client)?;
    ensure!(client.entry(last)?.state.is_waiting(), "the convolutions ended before the reads did");
    Ok(time)
}
