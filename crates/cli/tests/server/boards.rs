//! Ranks, pages, records and the spread.

use std::collections::BTreeMap;

use cyclelab_formats::api::{BoardList, Publication, PublishedList};
use cyclelab_run::CHECKER_VERSION;

use crate::*;

on_both_databases!(
    a_board_agrees_with_sorting_its_entries,
    tree_walk_has_a_board_that_needs_indices,
    a_new_checker_checks_again,
    every_published_entry_can_be_found
);

struct Sent {
    id: u64,
    name: usize,
    cycles: u64,
}

fn assert_board_is_of(client: &Client, entries: &[Sent]) {
    let mut best = BTreeMap::new();
    for sent in entries {
        let own = best.entry(sent.name).or_insert((sent.cycles, sent.id));
        *own = (sent.cycles, sent.id).min(*own);
    }
    let mut expected: Vec<_> =
        best.iter().map(|(name, &(cycles, id))| (cycles, id, format!("n{name}"))).collect();
    expected.sort();

    let pages = (0..expected.len() + 3)
        .step_by(3)
        .map(|offset| client.board("vliw-add", &format!("offset={offset}&limit=3")).unwrap());
    let standings: Vec<_> = pages.flat_map(|page| page.standings).collect();
    assert_eq!(Vec::from_iter(standings.iter().map(|it| (it.cycles, it.entry, it.name.clone()))), expected);
    for (rank, standing) in (1..).zip(&standings) {
        assert_eq!(standing.rank, rank);
        assert_eq!(
            client.board("vliw-add", &format!("name={}", standing.name)).unwrap().own.as_ref(),
            Some(standing)
        );
    }

    let page = client.board("vliw-add", "").unwrap();
    let mut records = Vec::from_iter(entries.iter().map(|sent| sent.cycles));
    records.dedup_by(|later, record| later >= record);
    assert_eq!(Vec::from_iter(page.records.iter().map(|it| it.cycles)), records);
    assert_eq!([page.total, page.spread.iter().map(|bar| bar.names).sum()], [expected.len() as u64; 2]);
    for bar in page.spread {
        assert_eq!(
            bar.names as usize,
            expected.iter().filter(|it| (bar.from..bar.to).contains(&it.0)).count()
        );
    }
}

fn a_board_agrees_with_sorting_its_entries(database: &Database) {
    let (server, mut rng) = (serve(database, "--workers 3"), fastrand::Rng::with_seed(7));
    let clients = Vec::from_iter((0..12).map(|name| server.join(&format!("n{name}"))));
    let mut entries = Vec::<Sent>::new();
    for _ in 0..4 {
        for _ in 0..12 {
            // Few enough to tie, and some on each side of a band's edge.
            let name = rng.usize(..clients.len());
            let idle = rng.choice([1, 28, 29, 30, 508, 509, 3000]).unwrap() + rng.u64(..2);
            let id = clients[name].submit(&adding(&format!("n{name}"), idle)).unwrap().id;
            entries.push(Sent { id, name, cycles: FASTEST + idle });
        }
        entries
            .iter()
            .for_each(|sent| assert_eq!(verdict(&clients[sent.name], sent.id).cycles, Some(sent.cycles)));
        assert_board_is_of(&server.client, &entries);
        let best = (0..entries.len()).min_by_key(|&index| entries[index].cycles).unwrap();
        for index in [best, 0, rng.usize(..entries.len() - 2)] {
            let sent = entries.remove(index);
            clients[sent.name].delete(&format!("entries/{}", sent.id)).unwrap();
        }
        assert_board_is_of(&server.client, &entries);
    }
    clients[3].delete("names?name=n3").unwrap();
    entries.retain(|sent| sent.name != 3);
    assert_board_is_of(&server.client, &entries);
}

fn tree_walk_has_a_board_that_needs_indices(database: &Database) {
    let server = serve(database, "");
    let starter = kernel("tree-walk", "starter");
    // The first index is at 7 + 2,047.
    let spoiling = format!("{starter}\nload const 0, 2054\nstore store 0, 0");
    let entry = enter(&server.join("ann"), &submission("ann", "tree-walk", &spoiling));
    assert_eq!(
        Vec::from_iter(entry.places.iter().map(|it| (it.board.as_str(), it.rank))),
        [("tree-walk", 1)]
    );
    assert_eq!(entry.boards, ["tree-walk"]);
    let entry = enter(&server.join("bob"), &submission("bob", "Tree-Walk", starter));
    assert_eq!(entry.boards, ["tree-walk", "tree-walk.with-indices"]);
    assert_eq!(Vec::from_iter(entry.places.iter().map(|it| (it.rank, it.of))), [(1, 2), (1, 1)]);
    assert_eq!(ranking(&server.client, "tree-walk"), [("bob".into(), 147_734), ("ann".into(), 147_736)]);

    let page = server.client.board("tree-walk.with-indices", "").unwrap();
    assert_eq!((page.total, page.milestones[0].cycles), (1, 18_532));
    assert_eq!(
        (page.standings[0].engines[0].name.as_str(), page.standings[0].engines[0].capacity),
        ("alu", 12 * 147_734)
    );
    assert_eq!(refusal(server.client.board("conv2d", "")), "404 not-found");
    assert_eq!(refusal(server.client.board("tree-walk", "limit=101")), "422 invalid");
    assert_eq!(
        server.client.board("tree-walk", "offset=18446744073709551615&name=%00").unwrap().standings,
        []
    );

    // Entries are stored under these, so none may ever change.
    let BoardList { boards } = server.client.get("boards").unwrap();
    for id in include_str!("frozen/boards.txt").lines() {
        assert!(boards.iter().any(|board| board.id == id), "{id}");
    }
}

fn every_published_entry_can_be_found(database: &Database) {
    let server = serve(database, "");
    let ann = server.join("ann");
    let publish = |submission| ann.submit(&Submission { publish: true, ..submission }).unwrap().id;
    let mut ids = Vec::from_iter((2..30).map(|idle| publish(adding("ann", idle))));
    // Her best is private, one is refused, and one is on another board.
    ann.submit(&adding("ann", 1)).unwrap();
    publish(submission("ann", "vliw-add", "idle"));
    let walk = publish(submission("ann", "trie-walk", kernel("trie-walk", "packed")));
    eventually(|| (checked_by(&server).len() == ids.len() + 3).then_some(()));
    ann.send::<Entry>("PATCH", &format!("entries/{}", ids.remove(3)), &Publication { publish: false })
        .unwrap();

    let list = |path: &str| server.client.get::<PublishedList>(&format!("boards/{path}")).unwrap();
    let first = list("vliw-add/published");
    let second = list(&format!("vliw-add/published?before={}", first.next.unwrap()));
    assert_eq!(Vec::from_iter(first.entries.iter().chain(&second.entries).rev().map(|it| it.id)), ids);
    assert_eq!(second.next, None);
    for board in ["trie-walk", "trie-walk.with-indices"] {
        let is_on_it = ann.entry(walk).unwrap().places.iter().any(|place| place.board == board);
        assert_eq!(list(&format!("{board}/published")).entries.len(), usize::from(is_on_it), "{board}");
    }
    assert_eq!(refusal(server.client.get::<PublishedList>("boards/none/published")), "404 not-found");
}

fn a_new_checker_checks_again(database: &Database) {
    let server = serve(database, "");
    let client = server.join("ann");
    let [right, wrong] =
        [adding("ann", 5), submission("ann", "vliw-add", "idle")].map(|it| enter(&client, &it));
    assert_eq!([right.checker, wrong.checker], [Some(CHECKER_VERSION); 2]);
    let token = server.claim("bob");
    enter(&server.sign_in(&token), &adding("bob", 9));
    drop(server);

    // As if an older checker had been fooled by the program that bob's entry now has.
    let swap = format!(
        "UPDATE submissions SET body = (SELECT body FROM submissions WHERE entry = {}) WHERE entry = 3",
        wrong.id
    );
    execute(database, &format!("{swap}; UPDATE entries SET checker = 0"));
    let mut server = serve(database, "");
    eventually(|| (server.log().matches(" checked entry=").count() == 3).then_some(()));
    assert_eq!(ranking(&server.client, "vliw-add"), [("ann".into(), FASTEST + 5)]);
    assert_eq!(server.sign_in(&token).entry(3).unwrap().refusal.unwrap().code, "wrong-result");
    assert!(server.terminate().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_that_is_set_too_low_costs_no_score_that_stands() {
    let database = Database::sqlite();
    let server = serve(&database, "");
    // It never reaches what makes it large.
    let large = format!("{}\nflow halt\nidle 5000000", kernel("vliw-add", "pipelined"));
    enter(&server.join("ann"), &submission("ann", "vliw-add", &large));
    drop(server);
    execute(&database, "UPDATE entries SET checker = 0");
    let server = serve(&database, "--check-memory 64");
    eventually(|| server.log().contains("keeps its verdict").then_some(()));
    assert_eq!(ranking(&server.client, "vliw-add"), [("ann".into(), FASTEST + 1)]);
}
