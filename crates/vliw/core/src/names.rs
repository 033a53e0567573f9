//! The names that a program gives to scratch words.

use std::ops::Range;

use cyclelab_source::SharedSort;

/// The address of a program's first temporary. Temporaries lie far past any machine's scratch, until the packer
/// gives each value in them a place there.
pub const FIRST_TEMPORARY: u32 = 1 << 24;

/// A name for a run of consecutive scratch words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScratchName {
    /// The name as its author gave it, which need not be an identifier.
    pub name: String,
    /// The address of its first word.
    pub start: u32,
    /// How many words it covers.
    pub words: u32,
}

impl ScratchName {
    /// The address just past its last word.
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.words)
    }
}

/// A program's scratch names, sorted by address. Names may overlap, on purpose or by mistake. Any that cover
/// no words are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScratchNames {
    names: Vec<ScratchName>,
    /// Other ways in which the source names those words: whole arrays, and constants that stand for a word.
    /// People may search and watch by them, but no message uses them.
    pub aliases: Vec<ScratchName>,
    /// The temporaries, one after another from [`FIRST_TEMPORARY`].
    pub temporaries: Vec<ScratchName>,
}

impl FromIterator<ScratchName> for ScratchNames {
    fn from_iter<I: IntoIterator<Item = ScratchName>>(names: I) -> Self {
        let mut names: Vec<_> = names.into_iter().filter(|name| name.words > 0).collect();
        names.shared_sort_by_key(|name| (name.start, std::cmp::Reverse(name.words)));
        Self { names, ..Self::default() }
    }
}

impl ScratchNames {
    /// Every name, in order of address. Of those that start at one word, the widest comes first.
    pub fn all(&self) -> &[ScratchName] {
        &self.names
    }

    /// The name that starts nearest before `address` among those that cover it.
    pub fn find(&self, address: i64) -> Option<&ScratchName> {
        let names = if self.is_temporary(address) { &self.temporaries } else { &self.names };
        let before = names.partition_point(|name| i64::from(name.start) <= address);
        names[..before].iter().rev().find(|name| address < i64::from(name.end()))
    }

    /// Whether `address` lies in one of the temporaries.
    #[inline]
    pub fn is_temporary(&self, address: i64) -> bool {
        self.temporaries
            .last()
            .is_some_and(|last| (FIRST_TEMPORARY.into()..last.end().into()).contains(&address))
    }

    /// The words that a name or an alias stands for, or one word of it: `x`, `x[3]` or `x+3`.
    pub fn locate(&self, written: &str) -> Option<Range<u32>> {
        let named = |name: &str| {
            let found = self.names.iter().chain(&self.aliases).find(|known| known.name == name.trim())?;
            Some(found.start..found.end())
        };
        named(written).or_else(|| {
            let (name, offset) = written.trim().trim_end_matches(']').rsplit_once(['[', '+'])?;
            let address = named(name)?.nth(offset.trim().parse().ok()?)?;
            Some(address..address + 1)
        })
    }

    /// An address as an operand in bundle text: `x`, `x+3`, or the bare number for a word with no name.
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
