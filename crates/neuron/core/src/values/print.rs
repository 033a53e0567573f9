//! What `device_print` shows: a tile's corners, as NumPy would.

use std::fmt::Write;

use crate::arithmetic::Values;
use crate::program::View;

const MAX_CHARACTERS: usize = 100_000;
const EDGE: usize = 3;
const MAX_UNABRIDGED_LENGTH: usize = 8;

pub(super) fn append(printed: &mut String, prefix: &str, view: &View, read: impl FnOnce() -> Values) {
    if printed.len() > MAX_CHARACTERS {
        return;
    }
    let values = read();
    let count = match &values {
        Values::Float(values) => values.len(),
        Values::Integer(values) => values.len(),
    };
    let value = |index: usize| match &values {
        Values::Float(values) => format!("{:?}", values[index]),
        Values::Integer(values) => values[index].to_string(),
    };
    let columns =
        if view.selected.is_some() || view.width() == 1 { count.max(1) } else { view.width() as usize };
    let rows = abridged(count / columns, |row| {
        format!("[{}]", abridged(columns, |at| value(row * columns + at)).join(" "))
    });
    _ = writeln!(printed, "{prefix} {} {}\n{}", view.shape(), view.dtype.name(), rows.join("\n"));
    if printed.len() > MAX_CHARACTERS {
        *printed += "[The rest of `device_print` is not shown.]\n";
    }
}

fn abridged(count: usize, item: impl Fn(usize) -> String) -> Vec<String> {
    if count <= MAX_UNABRIDGED_LENGTH {
        return (0..count).map(item).collect();
    }
    (0..EDGE).map(&item).chain(["...".to_owned()]).chain((count - EDGE..count).map(&item)).collect()
}
