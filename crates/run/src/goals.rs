//! Whether a person's own runs have met the goal of a guided step.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Project, RunRecord};
use cyclelab_machine::{Lesson, Outcome, Problem, Task};
use cyclelab_source::Language;

/// Whether `run` meets the goal of `lesson`, a step of `task`. Someone else's kernel, unchanged, meets none.
pub fn meets_goal(task: &Task, lesson: &Lesson, run: &RunRecord) -> bool {
    let (Some(goal), Some(project), Some(cycles)) = (&lesson.goal, &run.project, run.cycles) else {
        return false;
    };
    // A change to a step's own kernel counts, even if it has made it into another of the library's kernels.
    let is_steps_draft = run.draft_name == lesson.title;
    let is_as_opened = task.kernel(lesson.kernel).is_ok_and(|kernel| project.holds(kernel));
    let is_own_work = !run.is_borrowed || (is_steps_draft && !is_as_opened);
    if run.task != task.id || run.outcome != Outcome::Correct || !is_own_work {
        return false;
    }
    let Ok(problem) = CATALOG.problem(&project.setup) else { return false };
    let figure = problem.timebase().nanoseconds().map_or(cycles as f64, |each| cycles as f64 * each / 1000.0);
    has_settings_of(lesson, &problem)
        && goal.under.is_none_or(|limit| figure < limit.into())
        && goal.uses.is_none_or(|word| has_word(project, word))
        && (!goal.is_mending || is_steps_draft)
}

/// Whether a problem has the step's sizes, on the real machine.
fn has_settings_of(lesson: &Lesson, problem: &Problem) -> bool {
    let mut changed = 0;
    let has_sizes = problem.parameters().all(|(parameter, value)| {
        changed += usize::from(value != parameter.default);
        let knob = lesson.knobs.iter().find(|(name, _)| *name == parameter.name);
        knob.map_or(value == parameter.default, |(_, wanted)| *wanted == parameter.text(value))
    });
    has_sizes && problem.unscored_reasons().len() <= changed
}

/// Whether the file that runs has a word outside its line comments.
fn has_word(project: &Project, word: &str) -> bool {
    let lines = project.entry().text().into_iter().flat_map(|text| text.lines());
    let comment = if project.language() == Language::Cuda { "//" } else { "#" };
    let code = lines.filter_map(|line| line.split(comment).next());
    code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .any(|own| own.eq_ignore_ascii_case(word))
}
