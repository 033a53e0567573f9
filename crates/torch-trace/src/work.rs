//! Divides a run's time into jobs, so that each nanosecond and each FLOP belongs to exactly one.
//!
//! A job is the outermost call of a known operator, with all that it calls. Elsewhere it is the innermost
//! operator, and where there is no operator, a kernel by itself.

use rustc_hash::FxHashMap;

use crate::cost::{Cost, cost};
use crate::inputs::Precision;
use crate::intervals::length;
use crate::kernels;
use crate::operators::{self, Description, Formula, Kind};
use crate::run::{NameId, Role, Run, STEP_NAME, Usage, append};

/// One piece of a run's work.
#[derive(Default)]
pub(crate) struct Job {
    pub name: NameId,
    /// What sort of work it is, if that is known.
    pub kind: Option<Kind>,
    /// Its call, unless it is a kernel by itself.
    pub call: Option<usize>,
    /// Its inputs, as an index into [`Run::inputs`].
    pub inputs: Option<usize>,
    pub cost: Option<Cost>,
    /// The time of its activities, or in a run with no device, its own time on the host.
    pub time: f64,
    /// Whether it copies to or from the host, at a speed that a roofline says nothing of.
    pub is_host_copy: bool,
    /// How it multiplies, if it multiplies matrices of float32.
    pub float32_precision: Option<Precision>,
}

/// All of a run's jobs, and what belongs to each.
#[derive(Default)]
pub(crate) struct Work {
    /// The jobs, in the order in which each thread began them, and then the kernels that stand alone.
    pub jobs: Vec<Job>,
    /// The job that each call is a part of.
    pub of_call: Vec<Option<usize>>,
    /// The job that each activity is a part of. Those that compiling launched have none.
    pub of_activity: Vec<Option<usize>>,
}

impl Work {
    pub fn total_time(&self) -> f64 {
        self.jobs.iter().map(|job| job.time).sum()
    }
}

/// Finds the jobs of a run whose calls are nested. It adds to the run's names those that only jobs have.
pub(crate) fn attribute(run: &mut Run) -> Work {
    let mut work = Work::default();
    attribute_calls(run, &mut work);
    attribute_activities(run, &mut work);
    name_host_copies(run, &mut work);
    for job in &mut work.jobs {
        let is_float32 = job.inputs.is_some_and(|inputs| {
            run.inputs[inputs].first().and_then(|input| input.element).is_some_and(|it| it.name == "fp32")
        });
        match &mut job.cost {
            _ if !matches!(job.kind, Some(Kind::Matmul | Kind::Convolution)) => job.float32_precision = None,
            Some(cost) if is_float32 => {
                cost.precision = *job.float32_precision.get_or_insert(Precision::Fp32);
            }
            Some(_) => job.float32_precision = None,
            None => {}
        }
    }
    work
}

/// For each call that only passes its work on to one child, that child. Autocast calls an operator again with
/// its inputs converted, and a convolution goes through layers of dispatch to its backend.
fn delegates(run: &Run) -> FxHashMap<usize, usize> {
    let is_convolution =
        Vec::from_iter(run.names.iter().map(|it| it.contains("conv") && !it.contains("backward")));
    let mut children = FxHashMap::default();
    for (index, call) in run.calls.iter().enumerate() {
        let Some(parent) = call.parent else { continue };
        let parent_name = run.calls[parent].name;
        if parent_name == call.name || (is_convolution[parent_name] && is_convolution[call.name]) {
            children.entry(parent).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    children.into_iter().filter_map(|(parent, child)| Some((parent, child?))).collect()
}

fn attribute_calls(run: &Run, work: &mut Work) {
    let descriptions = Vec::from_iter(run.names.iter().map(|name| operators::describe(name)));
    let delegates = delegates(run);
    // A convolution's backend is costed by the arguments of its caller, whose order is always the same.
    let mut inherited = FxHashMap::<usize, (Description, Option<usize>)>::default();
    for (index, call) in run.calls.iter().enumerate() {
        let enclosing = call.parent.and_then(|parent| work.of_call[parent]);
        let mut known = inherited.remove(&index).or(descriptions[call.name].map(|it| (it, call.inputs)));
        if let Some(&child) = delegates.get(&index) {
            let convolution = known.take().filter(|(it, _)| matches!(it.formula, Formula::Convolution));
            inherited.extend(convolution.map(|known| (child, known)));
        }
        let can_own = match call.role {
            Role::Operator | Role::Label if run.names[call.name] == STEP_NAME => false,
            Role::Operator => true,
            Role::Label => !run.is_on_device() || known.is_some(),
            Role::Python | Role::Runtime => false,
        };
        let job = if call.is_compiling {
            None
        } else if !can_own || enclosing.is_some_and(|job| work.jobs[job].kind.is_some()) {
            enclosing
        } else {
            let kind = known.map(|(it, _)| it.kind);
            let inputs = known.map_or(call.inputs, |(_, inputs)| inputs);
            let cost = known.zip(inputs).and_then(|((it, _), inputs)| cost(it.formula, &run.inputs[inputs]));
            let job = Job { name: call.name, kind, call: Some(index), inputs, cost, ..Job::default() };
            Some(append(&mut work.jobs, job))
        };
        work.of_call.push(job);
        if let Some(job) = job.filter(|_| !run.is_on_device()) {
            work.jobs[job].time += call.self_time.max(0.0);
        }
    }
}

/// What a kernel's name says, worked out once for each name.
#[derive(Clone, Copy)]
struct KernelFacts {
    short_name: NameId,
    kind: Option<Kind>,
    is_host_copy: bool,
    float32_precision: Option<Precision>,
}

impl KernelFacts {
    fn new(names: &mut Vec<String>, name: NameId, usage: Usage) -> Self {
        let name = names[name].clone();
        let short_name = append(names, kernels::short_name(&name));
        let kind = match usage {
            Usage::Compute => kernels::kind(&name),
            Usage::Communication => Some(Kind::Communication),
            Usage::Copy => Some(Kind::Copy),
        };
        let float32_precision = if kernels::is_tf32(&name) {
            Some(Precision::Tf32)
        } else {
            kernels::is_float32(&name).then_some(Precision::Fp32)
        };
        let is_host_copy = usage == Usage::Copy && kernels::is_host_copy(&name);
        Self { short_name, kind, is_host_copy, float32_precision }
    }
}

fn attribute_activities(run: &mut Run, work: &mut Work) {
    // These launch whole graphs of kernels, whose own names say more.
    let is_graph = |name: &String| {
        name.ends_with("GraphLaunch")
            || name.starts_with("Torch-Compiled Region")
            || name.starts_with("CompiledFunction")
    };
    let is_graph = Vec::from_iter(run.names.iter().map(is_graph));
    let mut known = FxHashMap::default();
    for activity in &run.activities {
        let facts = *known
            .entry(activity.name)
            .or_insert_with(|| KernelFacts::new(&mut run.names, activity.name, activity.usage));
        if activity.launch.is_some_and(|launch| run.calls[launch].is_compiling) {
            work.of_activity.push(None);
            continue;
        }
        let launch = activity.launch.filter(|&launch| !is_graph[run.calls[launch].name]);
        let owner =
            launch.and_then(|launch| work.of_call[launch]).filter(|&job| !is_graph[work.jobs[job].name]);
        let alone = || Job { name: facts.short_name, kind: facts.kind, ..Job::default() };
        let index = owner.unwrap_or_else(|| append(&mut work.jobs, alone()));
        work.of_activity.push(Some(index));
        let job = &mut work.jobs[index];
        job.time += length(&activity.time);
        job.is_host_copy |= facts.is_host_copy;
        job.float32_precision = job.float32_precision.max(facts.float32_precision);
        if activity.usage == Usage::Communication {
            job.kind = Some(Kind::Communication);
        }
    }
}

/// Gives the calls that copy to or from the host a name of their own, since the link sets their time.
fn name_host_copies(run: &mut Run, work: &mut Work) {
    let mut renamed = FxHashMap::default();
    let is_host_copy =
        |job: &&mut Job| job.is_host_copy && job.kind == Some(Kind::Copy) && job.call.is_some();
    for job in work.jobs.iter_mut().filter(is_host_copy) {
        job.name = *renamed.entry(job.name).or_insert_with(|| {
            let name = format!("{}, to or from the host", run.names[job.name]);
            append(&mut run.names, name)
        });
    }
}
