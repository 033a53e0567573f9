//! What the packer decided, apart from the program that it decided it for. It is saved beside a program's source.
//!
//! The file is a heading with its version, and then base64 of zlib of postcard. For each block it has the choice of
//! engines, each operation's cycle less that of the one before, and the word that each writes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::engines::Choice;

const HEADING: &str = "cyclelab schedule, version 1";
const LINE_LENGTH: usize = 100;
/// No program within the limits has a longer plan.
const MAX_BYTES: usize = 64 << 20;

/// A cycle and a place for each of a program's operations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// A block with no plan stays as it is.
    pub(crate) blocks: Vec<Option<BlockPlan>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockPlan {
    /// The engine for each operation, unless all stay as they are written.
    pub choices: Option<Vec<Choice>>,
    /// One for each operation that results from those choices, in written order.
    pub placements: Vec<Placement>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub cycle: u32,
    /// The first word that the operation writes, if it writes any.
    pub word: u32,
}

/// A block's plan in columns, which compress better.
#[derive(Serialize, Deserialize)]
struct Columns {
    choices: Option<Vec<Choice>>,
    steps: Vec<i32>,
    words: Vec<u32>,
}

impl Plan {
    /// The plan as the text of a file.
    pub fn to_text(&self) -> String {
        let step = |last: &mut u32, placement: &Placement| {
            Some(placement.cycle.wrapping_sub(std::mem::replace(last, placement.cycle)) as i32)
        };
        let columns = |BlockPlan { choices, placements }: &BlockPlan| Columns {
            choices: choices.clone(),
            steps: placements.iter().scan(0, step).collect(),
            words: placements.iter().map(|placement| placement.word).collect(),
        };
        let blocks = Vec::from_iter(self.blocks.iter().map(|block| block.as_ref().map(columns)));
        let bytes = postcard::to_allocvec(&blocks).expect("a plan is plain data");
        let digits = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 9));
        let lines =
            digits.as_bytes().chunks(LINE_LENGTH).map(|line| format!("{}\n", String::from_utf8_lossy(line)));
        format!("{HEADING}\n{}", String::from_iter(lines))
    }

    /// Reads a file's text. It gives `None` if that is damaged, or of a later version.
    pub fn from_text(text: &str) -> Option<Self> {
        let (_, digits) =
            text.trim_start().split_once('\n').filter(|(heading, _)| heading.trim() == HEADING)?;
        let packed = BASE64_STANDARD.decode(String::from_iter(digits.split_whitespace())).ok()?;
        let bytes = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).ok()?;
        let block = |Columns { choices, steps, words }| {
            let placement = |cycle: &mut u32, (step, word)| {
                *cycle = cycle.wrapping_add_signed(step);
                Some(Placement { cycle: *cycle, word })
            };
            BlockPlan { choices, placements: steps.into_iter().zip(words).scan(0, placement).collect() }
        };
        let blocks: Vec<Option<Columns>> = postcard::from_bytes(&bytes).ok()?;
        Some(Self { blocks: blocks.into_iter().map(|columns| columns.map(block)).collect() })
    }
}
