//! Measures the fault finder: plants single faults in a correct program, and sees if it marks them.

use cyclelab_vliw::random::{FaultKind, plant_fault};
use cyclelab_vliw::{Executable, Machine, Observer, Program, Step};
use fastrand::Rng;

use crate::Problem;

pub struct Trial {
    pub kind: FaultKind,
    /// The slot that was changed, as the original program has it.
    pub victim: u32,
    /// The place of the changed bundle among the suspects, if it is one.
    pub rank: Option<usize>,
    pub suspects: usize,
}

struct Reached(Vec<bool>);

impl Observer for Reached {
    fn before(&mut self, step: Step) {
        self.0[step.bundle as usize] = true;
    }
}

/// Plants faults of each kind in turn, each in a random slot that runs, until `count` of them have
/// changed the result. A kind that this program is proof against is passed over.
pub fn run_trials(problem: &Problem, program: &Program, count: usize, seed: u64) -> Vec<Trial> {
    const ATTEMPTS: usize = 200;
    let mut reached = Reached(vec![false; program.bundle_count() as usize]);
    let mut machine =
        Machine::new(&Executable::new(program.clone(), problem.machine), problem.instance(0).memory);
    _ = machine.run_observed(problem.cycle_limit, &mut reached);
    let bundles = (0..program.bundle_count()).filter(|&bundle| reached.0[bundle as usize]);
    let victims: Vec<_> = bundles.flat_map(|bundle| program.costed_slots(bundle)).map(|(id, _)| id).collect();
    // A fault may make a loop endless; there is no need to wait for the usual limit.
    let mut problem = problem.clone();
    problem.cycle_limit = 4 * machine.cycle();

    let rng = &mut Rng::with_seed(seed);
    let mut attempt = |kind| {
        let victim = *rng.choice(&victims)?;
        let planted = plant_fault(program, victim, kind, rng)?;
        let checked = problem.check(planted.program, Vec::new());
        let suspects = (!checked.verdict.is_correct()).then(|| checked.diagnose().suspects)?;
        let rank = suspects.iter().position(|suspect| planted.bundles.contains(&suspect.bundle));
        Some(Trial { kind, victim, rank, suspects: suspects.len() })
    };
    FaultKind::ALL
        .into_iter()
        .cycle()
        .take(count)
        .filter_map(|kind| (0..ATTEMPTS).find_map(|_| attempt(kind)))
        .collect()
}
