//! The kinds of drill. A title never says what is wrong, since the seed decides that.

use crate::Drill;
use crate::Topic::{self, Batching, Compiling, Diagnosis, Kernels, Memory, Parallelism, Precision, Roofline};
use crate::dice::Dice;
use crate::modelling::{batching, compiling, layers, memory, parallelism, precision, roofline};
use crate::runtime::{scripts, tile};

/// A kind of drill, of which each seed gives another.
pub struct Template {
    /// The template's name in journals and links, which never changes.
    pub id: &'static str,
    /// The heading of its drills.
    pub title: &'static str,
    /// The topic that its drills practise.
    pub topic: Topic,
    /// How hard its drills are, from 1 to 3.
    pub level: u8,
    pub(crate) generate: fn(&mut Dice) -> Option<Drill>,
}

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

const fn template(
    id: &'static str,
    title: &'static str,
    topic: Topic,
    level: u8,
    generate: fn(&mut Dice) -> Option<Drill>,
) -> Template {
    Template { id, title, topic, level, generate }
}

/// Every kind of drill, by topic, and the easiest of each topic first.
pub static TEMPLATES: [Template; 35] = [
    template("ridge-point", "The ridge point", Roofline, 1, roofline::ridge_point),
    template("matmul-time", "One matmul", Roofline, 1, roofline::matmul_time),
    template("convolution-time", "One convolution", Roofline, 2, roofline::convolution_time),
    template("attention-share", "When attention takes over", Roofline, 3, roofline::attention_share),
    template("activation-chain", "A chain of activations", Diagnosis, 1, scripts::activation_chain),
    template("gpu-vector-add", "Vector add on a GPU", Diagnosis, 1, scripts::vector_add),
    template("linear-layer", "A linear layer", Diagnosis, 1, scripts::linear_layer),
    template("clipped-features", "Clipping features", Diagnosis, 2, scripts::clipped_features),
    template("row-norms", "Normalising rows", Diagnosis, 2, scripts::row_norms),
    template("mlp-block", "An MLP block", Diagnosis, 2, scripts::mlp_block),
    template("pairwise-distances", "Pairwise distances", Diagnosis, 3, scripts::pairwise_distances),
    template("long-attention", "Attention over a long sequence", Diagnosis, 3, scripts::attention),
    template("weight-memory", "Will it fit?", Memory, 1, memory::weight_memory),
    template("kv-cache", "The size of a KV cache", Memory, 1, memory::kv_cache),
    template("parameter-count", "Counting parameters", Memory, 2, memory::parameter_count),
    template("memory-by-batch", "Memory by batch", Memory, 2, memory::memory_by_batch),
    template("window-cache", "A cache with windows", Memory, 2, layers::window_cache),
    template("latent-cache", "A latent cache", Memory, 2, layers::latent_cache),
    template("experts-used", "The experts that a batch reads", Memory, 3, layers::experts_used),
    template("one-sequence", "Decoding one sequence", Batching, 1, batching::one_sequence),
    template("prefill-time", "Time to the first token", Batching, 2, batching::prefill_time),
    template("time-by-batch", "Time by batch", Batching, 2, batching::time_by_batch),
    template("best-batch", "The best batch", Batching, 3, batching::best_batch),
    template("expert-batch", "Batching a mixture of experts", Batching, 3, batching::expert_batch),
    template("quantised-weights", "Quantising weights", Precision, 1, precision::quantised_weights),
    template("downcast-matmul", "Downcasting a matmul", Precision, 2, precision::downcast_matmul),
    template("what-to-quantise", "Weights or cache?", Precision, 3, precision::what_to_quantise),
    template("column-and-row", "Columns, then rows", Parallelism, 2, parallelism::column_and_row),
    template("tensor-parallel", "A step on several chips", Parallelism, 3, parallelism::tensor_parallel),
    template("expert-parallel", "Experts on several chips", Parallelism, 3, layers::expert_parallel),
    template("break-even", "When compiling pays", Compiling, 1, compiling::break_even_calls),
    template("launch-bound", "A step made of launches", Compiling, 2, compiling::launch_bound),
    template("recompiling", "Changing shapes", Compiling, 3, compiling::recompiling),
    template("tile-vector-add", "Vector add on a NeuronCore", Kernels, 1, tile::vector_add),
    template("tile-matmul", "Matmul on a NeuronCore", Kernels, 2, tile::matmul),
];
