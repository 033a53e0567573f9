//! Writes a trace. One cycle is written as one microsecond, as the original simulator does.

use std::fmt::Write;

use cyclelab_source::literal::quote;

use crate::{Inspector, Moment, Timebase};

/// Writes a run's trace as JSON in Chrome's trace event format. One cycle is written as one microsecond.
pub fn export(inspector: &dyn Inspector) -> String {
    export_with_markers(inspector, &[])
}

/// Writes a trace as [`export`] does, with the person's own markers added, each as an instant event.
pub fn export_with_markers(inspector: &dyn Inspector, markers: &[Moment]) -> String {
    let trace = inspector.trace();
    let (unit, nanoseconds_per_tick) = match trace.timebase {
        Timebase::Cycles => ("cycle", 1000.0),
        Timebase::Nanoseconds(per_tick) | Timebase::Modelled(per_tick) => ("microsecond", per_tick),
    };
    let time = |ticks: u32| f64::from(ticks) * nanoseconds_per_tick / 1000.0;
    let regions = &trace.source_map.regions;
    let has_regions = if regions.is_empty() { "" } else { r#","regions":true"# };
    let mut json = format!(
        r#"{{"otherData":{{"version":1,"unit":"{unit}","duration":{}{has_regions}}},"traceEvents":["#,
        time(trace.duration)
    );
    let mut separator = "";
    let mut event = |fields: std::fmt::Arguments| {
        _ = write!(json, "{separator}\n{{{fields}}}");
        separator = ",";
    };

    // Each group is a process, so that viewers fold it. Ids start at 1, since 0 is Perfetto's idle task.
    let thread_id = |track: usize| trace.groups.len() + 2 + track;
    let counters_id = trace.groups.len() + 1;
    for (pid, name) in (1..).zip(trace.groups.iter().map(String::as_str).chain(["counters"])) {
        event(format_args!(
            r#""ph":"M","name":"process_name","pid":{pid},"args":{{"name":{}}}"#,
            quote(name)
        ));
    }
    for (index, track) in trace.tracks.iter().enumerate() {
        let (pid, tid, name) = (track.group + 1, thread_id(index), quote(&track.name));
        event(format_args!(
            r#""ph":"M","name":"thread_name","pid":{pid},"tid":{tid},"args":{{"name":{name}}}"#
        ));
    }
    let names: Vec<_> = trace.kinds.iter().map(|kind| quote(&kind.name)).collect();
    let source = |id| {
        let place = trace.source_map.places(id).into_iter().next()?;
        let region = trace.source_map.get(id)?.region.map(|region| &regions[usize::from(region)]);
        let region = region.map(|name| format!(r#","region":{}"#, quote(name))).unwrap_or_default();
        Some(format!(r#","source":{}{region}"#, quote(&place.to_string())))
    };
    let sources: Vec<_> = trace.source_map.ids().map(|id| source(id).unwrap_or_default()).collect();
    for (id, span) in (0..).zip(&trace.spans) {
        event(format_args!(
            r#""ph":"X","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{"named":{}{}}}"#,
            names[usize::from(span.kind)],
            trace.tracks[usize::from(span.track)].group + 1,
            thread_id(span.track.into()),
            time(span.start),
            time(span.duration),
            quote(&inspector.label(id)),
            sources[span.origin.index()],
        ));
    }
    for counter in &trace.counters {
        let name = quote(&counter.name);
        for &(at, value) in &counter.samples {
            event(format_args!(
                r#""ph":"C","name":{name},"pid":{counters_id},"ts":{},"args":{{"value":{value}}}"#,
                time(at)
            ));
        }
    }
    for moment in trace.moments.iter().chain(markers) {
        event(format_args!(
            r#""ph":"i","s":"g","name":{},"pid":{counters_id},"ts":{}"#,
            quote(&moment.label),
            time(moment.time)
        ));
    }
    json + "\n]}\n"
}
