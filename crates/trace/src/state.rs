//! A machine's storage at one moment, and how people name words in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A machine's storage as it is when a tick begins, for a debugger to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The tick that is about to run.
    pub time: u32,
    /// What is about to run, such as `bundle 12`.
    pub position: String,
    /// The machine's address spaces. A watch that is a bare number is an address in the first.
    pub spaces: Vec<Space>,
}

/// One address space, such as scratch or memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Space {
    /// The space's name, such as `scratch`, which a watch may use.
    pub name: String,
    /// The parts of the space that have names.
    pub areas: Vec<Area>,
    /// Further names that the program has for words of those areas. A watch may use them.
    pub aliases: Vec<Area>,
    /// The value of each word, by address.
    pub words: Vec<u32>,
    /// The addresses that were written in the previous tick.
    pub written: Vec<u32>,
}

/// A named run of words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The name that the program or the task gives these words.
    pub name: String,
    /// The address of the first word.
    pub start: u32,
    /// The area's length in words.
    pub words: u32,
}

impl Area {
    /// The addresses that the area covers.
    pub fn addresses(&self) -> Range<u32> {
        self.start..self.start.saturating_add(self.words)
    }

    /// Names the word at `address` by the last of `areas` that has it: `x` for an area of one word, and
    /// `x[3]` for a word of a longer one. `None` if no area has the address.
    pub fn name_word(areas: &[Self], address: u32) -> Option<String> {
        let area = areas.iter().rev().find(|area| area.addresses().contains(&address))?;
        Some(if area.words == 1 {
            area.name.clone()
        } else {
            format!("{}[{}]", area.name, address - area.start)
        })
    }
}

impl Space {
    /// Names the word at `address` by its area, as `x` or `x[3]`, or else by the space, as `memory[7]`.
    pub fn name_word(&self, address: u32) -> String {
        Area::name_word(&self.areas, address).unwrap_or_else(|| format!("{}[{address}]", self.name))
    }
}

impl State {
    /// Finds the words that a watch such as `x`, `x[3]`, `x+3`, `memory[7]` or `7` stands for: an index into
    /// [`Self::spaces`], and addresses in that space. `None` for an unknown name, or an offset out of range.
    pub fn locate(&self, watch: &str) -> Option<(usize, Range<u32>)> {
        let named = |name: &str| {
            self.spaces.iter().enumerate().find_map(|(index, space)| {
                let all = 0..space.words.len() as u32;
                let area = space
                    .areas
                    .iter()
                    .chain(&space.aliases)
                    .find(|area| area.name == name)
                    .map(Area::addresses);
                let addresses = area.or(space.name.eq_ignore_ascii_case(name).then_some(all.clone()))?;
                Some((index, addresses.start.min(all.end)..addresses.end.min(all.end)))
            })
        };
        let watch = watch.trim();
        named(watch).or_else(|| {
            let (name, offset) = match watch.trim_end_matches(']').rsplit_once(['[', '+']) {
                Some(parts) => parts,
                None => (self.spaces.first()?.name.as_str(), watch),
            };
            let (space, mut addresses) = named(name.trim())?;
            let address = addresses.nth(offset.trim().parse().ok()?)?;
            Some((space, address..address + 1))
        })
    }

    /// Finds the first word that a sentence names: in backquotes as a watch would, as the first scratch operand
    /// of an operation in backquotes, or as `memory word 7`. A name alone is taken too.
    pub fn first_word_named(&self, sentence: &str) -> Option<(usize, u32)> {
        let in_prose = |prose: &str| {
            let (before, after) = prose.split_once(" word ")?;
            let address = after.split(|c: char| !c.is_ascii_digit()).next()?;
            self.locate(&format!("{}[{address}]", before.rsplit(' ').next()?))
        };
        let in_code = |code: &str| {
            let operands = code.split([' ', ',']).skip(2).filter(|word| word.parse::<u64>().is_err());
            std::iter::once(code).chain(operands).find_map(|name| self.locate(name))
        };
        let mut parts = sentence.split('`').enumerate();
        let named =
            parts.find_map(|(index, part)| if index % 2 == 1 { in_code(part) } else { in_prose(part) });
        let (space, addresses) = named.or_else(|| self.locate(sentence))?;
        (!addresses.is_empty()).then_some((space, addresses.start))
    }
}

#[test]
fn watches_name_words() {
    let space = |name: &str, area: &str| Space {
        name: name.into(),
        areas: vec![Area { name: area.into(), start: 8, words: 8 }],
        aliases: vec![Area { name: format!("{name}_end"), start: 15, words: 1 }],
        words: vec![0; 32],
        written: vec![],
    };
    let state = State {
        time: 0,
        position: String::new(),
        spaces: vec![space("scratch", "v[1]"), space("memory", "tree")],
    };
    let cases = [
        ("v[1]", Some((0, 8..16))),
        ("v[1][2]", Some((0, 10..11))),
        (" tree + 3", Some((1, 11..12))),
        ("Memory[31]", Some((1, 31..32))),
        ("7", Some((0, 7..8))),
        ("tree[8]", None),
        ("nope", None),
        ("memory_end", Some((1, 15..16))),
    ];
    for (watch, expected) in cases {
        assert_eq!(state.locate(watch), expected, "{watch}");
    }
    let sentences = [
        ("`tree+1` is read before `v[1]`", Some((1, 9))),
        ("`alu + 3, v[1]+2, 4` gives 5", Some((0, 10))),
        ("`nope` reads memory word 20, which", Some((1, 20))),
        ("a word is missing", None),
    ];
    for (sentence, expected) in sentences {
        assert_eq!(state.first_word_named(sentence), expected, "{sentence}");
    }
}
