use std::io::Write;

use cyclelab_formats::{Opened, Project, open_files, sweep_values};
use cyclelab_source::File;
use cyclelab_tasks::Setup;

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn open(files: Files, open: Option<&Project>) -> String {
    let names =
        |project: &Project| project.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(" ");
    match open_files(
        files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect(),
        cyclelab_tasks::TASKS[0],
        open,
    ) {
        Ok(Opened::New(projects)) => projects
            .iter()
            .map(|(name, project)| format!("{name}: {}", names(project)))
            .collect::<Vec<_>>()
            .join("; "),
        Ok(Opened::Extended(project)) => format!("added: {}", names(&project)),
        Err(error) => error,
    }
}

fn zip(files: Files) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (path, content) in files {
        let (mut entry, config) = archive.new_file(path).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(content).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

#[test]
fn what_is_brought_becomes_the_project_that_was_meant() {
    let solution = Project::new(
        Setup::default(),
        vec![File::from_text("perf_takehome.py", "from best import KernelBuilder\nopen('plan.json')")],
    );
    let repository = zip(&[
        ("repo/old/perf_takehome.py", b""),
        ("repo/perf_takehome.py", b""),
        ("repo/.git/HEAD", b""),
        ("__MACOSX/repo/x", b""),
    ]);
    let cases: [(Files, bool, &str); 10] = [
        (&[("repo.ZIP", &repository)], true, "repo.ZIP: perf_takehome.py old/perf_takehome.py"),
        (
            &[("mine/pkg/a.py", b""), ("mine/v2.py", b"class KernelBuilder: ...")],
            false,
            "mine: v2.py pkg/a.py",
        ),
        (&[("a.vliw", b"idle"), ("b.txt", b"\xFF\xFE[\0]\0")], true, "a.vliw: a.vliw; b.txt: b.txt"),
        (&[("best.py", b"class KernelBuilder: ...")], true, "added: perf_takehome.py best.py"),
        (&[("other.py", b"class KernelBuilder: ...")], true, "other.py: other.py"),
        (&[("plan.json", b"[]")], true, "added: perf_takehome.py plan.json"),
        (&[("instrs.json", b"[]")], true, "instrs.json: instrs.json"),
        (&[("six-1.0-py3-none-any.whl", b"\0")], true, "added: perf_takehome.py six-1.0-py3-none-any.whl"),
        (
            &[("fast-1.0-cp311-cp311-linux_x86_64.whl", b"\0")],
            true,
            "fast-1.0-cp311-cp311-linux_x86_64.whl has compiled code",
        ),
        (&[("photo.png", b"\0")], false, "photo.png is not a text file"),
    ];
    for (files, has_open, expected) in cases {
        let opened = open(files, has_open.then_some(&solution));
        assert!(opened == expected || opened.starts_with(&format!("{expected}.")), "{opened}");
    }
}

#[test]
fn a_bad_zip_is_refused_with_the_cause() {
    let good = zip(&[("aa/perf_takehome.py", b"pass")]);
    let replace = |old: &[u8; 2], new: &[u8; 2]| {
        let mut bytes = good.clone();
        (0..bytes.len() - 1)
            .filter(|&at| good[at..].starts_with(old))
            .for_each(|at| bytes[at..at + 2].copy_from_slice(new));
        open(&[("s.zip", &bytes)], None)
    };
    assert!(replace(b"aa", b"..").contains("leaves its folder"));
    assert!(replace(b"ss", b"SS").contains("is damaged"));
    assert!((0..good.len()).all(|cut| open(&[("s.zip", &good[..cut])], None).contains("is damaged")));
    let of_size = |size| open(&[("s.zip", &zip(&[("perf_takehome.py", &vec![b' '; size])]))], None);
    assert_eq!(of_size(16 << 20), "s.zip: perf_takehome.py");
    assert_eq!(of_size((16 << 20) + 1), "s.zip: these files come to 17 MB; the limit for Python is 16 MB");
}

#[test]
fn a_sweeps_values_are_a_list_with_ranges() {
    assert_eq!(
        sweep_values("1, 4..7 ,(2, 3), 'a,b', fast, 0..17 by 8,").unwrap(),
        ["1", "4", "5", "6", "(2, 3)", "'a,b'", "fast", "0", "8", "16"]
    );
    assert_eq!(sweep_values("1 2 -4").unwrap(), ["1", "2", "-4"]);
    for bad in ["", "0..9999999999999", "1..x", "0..4 by 0"] {
        assert!(sweep_values(bad).is_err(), "{bad}");
    }
}
