//! The values that a program for an own task is checked on. A server stores these for a group's task.
//!
//! They are JSON: `{"cases_version": 1, "cases": [[…], …]}`. A case has a string for each of the task's arrays:
//! its values in row-major order, in base64. Each takes 4 little-endian bytes, as a float32 or an integer.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::OwnTask;
use crate::SetupError;

const VERSION: u32 = 1;

/// Inputs for an [`OwnTask`], each with its right outputs. There is at least one.
pub struct Cases(Vec<Vec<Vec<u32>>>);

#[derive(Deserialize)]
struct Document<'a> {
    cases_version: u32,
    #[serde(borrow)]
    cases: Vec<Vec<&'a str>>,
}

impl Cases {
    /// Reads cases, and checks that each has just the arrays that `task` describes. No error quotes a value.
    pub fn parse(json: &str, task: &OwnTask) -> Result<Self, SetupError> {
        let malformed = |cause: &str| SetupError(format!("the task's cases cannot be read: {cause}"));
        let Document { cases_version, cases } =
            serde_json::from_str(json).map_err(|_| malformed("they are not the JSON of cases"))?;
        if cases_version != VERSION {
            return Err(malformed(&format!("they have version {cases_version}, from a newer cyclelab")));
        }
        let decode = |text: &&str| {
            let bytes = BASE64_STANDARD.decode(text).ok()?;
            let (words, rest) = bytes.as_chunks::<4>();
            rest.is_empty().then(|| Vec::from_iter(words.iter().copied().map(u32::from_le_bytes)))
        };
        let read_case = |case: &Vec<&str>| {
            let arrays: Vec<_> = case.iter().map(decode).collect::<Option<_>>()?;
            let counts = arrays.iter().map(|words| words.len() as u64);
            counts.eq(task.arrays().map(|array| array.value_count())).then_some(arrays)
        };
        let cases: Option<Vec<_>> = cases.iter().map(read_case).collect();
        let cases = cases.filter(|cases| !cases.is_empty() && task.is_read());
        cases.map(Self).ok_or_else(|| malformed("they do not have the task's arrays"))
    }

    /// How many cases there are.
    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The bits of one case's values, with a list for each of [`OwnTask::arrays`].
    pub fn get(&self, index: u32) -> &[Vec<u32>] {
        &self.0[index as usize]
    }
}
