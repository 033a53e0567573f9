//! Loads a program's parameters, buffers and constants, which are stored as PyTorch lays them out in memory.

use std::collections::BTreeMap;

use bytes::Bytes;
use cyclelab_graph::check_size;
use cyclelab_graph::onnx::Tensor;
use cyclelab_source::words::excerpt;

use super::Archive;
use super::schema::{ExportedProgram, Payload, PayloadConfig, Size, TensorMeta};
use crate::Weights;

/// Every weight, and the first reason for which any of them has no data.
pub(super) fn load(
    name: &str,
    archive: &Archive,
    model_name: &str,
    program: &ExportedProgram,
) -> Result<(Weights, Option<String>), String> {
    if archive.get("byteorder").is_some_and(|order| order != "little") {
        return Err(format!("{name} was written on a big-endian machine. Export it again on another"));
    }
    let payloads = payloads(name, archive, model_name)?;
    let (mut weights, mut fault, mut total) = (Weights::new(), None, 0_u64);
    let mut first_users = BTreeMap::<&str, Vec<(&Payload, Tensor)>>::new();
    for spec in program.graph_module.signature.weights() {
        let payload = payloads.get(spec.path);
        let traced = program.graph_module.graph.tensor_values.get(spec.placeholder);
        let layout = payload.and_then(|it| it.tensor_meta.as_ref()).or(traced);
        let lacks = |what: &str| format!("the weight `{}` of {name} {what}", excerpt(spec.path));
        let layout = layout.ok_or_else(|| lacks("has no shape"))?;
        let shape = numbers(&layout.sizes).ok_or_else(|| lacks("has a size that is not a count"))?;
        let mut tensor = Tensor::new(layout.described().element(), &shape, Bytes::new()).named(spec.path);
        if !spec.is_parameter {
            tensor = tensor.marked_as_buffer();
        }

        let Some(payload) = payload.filter(|payload| !payload.use_pickle) else {
            fault.get_or_insert_with(|| {
                lacks("is pickled, and the lab unpickles nothing. Export a model of plain tensors, with PyTorch 2.9 or later")
            });
            weights.insert(spec.path.to_owned(), tensor);
            continue;
        };
        // Tied weights lie in one place, and become one weight here too.
        let sharers = first_users.entry(&payload.path_name).or_default();
        if let Some((_, tied)) = sharers.iter().find(|(other, _)| *other == payload) {
            weights.insert(spec.path.to_owned(), tied.clone());
            continue;
        }
        let storage = archive.get(&payload.path_name).cloned().unwrap_or_default();
        if !storage.is_empty() {
            total = total.saturating_add(tensor.bytes());
            check_size(&format!("{name}, with its weights,"), total)?;
        }
        match row_major(&storage, layout, &tensor) {
            Some(raw) => tensor.raw = raw,
            None if storage.is_empty() => {
                _ = fault.get_or_insert_with(|| lacks("has no data, as when a model is on the meta device"));
            }
            None => _ = fault.get_or_insert_with(|| lacks("does not fit its data")),
        }
        sharers.push((payload, tensor.clone()));
        weights.insert(spec.path.to_owned(), tensor);
    }
    Ok((weights, fault))
}

/// Where each weight's data is, by its path in the module. Each `path_name` is made a path in the archive.
fn payloads(name: &str, archive: &Archive, model_name: &str) -> Result<BTreeMap<String, Payload>, String> {
    let mut payloads = BTreeMap::new();
    for kind in ["weights", "constants"] {
        let Some(json) = archive.get(&format!("data/{kind}/{model_name}_{kind}_config.json")) else {
            continue;
        };
        let PayloadConfig { config } = serde_json::from_slice(json)
            .map_err(|error| format!("the list of {kind} in {name} cannot be read: {error}"))?;
        let placed = |it: Payload| Payload { path_name: format!("data/{kind}/{}", it.path_name), ..it };
        payloads.extend(config.into_iter().map(|(path, payload)| (path, placed(payload))));
    }
    Ok(payloads)
}

fn numbers(sizes: &[Size]) -> Option<Vec<usize>> {
    sizes.iter().map(|size| usize::try_from(i32::try_from(size.example()?).ok()?).ok()).collect()
}

/// The elements of `tensor` in row-major order, from a storage in which they may have any strides. It is `None`
/// if they do not lie within the storage.
fn row_major(storage: &Bytes, layout: &TensorMeta, tensor: &Tensor) -> Option<Bytes> {
    let (shape, width) = (tensor.shape(), tensor.element().bits() as usize / 8);
    if tensor.bytes() == 0 {
        return Some(Bytes::new());
    }
    let strides =
        numbers(&layout.strides).filter(|strides| strides.len() == shape.len() && !storage.is_empty())?;
    let offset = usize::try_from(layout.storage_offset.example()?).ok()?;
    let axes = || shape.iter().zip(&strides).rev();
    let last =
        axes().try_fold(offset, |last, (size, stride)| last.checked_add((size - 1).checked_mul(*stride)?))?;
    storage.get(last.checked_add(1)?.checked_mul(width)? - 1)?;

    let is_contiguous =
        axes().try_fold(1, |dense, (&size, &stride)| (size == 1 || stride == dense).then_some(dense * size));
    if is_contiguous.is_some() {
        return Some(storage.slice(offset * width..(last + 1) * width));
    }
    let element = |flat: usize| {
        let (place, _) = axes().fold((offset, flat), |(place, rest), (size, stride)| {
            (place + rest % size * stride, rest / size)
        });
        &storage[place * width..][..width]
    };
    Some((0..tensor.count() as usize).flat_map(element).copied().collect())
}
