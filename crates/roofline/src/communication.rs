//! How chips share a model, and the time that they spend sending to one another.
//!
//! Chips are placed so that those which split a matrix are nearest, then the expert groups of a stage, then the
//! stages. No transfer overlaps with arithmetic.

use crate::Unit::{Bytes, BytesPerSecond, Count, Seconds};
use crate::letters::Letters;
use crate::{Scenario, Symbols, Term};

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
    expert_link: Option<Term>,
    /// The bytes a second at which a chip can send to one other in its node.
    stage_link: Option<Term>,
    /// `None` if the chips are in one node, or are taken to be since no network is known.
    network: Option<Network>,
}

#[derive(Clone)]
struct Network {
    node_size: Term,
    bandwidth: Term,
    hop: Term,
}

/// One kind of transfer, over a whole pass. Its time is the sum of the other two.
pub(crate) struct Exchange {
    pub time: Term,
    /// The seconds that grow with the tokens.
    pub sending: Term,
    /// The seconds that do not.
    pub latency: Term,
}

/// All the transfers of a pass. Each is `None` if the split has no need of it, or the chip has no link.
pub(crate) struct Exchanges {
    pub all_reduces: Option<Exchange>,
    pub all_to_alls: Option<Exchange>,
    pub stage_sends: Option<Exchange>,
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
    fn network_among(&self, chips: &Term) -> Option<&Network> {
        self.network.as_ref().filter(|network| chips.value > network.node_size.value)
    }
}

impl Exchanges {
    pub fn iter(&self) -> impl Iterator<Item = &Exchange> {
        [&self.all_reduces, &self.all_to_alls, &self.stage_sends].into_iter().flatten()
    }

    pub fn times(&self) -> impl Iterator<Item = Term> {
        self.iter().map(|exchange| exchange.time.clone())
    }
}

impl Symbols {
    /// The batch that a pass takes the time of, if it needs `least` sequences to keep every chip busy.
    pub(crate) fn busy_batch(&self, least: &Term) -> Term {
        match least.value > 1.0 {
            true => {
                self.batch.max(least).named("B_busy", "batch, counting the chips that it leaves idle", Count)
            }
            false => self.batch.clone(),
        }
    }

    /// The transfers that one token waits for, in a pass over `tokens`.
    pub(crate) fn exchanges(&self, tokens: &Term) -> Exchanges {
        Exchanges {
            all_reduces: self.all_reduces(tokens),
            all_to_alls: self.all_to_alls(tokens),
            stage_sends: self.stage_sends(tokens),
        }
    }

    /// The first matmul of each block is split by columns and the second by rows, so each block ends in an
    /// all-reduce. Over several nodes, each chip then reduces its share round a second ring, of the nodes.
    fn all_reduces(&self, tokens: &Term) -> Option<Exchange> {
        let Self { layers, width, activation_size, hop, split, .. } = self;
        let chips = &split.tensor_chips;
        let link = self.link.as_ref().filter(|_| chips.value > 1.0)?;
        let bytes =
            (activation_size * tokens * width / split.lanes()).named("X", "size of an all-reduce", Bytes);
        let ring = |members: &Term, bytes: Term, link: &Term, hop: &Term| {
            (2.0 * (members - 1.0) / members * bytes / link, 2.0 * (members - 1.0) * hop)
        };
        let (sending, latency) = match split.network_among(chips) {
            None => ring(chips, bytes, link, hop),
            Some(Network { node_size, bandwidth, hop: network_hop }) => {
                let nodes = (chips / node_size).ceil().named("nodes", "nodes that split each matrix", Count);
                let within = ring(node_size, bytes.clone(), link, hop);
                let between = ring(&nodes, bytes / node_size, bandwidth, network_hop);
                (within.0 + between.0, within.1 + between.1)
            }
        };
        let count = self.blocks * layers;
        let one = (&sending + &latency).named("t_ring", "one all-reduce, round a ring", Seconds);
        Some(Exchange {
            time: (&count * one).named("t_comm", "all-reduces", Seconds),
            sending: &count * sending,
            latency: count * latency,
        })
    }

    /// A stage's experts are spread over all its chips. Each chip sends its share of the tokens to their
    /// experts and gets the results back, over its link and the network at once.
    fn all_to_alls(&self, tokens: &Term) -> Option<Exchange> {
        let Self { activation_size, chips, hop, split, .. } = self;
        let link = split.expert_link.as_ref().filter(|_| split.expert_groups.value > 1.0)?;
        let (layers, mlp, routing) = self.parts.routed().next()?;
        let peers = (chips / &split.stages).named("m", "chips that share a layer's experts", Count);
        let bytes = (activation_size * tokens * &routing.active * &mlp.inputs / chips).named(
            "X_e",
            "tokens that each chip dispatches",
            Bytes,
        );
        let (sending, latency) = match split.network_among(&peers) {
            None => ((&peers - 1.0) / &peers * bytes / link, hop),
            Some(Network { node_size, bandwidth, hop }) => {
                let within = (node_size - 1.0) / &peers * &bytes / link;
                (within.max((&peers - node_size) / &peers * bytes / bandwidth), hop)
            }
        };
        let count = 2.0 * layers;
        let one = (&sending + latency).named("t_a2a", "one all-to-all", Seconds);
        Some(Exchange {
            time: (&count * one).named("t_experts", "all-to-alls", Seconds),
            sending: &count * sending,
            latency: count * latency,
        })
    }

    /// Each chip of a stage sends its share of a microbatch to its counterpart in the next.
    fn stage_sends(&self, tokens: &Term) -> Option<Exchange> {
        let Self { activation_size, width, chips, hop, split, .. } = self;
        let link = split.stage_link.as_ref().filter(|_| split.stages.value > 1.0)?;
        let bytes =
            (activation_size * tokens * width / chips).named("X_p", "what each chip passes on", Bytes);
        let sends = &split.stages - 1.0;
        let (sending, latency) = match &split.network {
            None => (&sends * bytes / link, sends * hop),
            Some(network) => {
                let crossings = ((chips / &network.node_size).ceil() - 1.0).min(&sends);
                let crossings = &crossings.named("cross", "sends that leave a node", Count);
                let within = sends - crossings;
                (
                    &within * &bytes / link + crossings * bytes / &network.bandwidth,
                    within * hop + crossings * &network.hop,
                )
            }
        };
        Some(Exchange {
            time: (&sending + &latency).named("t_stages", "sends between stages", Seconds),
            sending,
            latency,
        })
    }
}
