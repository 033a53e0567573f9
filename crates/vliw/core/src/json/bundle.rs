//! Reads one bundle. A bundle that the machine cannot run is kept, since it faults only when reached.

use std::borrow::Cow;
use std::ops::Range;

use cyclelab_source::OriginId;
use cyclelab_source::literal::{Reader, Result, Scalar, Shape};
use cyclelab_source::words::{count, excerpt};

use crate::{BundleKind, Engine, Malformed, Op, Program, Role, Slot};

/// Reads bundles from JSON or Python literals, one at a time. It keeps its buffers from one to the next.
#[derive(Default)]
pub struct BundleReader {
    slots: Vec<Slot>,
    lists: Vec<List>,
}

/// One key of a bundle, with its slots up to the first flaw.
struct List {
    engine: Option<Engine>,
    slots: Range<usize>,
    flaw: Option<Box<Malformed>>,
}

fn flaw(message: String, hint: Option<String>) -> Box<Malformed> {
    Box::new(Malformed { json: String::new(), message, hint, is_unknown_engine: false, listed: None })
}

impl BundleReader {
    /// Appends the next value of `reader` to `program` as a bundle, whose slots all have `origin`.
    ///
    /// It fails only on bad syntax. A value that is not a valid bundle is kept as a [`Malformed`] one.
    pub fn read(&mut self, reader: &mut Reader, program: &mut Program, origin: OriginId) -> Result<()> {
        let mut start = reader.clone();
        self.slots.clear();
        self.lists.clear();
        if reader.shape() == Shape::Map {
            reader.map(|reader, key| self.read_list(reader, &key, program))?;
        } else {
            let message = format!("`{}` is not a bundle", excerpt(&reader.json()?));
            self.lists.push(List { engine: None, slots: 0..0, flaw: Some(flaw(message, None)) });
        }

        let mut kind = BundleKind::Free;
        for list in self.lists.drain(..) {
            self.slots[list.slots].iter().for_each(|&slot| program.push_slot(slot, origin));
            if let Some(flaw) = list.flaw {
                kind = program.add_malformed(Malformed { json: start.json()?, ..*flaw });
                break;
            }
            if list.engine != Some(Engine::Debug) {
                kind = BundleKind::Costed;
            }
        }
        program.end_bundle(kind, origin);
        Ok(())
    }

    fn read_list(&mut self, reader: &mut Reader, key: &str, program: &mut Program) -> Result<()> {
        let engine = Engine::from_name(key);
        let start = self.slots.len();
        let flaw = match (engine, reader.shape()) {
            (Some(Engine::Debug), Shape::List) => {
                reader.list(|reader| read_debug_slot(reader, program).map(|slot| self.slots.push(slot)))?;
                None
            }
            (Some(Engine::Debug), _) => reader.skip().map(|()| None)?,
            (Some(engine), Shape::List) => self.read_slots(reader, engine)?,
            (Some(engine), _) => Some(flaw(
                format!("{engine} needs a list of slots, not `{}`", excerpt(&reader.json()?)),
                None,
            )),
            (None, _) => {
                reader.skip()?;
                let hint = "The engines are alu, valu, load, store, flow and debug, in lower case.";
                let mut flaw = flaw(format!("there is no engine `{}`", excerpt(key)), Some(hint.to_owned()));
                flaw.is_unknown_engine = true;
                Some(flaw)
            }
        };
        let list = List { engine, slots: start..self.slots.len(), flaw };
        // As in Python, a repeated key keeps its first place and its last value.
        match self.lists.iter_mut().find(|earlier| earlier.engine == engine) {
            Some(_) if engine.is_none() => {}
            Some(earlier) => *earlier = list,
            None => self.lists.push(list),
        }
        Ok(())
    }

    fn read_slots(&mut self, reader: &mut Reader, engine: Engine) -> Result<Option<Box<Malformed>>> {
        let (mut first_flaw, mut listed) = (None, 0);
        reader.list(|reader| {
            listed += 1;
            if first_flaw.is_some() {
                return reader.skip();
            }
            if let Some(slot) = read_plain_slot(reader, engine) {
                self.slots.push(slot);
                return Ok(());
            }
            match read_slot(reader, engine)? {
                Ok(slot) => self.slots.push(slot),
                Err(flaw) => first_flaw = Some(flaw),
            }
            Ok(())
        })?;
        if let Some(flaw) = &mut first_flaw {
            flaw.listed = Some((engine, listed));
        }
        Ok(first_flaw)
    }
}

/// The fast path for reading a slot that is well formed and spelled as JSON's writers spell it. For any other
/// it gives `None`, and leaves `reader` where it was.
#[inline]
fn read_plain_slot(reader: &mut Reader, engine: Engine) -> Option<Slot> {
    let (mut ahead, mut operands) = (reader.clone(), [0; 4]);
    let (name, given) = ahead.word_and_numbers(&mut operands)?;
    let op = Op::find(engine, name).filter(|op| op.spec().operands.len() == given)?;
    *reader = ahead;
    Some(Slot::new(op, &operands[..given]))
}

fn read_slot(reader: &mut Reader, engine: Engine) -> Result<std::result::Result<Slot, Box<Malformed>>> {
    if reader.shape() != Shape::List {
        let hint = format!("An engine takes a list of slots, even for one: \"{engine}\": [[…]].");
        return Ok(Err(flaw(format!("`{}` is not a slot", excerpt(&reader.json()?)), Some(hint))));
    }
    let mut start = reader.clone();
    let mut name = None::<Cow<str>>;
    let (mut operands, mut given, mut all_integers) = ([0; 4], 0, true);
    reader.list(|reader| {
        let item = reader.scalar_or_skip()?.unwrap_or(Scalar::Null);
        if name.is_none() {
            name = Some(item.into_text());
            return Ok(());
        }
        match (item.integer(), operands.get_mut(given)) {
            (Some(value), Some(operand)) => *operand = value,
            _ => all_integers = false,
        }
        given += 1;
        Ok(())
    })?;

    let name = name.unwrap_or_default();
    let Some(op) = Op::find(engine, &name) else {
        let message = format!("{engine} has no operation `{}`", excerpt(&name));
        return Ok(Err(flaw(message, Some(engine.suggestion(&name)))));
    };
    let wanted = op.spec().operands.len();
    let message = if given != wanted {
        format!("`{name}` takes {}, not {given}", count(wanted, "operand"))
    } else if !all_integers {
        format!("an operand of `{}` is not an integer", excerpt(&start.json()?))
    } else {
        return Ok(Ok(Slot::new(op, &operands[..given])));
    };
    Ok(Err(flaw(message, Some(format!("It is written `{}`.", op.signature())))))
}

/// Reads a debug slot. The machine ignores one that it does not know, so any such slot becomes a comment.
fn read_debug_slot(reader: &mut Reader, program: &mut Program) -> Result<Slot> {
    let mut items = Vec::new();
    match reader.shape() {
        Shape::List => reader.list(|reader| reader.json().map(|item| items.push(item)))?,
        _ => items.push(reader.json()?),
    }
    let scalar = |index: usize| Reader::new(items.get(index)?).scalar().ok();
    let op = scalar(0).and_then(|name| Op::find(Engine::Debug, &name.into_text()));
    let last_role =
        op.and_then(|op| op.spec().operands.get(items.len().checked_sub(2)?)).map(|last| last.role);
    let operands = (1..items.len()).map(|index| scalar(index)?.integer());
    if let (Some(Op::Assume), Some(operands @ [_, _, _])) =
        (op, operands.collect::<Option<Vec<_>>>().as_deref())
    {
        return Ok(Slot::new(Op::Assume, operands));
    }
    let comment = match (op.filter(|_| last_role == Some(Role::Note)), scalar(1)) {
        (Some(Op::Comment), Some(text)) => text.into_text().into_owned(),
        (Some(op @ (Op::Compare | Op::VCompare)), Some(Scalar::Integer(address))) => {
            return Ok(Slot::new(op, &[address, program.add_note(items[2].as_str())]));
        }
        _ => items.join(" "),
    };
    Ok(Slot::new(Op::Comment, &[program.add_note(comment)]))
}
