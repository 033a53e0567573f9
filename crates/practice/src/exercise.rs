//! The model lab's exercises, as plans and journals know them. The lab itself sets and marks them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exercise {
    Open,
    See,
    Profile,
    Gelu,
    Pass,
    Quantise,
    Prune,
    Compare,
    Pipeline,
}

impl Exercise {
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

    /// Journals and links store it.
    pub fn id(self) -> &'static str {
        ["open", "see", "profile", "gelu", "pass", "quantise", "prune", "compare", "pipeline"][self as usize]
    }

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

    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|exercise| exercise.id() == id)
    }
}
