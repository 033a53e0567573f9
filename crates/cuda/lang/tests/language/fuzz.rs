//! Seeded nonsense never causes a panic or a stack overflow, and each of its errors has a place.
//!
//! `CYCLELAB_FUZZ_SEEDS=first..end` tries other seeds, and more of them.

use std::ops::Range;

use fastrand::Rng;

use crate::mistakes::programs_of;
use crate::{build, files_in, host, on_small_stack};

/// Words that a change may bring in, besides those of the programs themselves.
const ODDITIES: [&str; 24] = [
    "0",
    "-1",
    "2147483648",
    "0xffffffffffffffff",
    "1e999",
    "''",
    "\"",
    "\\",
    "é",
    "\0",
    "##",
    "#",
    "...",
    "<<<",
    ">>>",
    "void",
    "auto",
    "&&",
    "{}",
    "[]",
    "()",
    "::",
    "template",
    "operator",
];

fn seeds() -> Range<u64> {
    let Ok(written) = std::env::var("CYCLELAB_FUZZ_SEEDS") else { return 0..150 };
    let (first, end) = written.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// A text cut into words and single signs, each with the space that follows it.
fn pieces(text: &str) -> Vec<String> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let letters = Vec::from_iter(text.trim_start().chars());
    let chunks =
        letters.chunk_by(|&before, &next| next.is_whitespace() || is_in_word(before) && is_in_word(next));
    chunks.map(String::from_iter).collect()
}

/// Every program of the other tests, in pieces.
fn corpus() -> Vec<Vec<String>> {
    let mistakes = files_in("mistakes").into_iter().map(|(_, text)| programs_of(&text));
    let whole =
        ["programs", "../../core/tests/programs"].into_iter().flat_map(files_in).map(|(_, text)| text);
    // Most of the short programs are left out by chance, so that the long ones are picked as often.
    let mut rng = Rng::with_seed(seeds().start);
    mistakes
        .flat_map(|programs| rng.choose_multiple(programs, 8))
        .chain(whole)
        .map(|text| pieces(&text))
        .collect()
}

/// One of the programs with a few changes, most of which keep it nearly right.
fn mutant(corpus: &[Vec<String>], rng: &mut Rng) -> String {
    let mut program = rng.choice(corpus).unwrap().clone();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..program.len()), rng.choice(corpus).unwrap());
        let stretch =
            |from: usize, of: &[String], rng: &mut Rng| from..(from + rng.usize(1..12)).min(of.len());
        let is_word = |piece: &String| piece.starts_with(char::is_alphanumeric);
        match rng.u8(..10) {
            0 => _ = program.splice(stretch(at, &program, rng), [" ".to_owned()]),
            1 => _ = program.splice(at..at, other[stretch(rng.usize(..other.len()), other, rng)].to_vec()),
            2 => _ = program.splice(at..at, program[stretch(at, &program, rng)].to_vec()),
            3 => program[at] = format!("{} ", rng.choice(ODDITIES).unwrap()),
            4 => program.insert(at, format!("{} ", rng.choice(ODDITIES).unwrap())),
            // A word gives way to a word, and a sign to a sign.
            _ => {
                let alike =
                    Vec::from_iter(program.iter().filter(|piece| is_word(piece) == is_word(&program[at])));
                program[at] = format!("{} ", rng.choice(alike).unwrap().trim_end());
            }
        }
    }
    program.concat()
}

/// Short stretches of the programs in no order, inside `main` or not.
fn soup(corpus: &[Vec<String>], rng: &mut Rng) -> String {
    let stretch = |_| {
        let program = rng.choice(corpus).unwrap();
        String::from_iter(program.iter().skip(rng.usize(..program.len())).take(rng.usize(1..6)).cloned())
    };
    let text = String::from_iter((0..8).map(stretch));
    if rng.bool() { format!("int main() {{ {text} }}") } else { text }
}

fn check(text: &str) {
    match build(text) {
        Ok((program, _)) => _ = host::run(&program, 20_000),
        Err(errors) => {
            assert!(errors[0].is_error());
            assert!(errors.iter().all(|error| error.place().is_some()), "{errors:?}");
        }
    }
}

#[test]
fn nonsense_is_built_or_refused() {
    on_small_stack(|| {
        let corpus = corpus();
        for seed in seeds() {
            let mut rng = Rng::with_seed(seed);
            let text = if seed % 5 == 0 { soup(&corpus, &mut rng) } else { mutant(&corpus, &mut rng) };
            assert!(std::panic::catch_unwind(|| check(&text)).is_ok(), "seed {seed} gives:\n{text}");
        }
    });
}
