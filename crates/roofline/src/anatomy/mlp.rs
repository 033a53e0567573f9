//! The weights and work of dense MLPs and of experts.

use super::{Builder, FeedForward, Routing, Work};
use crate::Unit::Count;
use crate::{Experts, Mlp, Term};

impl FeedForward {
    fn new(mlp: &Mlp, inputs: &Term, width: Term) -> Self {
        Self {
            operations: [if mlp.is_gated { "MLP gate and up" } else { "MLP up" }, "MLP down"],
            inputs: inputs.clone(),
            width,
            matrices: if mlp.is_gated { 3.0 } else { 2.0 },
            routing: None,
        }
    }

    fn weights(&self) -> Term {
        self.matrices * &self.inputs * &self.width
    }

    fn biases(&self) -> Term {
        (self.matrices - 1.0) * &self.width + &self.inputs
    }
}

impl Builder<'_> {
    /// Adds an MLP that every token uses to the work, and gives the number of its weights.
    fn feed_forward(&mut self, feed_forward: FeedForward, has_bias: bool) -> Term {
        let weights = feed_forward.weights();
        self.vectors.extend(has_bias.then(|| feed_forward.biases()));
        self.work.push(Work::Mlp(feed_forward));
        weights
    }

    pub(super) fn dense(&mut self, mlp: &Mlp) -> Term {
        let feed_forward =
            FeedForward::new(mlp, &self.width, self.letters.count("F", "MLP width", mlp.width));
        self.feed_forward(feed_forward, mlp.has_bias).named("P_mlp", "weights of a layer's MLP", Count)
    }

    /// `has_dense` says whether the model has dense MLPs too, from which the experts must be told apart.
    pub(super) fn experts(&mut self, experts: &Experts, has_dense: bool) -> Term {
        let count = &self.letters.unless_one("E", "experts", experts.count);
        let active = self.letters.unless_one("k", "experts for each token", experts.active);
        self.vectors.extend(experts.has_router_bias.then(|| count.clone()));
        let mut others =
            self.project_in("Router", if experts.has_shared_gate { count + 1.0 } else { count.clone() });

        let inputs = match experts.latent_size {
            None => self.width.clone(),
            Some(size) => {
                const OPERATION: &str = "Experts' latent projections";
                let size = self.letters.count("D_E", "size that the experts work at", size);
                others = others + self.project_in(OPERATION, &size) + self.project_out(OPERATION, &size);
                size
            }
        };
        let is_the_only_mlp = !has_dense && experts.shared.is_none();
        let (symbol, name) = if is_the_only_mlp { ("F", "MLP width") } else { ("F_E", "width of an expert") };
        let width = self.letters.count(symbol, name, experts.expert.width);
        let mut routed = FeedForward::new(&experts.expert, &inputs, width);
        if !is_the_only_mlp {
            routed.operations = ["Routed experts"; 2];
        }
        let weights = routed.weights();
        let biases = experts.expert.has_bias.then(|| routed.biases());
        self.vectors.extend(biases.as_ref().map(|biases| count * biases));
        let parameters = biases.map_or(weights.clone(), |biases| &weights + biases);
        routed.routing = Some(Routing { experts: count.clone(), active, parameters });
        self.work.push(Work::Mlp(routed));

        if let Some(shared) = &experts.shared {
            let width = self.letters.count("F_S", "width of the shared experts", shared.width);
            let mut feed_forward = FeedForward::new(shared, &self.width, width);
            feed_forward.operations = ["Shared experts"; 2];
            others = others + self.feed_forward(feed_forward, shared.has_bias);
        }
        (weights * count + others).named("P_moe", "weights of a layer's experts and router", Count)
    }
}
