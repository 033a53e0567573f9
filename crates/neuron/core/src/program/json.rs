//! Reads a tile program. The manual gives the format.

use std::fmt;

use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, Origin, OriginId, Place, SourceMap};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};

use super::pattern::element_count;
use super::{
    Access, Form, LoopMark, MAX_OPERATIONS, Op, OpId, Operand, Output, Package, Program, Site, mask,
};

/// The field that holds the format's version, and so tells a tile program from other JSON.
pub const FORMAT_KEY: &str = "tile_program";
/// Each version only adds to the one before.
const VERSION: u32 = 2;
const MAX_CALL_DEPTH: usize = 16;
const MAX_LOOP_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 4096;

#[derive(Deserialize)]
struct Document {
    tile_program: u32,
    #[serde(default)]
    package: Package,
    #[serde(default)]
    origins: Vec<Vec<(String, u32)>>,
    sites: Vec<Site>,
    tensors: Vec<u32>,
    forms: Vec<Form>,
    results: Vec<Output>,
    ops: Ops,
    #[serde(default)]
    order: Vec<(OpId, OpId)>,
}

impl Program {
    /// Reads and validates a program. `name` is the file that an error in the JSON itself points at.
    ///
    /// Fails if the text is malformed, if an operation breaks a rule of the machine, or if the kernel has no
    /// result or never writes one of them.
    pub fn from_json(name: &str, text: &str) -> Result<Self, Box<Diagnostic>> {
        let mut program = Self::unfinished(name, text)?;
        program.settle_outputs()?;
        Ok(program)
    }

    /// Like [`Self::from_json`], for what a kernel recorded before it failed: its operations are checked, but
    /// it needs no result.
    pub fn unfinished(name: &str, text: &str) -> Result<Self, Box<Diagnostic>> {
        let malformed = |cause: String| {
            Diagnostic::error("malformed-program", format!("this is not a tile program: {cause}"))
                .hint("`cyclelab convert` writes one from a kernel's Python.")
        };
        let read = serde_json::from_slice(text.as_bytes()).or_else(|_| serde_json::from_slice(&tidied(text)));
        let document: Document = read.map_err(|error| {
            malformed(error.to_string()).at([Place::line(name, error.line().max(1) as u32)])
        })?;
        let program = document.assemble().map_err(malformed)?;
        program.validate()?;

        Ok(program)
    }
}

/// The JSON without trailing commas, and with the format's own words in lower case. Every byte stays in its
/// place, so that errors still point at the user's text.
fn tidied(text: &str) -> Vec<u8> {
    let (mut bytes, mut at, mut is_users_text) = (text.as_bytes().to_vec(), 0, false);
    let next_is =
        |at: usize, marks: &[char]| text.get(at + 1..).is_some_and(|it| it.trim_start().starts_with(marks));
    while at < bytes.len() {
        if bytes[at] == b',' && next_is(at, &[']', '}']) {
            bytes[at] = b' ';
        } else if bytes[at] == b'"' {
            let start = at + 1;
            at = start;
            while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            let Some(string) = bytes.get_mut(start..at) else { break };
            let is_key = next_is(at, &[':']);
            if is_key || !is_users_text {
                string.make_ascii_lowercase();
            }
            if is_key {
                is_users_text = matches!(&*string, b"name" | b"prefix" | b"origins");
            }
        }
        at += 1;
    }
    bytes
}

impl Document {
    fn assemble(mut self) -> Result<Program, String> {
        if !(1..=VERSION).contains(&self.tile_program) {
            return Err(format!("it has version {}, from a newer cyclelab", self.tile_program));
        }
        for site in &mut self.sites {
            site.elements = element_count(&site.shape)?;
            site.width = site.shape.iter().skip(1).product();
        }
        let files = self.origins.iter().flatten().map(|(file, _)| file);
        if self.sites.iter().map(|site| &site.name).chain(files).any(|name| name.len() > MAX_NAME_BYTES) {
            let limit = grouped(MAX_NAME_BYTES);
            return Err(format!("a name is longer than {limit} bytes, which is the limit"));
        }
        for (index, form) in self.forms.iter_mut().enumerate() {
            form.complete().map_err(|rule| format!("form {index} {rule}"))?;
        }
        mask::apply(&mut self.forms)?;

        let mut source_map = SourceMap::default();
        let mut add_chain = |chain: &Vec<(String, u32)>| {
            chain.iter().take(MAX_CALL_DEPTH).rev().fold(OriginId::UNKNOWN, |caller, (file, line)| {
                let file = source_map.file_id(file);
                source_map.add(Origin { file, line: *line, caller, ..Origin::default() })
            })
        };
        let origins: Vec<_> = self.origins.iter().map(&mut add_chain).collect();
        let Self { package, sites, tensors, forms, results, mut order, .. } = self;
        let Ops { ops, operands, marks, .. } = self.ops;

        let named_origins = sites.iter().map(|site| site.origin).chain(forms.iter().map(|form| form.origin));
        check_ids("origin", named_origins, origins.len())?;
        check_ids("site", tensors.iter().copied(), sites.len())?;
        check_ids("form", ops.iter().map(|op| op.form), forms.len())?;
        let named_tensors = operands.iter().map(|it| it.tensor).chain(results.iter().map(|it| it.tensor));
        check_ids("tensor", named_tensors, tensors.len())?;
        check_ids("op", order.iter().map(|pair| pair.0), ops.len())?;
        if let Some((later, earlier)) = order.iter().find(|(later, earlier)| later <= earlier) {
            return Err(format!("op {later} is to wait for op {earlier}, which does not come before it"));
        }
        order.sort_unstable();
        let ends = ops.iter().skip(1).map(|op| op.first_operand as usize).chain([operands.len()]);
        let mut write_counts = vec![0u8; tensors.len()];
        for (index, (op, end)) in ops.iter().zip(ends).enumerate() {
            let (form, given) = (&forms[op.form as usize], end - op.first_operand as usize);
            let wanted = form.operands.len();
            if given != wanted {
                return Err(format!("op {index} must have {wanted} operands, as its form has"));
            }
            for result in &operands[op.first_operand as usize..][..form.written] {
                write_counts[result.tensor as usize] = write_counts[result.tensor as usize].saturating_add(1);
            }
        }
        let (recast_sites, accesses) = (Default::default(), vec![Access::Plain; tensors.len()]);
        let mut program = Program {
            package,
            source_map,
            origins,
            sites,
            tensors,
            forms,
            ops,
            operands,
            marks,
            order,
            outputs: results,
            recast_sites,
            accesses,
            write_counts,
        };
        program.find_accesses()?;
        Ok(program)
    }
}

fn check_ids(what: &str, ids: impl Iterator<Item = u32>, count: usize) -> Result<(), String> {
    match ids.max().filter(|&id| id as usize >= count) {
        Some(id) => Err(format!("it names {what} {id}, but has only {count}")),
        None => Ok(()),
    }
}

/// A program's operations and loop marks, read straight into flat lists since there may be millions.
#[derive(Default)]
struct Ops {
    ops: Vec<Op>,
    operands: Vec<Operand>,
    marks: Vec<(OpId, LoopMark)>,
    open_loops: usize,
}

impl<'de> Deserialize<'de> for Ops {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Ops {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of operations")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element_seed(Item(&mut self))?.is_some() {
            if self.ops.len() > MAX_OPERATIONS {
                return Err(Error::custom(format!("the limit is {} operations", grouped(MAX_OPERATIONS))));
            }
        }
        Ok(self)
    }
}

struct Item<'a>(&'a mut Ops);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Item<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"`[form, tensor, offset, …]`, "for", "next" or "end""#)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let mark = match text {
            "for" => LoopMark::For,
            "next" => LoopMark::Next,
            "end" => LoopMark::End,
            _ => return Err(E::unknown_variant(text, &["for", "next", "end"])),
        };
        match (mark, self.0.open_loops) {
            (LoopMark::For, MAX_LOOP_DEPTH) => {
                return Err(E::custom(format!(
                    "loops nest more than {MAX_LOOP_DEPTH} deep, which is the limit"
                )));
            }
            (LoopMark::For, _) => self.0.open_loops += 1,
            (_, 0) => return Err(E::custom(format!(r#""{text}" has no "for" before it"#))),
            (LoopMark::Next, _) => {}
            (LoopMark::End, _) => self.0.open_loops -= 1,
        }
        self.0.marks.push((self.0.ops.len() as OpId, mark));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut numbers: A) -> Result<(), A::Error> {
        let form = numbers.next_element()?.ok_or_else(|| Error::custom("an op has no form"))?;
        self.0.ops.push(Op { form, first_operand: self.0.operands.len() as u32 });
        while let Some(tensor) = numbers.next_element()? {
            let offset = numbers.next_element()?.ok_or_else(|| Error::custom("a tensor has no offset"))?;
            self.0.operands.push(Operand { tensor, offset });
        }
        Ok(())
    }
}

#[test]
fn tidying_keeps_the_users_own_words() {
    for (text, tidy) in [
        (
            r#"{"Name": "A\",]B", "memory": "SBUF", "shape": [1, ],}"#,
            r#"{"name": "A\",]B", "memory": "sbuf", "shape": [1  ] }"#,
        ),
        (
            r#"{"origins": [[["K.py", 1]]], "ops": ["For"]}"#,
            r#"{"origins": [[["K.py", 1]]], "ops": ["for"]}"#,
        ),
        (r#"["cut off \"#, r#"["cut off \"#),
    ] {
        assert_eq!(String::from_utf8(tidied(text)).unwrap(), tidy);
    }
}
