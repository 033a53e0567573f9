//! From a program to bundle text that assembles to the same behaviour.

use std::fmt::Write;

use cyclelab_source::literal::{Reader, Scalar, Shape};
use cyclelab_vliw::{BundleKind, Config, Op, Program, Role, ScratchName, ScratchNames, Slot, json};
use rustc_hash::FxHashSet;

/// Writes a program as bundle text that assembles, for the machine `config`, to the same behaviour.
///
/// Scratch keeps its names, respelled as identifiers, and the targets of `jump` and `cond_jump` get labels. A
/// bundle that the assembler would refuse is written as `raw` JSON.
pub fn print(program: &Program, config: &Config) -> String {
    let names = identifiers(&program.names, config);
    let mut text = String::new();
    let mut next_free = 0;
    for name in names.all() {
        let length = if name.words == 1 { String::new() } else { format!("[{}]", name.words) };
        let address = if name.start == next_free { String::new() } else { format!(" @ {}", name.start) };
        _ = writeln!(text, "scratch {}{length}{address}", name.name);
        next_free = next_free.max(name.end());
    }
    if !text.is_empty() {
        text.push('\n');
    }

    let target = |slot: &Slot| {
        let operand = slot.op.spec().operands.iter().position(|operand| operand.role == Role::Target)?;
        u32::try_from(slot.args[operand]).ok().filter(|&target| target < program.bundle_count())
    };
    let targets: FxHashSet<_> = program.slots().iter().filter_map(target).collect();
    for bundle in 0..program.bundle_count() {
        if targets.contains(&bundle) {
            _ = writeln!(text, "{LABEL_PREFIX}{bundle}:");
        }
        if !can_spell(program, config, bundle) {
            _ = writeln!(text, "raw {}", json::bundle_json(program, bundle));
            continue;
        }
        let spell = |slot: &Slot| {
            let mut spelled = program.spell(slot, &names);
            // A target is always the last operand.
            if let Some((_, start)) = target(slot).zip(spelled.rfind(' ')) {
                spelled.insert_str(start + 1, LABEL_PREFIX);
            }
            spelled
        };
        let mut statements: Vec<_> = program.bundle(bundle).iter().map(spell).collect();
        match program.kind(bundle) {
            BundleKind::Costed if program.costed_slots(bundle).next().is_none() => {
                statements.push("idle".to_owned());
            }
            BundleKind::Free if statements.is_empty() => statements.push("free".to_owned()),
            _ => {}
        }
        _ = writeln!(text, "{}", statements.join(" ; "));
    }
    text
}

const LABEL_PREFIX: &str = "bundle_";

/// The names that fit in scratch, respelled as distinct identifiers.
fn identifiers(names: &ScratchNames, config: &Config) -> ScratchNames {
    let mut taken = FxHashSet::default();
    let respell = |name: &ScratchName| {
        let parts =
            name.name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|part| !part.is_empty());
        let mut identifier = parts.collect::<Vec<_>>().join("_");
        if identifier.starts_with(LABEL_PREFIX)
            || identifier.chars().next().is_none_or(|first| first.is_ascii_digit())
        {
            identifier.insert(0, '_');
        }
        while !taken.insert(identifier.clone()) {
            _ = write!(identifier, "_{}", taken.len());
        }
        ScratchName { name: identifier, ..*name }
    };
    names.all().iter().filter(|name| name.end() <= config.scratch_words).map(respell).collect()
}

/// Whether the assembler would accept the bundle. It refuses some that fault only when reached.
fn can_spell(program: &Program, config: &Config, bundle: u32) -> bool {
    let fits = |list: &[Slot]| list.len() <= config.slot_limit(list[0].engine()) as usize;
    let is_plain = |slot: &Slot| {
        let has_key = matches!(slot.op, Op::Compare | Op::VCompare);
        slot.accesses().all(|access| access.addresses().all(|address| config.word(address).is_some()))
            && (!has_key || is_plain_key(&mut Reader::new(program.note(slot.args[1]))))
    };
    program.malformed(bundle).is_none()
        && program.engine_lists(bundle).all(fits)
        && program.bundle(bundle).iter().all(is_plain)
}

/// Whether a debug key is made of lists, strings and modest integers only.
fn is_plain_key(reader: &mut Reader) -> bool {
    match reader.shape() {
        Shape::List => {
            reader.list(|reader| if is_plain_key(reader) { Ok(()) } else { Err(reader.error("")) }).is_ok()
        }
        _ => matches!(reader.scalar(), Ok(Scalar::Text(_) | Scalar::Integer(-0xFFFF_FFFF..=0xFFFF_FFFF))),
    }
}
