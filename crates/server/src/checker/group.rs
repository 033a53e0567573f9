//! Checks an entry of a group, against that group's own task.

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_formats::api::{MAX_SUBMISSION_BYTES, NewGroupTask, Submission};
use cyclelab_run::judge_for_group;
use cyclelab_source::Diagnostic;

use super::{Finding, fingerprint};
use crate::body;

/// `checking` is the task as its owner sent it, compressed.
pub(super) fn check(submission: &Submission, checking: &[u8], secret_seed: u64) -> Finding {
    let json = body::unpack(checking, MAX_SUBMISSION_BYTES).ok();
    let Some(NewGroupTask { project: Project { setup, .. }, cases }) =
        json.and_then(|json| serde_json::from_slice(&json).ok())
    else {
        return Finding::refused(Diagnostic::error("task-fault", "the group's stored task is damaged"));
    };
    let verdict =
        judge_for_group(CATALOG, SIMULATORS, &setup, cases.map(Into::into), &submission.program, secret_seed);
    let mut finding = Finding::of_verdict(verdict);
    if let Some((problem, cycles)) = CATALOG.problem(&setup).ok().zip(finding.cycles) {
        finding.library_kernel =
            super::library_kernel(&problem, &submission.program, cycles).map(str::to_owned);
        // The cycles are left out of it, since they can vary with the secret inputs.
        finding.fingerprint = fingerprint(&problem, &submission.program, 0);
    }
    finding
}
