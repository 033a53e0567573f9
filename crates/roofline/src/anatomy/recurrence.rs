//! The weights, state and work of linear attention and Mamba.

use super::{Builder, State, Work};
use crate::RecurrenceForm::{GatedDelta, KimiDelta, Lightning, Mamba, Mamba2};
use crate::Unit::Count;
use crate::{Recurrence, Term};

impl Builder<'_> {
    pub(super) fn recurrence(&mut self, recurrence: &Recurrence) -> Term {
        let Recurrence { form, has_bias, has_conv_bias, .. } = *recurrence;
        let heads = &self.letters.unless_one("N_s", "heads with a state", recurrence.heads);
        let key_heads =
            &self.letters.unless_one("K_s", "key heads, or groups, of the state", recurrence.key_heads);
        let key = &self.letters.count("d_k", "key size of the state", recurrence.key_size);
        let value = &self.letters.count("d_v", "value size of the state", recurrence.value_size);
        let [projections, operation] = match form {
            Mamba | Mamba2 => ["Mamba's projections", "Mamba's scan"],
            GatedDelta | KimiDelta | Lightning => ["Linear attention's projections", "Linear attention"],
        };
        let inner = &(heads * value);
        // The first Mamba convolves its values alone. The others convolve their queries and keys too.
        let channels = &if form == Mamba { inner.clone() } else { inner + 2.0 * key_heads * key };

        let (projected, vectors) = match form {
            GatedDelta => (channels + inner + 2.0 * heads, 2.0 * heads + value),
            KimiDelta => (channels + 2.0 * key + heads, inner + heads + value),
            Lightning => (channels + inner, inner.clone()),
            Mamba => (2.0 * inner, (2.0 + key) * inner),
            Mamba2 => (channels + inner + heads, 3.0 * heads + inner),
        };
        let convolution = (recurrence.kernel > 0)
            .then(|| channels * self.letters.count("k_conv", "tokens in the convolution", recurrence.kernel));
        let vectors = [
            Some(vectors),
            convolution.clone(),
            has_conv_bias.then(|| channels.clone()),
            has_bias.then(|| &projected + &self.width),
        ];
        self.vectors.extend(vectors.into_iter().flatten());

        let mut weights = self.project_in(projections, &projected);
        if form == KimiDelta {
            // The decay and the output's gate each come through a low rank.
            weights = weights + self.project(projections, key, 2.0 * inner);
        } else if form == Mamba {
            let rank = &self.letters.count("r_Δ", "rank of the step sizes", recurrence.step_rank);
            weights = weights + self.project(projections, inner, rank + 2.0 * key);
            weights = weights + self.project(projections, rank, inner);
        }
        self.work.push(Work::Recurrence(State {
            operation,
            values: heads * key * value,
            convolution,
            // Each token writes to the state and reads from it. The delta rule first looks up what it replaces.
            products: if matches!(form, GatedDelta | KimiDelta) { 3.0 } else { 2.0 },
            traffic: projected + inner,
        }));
        weights = weights + self.project_out(projections, inner);
        weights.named("P_state", "weights of a layer's recurrence", Count)
    }
}
