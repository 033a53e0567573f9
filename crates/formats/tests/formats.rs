use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cyclelab_formats::api::{self, Identity, Submission};
use cyclelab_formats::export::{self, Work};
use cyclelab_formats::link::{self, LinkError};
use cyclelab_formats::{Draft, Project, RunRecord, Stored};
use cyclelab_machine::{Outcome, Setup, Value};
use cyclelab_roofline::{DType, Scenario};
use cyclelab_source::{Content, File};

const EXPORT: &str = include_str!("frozen/export-v1.json");

/// What every frozen sample holds.
fn sample() -> Project {
    let mut setup = Setup {
        cycle_limit: 1000,
        seed: 7,
        parameters: [("rounds".into(), "2".into())].into(),
        ..Setup::new("tree-walk")
    };
    for (name, number) in [("load", 4), ("scratch", 2048), ("cores", 2)] {
        setup.settings.insert(name.to_owned(), Value::Number(number));
    }
    let data = File { name: "data/table.bin".into(), content: Content::Binary([0, 1, 255].into()) };
    Project {
        setup,
        files: vec![File::from_text("perf_takehome.py", "# é\n"), data],
        env: [("UNROLL".into(), "4".into())].into(),
    }
}

fn link_of(json: &[u8]) -> String {
    let data = BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1));
    format!("#/s/1/{}/{data}", data.len())
}

#[test]
fn the_frozen_samples_with_later_fields_open_whole() {
    let draft = Draft::from_json(include_str!("frozen/draft-v1-markers.json")).unwrap();
    let (name, fingerprint) = ("conv2d.py".to_owned(), draft.project.fingerprint());
    assert_eq!(draft.provenance, cyclelab_formats::Provenance::File { name, fingerprint });
    assert_eq!((draft.markers[0].time, &*draft.markers[0].label), (7, "first store"));
    let run = RunRecord::from_json(include_str!("frozen/run-v1-settings.json")).unwrap();
    assert_eq!((run.settings.join(", "), run.is_borrowed), ("trn2, fp16, pool 1, seed 3".to_owned(), true));
}

#[test]
fn a_frozen_link_with_an_own_task_opens_whole() {
    let project = link::decode(include_str!("frozen/link-v1-own-task.txt")).unwrap();
    let task = cyclelab_catalog::CATALOG.task_of(&project.setup).unwrap();
    assert_eq!((task.id, task.title), ("vliw:task", "Add a bias"));
    assert!(project.task_file().unwrap().text().unwrap().contains("def reference(bias, x)"));
    let arrays = Vec::from_iter(
        project.setup.own_task.iter().flat_map(|own| own.arrays()).map(|it| (&*it.name, it.value_count())),
    );
    assert_eq!(arrays, [("bias", 1), ("x", 4), ("out", 4)]);
}

#[test]
fn the_frozen_samples_open_whole() {
    assert_eq!(link::decode(include_str!("frozen/link-v1.txt")), Ok(sample()));
    let draft = Draft {
        id: "d1".into(),
        name: "Mine".into(),
        saved_at: 1_798_192_800_000,
        is_trusted: false,
        project: sample(),
        provenance: cyclelab_formats::Provenance::Page,
        markers: Vec::new(),
    };
    assert_eq!(Draft::from_json(include_str!("frozen/draft-v1.json")).as_ref(), Ok(&draft));
    assert_eq!(Draft::from_json(&draft.to_json()).as_ref(), Ok(&draft));
    let run = RunRecord {
        id: "r1".into(),
        draft_id: draft.id.clone(),
        board: Vec::new(),
        draft_name: draft.name.clone(),
        task: "tree-walk".into(),
        ran_at: draft.saved_at,
        outcome: Outcome::Correct,
        cycles: Some(900),
        score: None,
        are_indices_right: true,
        project: Some(sample()),
        settings: Vec::new(),
        is_borrowed: false,
    };
    assert_eq!(RunRecord::from_json(include_str!("frozen/run-v1.json")).as_ref(), Ok(&run));
    assert_eq!(
        export::read("work.json", EXPORT.into()),
        Ok(Work {
            drafts: vec![draft],
            runs: vec![run],
            practice: vec![r#"{"version":1,"at":1000,"deed":{"read":{"topic":"memory"}}}"#.into()]
        })
    );
    assert_eq!(
        link::decode_annotated(include_str!("frozen/link-v1-range.txt")),
        Ok((sample(), link::Annotations { range: Some(100..250), markers: Vec::new() }))
    );
    let markers = vec![cyclelab_trace::Moment { time: 120, label: "drain ✓".into() }];
    assert_eq!(
        link::decode_annotated(include_str!("frozen/link-v1-markers.txt")),
        Ok((sample(), link::Annotations { range: None, markers }))
    );
    let identity = Identity { name: "Änn".into(), token: "cyclelab_sample".into() };
    assert_eq!(Identity::from_json(include_str!("frozen/identity-v1.json")), Ok(identity));
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let newer = include_str!("frozen/draft-v1.json").replace("\"version\":1", "\"version\":2");
    assert!(Draft::from_json(&newer).unwrap_err().contains("newer cyclelab"));
    let newer = EXPORT.replace("_export\":1", "_export\":2").replace("saved_at", "when");
    assert!(export::read("work.json", newer.into()).unwrap_err().contains("newer cyclelab"));
    assert_eq!(link::decode("#/s/2/4/abcd"), Err(LinkError::Newer));
}

#[test]
fn a_link_survives_wrapping_and_stray_punctuation() {
    let link = link::encode(&sample()).unwrap();
    let (start, end) = link.split_at(40);
    for mangled in [
        format!("<https://example.com/lab/{link}>."),
        format!("{start}\r\n  {end}"),
        format!("{start}%20{end})"),
    ] {
        assert_eq!(link::decode(&mangled), Ok(sample()));
    }
}

#[test]
fn a_link_cut_anywhere_says_so_and_a_changed_one_never_opens_differently() {
    let link = link::encode(&sample()).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for at in link::PREFIX.len()..link.len() {
        assert!(matches!(link::decode(&link[..at]), Err(LinkError::CutOff(_))), "cut at {at}");
        let changed =
            format!("{}{}{}", &link[..at], rng.choice(['A', 'z', '7', '/', 'é']).unwrap(), &link[at + 1..]);
        assert!(link::decode(&changed).ok().is_none_or(|project| project == sample()), "changed at {at}");
    }
}

#[test]
fn the_size_limit_holds_from_both_sides() {
    let json = serde_json::to_string(&sample()).unwrap();
    let padded = |size: usize| link_of((json.clone() + &" ".repeat(size - json.len())).as_bytes());
    assert_eq!(link::decode(&padded(8 << 20)), Ok(sample()));
    assert_eq!(link::decode(&padded((8 << 20) + 1)), Err(LinkError::TooLarge));
    let large = Project::new(Setup::new("tree-walk"), vec![File::from_text("k.vliw", " ".repeat(8 << 20))]);
    assert_eq!(link::encode(&large), Err(LinkError::TooLarge));
}

#[test]
fn a_link_cannot_name_a_file_outside_its_folder() {
    let json = serde_json::to_string(&sample()).unwrap();
    for name in ["../table.bin", "/etc/table.bin", "perf_takehome.py"] {
        assert!(matches!(
            link::decode(&link_of(json.replace("data/table.bin", name).as_bytes())),
            Err(LinkError::Damaged(_))
        ));
    }
}

#[test]
fn an_export_reads_the_same_however_it_was_saved_and_a_fault_has_its_line() {
    let read = |text: String| export::read("work.json", text.into());
    let mut work = read(EXPORT.into()).unwrap();
    let untidy = EXPORT
        .replace("\n]", ",\n]")
        .replace("}}}", "},},}")
        .replace('\n', "\r\n")
        .replace("\"drafts\"", "\"Drafts\"");
    assert_eq!(read(format!("\u{FEFF}{untidy}")).as_ref(), Ok(&work));
    assert_eq!(read(EXPORT.replace("\"is_trusted\":false", "\"is_trusted\":true")).as_ref(), Ok(&work));
    assert_eq!(
        read(EXPORT.replace("\"ran_at\"", "\"when\"")),
        Err("work.json:6: this run cannot be read: missing field `ran_at`".into())
    );
    assert!(read(EXPORT.replace("data/table.bin", "../x")).unwrap_err().starts_with("work.json:3: "));
    work.drafts[0].project.setup.seed = u64::MAX;
    assert_eq!(
        read(export::write(&[work.drafts[0].to_json()], &[work.runs[0].to_json()], &work.practice)),
        Ok(work)
    );
}

#[test]
fn an_import_replaces_nothing_and_adds_nothing_twice() {
    let file = export::read("work.json", EXPORT.into()).unwrap();
    let news = |here: &Work| file.clone().news(here, || "new".to_owned());
    assert_eq!([news(&Work::default()), news(&file)], [file.clone(), Work::default()]);

    let mut here = Work { runs: Vec::new(), ..file.clone() };
    here.drafts[0].project.setup.seed += 1;
    let Work { drafts, runs, .. } = news(&here);
    assert_eq!([&drafts[0].id, &drafts[0].name, &runs[0].draft_id], ["new", "Mine (imported)", "new"]);
    here.drafts.extend(drafts);
    here.runs.extend(runs);
    assert_eq!(news(&here), Work::default());
}

#[test]
fn a_submission_has_its_program_inside_or_after() {
    let expected = Submission {
        name: "ann".into(),
        task: "conv2d".into(),
        parameters: [("pool".into(), "2".into())].into(),
        program: "[{}]\n".into(),
        ..Submission::default()
    };
    let fields = r#""name": "ann", "task": "conv2d", "parameters": {"pool": 2}"#;
    let read = |body: String| Submission::from_body(body.as_bytes());
    assert_eq!(read(format!("{{{fields}, \"program\": \"[{{}}]\\n\"}}\n")).as_ref(), Ok(&expected));
    assert_eq!(read(format!("\u{FEFF}{{{fields}}}\r\n[{{}}]\r\n")).as_ref(), Ok(&expected));
    assert_eq!(read(format!("{{{fields}, \"program\": [{{}}]}}")).unwrap().program, "[{}]");
    assert!(
        read(format!("{{{fields}}}")).is_err() && read(format!("{{{fields}, \"program\": []}} []")).is_err()
    );
    let body = miniz_oxide::inflate::decompress_to_vec_zlib(&expected.compressed().unwrap()).unwrap();
    assert_eq!(Submission::from_body(&body), Ok(expected));
}

#[test]
fn a_server_has_one_spelling_and_nothing_can_hide_another_host_in_it() {
    for typed in [
        " HTTPS://Lab.Example.org/Boards ",
        "https://lab.example.org/Boards/#/leaderboard",
        "https://lab.example.org/Boards/api/v1/",
    ] {
        assert_eq!(api::server_address(typed).as_deref(), Ok("https://lab.example.org/Boards/"));
    }
    for typed in [
        "lab.example.org",
        "https://",
        "javascript://x",
        "https://lab.example.org@example.com",
        "https://a\\b",
    ] {
        assert!(api::server_address(typed).is_err(), "{typed}");
    }
}

#[test]
fn a_calculators_link_of_version_1_opens_whole() {
    let scenario = link::decode_scenario(include_str!("frozen/scenario-v1.txt")).unwrap();
    let usual = Scenario::of("Mixtral 8x7B", "Trainium2");
    let expected = Scenario { chips: 4, batch: 64, weights: DType::Int4, eager_step: Some(0.1), ..usual };
    assert_eq!(scenario, expected);
    assert_eq!(link::decode_scenario(&link::encode_scenario(&scenario)).as_ref(), Ok(&scenario));
    let broken = link::encode_scenario(&Scenario { batch: 0, ..scenario });
    assert!(link::decode_scenario(&broken).unwrap_err().to_string().contains("the batch must be from 1"));
}
