//! A saturated engine beside an idle one that could take some of its work.

use cyclelab_source::words::{count, percent};
use cyclelab_vliw::{Engine, Op};

use super::{Change, Evidence, Idea};

/// The share of the run that an engine's operations must need for it to count as saturated.
const SATURATED: f64 = 0.7;

/// A way to move some of one engine's operations to another.
struct Transfer {
    from: Engine,
    can_move: fn(Op) -> bool,
    to: Engine,
    /// The slots that one operation takes after the move.
    slots: f64,
    how: &'static str,
}

const TRANSFERS: [Transfer; 7] = [
    Transfer {
        from: Engine::Valu,
        can_move: |op| op == Op::Broadcast || Op::find(Engine::Alu, op.name()).is_some(),
        to: Engine::Alu,
        slots: 8.0,
        how: "Eight alu slots do the work of one valu slot, lane by lane. `pack engines` chooses for you.",
    },
    Transfer {
        from: Engine::Alu,
        can_move: |_| true,
        to: Engine::Valu,
        slots: 1.0,
        how: "A valu slot does eight of them if their words are adjacent, or one if not.",
    },
    Transfer {
        from: Engine::Flow,
        can_move: |op| op == Op::VSelect,
        to: Engine::Valu,
        slots: 2.0,
        how: "With a condition of 0 or 1, `vselect` is `b + cond * (a - b)`.",
    },
    Transfer {
        from: Engine::Flow,
        can_move: |op| op == Op::Select,
        to: Engine::Alu,
        slots: 3.0,
        how: "With a condition of 0 or 1, `select` is `b + cond * (a - b)`.",
    },
    Transfer {
        from: Engine::Flow,
        can_move: |op| op == Op::AddImm,
        to: Engine::Alu,
        slots: 1.0,
        how: "With the number in scratch, `add_imm` is an alu `+`.",
    },
    Transfer {
        from: Engine::Load,
        can_move: |op| op == Op::Const,
        to: Engine::Flow,
        slots: 1.0,
        how: "`add_imm` on a word that holds 0 makes a constant too.",
    },
    Transfer {
        from: Engine::Load,
        can_move: |op| op == Op::Const,
        to: Engine::Alu,
        slots: 1.0,
        how: "A constant such as an address is often one addition away from another.",
    },
];

/// Advises the best transfer from a saturated engine. It moves work until the two engines need the same time,
/// or a third becomes the limit.
pub(super) fn advise(evidence: &Evidence) -> Option<Idea> {
    let cycles = f64::from(evidence.trace.duration);
    let consider = |transfer: &Transfer| {
        let Transfer { from, to, .. } = *transfer;
        let is_movable = |op: Op| op.engine() == from && (transfer.can_move)(op);
        let spans: Vec<_> =
            evidence.trace.span_ids().filter(|&span| is_movable(evidence.slot(span).op)).collect();
        let third =
            evidence.most_load(Engine::COSTED.into_iter().filter(|engine| ![from, to].contains(engine)));
        let (relief, burden) = (1.0 / evidence.capacity(from), transfer.slots / evidence.capacity(to));
        let to_balance = (evidence.load(from) - evidence.load(to)) / (relief + burden);
        let moved =
            to_balance.min((evidence.load(from) - third) / relief).min(spans.len() as f64).max(0.0).floor();
        let used =
            |engine| percent(evidence.busy[engine as usize], (evidence.capacity(engine) * cycles) as u64);
        let what = format!("Move {} from {from} to {to}", count(moved as u64, "operation"));
        let how = format!("{from} is {} full and {to} is {}. {}", used(from), used(to), transfer.how);
        let mut change = Change::default();
        (change[from as usize], change[to as usize]) = (-moved, moved * transfer.slots);
        Idea { code: "balance", what, how, spans, change, share: moved * relief }
    };
    let saturated = TRANSFERS.iter().filter(|transfer| evidence.load(transfer.from) >= SATURATED * cycles);
    saturated.map(consider).filter(|idea| idea.share > 0.0).max_by(|a, b| a.share.total_cmp(&b.share))
}
