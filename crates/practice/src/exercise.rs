//! The model lab's exercises, as plans and journals know them. The lab itself sets and marks them.

/// One of the model lab's exercises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exercise {
    /// Count the parameters and bytes of a model.
    Open,
    /// Read the FLOPs of a transformer's layer from its graph.
    See,
    /// Find a model's slowest operation, and what bounds it.
    Profile,
    /// Write a pass that replaces each ReLU with a GELU.
    Gelu,
    /// Write a pass that folds each batch norm into its convolution.
    Pass,
    /// Write a pass that stores weights as int8.
    Quantise,
    /// Write a pass that removes the weakest channels.
    Prune,
    /// Work out when optimising a graph pays.
    Compare,
    /// Chain steps to shrink a model, and design a platform for that.
    Pipeline,
}

impl Exercise {
    /// Every exercise, in the order in which they are set.
    pub const ALL: [Self; 9] = [
        Self::Open,
        Self::See,
        Self::Profile,
        Self::Gelu,
        Self::Pass,
        Self::Quantise,
        Self::Prune,
        Self::Compare,
        Self::Pipeline,
    ];

    /// The exercise's name in journals and links, which never changes.
    pub fn id(self) -> &'static str {
        ["open", "see", "profile", "gelu", "pass", "quantise", "prune", "compare", "pipeline"][self as usize]
    }

    /// The exercise's heading.
    pub fn title(self) -> &'static str {
        [
            "Open a model",
            "Read a graph",
            "Find the bottleneck",
            "Swap an activation",
            "Fold a batch norm",
            "Quantise the weights",
            "Prune the channels",
            "When optimising pays",
            "Build a pipeline",
        ][self as usize]
    }

    /// The exercise with this id.
    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|exercise| exercise.id() == id)
    }
}
