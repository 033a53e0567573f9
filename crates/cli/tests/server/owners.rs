//! Names, and who may see or remove what.

use cyclelab_formats::Project;
use cyclelab_formats::api::{EntryList, Publication, Source};
use cyclelab_machine::Setup;
use cyclelab_source::File;
use cyclelab_testbed::OPERATOR_TOKEN;

use crate::*;

on_both_databases!(
    a_name_needs_its_token,
    source_is_private_until_published,
    entries_are_removed_by_owner_or_operator
);

fn a_name_needs_its_token(database: &Database) {
    let server = serve(database, "--verbose");
    let (anyone, markup) = (&server.client, "<img src=x>'); DROP TABLE names");
    let identity = anyone.claim("Alice").unwrap();
    let eve = server.join(markup);
    for alike in ["Alice", " alice ", "Аlice", "AIice"] {
        assert_eq!(refusal(anyone.claim(alike)), "409 name-taken");
    }
    assert_eq!(refusal(anyone.claim("a\0")), "422 invalid");
    assert_eq!(refusal(eve.submit(&adding("Alice", 1))), "403 not-yours");
    assert_eq!(refusal(anyone.submit(&adding("Alice", 1))), "401 no-token");
    assert_eq!(
        refusal(server.sign_in(&identity.token[1..]).submit(&adding("Alice", 1))),
        "401 unknown-token"
    );
    assert_eq!(refusal(server.sign_in(OPERATOR_TOKEN).submit(&adding("Alice", 1))), "403 not-yours");
    assert_eq!(refusal(eve.delete("names?name=Alice")), "403 not-yours");

    enter(&eve, &Submission { title: "</td><script>$1".into(), ..adding(markup, 1) });
    let shown = anyone.board("vliw-add", "").unwrap().standings.remove(0);
    assert_eq!((shown.name.as_str(), shown.title.as_str()), (markup, "</td><script>$1"));

    assert_eq!(server.sign_in(&identity.token).own_entries().unwrap().name, "Alice");
    // The name is on disk, which shows that this looks in the right place. The token is not.
    let is_on_disk = |text: &str| {
        let search = std::process::Command::new("grep")
            .args(["-rqaF", "-D", "skip", text])
            .arg(database.folder())
            .status();
        search.unwrap().success()
    };
    assert!(
        is_on_disk("Alice") && !is_on_disk(&identity.token[9..]) && !server.log().contains(&identity.token)
    );
}

fn source_is_private_until_published(database: &Database) {
    let server = serve(database, "");
    let (ann, bob, operator) = (server.join("ann"), server.join("bob"), server.sign_in(OPERATOR_TOKEN));
    let source = |client: &Client, id| client.get::<Source>(&format!("entries/{id}/source"));
    let publish = |client: &Client, id, publish| {
        client.send::<Entry>("PATCH", &format!("entries/{id}"), &Publication { publish })
    };

    let python = Project::new(Setup::new("vliw-add"), vec![File::from_text("perf_takehome.py", "print(1)")]);
    let id = enter(&ann, &Submission { source: Some(python.clone()), ..adding("ann", 1) }).id;
    for other in [&server.client, &bob, &operator] {
        assert_eq!(refusal(source(other, id)), "403 private");
    }
    assert_eq!(refusal(publish(&bob, id, true)), "403 not-yours");
    assert!(publish(&ann, id, true).unwrap().published);
    let shown = source(&server.client, id).unwrap();
    assert_eq!(
        (shown.program.entry().bytes(), shown.source),
        (adding("ann", 1).program.as_bytes(), Some(python))
    );
    publish(&ann, id, false).unwrap();
    assert_eq!(refusal(source(&bob, id)), "403 private");

    // A solution to tree-walk cannot be published, nor slipped out as a refused entry of another task.
    let walk = submission("ann", "tree-walk", kernel("tree-walk", "starter"));
    assert_eq!(refusal(ann.submit(&Submission { publish: true, ..walk.clone() })), "403 confidential");
    let id = enter(&ann, &walk).id;
    assert_eq!(refusal(publish(&ann, id, true)), "403 confidential");
    assert_eq!(refusal(source(&bob, id)), "403 confidential");
    assert_eq!(source(&ann, id).unwrap().program.entry().bytes(), walk.program.as_bytes());
    let id = enter(&ann, &Submission { task: "vliw-add".into(), publish: true, ..walk }).id;
    assert_eq!(
        [refusal(source(&bob, id)), refusal(bob.entry(id)), refusal(source(&operator, id))],
        ["404 not-found", "404 not-found", "403 private"]
    );
}

fn entries_are_removed_by_owner_or_operator(database: &Database) {
    let server = serve(database, "");
    let (ann, bob, operator) = (server.join("ann"), server.join("bob"), server.sign_in(OPERATOR_TOKEN));
    let [slow, middling, fast] =
        [30, 20, 10].map(|idle| format!("entries/{}", enter(&ann, &adding("ann", idle)).id));
    assert_eq!(
        [refusal(bob.delete(&fast)), refusal(server.client.delete(&fast))],
        ["403 not-yours", "401 no-token"]
    );
    ann.delete(&fast).unwrap();
    assert_eq!(ranking(&bob, "vliw-add"), [("ann".into(), FASTEST + 20)]);
    operator.delete(&middling).unwrap();
    assert_eq!(ranking(&bob, "vliw-add"), [("ann".into(), FASTEST + 30)]);
    assert_eq!(refusal(ann.delete(&fast)), "404 not-found");
    let listed = |query: &str| ann.get::<EntryList>(&format!("entries?{query}")).unwrap().entries.len();
    assert_eq!(
        [listed("board=vliw-add"), listed("board=tree-walk.with-indices"), listed("before=1")],
        [1, 0, 0]
    );

    operator.delete("names?name=ANN").unwrap();
    assert_eq!(
        [refusal(bob.get::<Entry>(&slow)), refusal(ann.own_entries())],
        ["404 not-found", "401 unknown-token"]
    );
    assert_eq!(ranking(&bob, "vliw-add"), []);
}
