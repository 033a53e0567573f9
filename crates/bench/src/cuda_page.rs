//! How soon the page answers a keystroke in a CUDA kernel. `tests/bench/cuda.js` drives it.

use anyhow::{Context, Result};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Project, link};
use cyclelab_machine::{Kernel, Setup, Task};
use serde_json::{Value, json};

use crate::table::{Target, row};

/// A figure to measure: the median over some keystrokes in one kernel.
struct Case {
    title: String,
    link: String,
    keystrokes: u32,
    /// The step that is waited for: `timed` for the modelled time, or `checked` for the final verdict.
    step: &'static str,
    milliseconds: f64,
}

pub fn measure() -> Result<()> {
    let (add, matmul) = (CATALOG.task("cuda-vector-add")?, CATALOG.task("cuda-matmul")?);
    let mut cases = vec![Case {
        title: "CUDA: keystroke to verdict, the vector add's starter".to_owned(),
        link: link_to(add, &add.kernels[0], None)?,
        keystrokes: 15,
        step: "checked",
        milliseconds: 300.0,
    }];
    for kernel in matmul.kernels.first().into_iter().chain(matmul.kernels.last()) {
        let wanted = [
            ("the time of a 4,096", 4096, "timed", 2000.0),
            ("the checked values of a 256", 256, "checked", 3000.0),
        ];
        for (what, side, step, milliseconds) in wanted {
            let title = format!("… to {what}-square matmul, `{}`", kernel.name);
            cases.push(Case {
                title,
                link: link_to(matmul, kernel, Some(side))?,
                keystrokes: 3,
                step,
                milliseconds,
            });
        }
    }

    let links = Value::from_iter(cases.iter().map(|case| json!([case.link, case.keystrokes])));
    let figures: Value = crate::node::run("cuda.js", [links.to_string()])?;
    for (index, case) in cases.iter().enumerate() {
        let figure = figures[index][case.step].as_f64().context("the browser reported too few figures")?;
        row(&case.title, figure, " ms", Target::Under(case.milliseconds));
    }
    Ok(())
}

/// A link to a library kernel. With `side`, each of the task's sizes is set to that.
fn link_to(task: &Task, kernel: &Kernel, side: Option<u32>) -> Result<String> {
    let mut setup = Setup::new(task.id);
    for size in task.parameters.iter().filter(|parameter| parameter.choices.is_empty()) {
        task.set_parameter(&mut setup, size, side.map(|side| side.to_string()).unwrap_or_default());
    }
    Ok(link::encode(&Project::new(setup, vec![kernel.file()]))?)
}
