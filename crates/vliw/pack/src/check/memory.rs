//! Memory, as symbols.
//!
//! Stores to known addresses are kept by address, so their order does not matter. A zone is a stretch that stores
//! to uncertain addresses may reach. Each zone has one state, which such a store replaces.

use std::collections::BTreeMap;

use super::span::{Span, UNKNOWN};
use super::terms::{Id, Term, Terms};

/// What is known of some words of memory: the span of values at each address.
pub type Known = BTreeMap<u32, Span>;

/// All that a block has stored. Two blocks with equal contents leave memory the same.
#[derive(PartialEq)]
pub struct Contents {
    /// By its last address, each zone's first address and its state after its latest uncertain store.
    zones: BTreeMap<u32, (u32, Id)>,
    /// The words that have been stored at known addresses, and that no uncertain store has since been laid over.
    stored: BTreeMap<u32, Id>,
}

pub struct Memory {
    pub contents: Contents,
    pub known: Known,
    /// The first and last address that each uncertain store could have had.
    pub scattered: Vec<[u32; 2]>,
    /// Whether an uncertain store was in no zone, so that the contents say nothing.
    pub has_store_outside_zones: bool,
}

impl Memory {
    /// Memory as a block begins, with zones that cover each of `scattered`.
    pub fn new(terms: &mut Terms, known: Known, mut scattered: Vec<[u32; 2]>) -> Self {
        let (start, mut zones) = (terms.id(Term::Memory), BTreeMap::<u32, (u32, Id)>::new());
        scattered.sort_unstable();
        for [first, last] in scattered {
            let joined =
                zones.last_entry().filter(|zone| *zone.key() >= first).map(|zone| zone.remove_entry());
            let (first, last) = joined.map_or((first, last), |(end, (start, _))| (start, last.max(end)));
            zones.insert(last, (first, start));
        }
        let contents = Contents { zones, stored: BTreeMap::new() };
        Self { contents, known, scattered: Vec::new(), has_store_outside_zones: false }
    }

    fn reach(terms: &Terms, address: Id, lane: u32) -> [u32; 2] {
        terms.span(address).ends().map(|end| end.saturating_add(lane))
    }

    /// Memory as an access to `first..=last` sees it: no store outside those words makes any difference.
    fn state(&self, terms: &mut Terms, [first, last]: [u32; 2]) -> Id {
        let zones = self.contents.zones.range(first..).take_while(|(_, (start, _))| *start <= last);
        let start = terms.id(Term::Memory);
        let state = zones.fold(start, |state, (_, &(_, zone))| terms.id(Term::Both(state, zone)));
        let stored = self.contents.stored.range(first..=last);
        stored.fold(state, |state, (&address, &value)| terms.id(Term::Store(state, None, address, value)))
    }

    pub fn load(&self, terms: &mut Terms, address: Id, lane: u32) -> Id {
        let [first, last] = Self::reach(terms, address, lane);
        let (state, known) =
            (self.state(terms, [first, last]), self.known.get(&first).filter(|_| first == last));
        terms.id_within(Term::Load(state, address, lane), known.copied().unwrap_or(UNKNOWN))
    }

    pub fn store(&mut self, terms: &mut Terms, address: Id, lane: u32, value: Id) {
        let [first, last] = Self::reach(terms, address, lane);
        if first == last {
            self.contents.stored.insert(first, value);
            self.known.insert(first, terms.span(value));
            return;
        }
        self.scattered.push([first, last]);
        self.known.extract_if(first..=last, |_, _| true).for_each(drop);
        let zone = self.contents.zones.range(last..).next().map(|(&end, &(start, _))| [start, end]);
        let Some([start, end]) = zone.filter(|&[start, _]| start <= first) else {
            self.has_store_outside_zones = true;
            return;
        };
        let state = self.state(terms, [start, end]);
        self.contents.zones.insert(end, (start, terms.id(Term::Store(state, Some(address), lane, value))));
        self.contents.stored.extract_if(start..=end, |_, _| true).for_each(drop);
    }
}
