//! What there is to learn.

/// A subject that has a primer and drills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Bounding a kernel's time by its arithmetic and its memory traffic.
    Roofline,
    /// Telling whether a script's runtime makes sense, and why not.
    Diagnosis,
    /// The size of a model's weights and KV cache.
    Memory,
    /// The time of prefill and decode, and the best batch.
    Batching,
    /// What narrower number types save.
    Precision,
    /// Splitting a model over several chips.
    Parallelism,
    /// When compiling a model pays.
    Compiling,
    /// Judging the time of a real NeuronCore kernel.
    Kernels,
}

impl Topic {
    /// Every topic, in the order in which they are best learned.
    pub const ALL: [Self; 8] = [
        Self::Roofline,
        Self::Diagnosis,
        Self::Memory,
        Self::Batching,
        Self::Precision,
        Self::Parallelism,
        Self::Compiling,
        Self::Kernels,
    ];

    /// The topic's name in journals and links, which never changes.
    pub fn id(self) -> &'static str {
        ["roofline", "diagnosis", "memory", "batching", "precision", "parallelism", "compiling", "kernels"]
            [self as usize]
    }

    /// The topic's heading.
    pub fn title(self) -> &'static str {
        [
            "The roofline",
            "Does my runtime make sense?",
            "Memory and the KV cache",
            "Time and the best batch",
            "Downcasting and quantising",
            "Tensor parallelism",
            "Compiling",
            "Kernels",
        ][self as usize]
    }

    /// The topic with this id.
    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|topic| topic.id() == id)
    }
}
