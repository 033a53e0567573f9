//! Numbers and names as they read in messages.

/// Writes a number with commas between its thousands: `147734` as `147,734`. A number that does not fit in a
/// `u64`, such as a negative one, is written as `u64::MAX`.
pub fn grouped(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Writes a number and a noun, which gains an `s` unless the number is 1: `1 slot`, `1,200 slots`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = grouped(number);
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// The noun for a score's unit: `modelled cycle` if it comes from a timing model, and otherwise `cycle`.
pub fn cycle(is_modelled: bool) -> &'static str {
    if is_modelled { "modelled cycle" } else { "cycle" }
}

/// Writes `part` of `whole` as a whole percentage. It gives `<1%` and `>99%` rather than round something to
/// `0%`, or less than everything to `100%`.
pub fn percent(part: u64, whole: u64) -> String {
    match (part as f64 * 100.0 / whole.max(1) as f64).round() as u64 {
        0 if part > 0 => "<1%".to_owned(),
        100 if part < whole => ">99%".to_owned(),
        rounded => format!("{rounded}%"),
    }
}

/// Writes a number with up to `places` decimals, and none that are trailing zeros: `1,234.5`. It does without
/// the standard formatting of floats, which would add a tenth to the size of the page's code.
pub fn rounded(value: f64, places: u32) -> String {
    let scale = 10u64.pow(places);
    let scaled = (value.abs() * scale as f64).round() as u64;
    let fraction = (scale + scaled % scale).to_string();
    let fraction = fraction[1..].trim_end_matches('0');
    let sign = if value < 0.0 && scaled > 0 { "−" } else { "" };
    format!("{sign}{}{}{fraction}", grouped(scaled / scale), if fraction.is_empty() { "" } else { "." })
}

/// Writes a size in the largest binary unit that it fills: `512 B`, `1.5 MiB`.
pub fn byte_size(bytes: u64) -> String {
    let power = (bytes.checked_ilog2().unwrap_or(0) / 10).min(3);
    let unit = ["B", "KiB", "MiB", "GiB"][power as usize];
    format!("{} {unit}", rounded(bytes as f64 / (1u64 << (10 * power)) as f64, 1))
}

/// Writes a size in the binary megabytes (2²⁰ bytes) that the limits are stated in, rounded up: `16 MB`.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", grouped(bytes.div_ceil(1 << 20)))
}

/// Shortens `text` for quoting in a message: past 60 characters it is cut, and ends in `…`.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The candidate that `typed` is most likely a misspelling of, ignoring letter case. `None` if none is near.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = excerpt(typed).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&typed, &excerpt(candidate).to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= typed.len().div_ceil(3) && distance < typed.len())
        .min()
        .map(|(_, candidate)| candidate)
}

#[test]
fn numbers_and_names_read_well() {
    assert_eq!([grouped(0), grouped(999), grouped(1_234_567)], ["0", "999", "1,234,567"]);
    assert_eq!([count(1, "slot"), count(1200, "slot")], ["1 slot", "1,200 slots"]);
    assert_eq!(
        [percent(0, 0), percent(1, 999), percent(998, 999), percent(1, 4)],
        ["0%", "<1%", ">99%", "25%"]
    );
    assert_eq!([rounded(1234.56, 1), rounded(2.0, 3), rounded(-0.05, 2)], ["1,234.6", "2", "−0.05"]);
    assert_eq!([0, 1023, 3 << 19].map(byte_size), ["0 B", "1,023 B", "1.5 MiB"]);
    assert_eq!(closest("vlaod", ["load", "vload"]), Some("vload"));
    assert_eq!(closest("x", ["y", "load"]), None);
}
