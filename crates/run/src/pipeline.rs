//! The order of a run's steps: a person's own task, Python, measuring, the profile, the values, and then the Python lines.

use cyclelab_formats::Project;
use cyclelab_machine::{Catalog, Outcome, Problem, Verdict};
use cyclelab_python::Request;
use cyclelab_source::{Diagnostic, Language};

use crate::{CaseRequest, Event, Host, Job, Lines, Measured, RunError, read_own_task};

/// How far a run is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Until its cycles are known. On a machine that computes values apart, they are left unchecked.
    Cycles,
    /// Until its verdict is final.
    Verdict,
}

/// Runs a project, and gives its verdict. A mistake in its setup or its source is a verdict too.
pub async fn run(
    host: &mut impl Host,
    catalog: Catalog,
    project: Project,
    goal: Goal,
) -> Result<Verdict, RunError> {
    let (problem, job) = match try_to_prepare(host, catalog, project).await? {
        (job, Ok(problem)) => (problem, job),
        (job, Err(error)) => {
            let measured = Measured::not_built(vec![*error]);
            host.report(Event::Prepared(&job))?;
            host.report(Event::Measured(&measured))?;
            return Ok(measured.verdict);
        }
    };
    host.report(Event::Prepared(&job))?;
    let verdict = examine(host, &job, goal).await?;

    let lacks_lines = problem.task.machine.finds_lines_separately && verdict.outcome != Outcome::NotBuilt;
    if let Some(python) = job.python.as_ref().filter(|_| lacks_lines)
        && let Some(patience) = host.patience_for_lines(&verdict)
    {
        if python.read_report().seconds <= patience {
            find_lines(host, catalog, &problem, &job).await?;
        } else {
            host.report(Event::Lines(Lines::OnRequest))?;
        }
    }
    Ok(verdict)
}

/// The first step of a run, which is all that converting or packing needs: runs a person's own task, and then the
/// project if it is Python. It fails on a mistake in the task or the setup.
pub async fn prepare(host: &mut impl Host, catalog: Catalog, project: Project) -> Result<Job, RunError> {
    let (job, problem) = try_to_prepare(host, catalog, project).await?;
    problem.map(|_| job).map_err(|error| RunError::Failed(error.to_string()))
}

/// Gives the job as far as it got, with its problem or the mistake that there is none for.
async fn try_to_prepare(
    host: &mut impl Host,
    catalog: Catalog,
    project: Project,
) -> Result<(Job, Result<Problem, Box<Diagnostic>>), RunError> {
    let (wanted, mut job) = (CaseRequest::usual(&project.setup), Job::new(project));
    job.cases = match read_own_task(host, catalog, &mut job.project, wanted).await? {
        Ok(cases) => cases,
        Err(fault) => return Ok((job, Err(fault))),
    };
    let problem = catalog.problem(&job.project.setup).map_err(|error| Box::new(error.into()));
    if let Some(request) =
        problem.as_ref().ok().and_then(|problem| python_request(catalog, problem, &job.project))
    {
        job.python = Some(host.run_python(request).await?);
    }
    Ok((job, problem))
}

/// The last step of a run, which can also be asked for later: runs a job's Python again to find each
/// operation's line. The lines are used only if it makes the very same program.
pub async fn find_lines(
    host: &mut impl Host,
    catalog: Catalog,
    problem: &Problem,
    first: &Job,
) -> Result<(), RunError> {
    let Some((mut request, made)) =
        python_request(catalog, problem, &first.project).zip(first.python.as_ref())
    else {
        return Ok(());
    };
    request.wants_lines = true;
    host.report(Event::Lines(Lines::Finding))?;
    let lines = match host.run_python(request).await {
        Ok(again) if again.program == made.program => {
            examine(host, &Job { python: Some(again), ..first.clone() }, Goal::Verdict).await?;
            Lines::Known
        }
        Err(RunError::Stopped) => Lines::OnRequest,
        Ok(_) | Err(RunError::Failed(_)) => Lines::Unavailable,
    };
    host.report(Event::Lines(lines))
}

fn python_request<'a>(catalog: Catalog, problem: &Problem, project: &'a Project) -> Option<Request<'a>> {
    if project.language() != Language::Python {
        return None;
    }
    Some(Request::new(catalog.machine_of(problem.task).python_driver(problem)?, &project.files, &project.env))
}

/// The profile comes before the values, since it is quicker, and a person can study it while they are checked.
pub(crate) async fn examine(host: &mut impl Host, job: &Job, goal: Goal) -> Result<Verdict, RunError> {
    let mut measured = host.measure(job).await?;
    host.report(Event::Measured(&measured))?;
    if measured.verdict.outcome != Outcome::NotBuilt {
        host.profile(job, &measured.verdict).await?;
    }
    if measured.has_values_to_check && goal == Goal::Verdict {
        measured = host.check_values(job).await?;
        host.report(Event::ValuesChecked(&measured))?;
    }
    Ok(measured.verdict)
}
