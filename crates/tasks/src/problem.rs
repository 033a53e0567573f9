//! A setup that has been checked: a task at a size, on a machine.

use cyclelab_source::words::{excerpt, grouped};
use cyclelab_vliw::Config;

use crate::{Instance, Parameter, Setup, Task};

#[derive(Clone)]
pub struct Problem {
    pub task: &'static Task,
    /// In the order of the task's parameters.
    pub sizes: Vec<u32>,
    pub machine: Config,
    pub cycle_limit: u64,
    seed: u64,
}

impl Problem {
    pub fn new(setup: &Setup) -> Result<Self, String> {
        let task = crate::find(&setup.task)?;
        setup.machine.validate()?;
        if let Some(unknown) =
            setup.parameters.keys().find(|name| task.parameters.iter().all(|known| known.name != *name))
        {
            return Err(format!("{} has no parameter `{}`", task.id, excerpt(unknown)));
        }
        let size = |parameter: &Parameter| {
            let Some(typed) = setup.parameters.get(parameter.name) else { return Ok(parameter.default) };
            let Parameter { name, least, most, .. } = *parameter;
            (typed.trim().parse().ok().filter(|size| (least..=most).contains(size))).ok_or_else(|| {
                format!(
                    "`{name}` is `{}`; it must be a whole number from {least} to {}",
                    excerpt(typed),
                    grouped(most)
                )
            })
        };
        let sizes = task.parameters.iter().map(size).collect::<Result<_, _>>()?;
        Ok(Self { task, sizes, machine: setup.machine, cycle_limit: setup.cycle_limit, seed: setup.seed })
    }

    /// Input number `index`. The same seed gives the same inputs on every machine.
    pub fn instance(&self, index: u32) -> Instance {
        (self.task.instance)(&self.sizes, self.seed.wrapping_mul(1 << 16).wrapping_add(index.into()))
    }

    /// How this differs from the scored problem. If it does not, its cycles are a score.
    pub fn departures(&self) -> Vec<String> {
        let sizes = self
            .task
            .parameters
            .iter()
            .zip(&self.sizes)
            .map(|(parameter, &size)| (parameter.name, size, parameter.default));
        let machines = self.machine.dimensions().into_iter().zip(Config::default().dimensions());
        let all = sizes.chain(machines.map(|((name, value), (_, default))| (name, value, default)));
        all.filter(|(_, value, default)| value != default)
            .map(|(name, value, _)| format!("{name} {}", grouped(value)))
            .collect()
    }

    /// The constants that bundle text starts with: each parameter in capitals, and `CORES`.
    pub fn constants(&self) -> Vec<(String, i64)> {
        let sizes =
            self.task.parameters.iter().map(|parameter| parameter.name).zip(self.sizes.iter().copied());
        sizes
            .chain([("cores", self.machine.cores)])
            .map(|(name, size)| (name.to_uppercase(), size.into()))
            .collect()
    }
}
