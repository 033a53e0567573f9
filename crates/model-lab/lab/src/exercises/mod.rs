//! The exercises. Every answer is worked out from a bundled model, and every goal is measured on it.

mod design;
mod goals;
mod questions;

use cyclelab_graph::Bindings;
use cyclelab_practice::Exercise;
pub use design::{DESIGN_QUESTION, Part, RUBRIC};
pub use goals::{Attempt, Goal, goals};
pub use questions::questions;

use crate::library::{Bundled, CNN, EXPORTED_CNN, TRANSFORMER};

/// A pass to start one's own from.
pub const EXAMPLE_PASS: &str = include_str!("../../exercises/example.py");

/// What an exercise gives the person to work from.
pub struct Sheet {
    /// What the person is to do. Text in backquotes is code.
    pub brief: &'static str,
    /// The model that the exercise is about.
    pub model: Bundled,
    batch: u32,
    /// The exercise's Python, if it asks for a pass to be written.
    pub code: Option<Code>,
}

/// The Python of an exercise in which a pass is written.
pub struct Code {
    /// The pass that the editor starts with.
    pub starter: &'static str,
    /// A pass that meets the exercise's goals.
    pub solution: &'static str,
    /// Another way to solve the exercise: a title that says which, and its Python.
    pub other: (&'static str, &'static str),
}

macro_rules! code {
    ($folder:literal, $other:literal, $title:literal) => {
        Some(Code {
            starter: include_str!(concat!("../../exercises/", $folder, "_starter.py")),
            solution: include_str!(concat!("../../exercises/", $folder, "_solution.py")),
            other: ($title, include_str!(concat!("../../exercises/", $folder, "_", $other, ".py"))),
        })
    };
}

impl Sheet {
    /// The sheet of an exercise.
    pub fn of(exercise: Exercise) -> Self {
        let usual = Self { brief: "", model: CNN, batch: 1, code: None };
        match exercise {
            Exercise::Open => Self {
                brief: "An exported model is a graph and its weights. Open the CNN, and answer from what the Graph tab shows.",
                ..usual
            },
            Exercise::See => Self {
                model: TRANSFORMER,
                batch: 32,
                brief: "Open the transformer and bind `batch` to 32. Its three layers are drawn as one box: open that, and then the first layer.",
                ..usual
            },
            Exercise::Profile => Self {
                batch: 256,
                brief: "Open the CNN, bind `batch` to 256, and look at its modelled times on an H100 in the Profile tab.",
                ..usual
            },
            Exercise::Gelu => Self {
                model: EXPORTED_CNN,
                code: code!("gelu", "transformer", "With fx.Transformer"),
                brief: "Write the pass that replaces each ReLU with a GELU. It is given what `torch.export.export(…).module()` gives, so the same file runs in PyTorch.",
                ..usual
            },
            Exercise::Pass => Self {
                model: EXPORTED_CNN,
                code: code!("pass", "torch", "On modules, in PyTorch alone"),
                brief: "Write the pass that folds each batch norm into the convolution before it. A batch norm is `(x - mean) * scale / sqrt(variance + epsilon) + bias` for each channel, so a filter and its bias can absorb it. The same file runs in PyTorch.",
                ..usual
            },
            Exercise::Quantise => Self {
                code: code!("quantise", "torch", "In PyTorch"),
                brief: "Store each convolution's weights as int8, with a scale for each filter, and a `DequantizeLinear` to turn them back.",
                ..usual
            },
            Exercise::Prune => Self {
                code: code!("prune", "torch", "In PyTorch"),
                brief: "Inside each residual block, remove the 30% of channels whose filters are weakest. Three things must shrink together: the first convolution's filters, its batch norm, and the second convolution's inputs.",
                ..usual
            },
            Exercise::Compare => Self {
                model: TRANSFORMER,
                brief: "An engine can run a graph as it is, or spend time optimising it first. These times were measured just now, on the transformer.",
                ..usual
            },
            Exercise::Pipeline => Self {
                brief: "Open the CNN, and chain steps in the Optimise tab until it meets both goals. Their order matters: an int8 layer can no longer be folded or pruned.",
                ..usual
            },
        }
    }

    /// The sizes of the model that the exercise's questions are about.
    pub fn bindings(&self) -> Bindings {
        Bindings::from([("batch".to_owned(), self.batch)])
    }
}
