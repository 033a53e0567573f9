//! Searches the manual, in the index that `web/js/build/manual.js` writes.

use std::cmp::Reverse;

use cyclelab_source::SharedSort;

const MAX_RESULTS: usize = 30;

/// A paragraph, a row of a table or an item of a list.
#[derive(Debug, PartialEq)]
pub struct Passage<'a> {
    /// The id of its page, a slash, and the id of its section.
    pub path: &'a str,
    pub heading: &'a str,
    pub text: &'a str,
}

/// The passages that have every word of `query`. Definitions come first, then those under a heading that matches.
pub fn search<'a>(index: &'a str, query: &str) -> Vec<Passage<'a>> {
    let query = query.trim().to_lowercase();
    let passages = index.lines().filter_map(|line| {
        let mut fields = line.splitn(3, '\t');
        Some(Passage { path: fields.next()?, heading: fields.next()?, text: fields.next()? })
    });
    let mut found = Vec::from_iter(passages.filter(|passage| {
        let whole = format!("{} {}", passage.heading, passage.text).to_lowercase();
        query.split_whitespace().all(|word| whole.contains(word))
    }));
    found.shared_sort_by_key(|passage| {
        let text = passage.text.to_lowercase();
        let defines_it = text.trim_start_matches('`').starts_with(&query);
        Reverse((
            defines_it && passage.path.starts_with("glossary"),
            defines_it,
            passage.heading.to_lowercase().contains(&query),
            text.contains(&query),
        ))
    });
    found.truncate(MAX_RESULTS);
    found
}

#[test]
fn every_word_must_match_and_a_definition_comes_first() {
    let index = "nki/tiles\tTiles\tA matmul writes PSUM.\nnki/psum\tPSUM\tIt has 8 banks.\nglossary/\tGlossary\tPSUM: sums";
    let paths = |query| Vec::from_iter(search(index, query).into_iter().map(|passage| passage.path));
    assert_eq!(paths(" Psum"), ["glossary/", "nki/psum", "nki/tiles"]);
    assert_eq!(paths("banks psum"), ["nki/psum"]);
    assert_eq!(paths("psum scratch"), [""; 0]);
}
