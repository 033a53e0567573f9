//! A setting of a task: a size, or one of a few choices.

use cyclelab_source::words::{excerpt, grouped};

use crate::SetupError;

/// A setting of a task. Its value is a `u32`: a size itself, or for a choice, an index into `choices`.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// The name that a person sets it by, such as `batch` or `dtype`.
    pub name: &'static str,
    /// The value when none is set: the size itself, or an index into `choices`.
    pub default: u32,
    min: u32,
    max: u32,
    multiple: u32,
    /// The names of the choices, in lower case. It is empty if the parameter is a size.
    pub choices: &'static [&'static str],
    /// The values that each have a leaderboard. If there are none, only the default is scored.
    pub boards: &'static [u32],
}

impl Parameter {
    /// A parameter that is a whole number from `min` to `max`.
    pub const fn size(name: &'static str, default: u32, min: u32, max: u32) -> Self {
        Self { name, default, min, max, multiple: 1, choices: &[], boards: &[] }
    }

    /// A parameter that is one of `choices`. The first is the default.
    pub const fn choice(name: &'static str, choices: &'static [&'static str]) -> Self {
        Self { choices, ..Self::size(name, 0, 0, 0) }
    }

    /// Allows only the sizes that are a multiple of `multiple`.
    pub const fn multiple_of(self, multiple: u32) -> Self {
        Self { multiple, ..self }
    }

    /// Gives each of the parameter's choices a leaderboard of its own.
    pub const fn each_ranked(self) -> Self {
        const INDICES: &[u32] = &[0, 1, 2, 3, 4, 5, 6, 7];
        Self { boards: INDICES.split_at(self.choices.len()).0, ..self }
    }

    /// Gives each of these values a leaderboard of its own.
    pub const fn ranked(self, boards: &'static [u32]) -> Self {
        Self { boards, ..self }
    }

    /// A value as a person would type it: the choice's name, or the size in plain digits.
    pub fn text(&self, value: u32) -> String {
        self.choices.get(value as usize).map_or_else(|| value.to_string(), |&choice| choice.to_owned())
    }

    /// A value as it reads in a board's name or a sentence: `fp16`, but `pool 2`.
    pub(crate) fn label(&self, value: u32) -> String {
        match self.choices.get(value as usize) {
            Some(choice) if choice.starts_with(char::is_alphabetic) => (*choice).to_owned(),
            Some(choice) => format!("{} {choice}", self.name),
            None => format!("{} {}", self.name, grouped(value)),
        }
    }

    pub(crate) fn is_scored(&self, value: u32) -> bool {
        value == self.default || self.boards.contains(&value)
    }

    pub(crate) fn parse(&self, typed: &str) -> Result<u32, SetupError> {
        let Self { name, min, max, multiple, choices, .. } = *self;
        let text = typed
            .trim()
            .to_ascii_lowercase()
            .replace("bfloat", "bf")
            .replace("float", "fp")
            .replace([',', '_'], "");
        let (value, rule) = if choices.is_empty() {
            let kind =
                if multiple == 1 { "a whole number".to_owned() } else { format!("a multiple of {multiple}") };
            let size = text
                .parse()
                .ok()
                .filter(|size: &u32| (min..=max).contains(size) && size.is_multiple_of(multiple));
            (size, format!("{kind} from {min} to {}", grouped(max)))
        } else {
            (
                choices.iter().position(|&choice| choice == text).map(|index| index as u32),
                choices.join(" or "),
            )
        };
        value.ok_or_else(|| SetupError(format!("`{name}` is `{}`; it must be {rule}", excerpt(typed))))
    }
}
