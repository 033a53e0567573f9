use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cyclelab_formats::link::{self, LinkError};
use cyclelab_formats::{Draft, Project, RunRecord, Stored};
use cyclelab_source::{Content, File};
use cyclelab_tasks::{Outcome, Setup};

/// What every frozen sample holds.
fn sample() -> Project {
    let mut setup = Setup {
        cycle_limit: 1000,
        seed: 7,
        parameters: [("rounds".into(), "2".into())].into(),
        ..Setup::new("tree-walk")
    };
    (setup.machine.slots[2], setup.machine.scratch_words, setup.machine.cores) = (4, 2048, 2);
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
fn the_frozen_samples_open_whole() {
    assert_eq!(link::decode(include_str!("frozen/link-v1.txt")), Ok(sample()));
    let draft = Draft {
        id: "d1".into(),
        name: "Mine".into(),
        saved_at: 1_798_192_800_000,
        is_trusted: false,
        project: sample(),
    };
    assert_eq!(Draft::from_json(include_str!("frozen/draft-v1.json")).as_ref(), Ok(&draft));
    assert_eq!(Draft::from_json(&draft.to_json()).as_ref(), Ok(&draft));
    let run = RunRecord {
        id: "r1".into(),
        draft_id: draft.id,
        board: Vec::new(),
        draft_name: draft.name,
        task: "tree-walk".into(),
        ran_at: draft.saved_at,
        outcome: Outcome::Correct,
        cycles: Some(900),
        score: None,
        are_indices_right: true,
        project: Some(sample()),
    };
    assert_eq!(RunRecord::from_json(include_str!("frozen/run-v1.json")), Ok(run));
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let newer = include_str!("frozen/draft-v1.json").replace("\"version\":1", "\"version\":2");
    assert!(Draft::from_json(&newer).unwrap_err().contains("newer cyclelab"));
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
    let large = Project::new(Setup::default(), vec![File::from_text("k.vliw", " ".repeat(8 << 20))]);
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
