//! The roofline, and throughput, latency and memory against the batch.

use cyclelab_plot::{Mark, Plot, Point, Scale, spaced};

use crate::{Cost, Roof, Scenario, Serving, Symbols, Term, Unit};

const SAMPLES: u32 = 40;

/// A logarithmic scale for counts, whose ticks write millions as `M` and billions as `B`.
pub fn counts(values: Vec<f64>) -> Scale {
    Scale::log(values, |value| match value {
        1e9.. => Unit::Count.text(value / 1e9) + "B",
        1e6.. => Unit::Count.text(value / 1e6) + "M",
        _ => Unit::Count.text(value),
    })
}

/// A linear scale for counts, which starts at 0.
pub fn counts_from_zero(values: Vec<f64>) -> Scale {
    Scale::from_zero(values, |value| Unit::Count.text(value))
}

/// A logarithmic scale for times in seconds.
pub fn times(values: Vec<f64>) -> Scale {
    Scale::log(values, |value| Unit::Seconds.text(value))
}

/// Plots `roof` with a dot on it for each kernel. Each kernel has a label to draw, a name for its tooltip,
/// and its cost. One with no arithmetic is left out.
pub fn roofline(roof: &Roof, kernels: &[(String, &str, &Cost)]) -> Plot {
    let (ridge, kernels) = (roof.ridge().value, || kernels.iter().filter(|it| it.2.flops.value > 0.0));
    let under = |intensity: f64| (intensity, roof.peak.value.min(intensity * roof.bandwidth.value) / 1e12);
    let intensities = || kernels().map(|it| it.2.intensity.value);
    let (least, most) =
        (intensities().fold(ridge / 8.0, f64::min) / 2.0, intensities().fold(ridge * 4.0, f64::max) * 2.0);
    let mut marks = vec![
        Mark::rule(ridge, format!("ridge {}", Unit::Count.text(ridge))),
        Mark::Line([least, ridge, most].map(under).into()),
    ];
    marks.extend(kernels().map(|(label, name, cost)| Mark::Dot {
        at: under(cost.intensity.value),
        label: label.clone(),
        title: format!("{name}: {}, {}-bound", cost.intensity.text(), cost.bound()),
    }));
    Plot::fitted("Roofline: TFLOP/s against FLOP/byte", marks, counts, |mut values| {
        // Room for the labels above the roof.
        values.push(roof.peak.value / 1e12 * 2.0);
        counts(values)
    })
}

/// A scenario worked out at batches from 1 to well past those that matter, for plotting against the batch.
pub struct Sweep {
    scenario: Scenario,
    here: Serving,
    samples: Vec<(f64, Serving)>,
}

impl Sweep {
    /// Works a valid scenario out at 40 batches, evenly spaced on a logarithmic scale and so not all whole.
    pub fn new(scenario: &Scenario) -> Self {
        let mut symbols = Symbols::bare(scenario);
        let here = Serving::new(&symbols);
        let reach = (2.0 * here.largest_batch.value.min(8.0 * here.saturating_batch.value))
            .max(2.0 * here.saturating_batch.value);
        let samples = spaced(1.0, reach.max(scenario.batch.into()).max(16.0), SAMPLES).map(|batch| {
            symbols.batch = batch.into();
            (batch, Serving::new(&symbols))
        });
        Self { scenario: scenario.clone(), samples: samples.collect(), here }
    }

    /// The batch and the value of `figure` at each sample, in ascending order of batch.
    pub fn points(&self, figure: fn(&Serving) -> &Term) -> Vec<Point> {
        self.samples.iter().map(|(batch, serving)| (*batch, figure(serving).value)).collect()
    }

    /// The marks for plotting `figure`: its line, a dot at the scenario's own batch, and a labelled rule at
    /// `batch` if that lies within the sweep.
    fn marks(&self, figure: fn(&Serving) -> &Term, unit: Unit, (label, batch): (&str, &Term)) -> Vec<Mark> {
        let value = figure(&self.here).value;
        let own_batch = self.scenario.batch;
        let here = Mark::dot((own_batch.into(), value), format!("batch {own_batch}: {}", unit.text(value)));
        let is_inside = (1.0..=self.samples[self.samples.len() - 1].0).contains(&batch.value);
        let rule = is_inside.then(|| Mark::rule(batch.value, format!("{label} {}", batch.text())));
        rule.into_iter().chain([Mark::Line(self.points(figure)), here]).collect()
    }

    /// Plots tokens a second against the batch, and marks the best batch.
    pub fn throughput(&self) -> Plot {
        let marks = self.marks(|it| &it.throughput, Unit::TokensPerSecond, ("best", &self.here.best_batch));
        Plot::fitted("Modelled tokens a second, against batch", marks, counts, counts_from_zero)
    }

    /// Plots a step's time against the batch, and marks the latency limit and the largest batch within it.
    pub fn latency(&self) -> Plot {
        let mut marks =
            self.marks(|it| &it.step, Unit::Seconds, ("within it:", &self.here.batch_within_limit));
        marks.push(Mark::level(self.scenario.latency_limit, "limit".to_owned()));
        Plot::fitted("Modelled step, against batch", marks, counts, times)
    }

    /// Plots the memory used on each chip against the batch, and marks the chip's size and the largest batch
    /// that fits.
    pub fn memory(&self) -> Plot {
        let mut marks =
            self.marks(|it| &it.bytes_on_a_chip, Unit::Bytes, ("fits:", &self.here.largest_batch));
        marks.push(Mark::level(self.scenario.chip.memory, "the chip".to_owned()));
        Plot::fitted("Memory on each chip, against batch", marks, counts, |values| {
            Scale::log(values, |it| Unit::Bytes.text(it))
        })
    }
}
