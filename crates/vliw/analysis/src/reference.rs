//! What a correct run computes along the way, for finding where a wrong one departs from it.

use std::ops::Range;

use cyclelab_source::literal::{Reader, Scalar, Shape};

/// One value that the reference computes for each item in each round.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The stage's name in a debug key, where it comes after the round and the item.
    pub name: &'static str,
    /// The number that follows the name in a debug key, for stages that share a name.
    pub number: Option<i64>,
    /// Whether the value belongs to one item and round alone, and is too random to turn up by
    /// chance. Finding such a value in a run shows that the item was right up to there.
    pub is_distinctive: bool,
}

impl Stage {
    /// A stage whose value could turn up by chance, such as an index, and so proves nothing.
    pub const fn plain(name: &'static str) -> Self {
        Self { name, number: None, is_distinctive: false }
    }

    /// A stage whose value shows that an item was right up to there: see [`Self::is_distinctive`].
    pub const fn distinctive(name: &'static str) -> Self {
        Self { name, number: None, is_distinctive: true }
    }

    /// A distinctive stage that is one of several with the same name, such as `hash_stage` 3.
    pub const fn numbered(name: &'static str, number: i64) -> Self {
        Self { name, number: Some(number), is_distinctive: true }
    }

    pub(crate) fn title(&self) -> String {
        self.number.map_or_else(|| self.name.to_owned(), |number| format!("{} {number}", self.name))
    }
}

/// The values that a correct run computes. Its items each go through rounds of stages on their own, and each
/// ends in one output word.
#[derive(Clone, Debug)]
pub struct Reference {
    /// What an item is called, such as `walker`.
    pub item: &'static str,
    /// The stages of one round, in order.
    pub stages: &'static [Stage],
    /// How many rounds each item goes through.
    pub rounds: usize,
    /// The value of every stage, laid out by item, then round, then stage.
    pub values: Vec<u32>,
    /// The memory address of the first item's output. The others follow it, a word each.
    pub output_address: u32,
    /// The right output of each item, so its length is the number of items.
    pub outputs: Vec<u32>,
}

impl Reference {
    /// A reference of one round, in which each item's only value is its output. `stages` has the one stage.
    pub fn of_outputs(item: &'static str, stages: &'static [Stage], address: u32, outputs: Vec<u32>) -> Self {
        Self { item, stages, rounds: 1, values: outputs.clone(), output_address: address, outputs }
    }

    pub(crate) fn items(&self) -> Range<u32> {
        0..self.outputs.len() as u32
    }

    /// An item's values in order. A place in it is called a step.
    pub(crate) fn history(&self, item: usize) -> &[u32] {
        let steps = self.rounds * self.stages.len();
        &self.values[item * steps..][..steps]
    }

    pub(crate) fn stage(&self, step: usize) -> &Stage {
        &self.stages[step % self.stages.len()]
    }

    pub(crate) fn round(&self, step: usize) -> usize {
        step / self.stages.len()
    }

    /// Reads a debug key such as `[2, 17, "hash_stage", 3]`, and gives its value if there is one.
    pub(crate) fn read_key(&self, reader: &mut Reader) -> Option<u32> {
        let mut parts = Vec::new();
        if reader.shape() != Shape::List {
            return reader.skip().ok().and(None);
        }
        reader
            .list(|reader| reader.scalar_or_skip().map(|part| parts.push(part.unwrap_or(Scalar::Null))))
            .ok()?;
        let (round, item, name, number) = match parts.as_slice() {
            [round, item, Scalar::Text(name)] => (round, item, name, None),
            [round, item, Scalar::Text(name), number] => (round, item, name, Some(number.integer()?)),
            _ => return None,
        };
        let index =
            |part: &Scalar, count| usize::try_from(part.integer()?).ok().filter(|&index| index < count);
        let stage = self.stages.iter().position(|stage| stage.name == name && stage.number == number)?;
        let (item, round) = (index(item, self.outputs.len())?, index(round, self.rounds)?);
        Some(self.history(item)[round * self.stages.len() + stage])
    }
}
