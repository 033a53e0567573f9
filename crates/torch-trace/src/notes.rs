//! What a reader should know before trusting a report: what the trace lacks, and what was assumed.

use cyclelab_roofline::{Chip, Unit};
use cyclelab_source::words::{count, excerpt};

use crate::run::Run;
use crate::{Cause, Profile, Split};

/// Idle time with no cause is pointed out if it is over this share of the devices' time.
const MIN_UNEXPLAINED_SHARE: f64 = 0.1;

/// The notes on a profile. `chosen` is the person's chip, and `own` the one that its device is taken for.
pub(crate) fn notes(
    profile: &Profile,
    splits: &[Split],
    chosen: Option<&Chip>,
    own: Option<&Chip>,
) -> Vec<String> {
    let run = &profile.run;
    let mut notes = Vec::from_iter(profile.trace.notice.clone());
    if run.foreign_count > 0 {
        let number = count(run.foreign_count, "event");
        notes.push(format!(
            "The timeline has {number} that no table counts: async ones, or those of other categories."
        ));
    }
    if !run.is_from_torch {
        notes.push("This trace has none of `torch.profiler`’s categories, so it has only times.".to_owned());
        return notes;
    }
    notes.extend(about_roofs(run, chosen, own));
    if run.devices.iter().any(|device| device.name != run.devices[0].name) {
        notes.push("The trace’s devices are not all alike, but all are held to one set of roofs.".to_owned());
    }
    let unlaunched = run.activities.iter().filter(|activity| activity.launch.is_none()).count();
    if unlaunched > 0 {
        let number = count(unlaunched, "device operation");
        notes.push(format!(
            "The trace has no launch for {number}. Those go by their own names, and not by an operator’s."
        ));
    }
    if run.is_on_device() {
        notes.extend(about_idling(profile, splits));
    } else if run.names.iter().any(|name| name.contains("LaunchKernel")) {
        notes.push("The trace has launches but no kernels, so its times are the host’s alone.".to_owned());
    }
    notes
}

fn about_roofs(run: &Run, chosen: Option<&Chip>, own: Option<&Chip>) -> Option<String> {
    const FITTED: &str = "so the roofs are the best rates that its own operators reach";
    if run.inputs.is_empty() {
        return Some(
            "The trace has no shapes, and so no rooflines. Record it with `record_shapes=True`.".to_owned(),
        );
    }
    let Some(device) = run.devices.first() else {
        return Some(match chosen {
            Some(chip) => format!(
                "This run was on the host, so the {}’s rates say only what it could take there.",
                chip.name
            ),
            None => format!("A trace does not name its CPU, {FITTED}."),
        });
    };
    let name = device.name.as_deref().map_or("the trace’s device".to_owned(), excerpt);
    match (chosen, own) {
        (None, None) => {
            Some(format!("No peak rates are listed for {name}, {FITTED}. Choose a chip to use its rates."))
        }
        (None, Some(chip)) if device.differs_from(chip) => {
            Some(format!("The roofs are the {}’s, and those of {name} may differ.", chip.name))
        }
        _ => None,
    }
}

fn about_idling(profile: &Profile, splits: &[Split]) -> Option<String> {
    let findings = profile.evidence.iter().map(|evidence| &evidence.finding);
    let of_idling =
        findings.filter(|it| matches!(it.cause, Cause::LaunchBound | Cause::HostBound | Cause::Syncs));
    let unexplained =
        splits.iter().map(|split| split.idle).sum::<f64>() - of_idling.map(|it| it.seconds).sum::<f64>();
    let whole: f64 = splits.iter().flat_map(Split::parts).map(|(_, time)| time).sum();
    (unexplained > MIN_UNEXPLAINED_SHARE * whole).then(|| {
        format!(
            "No cause explains {} of the idle time. It lies at the ends of the run, or before work that was already queued or has no launch.",
            Unit::Seconds.text(unexplained)
        )
    })
}
