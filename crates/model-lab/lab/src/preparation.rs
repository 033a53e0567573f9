//! Running a graph as it was loaded, against letting the engine optimise it first.

use cyclelab_graph::Model;
use cyclelab_plot::{Mark, Plot, spaced};
use cyclelab_roofline::plots::{counts, times};
use cyclelab_roofline::{Term, Unit, break_even};
use serde::{Deserialize, Serialize};

use crate::Lab;
use crate::engine::{Engine, Mode};

/// The measured times of one way of running a graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The seconds that the engine takes to load the graph.
    pub preparation: f64,
    /// The seconds that one run then takes.
    pub run: f64,
}

/// The times of a graph that is run as it was loaded, and of the same graph optimised first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The times with each node run as it stands.
    pub as_loaded: Timing,
    /// The times once the engine has folded constants, fused nodes and packed weights.
    pub optimised: Timing,
}

impl Lab {
    /// Times the preparation and a run of `model`, both as it is loaded and optimised.
    pub fn compare(&self, model: &Model) -> Result<Comparison, String> {
        self.rehearse(model)?;
        let file = crate::dialect::file(model);
        let timing = |mode, status: &str| {
            self.host.tell(status);
            let preparation = self.host.time_steadily(|| Engine::load(model, file.clone(), mode))?;
            let engine = Engine::load(model, file.clone(), mode)?;
            self.run_timed(&engine)?;
            Ok::<_, String>(Timing { preparation, run: self.host.time_steadily(|| self.run_timed(&engine))? })
        };
        Ok(Comparison {
            as_loaded: timing(Mode::AsLoaded, "Timing it as loaded")?,
            optimised: timing(Mode::Optimised, "Timing it optimised")?,
        })
    }
}

impl Comparison {
    /// Each of the two timings, with its title.
    pub fn rows(&self) -> [(&'static str, Timing); 2] {
        [("As loaded", self.as_loaded), ("Optimised", self.optimised)]
    }

    /// How many runs repay the longer preparation. `None` if the optimised graph runs no faster.
    pub fn break_even(&self) -> Option<Term> {
        let given = |symbol, name, seconds| Term::given(symbol, name, seconds, Unit::Seconds);
        let extra = given("p_opt", "preparation, optimised", self.optimised.preparation)
            - given("p", "preparation, as loaded", self.as_loaded.preparation);
        break_even(
            &extra.max(0.0),
            &given("t", "a run, as loaded", self.as_loaded.run),
            &given("t_opt", "a run, optimised", self.optimised.run),
        )
    }

    /// A sentence on whether optimising pays, and when.
    pub fn conclusion(&self) -> String {
        match self.break_even() {
            Some(runs) if runs.value <= 1.0 => "Optimising pays from the first run.".to_owned(),
            Some(runs) => format!("Optimising pays after {} runs.", runs.text()),
            None => "Optimising never pays here: the optimised graph ran no faster.".to_owned(),
        }
    }

    /// The total time of each way against the number of runs, with the break-even marked.
    pub fn plot(&self) -> Plot {
        let break_even = self.break_even().map(|runs| runs.value.max(1.0));
        let series = |(label, timing): (&str, Timing)| Mark::Series {
            points: spaced(1.0, 30.0 * break_even.unwrap_or(30.0), 40)
                .map(|runs| (runs, timing.preparation + runs * timing.run))
                .collect(),
            label: label.to_owned(),
        };
        let mut marks = Vec::from(self.rows().map(series));
        marks.extend(break_even.map(|runs| Mark::rule(runs, "break-even".to_owned())));
        Plot::fitted("Preparation and all runs, against the number of runs", marks, counts, times)
    }
}
