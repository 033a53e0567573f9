//! The names that a program gives to scratch words.

use cyclelab_source::SharedSort;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScratchName {
    pub name: String,
    pub start: u32,
    pub words: u32,
}

impl ScratchName {
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.words)
    }
}

/// Sorted by address. Names may overlap, on purpose or by mistake.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScratchNames(Vec<ScratchName>);

impl FromIterator<ScratchName> for ScratchNames {
    fn from_iter<I: IntoIterator<Item = ScratchName>>(names: I) -> Self {
        let mut names: Vec<_> = names.into_iter().filter(|name| name.words > 0).collect();
        names.shared_sort_by_key(|name| (name.start, std::cmp::Reverse(name.words)));
        Self(names)
    }
}

impl ScratchNames {
    pub fn all(&self) -> &[ScratchName] {
        &self.0
    }

    /// The name that starts nearest before `address` among those that cover it.
    pub fn find(&self, address: i64) -> Option<&ScratchName> {
        let before = self.0.partition_point(|name| i64::from(name.start) <= address);
        self.0[..before].iter().rev().find(|name| address < i64::from(name.end()))
    }

    /// `x`, `x+3`, or the bare address of a word with no name.
    pub fn operand(&self, address: i64) -> String {
        match self.find(address) {
            Some(found) if i64::from(found.start) == address => found.name.clone(),
            Some(found) => format!("{}+{}", found.name, address - i64::from(found.start)),
            None => address.to_string(),
        }
    }

    /// A word as it reads in a sentence: `` `x+3` `` or `scratch word 17`.
    pub fn describe(&self, address: i64) -> String {
        match self.find(address) {
            Some(_) => format!("`{}`", self.operand(address)),
            None => format!("scratch word {address}"),
        }
    }
}
