//! The lab's clock, and its news as a line that rewrites itself.

use std::time::Instant;

use cyclelab_lab::Host;
use indicatif::{ProgressBar, ProgressFinish};

pub struct Terminal {
    started: Instant,
    line: ProgressBar,
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            line: ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear),
        }
    }
}

impl Host for Terminal {
    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn tell(&self, status: &str) {
        self.line.set_message(status.to_owned());
    }
}
