//! Cells of the CSV files that people open in a spreadsheet.

/// Keeps a person's words from being read as a formula, a number, a date or a truth value.
pub fn as_spreadsheet_text(words: &str) -> String {
    let is_plain = words.is_empty()
        || (words.starts_with(char::is_alphabetic)
            && !words.contains(|c: char| c.is_ascii_digit())
            && !["true", "false"].iter().any(|word| words.eq_ignore_ascii_case(word)));
    if is_plain { words.to_owned() } else { format!("'{words}") }
}

#[test]
fn a_name_that_a_spreadsheet_would_read_as_something_else_stays_text() {
    for name in ["=1+1", "+a", "-a", "@a", "007", "1e5", "May 5", "TRUE", "＝a"] {
        assert_eq!(as_spreadsheet_text(name), format!("'{name}"));
    }
    assert_eq!(["Zoë", "a=b"].map(as_spreadsheet_text), ["Zoë", "a=b"]);
}
