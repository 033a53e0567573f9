//! Two runs side by side.

use cyclelab_source::SharedSort;

use crate::Summary;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub group: String,
    /// An operation's name, or `None` for the busy time of the whole group.
    pub kind: Option<String>,
    pub before: u64,
    pub after: u64,
}

impl Difference {
    pub fn change(&self) -> i64 {
        self.after as i64 - self.before as i64
    }
}

/// Every group of either run in order, then every operation, the most changed first. Runs are
/// matched by name, so one of them may be imported.
pub fn compare(before: &Summary, after: &Summary) -> Vec<Difference> {
    let mut rows = Vec::<Difference>::new();
    let mut places = rustc_hash::FxHashMap::default();
    for (summary, is_after) in [(before, false), (after, true)] {
        let groups = summary.groups.iter().map(|group| (&group.name, None, group.busy));
        let kinds = summary
            .kinds
            .iter()
            .map(|kind| (&summary.groups[usize::from(kind.group)].name, Some(&kind.name), kind.count));
        for (group, kind, amount) in groups.chain(kinds) {
            let place = *places.entry((group, kind)).or_insert_with(|| {
                rows.push(Difference { group: group.clone(), kind: kind.cloned(), before: 0, after: 0 });
                rows.len() - 1
            });
            *if is_after { &mut rows[place].after } else { &mut rows[place].before } += amount;
        }
    }
    rows.shared_sort_by_key(|row| row.kind.as_ref().map(|_| std::cmp::Reverse(row.change().abs())));
    rows
}
