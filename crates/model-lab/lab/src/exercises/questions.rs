//! The questions that the exercises ask.

use cyclelab_graph::{Bound, Family, Operation, Outline};
use cyclelab_practice::{Exercise, Step};
use cyclelab_roofline::Unit::{Bytes, Count, Flops, FlopsPerByte, Ratio};
use cyclelab_roofline::{Chip, Term};

use crate::{Comparison, top_five};

/// An exercise's questions, with their answers. `outline` is of the sheet's model, at the sheet's sizes. Only
/// the exercise on comparing needs a `comparison`.
pub fn questions(exercise: Exercise, outline: &Outline, comparison: Option<&Comparison>) -> Vec<Step> {
    let questions = match exercise {
        Exercise::Open => Some(opening(outline)),
        Exercise::See => seeing(outline),
        Exercise::Profile => profiling(outline),
        Exercise::Gelu => about_nodes(outline),
        Exercise::Compare => comparison.map(comparing),
        Exercise::Quantise => Some(vec![
            Step::choice(
                "This model lost almost nothing. When is quantisation-aware training needed instead?",
                &[
                    "Always: a model that is quantised after training cannot keep its accuracy",
                    "When quantising after training, well calibrated and per channel, still costs too much accuracy",
                    "When there is no training data to hand",
                    "When the int8 model runs slower than the float one",
                ],
                1,
            )
            .lesson("Training with simulated rounding lets the weights adapt to it. It needs the data, the labels and a training run, so it comes last: at 4 bits and below, for small or depthwise networks, and where activations have outliers. It changes accuracy, never speed."),
        ]),
        Exercise::Pass | Exercise::Prune | Exercise::Pipeline => None,
    };
    questions.unwrap_or_default()
}

fn opening(outline: &Outline) -> Vec<Step> {
    let parameters = Term::given("P", "parameters", outline.parameters as f64, Count);
    let half = &parameters * Term::given("b", "bytes in a float16", 2.0, Bytes);
    let half = half.named("M", "weights in float16", Bytes);
    let largest = outline.operations.iter().map(|operation| operation.parameters).max().unwrap_or(0);
    vec![
        Step::number("How much memory would its weights take in float16?", &half).slip(outline.weight_bytes as f64, "That is in float32, as they are now."),
        Step::number("How many parameters has its largest layer?", &Term::given("P_max", "parameters of the largest layer", largest as f64, Count).max(0.0).named("P_layer", "parameters of the largest layer", Count))
            .lesson("A convolution has output channels × input channels × kernel height × kernel width of them, whatever the image's size."),
        Step::choice("Why is `batch` a name in its shapes, and not a number?", &["The exporter could not work it out", "It was exported as dynamic, so that one file serves any batch", "Batch norm changes it as the model runs"], 1)
            .lesson("An export traces one example. Every size is fixed at that example's, unless it is marked as dynamic."),
    ]
}

fn seeing(outline: &Outline) -> Option<Vec<Step>> {
    let layer = outline.folds.get(1)?.operations.clone();
    let flops = |symbol, name, is_wanted: fn(&Operation) -> bool| {
        let costs =
            outline.operations[layer.clone()].iter().filter(|it| is_wanted(it)).filter_map(|it| it.cost);
        Term::given(symbol, name, costs.map(|cost| cost.flops as f64).sum::<f64>(), Flops)
    };
    let linear =
        flops("F_w", "products with weights", |it| it.family == Family::Product && it.parameters > 0);
    let attention =
        flops("F_a", "products of two activations", |it| it.family == Family::Product && it.parameters == 0);
    let rest = flops("F_r", "all other operations", |it| it.family != Family::Product);
    let total = (&linear + &attention + rest).named("F", "FLOPs of one layer", Flops);
    let ratio = (&linear / &attention).named("r", "weights against attention", Ratio);
    Some(vec![
        Step::number("How many FLOPs does one layer take?", &total).slip(total.value / 32.0, "That is for a batch of 1.").slip(3.0 * total.value, "That is all three layers."),
        Step::number("Two of a layer's `MatMul`s have no weights: they are attention itself. How many times more FLOPs do the other six take?", &ratio)
            .lesson("Attention grows with the square of the sequence, and the rest only in step with it. With 8 tokens it hardly counts."),
    ])
}

fn about_nodes(outline: &Outline) -> Option<Vec<Step>> {
    let relu = outline.operations.iter().find(|it| it.main_op() == "Relu")?;
    let users =
        outline.operations.iter().filter(|it| it.inputs.iter().any(|port| port.name == relu.name)).count();
    let users =
        Term::given("n", "calls that read it", users as f64, Count).max(0.0).named("u", "users", Count);
    Some(vec![
        Step::choice(
            "In the FX graph, what is one `call_function` node?",
            &["A layer, with its weights", "One call of an operator, which also stands for the value that it gives", "A tensor's memory"],
            1,
        )
        .lesson("Its `target` is the operator and its `args` are other nodes or plain values. Weights are nodes of their own: placeholders in the file, and `get_attr` in the module that a pass is given."),
        Step::number(format!("How many `users` has the node `{}`?", relu.name), &users)
            .lesson("The next convolution reads it, and so does the residual addition. `replace_all_uses_with` moves both, and a node can be erased only when none is left."),
    ])
}

fn profiling(outline: &Outline) -> Option<Vec<Step>> {
    const BOUNDS: [&str; 2] = ["Compute-bound", "Memory-bound"];
    let chip = Chip::find("H100").ok()?;
    let slowest = outline.operations[*top_five(&outline.modelled_seconds(&chip)).first()?].cost?;
    let norm = outline.operations.iter().find(|operation| operation.op == "BatchNormalization")?.cost?;
    let intensity = Term::given("F", "its FLOPs", slowest.flops as f64, Flops)
        / Term::given("B", "its bytes", slowest.bytes as f64, Bytes);
    let ridge = FlopsPerByte.text(slowest.peak(&chip) / chip.bandwidth);
    let ridge = format!("In float32 an H100's ridge is at {ridge}.");
    Some(vec![
        Step::number("What is the arithmetic intensity of the operation with the longest modelled time?", &intensity.named("I", "intensity", FlopsPerByte)),
        Step::choice("So what is it?", &BOUNDS, usize::from(slowest.bound(&chip) == Bound::Memory)).lesson(ridge),
        Step::choice("And a batch norm?", &BOUNDS, usize::from(norm.bound(&chip) == Bound::Memory))
            .lesson("It does 2 FLOPs for every 8 bytes, at any batch. Only not reading them helps, which is what folding it does."),
    ])
}

fn comparing(comparison: &Comparison) -> Vec<Step> {
    let break_even = comparison.break_even();
    let pays = Step::choice(
        "Does optimising pay in the end?",
        &["Yes, after enough runs", "No, never"],
        usize::from(break_even.is_none()),
    );
    let runs = break_even.map(|runs| Step::number("After how many runs?", &runs));
    let service = Step::choice(
        "A service meets a new input shape on most requests, and optimises again for each. What helps most?",
        &[
            "A stronger optimiser",
            "Padding inputs to a few shapes, and keeping the graph that is prepared for each",
            "A larger batch",
        ],
        1,
    );
    let service = service.lesson("Preparation is repaid only by runs that reuse it.");
    [Some(pays), runs, Some(service)].into_iter().flatten().collect()
}
