//! The guided path of `cuda-vector-add`, followed as a person would: by editing each step's own kernel.

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::{Draft, Project, Provenance};
use cyclelab_machine::Lesson;
use cyclelab_run::goals::meets_goal;
use cyclelab_run::{InProcess, Job, history};
use cyclelab_source::File;

const TASK: &str = "cuda-vector-add";

/// A piece of a kernel's text, and what to put in its place.
type Edit = (&'static str, &'static str);

const MORE_THREADS: Edit = ("THREADS = 128", "THREADS = 1024");
const LEGAL_THREADS: Edit = ("THREADS = 2048", "THREADS = 1024");
const MORE_BLOCKS: Edit = ("<<<1,", "<<<108,");
const GRID_STRIDE: Edit = (
    "threadIdx.x; i < n; i += blockDim.x",
    "blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x",
);
const SUM: &str = "c[i] = a[i] + b[i];";
const FOUR_SUMS: &str = "if (i >= n / 4) return;
    float4 x = ((const float4*)a)[i], y = ((const float4*)b)[i];
    ((float4*)c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);";

/// Whether a step's kernel, after these edits, meets its goal.
fn is_met(lesson: &Lesson, edits: &[Edit]) -> bool {
    let mut project = Project::from_library(SIMULATORS, TASK, lesson.kernel, &lesson.knobs).unwrap();
    let mut text = project.entry().text().unwrap().to_string();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    project.files = vec![File::from_text(&project.entry().name, text)];
    let mut measurement = InProcess::new(SIMULATORS).take(&Job::new(project.clone())).unwrap();
    measurement.check_values(&mut |_| {});
    let draft = Draft {
        id: String::new(),
        name: lesson.title.to_owned(),
        saved_at: 0,
        is_trusted: true,
        project,
        provenance: Provenance::Page,
        markers: Vec::new(),
    };
    let run = history::record(&draft, measurement.verdict(), String::new(), 0);
    meets_goal(CATALOG.task(TASK).unwrap(), lesson, &run)
}

#[test]
fn each_goal_is_met_by_the_edit_that_its_step_teaches_and_not_by_a_lesser_one() {
    // For each step, edits that fall short of its goal, and edits that meet it.
    let steps: &[[&[Edit]; 2]] = &[
        [&[("THREADS = 128", "THREADS = 256")], &[MORE_THREADS]],
        [&[LEGAL_THREADS], &[LEGAL_THREADS, MORE_BLOCKS, GRID_STRIDE]],
        [&[("CHUNK = 32", "CHUNK = 16")], &[("CHUNK = 32", "CHUNK = 1")]],
        [&[(SUM, "if (i <= n) c[i] = a[i] + b[i];")], &[(SUM, "if (i < n) c[i] = a[i] + b[i];")]],
        [&[(SUM, "c[i] = a[i] + b[i]; // This is no float4.")], &[(SUM, FOUR_SUMS)]],
        [&[("THREADS = 128", "THREADS = 256")], &[MORE_BLOCKS, GRID_STRIDE]],
    ];
    let lessons = CATALOG.task(TASK).unwrap().guide().lessons;
    assert_eq!(lessons.len(), steps.len());
    for (lesson, &[short, enough]) in lessons.iter().zip(steps) {
        let results = [&[], short, enough].map(|edits| is_met(lesson, edits));
        assert_eq!(results, [false, false, true], "{}", lesson.title);
    }
}
