//! From byte offsets to lines and columns.

use std::ops::Range;

use crate::Place;

/// Columns are not worked out past this many bytes into a line: counting them would make a
/// one-line file of many megabytes cost quadratic time.
const LONGEST_LINE: usize = 20_000;

pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The characters that `bytes` covers on its first line.
    pub fn columns(&self, bytes: Range<usize>) -> Option<(u32, u32)> {
        let line_start = self.starts[self.line(bytes.start) as usize - 1];
        if bytes.start - line_start > LONGEST_LINE {
            return None;
        }
        let before = self.text.get(line_start..bytes.start)?.chars().count() as u32;
        let covered = self.text.get(bytes)?.chars().take(LONGEST_LINE).take_while(|&c| c != '\n').count();
        Some((before, before + covered as u32))
    }

    pub fn place(&self, file: &str, bytes: Range<usize>) -> Place {
        Place { file: file.to_owned(), line: self.line(bytes.start), columns: self.columns(bytes) }
    }
}

#[test]
fn columns_count_characters_and_stop_at_the_line_end() {
    let place = LineIndex::new("a\néé bc\nd").place("f", 7..11);
    assert_eq!((place.line, place.columns), (2, Some((3, 5))));
}
