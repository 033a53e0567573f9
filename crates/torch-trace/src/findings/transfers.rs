//! Data that leaves a device: to or from the host, or to other devices.

use cyclelab_roofline::Unit;
use cyclelab_source::words::grouped;

use super::{Cause, Evidence, time_text, total};
use crate::intervals::{Intervals, length};
use crate::kernels;
use crate::run::{Activity, Run, Usage};
use crate::work::Work;

/// The activities of one usage that belong to a job, each with that job.
fn activities<'a>(run: &'a Run, work: &'a Work, usage: Usage) -> impl Iterator<Item = (&'a Activity, usize)> {
    let all = run.activities.iter().zip(&work.of_activity);
    all.filter_map(move |(activity, &job)| Some((activity, job.filter(|_| activity.usage == usage)?)))
}

pub(super) fn host_copies(run: &Run, work: &Work) -> Option<Evidence> {
    let copies =
        activities(run, work, Usage::Copy).filter(|(copy, _)| kernels::is_host_copy(&run.names[copy.name]));
    let copies = Vec::from_iter(copies);
    let jobs = Vec::from_iter(copies.iter().map(|&(copy, job)| (job, length(&copy.time))));
    let bytes: f64 = copies.iter().map(|(copy, _)| copy.bytes).sum();
    let pageable = copies.iter().filter(|(copy, _)| run.names[copy.name].contains("Pageable")).count();

    let noun = if copies.len() == 1 { "copy" } else { "copies" };
    let mut observation = format!("{} {noun} crossed between the host and the device", grouped(copies.len()));
    if bytes > 0.0 && total(&jobs) > 0.0 {
        let rate = Unit::BytesPerSecond.text(bytes / total(&jobs) * 1e9);
        observation += &format!(": {} at {rate}", Unit::Bytes.text(bytes));
    }
    observation += ".";
    let mut advice =
        "Make tensors on the device and leave them there, and send small ones together.".to_owned();
    if pageable > 0 {
        observation += &format!(" {} used pageable memory, which holds the host up too.", grouped(pageable));
        advice += " With `pin_memory=True` and `non_blocking=True`, a copy can run beside other work.";
    }
    Evidence::new(Cause::HostCopies, jobs, observation, &advice)
}

pub(super) fn exposed_communication(run: &Run, work: &Work) -> Option<Evidence> {
    let mut busy = vec![Vec::new(); run.devices.len()];
    activities(run, work, Usage::Compute)
        .for_each(|(kernel, _)| busy[kernel.device].push(kernel.time.clone()));
    let computing = Vec::from_iter(busy.into_iter().map(Intervals::union));
    let mut counted_until = vec![f64::MIN; run.devices.len()];
    let mut communicating = 0.0;
    let mut jobs = Vec::new();
    for (collective, job) in activities(run, work, Usage::Communication) {
        // Collectives on several streams may overlap, and that time counts once.
        let until = &mut counted_until[collective.device];
        let time = collective.time.start.max(*until)..collective.time.end.max(*until);
        *until = time.end;
        communicating += length(&time);
        jobs.push((job, length(&time) - computing[collective.device].overlap(&time)));
    }
    let observation = format!(
        "Collectives ran for {}, and for {} of that the device computed nothing.",
        time_text(communicating),
        time_text(total(&jobs)),
    );
    let advice = "A collective lasts until the slowest rank joins it, so look at the other ranks’ traces first. Then \
        overlap it with compute, or send less: reduce in bf16, or accumulate gradients under `no_sync()`.";
    Evidence::new(Cause::ExposedCommunication, jobs, observation, advice)
}
