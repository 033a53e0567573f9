//! The design question that ends the last exercise, and its rubric.

/// The open question that ends the last exercise.
pub const DESIGN_QUESTION: &str = "Design this lab as a platform for thousands of models from many teams. Cover ingestion, passes, validation, the registry, serving, monitoring and rollback.";

/// One subject that an answer to [`DESIGN_QUESTION`] should cover.
pub struct Part {
    /// The subject's heading.
    pub title: &'static str,
    /// An answer that has none of these has surely left the part out.
    stems: &'static [&'static str],
    /// What a strong answer says of the subject. Text in backquotes is code.
    pub strong_answer: &'static str,
}

/// The subjects that an answer to [`DESIGN_QUESTION`] is held to, in order.
pub const RUBRIC: [Part; 7] = [
    Part {
        title: "Ingestion",
        stems: &["ingest", "upload", "import", "export"],
        strong_answer: "One graph format, with declared dynamic dimensions and sample data. Files are untrusted: parse them in a sandbox, and refuse unsupported operators by name, at once.",
    },
    Part {
        title: "Passes",
        stems: &["pass", "quanti", "prun", "fus"],
        strong_answer: "Versioned, deterministic steps in a recipe for each target chip. They run as queued jobs, cached by the hash of the model and the recipe, so that a fix to one pass reruns only what it touches.",
    },
    Part {
        title: "Validation",
        stems: &["validat", "gate", "accuracy", "toleran"],
        strong_answer: "A numerical check for passes that keep the function, and the owner's metric on held-out data for those that do not, by slice as well as overall. Speed is measured on the real chip, since int8 may be slower.",
    },
    Part {
        title: "Registry",
        stems: &["registry", "version", "lineage"],
        strong_answer: "Immutable artefacts, each with its parent, recipe, data, figures and runtime version. Names such as `production` are pointers to them.",
    },
    Part {
        title: "Serving",
        stems: &["serv", "deploy", "batching"],
        strong_answer: "Batching under a latency limit. Prepared graphs are cached for a few shapes; busy models stay warm and the long tail shares chips, loading on demand.",
    },
    Part {
        title: "Monitoring",
        stems: &["monitor", "alert", "drift", "metric"],
        strong_answer: "Tail latency, errors and cost for each version. Inputs are watched for drift out of the calibrated range, and a sample of traffic is compared with the float model.",
    },
    Part {
        title: "Rollback",
        stems: &["rollback", "roll back", "rolled back", "revert", "canary"],
        strong_answer: "Shadow, then canary, then all traffic, with thresholds that roll back by themselves. That only moves a pointer, and the last version stays loaded. A bad pass can be traced to every model that it touched.",
    },
];

impl Part {
    /// Whether `answer` has any of this subject's words. It cannot judge what is said with them.
    pub fn is_mentioned_in(&self, answer: &str) -> bool {
        let answer = answer.to_lowercase();
        self.stems.iter().any(|stem| answer.contains(stem))
    }
}
