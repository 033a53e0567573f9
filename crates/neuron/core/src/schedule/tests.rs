//! Seeded random programs, and a checker that shares nothing with the scheduler: it plays a finished
//! schedule on physical memory, in order of time, and sees that every read gets what program order says.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::{Queue, Residency, Schedule, Step};
use crate::program::{Memory, Program};
use crate::{Descriptors, Target, check_schedule};

/// Tiles are up to this many units wide, so that a few of them overflow SBUF.
const UNIT: u32 = 128;
const WIDEST: u32 = 100;

fn random_program(seed: u64) -> Program {
    let mut random = fastrand::Rng::with_seed(seed);
    let site = |memory, width: u32, role| json!({ "name": "t", "origin": 0, "memory": memory, "dtype": "float32", "shape": [128, width * UNIT], "role": role });
    let mut widths = vec![WIDEST, WIDEST, 4];
    let mut sites =
        vec![site("hbm", WIDEST, "input"), site("hbm", WIDEST, "declared"), site("psum", 4, "zeroed")];
    for _ in 0..4 {
        widths.push(random.u32(4..=WIDEST));
        sites.push(site("sbuf", widths[widths.len() - 1], "declared"));
    }
    let (mut tensors, mut forms, mut ops) = (vec![0, 1], Vec::new(), Vec::new());
    let (mut tiles, mut sums) = ([0; 9], [0; 3]);
    for index in 0..160 {
        // Now and then a variable gets a new tile.
        for (slot, tile) in
            tiles.iter_mut().chain(&mut sums).enumerate().filter(|_| index == 0 || random.u32(..40) == 0)
        {
            *tile = tensors.len();
            tensors.push(if slot < 9 { 3 + slot % 4 } else { 2 });
        }
        let [a, b, c] = [(); 3].map(|()| tiles[random.usize(..tiles.len())]);
        let sum = sums[random.usize(..sums.len())];
        let (operation, operands): (Value, Vec<usize>) = match if index == 159 { 2 } else { random.u32(..7) }
        {
            0 | 1 => (json!({ "op": "dma" }), vec![a, random.usize(..2)]),
            2 => (json!({ "op": "dma" }), vec![1, a]),
            3 => (json!({ "op": "tensor_tensor", "function": "add" }), vec![a, b, c]),
            4 => (json!({ "op": "copy" }), vec![a, b]),
            5 => (json!({ "op": "copy" }), vec![a, sum]),
            _ => (json!({ "op": "matmul", "accumulates": random.bool() }), vec![sum, b, c]),
        };
        let narrowest = operands.iter().map(|&tensor| widths[tensors[tensor]]).min().unwrap();
        let units = if random.bool() { narrowest } else { random.u32(1..=narrowest) };
        let (mut form, mut op, mut patterns) = (operation, vec![index], Vec::new());
        for (at, &tensor) in operands.iter().enumerate() {
            let (whole, units) =
                (widths[tensors[tensor]], if form["op"] == "matmul" && at == 1 { 1 } else { units });
            let stride = if 2 * units <= whole && random.bool() { 2 } else { 1 };
            patterns.push(json!({ "shape": [128, units * UNIT], "strides": [whole * UNIT, stride] }));
            op.extend([tensor as u32, random.u32(..=whole - stride * units) * UNIT + random.u32(..stride)]);
        }
        (form["origin"], form["dtype"], form["operands"]) = (json!(0), json!("float32"), json!(patterns));
        forms.push(form);
        ops.push(op);
    }
    let results = json!([{ "tensor": 1, "offset": 0, "shape": [128], "strides": [1] }]);
    let text = json!({ "tile_program": 1, "origins": [[]], "sites": sites, "tensors": tensors, "forms": forms, "results": results, "ops": ops });
    Program::from_json("random", &text.to_string()).unwrap()
}

/// An element of a partition, as its tensor and its index.
type Element = (u32, u32);
/// A word of a partition, as its memory (SBUF, PSUM, a tensor in HBM or a tile's spill) and its index there.
type Word = (u32, u32);

fn word(program: &Program, residency: Option<&Residency>, (tensor, index): Element) -> Word {
    let Some(residency) = residency else { return (2 + tensor, index) };
    let mut rest = 4 * index;
    let holds_it =
        |extent: &&Range<u32>| rest.checked_sub(extent.len() as u32).map(|left| rest = left).is_none();
    let extent = residency.extents.iter().find(holds_it);
    (u32::from(program.site(tensor).memory == Memory::Psum), (extent.unwrap().start + rest) / 4)
}

fn check(program: &Program, schedule: &Schedule) {
    // What each step reads and writes: words, with the element and the writing op that each should hold.
    let mut writers = HashMap::<Element, u32>::new();
    let mut events = Vec::new();
    for (id, step) in schedule.steps.iter().enumerate() {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        if let Some(residency) = schedule.spilled(step) {
            for element in
                (0..program.site(residency.tensor).width).step_by(63).map(|index| (residency.tensor, index))
            {
                let (mut from, mut to) =
                    ((1 << 20 | residency.life, element.1), word(program, Some(residency), element));
                if step.cost.queue == Queue::Saves {
                    std::mem::swap(&mut from, &mut to);
                }
                reads.extend(writers.get(&element).map(|&writer| (from, (element, writer))));
                writes.push((to, (element, writers.get(&element).copied().unwrap_or(u32::MAX))));
            }
        }
        for view in program.uses(step.op).filter(|_| step.spill.is_none()) {
            let residency = schedule.residency_of(&view);
            let indices =
                (0..view.pattern.shape[1]).map(|at| view.offset as u32 + at * view.pattern.strides[1] as u32);
            for element in indices.filter(|index| index % 63 == 0).map(|index| (view.tensor, index)) {
                let word = word(program, residency, element);
                let writer = writers.get(&element).filter(|_| view.is_read);
                reads.extend(writer.map(|&writer| (word, (element, writer))));
                if view.is_written {
                    writers.insert(element, step.op);
                    writes.push((word, (element, step.op)));
                }
            }
        }
        events.push((step.work.start, id, false, reads.clone(), Vec::new()));
        events.push((step.work.end, id, true, reads, writes));
    }
    events.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.2.cmp(&a.2)));
    let (mut memory, mut busy) = (HashMap::new(), HashMap::new());
    for (time, id, is_end, reads, writes) in events {
        for (word, expected) in reads {
            assert_eq!(memory.get(&word), Some(&expected), "step {id} reads {word:?} at {time}");
        }
        memory.extend(writes);
        let queue = schedule.steps[id].cost.queue as u8;
        let other = if is_end { busy.remove(&queue).and(None) } else { busy.insert(queue, id) };
        let is_transfer = schedule.steps[id].is_transfer();
        assert!(other.is_none() || is_transfer, "steps {id} and {other:?} share an engine");
    }
    let mut extents = schedule.residencies.iter().flat_map(|residency| &residency.extents);
    assert!(extents.all(|extent| extent.end <= schedule.target.chip.sbuf_bytes));
}

#[test]
fn every_read_gets_what_program_order_says() {
    let (mut spills, mut reordered) = (0, 0);
    for seed in 0..60 {
        println!("seed {seed}");
        let (chip, descriptors) =
            [(&crate::TRN1, Descriptors::Static), (&crate::TRN2, Descriptors::Dynamic)][seed as usize % 2];
        let program = random_program(seed);
        let schedule = Schedule::new(&program, Target { chip, descriptors }).unwrap();
        check(&program, &schedule);
        check_schedule(&program, &schedule).unwrap();
        spills += usize::from(schedule.spill_warnings(&program).next().is_some());
        let on_vector: Vec<_> =
            schedule.steps.iter().filter(|step| step.cost.queue == Queue::Vector).collect();
        reordered += usize::from(!on_vector.is_sorted_by_key(|step| step.start));
    }
    assert!((5..60).contains(&spills) && reordered > 5, "{spills} spilled, {reordered} reordered");
}

#[test]
#[should_panic(expected = "reads")]
fn the_checker_sees_a_step_that_runs_too_soon() {
    let program = random_program(1);
    let mut schedule = Schedule::new(&program, Target::default()).unwrap();
    schedule.steps.iter_mut().rfind(|step| step.cost.queue == Queue::Vector).unwrap().work = 0.0..1.0;
    check(&program, &schedule);
}

#[test]
fn the_checker_of_entries_sees_each_kind_of_fault() {
    fn last(schedule: &mut Schedule, queue: Queue) -> &mut Step {
        schedule.steps.iter_mut().rfind(|step| step.cost.queue == queue).unwrap()
    }
    type Damage = fn(&mut Schedule);
    let faults: [(&str, Damage); 6] = [
        ("bytes before step", |it| last(it, Queue::Vector).start = 11_000.0),
        ("faster than its engine", |it| {
            let step = last(it, Queue::Tensor);
            step.work.start = step.work.end - 1.0;
        }),
        ("within the run", |it| it.nanoseconds -= 1.0),
        ("another tile has taken", |it| {
            for residency in &mut it.residencies {
                let size = residency.extents.iter().map(|extent| extent.len() as u32).sum();
                residency.extents = std::iter::once(0..size).collect();
            }
        }),
        ("elsewhere", |it| it.steps.retain(|step| step.cost.queue != Queue::Reloads)),
        ("reloads an outdated tile", |it| it.steps.retain(|step| step.cost.queue != Queue::Saves)),
    ];
    let schedule = |program: &Program| Schedule::new(program, Target::default()).unwrap();
    let program =
        (0..60).map(random_program).find(|it| schedule(it).spill_warnings(it).next().is_some()).unwrap();
    for (expected, damage) in faults {
        let mut schedule = schedule(&program);
        damage(&mut schedule);
        let message = check_schedule(&program, &schedule).unwrap_err().message;
        assert!(message.contains(expected), "{expected}: {message}");
    }
}
