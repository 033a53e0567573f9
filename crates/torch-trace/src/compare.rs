//! Two runs of one model, side by side: by operator, and by how soon compiling is repaid.

use std::collections::BTreeMap;

use cyclelab_roofline::{Term, Unit, break_even, read_quantity};
use cyclelab_source::words::count;

use crate::Report;

/// What a person can say of two runs that their traces may not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assumptions {
    /// How many calls of the model a trace holds, for one that marks no steps.
    pub calls: Option<u32>,
    /// The seconds that compiling took, in place of any that the traces record.
    pub compile_time: Option<f64>,
}

/// Reads a time for compiling as a person types it, such as `45` or `1.5 min`, in seconds.
pub fn parse_compile_time(typed: &str) -> Result<f64, String> {
    let time = read_quantity(typed, Unit::Seconds)?;
    let is_possible = time.is_finite() && time >= 0.0;
    if is_possible { Ok(time) } else { Err("a time cannot be negative or infinite".to_owned()) }
}

/// One operator's share of a call of the model, before and after.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// The operator's name.
    pub name: String,
    /// How often it runs in a call, before and after.
    pub calls: [f64; 2],
    /// Its seconds in a call, before and after.
    pub times: [f64; 2],
}

impl Change {
    /// The seconds that it gains, which are negative if it has become faster.
    pub fn difference(&self) -> f64 {
        self.times[1] - self.times[0]
    }
}

/// How a run differs from another, for one call of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Whether the runs were exchanged, so that the compiled one comes after.
    pub is_swapped: bool,
    /// The seconds of one call, before and after.
    pub call_times: [f64; 2],
    /// The seconds of compiling that the later run has beyond the earlier, if they are known.
    pub compile_time: Option<f64>,
    /// How many calls win back that compiling. It is `None` if that is not known, or a call is no faster.
    pub calls_to_repay: Option<u64>,
    /// Each operator of either run, the greatest difference first.
    pub changes: Vec<Change>,
    /// What the comparison assumes or lacks, as sentences in which backquotes mark code.
    pub notes: Vec<String>,
}

impl Comparison {
    /// Compares two runs. `first` is taken to come before `second`, unless it alone is compiled.
    pub fn new(first: &Report, second: &Report, assumptions: Assumptions) -> Self {
        let is_swapped = first.is_compiled && !second.is_compiled;
        let runs = if is_swapped { [second, first] } else { [first, second] };
        let given_calls = f64::from(assumptions.calls.unwrap_or(1).max(1));
        let call_times =
            runs.map(|run| run.steps.as_ref().map_or(run.duration / given_calls, |steps| steps.median));

        let mut changes = BTreeMap::<&str, Change>::new();
        for (side, run) in runs.into_iter().enumerate() {
            let calls = run.steps.as_ref().map_or(given_calls, |steps| steps.count as f64);
            for workload in &run.workloads {
                let change = changes.entry(&workload.name).or_default();
                change.calls[side] = workload.calls as f64 / calls;
                change.times[side] = workload.time / calls;
            }
        }
        let mut changes =
            Vec::from_iter(changes.into_iter().map(|(name, it)| Change { name: name.to_owned(), ..it }));
        changes.sort_by(|a, b| b.difference().abs().total_cmp(&a.difference().abs()));

        let recorded = runs[1].compile_time - runs[0].compile_time;
        let compile_time = assumptions.compile_time.or((recorded > 0.0).then_some(recorded));
        let calls_to_repay = compile_time.and_then(|compile_time| {
            let [compiling, before, after] = [compile_time, call_times[0], call_times[1]]
                .map(|time| Term::given("t", "time", time, Unit::Seconds));
            break_even(&compiling, &before, &after).map(|calls| calls.value as u64)
        });

        let are_marked = runs.iter().all(|run| run.steps.is_some());
        let notes = [
            (assumptions.calls.is_none() && !are_marked).then_some(
                "A trace that marks no steps is taken for one call. If it holds more, give their number.",
            ),
            (assumptions.calls.is_some() && are_marked)
                .then_some("Both traces mark their steps, so the number of calls that you gave is not used."),
            (compile_time.is_none() && runs[1].is_compiled && !runs[0].is_compiled)
                .then_some("The trace does not hold the compiling. Give its time to see when it is repaid."),
            (runs[0].device != runs[1].device || runs[0].is_on_device != runs[1].is_on_device)
                .then_some("The two runs were on different devices."),
        ];
        let notes = notes.into_iter().flatten().map(str::to_owned).collect();
        Self { is_swapped, call_times, compile_time, calls_to_repay, changes, notes }
    }

    /// What the comparison comes to, in a sentence or two.
    pub fn conclusion(&self) -> String {
        let [before, after] = self.call_times;
        let time = |seconds| Unit::Seconds.text(seconds);
        let ratio = |ratio: f64| Unit::Ratio.text((ratio * 100.0).round() / 100.0);
        let change = if before == after || before.min(after) <= 0.0 {
            String::new()
        } else if after < before {
            format!(", which is {} as fast", ratio(before / after))
        } else {
            format!(", which is {} as long", ratio(after / before))
        };
        let repaid = match (self.compile_time, self.calls_to_repay) {
            (Some(compiling), Some(calls)) => format!(
                " It saves {} a call, so {} of compiling is repaid after {}.",
                time(before - after),
                time(compiling),
                count(calls, "call")
            ),
            (Some(compiling), None) => format!(" So {} of compiling is never repaid.", time(compiling)),
            (None, _) => String::new(),
        };
        format!("A call took {} before and {} after{change}.{repaid}", time(before), time(after))
    }
}
