//! The preprocessor: includes, conditions and macros.

mod condition;
mod headers;
mod macros;

use cyclelab_source::File;
use cyclelab_source::words::excerpt;

pub use self::headers::find_header;
use self::headers::{is_like_system_header, is_standard_header};
use self::macros::{MAX_TOKENS, Macros};
use crate::token::{Kind, Token, tokenize, unescape};
use crate::{Error, Fallible, Site, Sources};

/// All that CUDA's and C's own headers declare, as far as it is supported. Every program starts with it.
const RUNTIME: [&str; 6] = [
    include_str!("../runtime/types.cuh"),
    include_str!("../runtime/math.cuh"),
    include_str!("../runtime/half.cuh"),
    include_str!("../runtime/threads.cuh"),
    include_str!("../runtime/c_library.cuh"),
    include_str!("../runtime/cuda_api.cuh"),
];
/// The rest of the runtime, each part with the words that lead to it. A part is left out of a program that
/// has none of its words, which makes that quicker to build. A program does not see the macros of these.
const LIBRARIES: [(&[&str], &str); 6] = [
    (&["cooperative_groups"], include_str!("../runtime/cooperative_groups.cuh")),
    (
        &[
            "__nv_bfloat16",
            "__nv_bfloat162",
            "nv_bfloat16",
            "nv_bfloat162",
            "__float2bfloat16",
            "__float2bfloat16_rn",
        ],
        include_str!("../runtime/bfloat16.cuh"),
    ),
    (&["std", "throw", "function"], include_str!("../runtime/std_algorithms.cuh")),
    (&["std", "throw"], include_str!("../runtime/std_containers.cuh")),
    (&["std"], include_str!("../runtime/std_system.cuh")),
    (&["function"], include_str!("../runtime/std_function.cuh")),
];
/// How deeply files may include one another.
const DEEPEST_INCLUDE: usize = 32;
/// The most [unread headers](Preprocessed::unread_headers) that are kept, for a hint to name.
const MAX_UNREAD_HEADERS: usize = 3;
/// The token that `#pragma unroll` becomes. The count follows it in brackets, which may be empty.
pub(crate) const UNROLL: &str = "#unroll";

/// A program once its directives have been obeyed.
#[derive(Default)]
pub(crate) struct Preprocessed {
    /// Its tokens, which start with the runtime's and end with [`Kind::End`].
    pub tokens: Vec<Token>,
    pub warnings: Vec<Error>,
    /// The first few headers that were taken to be the system's, but may be the program's own.
    pub unread_headers: Vec<String>,
}

struct Preprocessor<'a> {
    sources: Sources<'a>,
    files: &'a mut Vec<String>,
    macros: Macros,
    /// The files that have said `#pragma once`.
    finished: Vec<&'a str>,
    /// The tokens since the last directive, whose macros have yet to be expanded.
    unexpanded: Vec<Token>,
    output: Preprocessed,
}

/// What an `#include` names.
enum Header<'a> {
    Own(&'a File),
    /// The path of a header that is taken to be the system's. It is not read, since the runtime stands for them all.
    System(String),
}

/// One `#if` that is open.
struct Condition {
    site: Site,
    is_on: bool,
    /// Whether no later branch may be taken: one has been, or the whole lies in a branch that is not.
    is_settled: bool,
    has_else: bool,
}

/// Obeys a program's directives. The name of each file that is read is added to `files`.
pub(crate) fn preprocess(sources: Sources, files: &mut Vec<String>) -> Fallible<Preprocessed> {
    files.push(String::new());
    let mut preprocessor = Preprocessor {
        sources,
        files,
        macros: Macros::default(),
        finished: Vec::new(),
        unexpanded: Vec::new(),
        output: Preprocessed::default(),
    };
    preprocessor.read(&format!("#define __CUDA_ARCH__ {}", sources.architecture), 0, 0)?;
    RUNTIME.iter().try_for_each(|header| preprocessor.read(header, 0, 0))?;
    let (runtime_macros, start) = (preprocessor.macros.clone(), preprocessor.output.tokens.len());
    preprocessor.include(sources.entry, Site::FIRST_LINE, 0)?;

    let own = preprocessor.output.tokens.split_off(start);
    preprocessor.macros = runtime_macros;
    for (words, library) in LIBRARIES {
        if own.iter().any(|token| words.contains(&&*token.text)) {
            preprocessor.read(library, 0, 0)?;
        }
    }
    let mut output = preprocessor.output;
    output.tokens.extend(own);
    let last = output.tokens.last().map(|token| token.site).unwrap_or_default();
    output.tokens.push(Token::new(Kind::End, "", last.or(Site::FIRST_LINE)));
    Ok(output)
}

impl<'a> Preprocessor<'a> {
    fn include(&mut self, file: &'a File, site: Site, depth: usize) -> Fallible {
        if depth > DEEPEST_INCLUDE {
            let error = Error::too_many("files that include one another", DEEPEST_INCLUDE, site);
            return Err(error.hint("Start each header with `#pragma once`."));
        } else if self.finished.contains(&&*file.name) {
            return Ok(());
        }
        let known = self.files.iter().skip(1).position(|name| *name == file.name).map(|at| at + 1);
        let index = u16::try_from(known.unwrap_or(self.files.len()))
            .map_err(|_| error!(site, Error::LIMIT, "there are too many files"))?;
        self.files.extend(known.is_none().then(|| file.name.clone()));
        let text = file.text().ok_or_else(|| error!(site, "syntax", "{} is not text", file.name))?;
        self.macros.spend(text.len() / 32, site)?;
        self.read(text, index, depth)
    }

    fn read(&mut self, text: &str, file: u16, depth: usize) -> Fallible {
        let tokens = tokenize(text, file, MAX_TOKENS)?;
        self.macros.spend(tokens.len(), tokens.last().map_or(Site::FIRST_LINE, |token| token.site))?;
        let mut conditions = Vec::<Condition>::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let is_on = conditions.last().is_none_or(|condition| condition.is_on);
            match line {
                [hash, directive, rest @ ..] if hash.is("#") => {
                    let is_condition = self.follow_condition(directive, rest, &mut conditions)?;
                    if is_on && !is_condition {
                        self.obey(directive, rest, depth)?;
                    }
                }
                _ if is_on && !line[0].is("#") => self.unexpanded.extend_from_slice(line),
                _ => {}
            }
        }
        match conditions.pop() {
            Some(open) => Err(error!(open.site, "syntax", "this `#if` has no `#endif`")),
            None => self.expand(),
        }
    }

    /// Expands the tokens that have been gathered, as must be done before any macro changes.
    fn expand(&mut self) -> Fallible {
        let expanded = self.macros.expand(std::mem::take(&mut self.unexpanded), self.files, 0)?;
        let mut tokens = expanded.into_iter();
        while let Some(token) = tokens.next() {
            match tokens.as_slice() {
                _ if token.kind == Kind::Unclosed => {
                    bail!(token.site, "syntax", "this quote is never closed");
                }
                [_, text, _, ..] if token.is("_Pragma") && text.kind == Kind::String => {
                    let text = unescape(&text.text);
                    let words = tokenize(&String::from_utf8_lossy(&text), token.site.file, MAX_TOKENS)?;
                    let words =
                        Vec::from_iter(words.into_iter().map(|word| Token { site: token.site, ..word }));
                    let made = self.pragma(&words, token.site)?;
                    self.output.tokens.extend(self.macros.expand(made, self.files, 0)?);
                    tokens.nth(2);
                }
                _ => self.output.tokens.push(token),
            }
        }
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
                let open = conditions.pop().filter(|open| name == "endif" || !open.has_else);
                open.ok_or_else(|| error!(site, "syntax", "this `#{name}` has no `#if`"))?.is_settled
            }
            _ => return Ok(false),
        };
        let is_defined = rest.first().is_some_and(|name| self.macros.has(&name.text));
        let is_on = match name {
            "endif" => return Ok(true),
            _ if is_settled => false,
            "ifdef" | "ifndef" if rest.is_empty() => bail!(site, "syntax", "this `#{name}` needs a name"),
            "ifdef" => is_defined,
            "ifndef" => !is_defined,
            "else" => true,
            _ => condition::holds(&self.without_has_include(rest), site, &mut self.macros, self.files)?,
        };
        conditions.push(Condition { site, is_on, is_settled: is_settled || is_on, has_else: name == "else" });
        Ok(true)
    }

    /// A condition in which each `__has_include(…)` has become a number.
    fn without_has_include(&self, mut rest: &[Token]) -> Vec<Token> {
        let mut settled = Vec::new();
        while let Some(first) = rest.split_off_first() {
            if !first.is("__has_include") {
                settled.push(first.clone());
                continue;
            }
            let Some(end @ 2..) = rest.iter().position(|token| token.is(")")) else { return Vec::new() };
            let is_there = self.header(&rest[1..end]).is_ok();
            settled.push(Token::new(Kind::Number, if is_there { "1" } else { "0" }, first.site));
            rest = &rest[end + 1..];
        }
        settled
    }

    fn obey(&mut self, directive: &Token, rest: &[Token], depth: usize) -> Fallible {
        let site = directive.site;
        let words = || excerpt(&Vec::from_iter(rest.iter().map(|token| &*token.text)).join(" "));
        match (&*directive.text, rest) {
            ("define", [name, body @ ..]) if name.kind == Kind::Name => {
                self.expand().and_then(|()| self.macros.define(name, body))?;
            }
            ("undef", [name]) => self.expand().map(|()| self.macros.remove(&name.text))?,
            ("include", [first, ..]) => {
                self.expand()?;
                let written = if first.kind == Kind::Name {
                    self.macros.expand(rest.to_vec(), self.files, 0)?
                } else {
                    rest.to_vec()
                };
                self.macros.spend(self.sources.headers.len(), site)?;
                match self.header(&written).map_err(|error| Error { sites: vec![first.site], ..*error })? {
                    Header::Own(file) => self.include(file, first.site, depth + 1)?,
                    Header::System(path) if self.macros.has("NDEBUG") && path.contains("assert") => {
                        self.read("#define assert(...) ((void)0)", 0, depth)?;
                    }
                    Header::System(path) => {
                        let unread = &mut self.output.unread_headers;
                        if !is_standard_header(&path)
                            && unread.len() < MAX_UNREAD_HEADERS
                            && !unread.contains(&path)
                        {
                            unread.push(path);
                        }
                    }
                }
            }
            ("pragma", _) => {
                let made = self.pragma(rest, site)?;
                self.unexpanded.extend(made);
            }
            ("line", _) => {}
            ("warning", _) => {
                self.output.warnings.push(*error!(site, "warning-directive", "`#warning`: {}", words()));
            }
            ("error", _) => bail!(site, "error-directive", "`#error`: {}", words()),
            (name, _) => bail!(site, "syntax", "this `#{}` cannot be read", excerpt(name)),
        }
        Ok(())
    }

    /// Obeys a pragma, and gives the tokens that stand for it. As in any compiler, most have none.
    fn pragma(&mut self, words: &[Token], site: Site) -> Fallible<Vec<Token>> {
        let unroll = |count: &[Token]| {
            let [word, open, close] =
                [UNROLL, "(", ")"].map(|text| Token::new(Kind::Punctuation, text, site));
            [&[word, open], count, &[close]].concat()
        };
        match words.split_first().map(|(first, rest)| (&*first.text, rest)) {
            Some(("unroll", count)) => return Ok(unroll(count)),
            Some(("nounroll", _)) => return Ok(unroll(&[Token::new(Kind::Number, "1", site)])),
            Some(("pack" | "push_macro" | "pop_macro", _)) => {
                return Err(Error::unsupported(&format!("pragmas such as `{}`", words[0].text), site));
            }
            Some(("once", _)) => {
                let name = &self.files[usize::from(site.file)];
                let file = self.all_files().find(|file| file.name == *name).map(|file| file.name.as_str());
                self.finished.extend(file.filter(|name| !self.finished.contains(name)));
            }
            _ => {}
        }
        Ok(Vec::new())
    }

    /// What an `#include` names.
    fn header(&self, written: &[Token]) -> Fallible<Header<'a>> {
        let site = written.first().map_or(Site::FIRST_LINE, |first| first.site);
        let text = String::from_iter(written.iter().map(|token| &*token.text));
        let is_quoted = text.len() > 2 && text.starts_with('"') && text.ends_with('"');
        if !(is_quoted || text.len() > 2 && text.starts_with('<') && text.ends_with('>')) {
            bail!(site, "syntax", "a header's name must stand in quotes, or in `<` and `>`");
        }
        let path = text[1..text.len() - 1].replace('\\', "/");
        match find_header(self.all_files(), &self.files[usize::from(site.file)], &path) {
            Some(file) => Ok(Header::Own(file)),
            None if is_quoted && !is_like_system_header(&path) => {
                let error = error!(site, "missing-header", "there is no file `{}`", excerpt(&path));
                Err(error.hint(
                    "Bring it with the program, in the same folder. A path or a symbolic link that leads outside \
                     that folder is not followed, so copy the file itself.",
                ))
            }
            None => Ok(Header::System(path)),
        }
    }

    fn all_files(&self) -> impl Iterator<Item = &'a File> + Clone + use<'a> {
        std::iter::once(self.sources.entry).chain(self.sources.headers)
    }
}
