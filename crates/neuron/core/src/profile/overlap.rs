//! Advice on overlapping a kernel's work. What keeps engines from working at once lies all over a kernel, so the
//! saving is found by timing it again without that.

use cyclelab_trace::Advice;

use super::timeline::Timeline;
use crate::chip::LOOK_AHEAD;
use crate::program::{Memory, Program};
use crate::schedule::{Rules, Schedule, StepId, Wait};

/// A limit on the steps times the look-ahead, which the time of a simulation can grow with.
const MAX_WORK: usize = 1 << 25;
const MAX_LOOK_AHEAD: usize = 2048;

/// Gives the advice that saves more than `least` nanoseconds.
pub(super) fn advise(
    program: &Program,
    schedule: &Schedule,
    timeline: &Timeline,
    path: &[StepId],
    least: f64,
) -> Vec<Advice> {
    let look_ahead = (MAX_WORK / schedule.steps.len().max(1)).clamp(LOOK_AHEAD, MAX_LOOK_AHEAD);
    let overlapped = schedule.retime(Rules { look_ahead, waits_for_reuse: false }, []);
    if schedule.nanoseconds - overlapped <= least {
        return Vec::new();
    }
    let rebuffered = schedule.retime(Rules { waits_for_reuse: false, ..Rules::REAL }, []);

    let advice = |words: [&str; 3], nanoseconds: f64, steps: &[StepId]| {
        let middle = steps.get(steps.len() / 2).map(|&step| program.places(schedule.step(step).op));
        timeline.advice(words, schedule.nanoseconds - nanoseconds, steps, middle.unwrap_or_default())
    };
    let on_path = |is_wanted: fn(Wait) -> bool| {
        Vec::from_iter(path.iter().copied().filter(|&step| is_wanted(schedule.step(step).wait)))
    };

    let mut found = Vec::new();
    let overwriting = on_path(|wait| matches!(wait, Wait::Reuse(_)));
    if schedule.nanoseconds - rebuffered > least
        && let Some(&example) = overwriting.get(overwriting.len() / 2)
    {
        let step = schedule.step(example);
        let tensor = schedule.spilled(step).map_or(program.view(step.op, 0).tensor, |tile| tile.tensor);
        let site = program.site(tensor);
        let remedy = match schedule.copies[program.site_id(tensor)] {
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
            timeline.length(rebuffered)
        );
        let title = format!("Give {} more buffers", site.name);
        found.push(advice(["buffers", &title, &explanation], rebuffered, &overwriting));
    }
    if rebuffered - overlapped > least {
        let explanation = format!(
            "An engine looks only {LOOK_AHEAD} instructions ahead, so it waits for another while later work is ready. Free to start that work, the kernel would take {}. Issue the first stage of the next turn before the last stage of this one.",
            timeline.length(overlapped)
        );
        let waiting = on_path(|wait| matches!(wait, Wait::Data(_)));
        found.push(advice(["overlap-turns", "Overlap the loop's turns", &explanation], overlapped, &waiting));
    }
    found
}
