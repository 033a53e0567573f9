use std::io::Write;

use cyclelab_catalog::CATALOG;
use cyclelab_formats::sweep::sweep_values;
use cyclelab_formats::{Draft, Opened, Project, Provenance, choose_entry, open_files};
use cyclelab_machine::Setup;
use cyclelab_source::File;

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn open(files: Files, open: Option<&Project>) -> String {
    let names =
        |project: &Project| project.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(" ");
    match open_files(
        files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect(),
        CATALOG.default_task(),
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
        Setup::new("tree-walk"),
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

/// A student's repository for the course. `mark` goes above the convolution.
fn course(mark: &str) -> Project {
    let files = [
        ("repo/part1/kernels.py", "import neuronxcc.nki\ndef vector_add_stream(a, b): ...".to_owned()),
        ("repo/part2/conv2d.py", format!("import neuronxcc.nki\n{mark}\ndef fused_conv2d_maxpool(): ...")),
    ];
    let brought = files.map(|(path, text)| (path.to_owned(), text.into_bytes()));
    match open_files(brought.into(), CATALOG.default_task(), None) {
        Ok(Opened::New(mut projects)) => projects.remove(0).1,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_courses_edition_picks_the_chip_and_the_chosen_file_picks_the_task() {
    for (mark, chip) in [("", None), ("@nki.compiler.skip_middle_end_transformations", Some("trn2"))] {
        let first = course(mark);
        let second = choose_entry(first.clone(), 1).unwrap();
        for (project, entry, task) in
            [(first, "part1/kernels.py", "vector-add"), (second, "part2/conv2d.py", "conv2d")]
        {
            let own_chip = project.setup.parameters.get("chip").map(String::as_str);
            assert_eq!((&*project.entry().name, &*project.setup.task, own_chip), (entry, task, chip));
        }
    }
}

#[test]
fn a_newer_copy_continues_its_draft_with_the_drafts_settings_and_entry() {
    let mut project = choose_entry(course(""), 1).unwrap();
    project.setup.parameters.insert("dtype".to_owned(), "fp16".to_owned());
    let provenance = Provenance::File { name: "repo".to_owned(), fingerprint: 0 };
    let draft = Draft {
        id: "d".into(),
        name: "Mine".into(),
        saved_at: 0,
        is_trusted: true,
        project,
        provenance,
        markers: Vec::new(),
    };
    let alone = |name| Project::new(Setup::new("conv2d"), vec![File::from_text(name, "# newer")]);
    for (name, newer) in [("repo", course("# newer")), ("conv2d.py", alone("conv2d.py"))] {
        let continued = draft.continued_by(name, &newer).unwrap();
        assert_eq!((&continued.setup, continued.files.len()), (&draft.project.setup, 2));
        assert!(
            continued.entry().name == "part2/conv2d.py"
                && continued.entry().text().unwrap().contains("newer")
        );
    }
    assert_eq!(draft.continued_by("other", &course("# newer")), None);
    assert_eq!(draft.continued_by("other.py", &alone("other.py")), None);
    let from_a_link = Draft { provenance: Provenance::Borrowed { fingerprint: 0 }, ..draft };
    assert_eq!(from_a_link.continued_by("conv2d.py", &alone("conv2d.py")), None);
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
    assert_eq!(
        of_size((16 << 20) + 1),
        "s.zip: these files come to 17 MB; the limit for Python or CUDA is 16 MB"
    );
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

#[test]
fn a_schedule_joins_the_program_that_it_is_named_for() {
    let task = cyclelab_catalog::CATALOG.default_task();
    let bring = |names: &[&str], open| {
        open_files(names.iter().map(|&name| (name.to_owned(), b"idle\r\n".to_vec())).collect(), task, open)
    };
    let Ok(Opened::New(projects)) = bring(&["k.vliw.schedule", "k.vliw"], None) else {
        panic!("it is a new draft")
    };
    let [(_, project)] = &projects[..] else { panic!("it is one draft") };
    assert_eq!(project.schedule().unwrap().bytes(), b"idle\n");
    let bare = project.clone().with_schedule(None);
    assert!(
        matches!(bring(&["k.vliw.schedule"], Some(&bare)), Ok(Opened::Extended(again)) if again == *project)
    );
    assert!(
        bring(&["other.vliw.schedule"], Some(&bare)).is_err_and(|cause| cause.contains("another program"))
    );
}

#[test]
fn a_cuda_program_opens_with_its_headers() {
    let main: &[u8] = b"#include <stdio.h>\n  #  include \"kernels/add.cuh\" // The kernel.\nint main() {}";
    let add: &[u8] = b"#include \"../Sizes.inc\"\n#include \"add.cuh\"\n__global__ void add() {}";
    let folder: Files = &[
        ("repo/plot.py", b"print(1)"),
        ("repo/README.md", b"A __global__ function is a kernel."),
        ("repo/src/spare.cu", b"__global__ void spare() {}"),
        ("repo/src/kernels/add.cuh", add),
        ("repo/src/sizes.inc", b""),
        ("repo/src/main.cu", main),
    ];
    let whole = "main.cu kernels/add.cuh sizes.inc spare.cu";
    assert_eq!(open(folder, None), format!("repo: {whole}"));
    assert_eq!(open(&[("repo.zip", &zip(folder))], None), format!("repo.zip: {whole}"));

    let loose: Files =
        &[("a.cu", b"#include \"b.h\""), ("b.h", b""), ("c.cu", b"#include \"d.cu\""), ("d.cu", b"")];
    assert_eq!(open(loose, None), "a.cu: a.cu b.h; c.cu: c.cu d.cu");
    assert_eq!(open(&[("main.cu", main), ("add.cuh", add)], None), "main.cu: main.cu kernels/add.cuh");
    assert_eq!(
        open(&[("add.cuh", add)], None),
        "add.cuh is a header, and not a whole program. Open the .cu file that includes it"
    );

    let files = vec![File::program("main.cu", main.into()), File::from_text("kernels/add.cuh", "")];
    let project = Project::new(Setup::new("cuda-custom"), files);
    assert_eq!(
        open(&[("add.cuh", add), ("new.h", b"")], Some(&project)),
        "added: main.cu kernels/add.cuh new.h"
    );
    assert_eq!(open(&[("other.cu", b"")], Some(&project)), "other.cu: other.cu");
}
