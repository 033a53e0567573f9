//! The weights, cache and work of each kind of attention.

use super::{Builder, Cache, Work};
use crate::Unit::Count;
use crate::{
    Attention, CompressedAttention, Indexer, IndexerForm, KvSource, LatentAttention, QkNorm, Reach, Term,
};

const INPUTS: &str = "Q, K and V projections";
const OUTPUT: &str = "Output projection";

fn named_weights(weights: Term) -> Term {
    weights.named("P_attn", "weights of a layer's attention", Count)
}

impl Cache {
    /// A cache of one vector for every token, which all the heads share as their key and their value.
    fn shared(heads: &Term, size: &Term) -> Self {
        Self {
            operation: "Attention",
            vectors: 1.0,
            size: size.clone(),
            stride: 1.0.into(),
            window: None,
            selected: None,
            is_owned: true,
            splits_by_head: false,
            heads: heads.clone(),
            head_traffic: 2.0 * size,
            prefill_products: 2.0 * size,
            decode_products: 2.0 * size,
        }
    }
}

impl Builder<'_> {
    /// Adds attention over `cache` to the work, as far as `reach` goes.
    fn attend(&mut self, mut cache: Cache, reach: Reach) {
        match reach {
            Reach::Full => {}
            Reach::Sliding(tokens) => {
                cache.window = Some(self.letters.count("S", "tokens in the sliding window", tokens));
            }
            Reach::Chunked(tokens) => {
                cache.window = Some(self.letters.count("S", "tokens in a chunk", tokens));
            }
            Reach::Sparse(entries) => {
                cache.selected = Some(self.letters.count("S_top", "entries that the indexer picks", entries));
            }
        }
        self.work.push(Work::Attention(cache));
    }

    pub(super) fn attention(&mut self, attention: &Attention) -> Term {
        let heads = &self.letters.count("N", "query heads", attention.heads);
        let kv_heads = &self.letters.count("K", "key-value heads", attention.kv_heads);
        let head_size = &self.letters.count("H", "head size", attention.head_size);
        let is_owned = attention.kv_source != KvSource::EarlierLayer;
        let query_heads = if attention.has_output_gate { 2.0 } else { 1.0 } * heads;
        let projected = head_size
            * match attention.kv_source {
                KvSource::TwoProjections => query_heads + 2.0 * kv_heads,
                KvSource::OneProjection => query_heads + kv_heads,
                KvSource::EarlierLayer => query_heads,
            };
        let norms = attention.qk_norm.map(|norm| match (norm, is_owned) {
            (QkNorm::Shared, true) => 2.0 * head_size,
            (QkNorm::Shared, false) => head_size.clone(),
            (QkNorm::EachHead, true) => (heads + kv_heads) * head_size,
            (QkNorm::EachHead, false) => heads * head_size,
        });
        let vectors = [
            norms,
            attention.has_qkv_bias.then(|| projected.clone()),
            attention.has_output_bias.then(|| self.width.clone()),
            attention.has_sinks.then(|| heads.clone()),
        ];
        self.vectors.extend(vectors.into_iter().flatten());

        let inputs = self.project_in(INPUTS, projected);
        let cache = Cache {
            vectors: 2.0,
            size: kv_heads * head_size,
            is_owned,
            splits_by_head: true,
            ..Cache::shared(heads, head_size)
        };
        self.attend(cache, attention.reach);
        let output = self.project_out(OUTPUT, heads * head_size);
        let is_plain = attention.kv_source == KvSource::TwoProjections && !attention.has_output_gate;
        named_weights(if is_plain {
            2.0 * &self.width * head_size * (heads + kv_heads)
        } else {
            inputs + output
        })
    }

    pub(super) fn latent(&mut self, attention: &LatentAttention) -> Term {
        let heads = &self.letters.count("N", "query heads", attention.heads);
        let rank = &self.letters.count("r_kv", "size of the cached latent", attention.kv_rank);
        let key =
            &self.letters.count("H_k", "size of a head's key, without its position", attention.key_size);
        let rotary = &self.letters.count("H_r", "size of the shared rotary key", attention.rotary_size);
        let value = &self.letters.count("H_v", "size of a head's value", attention.value_size);
        let query_rank = attention.query_rank.map(|it| self.letters.count("r_q", "rank of the queries", it));
        let norms = query_rank.as_ref().map_or(rank.clone(), |query_rank| query_rank + rank);
        self.vectors.extend(attention.has_bias.then(|| &norms + rotary + &self.width));
        self.vectors.push(norms);

        let queries = heads * (key + rotary);
        let queries = match &query_rank {
            Some(query_rank) => {
                self.project_in(INPUTS, query_rank) + self.project(INPUTS, query_rank, queries)
            }
            None => self.project_in(INPUTS, queries),
        };
        let keys = self.project_in(INPUTS, rank + rotary) + self.project(INPUTS, rank, heads * (key + value));
        // A decode step folds the up-projections into the query and the result, and works on the latent itself.
        // So does a sparse prefill, whose queries each pick other tokens.
        let absorbed = 2.0 * rank + rotary;
        let expanded = key + rotary + value;
        let is_sparse = matches!(attention.reach, Reach::Sparse(_));
        let cache = Cache {
            prefill_products: if is_sparse { absorbed.clone() } else { expanded.clone() },
            decode_products: absorbed,
            head_traffic: expanded,
            ..Cache::shared(heads, &(rank + rotary))
        };
        self.attend(cache, attention.reach);
        named_weights(queries + keys + self.project_out(OUTPUT, heads * value))
    }

    pub(super) fn compressed(&mut self, attention: &CompressedAttention) -> Term {
        let heads = &self.letters.count("N", "query heads", attention.heads);
        let head_size = &self.letters.count("H", "head size", attention.head_size);
        let query_rank = &self.letters.count("r_q", "rank of the queries", attention.query_rank);
        let groups = &self.letters.count("G", "groups of the output projection", attention.output_groups);
        let output_rank = &self.letters.count("r_o", "rank of each of those groups", attention.output_rank);
        self.vectors.push(query_rank + head_size + heads);

        let mut weights = self.project_in(INPUTS, query_rank + head_size)
            + self.project(INPUTS, query_rank, heads * head_size);
        self.attend(Cache::shared(heads, head_size), Reach::Sliding(attention.window));
        if let Some(stride) = attention.stride {
            let stride = self.letters.count("c", "tokens in a compressed entry", stride);
            // The blocks that an indexer picks among overlap, so each token counts towards two.
            let pooled = if attention.selected.is_some() { 2.0 } else { 1.0 } * head_size;
            self.vectors.push(&stride * &pooled + head_size);
            weights = weights + self.project_in(INPUTS, 2.0 * pooled);
            // One kernel reads the window and these entries, so the queries move only once.
            let cache = Cache { stride, head_traffic: 0.0.into(), ..Cache::shared(heads, head_size) };
            self.attend(cache, attention.selected.map_or(Reach::Full, Reach::Sparse));
        }
        let output = self.project(OUTPUT, heads * head_size, output_rank)
            + self.project_out(OUTPUT, groups * output_rank);
        named_weights(weights + output)
    }

    pub(super) fn indexer(&mut self, indexer: &Indexer) -> Term {
        const OPERATION: &str = "Indexer's projections";
        let heads = &self.letters.count("N_i", "heads of the indexer", indexer.heads);
        let size = &self.letters.count("H_i", "head size of the indexer", indexer.head_size);
        let inputs = self.letters.count("r_i", "inputs to the indexer's queries", indexer.query_inputs);
        let stride = self.letters.unless_one("c_i", "tokens that share an indexer's key", indexer.stride);
        let (projected, vectors) = match indexer.form {
            IndexerForm::Weighted => (size + heads, 2.0 * size),
            IndexerForm::Unweighted => (size.clone(), 2.0 * size),
            IndexerForm::Pooled => (2.0 * size + heads, (2.0 + &stride) * size),
            IndexerForm::Overlapping => (4.0 * size + heads, (1.0 + 2.0 * &stride) * size),
        };
        self.vectors.push(vectors);
        let weights = self.project(OPERATION, inputs, heads * size) + self.project_in(OPERATION, projected);
        // It scores the keys, and has no values to add up.
        let cache = Cache {
            operation: "Indexer's scores",
            stride,
            head_traffic: size.clone(),
            prefill_products: size.clone(),
            decode_products: size.clone(),
            ..Cache::shared(heads, size)
        };
        self.attend(cache, Reach::Full);
        weights.named("P_index", "weights of a layer's indexer", Count)
    }
}
