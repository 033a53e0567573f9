//! Writes a program's own headers into it, so that it can be sent or saved as one file.

use std::collections::BTreeSet;

use cyclelab_cuda_lang::find_header;
use cyclelab_machine::{SetupError, Source};
use cyclelab_source::File;
use cyclelab_source::words::megabytes;

use crate::scan::{self, Word};

/// The limit on the text that is written. A header is written out each time that it may be read.
const MAX_BYTES: usize = 16 << 20;

/// The text of a program with its headers in place of their `#include` lines. `read` has the names of the files
/// that the preprocessor read, and any other is left out.
pub(crate) fn inlined(source: Source, read: &[String]) -> Result<String, SetupError> {
    let files = std::iter::once(source.file).chain(source.others).filter(|file| read.contains(&file.name));
    let mut writer = Writer { files: files.collect(), ..Writer::default() };
    writer.write(0, false)?;
    Ok(writer.text)
}

/// Each file is known by its index in `files`.
#[derive(Default)]
struct Writer<'a> {
    files: Vec<&'a File>,
    /// The files that are being written, the outermost first.
    open: Vec<usize>,
    /// The files with `#pragma once` that have been written under no `#if`, and so are never read again.
    settled: BTreeSet<usize>,
    /// The files whose `#pragma once` has become an `#ifndef`.
    guarded: BTreeSet<usize>,
    bytes_read: usize,
    text: String,
}

impl Writer<'_> {
    /// Writes one file. `is_conditional` says whether its `#include` stands under an `#if`.
    fn write(&mut self, index: usize, is_conditional: bool) -> Result<(), SetupError> {
        // The program builds, so a file that includes itself has a guard.
        if self.open.contains(&index) || self.settled.contains(&index) {
            return Ok(());
        }
        let file = self.files[index];
        let source = file.text().map_or("", |text| text);
        self.bytes_read += source.len();
        if self.bytes_read > MAX_BYTES {
            let limit = megabytes(MAX_BYTES as u64);
            return Err(SetupError(format!("with its headers written in, the program has over {limit}")));
        }
        let words = scan::words(source);
        let is_once = scan::lines(&words).any(is_pragma_once);
        // A file that was first written under an `#if` may have been read there.
        let is_guarded = is_once && (is_conditional || self.guarded.contains(&index));
        if is_guarded {
            self.text += &format!("#ifndef INCLUDED_FILE_{index}\n#define INCLUDED_FILE_{index}\n");
            self.guarded.insert(index);
        }
        self.settled.extend((is_once && !is_conditional).then_some(index));
        self.open.push(index);

        let (mut copied, mut depth) = (0, 0u32);
        for line in scan::lines(&words) {
            let header = match scan::directive(line) {
                Some(("if" | "ifdef" | "ifndef", _)) => {
                    depth += 1;
                    continue;
                }
                Some(("endif", _)) => {
                    depth = depth.saturating_sub(1);
                    continue;
                }
                Some(("include", path)) if let Some(header) = self.find(path, &file.name) => Some(header),
                _ if is_pragma_once(line) => None,
                _ => continue,
            };
            self.text += &source[copied..line[0].start];
            copied = line[line.len() - 1].end();
            if let Some(header) = header {
                self.write(header, is_conditional || is_guarded || depth > 0)?;
            }
        }
        self.text += &source[copied..];
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        if is_guarded {
            self.text += "#endif\n";
        }
        self.open.pop();
        Ok(())
    }

    /// The file that an `#include` in the file called `includer` means.
    fn find(&self, path: &[Word], includer: &str) -> Option<usize> {
        let written = String::from_iter(path.iter().map(|word| word.text));
        let found = find_header(self.files.iter().copied(), includer, written.trim_matches(['"', '<', '>']))?;
        self.files.iter().position(|file| file.name == found.name)
    }
}

fn is_pragma_once(line: &[Word]) -> bool {
    matches!(scan::directive(line), Some(("pragma", [Word { text: "once", .. }])))
}
