//! What may be a name or a title. Any visible text may, markup included: it is only ever shown as text.

use unicode_normalization::UnicodeNormalization;

const MAX_NAME_CHARS: usize = 32;
const MAX_TITLE_CHARS: usize = 80;

/// As it will be stored and shown.
pub fn name(typed: &str) -> Result<String, String> {
    let name = tidied("name", typed, MAX_NAME_CHARS)?;
    if !name.contains(char::is_alphanumeric) {
        return Err("a name needs at least one letter or digit".to_owned());
    }
    Ok(name)
}

pub fn title(typed: &str) -> Result<String, String> {
    tidied("title", typed, MAX_TITLE_CHARS)
}

/// The same for names that differ only in case, in spacing, or in letters that look alike.
pub fn skeleton(name: &str) -> String {
    let folded = |text: &str| unicode_security::skeleton(text).collect::<String>().to_lowercase();
    let visible: String = name.nfkc().filter(|&c| !c.is_whitespace() && !is_unseen(c)).collect();
    // `I` looks like `l`, but is the capital of `i`, so all three have to be one.
    folded(&folded(&visible.to_uppercase())).replace('i', "l")
}

fn tidied(what: &str, typed: &str, longest: usize) -> Result<String, String> {
    let too_long = || format!("a {what} has at most {longest} characters");
    if typed.len() > 16 * longest {
        return Err(too_long());
    }
    let text: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
    // Emoji need their joiners and selectors.
    let is_allowed = |c: char| !is_unseen(c) || ['\u{200C}', '\u{200D}', '\u{FE0F}'].contains(&c);
    match text.chars().find(|&c| !is_allowed(c)) {
        Some(unseen) => {
            Err(format!("a {what} cannot have the invisible character U+{:04X}", u32::from(unseen)))
        }
        None if text.chars().count() > longest => Err(too_long()),
        None => Ok(text),
    }
}

/// Controls, Unicode's default-ignorable characters, and the blank of Braille.
fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(u32::from(c), 0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
            | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x2800 | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF
            | 0xFFA0 | 0xFFF0..=0xFFF8 | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_one_name() {
        for alike in ["ALICE", "al ice", "аlice", "ａｌｉｃｅ", "aIice", "ali\u{200D}ce", "АLICE"] {
            assert_eq!(skeleton(alike), skeleton("alice"), "{alike}");
        }
        assert_eq!(["иван", "νίκος", "вов"].map(skeleton), ["ИВАН", "ΝΊΚΟΣ", "Bob"].map(skeleton));
        assert_ne!(skeleton("alice2"), skeleton("alice"));
    }

    #[test]
    fn a_name_is_visible_text_of_a_bounded_length() {
        assert_eq!(name("  Zoe\u{308}\t <b> "), Ok("Zoë <b>".to_owned()));
        assert!(name(&"é".repeat(32)).is_ok());
        for refused in ["", " ", "…", "a\0", "a\u{202E}b", "\u{3164}", &"é".repeat(33)] {
            assert!(name(refused).is_err(), "{refused:?}");
        }
    }
}
