//! The range of time on screen.

use std::ops::Range;

/// Zooming in stops with this many ticks on screen.
const FEWEST_TICKS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub start: f64,
    pub length: f64,
    /// The length of the whole trace.
    pub total: f64,
}

impl Viewport {
    pub fn whole(duration: u32) -> Self {
        let total = f64::from(duration).max(FEWEST_TICKS);
        Self { start: 0.0, length: total, total }
    }

    /// After a rerun: a view of everything stays so, and any other keeps its place.
    pub fn resized(self, duration: u32) -> Self {
        let whole = Self::whole(duration);
        if self.length >= self.total { whole } else { whole.showing(self.start, self.length) }
    }

    pub fn showing(self, start: f64, length: f64) -> Self {
        let length = length.clamp(FEWEST_TICKS, self.total);
        Self { start: start.clamp(0.0, self.total - length), length, ..self }
    }

    pub fn end(self) -> f64 {
        self.start + self.length
    }

    /// The time at a share of the width.
    pub fn time_at(self, share: f64) -> f64 {
        self.start + share * self.length
    }

    pub fn panned(self, share: f64) -> Self {
        self.showing(self.time_at(share), self.length)
    }

    pub fn centred(self, time: f64) -> Self {
        self.showing(time - self.length / 2.0, self.length)
    }

    /// Scales the length by `factor`, and keeps the time at `share` of the width where it is.
    pub fn zoomed(self, factor: f64, share: f64) -> Self {
        let length = (self.length * factor).clamp(FEWEST_TICKS, self.total);
        self.showing(self.time_at(share) - share * length, length)
    }

    /// Moves as little as it can for `range` to be on screen and a few pixels wide.
    pub fn revealing(self, range: &Range<u32>, pixels: f64) -> Self {
        let (start, end) = (f64::from(range.start), f64::from(range.end));
        if (end - start) / self.length * pixels < 4.0 {
            return self.showing(0.0, (end - start) * pixels / 28.0).centred(start.midpoint(end));
        }
        if start >= self.start && end <= self.end() { self } else { self.centred(start.midpoint(end)) }
    }

    /// Round times for a ruler, at least `least_pixels` apart. They are round in the unit that the ruler is
    /// written in, of which a tick is `tick_length`.
    pub fn ticks(self, pixels: f64, least_pixels: f64, tick_length: f64) -> impl Iterator<Item = f64> {
        let least = (self.length * least_pixels / pixels).max(1.0);
        let round = (0..14).flat_map(|power| [1, 2, 5].map(|digit| (digit * 10u64.pow(power)) as f64));
        let steps = round.map(|step| step / tick_length);
        let step = steps.into_iter().find(|&step| step >= least).unwrap_or(self.total);
        ((self.start / step).ceil() as u64..)
            .map(move |index| index as f64 * step)
            .take_while(move |&time| time <= self.end())
    }
}

#[cfg(test)]
mod tests {
    use super::Viewport;

    #[test]
    fn zooming_keeps_the_time_under_the_pointer_and_stays_inside_the_trace() {
        let zoomed = Viewport::whole(1000).zoomed(0.1, 0.25);
        assert_eq!((zoomed.time_at(0.25), zoomed.length), (250.0, 100.0));
        assert_eq!(zoomed.zoomed(1e9, 0.9), Viewport::whole(1000));
        assert_eq!(zoomed.zoomed(0.0, 0.5).length, 4.0);
        assert_eq!(zoomed.panned(99.0).end(), 1000.0);
    }

    #[test]
    fn a_rerun_keeps_the_place() {
        assert_eq!(Viewport::whole(1000).resized(2000), Viewport::whole(2000));
        assert_eq!(Viewport::whole(1000).showing(800.0, 100.0).resized(850).start, 750.0);
    }

    #[test]
    fn the_ruler_has_round_numbers() {
        let viewport = Viewport::whole(10_000).showing(130.0, 700.0);
        assert_eq!(Vec::from_iter(viewport.ticks(500.0, 100.0, 1.0)), [200.0, 400.0, 600.0, 800.0]);
        // At 1.6 GHz these are 100 ns apart.
        assert_eq!(Vec::from_iter(viewport.ticks(500.0, 100.0, 0.625)), [160.0, 320.0, 480.0, 640.0, 800.0]);
    }
}
