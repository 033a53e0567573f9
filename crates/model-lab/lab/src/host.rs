//! What the lab needs of whoever runs it, and how it times things by that clock.

/// What the lab borrows from the program that runs it: a clock, and a place to report progress.
pub trait Host {
    /// The time in seconds, from any start.
    fn now(&self) -> f64;

    /// Reports what the lab is doing now.
    fn tell(&self, _status: &str) {}
}

impl dyn Host + '_ {
    /// The mean time of a call, over at least `least` seconds.
    pub(crate) fn time<T, E>(&self, least: f64, mut call: impl FnMut() -> Result<T, E>) -> Result<f64, E> {
        // A browser's clock moves in steps of up to 1 ms. Starting and ending on a step takes out most of that.
        let before = self.now();
        let start = std::iter::repeat_with(|| self.now()).find(|&now| now > before).unwrap_or(before);
        let mut calls = 0.0;
        loop {
            call()?;
            calls += 1.0;
            let elapsed = self.now() - start;
            if elapsed >= least {
                return Ok(elapsed / calls);
            }
        }
    }

    /// The median of five rounds, or of three if they are slow.
    pub(crate) fn time_steadily<T, E>(&self, mut call: impl FnMut() -> Result<T, E>) -> Result<f64, E> {
        const ROUND: f64 = 0.02;
        let mut rounds = vec![self.time(ROUND, &mut call)?];
        for _ in 1..if rounds[0] > 0.1 { 3 } else { 5 } {
            rounds.push(self.time(ROUND, &mut call)?);
        }
        rounds.sort_by(f64::total_cmp);
        Ok(rounds[rounds.len() / 2])
    }
}
