//! A trace as PyTorch means it: calls on the host, and activities on its devices.
//!
//! Times are whole nanoseconds. They are held in floats, in which no sum of them can overflow.

use std::ops::Range;

use crate::chips::Device;
use crate::inputs::Input;
use crate::intervals::{Intervals, length};

/// An index into [`Run::names`].
pub(crate) type NameId = usize;

/// The name under which `key_averages()` gathers the numbered steps of a profiler's schedule.
pub(crate) const STEP_NAME: &str = "ProfilerStep*";

/// What kind of code a host call is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// A PyTorch operator, such as `aten::mm`.
    #[default]
    Operator,
    /// A range that `record_function` names.
    Label,
    /// A Python function, in a trace made with `with_stack=True`.
    Python,
    /// A call of a device's runtime or driver, such as `cudaLaunchKernel`.
    Runtime,
}

/// One call on a thread of the host.
#[derive(Default)]
pub(crate) struct Call {
    pub name: NameId,
    pub role: Role,
    pub thread: usize,
    pub time: Range<f64>,
    /// Where its event starts in the file.
    pub offset: u32,
    /// Its recorded inputs, as an index into [`Run::inputs`].
    pub inputs: Option<usize>,
    pub ids: Ids,
    /// The call that it is nested in, which comes before it in [`Run::calls`].
    pub parent: Option<usize>,
    /// Its time, less that of its children.
    pub self_time: f64,
    /// Whether PyTorch counts it and its parent as one call.
    pub is_merged: bool,
    /// Whether it is a part of `torch.compile`'s own work, and so not of the model's.
    pub is_compiling: bool,
}

/// The numbers by which a trace ties its events together.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ids {
    /// The id that a runtime call shares with the activities that it launches.
    pub correlation: Option<i64>,
    /// The id that an operator shares with its runtime calls and their activities.
    pub external: Option<i64>,
}

/// What a stretch of time is spent on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Compute,
    Communication,
    Copy,
}

/// One kernel, copy or fill on a stream of a device.
pub(crate) struct Activity {
    pub name: NameId,
    pub usage: Usage,
    /// An index into [`Run::devices`].
    pub device: usize,
    pub time: Range<f64>,
    /// Where its event starts in the file.
    pub offset: u32,
    /// The size of a copy, or 0 if the trace gives none.
    pub bytes: f64,
    pub ids: Ids,
    /// The runtime call that launched it, or failing that its operator.
    pub launch: Option<usize>,
}

/// What a trace records.
#[derive(Default)]
pub(crate) struct Run {
    pub names: Vec<String>,
    /// The calls by thread, and then by start.
    pub calls: Vec<Call>,
    /// The activities by start.
    pub activities: Vec<Activity>,
    /// Each distinct list of inputs.
    pub inputs: Vec<Vec<Input>>,
    /// The devices that have activities.
    pub devices: Vec<Device>,
    /// Whether any event has one of PyTorch's categories.
    pub is_from_torch: bool,
    /// When `torch.compile` was compiling.
    pub compiling: Intervals,
    /// From the first call or activity to the end of the last. Python's frames are left out, since they take
    /// in the profiler's own start.
    pub extent: Range<f64>,
    /// How many events are neither calls nor activities, nor any other kind that PyTorch writes.
    pub foreign_count: usize,
}

/// Nanoseconds as seconds, in which a report gives its times.
pub(crate) fn seconds(nanoseconds: f64) -> f64 {
    nanoseconds / 1e9
}

/// Adds an item to one of a run's lists, and gives its index there.
pub(crate) fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl Run {
    /// Whether the work ran on a device. If it did, an operator's time is that of its activities.
    pub fn is_on_device(&self) -> bool {
        !self.activities.is_empty()
    }

    /// The run's length, less any compiling.
    pub fn duration(&self) -> f64 {
        (length(&self.extent) - self.compiling.total()).max(0.0)
    }

    pub fn name_of(&self, call: usize) -> &str {
        &self.names[self.calls[call].name]
    }

    /// A call and then each call that it is nested in, from the inside out.
    pub fn stack(&self, call: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(call), |&call| self.calls[call].parent)
    }
}
