//! Builds and measures every kernel of the library on every board, once for all the tests that ask.

use std::sync::LazyLock;
use std::time::Duration;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_machine::{Board, Task};
use cyclelab_neuron_machine::Depth;
use cyclelab_python::Request;
use cyclelab_python::local::Interpreter;
use cyclelab_run::{InProcess, Job, judge};
use cyclelab_server::checker::{fingerprint, library_kernel};
use cyclelab_source::{File, Language};

/// One kernel of the library, as it runs on one board.
pub struct LibraryRun {
    pub task: &'static str,
    pub board: String,
    pub kernel: &'static str,
    /// The constants that a lesson changes in the kernel.
    pub knobs: Knobs,
    /// It is `None` if the program is refused before it is timed, or has no place on this board.
    pub cycles: Option<u64>,
    /// The program's fingerprint, if the server does not know it as a library kernel.
    pub unknown_fingerprint: Option<String>,
}

type Knobs = Vec<(&'static str, &'static str)>;

pub static LIBRARY_RUNS: LazyLock<Vec<LibraryRun>> = LazyLock::new(|| {
    let of_task = |task: &'static Task| {
        let library = library_of(task);
        let on_board = |board: &Board| {
            Vec::from_iter(
                library.iter().map(|(kernel, knobs, project)| run(board, kernel, knobs.clone(), project)),
            )
        };
        let boards = CATALOG.boards_of(task);
        // Two boards at a time keep two cores busy, without taking too much memory.
        let pairs = boards.chunks(2).flat_map(|pair| {
            std::thread::scope(|scope| {
                let threads = Vec::from_iter(pair.iter().map(|board| scope.spawn(|| on_board(board))));
                Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()))
            })
        });
        Vec::from_iter(pairs)
    };
    CATALOG.tasks().flat_map(of_task).collect()
});

fn run(board: &Board, kernel: &'static str, knobs: Knobs, project: &Project) -> LibraryRun {
    let problem = &board.problem;
    let program = program_of(&Project { setup: board.problem.setup.clone(), ..project.clone() });
    // A tile program's time does not depend on its values, which would take minutes to check.
    let verdict = if problem.task.is_modelled() {
        let project = Project::new(problem.setup.clone(), vec![File::from_text("program", program.as_str())]);
        InProcess::new(SIMULATORS).measure_now(&Job::new(project)).verdict
    } else {
        judge(CATALOG, SIMULATORS, &board.problem.setup, &program, 1)
    };
    let cycles = verdict.cycles.unwrap_or_default();
    let unknown_fingerprint = library_kernel(problem, &program, cycles).is_none().then(|| {
        fingerprint(problem, &program, cycles)
            .unwrap_or_else(|| panic!("{kernel} does not build for {}", board.id))
    });
    let has_place =
        !verdict.outcome.is_failure() && (!board.needs_indices || verdict.are_indices_right == Some(true));
    LibraryRun {
        task: problem.task.id,
        board: board.id.clone(),
        kernel,
        knobs,
        cycles: verdict.cycles.filter(|_| has_place),
        unknown_fingerprint,
    }
}

/// What submitting a project would send. It is empty if that does not build.
pub fn program_of(project: &Project) -> String {
    if project.language() != Language::Python {
        return project.entry().text().unwrap().to_string();
    }
    let mut setup = project.setup.clone();
    if CATALOG.task(&setup.task).unwrap().is_modelled() {
        Depth::Timing.apply(&mut setup);
    }
    let problem = CATALOG.problem(&setup).unwrap();
    let python = Interpreter { program: "python3", timeout: Duration::from_secs(900) };
    let request = Request::new(
        CATALOG.machine_of(problem.task).python_driver(&problem).unwrap(),
        &project.files,
        &project.env,
    );
    let output = python.run(request, None, |_| {}, |_| Vec::new()).unwrap();
    if problem.task.is_modelled() {
        return output.program.to_string();
    }
    Job { python: Some(output), ..Job::new(project.clone()) }.program_to_submit(SIMULATORS).unwrap()
}

/// Each kernel, and each as a lesson opens it for a scored setting, with its name and knobs.
fn library_of(task: &Task) -> Vec<(&'static str, Knobs, Project)> {
    let plain = task.kernels.iter().map(|kernel| (kernel.name, Vec::new()));
    let lessons = task.guide().lessons.into_iter().map(|lesson| (lesson.kernel, lesson.knobs));
    let mut library: Vec<(_, _, Project)> = Vec::new();
    for (kernel, knobs) in plain.chain(lessons) {
        let project = Project::from_library(SIMULATORS, task.id, kernel, &knobs).unwrap();
        if CATALOG.problem(&project.setup).is_ok_and(|problem| Board::usual(&problem).is_ok())
            && library.iter().all(|(_, _, other)| other.files != project.files)
        {
            library.push((kernel, knobs, project));
        }
    }
    library
}
