//! Splits CUDA source into words, for the tools that must work on a file as it is written, whether or not it
//! builds.

/// A name, a number, a quoted text or one character of punctuation.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    /// The offset of its first byte in the source.
    pub start: usize,
    /// Whether it is the first of its line. A backslash at the end of a line joins the next to it.
    pub starts_line: bool,
}

impl Word<'_> {
    /// The offset of the byte after its last.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is a name or a keyword.
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }
}

/// The words of `source`, without its comments.
pub(crate) fn words(source: &str) -> Vec<Word<'_>> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut words, mut start, mut starts_line) = (Vec::new(), 0, true);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '\\' => rest[1..]
                .find(|next| next != ' ')
                .filter(|&at| rest[1 + at..].starts_with('\n'))
                .map_or(1, |at| at + 2),
            _ if first.is_whitespace() || first == '\u{FEFF}' => {
                starts_line |= first == '\n';
                first.len_utf8()
            }
            _ => {
                let length = match first {
                    '"' | '\'' => quoted_length(rest, first),
                    '0'..='9' => {
                        rest.find(|next| !is_in_name(next) && !".'".contains(next)).unwrap_or(rest.len())
                    }
                    _ if is_in_name(first) => rest.find(|next| !is_in_name(next)).unwrap_or(rest.len()),
                    _ => first.len_utf8(),
                };
                words.push(Word {
                    text: &rest[..length],
                    start,
                    starts_line: std::mem::take(&mut starts_line),
                });
                length
            }
        };
        start += length;
    }
    words
}

/// The length of the quoted text that `rest` starts with. One that is never closed ends with its line.
fn quoted_length(rest: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (at, letter) in rest.char_indices().skip(1) {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '\n' => return at,
            _ if letter == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}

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
