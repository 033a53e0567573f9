//! Places in the source, and errors that point at them.

use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, Place};

/// Makes an [`Error`] from its site, its code, and a message as `format!` takes one.
macro_rules! error {
    ($site:expr, $code:expr, $($message:tt)+) => {
        $crate::Error::new($code, format!($($message)+), $site)
    };
}

/// Returns early with the error that `error!` makes of the same arguments.
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err(error!($($arguments)+))
    };
}

/// A token's place in the source. The default lies in the runtime's own header, which no person has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// The file, as an index into [`Program::files`](crate::Program::files). The runtime's header is 0.
    pub file: u16,
    /// The line's number, counted from 1.
    pub line: u32,
    /// The token's first character, counted from 0.
    pub column: u16,
    /// The number of the token's characters.
    pub length: u16,
}

impl Site {
    /// The start of the program's own file.
    pub(crate) const FIRST_LINE: Self = Self { file: 1, line: 1, column: 0, length: 0 };

    /// Whether it lies in the runtime's header, so that whatever happens there is put down to the caller.
    #[inline]
    pub fn is_in_runtime(self) -> bool {
        self.file == 0
    }

    /// This site if it is a person's, and otherwise `caller`.
    #[inline]
    pub fn or(self, caller: Self) -> Self {
        if self.is_in_runtime() { caller } else { self }
    }

    /// The place for a diagnostic, given the names of the files. The runtime's header has none.
    pub fn place(self, files: &[String]) -> Option<Place> {
        let file = files.get(usize::from(self.file)).filter(|_| !self.is_in_runtime())?.clone();
        let start = u32::from(self.column);
        Some(Place { file, line: self.line, columns: Some((start, start + u32::from(self.length.max(1)))) })
    }
}

/// A mistake in a program, found by building or by running it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// A stable name for its kind, such as `syntax` or `out-of-bounds`.
    pub code: &'static str,
    /// What is wrong, for a person to read.
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
    /// Where it is, and then any other place that has a part in it.
    pub sites: Vec<Site>,
}

/// The result of a step that may find an [`Error`].
pub type Fallible<T = ()> = Result<T, Box<Error>>;

impl Error {
    /// The code of an error about something that is valid CUDA, but is not supported here.
    pub const UNSUPPORTED: &str = "unsupported";

    /// The code of an error about a program that is too large, is too deeply nested, or uses too much memory.
    pub const LIMIT: &str = "limit";

    /// The code of the error that stops a run at a limit on its length.
    pub const TOO_LONG: &str = "cycle-limit";

    /// Makes an error with no hint.
    pub fn new(code: &'static str, message: impl Into<String>, site: Site) -> Box<Self> {
        Box::new(Self { code, message: message.into(), hint: None, sites: vec![site] })
    }

    /// The error for a feature, named in the plural, that is not supported.
    pub fn unsupported(feature: &str, site: Site) -> Box<Self> {
        Self::new(Self::UNSUPPORTED, format!("{feature} are not supported"), site)
    }

    /// The error for a program that has more of something, named in the plural, than it may.
    pub(crate) fn too_many(things: &str, limit: impl TryInto<u64>, site: Site) -> Box<Self> {
        Self::new(Self::LIMIT, format!("there are too many {things}: the limit is {}", grouped(limit)), site)
    }

    /// Sets the advice on what to try next.
    pub fn hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Self> {
        self.hint = Some(hint.into());
        self
    }

    /// Sets the advice on what to try next, if it applies.
    pub(crate) fn hint_if(self: Box<Self>, applies: bool, hint: impl Into<String>) -> Box<Self> {
        if applies { self.hint(hint) } else { self }
    }

    /// Adds another place that has a part in it.
    pub fn and(mut self: Box<Self>, site: Site) -> Box<Self> {
        self.sites.push(site);
        self
    }

    /// The error as a diagnostic, given the names of the files. Its second site becomes the other place.
    pub fn diagnostic(&self, files: &[String]) -> Diagnostic {
        let mut places = self.sites.iter().filter_map(|site| site.place(files));
        let first = Diagnostic::error(self.code, &self.message).at(places.next());
        let diagnostic = Diagnostic { hint: self.hint.clone(), ..first };
        match places.next() {
            Some(other) => diagnostic.also_at(other),
            None => diagnostic,
        }
    }
}
