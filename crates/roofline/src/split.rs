//! How chips share a model. They are placed so that those which split a matrix are nearest, then the expert
//! groups of a stage, then the stages.

use crate::Unit::{BytesPerSecond, Seconds};
use crate::letters::Letters;
use crate::{Scenario, Term};

/// The time for a message to pass between neighbouring chips. It is a TPU's; for others it is a guess.
pub(crate) const HOP_SECONDS: f64 = 1e-6;
/// The time for a message to pass between nodes, by rule of thumb.
const NETWORK_HOP_SECONDS: f64 = 5e-6;

/// How a scenario's chips share its model, and the links between them, as terms.
#[derive(Clone)]
pub struct Split {
    /// `t`: how many chips split each matrix. It is `n` itself if they all do.
    pub tensor_chips: Term,
    /// `e`: the number of expert groups in a stage. With one it is a bare 1, which formulas leave out.
    pub expert_groups: Term,
    /// `p`: the number of pipeline stages. With one it is a bare 1, which formulas leave out.
    pub stages: Term,
    /// The bytes a second at which a chip can send to the others of its stage and node.
    pub(crate) expert_link: Option<Term>,
    /// The bytes a second at which a chip can send to one other in its node.
    pub(crate) stage_link: Option<Term>,
    /// `None` if the chips are in one node, or are taken to be since no network is known.
    pub(crate) network: Option<Network>,
}

#[derive(Clone)]
pub(crate) struct Network {
    pub(crate) node_size: Term,
    pub(crate) bandwidth: Term,
    pub(crate) hop: Term,
}

impl Split {
    pub(crate) fn new(scenario: &Scenario, letters: &mut Letters) -> Self {
        let Scenario { chip, chips, stages, expert_groups, .. } = scenario;
        let crossed = chip.node_size.filter(|node_size| chips > node_size).zip(chip.network);
        Self {
            tensor_chips: match scenario.tensor_chips() {
                all if all == *chips => letters.unless_one("n", "chips", all),
                some => letters.unless_one("t", "chips that split each matrix", some),
            },
            expert_groups: letters.unless_one("e", "expert groups", *expert_groups),
            stages: letters.unless_one("p", "pipeline stages", *stages),
            expert_link: chip.link_among(chips / stages).map(|link| {
                letters.given("link_e", "link to the other chips of a stage, one way", link, BytesPerSecond)
            }),
            stage_link: chip
                .link
                .map(|link| letters.given("link_p", "link to one other chip, one way", link, BytesPerSecond)),
            network: crossed.map(|(node_size, bandwidth)| Network {
                node_size: letters.count("g", "chips in a node", node_size),
                bandwidth: letters.given(
                    "net",
                    "a chip's share of the network, one way",
                    bandwidth,
                    BytesPerSecond,
                ),
                hop: letters.given("hop_net", "latency of a hop between nodes", NETWORK_HOP_SECONDS, Seconds),
            }),
        }
    }

    /// How many shares a batch is divided into: a microbatch for each stage, in each expert group.
    pub(crate) fn lanes(&self) -> Term {
        &self.stages * &self.expert_groups
    }

    /// The network, if so many neighbouring chips do not fit in one node.
    pub(crate) fn network_among(&self, chips: &Term) -> Option<&Network> {
        self.network.as_ref().filter(|network| chips.value > network.node_size.value)
    }
}
