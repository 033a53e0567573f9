//! The time that chips spend sending to one another. No transfer overlaps with arithmetic.

use crate::Unit::{Bytes, Count, Seconds};
use crate::split::Network;
use crate::{Symbols, Term};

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
        if least.value <= 1.0 {
            return self.batch.clone();
        }
        self.batch.max(least).named("B_busy", "batch, counting the chips that it leaves idle", Count)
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
        let time = (&count * one).named("t_comm", "all-reduces", Seconds);
        Some(Exchange { time, sending: &count * sending, latency: count * latency })
    }

    /// A stage's experts are spread over all its chips. Each chip sends its share of the tokens to their
    /// experts and gets the results back, over its link and the network at once.
    fn all_to_alls(&self, tokens: &Term) -> Option<Exchange> {
        let Self { activation_size, chips, hop, split, .. } = self;
        let link = split.expert_link.as_ref().filter(|_| split.expert_groups.value > 1.0)?;
        let (layers, mlp, routing) = self.parts.routed().next()?;
        let peers = (chips / &split.stages).named("m", "chips that share a layer's experts", Count);
        let bytes = activation_size * tokens * &routing.active * &mlp.inputs / chips;
        let bytes = bytes.named("X_e", "tokens that each chip dispatches", Bytes);
        let (sending, latency) = match split.network_among(&peers) {
            None => ((&peers - 1.0) / &peers * bytes / link, hop),
            Some(Network { node_size, bandwidth, hop }) => {
                let within = (node_size - 1.0) / &peers * &bytes / link;
                (within.max((&peers - node_size) / &peers * bytes / bandwidth), hop)
            }
        };
        let count = 2.0 * layers;
        let one = (&sending + latency).named("t_a2a", "one all-to-all", Seconds);
        let time = (&count * one).named("t_experts", "all-to-alls", Seconds);
        Some(Exchange { time, sending: &count * sending, latency: count * latency })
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
        let time = (&sending + &latency).named("t_stages", "sends between stages", Seconds);
        Some(Exchange { time, sending, latency })
    }
}
