//! Measures the fault finder: plants single faults in a correct program, and sees if it marks them.

use cyclelab_machine::{Inputs, Problem, Stopwatch};
use cyclelab_vliw::random::{FaultKind, plant_fault};
use cyclelab_vliw::{Executable, Program};
use cyclelab_vliw_analysis::visits;
use fastrand::Rng;

use crate::{check, config, instance};

/// One planted fault that made a program fail, and how the fault finder did on it.
pub struct Trial {
    /// The kind of change that was made.
    pub kind: FaultKind,
    /// The position of the changed bundle among the suspects, from 0. It is `None` if it is not among them.
    pub rank: Option<usize>,
    /// How many suspects the fault finder named.
    pub suspects: usize,
}

/// Runs up to `count` trials on a correct program, taking the kinds of fault in turn. Each plants its fault
/// in random slots that run, until one changes the result. A kind that the program is proof against gives no
/// trial.
pub fn run_trials(problem: &Problem, program: &Program, count: usize, seed: u64) -> Vec<Trial> {
    const ATTEMPTS: usize = 200;
    let executable = Executable::new(program.clone(), config(problem));
    let (visits, cycles) = visits(&executable, &instance(problem, 0).memory, problem.setup.cycle_limit);
    let bundles = (0..program.bundle_count()).filter(|&bundle| visits[bundle as usize] > 0);
    let victims: Vec<_> = bundles.flat_map(|bundle| program.costed_slots(bundle)).map(|(id, _)| id).collect();
    // A fault may make a loop endless; there is no need to wait for the usual limit.
    let mut problem = problem.clone();
    problem.setup.cycle_limit = 4 * cycles;

    let rng = &mut Rng::with_seed(seed);
    let mut attempt = |kind| {
        let victim = *rng.choice(&victims)?;
        let planted = plant_fault(program, victim, kind, rng)?;
        let checked = check(&problem, planted.program.into(), Inputs::Usual, &mut Stopwatch::default());
        let suspects = (!checked.verdict.is_correct()).then(|| checked.diagnose().suspects)?;
        let rank = suspects.iter().position(|suspect| planted.bundles.contains(&suspect.bundle));
        Some(Trial { kind, rank, suspects: suspects.len() })
    };
    let kinds = FaultKind::ALL.into_iter().cycle().take(count);
    kinds.filter_map(|kind| (0..ATTEMPTS).find_map(|_| attempt(kind))).collect()
}
