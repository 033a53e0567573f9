//! All that is said of one trace, as plain data. Times are in seconds.

use cyclelab_roofline::{Chip, Unit};
use cyclelab_source::words::{count, excerpt, grouped};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::intervals::length;
use crate::run::{NameId, seconds};
use crate::work::Job;
use crate::{Bound, Cause, Finding, Profile, Roofline, Roofs, Split, Steps, inputs, notes, split, verdict};

/// A cause is an operator's own if it involves at least this share of that operator's time.
const MIN_CAUSE_SHARE: f64 = 0.2;

/// Where a run's time went, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The name that the trace gives its first device, if it names one that did any work.
    pub device: Option<String>,
    /// Whether the work ran on a device. If so, a [`Workload`]'s time is that of its kernels and copies.
    pub is_on_device: bool,
    /// Whether the trace has any code from `torch.compile`.
    pub is_compiled: bool,
    /// The rates that the operators are set against. It is `None` if there is no chip and nothing to fit them to.
    pub roofs: Option<Roofs>,
    /// The run's length, less any compiling.
    pub duration: f64,
    /// The time that `torch.compile` spent compiling.
    pub compile_time: f64,
    /// The steps, if the trace marks any.
    pub steps: Option<Steps>,
    /// How each processor's time divides.
    pub splits: Vec<Split>,
    /// The causes of slowness that were found, the longest first.
    pub findings: Vec<Finding>,
    /// The run's work by operator, the slowest first. No time is in two of them.
    pub workloads: Vec<Workload>,
    /// The host's calls by name, the most self time first.
    pub operators: Vec<Operator>,
    /// The devices' kernels and copies by name, the slowest first.
    pub kernels: Vec<Kernel>,
    /// What the reader should know of the trace's limits, as sentences in which backquotes mark code.
    pub notes: Vec<String>,
}

/// The host's calls of one name: a row of PyTorch's `key_averages()`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Operator {
    /// The name of the operator, label, Python function or runtime call.
    pub name: String,
    /// How often it was called. A call that is the only child of another of its name is not counted.
    pub calls: usize,
    /// Its time on the host, less that of the calls nested in it.
    pub self_time: f64,
    /// Its time on the host, with that of the calls nested in it.
    pub total_time: f64,
    /// The FLOPs of all its calls, if it does the work itself and its shapes tell.
    pub flops: Option<f64>,
    /// The least bytes that those calls move.
    pub bytes: Option<f64>,
    /// What sets most of their modelled time.
    pub bound: Option<Bound>,
}

/// A device's kernels or copies of one name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The name, in full.
    pub name: String,
    /// How often it ran.
    pub calls: usize,
    /// Its time on the device.
    pub time: f64,
}

/// The work of one operator, with all that it calls or launches; or of a kernel that no operator launched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// The operator's name, or the kernel's.
    pub name: String,
    /// How many of its calls took any time.
    pub calls: usize,
    /// Its measured time.
    pub time: f64,
    /// The types and shapes of the inputs on which it spent the most time. It is empty if none were recorded.
    pub shapes: String,
    /// How it stands against the roofs, if its shapes tell.
    pub roofline: Option<Roofline>,
    /// The causes that involve much of its time.
    pub causes: Vec<Cause>,
    /// Whether its time makes sense, in a sentence or two.
    pub verdict: String,
}

impl Report {
    /// What ran, where and for how long, in a sentence or two.
    pub fn headline(&self) -> String {
        let time = |seconds| Unit::Seconds.text(seconds);
        let place = self.device.as_deref().unwrap_or(if self.is_on_device { "a device" } else { "the host" });
        let mut headline = format!("The run took {} on {place}", time(self.duration));
        if self.compile_time > 0.0 {
            headline += &format!(", besides {} of compiling", time(self.compile_time));
        }
        match &self.steps {
            Some(Steps { count: 1, .. }) => headline + ", in one step.",
            Some(Steps { count: steps, median, .. }) => {
                format!("{headline}. The median of its {} is {}.", count(*steps, "step"), time(*median))
            }
            None => headline + ".",
        }
    }

    /// The five workloads that take the longest, or all if there are fewer.
    pub fn slowest(&self) -> &[Workload] {
        &self.workloads[..self.workloads.len().min(5)]
    }

    /// The time of all the workloads. On a device whose streams overlap, it can be more than the run's length.
    pub fn work_time(&self) -> f64 {
        self.workloads.iter().map(|workload| workload.time).sum()
    }

    /// Keeps only the first `max_rows` rows of each list, with a note if that drops any.
    pub fn truncate(&mut self, max_rows: usize) {
        if self.workloads.len().max(self.operators.len()).max(self.kernels.len()) > max_rows {
            self.notes.push(format!("Each table has only its {} slowest rows.", grouped(max_rows)));
        }
        self.workloads.truncate(max_rows);
        self.operators.truncate(max_rows);
        self.kernels.truncate(max_rows);
    }
}

impl Profile {
    /// Reports on the run, against `chip`. With none, it takes the chip that the trace names; and if that is not
    /// known, or the run was on the host, the best rates that the trace itself reaches.
    pub fn report(&self, chip: Option<&Chip>) -> Report {
        let run = &self.run;
        let device = run.devices.first();
        let own_chip = device.and_then(|device| device.chip());
        let roofs = (chip.or(own_chip.as_ref()).map(Roofs::of_chip))
            .or_else(|| Roofs::fitted(&self.work.jobs, run.is_on_device()));
        let splits = split::splits(run, &self.work);
        let is_compiled =
            |name: &String| name.starts_with("Torch-Compiled Region") || name == "CompiledFunction";
        Report {
            device: device.and_then(|device| device.name.as_deref().map(excerpt)),
            is_on_device: run.is_on_device(),
            is_compiled: run.compiling.total() > 0.0 || run.names.iter().any(is_compiled),
            duration: seconds(run.duration()),
            compile_time: seconds(run.compiling.total()),
            steps: Steps::find(self),
            findings: self.evidence.iter().map(|evidence| evidence.finding.clone()).collect(),
            workloads: self.workloads(roofs.as_ref()),
            operators: self.operators(roofs.as_ref()),
            kernels: self.kernels(),
            notes: notes::notes(self, &splits, chip, own_chip.as_ref()),
            splits,
            roofs,
        }
    }

    fn operators(&self, roofs: Option<&Roofs>) -> Vec<Operator> {
        let mut jobs = FxHashMap::<NameId, Vec<&Job>>::default();
        for job in &self.work.jobs {
            job.call.inspect(|&call| jobs.entry(self.run.calls[call].name).or_default().push(job));
        }
        let mut rows = FxHashMap::<NameId, Operator>::default();
        for call in &self.run.calls {
            let row = rows.entry(call.name).or_default();
            row.self_time += call.self_time;
            if !call.is_merged {
                row.calls += 1;
                row.total_time += length(&call.time);
            }
        }
        let finish = |(name, row): (NameId, Operator)| {
            let jobs = jobs.get(&name).map_or(&[][..], Vec::as_slice).iter().copied();
            let costs = jobs.clone().filter_map(|job| job.cost);
            Operator {
                self_time: seconds(row.self_time),
                total_time: seconds(row.total_time),
                flops: costs.clone().map(|cost| cost.flops).reduce(|a, b| a + b),
                bytes: costs.map(|cost| cost.bytes).reduce(|a, b| a + b),
                bound: roofs.and_then(|roofs| Roofline::of(jobs, roofs)).map(|roofline| roofline.bound),
                name: self.run.names[name].clone(),
                ..row
            }
        };
        let mut rows = Vec::from_iter(rows.into_iter().map(finish));
        rows.sort_by(|a, b| b.self_time.total_cmp(&a.self_time).then_with(|| a.name.cmp(&b.name)));
        rows
    }

    fn kernels(&self) -> Vec<Kernel> {
        let mut rows = FxHashMap::<NameId, (usize, f64)>::default();
        for activity in &self.run.activities {
            let (calls, time) = rows.entry(activity.name).or_default();
            *calls += 1;
            *time += length(&activity.time);
        }
        let row = |(name, (calls, time)): (NameId, _)| Kernel {
            name: self.run.names[name].clone(),
            calls,
            time: seconds(time),
        };
        let mut rows = Vec::from_iter(rows.into_iter().map(row));
        rows.sort_by(|a, b| b.time.total_cmp(&a.time).then_with(|| a.name.cmp(&b.name)));
        rows
    }

    fn workloads(&self, roofs: Option<&Roofs>) -> Vec<Workload> {
        let mut jobs = FxHashMap::<&str, Vec<&Job>>::default();
        for job in self.work.jobs.iter().filter(|job| job.time > 0.0) {
            jobs.entry(&self.run.names[job.name]).or_default().push(job);
        }
        let mut blame = FxHashMap::<(&str, usize), f64>::default();
        for (index, evidence) in self.evidence.iter().enumerate() {
            for &(job, time) in &evidence.jobs {
                *blame.entry((&self.run.names[self.work.jobs[job].name], index)).or_default() += time;
            }
        }
        let workload = |(name, jobs): (&str, Vec<&Job>)| {
            let time: f64 = jobs.iter().map(|job| job.time).sum();
            let is_own =
                |index: &usize| blame.get(&(name, *index)).is_some_and(|&it| it >= MIN_CAUSE_SHARE * time);
            let causes =
                (0..self.evidence.len()).filter(is_own).map(|index| self.evidence[index].finding.cause);
            let roofline = roofs.and_then(|roofs| Roofline::of(jobs.iter().copied(), roofs));
            Workload {
                name: name.to_owned(),
                calls: jobs.len(),
                time: seconds(time),
                shapes: self.slowest_shapes(&jobs),
                causes: causes.collect(),
                verdict: verdict::verdict(&self.run, &jobs, roofline.as_ref().zip(roofs)),
                roofline,
            }
        };
        let mut rows = Vec::from_iter(jobs.into_iter().map(workload));
        rows.sort_by(|a, b| b.time.total_cmp(&a.time).then_with(|| a.name.cmp(&b.name)));
        rows
    }

    fn slowest_shapes(&self, jobs: &[&Job]) -> String {
        let mut times = FxHashMap::<usize, f64>::default();
        for job in jobs {
            job.inputs.inspect(|&inputs| *times.entry(inputs).or_default() += job.time);
        }
        let slowest = times.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        slowest.map(|(inputs, _)| inputs::describe(&self.run.inputs[inputs])).unwrap_or_default()
    }
}
