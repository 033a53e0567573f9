//! Work against the clock: a mock interview, or two hours on one kernel.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Task;

use crate::dice::Dice;
use crate::{DrillId, Journal, JournalEvent, TEMPLATES, Topic};

/// How long a mock interview lasts.
pub const INTERVIEW_MINUTES: u32 = 60;
/// How long a sprint lasts. That is a session on one kernel, with no drills.
pub const SPRINT_MINUTES: u32 = 120;
/// The tasks that an interview may set: those on which half an hour is enough to get somewhere.
const INTERVIEW_TASKS: [&str; 8] = [
    "vliw-add",
    "conv-int",
    "trie-walk",
    "transpose",
    "cuda-reduce",
    "cuda-transpose",
    "cuda-softmax",
    "cuda-matmul",
];

/// A stretch of work against the clock: a mock interview, or a sprint on one kernel.
#[derive(Clone, PartialEq)]
pub struct Session {
    /// When the session began, in milliseconds since 1970.
    pub began: u64,
    /// When its time is up, in milliseconds since 1970.
    pub deadline: u64,
    /// The drills that it asks. A sprint has none.
    pub drills: Vec<DrillId>,
    /// The task whose kernel is worked on.
    pub task: &'static Task,
    /// When it ended, with the time and the cycles of each improvement. `None` until it has been ended.
    pub ending: Option<(u64, Vec<(u64, u64)>)>,
}

/// The event that begins a mock interview: two drills on runtimes, three on modelling from different topics,
/// and a kernel.
pub fn interview(seed: u32) -> JournalEvent {
    let dice = &mut Dice::new(seed);
    let third = dice.pick(&[Topic::Roofline, Topic::Precision, Topic::Parallelism, Topic::Compiling]);
    let rounds = [
        (Topic::Diagnosis, 1..=1),
        (Topic::Memory, 1..=2),
        (Topic::Diagnosis, 2..=3),
        (Topic::Batching, 2..=3),
        (third, 2..=3),
    ];
    let drills = rounds.map(|(topic, levels)| {
        let templates =
            Vec::from_iter(TEMPLATES.iter().filter(|it| it.topic == topic && levels.contains(&it.level)));
        DrillId::new(dice.pick(&templates), dice.below(1_000_000)).to_string()
    });
    let task = dice.pick(&INTERVIEW_TASKS).to_owned();
    JournalEvent::Began { drills: drills.into(), task, minutes: INTERVIEW_MINUTES }
}

/// The event that begins a sprint on `task`.
pub fn sprint(task: &Task) -> JournalEvent {
    JournalEvent::Began { drills: Vec::new(), task: task.id.to_owned(), minutes: SPRINT_MINUTES }
}

impl Session {
    /// Whether the session is a mock interview, and not a sprint.
    pub fn is_interview(&self) -> bool {
        !self.drills.is_empty()
    }

    /// Whether the session has neither ended nor run out of time by `now`.
    pub fn is_running(&self, now: u64) -> bool {
        self.ending.is_none() && now < self.deadline
    }

    /// The runs in the session's time that beat all before them, among `runs` and those that it has recorded.
    /// Each is a time and its cycles.
    pub fn improvements(&self, mut runs: Vec<(u64, u64)>) -> Vec<(u64, u64)> {
        let (end, known) = self.ending.clone().unwrap_or((self.deadline, Vec::new()));
        runs.extend(known);
        runs.sort_unstable();
        let mut best = u64::MAX;
        runs.retain(|&(at, score)| {
            let is_better = (self.began..=end).contains(&at) && score < best;
            best = if is_better { score } else { best };
            is_better
        });
        runs
    }
}

impl Journal {
    /// Every timed session, the latest first.
    pub fn sessions(&self) -> Vec<Session> {
        let mut sessions = Vec::<Session>::new();
        for entry in &self.0 {
            match &entry.event {
                JournalEvent::Began { drills, task, minutes } => {
                    sessions.extend(CATALOG.task(task).map(|task| Session {
                        began: entry.at,
                        deadline: entry.at.saturating_add(60_000 * u64::from(*minutes)),
                        drills: drills.iter().flat_map(|drill| drill.parse()).collect(),
                        task,
                        ending: None,
                    }));
                }
                JournalEvent::Ended { began, scores } => {
                    if let Some(session) = sessions.iter_mut().find(|session| session.began == *began) {
                        // Each tab knows only of its own runs, so each may add some.
                        let end = entry.at.clamp(session.began, session.deadline);
                        let at = session.ending.get_or_insert((end, Vec::new())).0;
                        session.ending = Some((at, session.improvements(scores.clone())));
                    }
                }
                _ => {}
            }
        }
        sessions.reverse();
        sessions
    }

    /// Whether a session has begun that has neither ended nor run out of time.
    pub fn has_running_session(&self, now: u64) -> bool {
        self.sessions().iter().any(|session| session.is_running(now))
    }

    /// For each topic of a session's drills, the right answers and the number of steps.
    pub fn report(&self, session: &Session) -> Vec<(Topic, usize, usize)> {
        let ended = session.ending.as_ref().map_or(session.deadline, |ending| ending.0);
        let in_time = Self(self.0.iter().filter(|entry| entry.at <= ended).cloned().collect());
        let score = |topic| {
            let drills = session.drills.iter().filter(|drill| drill.template.topic == topic);
            let marks = drills.map(|&drill| {
                (in_time.attempt(drill).map_or(0, |it| it.right()), drill.generate().steps.len())
            });
            marks.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(right, steps)| (topic, right, steps))
        };
        Topic::ALL.into_iter().filter_map(score).collect()
    }
}
