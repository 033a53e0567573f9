//! What checking an entry found. It is stored as JSON, so a new field needs a default.

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::api::{Refusal, Submission};
use cyclelab_machine::{Board, Verdict};
use cyclelab_run::{CHECKER_VERSION, judge};
use cyclelab_source::Diagnostic;
use cyclelab_trace::GroupUse;
use serde::{Deserialize, Serialize};

const MAX_MESSAGE_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    pub checker: u32,
    /// `None` if it is refused.
    pub cycles: Option<u64>,
    /// Those that it has that score on.
    pub boards: Vec<String>,
    pub inputs: u32,
    pub engines: Vec<GroupUse>,
    pub refusal: Option<Refusal>,
    /// The name of the library kernel that it is, unchanged, if it is one.
    #[serde(default)]
    pub library_kernel: Option<String>,
    /// For an accepted entry of a group, a text that equal programs share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// Whether it was refused for a fault in the simulator, and not in the program.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_own_fault: bool,
}

impl Finding {
    pub(super) fn of(submission: &Submission, secret_seed: u64) -> Self {
        let setup = submission.setup();
        let boards = match CATALOG.problem(&setup).and_then(|problem| Board::entered_by(&problem)) {
            Ok(boards) => boards,
            Err(cause) => return Self::refused(cause.into()),
        };
        let verdict = judge(CATALOG, SIMULATORS, &setup, &submission.program, secret_seed);
        let are_indices_right = verdict.are_indices_right == Some(true);
        let mut finding = Self::of_verdict(verdict);
        if let Some(cycles) = finding.cycles {
            let library_kernel = super::library_kernel(&boards[0].problem, &submission.program, cycles);
            finding.library_kernel = library_kernel.map(str::to_owned);
            let entered = boards.into_iter().filter(|board| !board.needs_indices || are_indices_right);
            finding.boards = entered.map(|board| board.id).collect();
        }
        finding
    }

    /// The score or the refusal that a verdict gives, on no board yet.
    pub(super) fn of_verdict(verdict: Verdict) -> Self {
        let Some(cycles) = verdict.score() else {
            let no_score = match verdict.unscored_reasons.first() {
                Some(reason) => format!("a run with {reason} has no score"),
                None => verdict.outcome.title().to_owned(),
            };
            let error = verdict.diagnostics.into_iter().find(Diagnostic::is_error);
            let error = error.unwrap_or_else(|| Diagnostic::error("no-score", no_score));
            return Self { is_own_fault: verdict.is_own_fault, ..Self::refused(error) };
        };
        Self {
            checker: CHECKER_VERSION,
            cycles: Some(cycles),
            inputs: verdict.inputs_passed,
            engines: verdict.engines,
            ..Self::default()
        }
    }

    pub(crate) fn refused(mut error: Diagnostic) -> Self {
        // These quote the program, so its author decides how long they are.
        for text in error.hint.iter_mut().chain([&mut error.message]) {
            text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
        }
        Self { checker: CHECKER_VERSION, refusal: Some(error.into()), ..Self::default() }
    }

    /// Tells the operator if it was refused for a fault in the simulator.
    pub fn log_own_fault(&self, entry: i64) {
        if let Some(refusal) = self.refusal.as_ref().filter(|_| self.is_own_fault) {
            let (code, cause) = (refusal.code.as_str(), refusal.message.as_str());
            tracing::error!(entry, code, cause, "a fault in cyclelab gave this entry an impossible score");
        }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a finding is plain data")
    }

    pub(crate) fn from_json(json: &str) -> sqlx::Result<Self> {
        serde_json::from_str(json).map_err(sqlx::Error::decode)
    }
}
