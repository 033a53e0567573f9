//! Changes text a word at a time, so that much of it still parses and reaches the code beyond the parser.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const NUMBERS: [&str; 18] = [
    "0",
    "0",
    "1",
    "-1",
    "2",
    "7",
    "129",
    "1535",
    "65536",
    "2147483647",
    "2147483648",
    "-2147483649",
    "4294967296",
    "9223372036854775807",
    "18446744073709551616",
    "1e308",
    "1e-320",
    "0.5",
];
const ODDITIES: [&str; 22] = [
    "", "\"", "'", "\\", "\\u", "\\ud800", "\n", "\r", "\0", "\u{FEFF}", "é", "µ", "𝟘", "İ", "[]", "{}", "(",
    "null", "NaN", "-", "..", "#",
];

/// Runs of letters and digits, and each other character alone.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = rest
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(rest.len())
            .max(first.len_utf8());
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}

fn mutate(samples: &[Vec<&str>], rng: &mut Rng) -> String {
    let mut text = samples[rng.usize(..samples.len())].clone();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    for _ in 0..rng.usize(1..4) {
        let (donor, at) = (&samples[rng.usize(..samples.len())], rng.usize(..text.len()));
        let next =
            |is_wanted: fn(&str) -> bool| (at..text.len()).find(|&at| is_wanted(text[at])).unwrap_or(at);
        let (number, name, end) = (next(is_number), next(is_name), text.len().min(at + rng.usize(1..12)));
        let mut borrowed = |is_wanted: fn(&str) -> bool| {
            donor[rng.usize(..donor.len())..].iter().copied().find(|word| is_wanted(word)).unwrap_or("1")
        };
        let (other_number, other_name) = (borrowed(is_number), borrowed(is_name));
        match rng.u8(..12) {
            0..3 => text[number] = rng.choice(NUMBERS).unwrap(),
            3..6 => text[number] = other_number,
            6 | 7 => text[name] = other_name,
            8 => text[at] = rng.choice(ODDITIES).unwrap(),
            9 => text[at..end].fill(""),
            10 => _ = text.splice(at..at, text[at..end].repeat(rng.choice([1, 1, 2, 80]).unwrap())),
            _ => text.truncate(at + 1),
        }
    }
    text.concat()
}

/// `accepts` says whether the input was read.
pub fn fuzz(samples: &[impl AsRef<str>], rounds: u64, accepts: impl Fn(&str) -> bool) {
    let rounds = rounds * std::env::var("CYCLELAB_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    let samples = Vec::from_iter(samples.iter().map(|sample| words(sample.as_ref())));
    let mut accepted = 0;
    for seed in 0..rounds {
        let text = mutate(&samples, &mut Rng::with_seed(seed));
        let read = catch_unwind(AssertUnwindSafe(|| accepts(&text)));
        accepted += u64::from(read.unwrap_or_else(|_| panic!("seed {seed}: {text}")));
    }
    assert!(0 < accepted && accepted < rounds, "{accepted} of {rounds} were accepted");
}
