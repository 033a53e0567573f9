//! Sorts a trace's events into the host's calls and the devices' activities, by their categories.

use cyclelab_trace::chrome::{Events, Slice, Thread};
use rustc_hash::FxHashMap;

use crate::args::{for_each_entry, number};
use crate::chips::Device;
use crate::inputs::InputsText;
use crate::kernels;
use crate::run::{Activity, Call, Ids, NameId, Role, Run, STEP_NAME, Usage, append};

/// The calls that `key_averages()` leaves out. Their time stays with their callers.
const UNCOUNTED: [&str; 6] = [
    "profiler::_record_function_enter",
    "profiler::_record_function_enter_new",
    "profiler::_record_function_exit",
    "aten::is_leaf",
    "aten::output_nr",
    "aten::_version",
];

/// What an event stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Category {
    Host(Role),
    Device(Usage),
    /// A label's range, as it falls on a device.
    DeviceLabel,
    /// A stream's wait for an event or for another stream.
    DeviceWait,
    /// The time for which the profiler itself was on.
    Session,
    /// It has none of PyTorch's categories.
    Other,
}

impl Category {
    /// Tells by an event's `cat`. The names with capitals are those of PyTorch 1.
    pub fn of(slice: &Slice) -> Self {
        match &*slice.category {
            "cpu_op" | "Operator" => Self::Host(Role::Operator),
            "user_annotation" => Self::Host(Role::Label),
            "python_function" => Self::Host(Role::Python),
            "Runtime" | "overhead" => Self::Host(Role::Runtime),
            "kernel" | "Kernel" if kernels::is_communication(&slice.name) => {
                Self::Device(Usage::Communication)
            }
            "kernel" | "Kernel" => Self::Device(Usage::Compute),
            "gpu_memcpy" | "gpu_memset" | "Memcpy" | "Memset" => Self::Device(Usage::Copy),
            "gpu_user_annotation" => Self::DeviceLabel,
            "cuda_sync" => Self::DeviceWait,
            "mtia_ccp_events" if slice.name.starts_with("event_") => Self::DeviceWait,
            "mtia_ccp_events" if slice.name.starts_with("dma_") => Self::Device(Usage::Copy),
            "mtia_ccp_events" => Self::Device(Usage::Compute),
            "Trace" => Self::Session,
            other if other.ends_with("_runtime") || other.ends_with("_driver") => Self::Host(Role::Runtime),
            _ => Self::Other,
        }
    }
}

/// Gathers the calls and activities of `events`, which were read from `text`. They are not yet nested.
pub(crate) fn read(events: &Events, text: &str) -> Run {
    let slices = || events.threads.iter().flat_map(|thread| &thread.slices);
    let is_from_torch =
        slices().any(|slice| matches!(Category::of(slice), Category::Host(_) | Category::Device(_)));
    let last =
        slices().flat_map(|it| [it.start, it.end]).filter(|it| it.is_finite()).fold(f64::MIN, f64::max);
    let nanoseconds = |microseconds: f64| (microseconds.min(last) * 1000.0).round();

    let mut run = Run { is_from_torch, ..Run::default() };
    let mut name_ids = FxHashMap::<&str, NameId>::default();
    let mut input_ids = FxHashMap::default();
    let mut device_ids = FxHashMap::default();
    let threads = events.threads.iter().enumerate().filter(|(_, thread)| !thread.is_async);
    for (thread, Thread { process, slices, .. }) in threads {
        for slice in slices.iter().filter(|slice| !UNCOUNTED.contains(&&*slice.name)) {
            let category = if is_from_torch { Category::of(slice) } else { Category::Host(Role::Operator) };
            let name = if slice.name.starts_with("ProfilerStep#") { STEP_NAME } else { &slice.name };
            let name = *name_ids.entry(name).or_insert_with(|| append(&mut run.names, name.to_owned()));
            let time = nanoseconds(slice.start)..nanoseconds(slice.end.max(slice.start));
            let offset = slice.offset;
            match category {
                Category::Host(role) => {
                    let Args { ids, inputs, .. } =
                        Args::read(text, slice.args_offset.filter(|_| role != Role::Python));
                    let inputs = (!inputs.dims.is_empty()).then(|| {
                        *input_ids.entry(inputs).or_insert_with(|| append(&mut run.inputs, inputs.parse()))
                    });
                    run.calls.push(Call { name, role, thread, time, offset, inputs, ids, ..Call::default() });
                }
                Category::Device(usage) => {
                    let Args { ids, bytes, .. } = Args::read(text, slice.args_offset);
                    let add_device = || append(&mut run.devices, Device::read(events, text, process));
                    let device = *device_ids.entry(process).or_insert_with(add_device);
                    let activity = Activity { name, usage, device, time, offset, bytes, ids, launch: None };
                    run.activities.push(activity);
                }
                Category::DeviceLabel | Category::DeviceWait | Category::Session => {}
                Category::Other => run.foreign_count += 1,
            }
        }
    }
    run.activities.sort_by(|a, b| a.time.start.total_cmp(&b.time.start));
    run.foreign_count +=
        events.threads.iter().filter(|it| it.is_async).map(|it| it.slices.len()).sum::<usize>();
    let calls = run.calls.iter().filter(|call| call.role != Role::Python).map(|call| &call.time);
    let times = calls.chain(run.activities.iter().map(|activity| &activity.time)).cloned();
    run.extent =
        times.reduce(|all, time| all.start.min(time.start)..all.end.max(time.end)).unwrap_or_default();
    run
}

/// The arguments of an event that the analysis uses.
#[derive(Default)]
struct Args<'a> {
    ids: Ids,
    bytes: f64,
    inputs: InputsText<'a>,
}

impl<'a> Args<'a> {
    fn read(text: &'a str, offset: Option<u32>) -> Self {
        let mut args = Self::default();
        // The profiler writes 0 for an id that it does not have.
        let id = |value: &str| number(value).map(|id| id as i64).filter(|&id| id != 0);
        for_each_entry(text, offset, |key, value| {
            // Versions of PyTorch differ in the letter case of these keys.
            let is = |name: &str| key.eq_ignore_ascii_case(name);
            if is("correlation") {
                args.ids.correlation = id(value);
            } else if is("External id") {
                args.ids.external = id(value);
            } else if is("bytes") {
                args.bytes = number(value).unwrap_or(0.0).max(0.0);
            } else if is("Input Dims") {
                args.inputs.dims = value;
            } else if is("Input type") {
                args.inputs.types = value;
            } else if is("Input Strides") {
                args.inputs.strides = value;
            } else if is("Concrete Inputs") {
                args.inputs.values = value;
            }
        });
        args
    }
}
