//! Makes a [`Task`] of an [`OwnTask`], so that the rest of the product need not tell them apart.
//!
//! Tasks are borrowed for the life of the program, so each distinct description is kept once and never freed.
//! A server's own process must therefore not come here with a stranger's description. Its checkers may.

use std::sync::{Mutex, PoisonError};

use crate::own_task::MAX_PARAMETER;
use crate::{Kernel, Milestone, OwnTask, OwnTaskSupport, Parameter, SetupError, Task};

static INTERNED: Mutex<Vec<(OwnTask, &'static Task)>> = Mutex::new(Vec::new());

fn leak(text: &str) -> &'static str {
    text.to_owned().leak()
}

/// The task called `id` that `own` describes. What `own` leaves out, such as a title, is as in `base`.
pub(crate) fn intern(
    base: &Task,
    support: &OwnTaskSupport,
    id: &str,
    own: &OwnTask,
) -> Result<&'static Task, SetupError> {
    let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, task)) = interned.iter().rev().find(|(known, task)| task.id == id && known == own) {
        return Ok(task);
    }
    own.validate()?;
    if let Some((name, _)) =
        own.parameters.iter().find(|it| support.parameters.iter().any(|its| its.name == it.0))
    {
        return Err(SetupError(format!("the task cannot be used: `{name}` is a parameter of its machine")));
    }

    let own_parameters =
        own.parameters.iter().map(|(name, default)| Parameter::size(leak(name), *default, 1, MAX_PARAMETER));
    let mut milestones = Vec::from_iter(own.milestones.iter().map(|(figure, label)| {
        // A modelled figure is kept in nanoseconds, since its cycles depend on the chip.
        let scale = if base.is_modelled() { 1000.0 } else { 1.0 };
        Milestone::goal((figure.0 * scale).round() as u64, leak(label))
    }));
    milestones.sort_unstable_by_key(|milestone| std::cmp::Reverse(milestone.cycles));
    let hints =
        String::from_iter(own.hints.iter().map(|hint| format!("- {}\n", hint.replace(['\r', '\n'], " "))));
    let task = Box::leak(Box::new(Task {
        id: leak(id),
        title: if own.title.is_empty() && !base.title.is_empty() { base.title } else { title(own) },
        guide_text: if hints.is_empty() {
            base.guide_text
        } else {
            leak(&format!("{}\n## Hints\n{hints}", base.guide_text))
        },
        parameters: Vec::from_iter(support.parameters.iter().copied().chain(own_parameters)).leak(),
        kernels: if base.kernels.is_empty() { starters(support, own) } else { base.kernels },
        milestones: milestones.leak(),
        is_ranked: false,
        is_own: true,
        ..*base
    }));
    interned.push((own.clone(), task));
    Ok(task)
}

fn title(own: &OwnTask) -> &'static str {
    leak(if own.title.is_empty() { &own.file } else { &own.title })
}

fn starters(support: &OwnTaskSupport, own: &OwnTask) -> &'static [Kernel] {
    let kernel =
        |name, file_name: &str, text: &str| Kernel { name, file_name: leak(file_name), text: leak(text) };
    let written = own
        .starters
        .iter()
        .map(|(file, text)| kernel(leak(file.rsplit_once('.').map_or(file, |(stem, _)| stem)), file, text));
    let made = own.starters.is_empty().then(|| (support.starter)(own));
    let made = made.map(|file| kernel("starter", &file.name, file.text().map_or("", |text| text)));
    Vec::from_iter(written.chain(made)).leak()
}
