//! Advice on overlapping a kernel's work. What keeps engines from working at once lies all over a kernel, so the
//! saving is found by timing it again without that.

use cyclelab_trace::Advice;

use super::advice::MIN_SHARE;
use super::timeline::Timeline;
use crate::chip::LOOK_AHEAD;
use crate::program::{Memory, Program};
use crate::schedule::{Rules, Schedule, StepId, Wait};

/// A limit on the steps times the look-ahead, which the time of a simulation can grow with.
const MAX_WORK: usize = 1 << 25;
const MAX_LOOK_AHEAD: usize = 2048;

pub(super) fn advise(
    program: &Program,
    schedule: &Schedule,
    timeline: &Timeline,
    path: &[StepId],
) -> Vec<Advice> {
    let least = MIN_SHARE * schedule.nanoseconds;
    let look_ahead = (MAX_WORK / schedule.steps.len().max(1)).clamp(LOOK_AHEAD, MAX_LOOK_AHEAD);
    let overlapped = schedule.retime(Rules { look_ahead, waits_for_reuse: false }, []);
    if schedule.nanoseconds - overlapped <= least {
        return Vec::new();
    }
    let rebuffered = schedule.retime(Rules { waits_for_reuse: false, ..Rules::REAL }, []);

    let time = |nanoseconds: f64| timeline.trace.timebase.length(nanoseconds / timeline.tick_ns);
    let advice = |code: &str, title: String, explanation: String, nanoseconds: f64, steps: &[StepId]| {
        let mut spans = Vec::from_iter(steps.iter().filter_map(|&step| timeline.span_of(step)));
        spans.sort_unstable();
        let middle = steps.get(steps.len() / 2);
        Advice {
            teaser: None,
            code: code.to_owned(),
            title,
            explanation,
            ticks: timeline.ticks(schedule.nanoseconds - nanoseconds).into(),
            place: middle.and_then(|&step| program.places(schedule.step(step).op).into_iter().next()),
            stretches: timeline.trace.stretches(&spans),
            spans,
        }
    };
    let on_path = |is_wanted: fn(Wait) -> bool| {
        Vec::from_iter(path.iter().copied().filter(|&step| is_wanted(schedule.step(step).wait)))
    };

    let mut found = Vec::new();
    let overwriting = on_path(|wait| matches!(wait, Wait::Reuse(_)));
    if let Some(&example) =
        overwriting.get(overwriting.len() / 2).filter(|_| schedule.nanoseconds - rebuffered > least)
    {
        let step = schedule.step(example);
        let tensor =
            step.spill.map_or(program.view(step.op, 0).tensor, |it| schedule.residencies[it as usize].tensor);
        let site = program.site(tensor);
        let remedy = match schedule.copies[program.tensors[tensor as usize] as usize] {
            _ if site.address.is_some() => "Allocate more slots for it.",
            _ if site.memory == Memory::Psum => "Copy finished sums out of PSUM sooner.",
            ..=1 => {
                "Make a new tile in each turn, and keep less else in SBUF, so that there is room for a second."
            }
            _ => "The compiler rotates only a few copies of it. Give each turn a slice of one larger tile.",
        };
        let explanation = format!(
            "Writing `{}` waits until its bytes in {} are free. With room for every turn's tiles, the kernel would take {}. {remedy}",
            site.name,
            site.memory.name(),
            time(rebuffered)
        );
        found.push(advice(
            "buffers",
            format!("Give {} more buffers", site.name),
            explanation,
            rebuffered,
            &overwriting,
        ));
    }
    if rebuffered - overlapped > least {
        let explanation = format!(
            "An engine looks only {LOOK_AHEAD} instructions ahead, so it waits for another while later work is ready. Free to start that work, the kernel would take {}. Issue the first stage of the next turn before the last stage of this one.",
            time(overlapped)
        );
        let waiting = on_path(|wait| matches!(wait, Wait::Data(_)));
        found.push(advice(
            "overlap-turns",
            "Overlap the loop's turns".to_owned(),
            explanation,
            overlapped,
            &waiting,
        ));
    }
    found
}
