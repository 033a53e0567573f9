//! What there is to learn.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Roofline,
    Diagnosis,
    Memory,
    Batching,
    Precision,
    Parallelism,
    Compiling,
    Kernels,
}

impl Topic {
    /// In the order that they are best learned in.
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

    /// Journals and links store it.
    pub fn id(self) -> &'static str {
        ["roofline", "diagnosis", "memory", "batching", "precision", "parallelism", "compiling", "kernels"]
            [self as usize]
    }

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

    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|topic| topic.id() == id)
    }
}
