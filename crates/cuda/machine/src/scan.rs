//! Reads CUDA source by lines of words, for the tools that must work on a file as it is written, whether or not it
//! builds.

pub(crate) use cyclelab_cuda_lang::{Word, words};

/// Groups words by their lines.
pub(crate) fn lines<'a, 'b>(words: &'b [Word<'a>]) -> impl Iterator<Item = &'b [Word<'a>]> {
    words.chunk_by(|_, next| !next.starts_line)
}

/// If a line is for the preprocessor, gives the name of its directive and the words after that.
pub(crate) fn directive<'a, 'b>(line: &'b [Word<'a>]) -> Option<(&'a str, &'b [Word<'a>])> {
    match line {
        [Word { text: "#", .. }, name, rest @ ..] => Some((name.text, rest)),
        _ => None,
    }
}
