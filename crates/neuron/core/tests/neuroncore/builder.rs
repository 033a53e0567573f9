//! Writes a tile program's JSON.

use cyclelab_neuron::{Program, Schedule, Target, check_schedule};
use cyclelab_source::Diagnostic;
use serde_json::{Value, json};

use crate::TRN1;

#[derive(Clone)]
pub struct View {
    pub tensor: usize,
    pub offset: i64,
    pub shape: Vec<u32>,
    pub strides: Vec<i64>,
}

#[derive(Clone, Default)]
pub struct Builder {
    sites: Vec<Value>,
    forms: Vec<Value>,
    pub ops: Vec<Value>,
}

impl View {
    /// Other elements of the same tensor.
    pub fn pattern(&self, offset: i64, shape: &[u32], strides: &[i64]) -> Self {
        Self { tensor: self.tensor, offset, shape: shape.to_vec(), strides: strides.to_vec() }
    }

    pub fn columns(&self, first: u32, count: u32, step: u32) -> Self {
        self.pattern(self.offset + i64::from(first), &[self.shape[0], count], &[self.strides[0], step.into()])
    }

    pub fn rows(&self, first: u32, count: u32) -> Self {
        self.pattern(self.offset + i64::from(first) * self.strides[0], &[count, self.shape[1]], &self.strides)
    }
}

impl Builder {
    pub fn tensor(&mut self, memory: &str, dtype: &str, shape: [u32; 2]) -> View {
        let site = json!({ "name": "t", "origin": 0, "memory": memory, "dtype": dtype, "shape": shape, "role": "declared" });
        self.sites.push(site);
        let tensor = self.sites.len() - 1;
        View { tensor, offset: 0, shape: shape.into(), strides: vec![shape[1].into(), 1] }
    }

    pub fn direct(&mut self, memory: &str, dtype: &str, shape: [u32; 2], address: u32) -> View {
        let view = self.tensor(memory, dtype, shape);
        self.sites[view.tensor]["address"] = json!(address);
        view
    }

    /// `form` has the operation's own fields, and `operands` start with the target.
    pub fn op(&mut self, mut form: Value, operands: &[&View]) -> &mut Self {
        form["origin"] = json!(0);
        form["dtype"] = self.sites[operands[0].tensor]["dtype"].clone();
        form["operands"] =
            operands.iter().map(|it| json!({ "shape": it.shape, "strides": it.strides })).collect();
        if self.forms.last() != Some(&form) {
            self.forms.push(form);
        }
        let places = operands.iter().flat_map(|view| [view.tensor as i64, view.offset]);
        self.ops.push([self.forms.len() as i64 - 1].into_iter().chain(places).collect());
        self
    }

    /// The program ends by storing one number, as its result.
    pub fn json(&self) -> Value {
        let mut whole = self.clone();
        let out = whole.tensor("hbm", "float32", [1, 1]);
        whole.op(json!({ "op": "fill", "value": 0 }), &[&out]);
        json!({
            "tile_program": 1,
            "origins": [[]],
            "tensors": Vec::from_iter(0..whole.sites.len()),
            "sites": whole.sites,
            "forms": whole.forms,
            "ops": whole.ops,
            "results": [{ "tensor": out.tensor, "offset": 0, "shape": [1], "strides": [1] }],
        })
    }

    pub fn build(&self) -> Result<Program, Box<Diagnostic>> {
        Program::from_json("k.json", &self.json().to_string())
    }

    /// The code of the error that refuses it on trn1, if one does.
    pub fn refusal(&self) -> Option<String> {
        match self.build() {
            Ok(program) => Schedule::new(&program, TRN1).err().map(|error| error.code),
            Err(error) => Some(error.code),
        }
    }

    /// The modelled time, from a schedule that has passed its check.
    pub fn nanoseconds(&self, target: Target) -> f64 {
        let program = self.build().unwrap();
        let schedule = Schedule::new(&program, target).unwrap();
        check_schedule(&program, &schedule).unwrap();
        schedule.nanoseconds
    }
}
