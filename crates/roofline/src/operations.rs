//! What each operation of a transformer costs under the roofline.

use crate::Unit::{Count, Seconds};
use crate::anatomy::{Cache, FeedForward, Routing, State, Work};
use crate::{Cost, Symbols, Term};

const WITHOUT_WEIGHTS: [&str; 4] = ["Embedding", "Norms", "Attention", "Residual adds"];

/// Which kind of pass through a model is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A pass over all the tokens of each sequence at once. It is an encoder's only phase.
    Prefill,
    /// A pass that makes one more token for each sequence.
    Decode,
}

impl Symbols {
    /// How many tokens a pass processes, over the whole batch.
    pub fn tokens(&self, phase: Phase) -> Term {
        if phase == Phase::Decode {
            self.batch.clone()
        } else {
            (&self.batch * &self.context).named("M", "tokens in the pass", Count)
        }
    }

    /// The name and cost of each operation of a pass, in the order that they run. Each is summed over the
    /// layers, and timed on all the chips together.
    pub fn operations(&self, phase: Phase) -> Vec<(&'static str, Cost)> {
        let Self { layers, width, vocabulary, activation_size: a, .. } = self;
        let pass = Pass::new(self, phase);
        let Pass { batch, tokens, .. } = &pass;
        let embedding = Load::new("Embedding", 0.0 * tokens, (a + self.dense_weight_size()) * tokens * width);
        let work = self.parts.work();
        let layered = work.flat_map(|(layers, work)| pass.loads(work).into_iter().map(|it| it.times(layers)));
        let adds =
            Load::new("Residual adds", self.blocks * tokens * width, 3.0 * self.blocks * a * tokens * width);
        // Only each sequence's last token needs logits.
        let head = self.is_decoder.then(|| pass.projection("Output head", batch, width, vocabulary));

        let mut totals = Vec::<Load>::new();
        for load in [embedding].into_iter().chain(layered).chain([adds.times(layers)]).chain(head) {
            match totals.iter_mut().find(|total| total.operation == load.operation) {
                Some(total) => {
                    *total = Load::new(load.operation, &total.flops + load.flops, &total.bytes + load.bytes);
                }
                None => totals.push(load),
            }
        }
        let roof = self.roof();
        totals.into_iter().map(|total| (total.operation, roof.cost(total.flops, total.bytes))).collect()
    }

    /// How many of a layer's experts a pass over `tokens` uses, on average, if routing is uniform.
    pub(crate) fn experts_used(&self, Routing { experts, active, .. }: &Routing, tokens: &Term) -> Term {
        let missed = (1.0 - active / experts).pow(tokens / &self.split.stages);
        (experts * (1.0 - missed)).named("E_used", "experts that a pass uses, on average", Count)
    }

    /// The time of the operations of a whole pass that multiply by no weights, and so grow exactly as the
    /// batch does.
    pub(crate) fn time_between_matmuls(&self) -> Term {
        let own =
            self.operations(Phase::Prefill).into_iter().filter(|(name, _)| WITHOUT_WEIGHTS.contains(name));
        own.map(|(name, cost)| cost.time.renamed(name)).sum()
    }

    /// The seconds that a pass takes: each operation at its own bound, one after another, and the
    /// communication between them. A prefill also waits for a pipeline to fill and drain.
    pub fn pass_time(&self, phase: Phase) -> Term {
        let stages = &self.split.stages;
        let tokens = Pass::new(self, phase).tokens;
        let times = self.operations(phase).into_iter().map(|(name, cost)| cost.time.renamed(name));
        let sum: Term = times.chain(self.exchanges(&tokens).times()).sum();
        match phase {
            Phase::Decode => sum.named("t_pass", "decode, by operations", Seconds),
            Phase::Prefill if stages.value == 1.0 => sum.named("t_pass", "prefill", Seconds),
            Phase::Prefill => {
                let busy = sum.named("t_busy", "time that each stage works", Seconds);
                (busy * (2.0 * stages - 1.0) / stages).named("t_pass", "prefill", Seconds)
            }
        }
    }
}

/// The arithmetic and the memory traffic that count towards one operation.
struct Load {
    operation: &'static str,
    flops: Term,
    bytes: Term,
}

impl Load {
    fn new(operation: &'static str, flops: Term, bytes: Term) -> Self {
        Self { operation, flops, bytes }
    }

    fn times(self, layers: &Term) -> Self {
        Self::new(self.operation, layers * self.flops, layers * self.bytes)
    }
}

/// One pass through a model, which gives the load of each piece of work in one layer.
struct Pass<'a> {
    symbols: &'a Symbols,
    phase: Phase,
    /// The sequences that the pass takes the time of, which is more than the batch if some chips are idle.
    batch: Term,
    /// The tokens of those sequences that it processes.
    tokens: Term,
    /// The bytes that are read for each weight outside the routed experts: every group has a copy, and reads it
    /// for every microbatch.
    weight_traffic: Term,
}

impl<'a> Pass<'a> {
    fn new(symbols: &'a Symbols, phase: Phase) -> Self {
        let Symbols { split, context, .. } = symbols;
        // A prompt can be cut into microbatches, but it cannot be shared between groups.
        let least = if phase == Phase::Decode { split.lanes() } else { split.expert_groups.clone() };
        let batch = symbols.busy_batch(&least);
        let tokens = match phase {
            Phase::Decode => batch.clone(),
            Phase::Prefill => (&batch * context).named("M", "tokens in the pass", Count),
        };
        Self { symbols, phase, batch, tokens, weight_traffic: split.lanes() * symbols.dense_weight_size() }
    }

    fn loads(&self, work: &Work) -> Vec<Load> {
        let Symbols { width, activation_size: a, .. } = self.symbols;
        let tokens = &self.tokens;
        match work {
            // A norm takes about four operations on each value.
            Work::Norms(count) => {
                vec![Load::new("Norms", 4.0 * count * tokens * width, 2.0 * count * a * tokens * width)]
            }
            Work::Lookup(size) => {
                let bytes = (a + self.symbols.dense_weight_size()) * tokens * size;
                vec![Load::new("Embedding", 0.0.into(), bytes)]
            }
            Work::Projection { operation, inputs, outputs } => {
                vec![self.projection(operation, tokens, inputs, outputs)]
            }
            Work::Attention(cache) => vec![self.attention(cache)],
            Work::Recurrence(state) => vec![self.recurrence(state)],
            Work::Mlp(mlp) => self.mlp(mlp).into(),
        }
    }

    fn projection(&self, operation: &'static str, rows: &Term, inputs: &Term, outputs: &Term) -> Load {
        let bytes = &self.symbols.activation_size * rows * (inputs + outputs)
            + &self.weight_traffic * inputs * outputs;
        Load::new(operation, 2.0 * rows * inputs * outputs, bytes)
    }

    fn attention(&self, cache: &Cache) -> Load {
        let Self { symbols, phase, batch, tokens, .. } = self;
        let Symbols { activation_size: a, context, .. } = symbols;
        let kv_size = if symbols.is_decoder { &symbols.kv_size } else { a };
        let attended = &cache.attended(context);
        // A prefill reads every key whatever the window, and scores them all if it is not fused.
        let (read, products) = match phase {
            Phase::Prefill => (&(context / &cache.stride), &cache.prefill_products),
            Phase::Decode => (attended, &cache.decode_products),
        };
        let scored = if symbols.stores_scores { read } else { attended };
        let mut bytes = cache.vectors * kv_size * batch * read * &cache.size * symbols.copies(cache);
        if cache.head_traffic.value > 0.0 {
            bytes = a * tokens * &cache.heads * &cache.head_traffic + bytes;
        }
        if symbols.stores_scores {
            bytes = bytes + 4.0 * a * &cache.heads * tokens * scored;
        }
        Load::new(cache.operation, 2.0 * tokens * scored * &cache.heads * products, bytes)
    }

    fn recurrence(&self, state: &State) -> Load {
        let a = &self.symbols.activation_size;
        // A prefill only writes the state. A decode step reads it first.
        let trips = if self.phase == Phase::Decode { 2.0 } else { 1.0 };
        let bytes = a * &self.tokens * &state.traffic + trips * &self.batch * state.bytes(a);
        Load::new(state.operation, 2.0 * state.products * &self.tokens * &state.values, bytes)
    }

    fn mlp(&self, mlp: &FeedForward) -> [Load; 2] {
        let FeedForward { inputs, width, .. } = mlp;
        let Self { symbols, tokens, .. } = self;
        let (rows, weight_traffic) = match &mlp.routing {
            None => (tokens.clone(), self.weight_traffic.clone()),
            Some(routing) => {
                let used = symbols.experts_used(routing, tokens);
                (&routing.active * tokens, &symbols.split.stages * &symbols.weight_size * used)
            }
        };
        let load = |operation, matrices: f64| {
            let bytes = matrices * &weight_traffic * inputs * width
                + &symbols.activation_size * &rows * (inputs + width);
            Load::new(operation, 2.0 * matrices * &rows * inputs * width, bytes)
        };
        [load(mlp.operations[0], mlp.matrices - 1.0), load(mlp.operations[1], 1.0)]
    }
}
