//! The rule for temporaries: each is written and then read within one block that can be packed.

use std::ops::Range;

use cyclelab_source::Diagnostic;
use cyclelab_vliw::{Access, Program};
use rustc_hash::FxHashSet;

use crate::Refusal;

/// Says whether the block of these `bundles` uses any temporary, and fails if it misuses one.
pub fn check(program: &Program, bundles: Range<u32>, can_be_packed: bool) -> Result<bool, Refusal> {
    let names = &program.names;
    if names.temporaries.is_empty() {
        return Ok(false);
    }
    let temporaries = |access: Access| access.addresses().filter(|&word| names.is_temporary(word));
    let misuse = |slot: u32, word: i64, what: &str, hint: &str| {
        Diagnostic::error("temporary", format!("the temporary {} {what}", names.describe(word)))
            .hint(hint)
            .at(program.places(slot))
    };
    let mut written = FxHashSet::default();
    for bundle in bundles {
        for id in program.slot_ids(bundle) {
            let slot = program.slot(id);
            if !can_be_packed && let Some(word) = slot.accesses().flat_map(temporaries).next() {
                let hint = "It must be inside `pack`, in a bundle whose slots could run one at a time.";
                return Err(misuse(id, word, "is in a bundle that cannot be packed", hint).into());
            } else if let Some(word) = slot.reads().flat_map(temporaries).find(|word| !written.contains(word))
            {
                let hint = "A temporary starts with no value, and keeps none past a label, a jump or the end of `pack`. Scratch does.";
                return Err(misuse(id, word, "is read before it is written", hint).into());
            }
        }
        written.extend(program.bundle(bundle).iter().filter_map(|slot| slot.write()).flat_map(temporaries));
    }
    Ok(!written.is_empty())
}
