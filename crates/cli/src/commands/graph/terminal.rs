//! The lab's clock, and its news as a line that rewrites itself.

use std::time::Instant;

use cyclelab_lab::Host;
use indicatif::{ProgressBar, ProgressFinish};

pub struct StatusLine {
    started: Instant,
    line: ProgressBar,
}

impl StatusLine {
    pub fn new() -> Self {
        // The lab makes an error of a panic in its engine, so that need not be told twice.
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|place| place.file().contains("rten-")) {
                usual(panic);
            }
        }));
        let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        Self { started: Instant::now(), line }
    }
}

impl Host for StatusLine {
    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn tell(&self, status: &str) {
        self.line.set_message(status.to_owned());
    }
}

/// Tells of a file of weights that could not be had, and goes on without it. The model then says that it is missing.
pub fn or_tell<T>(file: anyhow::Result<Option<T>>) -> Option<T> {
    file.inspect_err(|error| crate::output::tell(&format!("error: {error:#}"))).ok()?
}
