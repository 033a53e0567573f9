//! What the walking tasks share: a batch of walkers goes down a complete tree, hashing as it goes.

use cyclelab_machine::{Floor, Problem};
use cyclelab_source::words::grouped;
use cyclelab_vliw::Engine;
use cyclelab_vliw_analysis::{Reference, Stage};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::{Steps, words_a_cycle};
use crate::instance::{Instance, lay_out};

const HEADER_WORDS: u32 = 7;

/// The values that one walker computes in a round, in order. Debug keys use the same names.
const STAGES: &[Stage] = &[
    Stage::plain("idx"),
    Stage::distinctive("val"),
    Stage::plain("node_val"),
    Stage::distinctive("mixed_val"),
    Stage::numbered("hash_stage", 0),
    Stage::numbered("hash_stage", 1),
    Stage::numbered("hash_stage", 2),
    Stage::numbered("hash_stage", 3),
    Stage::numbered("hash_stage", 4),
    Stage::numbered("hash_stage", 5),
    Stage::plain("hashed_val"),
    Stage::plain("next_idx"),
    Stage::plain("wrapped_idx"),
];

/// The floor from hashes of so many `operations`. `counted` follows the word "hashes" in its working.
pub(super) fn hash_floor(problem: &Problem, operations: u64, counted: &str) -> Floor {
    let hashes = u64::from(problem.value("batch") * problem.value("rounds"));
    let rate = words_a_cycle(problem, Engine::Valu) + words_a_cycle(problem, Engine::Alu);
    let working = format!("{} hashes{counted}, at {rate} a cycle", grouped(hashes));
    Floor { cycles: (operations * hashes).div_ceil(rate), working, physical_limit: None }
}

pub(super) struct Walk {
    pub children: u32,
    /// How many random bits the node values and the starting values have.
    pub value_bits: u32,
    /// Hashes a walker's value with its node's. It gives the mix, and each of six stages.
    pub hash: fn(u32, u32) -> [u32; 7],
    /// Which child a hashed value picks, counted from 0.
    pub child: fn(u32) -> u32,
}

impl Walk {
    /// Makes an input and its reference from `seed`. `sizes` are the height, the batch and the rounds.
    #[inline(always)] // So that each task's `hash` is inlined too.
    pub fn instance(&self, sizes: &[u32], seed: u64, steps: Steps) -> Instance {
        let (height, batch, rounds) = (sizes[0], sizes[1], sizes[2]);
        let node_count = (0..=height).map(|level| self.children.pow(level)).sum();
        let layout =
            lay_out([("header", HEADER_WORDS), ("tree", node_count), ("indices", batch), ("values", batch)]);
        let [_, tree, indices, values] = layout.clone();

        let mut rng = Pcg32::seed_from_u64(seed);
        let mut memory = vec![rounds, node_count, batch, height, tree.start, indices.start, values.start];
        memory.resize(values.addresses().end as usize, 0);
        for address in tree.addresses().chain(values.addresses()) {
            memory[address as usize] = rng.next_u32() >> (32 - self.value_bits);
        }

        let mut expected = memory.clone();
        let mut history =
            vec![[0; STAGES.len()]; if steps == Steps::Kept { (batch * rounds) as usize } else { 0 }];
        // A round of all the walkers at a time, since the processor can overlap those.
        for round in 0..rounds as usize {
            for (walker, (index_at, value_at)) in indices.addresses().zip(values.addresses()).enumerate() {
                let (index, value) = (expected[index_at as usize], expected[value_at as usize]);
                let node = memory[(tree.start + index) as usize];
                let [mix, a, b, c, d, e, hashed] = (self.hash)(value, node);
                let child = self.children * index + 1 + (self.child)(hashed);
                let next = if child < node_count { child } else { 0 };
                if let Some(kept) = history.get_mut(walker * rounds as usize + round) {
                    *kept = [index, value, node, mix, a, b, c, d, e, hashed, hashed, child, next];
                }
                (expected[index_at as usize], expected[value_at as usize]) = (next, hashed);
            }
        }

        let reference = Reference {
            item: "walker",
            stages: STAGES,
            rounds: rounds as usize,
            values: history.into_flattened(),
            output_address: values.start,
            outputs: expected[values.start as usize..].to_vec(),
        };
        Instance {
            arguments: vec![height, node_count, batch, rounds],
            memory,
            layout: layout.into(),
            fixed_words: HEADER_WORDS,
            expected,
            values,
            indices: Some(indices),
            reference,
        }
    }
}
