//! What the walking tasks share: a batch of walkers goes down a complete tree, hashing as it goes.

use cyclelab_vliw_analysis::{Reference, Stage};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::Instance;

const HEADER_WORDS: u32 = 7;

/// The values of one walker's round, which are also the names in debug keys.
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

pub(crate) struct Walk {
    pub children: u32,
    /// Node values and starting values have this many random bits.
    pub value_bits: u32,
    /// Hashes a walker's value with its node's, and reports the mix and each of six stages.
    pub hash: fn(u32, u32, &mut Vec<u32>) -> u32,
    /// Which child a hashed value picks, counted from 0.
    pub child: fn(u32) -> u32,
}

impl Walk {
    /// `sizes` are the height, the batch and the rounds.
    pub fn instance(&self, sizes: &[u32], seed: u64) -> Instance {
        let (height, batch, rounds) = (sizes[0], sizes[1], sizes[2]);
        let node_count = (0..=height).map(|level| self.children.pow(level)).sum();
        let layout = super::lay_out([
            ("header", HEADER_WORDS),
            ("tree", node_count),
            ("indices", batch),
            ("values", batch),
        ]);
        let [_, tree, indices, values] = layout.clone();

        let mut rng = Pcg32::seed_from_u64(seed);
        let mut memory = vec![rounds, node_count, batch, height, tree.start, indices.start, values.start];
        memory.resize(values.addresses().end as usize, 0);
        for address in tree.addresses().chain(values.addresses()) {
            memory[address as usize] = rng.next_u32() >> (32 - self.value_bits);
        }

        let mut expected = memory.clone();
        let mut history = Vec::with_capacity((batch * rounds) as usize * STAGES.len());
        for (index_address, value_address) in indices.addresses().zip(values.addresses()) {
            let (mut index, mut value) = (0, memory[value_address as usize]);
            for _ in 0..rounds {
                let node = memory[(tree.start + index) as usize];
                history.extend([index, value, node]);
                value = (self.hash)(value, node, &mut history);
                let child = self.children * index + 1 + (self.child)(value);
                index = if child < node_count { child } else { 0 };
                history.extend([value, child, index]);
            }
            (expected[index_address as usize], expected[value_address as usize]) = (index, value);
        }

        let reference = Reference {
            item: "walker",
            stages: STAGES,
            rounds: rounds as usize,
            values: history,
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
