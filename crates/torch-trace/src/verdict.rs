//! Says in words whether an operator's time makes sense.

use cyclelab_roofline::{LAUNCH_SECONDS, Unit};
use cyclelab_source::words::percent;

use crate::operators::Kind;
use crate::run::{Role, Run, seconds};
use crate::work::Job;
use crate::{Bound, Roofline, Roofs};

/// An operator that reaches this share of its roof has little left to gain.
const GOOD_EFFICIENCY: f64 = 0.5;
/// Past this share of its roof, the model cannot be describing what the operator did.
const MAX_EFFICIENCY: f64 = 1.05;

/// Writes one time as a whole percentage of another. Both are in seconds.
pub fn share(part: f64, whole: f64) -> String {
    percent((part * 1e12) as u64, (whole * 1e12) as u64)
}

/// The verdict on the jobs of one operator, of which there is at least one.
pub(crate) fn verdict(run: &Run, jobs: &[&Job], against: Option<(&Roofline, &Roofs)>) -> String {
    let time_of = |is_counted: &dyn Fn(&Job) -> bool| {
        seconds(jobs.iter().filter(|job| is_counted(job)).map(|job| job.time).sum())
    };
    let time = time_of(&|_| true);
    if 2.0 * time_of(&|job| job.is_host_copy) > time {
        return "It is bound by the link to the host, which is far slower than the device’s memory."
            .to_owned();
    }
    let Some((roofline, roofs)) = against else { return without_roofline(run, jobs[0]).to_owned() };

    if let Some(chip) = roofs.chip.as_ref().filter(|_| !run.is_on_device()) {
        let modelled = Unit::Seconds.text(roofline.modelled_time);
        let bound = roofline.bound.name();
        return format!("On the {chip} its modelled time would be {modelled}, bound by {bound}.");
    }
    let efficiency = roofline.efficiency();
    let reached = share(roofline.modelled_time, roofline.measured_time);
    let roof = match (roofline.bound, &roofs.chip) {
        (Bound::Compute, Some(_)) => format!("the {} peak", roofline.precision.name()),
        (Bound::Memory, Some(_)) => "the memory’s bandwidth".to_owned(),
        (Bound::Compute, None) => "the best FLOP rate in this trace".to_owned(),
        (Bound::Memory, None) => "the best byte rate in this trace".to_owned(),
    };
    let each = time / jobs.len() as f64;
    let verdict = if efficiency > MAX_EFFICIENCY {
        format!(
            "It seems to reach {reached} of {roof}: its data stays in cache, or this is not the chip that it ran on."
        )
    } else if efficiency >= GOOD_EFFICIENCY && roofs.chip.is_none() {
        format!("It keeps up with the other operators, at {reached} of {roof}.")
    } else if efficiency >= GOOD_EFFICIENCY {
        let cure =
            if roofline.bound == Bound::Compute { "fewer or narrower FLOPs" } else { "moving fewer bytes" };
        format!("Its time makes sense, at {reached} of {roof}. Only {cure} would help much.")
    } else if each < 4.0 * LAUNCH_SECONDS {
        let each = Unit::Seconds.text(each);
        format!("It reaches {reached} of {roof}. A call takes {each}, which is mostly fixed cost.")
    } else {
        let suspects = match roofline.bound {
            Bound::Compute => "small or odd sizes",
            Bound::Memory => "strided access, conversions or costly arithmetic",
        };
        format!("It reaches only {reached} of {roof}. Look for {suspects}.")
    };
    if roofline.measured_time < 0.99 * time {
        let part = share(roofline.measured_time, time);
        return format!("{verdict} That is of the {part} of its time that has a roofline.");
    }
    verdict
}

fn without_roofline(run: &Run, job: &Job) -> &'static str {
    if job.kind == Some(Kind::Communication) {
        return "It is bound by the links between devices, and by the slowest rank.";
    }
    let Some(call) = job.call else { return "The trace ties it to no single operator, so it has no shapes." };
    if run.name_of(call).contains("CompiledFxGraph") || run.name_of(call).starts_with("Torch-Compiled Region")
    {
        "This is the code that `torch.compile` generated, whose loops the trace does not record one by one."
    } else if run.calls[call].role == Role::Label {
        "This is the label’s time outside any operator: Python, or code that the trace does not record."
    } else if job.inputs.is_none() {
        "It has no recorded shapes, and so no roofline."
    } else {
        "Its recorded inputs do not tell its FLOPs and bytes, so it has no roofline."
    }
}
