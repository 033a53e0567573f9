//! How each topic stands, and which drill should come next.

use std::collections::BTreeMap;

use crate::dice::Dice;
use crate::{DrillId, Journal, JournalEvent, TEMPLATES, Template, Topic};

const MINUTE: u64 = 60_000;
const DAY: u64 = 24 * 60 * MINUTE;
/// How long a topic rests, by how many of its drills have been passed in a row.
const RESTS: [u64; 5] = [5 * MINUTE, DAY, 3 * DAY, 7 * DAY, 14 * DAY];
/// A topic's share of right answers is over this many drills.
const RECENT: usize = 5;

/// A person's work on one drill. Only the first answer to a step counts.
#[derive(Clone, PartialEq)]
pub struct Attempt {
    /// The drill that was worked on.
    pub drill: DrillId,
    /// For each step that has been answered: what was typed, and whether it was right.
    pub answers: BTreeMap<usize, (String, bool)>,
    /// How many steps the drill has.
    pub steps: usize,
    last_at: u64,
}

/// How a person stands in one topic.
pub struct Standing {
    /// The topic.
    pub topic: Topic,
    /// How many of the topic's drills the person has finished.
    pub finished: usize,
    /// How many of the latest of those were passed in a row.
    pub streak: usize,
    /// The right answers, and all the answers, of the last few finished drills.
    pub recent: (usize, usize),
    /// When the topic should next be practised, in milliseconds since 1970. `None` if it has not been tried.
    pub due_at: Option<u64>,
}

impl Attempt {
    /// How many steps were answered rightly.
    pub fn right(&self) -> usize {
        self.answers.values().filter(|answer| answer.1).count()
    }

    /// Whether every step has been answered.
    pub fn is_finished(&self) -> bool {
        self.answers.len() >= self.steps
    }

    /// Whether the drill is finished, with at least three quarters of its steps right.
    pub fn is_passed(&self) -> bool {
        self.is_finished() && self.right() as f64 >= 0.75 * self.steps as f64
    }
}

impl Journal {
    /// The work on each drill that has an answer, in the order in which they were last worked on.
    pub fn attempts(&self) -> Vec<Attempt> {
        let mut attempts = BTreeMap::new();
        for entry in &self.0 {
            let JournalEvent::Answered { drill: id, step, steps, typed, is_right } = &entry.event else {
                continue;
            };
            let Ok(drill) = id.parse() else { continue };
            let unanswered = Attempt { drill, answers: BTreeMap::new(), steps: *steps, last_at: 0 };
            let attempt = attempts.entry(id).or_insert(unanswered);
            attempt.answers.entry(*step).or_insert((typed.clone(), *is_right));
            attempt.last_at = entry.at;
        }
        let mut attempts = Vec::from_iter(attempts.into_values());
        attempts.sort_by_key(|attempt| attempt.last_at);
        attempts
    }

    /// Without those of an interview that is still going on, whose marks must not show yet.
    pub(crate) fn marked_attempts(&self) -> Vec<Attempt> {
        let (mut attempts, sessions) = (self.attempts(), self.sessions());
        attempts.retain(|attempt| {
            sessions.iter().all(|it| it.ending.is_some() || !it.drills.contains(&attempt.drill))
        });
        attempts
    }

    /// The work on one drill, if any of its steps has been answered.
    pub fn attempt(&self, drill: DrillId) -> Option<Attempt> {
        self.attempts().into_iter().find(|attempt| attempt.drill == drill)
    }

    /// How the person stands in each topic, in the order of [`Topic::ALL`].
    pub fn standings(&self) -> [Standing; 8] {
        let attempts = self.marked_attempts();
        Topic::ALL.map(|topic| {
            let latest_first = Vec::from_iter(
                attempts.iter().rev().filter(|it| it.drill.template.topic == topic && it.is_finished()),
            );
            let streak = latest_first.iter().take_while(|attempt| attempt.is_passed()).count();
            let recent = latest_first.iter().take(RECENT);
            let recent = recent.fold((0, 0), |(right, all), it| (right + it.right(), all + it.answers.len()));
            let rest = RESTS[streak.min(RESTS.len() - 1)];
            let due_at = latest_first.first().map(|last| last.last_at.saturating_add(rest));
            Standing { topic, finished: latest_first.len(), streak, recent, due_at }
        })
    }

    /// The topic to practise next: the first that has not been tried, or else the one that is due first.
    pub fn next_topic(&self) -> Topic {
        let first_due = self.standings().into_iter().min_by_key(|standing| standing.due_at);
        first_due.map_or(Topic::Roofline, |standing| standing.topic)
    }

    /// The drill to do next in a topic: one of the easiest kind that has not been passed, or else of any kind.
    pub fn next_drill(&self, topic: Topic, seed: u32) -> DrillId {
        let attempts = self.attempts();
        let templates = Vec::from_iter(TEMPLATES.iter().filter(|template| template.topic == topic));
        let is_passed =
            |template: &Template| attempts.iter().any(|it| it.drill.template == template && it.is_passed());
        let unpassed = templates.iter().copied().find(|template| !is_passed(template));
        DrillId::new(unpassed.unwrap_or_else(|| Dice::new(seed).pick(&templates)), seed)
    }
}
