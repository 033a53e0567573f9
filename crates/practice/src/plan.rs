//! The plans and the checklist. Nothing in them is ticked by hand: each goal is met by doing it.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Setup, Task};
use cyclelab_source::words::grouped;

use self::Goal::{Drill, Interview, Kernel, Lab, NearFloor, Primer, Sprint};
use crate::Exercise::{Compare, Gelu, Open, Pass, Pipeline, Profile, Prune, Quantise, See};
use crate::Topic::{self, Batching, Compiling, Diagnosis, Kernels, Memory, Parallelism, Precision, Roofline};
use crate::{Exercise, Journal, TEMPLATES, Template};

/// One thing to do in a plan or the checklist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Read a topic's primer.
    Primer(Topic),
    /// Pass a drill of the template with this id.
    Drill(&'static str),
    /// Get a task, on its usual board, under so many cycles.
    Kernel(&'static str, u64),
    /// Get a task, on its usual board, within so many per cent of its floor, which follows the timing model.
    NearFloor(&'static str, u64),
    /// Solve an exercise of the model lab.
    Lab(Exercise),
    /// Sit a mock interview.
    Interview,
    /// Improve a kernel against the clock.
    Sprint,
}

/// A title, and its goals.
type Group = (&'static str, &'static [Goal]);

/// The shorter plan: a title and goals for each of seven days.
pub const ONE_WEEK: [Group; 7] = [
    (
        "The roofline",
        &[
            Primer(Roofline),
            Drill("ridge-point"),
            Drill("matmul-time"),
            Kernel("vliw-add", 2000),
            Lab(Open),
            Lab(See),
        ],
    ),
    (
        "Slow code",
        &[
            Primer(Diagnosis),
            Drill("activation-chain"),
            Drill("gpu-vector-add"),
            NearFloor("cuda-vector-add", 25),
            Drill("row-norms"),
            Drill("long-attention"),
            Lab(Profile),
        ],
    ),
    (
        "Memory",
        &[
            Primer(Memory),
            Drill("kv-cache"),
            Drill("memory-by-batch"),
            Primer(Kernels),
            Kernel("vliw-add", 530),
        ],
    ),
    (
        "Batching",
        &[
            Primer(Batching),
            Drill("one-sequence"),
            Drill("time-by-batch"),
            Drill("best-batch"),
            Lab(Gelu),
            Lab(Pass),
        ],
    ),
    (
        "Going faster",
        &[
            Primer(Precision),
            Drill("downcast-matmul"),
            Primer(Parallelism),
            Drill("tensor-parallel"),
            Primer(Compiling),
            Drill("break-even"),
            Lab(Quantise),
            Lab(Compare),
        ],
    ),
    (
        "Kernels",
        &[Drill("tile-vector-add"), NearFloor("cuda-reduce", 25), Kernel("trie-walk", 12_000), Sprint],
    ),
    ("A pipeline, and a rehearsal", &[Lab(Prune), Lab(Pipeline), Interview]),
];

/// The longer plan, which has every kind of drill: a title and goals for each of fourteen days.
pub const TWO_WEEKS: [Group; 14] = [
    (
        "The roofline",
        &[
            Primer(Roofline),
            Drill("ridge-point"),
            Drill("matmul-time"),
            Drill("convolution-time"),
            Lab(Open),
            Lab(See),
        ],
    ),
    ("A first kernel", &[Primer(Kernels), Kernel("vliw-add", 2000), Kernel("vliw-add", 530)]),
    (
        "Slow code",
        &[
            Primer(Diagnosis),
            Drill("activation-chain"),
            Drill("gpu-vector-add"),
            NearFloor("cuda-vector-add", 25),
            Drill("linear-layer"),
            Lab(Profile),
        ],
    ),
    (
        "Memory",
        &[
            Primer(Memory),
            Drill("weight-memory"),
            Drill("kv-cache"),
            Drill("parameter-count"),
            Drill("memory-by-batch"),
            Drill("window-cache"),
            NearFloor("cuda-transpose", 25),
        ],
    ),
    (
        "Prefill and decode",
        &[
            Primer(Batching),
            Drill("one-sequence"),
            Drill("prefill-time"),
            Drill("time-by-batch"),
            Drill("experts-used"),
            NearFloor("cuda-reduce", 25),
        ],
    ),
    ("The NeuronCore", &[Drill("tile-vector-add"), Kernel("vector-add", 200_000), Drill("tile-matmul")]),
    (
        "More slow code",
        &[Drill("clipped-features"), Drill("row-norms"), Drill("mlp-block"), Lab(Gelu), Lab(Pass)],
    ),
    (
        "Narrower types",
        &[
            Primer(Precision),
            Drill("quantised-weights"),
            Drill("downcast-matmul"),
            Drill("what-to-quantise"),
            Lab(Quantise),
            Lab(Prune),
        ],
    ),
    ("A harder kernel", &[Kernel("trie-walk", 12_000), Kernel("trie-walk", 3500)]),
    (
        "Several chips",
        &[
            Primer(Parallelism),
            Drill("column-and-row"),
            Drill("tensor-parallel"),
            Drill("expert-batch"),
            Drill("expert-parallel"),
        ],
    ),
    (
        "Compiling",
        &[
            Primer(Compiling),
            Drill("break-even"),
            Drill("launch-bound"),
            Drill("recompiling"),
            NearFloor("cuda-softmax", 25),
            Lab(Compare),
        ],
    ),
    (
        "The hard ones",
        &[
            Drill("best-batch"),
            Drill("attention-share"),
            Drill("latent-cache"),
            Drill("pairwise-distances"),
            Drill("long-attention"),
        ],
    ),
    ("Against the clock", &[NearFloor("cuda-matmul", 100), Sprint]),
    ("A pipeline, and a rehearsal", &[Lab(Pipeline), Interview]),
];

/// What a person should be able to say of themselves, each with the goals that show it.
pub const CHECKLIST: [Group; 16] = [
    (
        "I can bound a kernel's time, and say which resource sets it",
        &[Drill("ridge-point"), Drill("matmul-time")],
    ),
    (
        "I can tell whether a runtime makes sense, and why not",
        &[Drill("activation-chain"), Drill("row-norms"), Drill("long-attention")],
    ),
    ("I know what launches and copies cost on a GPU", &[Drill("gpu-vector-add")]),
    ("I can size a KV cache, and the largest batch", &[Drill("kv-cache"), Drill("memory-by-batch")]),
    ("I can give time by batch, and pick the best batch", &[Drill("time-by-batch"), Drill("best-batch")]),
    ("I know what downcasting and quantising buy", &[Drill("downcast-matmul"), Drill("what-to-quantise")]),
    (
        "I can split a layer over chips, and cost its communication",
        &[Drill("column-and-row"), Drill("tensor-parallel")],
    ),
    ("I can say when compiling pays", &[Drill("break-even")]),
    ("I can read a model's graph, and find its bottleneck", &[Lab(Open), Lab(See), Lab(Profile)]),
    ("I can write a pass, quantise and prune", &[Lab(Gelu), Lab(Pass), Lab(Quantise), Lab(Prune)]),
    ("I can design a pipeline that optimises models safely", &[Lab(Compare), Lab(Pipeline)]),
    ("I can vectorise and pipeline a loop", &[Kernel("vliw-add", 530)]),
    (
        "I can write CUDA kernels that keep memory busy",
        &[NearFloor("cuda-vector-add", 25), NearFloor("cuda-reduce", 25), NearFloor("cuda-transpose", 25)],
    ),
    ("I can tile a matmul in shared memory and registers", &[NearFloor("cuda-matmul", 100)]),
    ("I have worked on a kernel against the clock", &[Sprint]),
    ("I have sat a mock interview", &[Interview]),
];

impl Goal {
    /// The kind of drill to pass, if the goal is a drill.
    pub fn template(self) -> Option<&'static Template> {
        TEMPLATES.iter().find(|template| self == Drill(template.id))
    }

    /// The task to work on, if the goal is a kernel.
    pub fn task(self) -> Option<&'static Task> {
        if let Kernel(task, _) | NearFloor(task, _) = self { CATALOG.task(task).ok() } else { None }
    }

    /// The cycles that a kernel must get under, if it is a goal for a kernel.
    pub fn cycle_limit(self) -> Option<u64> {
        match self {
            Kernel(_, cycles) => Some(cycles),
            NearFloor(task, percent) => {
                Some(CATALOG.problem(&Setup::new(task)).ok()?.floor?.cycles * (100 + percent) / 100)
            }
            _ => None,
        }
    }

    /// The goal as a plan words it.
    pub fn title(self) -> String {
        let task_title = |id| self.task().map_or(id, |task| task.title);
        match self {
            Primer(topic) => format!("Read: {}", topic.title()),
            Drill(id) => format!("Drill: {}", self.template().map_or(id, |template| template.title)),
            Kernel(id, cycles) => format!("Kernel: {} under {} cycles", task_title(id), grouped(cycles)),
            NearFloor(id, percent) => {
                let margin = if percent == 100 { "twice".to_owned() } else { format!("{percent}% of") };
                format!("Kernel: {}, within {margin} its floor", task_title(id))
            }
            Lab(exercise) => format!("Model lab: {}", exercise.title()),
            Interview => "A mock interview".to_owned(),
            Sprint => "Two hours on a kernel".to_owned(),
        }
    }
}

impl Journal {
    /// Tells whether a goal is met. `best` gives a task's best score. A session counts only if something was done in it.
    pub fn goal_checker<Best: Fn(&Task) -> Option<u64>>(
        &self,
        best: Best,
    ) -> impl Fn(Goal) -> bool + use<Best> {
        let attempts = self.marked_attempts();
        let sessions = self.sessions();
        let read = Topic::ALL.map(|topic| self.has_read(topic));
        let solved = Exercise::ALL.map(|exercise| self.has_solved(exercise));
        move |goal| match goal {
            Lab(exercise) => solved[exercise as usize],
            Primer(topic) => read[topic as usize],
            Drill(id) => {
                attempts.iter().any(|attempt| attempt.drill.template.id == id && attempt.is_passed())
            }
            Kernel(..) | NearFloor(..) => {
                goal.task().and_then(&best).zip(goal.cycle_limit()).is_some_and(|(best, limit)| best < limit)
            }
            Interview => {
                let mut ended = sessions.iter().filter(|session| session.ending.is_some());
                ended.any(|sat| attempts.iter().any(|it| sat.drills.contains(&it.drill) && it.is_finished()))
            }
            Sprint => sessions.iter().any(|it| {
                !it.is_interview() && it.ending.as_ref().is_some_and(|(_, scores)| scores.len() > 1)
            }),
        }
    }
}
