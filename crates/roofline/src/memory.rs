//! What takes memory: the weights, each sequence's cache and state, and the live activations.

use crate::Unit::{Bytes, Count};
use crate::anatomy::{Cache, State, Work};
use crate::letters::Letters;
use crate::{DType, Symbols, Term};

/// The bytes of one sequence at the scenario's context, over all the layers.
pub(crate) struct SequenceMemory {
    /// The cache of one token, before any window.
    pub per_token: Term,
    /// The cache of the whole sequence.
    pub cache: Term,
    /// The recurrent state. `None` if no layer keeps one.
    pub state: Option<Term>,
    /// The cache and the state, with every copy that the chips hold. `None` if that is just the cache.
    pub held: Option<Term>,
    /// What a decode step reads and writes of them. `None` if that is just the cache.
    pub traffic: Option<Term>,
}

impl Cache {
    /// How many of a sequence's tokens are kept.
    fn kept(&self, context: &Term) -> Term {
        self.window.as_ref().map_or(context.clone(), |window| context.min(window))
    }

    /// How many entries one query reads.
    pub fn attended(&self, context: &Term) -> Term {
        let entries = self.kept(context) / &self.stride;
        self.selected.as_ref().map_or(entries.clone(), |selected| entries.min(selected))
    }
}

impl State {
    /// The size of one sequence's state in one layer.
    pub fn bytes(&self, activation_size: &Term) -> Term {
        let matrices = DType::Fp32.bytes() * &self.values;
        self.convolution.as_ref().map_or(matrices.clone(), |inputs| matrices + activation_size * inputs)
    }
}

impl Symbols {
    fn caches(&self) -> impl Iterator<Item = (&Term, &Cache)> {
        self.parts.work().filter_map(|(layers, work)| match work {
            Work::Attention(cache) => Some((layers, cache)),
            _ => None,
        })
    }

    /// How many chips hold each entry of a cache.
    pub(crate) fn copies(&self, cache: &Cache) -> Term {
        if cache.splits_by_head { 1.0.into() } else { self.split.tensor_chips.clone() }
    }

    fn routed_parameters(&self) -> Term {
        let routed: Term =
            self.parts.routed().map(|(layers, _, it)| layers * &it.experts * &it.parameters).sum();
        routed.named("P_routed", "parameters of the routed experts", Count)
    }

    /// The size of one copy of the weights.
    pub(crate) fn weight_bytes(&self) -> Term {
        let bytes = match &self.other_weight_size {
            None => &self.parameters * &self.weight_size,
            Some(other_size) => {
                let routed = self.routed_parameters();
                &routed * &self.weight_size + (&self.parameters - &routed) * other_size
            }
        };
        bytes.named("weights", "weights", Bytes)
    }

    /// The size of the weights that the chips hold, since each expert group has all but the routed experts.
    pub(crate) fn with_copies(&self, weight_bytes: &Term) -> Term {
        let groups = &self.split.expert_groups;
        if groups.value == 1.0 {
            return weight_bytes.clone();
        }
        let copied = (&self.parameters - self.routed_parameters()) * self.dense_weight_size();
        (weight_bytes + (groups - 1.0) * copied).named("held", "weights, with each group's copy", Bytes)
    }

    /// The size of the experts that none of `tokens` is routed to, on average.
    pub(crate) fn unused_expert_bytes(&self, tokens: &Term) -> Term {
        let routed = self.parts.routed();
        let unused: Term = routed
            .map(|(layers, _, it)| layers * &it.parameters * (&it.experts - self.experts_used(it, tokens)))
            .sum();
        unused * &self.weight_size
    }

    pub(crate) fn sequence_memory(&self) -> SequenceMemory {
        let Self { context, kv_size, .. } = self;
        let caches = Vec::from_iter(self.caches().filter(|_| self.is_decoder));
        let entry_bytes = |layers: &Term, cache: &Cache| cache.vectors * layers * &cache.size * kv_size;

        let owned = Vec::from_iter(caches.iter().filter(|(_, cache)| cache.is_owned));
        let letters = &mut Letters::new(false);
        let shares = Vec::from_iter(owned.iter().map(|(layers, cache)| {
            let bytes = entry_bytes(layers, cache) / &cache.stride;
            letters.distinct(match cache.window {
                _ if owned.len() == 1 => bytes.named("kv", "KV cache for one token", Bytes),
                Some(_) => bytes.named("kv_S", "cache for one token, in layers with a window", Bytes),
                None => bytes.named("kv_all", "cache for one token, in layers that keep them all", Bytes),
            })
        }));
        let per_token = match &shares[..] {
            [] => (0.0 * &self.layers).named("kv", "KV cache for one token", Bytes),
            [only] => only.clone(),
            _ => shares.iter().cloned().sum::<Term>().named("kv", "KV cache for one token", Bytes),
        };
        let kept =
            || owned.iter().zip(&shares).map(|((_, cache), share)| (*cache, cache.kept(context) * share));
        let cache = match owned.iter().any(|(_, cache)| cache.window.is_some()) {
            true => kept().map(|(_, bytes)| bytes).sum(),
            false => context * &per_token,
        };

        let states = self.parts.work().filter_map(|(layers, work)| match work {
            Work::Recurrence(state) if self.is_decoder => Some(layers * state.bytes(&self.activation_size)),
            _ => None,
        });
        let state = states
            .reduce(|sum, bytes| sum + bytes)
            .map(|it| it.named("state", "state of one sequence", Bytes));

        let is_copied = caches.iter().any(|(_, cache)| self.copies(cache).value > 1.0);
        let held = (is_copied || state.is_some()).then(|| {
            let held: Term =
                kept().map(|(cache, bytes)| self.copies(cache) * bytes).chain(state.clone()).sum();
            held.named("held_seq", "memory held for one sequence", Bytes)
        });
        let reads_what_it_keeps = caches.iter().all(|(_, cache)| cache.is_owned && cache.selected.is_none());
        let traffic = (held.is_some() || !reads_what_it_keeps).then(|| {
            let reads = caches.iter().map(|(layers, cache)| {
                self.copies(cache) * cache.attended(context) * entry_bytes(layers, cache)
            });
            let traffic: Term = reads.chain(state.as_ref().map(|state| 2.0 * state)).sum();
            traffic.named("read_seq", "cache read, and state read and written, for one sequence", Bytes)
        });
        SequenceMemory { per_token, cache, state, held, traffic }
    }

    /// The size of the activations that are live at once in a pass over `tokens`: those of the widest MLP, and
    /// an average layer's scores if they are stored.
    pub(crate) fn live_bytes(&self, tokens: &Term) -> Term {
        let Self { activation_size, width, layers, context, .. } = self;
        let inner_widths = self.parts.work().filter_map(|(_, work)| match work {
            Work::Mlp(mlp) => Some(&mlp.width),
            _ => None,
        });
        let widest = inner_widths.max_by(|a, b| a.value.total_cmp(&b.value)).unwrap_or(width);
        let hidden = activation_size * tokens * (2.0 * width + 2.0 * widest);
        if !self.stores_scores {
            return hidden;
        }
        let scores = self.caches().map(|(own_layers, cache)| {
            let scores = &cache.heads * cache.attended(context);
            if own_layers.value == layers.value { scores } else { own_layers / layers * scores }
        });
        hidden + activation_size * tokens * scores.sum::<Term>()
    }
}
