//! The inputs that a model is checked, calibrated and scored on.

use std::ops::Range;

use cyclelab_graph::onnx::Declaration;
use cyclelab_graph::{Bindings, Family, Index, Model, Outline, Shapes};
use cyclelab_source::words::{count, excerpt};
use fastrand::Rng;

use crate::npz::{self, Array};
use crate::size_limits::{MAX_VALUE_BYTES, check_sizes, largest_value};
use crate::values::{self, Values};

/// These two bound the work of one batch, and of one pass over the rows that are fitted to.
const BATCH_FLOPS: f64 = 1e9;
const FIT_FLOPS: f64 = 1e11;
const MAX_BATCH_ROWS: f64 = 100.0;
const LABELS: [&str; 3] = ["labels", "label", "y"];

/// An `.npz` file of samples, with an array for each of a model's inputs, and perhaps labels.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// What messages call the file.
    pub name: &'a str,
    /// The file's contents.
    pub bytes: &'a [u8],
}

pub(crate) struct Samples {
    /// Such as `600 held-out rows of digits`.
    pub description: String,
    pub is_random: bool,
    /// Batches for calibrating and refitting.
    pub fit: Vec<Values>,
    /// Batches for checking and scoring.
    pub held_out: Vec<Values>,
    pub labels: Option<Vec<usize>>,
}

pub(crate) fn random_batch(model: &Model, shapes: &Shapes, rng: &mut Rng) -> Result<Values, String> {
    let index = Index::new(model);
    let input = |input: &Declaration| {
        let (name, element) = (&input.name, input.element());
        let shape = shapes.dims(name).filter(|_| element.bits() > 0);
        let shape = shape.ok_or_else(|| {
            format!("the input `{}` is not declared as a tensor of numbers, with a shape", excerpt(name))
        })?;
        let choices = table_rows(&index, name, 4)
            .unwrap_or(if element.bits() == 8 && element.name() != "bool" { 128 } else { 2 });
        let is_mask = name.to_lowercase().contains("mask");
        let number = |_| match element.is_float() {
            _ if is_mask => 1.0,
            // Near enough to a normal distribution.
            true => 2.0 * (rng.f64() + rng.f64() + rng.f64()) - 3.0,
            false => rng.u32(..choices).into(),
        };
        Ok((name.clone(), values::make(element, &shape, (0..shape.iter().product()).map(number))))
    };
    model.graph.required_inputs().map(input).collect()
}

/// The size of the table that a value indexes, perhaps after a few changes of shape or type.
fn table_rows(index: &Index, value: &str, depth: u8) -> Option<u32> {
    index.consumers(value).iter().take(8).map(|&at| index.node(at)).find_map(|node| {
        match node.standard_op() {
            "Gather" if node.input(1) == value => {
                Some(*index.stored(node.input(0))?.shape().first().filter(|&&rows| rows > 0)? as u32)
            }
            "Shape" => None,
            op if matches!(Family::of(op), Family::Free | Family::Conversion) => {
                table_rows(index, node.output(), depth.checked_sub(1)?)
            }
            _ => None,
        }
    })
}

impl Samples {
    pub fn random(model: &Model, shapes: &Shapes, flops: f64) -> Result<Self, String> {
        let (rng, batches) = (&mut Rng::with_seed(1), (4.0 * BATCH_FLOPS / flops).clamp(2.0, 16.0) as usize);
        let batches = if model.graph.required_inputs().next().is_some() { batches } else { 1 };
        let mut draw = |count| (0..count).map(|_| random_batch(model, shapes, rng)).collect::<Result<_, _>>();
        let held_out = draw(batches)?;
        let fit = draw(4 * batches)?;
        Ok(Self { description: count(batches, "random input"), is_random: true, fit, held_out, labels: None })
    }

    /// The first half of the rows is for fitting, and the second is held out.
    pub fn read(model: &Model, Data { name, bytes }: Data) -> Result<Self, String> {
        let mut arrays = npz::read(name, bytes)?;
        let has = Vec::from_iter(arrays.keys().map(|key| format!("`{}`", excerpt(key)))).join(", ");
        let mut take = |wanted: &str| {
            let exact = arrays.keys().find(|key| *key == wanted);
            let key = exact.or(arrays.keys().find(|key| key.eq_ignore_ascii_case(wanted)));
            arrays.remove(&key?.clone())
        };
        let inputs = Vec::from_iter(model.graph.required_inputs());
        let mut found = Vec::from_iter(inputs.iter().map(|input| take(&input.name)));
        let labels = LABELS.into_iter().find_map(take);
        if let ([only @ None], 1) = (&mut found[..], arrays.len()) {
            *only = arrays.pop_first().map(|(_, array)| array);
        }
        let missing = |input: &Declaration| {
            format!("{name} has no array for the input `{}`; it has {has}", excerpt(&input.name))
        };
        let found = std::iter::zip(inputs, found)
            .map(|(input, array)| Ok((input, array.ok_or_else(|| missing(input))?)));
        let found: Vec<(&Declaration, Array)> = found.collect::<Result<_, String>>()?;

        let rows = found.first().and_then(|(_, array)| array.shape.first().copied()).unwrap_or(0);
        let (bindings, fixed_batch) = fit_shapes(name, &found, rows)?;
        let shapes = Shapes::infer(model, &bindings);
        check_sizes(&model.graph, &shapes)?;
        let row_bytes = largest_value(&model.graph, &shapes).map_or(0, |(bytes, _)| bytes);
        let max_rows = MAX_BATCH_ROWS.min((MAX_VALUE_BYTES / 4 / row_bytes.max(1)) as f64).max(1.0);
        let row_flops = Outline::new(model, &bindings).flops() as f64 / fixed_batch.unwrap_or(1) as f64;
        let batch = fixed_batch.unwrap_or((BATCH_FLOPS / row_flops).clamp(1.0, max_rows) as usize);
        let least = 2 * fixed_batch.unwrap_or(1);
        if rows < least {
            let has = count(rows, "row");
            return Err(format!(
                "{name} has {has}; this model needs at least {least}, since half are held out"
            ));
        } else if labels.as_ref().is_some_and(|labels| labels.shape.first() != Some(&rows)) {
            return Err(format!("{name} has {}, but another number of labels", count(rows, "row")));
        }

        for (input, array) in &found {
            if let Some(row) = (0..rows).find(|&row| array.rows(row..row + 1).any(f64::is_nan)) {
                return Err(format!("{name} has a NaN in row {row} of `{}`", excerpt(&input.name)));
            }
            let is_too_wide =
                |number: f64| !input.element().is_float() && i32::try_from(number as i64).is_err();
            if let Some(row) = (0..rows).find(|&row| array.rows(row..row + 1).any(is_too_wide)) {
                return Err(format!(
                    "{name} has a number in row {row} of `{}` that does not fit the engine's 32-bit integers",
                    excerpt(&input.name)
                ));
            }
        }

        let whole = |count: usize| count - count % fixed_batch.unwrap_or(1);
        let fit = 0..whole((rows / 2).min(batch.max((FIT_FLOPS / row_flops) as usize)));
        let held_out = rows / 2..rows / 2 + whole(rows - rows / 2);
        let batches = |all: &Range<usize>| {
            let value = |(input, array): &(&Declaration, Array), rows: Range<usize>| {
                let shape = [&[rows.len()], &array.shape[1..]].concat();
                (input.name.clone(), values::make(input.element(), &shape, array.rows(rows)))
            };
            let one =
                |start: usize| found.iter().map(|it| value(it, start..all.end.min(start + batch))).collect();
            all.clone().step_by(batch).map(one).collect()
        };
        Ok(Self {
            description: format!("{} of {name}", count(held_out.len(), "held-out row")),
            is_random: false,
            fit: batches(&fit),
            held_out: batches(&held_out),
            labels: labels.map(|labels| labels.rows(held_out).map(|label| label as usize).collect()),
        })
    }
}

/// The model's dimensions for one row of the arrays, and its batch if that is fixed.
fn fit_shapes(
    file: &str,
    found: &[(&Declaration, Array)],
    rows: usize,
) -> Result<(Bindings, Option<usize>), String> {
    let (mut bindings, mut fixed_batch) = (Bindings::new(), None);
    for (input, array) in found {
        let dims = input.dims().unwrap_or_default();
        let fits = |(dim, &size): (&Result<u32, String>, &usize)| {
            dim.as_ref().ok().is_none_or(|&dim| dim as usize == size)
        };
        let has_rows = dims.len() == array.shape.len() && array.shape.first() == Some(&rows);
        if !has_rows || !dims.iter().zip(&array.shape).skip(1).all(fits) {
            let rest =
                dims.iter().skip(1).map(|dim| dim.as_ref().map_or_else(|name| excerpt(name), u32::to_string));
            let wanted = Vec::from_iter([rows.to_string()].into_iter().chain(rest)).join(", ");
            let name = excerpt(&input.name);
            return Err(format!(
                "{file} has the shape {:?} for `{name}`, which needs [{wanted}]",
                array.shape
            ));
        }
        for (axis, dim) in dims.into_iter().enumerate() {
            match dim {
                Err(name) => _ = bindings.insert(name, if axis == 0 { 1 } else { array.shape[axis] as u32 }),
                Ok(size) if axis == 0 => fixed_batch = Some(size.max(1) as usize),
                Ok(_) => {}
            }
        }
    }
    Ok((bindings, fixed_batch))
}
