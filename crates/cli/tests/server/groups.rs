//! Groups: who can see what, when they can submit, and what their owner gets.

use cyclelab_formats::Project;
use cyclelab_formats::api::{
    Group, GroupList, GroupSettings, Invitation, NewGroupTask, Publication, Roster, Source, State,
};
use cyclelab_machine::Setup;
use serde_json::{Value, json};

use crate::commands::Machine;
use crate::*;

on_both_databases!(
    a_member_of_one_group_can_read_nothing_of_another,
    times_hold_by_the_servers_clock,
    the_owner_sees_each_climb_and_who_sent_equal_programs,
    an_own_task_is_checked_on_cases_that_stay_secret,
    a_class_behind_one_address_joins_and_submits,
);

fn now() -> u64 {
    cyclelab_server::store::now() as u64
}

fn titled(title: &str) -> GroupSettings {
    GroupSettings { title: title.into(), ..GroupSettings::default() }
}

fn make(owner: &Client, settings: &GroupSettings, task: &str) -> Group {
    let group: Group = owner.send("POST", "groups", settings).unwrap();
    let project = Project::new(Setup::new(task), vec![CATALOG.task(task).unwrap().kernels[0].file()]);
    owner.send("POST", &format!("groups/{}/tasks", group.id), &NewGroupTask { project, cases: None }).unwrap()
}

fn accept(client: &Client, group: &Group) -> Result<Group, Error> {
    client.call("POST", &format!("invitations/{}", group.invitation.as_ref().unwrap()), &[], &[])
}

fn member(server: &Server, group: &Group, name: &str) -> Client {
    let invited = server.client.with_invitation(group.invitation.as_ref().unwrap());
    let client = server.sign_in(&invited.claim(name).unwrap().token);
    accept(&client, group).unwrap();
    client
}

fn send(client: &Client, group: &Group, submission: &Submission) -> Result<Entry, Error> {
    client.submit_to(&format!("groups/{}/tasks/1/entries", group.id), submission)
}

fn hand_in(client: &Client, group: &Group, submission: &Submission) -> Entry {
    verdict(client, send(client, group, submission).unwrap().id)
}

fn board(client: &Client, group: &Group) -> Value {
    let group: Group = client.get(&format!("groups/{}", group.id)).unwrap();
    group.tasks[0].board.iter().map(|it| json!([it.rank, it.name, it.cycles])).collect()
}

fn a_member_of_one_group_can_read_nothing_of_another(database: &Database) {
    let server = serve(database, "");
    let [tess, rival] = ["tess", "rival"].map(|name| server.join(name));
    let (ours, theirs) =
        (make(&tess, &titled("Ours"), "tree-walk"), make(&rival, &titled("Theirs"), "vliw-add"));
    let [ann, bob] = ["ann", "bob"].map(|name| member(&server, &ours, name));
    let eve = member(&server, &theirs, "eve");
    let entry = hand_in(&ann, &ours, &submission("ann", "tree-walk", kernel("tree-walk", "starter")));
    assert_eq!(entry.state, State::Accepted);

    let (group, entry) = (format!("groups/{}", ours.id), format!("entries/{}", entry.id));
    let of_entry = [("GET", entry.clone()), ("GET", format!("{entry}/source")), ("DELETE", entry.clone())];
    let of_owner = [
        ("GET", "/roster"),
        ("GET", "/roster.csv"),
        ("DELETE", "/roster?name=ann"),
        ("PUT", ""),
        ("DELETE", ""),
        ("POST", "/invitation"),
        ("DELETE", "/invitation"),
        ("POST", "/tasks"),
        ("DELETE", "/tasks/1"),
    ];
    let ask = |client: &Client, method, path: &str| refusal(client.call::<Value>(method, path, &[], &[]));
    for (method, rest) in of_owner.into_iter().chain([("GET", ""), ("POST", "/tasks/1/entries")]) {
        for outsider in [&eve, &rival] {
            assert_eq!(ask(outsider, method, &format!("{group}{rest}")), "404 not-found", "{method} {rest}");
        }
        assert_eq!(ask(&server.client, method, &format!("{group}{rest}")), "401 no-token");
    }
    for (method, rest) in of_owner {
        assert_eq!(ask(&bob, method, &format!("{group}{rest}")), "403 not-yours", "{method} {rest}");
    }
    for (method, path) in of_entry {
        [&eve, &rival, &bob]
            .iter()
            .for_each(|other| assert_eq!(ask(other, method, &path), "404 not-found", "{path}"));
    }
    assert_eq!(
        Vec::from_iter(eve.get::<GroupList>("groups").unwrap().groups.iter().map(|it| it.id)),
        [theirs.id]
    );
    assert_eq!(bob.get::<Group>(&group).unwrap().invitation, None);
    assert_eq!(ranking(&server.client, "tree-walk"), []);
    assert_eq!(refusal(ann.send::<Entry>("PATCH", &entry, &Publication { publish: true })), "422 invalid");

    let source: Source = tess.get(&format!("{entry}/source")).unwrap();
    assert_eq!(**source.program.entry().text().unwrap(), kernel("tree-walk", "starter"));
    assert_eq!(board(&bob, &ours), json!([[1, "ann", 147_734]]));

    let invitation: Invitation =
        server.client.get(&format!("invitations/{}", ours.invitation.as_ref().unwrap())).unwrap();
    assert!(invitation.notice.contains("owner will see"));
    tess.call::<Group>("DELETE", &format!("{group}/invitation"), &[], &[]).unwrap();
    assert_eq!(refusal(accept(&eve, &ours)), "404 not-found");
    tess.delete(&group).unwrap();
    assert_eq!(ann.own_entries().unwrap().entries, []);
}

fn times_hold_by_the_servers_clock(database: &Database) {
    const HOUR: u64 = 3_600_000;
    let server = serve(database, "");
    let tess = server.join("tess");
    let exam = GroupSettings { hides_boards: true, deadline: Some(now() + 2 * HOUR), ..titled("Exam") };
    let group = make(&tess, &GroupSettings { starts_at: Some(now() + HOUR), ..exam.clone() }, "vliw-add");
    let path = format!("groups/{}", group.id);
    let change = |settings| _ = tess.send::<Group>("PUT", &path, &settings).unwrap();
    let [ann, bob] = ["ann", "bob"].map(|name| member(&server, &group, name));
    assert_eq!(ann.get::<Group>(&path).unwrap().tasks, []);
    assert_eq!(refusal(send(&ann, &group, &adding("ann", 1))), "403 not-started");

    change(GroupSettings { minutes: Some(30), ..exam.clone() });
    hand_in(&ann, &group, &adding("ann", 2));
    hand_in(&bob, &group, &adding("bob", 1));
    let whole = json!([[1, "bob", FASTEST + 1], [2, "ann", FASTEST + 2]]);
    assert_eq!(
        [board(&ann, &group), board(&tess, &group)],
        [json!([[null, "ann", FASTEST + 2]]), whole.clone()]
    );

    // Ann joined 31 minutes ago, and joining again gives her no more time.
    execute(database, "UPDATE members SET joined_at = joined_at - 1860000 WHERE name_id = 2");
    accept(&ann, &group).unwrap();
    assert_eq!(refusal(send(&ann, &group, &adding("ann", 1))), "403 time-is-up");
    hand_in(&bob, &group, &adding("bob", 9));

    // This request begins before the deadline, and the last of it arrives after.
    let deadline = now() + 1000;
    let token = server.claim("cy");
    accept(&server.sign_in(&token), &group).unwrap();
    change(GroupSettings { deadline: Some(deadline), ..exam });
    let body = serde_json::to_string(&adding("cy", 1)).unwrap();
    let head = [
        &format!("POST /api/v1/{path}/tasks/1/entries HTTP/1.1"),
        "Host: localhost",
        "Date: Thu, 01 Jan 2015 00:00:00 GMT",
        &format!("Authorization: Bearer {token}"),
        &format!("Content-Length: {}", body.len()),
    ];
    let mut stream = begin_request(&server, &head);
    eventually(|| (now() > deadline).then_some(()));
    _ = stream.write_all(body.as_bytes());
    assert_eq!(status(&stream, PATIENCE), Some(403));
    assert_eq!(refusal(send(&bob, &group, &adding("bob", 1))), "403 time-is-up");
    assert_eq!(board(&ann, &group), whole);
}

fn the_owner_sees_each_climb_and_who_sent_equal_programs(database: &Database) {
    let server = serve(database, "");
    let tess = server.join("tess");
    let group = make(&tess, &titled("Week 1"), "vliw-add");
    let formula = "=SUM(1,2)";
    let [ann, copier, _] = ["ann", formula, "idle"].map(|name| member(&server, &group, name));
    hand_in(&ann, &group, &submission("ann", "vliw-add", "idle"));
    hand_in(&ann, &group, &submission("ann", "vliw-add", kernel("vliw-add", "starter")));
    hand_in(&ann, &group, &adding("ann", 7));
    let copy = format!("# All my own work.\n{}", adding("", 8).program);
    hand_in(&copier, &group, &submission(formula, "vliw-add", copy));

    let path = format!("groups/{}/roster", group.id);
    let Roster { members } = tess.get(&path).unwrap();
    let climb = Vec::from_iter(members[0].entries.iter().map(|it| (it.cycles, it.same_as.len())));
    assert_eq!(climb, [(None, 0), (Some(36_869), 0), (Some(FASTEST + 7), 1)]);
    assert_eq!([members[0].same_as(1), members[1].same_as(1)], [[formula], ["ann"]]);

    let csv = String::from_utf8(tess.download(&format!("{path}.csv")).unwrap()).unwrap();
    let lines = Vec::from_iter(csv.lines());
    assert!(lines[1].starts_with("\"ann\",") && lines[1].contains(&format!(",1,{},", FASTEST + 7)), "{csv}");
    assert!(lines[1].ends_with(",3,\"'=SUM(1,2)\"") && lines[2].starts_with("\"'=SUM(1,2)\","), "{csv}");
    assert_eq!(lines.len(), 4);

    tess.delete(&format!("{path}?name=ann")).unwrap();
    assert_eq!(board(&tess, &group), json!([[1, formula, FASTEST + 8]]));
}

/// All of this goes through the command line.
fn an_own_task_is_checked_on_cases_that_stay_secret(database: &Database) {
    let server = serve(database, "");
    let [teacher, student] = [(); 2].map(|()| Machine::new(server.client.address()));
    teacher.write("task.py", include_str!("../kernels/task-v1.py"));
    let made = teacher.run("group create Interview --name tess --minutes 45", 0);
    let link = made.lines().find_map(|line| line.strip_prefix("Invitation: ")).unwrap();
    teacher.run("group add 1 ./task.py --set n=6", 0);

    student.run(&format!("group join {link} --name sam"), 2);
    student.run(&format!("group join {link} --name sam --yes"), 0);
    student.run("group get 1 1", 0);
    let starter = student.read("bias.vliw");
    let flags = "--task task.py --group 1 --name sam";
    student.submit(&format!("bias.vliw {flags}"), 2);
    assert_eq!(student.submit(&format!("bias.vliw {flags} --set n=6"), 0)["cycles"], 26);

    // One gives a wrong value, and the other faults at an address that is a secret input.
    let token = student.run("token", 0);
    let (sam, group) = (server.sign_in(&token), "groups/1");
    for program in
        [starter.replace("alu +", "alu ^"), starter.replace("load load word, at", "load load word, bias")]
    {
        let entry =
            sam.submit_to("groups/1/tasks/1/entries", &submission("sam", "vliw:task", program)).unwrap();
        let said = serde_json::to_string(&verdict(&sam, entry.id).refusal.unwrap()).unwrap();
        assert!(
            !said.replace(',', "").split(|c: char| !c.is_ascii_digit()).any(|number| number.len() > 3),
            "{said}"
        );
    }
    assert!(!sam.get::<Value>(group).unwrap().to_string().contains("cases"));

    assert!(teacher.run("group roster 1", 0).contains("sam: 26 cycles"));
    assert!(teacher.run("group diff 1 sam", 0).contains("\n+  alu ^ word"));
    let opened = teacher.run("group open 1", 0);
    assert!(teacher.run(&format!("run {opened} --trust"), 0).contains("26 cycles"));
}

fn a_class_behind_one_address_joins_and_submits(database: &Database) {
    // This is the default rate, which the other tests' servers raise.
    let server = serve(database, "--rate 60");
    let tess = server.join("tess");
    let group = make(&tess, &titled("Lecture"), "vliw-add");
    for number in 1..=100 {
        let name = format!("student {number}");
        send(&member(&server, &group, &name), &group, &adding(&name, number)).unwrap();
    }
    eventually(|| {
        std::thread::sleep(Duration::from_millis(200));
        (board(&tess, &group)[99] == json!([100, "student 100", FASTEST + 100])).then_some(())
    });
    assert_eq!(refusal(server.client.with_invitation("madeup").claim("stranger")), "404 not-found");
}
