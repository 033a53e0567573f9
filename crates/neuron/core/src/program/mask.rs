//! Masks that cut across axes. Each is worked out once for its form, so that no op has to visit its elements.

use cyclelab_source::words::grouped;

use super::form::Selection;
use super::pattern::{Footprint, Walk};
use super::{Form, Pattern};

const MAX_MASKED_ELEMENTS: u64 = 1 << 28;

/// Gives each form that has a mask its selection, and narrows its operands' footprints to that.
pub(super) fn apply(forms: &mut [Form]) -> Result<(), String> {
    let size = |form: &Form| u64::from(form.operands[0].pattern.whole.count) * form.mask.len() as u64;
    if forms.iter().map(size).fold(0, u64::saturating_add) > MAX_MASKED_ELEMENTS {
        let limit = grouped(MAX_MASKED_ELEMENTS);
        return Err(format!(
            "masks that cut across axes cover more than {limit} elements, which is the limit"
        ));
    }
    for form in forms.iter_mut().filter(|form| !form.mask.is_empty()) {
        let elements = select(&form.operands[0].pattern.shape, &form.mask)?;
        // An operand of another size is refused later, at its op.
        for pattern in form.operands.iter_mut().map(|it| &mut it.pattern) {
            if pattern.whole.count as usize == elements.len() {
                pattern.footprint = footprint(pattern, &elements);
            }
        }
        let stretches = elements.chunk_by(bool::eq).filter(|stretch| stretch[0]).count() as u32;
        form.selection = Some(Selection { elements, stretches });
    }
    Ok(())
}

fn select(shape: &[u32], mask: &[Vec<i32>]) -> Result<Vec<bool>, String> {
    let mut selected = vec![true; shape.iter().product::<u32>() as usize];
    for condition in mask {
        let (&constant, steps) = (condition.split_first().filter(|(_, steps)| steps.len() == shape.len()))
            .ok_or("a mask needs a constant, and a step for each axis")?;
        if selected.is_empty() {
            continue;
        }
        let mut elements = selected.iter_mut();
        Walk::new(shape.iter().copied().zip(steps.iter().map(|&step| step.into())))
            .for_each(constant.into(), |value| elements.next().into_iter().for_each(|it| *it &= value >= 0));
    }
    Ok(selected)
}

fn footprint(pattern: &Pattern, selected: &[bool]) -> Option<Footprint> {
    let widen = |(lowest, highest): (i64, i64), position: i64| (lowest.min(position), highest.max(position));
    let mut found: Option<Footprint> = None;
    for (row, selected) in (0..).zip(selected.chunks(pattern.free.count.max(1) as usize)) {
        let mut selected = selected.iter();
        pattern.free.for_each(0, |free| {
            if selected.next() == Some(&true) {
                let whole = i64::from(row) * pattern.pitch() + free;
                let first = Footprint { rows: row..row, whole: (whole, whole), free: (free, free) };
                let found = found.get_or_insert(first);
                found.rows.end = row + 1;
                found.whole = widen(found.whole, whole);
                found.free = widen(found.free, free);
            }
        });
    }
    found
}
