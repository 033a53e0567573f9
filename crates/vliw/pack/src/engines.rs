//! A block's operations, and the other engines that each could run on.
//!
//! A vector operation can be eight on `alu`. A constant can be an `add_imm`, or the sum or the difference of two
//! constants that scratch holds already. Each of these is right in the place of the operation as it is written.

use std::collections::VecDeque;

use cyclelab_vliw::{Config, Engine, Op, Program, Slot, VLEN};
use serde::{Deserialize, Serialize};

use crate::items::{Item, Operation};
use crate::schedule::{self, Pass};

/// How many of the latest constants are tried as operands for the next.
const REMEMBERED_CONSTANTS: usize = 24;

/// Which engine an operation is given to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    #[default]
    Own,
    Alu,
    Flow,
}

/// A block's operations in their written order.
pub struct Operations {
    pub list: Vec<Operation>,
    /// For each operation that is a constant, how `alu` and `flow` could make it.
    constants: Vec<[Option<Slot>; 2]>,
}

/// The slots whose ids are in `order`, each on its own engine.
pub fn as_written(program: &Program, order: &[u32]) -> Vec<Operation> {
    order.iter().map(|&id| Operation { slot: *program.slot(id), id }).collect()
}

impl Operations {
    /// Joins each eight `alu` lanes into one vector operation, so that the choice is made afresh. `zero` is a word
    /// that holds 0 throughout.
    pub fn movable(program: &Program, order: &[u32], zero: Option<u32>) -> Self {
        let (written, mut list) = (as_written(program, order), Vec::new());
        let mut rest = &written[..];
        while let Some(&first) = rest.first() {
            let vector = Op::find(Engine::Valu, first.slot.op.name()).map(|op| Slot { op, ..first.slot });
            let joined = vector.filter(|vector| {
                lanes(vector).is_some_and(|lanes| rest.iter().take(VLEN).map(|it| it.slot).eq(lanes))
            });
            list.push(Operation { slot: joined.unwrap_or(first.slot), ..first });
            rest = &rest[if joined.is_some() { VLEN } else { 1 }..];
        }
        Self { constants: other_ways(&list, zero), list }
    }

    /// The slots that take the place of the operation at `index`. There are none if it cannot go to that engine.
    fn slots(&self, index: usize, choice: Choice) -> Vec<Slot> {
        let (slot, [on_alu, on_flow]) = (self.list[index].slot, self.constants[index]);
        match choice {
            Choice::Own => vec![slot],
            Choice::Alu => lanes(&slot).map_or(Vec::from_iter(on_alu), Vec::from),
            Choice::Flow => Vec::from_iter(on_flow),
        }
    }

    /// The operations that result from a choice for each of these, each with the index of the one it comes from.
    pub fn chosen(&self, choices: &[Choice]) -> Vec<(Operation, usize)> {
        let slots = |(index, (own, &choice)): (usize, (&Operation, &Choice))| {
            let id = own.id;
            self.slots(index, choice).into_iter().map(move |slot| (Operation { slot, id }, index))
        };
        self.list.iter().zip(choices).enumerate().flat_map(slots).collect()
    }

    /// Schedules `items`, which are these operations, and gives each to the engine that would finish it first. It
    /// gives each operation's choice and its cycle.
    pub fn choose(&self, items: Vec<Item>, config: &Config) -> (Vec<Choice>, Vec<u32>) {
        let (mut choices, mut cycles) = (vec![Choice::Own; items.len()], vec![0; items.len()]);
        schedule::run(items, config, |pass: &mut Pass<false>, item| {
            let (index, ready) = (item.operation as usize, pass.ready(item));
            let ways = [(Choice::Own, item.engine), (Choice::Alu, Engine::Alu), (Choice::Flow, Engine::Flow)];
            let ways = ways.map(|(choice, engine)| (choice, engine, self.slots(index, choice).len() as u32));
            let possible = ways.into_iter().filter(|&(.., count)| count > 0);
            let soonest = possible.min_by_key(|&(_, engine, count)| pass.room_for(engine, count, ready));
            let (choice, engine, count) = soonest.expect("an operation can stay on its own engine");
            let cycle = (0..count).fold(ready, |_, _| pass.take(engine, ready));
            pass.pin(item, cycle);
            (choices[index], cycles[index]) = (choice, cycle);
        });
        (choices, cycles)
    }
}

/// The eight `alu` slots that do what a vector slot does. There are none if one lane would overwrite another's input.
fn lanes(slot: &Slot) -> Option<[Slot; VLEN]> {
    let [dest, a, b, _] = slot.args;
    if slot.op == Op::Broadcast {
        return Some(std::array::from_fn(|lane| Slot { op: Op::Or, args: [dest + lane as i32, a, a, 0] }));
    }
    let op = Op::find(Engine::Alu, slot.op.name())
        .filter(|op| slot.engine() == Engine::Valu && !op.is_division())?;
    let is_apart = |source: i32| source == dest || source.abs_diff(dest) >= VLEN as u32;
    let lane = |lane: usize| Slot { op, args: [dest + lane as i32, a + lane as i32, b + lane as i32, 0] };
    (is_apart(a) && is_apart(b)).then(|| std::array::from_fn(lane))
}

/// For each `const`, a slot on `alu` and a slot on `flow` that give the same number, where there are any.
fn other_ways(operations: &[Operation], zero: Option<u32>) -> Vec<[Option<Slot>; 2]> {
    // These are the words that hold a constant at this point, each with its number, the latest first.
    let mut held = VecDeque::<(i32, i32)>::new();
    let ways = |Operation { slot, .. }: &Operation| {
        let [dest, number, ..] = slot.args;
        let ways = (slot.op == Op::Const).then(|| {
            let mut pairs = held.iter().flat_map(|a| held.iter().map(move |b| (a, b)));
            let on_alu = pairs.find_map(|(&(a, x), &(b, y))| {
                let results = [(Op::Add, x.wrapping_add(y)), (Op::Sub, x.wrapping_sub(y))];
                let (op, _) = results.into_iter().find(|&(_, result)| result == number)?;
                Some(Slot { op, args: [dest, a, b, 0] })
            });
            let base = zero.map(|word| (word as i32, 0)).or(held.back().copied());
            let add_to =
                |(word, value)| Slot { op: Op::AddImm, args: [dest, word, number.wrapping_sub(value), 0] };
            [on_alu, base.map(add_to)]
        });
        if let Some(written) = slot.write() {
            held.retain(|&(word, _)| !written.addresses().contains(&word.into()));
        }
        if slot.op == Op::Const {
            held.push_front((dest, number));
            held.truncate(REMEMBERED_CONSTANTS);
        }
        ways.unwrap_or_default()
    };
    operations.iter().map(ways).collect()
}
