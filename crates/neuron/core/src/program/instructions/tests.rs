//! What the program form has room for, beyond the instructions that the NKI package gives today.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Evaluation, Instruction, Mapping, Operands, Timing, Unit};
use crate::arithmetic::Function;
use crate::program::rule::Broken;
use crate::{Engine, Program, Schedule, Target, check_schedule, execute, lint};

/// An instruction with two results: the lesser and the greater of each pair of elements.
#[derive(Debug, Deserialize)]
pub(crate) struct SortPair {}

impl Instruction for SortPair {
    fn source_count(&self) -> Result<usize, &'static str> {
        Ok(2)
    }

    fn unit(&self) -> Unit {
        Unit::Engine(Engine::Vector)
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(2.0)
    }

    fn mapping(&self, _: usize) -> Mapping {
        Mapping::Elementwise
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let results = [Function::Minimum, Function::Maximum].map(|function| {
            let [first, second] =
                [0, 1].map(|index| evaluation.storage.read(&evaluation.operands.sources[index]));
            first.combine(function, second)
        });
        for (index, values) in results.into_iter().enumerate() {
            evaluation.write(index, values);
        }
    }
}

/// Loads two inputs (tensors 0 and 1) into tiles 2 and 3, sorts them into 4 and 5, and stores those to 6 and 7.
fn sorting() -> Value {
    let site = |memory, role| json!({ "name": "t", "origin": 0, "memory": memory, "dtype": "float32", "shape": [1, 2], "role": role });
    let form = |op, operands| json!({ "op": op, "origin": 0, "dtype": "float32", "operands": vec![json!({ "shape": [1, 2], "strides": [2, 1] }); operands] });
    let result = |tensor| json!({ "tensor": tensor, "offset": 0, "shape": [1, 2], "strides": [2, 1] });
    json!({
        "tile_program": 1,
        "origins": [[["k.py", 1]]],
        "sites": [site("hbm", "input"), site("sbuf", "result"), site("hbm", "declared")],
        "tensors": [0, 0, 1, 1, 1, 1, 2, 2],
        "forms": [form("dma", 2), form("sort_pair", 4)],
        "results": [result(6), result(7)],
        "ops": [[0, 2, 0, 0, 0], [0, 3, 0, 1, 0], [1, 4, 0, 5, 0, 2, 0, 3, 0], [0, 7, 0, 5, 0], [0, 6, 0, 4, 0]],
    })
}

#[test]
fn an_instruction_can_have_several_results() {
    let program = Program::from_json("k.json", &sorting().to_string()).unwrap();
    let computed = execute(&program, vec![vec![1.0, 8.0], vec![5.0, 2.0]], &mut |_| {}).unwrap();
    assert_eq!(Vec::from_iter(computed.outputs.into_iter().map(|it| it.cells)), [[1.0, 2.0], [5.0, 8.0]]);
    assert_eq!(lint(&program), []);

    // The first store reads only the second result, and must wait for it.
    let schedule = Schedule::new(&program, Target::default()).unwrap();
    check_schedule(&program, &schedule).unwrap();
    assert!(schedule.steps[3].start >= schedule.steps[2].done);
}

#[test]
fn what_the_form_can_say_but_the_model_cannot_run_is_refused_by_name() {
    type Change = fn(&mut Value);
    let cases: [(Change, &str); 3] = [
        (|program| program["forms"][1]["core"] = json!(1), "running on a second core"),
        (
            |program| program["forms"][1]["operands"][2]["dtype"] = json!("int32"),
            "reading `t` as another type",
        ),
        (
            |program| {
                program["forms"][1]["operands"][2]["indexed_by"] = json!(4);
                let indices = json!({ "shape": [1, 1], "strides": [2, 1] });
                program["forms"][1]["operands"].as_array_mut().unwrap().push(indices);
                program["ops"][2].as_array_mut().unwrap().extend([json!(3), json!(0)]);
            },
            "an indirect address",
        ),
    ];
    for (change, what) in cases {
        let mut program = sorting();
        change(&mut program);
        let error = Program::from_json("k.json", &program.to_string()).err().unwrap();
        assert_eq!(
            (error.code.as_str(), error.message),
            ("unsupported", format!("{what} is not supported yet"))
        );
    }
}
