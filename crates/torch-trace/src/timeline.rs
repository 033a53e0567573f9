//! Answers a trace viewer's questions about a profile, and finds what a report's rows stand for.

use std::rc::Rc;

use cyclelab_roofline::Unit;
use cyclelab_source::words::excerpt;
use cyclelab_trace::{Detail, Features, Inspector, Operand, SpanId, Trace};
use serde::{Deserialize, Serialize};

use crate::args::{for_each_entry, plain};
use crate::intervals::length;
use crate::run::{Role, seconds};
use crate::{Cause, Profile, inputs};

/// How many launched operations a span's detail lists.
const MAX_LINKS: usize = 12;
/// How many of an event's arguments a span's detail lists, and how many characters of each.
const MAX_ARGUMENTS: usize = 64;
const MAX_ARGUMENT_LENGTH: usize = 1000;

/// A part of a report that has spans on the timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// The calls and activities that a finding rests on.
    Cause(Cause),
    /// The calls and activities of the workload of this name.
    Workload(String),
    /// The host's calls of this name.
    Operator(String),
    /// The devices' activities of this name.
    Kernel(String),
}

impl Profile {
    /// The spans of a subject, in ascending order.
    pub fn spans_of(&self, subject: &Subject) -> Vec<SpanId> {
        let (run, work) = (&self.run, &self.work);
        let mut is_wanted = vec![false; work.jobs.len()];
        let mut offsets = Vec::new();
        match subject {
            Subject::Cause(cause) => {
                for evidence in self.evidence.iter().filter(|it| it.finding.cause == *cause) {
                    evidence.jobs.iter().for_each(|&(job, _)| is_wanted[job] = true);
                    offsets.extend(evidence.calls.iter().map(|&call| run.calls[call].offset));
                }
            }
            Subject::Workload(name) => {
                is_wanted =
                    work.jobs.iter().map(|job| job.time > 0.0 && run.names[job.name] == *name).collect();
            }
            Subject::Operator(name) => {
                offsets.extend(run.calls.iter().filter(|it| run.names[it.name] == *name).map(|it| it.offset));
            }
            Subject::Kernel(name) => {
                let named = run.activities.iter().filter(|it| run.names[it.name] == *name);
                offsets.extend(named.map(|it| it.offset));
            }
        }
        let calls =
            work.jobs.iter().zip(&is_wanted).filter_map(|(job, &is_wanted)| job.call.filter(|_| is_wanted));
        offsets.extend(calls.map(|call| run.calls[call].offset));
        let activities = run.activities.iter().zip(&work.of_activity);
        let wanted = activities.filter(|(_, job)| job.is_some_and(|job| is_wanted[job]));
        offsets.extend(wanted.map(|(activity, _)| activity.offset));
        let mut spans = Vec::from_iter(offsets.iter().filter_map(|offset| self.spans.get(offset).copied()));
        spans.sort_unstable();
        spans.dedup();
        spans
    }
}

/// What a span of the timeline is.
#[derive(Clone, Copy)]
enum Event {
    Call(usize),
    Activity(usize),
    Other,
}

/// A profile as a trace viewer sees it. A span's links join a call to the device operations that it launches.
pub struct Timeline {
    profile: Rc<Profile>,
    /// What each span is.
    events: Vec<Event>,
}

impl Timeline {
    /// Makes the view of a profile.
    pub fn new(profile: Rc<Profile>) -> Self {
        let mut events = vec![Event::Other; profile.offsets.len()];
        let calls = profile.run.calls.iter().enumerate().map(|(index, it)| (it.offset, Event::Call(index)));
        let activities =
            profile.run.activities.iter().enumerate().map(|(index, it)| (it.offset, Event::Activity(index)));
        for (offset, event) in calls.chain(activities) {
            profile.spans.get(&offset).inspect(|&&span| events[span as usize] = event);
        }
        Self { profile, events }
    }

    /// The activities that a call launches, itself or through the calls nested in it.
    fn launched_by(&self, call: usize) -> Vec<usize> {
        let run = &self.profile.run;
        // The calls nested in one come straight after it.
        let nested =
            run.calls[call + 1..].iter().take_while(|it| it.parent.is_some_and(|parent| parent >= call));
        let family = call..=call + nested.count();
        let is_own =
            |&index: &usize| run.activities[index].launch.is_some_and(|launch| family.contains(&launch));
        (0..run.activities.len()).filter(is_own).collect()
    }

    fn link(&self, offset: u32) -> Option<(SpanId, String)> {
        self.profile.spans.get(&offset).map(|&span| (span, self.label(span)))
    }

    /// What the analysis says of a call, beyond what its event does.
    fn call_facts(&self, call: usize) -> Vec<(&'static str, String)> {
        let Profile { run, work, .. } = &*self.profile;
        let time = |nanoseconds| Unit::Seconds.text(seconds(nanoseconds));
        let mut facts = vec![("self time", time(run.calls[call].self_time))];
        let on_device = self.launched_by(call).into_iter().map(|it| length(&run.activities[it].time));
        facts.extend(on_device.reduce(|a, b| a + b).map(|total| ("on the device", time(total))));
        let job = work.of_call[call].map(|job| &work.jobs[job]).filter(|job| job.call == Some(call));
        if let Some(cost) = job.and_then(|job| job.cost) {
            facts.push(("FLOPs", Unit::Flops.text(cost.flops)));
            facts.push(("least bytes", Unit::Bytes.text(cost.bytes)));
        }
        facts
    }
}

impl Inspector for Timeline {
    fn trace(&self) -> &Trace {
        &self.profile.trace
    }

    fn features(&self) -> Features {
        Features { are_links_launches: self.profile.run.is_from_torch, ..Features::default() }
    }

    fn label(&self, span: SpanId) -> String {
        let run = &self.profile.run;
        let name = &self.trace().kind(span).name;
        let shapes = match self.events[span as usize] {
            Event::Call(call) => run.calls[call].inputs.map(|it| inputs::describe(&run.inputs[it])),
            Event::Activity(_) | Event::Other => None,
        };
        shapes
            .filter(|it| !it.is_empty())
            .map_or_else(|| name.clone(), |it| format!("{name} ({})", excerpt(&it)))
    }

    fn search(&self, text: &str) -> Vec<SpanId> {
        let (run, text) = (&self.profile.run, text.to_lowercase());
        // A label has only the start of a long name.
        let is_named = Vec::from_iter(run.names.iter().map(|name| name.to_lowercase().contains(&text)));
        let has_name = |span: SpanId| match self.events[span as usize] {
            Event::Call(call) => is_named[run.calls[call].name],
            Event::Activity(activity) => is_named[run.activities[activity].name],
            Event::Other => false,
        };
        let is_found = |&span: &SpanId| has_name(span) || self.label(span).to_lowercase().contains(&text);
        self.trace().span_ids().filter(is_found).collect()
    }

    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        let run = &self.profile.run;
        let own = match self.events[span as usize] {
            Event::Call(call) => self.call_facts(call),
            Event::Activity(activity) => {
                let activity = &run.activities[activity];
                let wait = activity.launch.map(|launch| activity.time.start - run.calls[launch].time.start);
                Vec::from_iter(wait.map(|wait| ("after its launch", Unit::Seconds.text(seconds(wait)))))
            }
            Event::Other => Vec::new(),
        };
        let mut facts = Vec::from_iter(own.into_iter().map(|(name, value)| (name.to_owned(), value)));
        let mut add = |key: &str, value: &str| {
            if facts.len() < MAX_ARGUMENTS {
                facts.push((excerpt(key), plain(value).chars().take(MAX_ARGUMENT_LENGTH).collect()));
            }
        };
        let name = &self.trace().kind(span).name;
        let offset = self.profile.offsets[span as usize];
        for_each_entry(&self.profile.text, Some(offset), |key, value| match key {
            "name" if plain(value) != *name => add("full name", value),
            "args" => for_each_entry(value, Some(0), &mut add),
            _ => {}
        });
        (facts, Vec::new())
    }

    fn detail(&mut self, span: SpanId) -> Detail {
        let (facts, operands) = self.describe(span);
        let run = &self.profile.run;
        let mut launchers = Vec::new();
        let mut launched = Vec::new();
        match self.events[span as usize] {
            Event::Call(call) => launched = self.launched_by(call),
            Event::Activity(activity) if let Some(launch) = run.activities[activity].launch => {
                let operator = run.stack(launch).skip(1).find(|&it| run.calls[it].role == Role::Operator);
                launchers.extend([launch].into_iter().chain(operator));
            }
            Event::Activity(_) | Event::Other => {}
        }
        let links = launched.iter().take(MAX_LINKS).filter_map(|&it| self.link(run.activities[it].offset));
        Detail {
            span,
            label: self.label(span),
            facts,
            operands,
            producers: launchers.into_iter().filter_map(|call| self.link(run.calls[call].offset)).collect(),
            consumers: links.collect(),
            consumer_count: launched.len() as u32,
            blockers: Vec::new(),
            neighbours: [None; 2],
            lanes: None,
        }
    }
}
