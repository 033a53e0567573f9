//! Time and memory at a batch, and the batches that matter. It takes the chips to share
//! the work evenly, and each step to read every weight.

use std::ops::Add;

use crate::Unit::{Bytes, Count, Seconds, TokensPerSecond};
use crate::communication::Exchanges;
use crate::{Phase, Scenario, Symbols, Term};

/// The modelled time and memory of serving a scenario, and the batch sizes that matter. Sizes are in bytes,
/// over all the chips unless a field says otherwise. Times are in seconds.
pub struct Serving {
    /// The size of all the weights.
    pub weight_bytes: Term,
    /// The size of the KV cache for one token in every layer, before any sliding window. It is 0 for an
    /// encoder.
    pub kv_bytes_per_token: Term,
    /// The size of the whole batch's KV cache. It is 0 for an encoder.
    pub kv_bytes: Term,
    /// The size of the whole batch's recurrent state. `None` if no layer keeps one.
    pub state_bytes: Option<Term>,
    /// The bytes of cache and state that a decode step moves. `None` if that is just [`Self::kv_bytes`].
    pub cache_traffic: Option<Term>,
    /// The size of the activations that are live at once in a step.
    pub activation_bytes: Term,
    /// The bytes used on each chip: its share of the weights, the KV cache, the state and the live
    /// activations, with every copy of them.
    pub bytes_on_a_chip: Term,
    /// The number of tokens in a step at which the matmuls with weights turn compute-bound.
    pub critical_batch: Term,
    /// The time of a decode step, with no communication between chips. It does not apply to an encoder.
    pub decode_step: Term,
    /// The time of a decode step that reads only the experts which its tokens are routed to. `None` for a
    /// dense model.
    pub routed_decode_step: Option<Term>,
    /// The time of a step's all-reduces. `None` with no tensor parallelism, or if the chip has no link.
    pub all_reduces: Option<Term>,
    /// The time of a step's all-to-alls. `None` with no expert parallelism, or if the chip has no link.
    pub all_to_alls: Option<Term>,
    /// The time of a step's sends between stages. `None` with no pipeline, or if the chip has no link.
    pub stage_sends: Option<Term>,
    /// The time of a decoder's step or an encoder's whole pass, with its communication.
    pub step: Term,
    /// The tokens processed each second, over the whole batch.
    pub throughput: Term,
    /// The largest batch at which [`Self::bytes_on_a_chip`] is within the chip's memory, or 0 if none is. It
    /// ignores a decoder's live activations if [`Symbols::counts_activations`] is false.
    pub largest_batch: Term,
    /// The largest batch that fits if no room is left for a decoder's live activations. For an encoder it is
    /// the same as [`Self::largest_batch`].
    pub largest_batch_by_cache: Term,
    /// The largest batch whose step is within the latency limit, or 0 if none is.
    pub batch_within_limit: Term,
    /// The batch that fills the compute: past it a step is compute-bound, and grows as fast as its batch.
    pub saturating_batch: Term,
    /// The batch to use: the least of [`Self::largest_batch`], [`Self::batch_within_limit`] and
    /// [`Self::saturating_batch`].
    pub best_batch: Term,
}

impl Serving {
    /// Works out every figure of a scenario, which must pass [`Scenario::validate`].
    pub fn of(scenario: &Scenario) -> Self {
        Self::new(&Symbols::new(scenario))
    }

    /// Works out every figure from a scenario's symbols.
    pub fn new(symbols: &Symbols) -> Self {
        let Symbols { chips, batch, context, is_decoder, split, .. } = symbols;
        let (roof, phase) = (symbols.roof(), if *is_decoder { Phase::Decode } else { Phase::Prefill });
        let (tokens, tokens_each) =
            (symbols.tokens(phase), if *is_decoder { 1.0.into() } else { context.clone() });

        let weight_bytes = symbols.weight_bytes();
        let held_weights = symbols.with_copies(&weight_bytes);
        let sequence = symbols.sequence_memory();
        let kv_bytes = (batch * &sequence.cache).named("KV", "KV cache", Bytes);
        let held = sequence.held.as_ref().map_or(kv_bytes.clone(), |held| batch * held);
        let held_each = sequence.held.as_ref().unwrap_or(&sequence.cache);
        let activation_bytes = symbols.live_bytes(&tokens).named("live", "live activations", Bytes);
        let fitting = |bytes_each: &Term| {
            let batch = ((chips * &symbols.memory - &held_weights) / bytes_each).floor().max(0.0);
            batch.named("B_fit", "largest batch that fits", Count)
        };
        let live_each = symbols.live_bytes(&tokens_each);
        let is_cached = *is_decoder && held_each.value > 0.0;
        let largest_batch_by_cache = fitting(if is_cached { held_each } else { &live_each });
        let largest_batch = match is_cached && symbols.counts_activations {
            true => fitting(&(held_each + live_each)),
            false => largest_batch_by_cache.clone(),
        };

        // Each stage reads its weights again for every microbatch.
        let reading_time = |weights: &Term| {
            let time = &split.stages * weights / &roof.bandwidth;
            time.named("t_weights", "time to read the weights", Seconds)
        };
        let reading = reading_time(&held_weights);
        let busy = &symbols.busy_batch(&split.lanes());
        let moved_each = sequence.traffic.as_ref().unwrap_or(&sequence.cache);
        let cache_traffic = (sequence.traffic.is_some() || split.lanes().value > 1.0)
            .then(|| (busy * moved_each).named("KV_read", "cache moved in a step", Bytes));
        let multiplying = |tokens: &Term, weights: &Term| 2.0 * tokens * weights / &roof.peak;
        let decoding = |reading: &Term| {
            cache_traffic.as_ref().unwrap_or(&kv_bytes) / &roof.bandwidth
                + multiplying(busy, &symbols.active_parameters).max(reading)
        };
        let decode_step = decoding(&reading).named("t_decode", "decode step", Seconds);
        let routed_decode_step = symbols.has_experts.then(|| {
            let used = &held_weights - symbols.unused_expert_bytes(busy);
            let used = used.named("read", "weights that are used", Bytes);
            decoding(&reading_time(&used)).named("t_routed", "decode, reading only used experts", Seconds)
        });
        // An encoder has no cache to read and no head to multiply by.
        let (attending, multiplied) = match is_decoder {
            true => (moved_each / &roof.bandwidth, symbols.active_parameters.clone()),
            false => {
                (Symbols { batch: 1.0.into(), ..symbols.clone() }.time_between_matmuls(), symbols.matrices())
            }
        };
        let attending = attending.named("t_attn", "attention and the like, for each sequence", Seconds);
        let computing =
            multiplying(&tokens_each, &multiplied).named("t_math", "matmuls, for each sequence", Seconds);
        let forward = || busy * &attending + (busy * &computing).max(&reading);
        let alone = match is_decoder {
            true => decode_step.clone(),
            false => forward().named("t_forward", "forward pass", Seconds),
        };
        let exchanges =
            symbols.exchanges(&if split.lanes().value > 1.0 { busy * &tokens_each } else { tokens.clone() });
        let step = match exchanges.times().count() {
            0 => alone,
            _ => exchanges.times().fold(alone, Add::add).named("t_step", "step, with communication", Seconds),
        };

        let batch_within_limit =
            batch_within_limit(symbols, &tokens_each, [&reading, &computing, &attending]);
        let saturating_batch =
            (&reading / &computing).ceil().named("B_full", "batch that fills the compute", Count);
        let critical = &symbols.peak / &symbols.bandwidth * &symbols.weight_size / 2.0 * &symbols.experts
            / &symbols.active_experts
            * &split.stages;
        let Exchanges { all_reduces, all_to_alls, stage_sends } = exchanges;
        let used = (&held_weights + held + &activation_bytes) / chips;
        let best = largest_batch.min(&batch_within_limit).min(&saturating_batch);
        Self {
            bytes_on_a_chip: used.named("used", "memory used on each chip", Bytes),
            critical_batch: critical.named("B_crit", "critical batch", Count),
            throughput: (&tokens / &step).named("rate", "throughput", TokensPerSecond),
            best_batch: best.named("B_best", "best batch", Count),
            state_bytes: sequence.state.map(|it| (batch * it).named("states", "recurrent state", Bytes)),
            kv_bytes_per_token: sequence.per_token,
            all_reduces: all_reduces.map(|it| it.time),
            all_to_alls: all_to_alls.map(|it| it.time),
            stage_sends: stage_sends.map(|it| it.time),
            weight_bytes,
            kv_bytes,
            cache_traffic,
            activation_bytes,
            decode_step,
            routed_decode_step,
            step,
            largest_batch,
            largest_batch_by_cache,
            batch_within_limit,
            saturating_batch,
        }
    }

    /// The time of all of a step's communication. `None` if it has none, or the chip has no link.
    pub fn communication(&self) -> Option<Term> {
        let times = [&self.all_reduces, &self.all_to_alls, &self.stage_sends].into_iter().flatten().cloned();
        Some(times.reduce(|sum, time| sum + time)?.named("t_talk", "communication", Seconds))
    }

    /// A sentence that says which limit sets [`Self::best_batch`].
    pub fn why_best(&self) -> &'static str {
        match self.best_batch.value {
            _ if self.largest_batch.value == 0.0 => "Not even one sequence fits in memory.",
            0.0 => "Even one sequence misses the latency limit.",
            best if best == self.saturating_batch.value => {
                "The compute is full: a larger batch adds latency, and little throughput."
            }
            best if best == self.largest_batch.value => "Memory sets it: no larger batch fits.",
            _ => "The latency limit sets it: a larger batch would step too slowly.",
        }
    }
}

/// The largest batch whose step is within the latency limit. A step is the longer of two times that are each
/// linear in the batch: `reading` is fixed, and `computing` and `attending` are for each sequence.
fn batch_within_limit(
    symbols: &Symbols,
    tokens_each: &Term,
    [reading, computing, attending]: [&Term; 3],
) -> Term {
    let (mut room, mut growth) = (symbols.latency_limit.clone(), attending.clone());
    let exchanges = symbols.exchanges(tokens_each);
    if exchanges.iter().next().is_some() {
        let latency: Term = exchanges.iter().map(|it| it.latency.clone()).sum();
        let sending: Term = exchanges.iter().map(|it| it.sending.clone()).sum();
        room = room - latency.named("t_hops", "the communication's hops", Seconds);
        growth = growth + sending.named("t_sent", "its data, for each sequence", Seconds);
    }
    let mut within = ((&room - reading) / &growth).min(&room / (&growth + computing)).floor().max(0.0);
    let lanes = symbols.split.lanes();
    if lanes.value > 1.0 {
        // A batch that leaves chips idle is no quicker than the least one that does not.
        within = &within * (&within / lanes).floor().min(1.0);
    }
    within.named("B_limit", "largest batch within the latency limit", Count)
}
