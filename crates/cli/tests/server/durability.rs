//! Nothing that a server has acknowledged is lost.

use std::sync::Mutex;

use cyclelab_formats::api::{Group, Health, PublishedList, Source, State};

use crate::*;

on_both_databases!(
    a_killed_server_loses_nothing,
    a_stopped_server_puts_back_what_it_was_checking,
    an_entry_that_is_deleted_while_it_is_checked_gets_no_verdict,
    two_servers_check_each_entry_once,
    a_database_of_version_1_opens_whole,
    a_database_of_version_2_opens_whole,
    a_database_of_version_3_opens_whole
);

fn a_killed_server_loses_nothing(database: &Database) {
    let server = serve(database, "--workers 1");
    let token = server.claim("ann");
    let (client, acknowledged) = (server.sign_in(&token), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for stream in 0..3 {
            let (client, acknowledged) = (&client, &acknowledged);
            scope.spawn(move || {
                for idle in (1..150).map(|turn| 3 * turn + stream) {
                    let Ok(entry) = client.submit(&adding("ann", idle)) else { return };
                    acknowledged.lock().unwrap().push((entry.id, FASTEST + idle));
                    std::thread::sleep(Duration::from_millis(20));
                }
            });
        }
        eventually(|| (acknowledged.lock().unwrap().len() >= 15).then_some(()));
        let id = client.submit(&slow()).unwrap().id;
        acknowledged.lock().unwrap().push((id, 896_291));
        eventually(|| (client.entry(id).unwrap().state != State::Queued).then_some(()));
        drop(server);
    });

    let server = serve(database, "");
    let client = server.sign_in(&token);
    for (id, cycles) in acknowledged.into_inner().unwrap() {
        assert_eq!(verdict(&client, id).cycles, Some(cycles));
    }
    assert!(!checked_by(&server).is_empty(), "the kill came too late to test anything");
}

fn a_stopped_server_puts_back_what_it_was_checking(database: &Database) {
    let mut server = serve(database, "--workers 1");
    let token = server.claim("ann");
    let client = server.sign_in(&token);
    let ids = [(); 8].map(|()| client.submit(&slow()).unwrap().id);
    eventually(|| ids.iter().find(|&&id| client.entry(id).unwrap().state == State::Checking));
    assert!(server.terminate().success());

    let server = serve(database, "--workers 0");
    let states =
        Vec::from_iter(server.sign_in(&token).own_entries().unwrap().entries.iter().map(|it| it.state));
    assert!(states.contains(&State::Queued) && !states.contains(&State::Checking), "{states:?}");
}

fn an_entry_that_is_deleted_while_it_is_checked_gets_no_verdict(database: &Database) {
    let server = serve(database, "--workers 1");
    let ann = server.join("ann");
    let id = ann.submit(&slow()).unwrap().id;
    eventually(|| (ann.entry(id).unwrap().state != State::Queued).then_some(()));
    ann.delete(&format!("entries/{id}")).unwrap();
    assert_eq!(enter(&ann, &adding("ann", 1)).state, State::Accepted);
    assert_eq!(ranking(&ann, "conv-int"), []);
    assert!(!server.log().contains("cannot work on the queue"));
}

fn two_servers_check_each_entry_once(database: &Database) {
    // Started together, they also race to make the tables.
    let mut servers = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| serve(database, "--workers 2"))).map(|it| it.join().unwrap())
    });
    let token = servers[0].claim("ann");
    let clients = servers.each_ref().map(|server| server.sign_in(&token));
    let stream = |client: &Client| {
        Vec::from_iter((1..=30).map(|idle| client.submit(&adding("ann", idle)).unwrap().id))
    };
    let mut ids = std::thread::scope(|scope| {
        clients.each_ref().map(|client| scope.spawn(|| stream(client))).map(|it| it.join().unwrap())
    })
    .concat();
    ids.iter().for_each(|&id| assert_eq!(verdict(&clients[1], id).state, State::Accepted));

    servers.iter_mut().for_each(|server| assert!(server.terminate().success()));
    let checked = servers.each_ref().map(checked_by);
    assert!(checked.iter().all(|own| !own.is_empty()));
    let mut checked = checked.concat();
    [&mut checked, &mut ids].into_iter().for_each(|ids| ids.sort());
    assert_eq!(checked, ids);
}

#[test]
fn a_server_outlives_a_crash_of_its_postgres() {
    let database = Database::postgres();
    let server = serve(&database, "");
    let client = server.join("ann");
    let id = client.submit(&slow()).unwrap().id;
    database.stop();
    assert_eq!(refusal(client.get::<Health>("health")), "503 unavailable +wait");
    database.start();
    assert_eq!(verdict(&client, id).cycles, Some(896_291));
}

fn restore(database: &Database, sqlite: &[u8], postgres: &str) {
    if database.is_postgres() {
        execute(database, postgres);
    } else {
        std::fs::write(&database.url, sqlite).unwrap();
    }
}

fn published_ids(client: &Client) -> Vec<u64> {
    client.get::<PublishedList>("boards/vliw-add/published").unwrap().entries.iter().map(|it| it.id).collect()
}

/// In each sample Ann owns a group, with a task of her own and a built-in one. Bob has entered the first.
fn a_database_of_version_3_opens_whole(database: &Database) {
    restore(database, include_bytes!("frozen/sqlite-v3.db"), include_str!("frozen/postgres-v3.sql"));
    let server = serve(database, "");
    let ann = server.sign_in(include_str!("frozen/token.txt"));
    let Group { settings, tasks, .. } = ann.get("groups/1").unwrap();
    assert_eq!(
        (&*settings.title, settings.deadline, settings.hides_boards),
        ("Week 3", Some(32_472_144_000_000), true)
    );
    assert_eq!((&*tasks[0].board[0].name, tasks[0].board[0].cycles), ("bob", 18));
    assert_eq!(tasks[1].changes(), ["n=64"]);
    // The stored secret cases still tell a right program from a wrong one.
    let right = ann.get::<Source>("entries/1/source").unwrap().program.entry().text().unwrap().to_string();
    for (program, cycles) in [(right.replace("alu +", "alu ^"), None), (right, Some(18))] {
        let entry =
            ann.submit_to("groups/1/tasks/1/entries", &submission("Änn", "vliw:task", program)).unwrap();
        assert_eq!(verdict(&ann, entry.id).cycles, cycles);
    }
}

/// Each sample has two names and five entries. Ann's 3 and 4, and then bob's 5, were still queued.
fn a_database_of_version_2_opens_whole(database: &Database) {
    restore(database, include_bytes!("frozen/sqlite-v2.db"), include_str!("frozen/postgres-v2.sql"));
    let server = serve(database, "--workers 1");
    let ann = server.sign_in(include_str!("frozen/token.txt"));
    let order = eventually(|| checked_by(&server).first_chunk::<3>().copied());
    assert_eq!(order, [3, 5, 4]);
    assert_eq!(ranking(&ann, "vliw-add"), [("Änn".into(), FASTEST), ("bob".into(), FASTEST + 5)]);
    assert_eq!(published_ids(&ann), [2]);
    assert_eq!(ann.entry(1).unwrap().title, "first");
    let link = ann.lengthen(include_str!("frozen/link-id.txt").trim()).unwrap();
    assert_eq!(cyclelab_formats::link::decode(&link).unwrap().entry().bytes(), b"idle 3\n");
}

/// Each sample has two names, three entries of which one was still queued, and a short link.
fn a_database_of_version_1_opens_whole(database: &Database) {
    restore(database, include_bytes!("frozen/sqlite-v1.db"), include_str!("frozen/postgres-v1.sql"));
    // The entry that was waiting keeps its place, ahead of a name that comes after the upgrade.
    let idle = serve(database, "--workers 0");
    let cy = idle.join("cy");
    let late = cy.submit(&adding("cy", 9)).unwrap();
    assert_eq!(late.queue_position, Some(2));
    cy.delete("names?name=cy").unwrap();
    drop(idle);

    let server = serve(database, "");
    let ann = server.sign_in(include_str!("frozen/token.txt"));
    assert_eq!(verdict(&ann, 3).cycles, Some(FASTEST + 1));
    assert_eq!(ranking(&ann, "vliw-add"), [("Änn".into(), FASTEST + 1), ("bob".into(), FASTEST + 7)]);
    assert_eq!(ann.entry(1).unwrap().title, "first");
    let Source { program, .. } = server.client.get("entries/2/source").unwrap();
    assert!(program.entry().text().unwrap().ends_with("idle 7\n"));
    assert_eq!(published_ids(&ann), [2]);
    assert_eq!(refusal(ann.claim("änn")), "409 name-taken");
    let link = ann.lengthen(include_str!("frozen/link-id.txt").trim()).unwrap();
    assert_eq!(cyclelab_formats::link::decode(&link).unwrap().entry().bytes(), b"idle 3\n");
    assert_eq!(enter(&ann, &adding("Änn", 2)).id, late.id + 1);
    drop(server);

    execute(database, "UPDATE _sqlx_migrations SET version = version + 1000");
    let newer = std::process::Command::new(CYCLELAB)
        .args(["serve", "--port", "0", "--database", &database.url])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&newer.stderr).contains("upgraded by a newer cyclelab"));
}
