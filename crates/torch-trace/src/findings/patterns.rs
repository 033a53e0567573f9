//! Operators that do more than they need to: through memory, or in too wide a type.

use cyclelab_roofline::Unit;
use cyclelab_source::words::{count, grouped};

use super::{Cause, Evidence, time_text, total};
use crate::inputs::{Precision, shape_text};
use crate::operators::Kind;
use crate::run::Run;
use crate::work::{Job, Work};

/// It takes this many elementwise operators in a row to make a chain.
const MIN_CHAIN: usize = 3;
/// How many operators may stand between a softmax and each of its matmuls: scaling, masks, casts and dropout.
const MAX_BETWEEN: usize = 10;

/// Whether a job touches data. On the host every view takes time too, so there it must be a known operator.
pub(super) fn does_work(run: &Run, job: &Job) -> bool {
    job.time > 0.0 && (run.is_on_device() || job.kind.is_some())
}

fn with_times(work: &Work, jobs: impl IntoIterator<Item = usize>) -> Vec<(usize, f64)> {
    jobs.into_iter().map(|job| (job, work.jobs[job].time)).collect()
}

fn thread(run: &Run, job: &Job) -> Option<usize> {
    job.call.map(|call| run.calls[call].thread)
}

/// `timed` are the jobs that do work, in order.
pub(super) fn elementwise_chains(run: &Run, work: &Work, timed: &[usize]) -> Option<Evidence> {
    let is_linked = |&first: &usize, &second: &usize| {
        let [first, second] = [first, second].map(|job| &work.jobs[job]);
        // Results of different sizes are taken to be different tensors.
        [first, second].iter().all(|job| job.kind == Some(Kind::Elementwise))
            && thread(run, first) == thread(run, second)
            && first.cost.zip(second.cost).is_none_or(|(first, second)| first.results == second.results)
    };
    let chains = Vec::from_iter(timed.chunk_by(is_linked).filter(|chain| chain.len() >= MIN_CHAIN));
    let time = |chain: &[usize]| chain.iter().map(|&job| work.jobs[job].time).sum::<f64>();
    let slowest = chains.iter().max_by(|a, b| time(a).total_cmp(&time(b)))?;

    const MAX_NAMED: usize = 8;
    let name = |&job: &usize| Some(run.name_of(work.jobs[job].call?).trim_start_matches("aten::"));
    let example = match slowest.iter().take(MAX_NAMED).map(name).collect::<Option<Vec<_>>>() {
        Some(names) => {
            format!("`{}{}`", names.join(" → "), if slowest.len() > MAX_NAMED { " → …" } else { "" })
        }
        None => format!("{} long", count(slowest.len(), "kernel")),
    };
    let jobs = with_times(work, chains.concat());
    let observation = format!(
        "{} elementwise calls ran in {}, and each went through memory. The slowest is {}, at {}.",
        grouped(jobs.len()),
        count(chains.len(), "chain"),
        example,
        time_text(time(slowest)),
    );
    let advice = "Fused, a chain reads and writes its tensor once. `torch.compile` does that, and so do built-in \
        operators such as `F.gelu` and `F.rms_norm`, and an optimiser’s `fused=True`.";
    Evidence::new(Cause::UnfusedElementwise, jobs, observation, advice)
}

pub(super) fn float32_matmuls(run: &Run, work: &Work) -> Option<Evidence> {
    let of = |precision| {
        let is_of = |job: &Job| job.time > 0.0 && job.float32_precision == Some(precision);
        with_times(work, (0..work.jobs.len()).filter(|&job| is_of(&work.jobs[job])))
    };
    let (plain, tf32) = (of(Precision::Fp32), of(Precision::Tf32));
    let calls = plain.len() + tf32.len();
    let mut observation = format!("{} of matmuls and convolutions multiplied float32.", count(calls, "call"));
    if !tf32.is_empty() {
        observation += &format!(" {} of their time was on tensor cores, as TF32.", time_text(total(&tf32)));
    }
    let advice = if !run.is_on_device() {
        "Try bfloat16, with `torch.autocast`. It is faster on a GPU, and on a CPU that has AMX or AVX-512 BF16."
    } else if total(&tf32) > total(&plain) {
        "In bfloat16, with `torch.autocast`, the peak is twice TF32’s and there are half the bytes to move."
    } else {
        "Tensor cores need a narrower type. Use `torch.autocast`, or from Ampere on keep float32 tensors and allow \
        TF32 with `torch.set_float32_matmul_precision(\"high\")`."
    };
    Evidence::new(Cause::Float32Matmuls, [plain, tf32].concat(), observation, advice)
}

/// Looks for a softmax between two matmuls. Where shapes are known, the first must write a tensor of the size
/// that the softmax and the second read. Where they are not, neither may be a linear layer.
pub(super) fn materialised_attention(run: &Run, work: &Work, timed: &[usize]) -> Option<Evidence> {
    let job = |position: usize| &work.jobs[timed[position]];
    let inputs = |position: usize| job(position).inputs.map(|inputs| &run.inputs[inputs][..]);
    let is_matmul = |&position: &usize| job(position).kind == Some(Kind::Matmul);
    let mut jobs = Vec::new();
    let mut places = 0;
    let mut largest = None;
    let mut done = 0;
    for softmax in (0..timed.len()).filter(|&position| job(position).kind == Some(Kind::Softmax)) {
        let before = (done..softmax).rev().take(MAX_BETWEEN + 1).find(is_matmul);
        let after = (softmax + 1..timed.len()).take(MAX_BETWEEN + 1).find(is_matmul);
        let Some((before, after)) = before.zip(after) else { continue };
        let scores = inputs(softmax).and_then(<[_]>::first);
        let is_attention = match scores {
            // With one query, as in decoding, the scores are only a row.
            Some(scores) => {
                let mut operands = inputs(after).unwrap_or_default().iter().take(2);
                scores.dim_from_end(1).is_some_and(|queries| queries > 1.0)
                    && job(before).cost.is_some_and(|cost| cost.results == scores.elements())
                    && operands.any(|it| it.elements() == scores.elements())
            }
            None => [before, after]
                .iter()
                .all(|&it| job(it).call.is_none_or(|it| run.name_of(it).ends_with("bmm"))),
        };
        if is_attention && thread(run, job(before)) == thread(run, job(after)) {
            jobs.extend(with_times(work, timed[before..=after].iter().copied()));
            places += 1;
            largest = largest.into_iter().chain(scores).max_by(|a, b| a.bytes().total_cmp(&b.bytes()));
            done = after + 1;
        }
    }
    let size = largest
        .map(|it| format!(" The largest is {}, or {}.", shape_text(&it.dims), Unit::Bytes.text(it.bytes())));
    let observation = format!(
        "A matmul wrote a matrix of scores for a softmax and another matmul to read back, {}.{}",
        count(places, "time"),
        size.unwrap_or_default(),
    );
    let advice = "`F.scaled_dot_product_attention` works a tile at a time, and never stores that matrix. If you call it \
        already, it has fallen back on plain matmuls: check the type, the mask and that the inputs have four dimensions.";
    Evidence::new(Cause::MaterialisedAttention, jobs, observation, advice)
}
