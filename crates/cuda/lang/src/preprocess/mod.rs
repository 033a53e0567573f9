//! The preprocessor: includes, conditions and macros.

mod condition;
mod macros;

use cyclelab_source::File;
use cyclelab_source::words::excerpt;

use self::macros::Macros;
use crate::token::{Kind, Token, tokenize};
use crate::{Error, Fallible, Site, Sources};

/// All that CUDA's and C's own headers declare, as far as it is supported. Every program starts with it.
const RUNTIME: &str = concat!(include_str!("../runtime/device.cuh"), include_str!("../runtime/host.cuh"));
const DEEPEST_INCLUDE: usize = 32;
/// The system headers that people also write in quotes.
const SYSTEM_HEADERS: [&str; 12] = [
    "cuda", "device_", "std", "math", "assert", "time", "string", "float", "limits", "sys/", "cublas",
    "vector_",
];
/// The token that `#pragma unroll` becomes. The count follows it in brackets, which may be empty.
pub(crate) const UNROLL: &str = "#unroll";

struct Preprocessor<'a> {
    sources: Sources<'a>,
    files: &'a mut Vec<String>,
    macros: Macros,
    /// The files that have said `#pragma once`.
    finished: Vec<&'a str>,
    output: Vec<Token>,
}

/// One `#if` that is open.
struct Condition {
    site: Site,
    is_on: bool,
    /// Whether no later branch may be taken: one has been, or the whole lies in a branch that is not.
    is_settled: bool,
}

/// The tokens of a program, ending with [`Kind::End`]. The name of each file that is read is added to `files`.
pub(crate) fn preprocess(sources: Sources, files: &mut Vec<String>) -> Fallible<Vec<Token>> {
    files.push(String::new());
    let mut preprocessor =
        Preprocessor { sources, files, macros: Macros::default(), finished: Vec::new(), output: Vec::new() };
    preprocessor.read(&format!("#define __CUDA_ARCH__ {}\n{RUNTIME}", sources.architecture), 0, 0)?;
    preprocessor.include(sources.entry, Site::default(), 0)?;
    let mut tokens = preprocessor.output;
    let last = tokens.last().map(|token| token.site).unwrap_or_default();
    tokens.push(Token::new(Kind::End, "", last.or(Site { file: 1, line: 1, ..Site::default() })));
    Ok(tokens)
}

impl<'a> Preprocessor<'a> {
    fn include(&mut self, file: &'a File, site: Site, depth: usize) -> Fallible {
        if depth > DEEPEST_INCLUDE {
            return Err(Error::new("limit", "these files include one another without end", site)
                .hint("Start each header with `#pragma once`."));
        } else if self.finished.contains(&&*file.name) {
            return Ok(());
        }
        let known = self.files.iter().skip(1).position(|name| *name == file.name).map(|at| at + 1);
        let index = known.unwrap_or(self.files.len());
        self.files.extend(known.is_none().then(|| file.name.clone()));
        let text =
            file.text().ok_or_else(|| Error::new("syntax", format!("{} is not text", file.name), site))?;
        self.read(text, index as u16, depth)
    }

    fn read(&mut self, text: &str, file: u16, depth: usize) -> Fallible {
        let tokens = tokenize(text, file)?;
        self.macros.spend(tokens.len(), tokens.first().map(|token| token.site).unwrap_or_default())?;
        let (mut conditions, mut plain) = (Vec::<Condition>::new(), Vec::new());
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let is_on = conditions.last().is_none_or(|condition| condition.is_on);
            if !line[0].is("#") {
                plain.extend(line.iter().filter(|_| is_on).cloned());
                continue;
            }
            let [_, directive, rest @ ..] = line else { continue };
            self.emit(std::mem::take(&mut plain))?;
            if !self.follow_condition(directive, rest, &mut conditions)? && is_on {
                self.obey(directive, rest, depth)?;
            }
        }
        match conditions.pop() {
            Some(open) => Err(Error::new("syntax", "this `#if` has no `#endif`", open.site)),
            None => self.emit(plain),
        }
    }

    fn emit(&mut self, tokens: Vec<Token>) -> Fallible {
        let expanded = self.macros.expand(tokens, self.files, 0)?;
        if let Some(quote) = expanded.iter().find(|token| token.kind == Kind::Unclosed) {
            return Err(Error::new("syntax", "this quote is never closed", quote.site));
        }
        self.output.extend(expanded);
        Ok(())
    }

    /// Obeys a directive if it is `#if` or one of its kin, and says whether it was.
    fn follow_condition(
        &mut self,
        directive: &Token,
        rest: &[Token],
        conditions: &mut Vec<Condition>,
    ) -> Fallible<bool> {
        let (name, site) = (&*directive.text, directive.site);
        let is_settled = match name {
            "if" | "ifdef" | "ifndef" => conditions.last().is_some_and(|outer| !outer.is_on),
            "elif" | "else" | "endif" => {
                conditions
                    .pop()
                    .ok_or_else(|| Error::new("syntax", format!("this `#{name}` has no `#if`"), site))?
                    .is_settled
            }
            _ => return Ok(false),
        };
        let is_defined = rest.first().is_some_and(|name| self.macros.has(&name.text));
        let is_on = match name {
            "endif" => return Ok(true),
            _ if is_settled => false,
            "ifdef" => is_defined,
            "ifndef" => !is_defined,
            "else" => true,
            _ => condition::holds(rest, site, &mut self.macros, self.files)?,
        };
        conditions.push(Condition { site, is_on, is_settled: is_settled || is_on });
        Ok(true)
    }

    fn obey(&mut self, directive: &Token, rest: &[Token], depth: usize) -> Fallible {
        let site = directive.site;
        match (&*directive.text, rest) {
            ("define", [name, body @ ..]) if name.kind == Kind::Name => self.macros.define(name, body)?,
            ("undef", [name]) => self.macros.remove(&name.text),
            ("include", [first, ..]) => {
                let written = String::from_iter(rest.iter().map(|token| &*token.text));
                let path = written.trim_matches(['"', '<', '>']).replace('\\', "/");
                match self.find(&path, site) {
                    Some(file) => self.include(file, first.site, depth + 1)?,
                    None if first.is("<") || SYSTEM_HEADERS.iter().any(|start| path.starts_with(start)) => {}
                    None => {
                        let error = Error::new(
                            "missing-header",
                            format!("there is no file `{}`", excerpt(&path)),
                            first.site,
                        );
                        return Err(error.hint("Bring it with the program, in the same folder."));
                    }
                }
            }
            ("pragma", [word, ..]) if word.is("once") => {
                let name = &self.files[usize::from(site.file)];
                self.finished
                    .extend(self.all_files().find(|file| file.name == *name).map(|file| file.name.as_str()));
            }
            ("pragma", [word, count @ ..]) if word.is("unroll") => {
                let [open, close] = ["(", ")"].map(|bracket| Token::new(Kind::Punctuation, bracket, site));
                self.emit([&[Token::new(Kind::Punctuation, UNROLL, site), open], count, &[close]].concat())?;
            }
            ("pragma" | "line" | "warning", _) => {}
            ("error", _) => {
                let words = Vec::from_iter(rest.iter().map(|token| &*token.text)).join(" ");
                return Err(Error::new("error-directive", format!("`#error`: {}", excerpt(&words)), site));
            }
            (name, _) => {
                return Err(Error::new("syntax", format!("this `#{}` cannot be read", excerpt(name)), site));
            }
        }
        Ok(())
    }

    fn all_files(&self) -> impl Iterator<Item = &'a File> + Clone + use<'a> {
        std::iter::once(self.sources.entry).chain(self.sources.headers)
    }

    /// The file that an `#include` means: the one beside the includer, or else any whose path ends so.
    fn find(&self, path: &str, site: Site) -> Option<&'a File> {
        let mut parts = Vec::from_iter(self.files[usize::from(site.file)].split('/'));
        parts.pop();
        for part in path.split('/') {
            match part {
                "." => {}
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        let (beside, ending) =
            (parts.join("/"), format!("/{}", path.trim_start_matches(['.', '/'])).to_lowercase());
        let anywhere =
            || self.all_files().find(|file| format!("/{}", file.name).to_lowercase().ends_with(&ending));
        self.all_files().find(|file| file.name == beside).or_else(anywhere)
    }
}
