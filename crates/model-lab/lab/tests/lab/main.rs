//! The lab on its bundled models. `test_against_onnx.py` holds what it writes to other runtimes.

mod damage;
mod exercises;
mod exported;
mod operators;
mod reading;

use std::cell::Cell;
use std::rc::Rc;

use cyclelab_graph::{Bindings, Model};
use cyclelab_lab::library::Bundled;
use cyclelab_lab::{Data, Host, Lab, read_model};

/// Each look at it takes 20 ms, so that nothing is repeated and every time is the same.
#[derive(Default)]
struct FakeClock(Cell<f64>);

impl Host for FakeClock {
    fn now(&self) -> f64 {
        self.0.replace(self.0.get() + 0.021)
    }
}

fn open(model: Bundled) -> Model {
    read_model(model.id, model.bytes().into(), |_| None).unwrap()
}

fn lab(model: &Model) -> Result<Lab, String> {
    lab_with(model, &Bindings::new(), None)
}

fn lab_with(model: &Model, bindings: &Bindings, data: Option<Data>) -> Result<Lab, String> {
    Lab::new(Rc::new(FakeClock::default()), model.clone(), bindings, data)
}
