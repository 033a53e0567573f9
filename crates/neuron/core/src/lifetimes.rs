//! Liveness: when each tile is needed. A life is the range of operations over which a tensor's contents
//! matter. A tile that is wholly overwritten begins a new life, which may lie at another address.

use crate::program::{OpId, Program, TensorId, View};

pub(crate) type LifeId = u32;
/// Stands for "none" among the ids of operations, steps, lives and residencies.
pub(crate) const NEVER: u32 = u32::MAX;

pub(crate) struct Life {
    pub tensor: TensorId,
    pub first: OpId,
    pub last: OpId,
}

pub(crate) struct Lifetimes {
    /// Every life, in order of its first op. A tensor in HBM has only one.
    pub lives: Vec<Life>,
    /// For each operand of the program, the life that it uses.
    pub life_ids: Vec<LifeId>,
    /// For each tensor, whether every operation treats all of its partitions alike.
    is_uniform: Vec<bool>,
}

impl Lifetimes {
    pub fn new(program: &Program) -> Self {
        let mut lives = Vec::<Life>::new();
        let mut life_ids = vec![NEVER; program.operand_count()];
        let mut current = vec![NEVER; program.tensors.len()];
        let mut is_uniform = vec![true; program.tensors.len()];
        for op in program.op_ids() {
            // Sources come first, so that a tile which is updated in place keeps its life.
            for view in program.uses(op) {
                let life = &mut current[view.tensor as usize];
                let is_replaced = || view.site.is_on_chip() && !view.is_read && view.is_whole();
                if lives.get(*life as usize).is_none_or(|life| life.last < op && is_replaced()) {
                    *life = lives.len() as LifeId;
                    lives.push(Life { tensor: view.tensor, first: op, last: op });
                }
                (lives[*life as usize].last, life_ids[view.operand]) = (op, *life);
                is_uniform[view.tensor as usize] &= view.spans_partitions();
            }
        }
        Self { lives, life_ids, is_uniform }
    }

    pub fn of(&self, view: &View) -> LifeId {
        self.life_ids[view.operand]
    }

    pub fn life(&self, life: LifeId) -> &Life {
        &self.lives[life as usize]
    }

    /// Whether every operation treats all partitions of the view's tile alike. If so, what holds for the
    /// elements of its first partition holds for all.
    pub fn is_uniform(&self, view: &View) -> bool {
        self.is_uniform[view.tensor as usize]
    }

    /// How many elements [`View::for_each_in`] visits.
    pub fn visits(&self, view: &View) -> usize {
        (if self.is_uniform(view) { view.width() } else { view.count() }) as usize
    }

    /// How many positions [`View::for_each_in`] ranges over.
    pub fn positions(&self, view: &View) -> usize {
        (if self.is_uniform(view) { view.site.width } else { view.site.elements }) as usize
    }
}
