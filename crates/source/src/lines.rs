//! From byte offsets to lines and columns.

use std::ops::Range;

use crate::Place;

/// Columns are not worked out past this many bytes into a line: counting them would make a
/// one-line file of many megabytes cost quadratic time.
const LONGEST_LINE: usize = 20_000;

/// Where each line of a text starts, for turning byte offsets into lines and columns.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// Whether the text is all ASCII, so that a count of bytes is also a count of characters.
    is_ascii: bool,
}

impl<'a> LineIndex<'a> {
    /// Indexes `text`, whose lines end in `\n`.
    pub fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts, is_ascii: text.is_ascii() }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The first line of `bytes`, and the half-open range of characters, counted from 0, that they cover on it.
    ///
    /// There are no columns if `bytes` starts inside a character, or more than 20,000 bytes into its line.
    pub fn line_and_columns(&self, bytes: Range<usize>) -> (u32, Option<(u32, u32)>) {
        let line = self.line(bytes.start);
        (line, self.columns(line as usize, bytes))
    }

    fn columns(&self, line: usize, bytes: Range<usize>) -> Option<(u32, u32)> {
        let (line_start, line_end) =
            (self.starts[line - 1], self.starts.get(line).map_or(self.text.len(), |next| next - 1));
        if bytes.start - line_start > LONGEST_LINE {
            return None;
        }
        let count = |bytes: Range<usize>| {
            self.text
                .get(bytes)
                .map(|text| if self.is_ascii { text.len() } else { text.chars().count() } as u32)
        };
        let end = self.text.floor_char_boundary(bytes.end.min(line_end).min(bytes.start + LONGEST_LINE));
        let before = count(line_start..bytes.start)?;
        Some((before, before + count(bytes.start..end)?))
    }

    /// The place in `file` that `bytes` covers. A range of several lines is cut to the first.
    pub fn place(&self, file: &str, bytes: Range<usize>) -> Place {
        let (line, columns) = self.line_and_columns(bytes);
        Place { file: file.to_owned(), line, columns }
    }
}

#[test]
fn columns_count_characters_and_stop_at_the_line_end() {
    let place = LineIndex::new("a\néé bc\nd").place("f", 7..11);
    assert_eq!((place.line, place.columns), (2, Some((3, 5))));
}
