//! People's own tasks on the VLIW core. Memory holds a header with each array's address, then the inputs, and then
//! room for the outputs.

use cyclelab_machine::{OwnTask, OwnTaskSupport, Problem};
use cyclelab_source::File;
use cyclelab_trace::Area;
use cyclelab_vliw_analysis::{Reference, Stage};

use crate::Instance;

pub(crate) static SUPPORT: OwnTaskSupport = OwnTaskSupport {
    machine_word: "vliw",
    driver: "cyclelab_vliw_driver.task",
    parameters: &[],
    template: include_str!("task.py.in"),
    starter,
};

/// The header, and then each of the task's arrays.
pub(crate) fn layout(own: &OwnTask) -> Vec<Area> {
    let mut areas = vec![Area { name: "header".to_owned(), start: 0, words: own.arrays().count() as u32 }];
    for array in own.arrays() {
        let start = areas[areas.len() - 1].addresses().end;
        areas.push(Area { name: array.name.clone(), start, words: array.value_count() as u32 });
    }
    areas
}

/// A constant for each array's address, in capitals. A built-in task has none.
pub(crate) fn addresses(problem: &Problem) -> Vec<(String, u32)> {
    let areas = problem.own_task().map(layout).unwrap_or_default();
    areas.into_iter().skip(1).map(|area| (area.name.to_uppercase(), area.start)).collect()
}

/// Case number `index`. Until the task's cases have been read, every array is zeros.
pub(crate) fn instance(problem: &Problem, own: &OwnTask, index: u32) -> Instance {
    // An own task tells nothing of the steps between its inputs and its outputs.
    const STAGES: &[Stage] = &[Stage::plain("result")];
    let layout = layout(own);
    let end = layout[layout.len() - 1].addresses().end;
    let start = layout.get(layout.len() - own.outputs.len()).map_or(end, |first| first.start);
    let mut memory = Vec::from_iter(layout[1..].iter().map(|area| area.start));
    memory.extend(problem.cases.iter().flat_map(|cases| cases.get(index)).flatten());
    memory.resize(end as usize, 0);
    let outputs = memory.split_off(start as usize);
    let reference = Reference::of_outputs("word", STAGES, start, outputs);
    let values = Area { name: "outputs".to_owned(), start, words: end - start };
    Instance { values, ..Instance::ending_with_outputs(&[], memory, &layout, reference) }
}

fn starter(own: &OwnTask) -> File {
    let about = |(index, area): (usize, Area)| {
        let (constant, verb) =
            (area.name.to_uppercase(), if index < own.inputs.len() { "Read" } else { "Write" });
        format!("# {verb} {} words of `{}`, from the address {constant}.\n", area.words, area.name)
    };
    let comments = String::from_iter(layout(own).into_iter().skip(1).enumerate().map(about));
    File::from_text("kernel.vliw", comments + "\nflow halt\n")
}
