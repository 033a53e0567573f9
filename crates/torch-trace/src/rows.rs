//! Arranges a PyTorch trace's timeline: each device's streams first, and then each thread's nested calls.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use cyclelab_trace::Trace;
use cyclelab_trace::chrome::{CounterKey, Events, Thread};

use crate::args::{for_each_entry, number};
use crate::chips::Device;
use crate::kernels;
use crate::reading::Category;

/// The name that a host thread's rows have until they are laid out, and can be numbered.
const DEPTH: &str = "call depth";

/// The parts of the timeline, from the top down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Streams,
    Host,
    DeviceMarks,
    Other,
}

/// Regroups and renames the threads of `events`, which were read from `text`, and makes counters of its
/// allocations.
pub(crate) fn arrange(events: &mut Events, text: &str) {
    let mut arranged = BTreeMap::<_, Thread>::new();
    for (index, mut thread) in std::mem::take(&mut events.threads).into_iter().enumerate() {
        let device = Device::label(&thread.process);
        let slices = std::mem::take(&mut thread.slices);
        // The stream with the most kernels comes first, and the thread with the longest call.
        let rank = (Reverse(slices.len()), index);
        let longest = slices.iter().map(|slice| (slice.end - slice.start) as usize).max().unwrap_or(0);
        for mut slice in slices {
            let category = if thread.is_async { Category::Other } else { Category::of(&slice) };
            let key = match category {
                Category::Session => continue,
                Category::Device(_) => (Section::Streams, Some(device.clone()), Some(rank), ""),
                Category::Host(_) => (Section::Host, None, Some((Reverse(longest), index)), ""),
                Category::DeviceLabel => (Section::DeviceMarks, Some(device.clone()), None, "labels"),
                Category::DeviceWait => (Section::DeviceMarks, Some(device.clone()), None, "waits"),
                Category::Other => (Section::Other, None, Some(rank), ""),
            };
            if key.0 == Section::Streams {
                slice.name = kernels::short_name(&slice.name).into();
            } else if let Cow::Borrowed(name) = &mut slice.name {
                // A narrow span has room for only a few letters.
                *name = name.trim_start_matches("aten::");
            }
            let row = arranged.entry(key).or_insert_with_key(|&(section, _, _, marks)| {
                let mut row = Thread::default();
                row.process.clone_from(&thread.process);
                row.id.clone_from(&thread.id);
                let stream = thread.id.trim_start_matches("stream ");
                (row.group, row.name) = match section {
                    Section::Streams => (Some(device.clone()), Some(format!("stream {stream}"))),
                    Section::Host => (Some(format!("Thread {}", thread.id)), Some(DEPTH.to_owned())),
                    Section::DeviceMarks => (Some(format!("{device} marks")), Some(marks.to_owned())),
                    Section::Other => (None, thread.name.clone()),
                };
                row
            });
            row.slices.push(slice);
        }
    }
    events.threads = arranged.into_values().collect();
    count_allocations(events, text);
}

/// With `profile_memory=True` each allocation is an instant, of which there are too many to mark.
fn count_allocations(events: &mut Events, text: &str) {
    for instant in events.instants.extract_if(.., |instant| instant.name == "[memory]") {
        let mut device = None;
        let mut allocated = None;
        for_each_entry(text, instant.args_offset, |key, value| match key {
            "Device Id" => device = number(value).filter(|&id| id >= 0.0),
            "Total Allocated" => allocated = number(value),
            _ => {}
        });
        let owner = device.map_or("Host".to_owned(), |id| Device::label(&(id as u64).to_string()));
        let key = CounterKey { name: format!("{owner} memory allocated, MB"), process: String::new() };
        let sample = allocated.map(|bytes| (instant.time, (bytes / 1e6) as f32));
        events.counters.entry(key).or_default().extend(sample);
    }
}

/// Names each row of a host thread by how deep its calls are nested.
pub(crate) fn name_depths(trace: &mut Trace) {
    let mut depth = 0;
    for track in trace.tracks.iter_mut().filter(|track| track.name.starts_with(DEPTH)) {
        depth = if track.name == DEPTH { 1 } else { depth + 1 };
        track.name = format!("depth {depth}");
    }
}
