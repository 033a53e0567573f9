//! Guesses which task a CUDA file is for, from the parameters of its `solve`.

use cyclelab_machine::{Likelihood, Problem, Recognition, Setup, Task};

use crate::build::timed_call;
use crate::scan::{self, Word};
use crate::tasks::{CUSTOM, SOFTMAX, TASKS};

/// The task that `source` is most likely for. `open` is the CUDA task that the person is working on, if any.
pub(crate) fn recognise(source: &str, open: Option<&'static Task>) -> Recognition {
    let words = scan::words(source);
    let certain = |task| Recognition { task, likelihood: Likelihood::Certain };
    let likely = |task| Recognition { task, likelihood: Likelihood::Likely };
    let has_main = parameters(&words, "main").is_some();
    match (parameters(&words, "solve"), open) {
        (_, Some(open)) if has_main && *open == CUSTOM => certain(open),
        (Some(_), Some(open)) if open.is_own => certain(open),
        (Some(parameters), _) => {
            // A softmax is called as a transpose is.
            let has_powers = words.iter().any(|word| word.text.trim_start_matches('_').starts_with("exp"));
            let mut tasks =
                open.into_iter().chain(has_powers.then_some(&SOFTMAX)).chain(TASKS.iter().copied());
            match tasks.find(|task| fits(parameters, task)) {
                Some(task) => certain(task),
                None if has_main => certain(&CUSTOM),
                None => likely(open.unwrap_or(TASKS[0])),
            }
        }
        (None, _) if has_main => certain(&CUSTOM),
        (None, _) => likely(open.unwrap_or(&CUSTOM)),
    }
}

/// The words of the parameters of the function called `name`, where it is first declared.
fn parameters<'a, 'b>(words: &'b [Word<'a>], name: &str) -> Option<&'b [Word<'a>]> {
    let is_head = |head: &[Word]| {
        ["void", "int"].contains(&head[0].text) && head[1].text == name && head[2].text == "("
    };
    let rest = &words[words.windows(3).position(is_head)? + 3..];
    rest.split(|word| word.text == ")").next()
}

/// Whether `parameters` are as many pointers and as many numbers as `task` gives `solve`.
fn fits(parameters: &[Word], task: &'static Task) -> bool {
    let Some(call) = Problem::parse(task, &Setup::new(task.id)).ok().as_ref().and_then(timed_call) else {
        return false;
    };
    let is_pointer = |parameter: &[Word]| parameter.iter().any(|word| ["*", "["].contains(&word.text));
    let wanted = call.arrays().map(|_| true).chain(call.numbers.iter().map(|_| false));
    parameters.split(|word| word.text == ",").map(is_pointer).eq(wanted)
}
