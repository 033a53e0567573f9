//! All that the calculator says of a scenario, for the page and the command line to lay out.

use crate::cautions::cautions;
use crate::compiling::{break_even, eager_step};
use crate::{Cost, Phase, Roof, Scenario, Serving, Symbols, Table, Term, TokenCosts, Unit, comparisons};

/// All that the calculator says of a scenario, for the page or the command line to lay out.
pub struct Report {
    /// The scenario's inputs, as the formulas name them.
    pub symbols: Symbols,
    /// The time and memory of serving, and the batch sizes that matter.
    pub serving: Serving,
    /// The chip's ridge point, in FLOPs a byte.
    pub ridge: Term,
    /// The seconds that a pass over every token of the batch takes, summed over its operations and
    /// communication.
    pub prefill: Term,
    /// The seconds that a step takes before it is compiled: as measured, or else by rule of thumb.
    pub eager_step: Term,
    /// How many calls it takes to win back the time to compile. `None` if compiling never pays.
    pub break_even: Option<Term>,
    /// What a million tokens cost. `None` if the scenario has no price.
    pub costs: Option<TokenCosts>,
    /// The main figures in groups, each with a title, in the order in which they are shown.
    pub figures: Vec<(&'static str, Vec<Term>)>,
    /// The name and cost of each operation, the slowest first, for each phase that the model has. A decoder's
    /// decode phase comes before its prefill.
    pub operations: Vec<(Phase, Vec<(&'static str, Cost)>)>,
    /// The same scenario with its weights, activations and KV cache in other types.
    pub precisions: Table,
    /// The same scenario on 1, 2, 4 and 8 chips, by tensor parallelism alone.
    pub parallelism: Table,
    /// The same chips with the model split in other ways. `None` on one chip.
    pub splits: Option<Table>,
    /// Sentences on where the figures need care.
    pub cautions: Vec<String>,
}

impl Report {
    /// Works out the whole report. It fails if the scenario does not pass [`Scenario::validate`].
    pub fn new(scenario: &Scenario) -> Result<Self, String> {
        scenario.validate()?;
        let symbols = Symbols::new(scenario);
        let (serving, is_decoder) = (Serving::new(&symbols), symbols.is_decoder);
        let compile_time = Term::given("t_compile", "time to compile", scenario.compile_time, Unit::Seconds);
        let eager = eager_step(scenario, &symbols, &serving);
        let calls = break_even(&compile_time, &eager, &serving.step);
        let mut cautions = cautions(scenario, &serving);
        if calls.is_none() {
            cautions
                .push("Compiling never pays: the eager step is no slower than the modelled one.".to_owned());
        }

        let prefill = symbols.pass_time(Phase::Prefill);
        let ridge = Roof { peak: symbols.peak.clone(), bandwidth: symbols.bandwidth.clone() }.ridge();
        let costs = scenario.price.map(|price| TokenCosts::new(price, &symbols, &serving, &prefill));
        let is_shared = serving.communication().is_some();
        let has_cache = serving.kv_bytes_per_token.value > 0.0;
        let is_split_further = scenario.tensor_chips() < scenario.chips;
        let active_parameters = symbols.has_experts.then_some(&symbols.active_parameters);
        let model =
            vec![Some(&symbols.parameters), active_parameters, Some(&ridge), Some(&serving.critical_batch)];
        let times = vec![
            is_decoder.then_some(&prefill),
            serving.routed_decode_step.as_ref(),
            (is_decoder && is_shared).then_some(&serving.decode_step),
            serving.all_reduces.as_ref().filter(|_| is_split_further),
            serving.all_to_alls.as_ref(),
            serving.stage_sends.as_ref(),
            Some(&serving.step),
            Some(&serving.throughput),
        ];
        let memory = vec![
            Some(&serving.weight_bytes),
            has_cache.then_some(&serving.kv_bytes_per_token),
            has_cache.then_some(&serving.kv_bytes),
            serving.state_bytes.as_ref(),
            serving.cache_traffic.as_ref().filter(|it| is_decoder && it.value != serving.kv_bytes.value),
            Some(&serving.activation_bytes),
            Some(&serving.bytes_on_a_chip),
        ];
        let Serving { largest_batch, batch_within_limit, saturating_batch, best_batch, .. } = &serving;
        let groups = [
            ("Model and chip", model),
            ("Modelled time", times),
            ("Memory", memory),
            ("Batch", [largest_batch, batch_within_limit, saturating_batch, best_batch].map(Some).into()),
            ("Compiling", vec![Some(&eager), calls.as_ref()]),
            ("Modelled cost", costs.iter().flat_map(|it| [Some(&it.input), it.output.as_ref()]).collect()),
        ];
        let figures = groups
            .into_iter()
            .map(|(title, terms)| (title, Vec::from_iter(terms.into_iter().flatten().cloned())))
            .filter(|(_, terms)| !terms.is_empty())
            .collect();
        let slowest_first = |phase| {
            let mut operations = symbols.operations(phase);
            operations.sort_by(|a, b| b.1.time.value.total_cmp(&a.1.time.value));
            (phase, operations)
        };
        let phases = is_decoder.then_some(Phase::Decode).into_iter().chain([Phase::Prefill]);
        let operations = phases.map(slowest_first).collect();
        Ok(Self {
            symbols,
            serving,
            ridge,
            prefill,
            eager_step: eager,
            break_even: calls,
            costs,
            figures,
            operations,
            precisions: comparisons::precisions(scenario),
            parallelism: comparisons::parallelism(scenario),
            splits: comparisons::splits(scenario),
            cautions,
        })
    }
}
