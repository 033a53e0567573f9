//! Reads an ONNX file, as much of it as can be read.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bytes::Bytes;
use cyclelab_source::File;
use cyclelab_source::words::{count, excerpt, grouped, megabytes};
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint};

use crate::onnx::{Attribute, Graph, Header, Node, SparseTensor, Tensor};
use crate::{Model, Names};

/// The largest size of a model's file, and of its weights once loaded, in bytes: 1 GiB.
pub const MAX_BYTES: u64 = 1 << 30;
/// Where a model that was converted with weights missing says why they are.
const DAMAGE: &str = "cyclelab.damage";
const MAX_NODES: usize = 100_000;
/// The first version of ONNX's file format in which a weight need not be listed as an input too.
const MIN_IR_VERSION: i64 = 4;

/// Refuses a model of more than [`MAX_BYTES`], with a message that calls it `name`.
pub fn check_size(name: &str, bytes: u64) -> Result<(), String> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    Err(format!("{name} is {}; the limit for a model is {}", megabytes(bytes), megabytes(MAX_BYTES)))
}

/// Refuses a model of more than 100,000 nodes, with a message that calls it `name`.
pub fn check_node_count(name: &str, nodes: usize) -> Result<(), String> {
    if nodes <= MAX_NODES {
        return Ok(());
    }
    Err(format!("{name} has {} nodes; the limit is {}", grouped(nodes), grouped(MAX_NODES)))
}

impl Model {
    /// Reads as much as it can of the ONNX file `bytes`, which messages call `name`. `sibling` gives a file
    /// that lies beside it, for weights that are stored apart.
    ///
    /// This fails only if there is no graph to show, or the model has too many bytes or nodes. Any lesser
    /// fault is in [`Model::damage`].
    pub fn read(
        name: &str,
        bytes: Bytes,
        mut sibling: impl FnMut(&str) -> Option<Bytes>,
    ) -> Result<Self, String> {
        check_size(name, bytes.len() as u64)?;
        let mut model = Self::default();
        let stopped_at = model.decode(bytes.clone()).err();
        if model.graph.nodes.is_empty() && (stopped_at.is_some() || model.graph.outputs.is_empty()) {
            return Err(format!("{name} {}", what_it_is(&bytes)));
        }
        check_node_count(name, model.graph.nodes.len())?;

        let mut loader =
            Loader { sibling: &mut sibling, files: BTreeMap::new(), faults: Vec::new(), bytes: 0 };
        loader.load(&mut model.graph);
        check_size(&format!("{name}, with its weights,"), loader.bytes)?;
        model.normalise();
        let wiring = model.graph.check_and_sort().err();
        model.damage = match stopped_at {
            // Every other fault follows from this one.
            Some(offset) => vec![format!(
                "{name} is damaged or cut off: it cannot be read past byte {} of {}. Download or export it again",
                grouped(offset),
                grouped(bytes.len())
            )],
            None => Vec::from_iter(
                loader.missing_files().chain(loader.faults.iter().take(3).cloned()).chain(wiring),
            ),
        };
        if let Some(cause) = model.metadata(DAMAGE).filter(|_| !model.damage.is_empty()) {
            model.damage = vec![cause.to_owned()];
        }
        if model.damage.is_empty() && model.opset() == 0 {
            model.damage.push(format!("{name} does not say which opset it uses, so it may be cut off"));
        }
        Ok(model)
    }

    /// Records why some of the model's weights have no data, so that it says the same once it has been written
    /// and read again.
    pub fn set_damage(&mut self, cause: String) {
        self.set_metadata(DAMAGE, cause.clone());
        self.damage = vec![cause];
    }

    /// The files that hold weights of the main graph but were not found when it was read, sorted by name. Any
    /// outside the model's folder are left out.
    pub fn missing_files(&self) -> Vec<String> {
        let entries = self.graph.weights.iter().flat_map(|weight| &weight.external_data);
        let locations = entries.filter(|it| it.key == "location").map(|it| it.value.trim_start_matches("./"));
        let names = BTreeSet::from_iter(locations.filter(|name| File::is_safe_name(name)));
        names.into_iter().map(str::to_owned).collect()
    }

    /// Decodes a file field by field, so that all before a fault is kept. The error is the fault's byte
    /// offset.
    fn decode(&mut self, file: Bytes) -> Result<(), usize> {
        let mut rest = file.clone();
        while !rest.is_empty() {
            let offset = file.len() - rest.len();
            match decode_key(&mut rest).map_err(|_| offset)? {
                (Header::GRAPH, WireType::LengthDelimited) => {
                    let length = decode_varint(&mut rest).map_err(|_| offset)?;
                    let mut graph = rest.split_to(length.min(rest.len() as u64) as usize);
                    let (is_cut_off, end) = ((graph.len() as u64) < length, file.len() - rest.len());
                    self.graph.merge(&mut graph).map_err(|_| end - graph.len())?;
                    if is_cut_off {
                        return Err(end);
                    }
                }
                (tag, wire) => {
                    self.header
                        .merge_field(tag, wire, &mut rest, DecodeContext::default())
                        .map_err(|_| offset)?;
                }
            }
        }
        Ok(())
    }

    /// Leaves one way to say each thing, and gives each node a name of its own.
    fn normalise(&mut self) {
        let Graph { nodes, name, weights, inputs, .. } = &mut self.graph;
        if self.header.ir_version < MIN_IR_VERSION {
            self.header.ir_version = MIN_IR_VERSION;
            let weights: HashSet<_> = weights.iter().map(|weight| &weight.name).collect();
            inputs.retain(|input| !weights.contains(&input.name));
        }
        if name.is_empty() {
            "graph".clone_into(name);
        }
        let mut names = Names::default();
        for (at, node) in nodes.iter_mut().enumerate() {
            let stem = if node.name.is_empty() { format!("{}_{at}", node.op) } else { node.name.clone() };
            node.name = names.fresh(&stem);
            node.attributes.iter_mut().for_each(Attribute::fill_in_default);
            if let Some(value) = listed_constant(node) {
                node.attributes = vec![Attribute::of_tensor("value", value)];
            }
        }
    }
}

fn listed_constant(node: &Node) -> Option<Tensor> {
    let Attribute { name, float, int, floats, ints, .. } =
        node.attributes.first().filter(|_| node.standard_op() == "Constant")?;
    Some(match name.as_str() {
        "value_float" => Tensor::of_floats(&[], *float),
        "value_int" => Tensor::of_integers(&[], *int),
        "value_floats" => Tensor::of_floats(&[floats.len()], floats.iter().copied()),
        "value_ints" => Tensor::of_integers(&[ints.len()], ints.iter().copied()),
        _ => return None,
    })
}

fn what_it_is(bytes: &[u8]) -> &'static str {
    match bytes {
        [] => "is empty",
        _ if bytes.starts_with(b"version https://git-lfs") => {
            "is a Git LFS pointer, not the model. Fetch the model with `git lfs pull`"
        }
        _ if bytes.trim_ascii_start().starts_with(b"<") => {
            "is a web page, not a model. Download the raw file"
        }
        _ => "is not an ONNX model, or is damaged before its first node",
    }
}

/// Gets every tensor's data into its `raw`.
struct Loader<'a> {
    sibling: &'a mut dyn FnMut(&str) -> Option<Bytes>,
    files: BTreeMap<String, Option<Bytes>>,
    faults: Vec<String>,
    bytes: u64,
}

impl Loader<'_> {
    fn load(&mut self, graph: &mut Graph) {
        graph.weights.iter_mut().for_each(|weight| self.load_tensor(weight));
        graph.weights.extend(graph.sparse_weights.drain(..).map(|sparse| self.load_sparse(sparse)));
        for attribute in graph.nodes.iter_mut().flat_map(|node| &mut node.attributes) {
            attribute.tensor.iter_mut().for_each(|tensor| self.load_tensor(tensor));
            if let Some(sparse) = attribute.sparse_tensor.take_if(|_| attribute.name == "sparse_value") {
                *attribute = Attribute::of_tensor("value", self.load_sparse(sparse));
            }
            attribute.graph.iter_mut().chain(&mut attribute.graphs).for_each(|graph| self.load(graph));
        }
    }

    /// Loads a sparse tensor as a dense one. One that is over the limit for a model is only counted.
    fn load_sparse(&mut self, sparse: SparseTensor) -> Tensor {
        let mut values = sparse.values.unwrap_or_default();
        let mut indices = sparse.indices.unwrap_or_default();
        self.load_tensor(&mut values);
        self.load_tensor(&mut indices);
        let mut dense = Tensor { dims: sparse.dims, raw: Bytes::new(), ..values.clone() };
        self.bytes = self.bytes.saturating_add(dense.bytes());
        if self.bytes <= MAX_BYTES {
            match dense.scattered(&values, &indices) {
                Some(raw) => dense.raw = raw,
                None => self.faults.push(format!(
                    "the sparse weight `{}` has indices that do not fit its values or its shape",
                    excerpt(&dense.name)
                )),
            }
        }
        dense
    }

    fn load_tensor(&mut self, tensor: &mut Tensor) {
        let entry = |key| tensor.external_data.iter().find(|it| it.key == key).map(|it| it.value.as_str());
        if let Some(location) = entry("location").filter(|_| tensor.data_location == 1) {
            let location = location.trim_start_matches("./");
            let file = self.files.entry(location.to_owned());
            let find = || File::is_safe_name(location).then(|| (self.sibling)(location)).flatten();
            let Some(file) = file.or_insert_with(find) else { return };
            let start = entry("offset").and_then(|offset| offset.parse().ok()).unwrap_or(0).min(file.len());
            let length = tensor.bytes().min((file.len() - start) as u64) as usize;
            tensor.raw = file.slice(start..start + length);
            (tensor.external_data, tensor.data_location) = (Vec::new(), 0);
        }
        tensor.pack();
        self.bytes = self.bytes.saturating_add(tensor.raw.len() as u64);
        if !tensor.is_whole() {
            let (name, has) = (excerpt(&tensor.name), count(tensor.raw.len(), "byte"));
            let shape = excerpt(&format!("{:?}", tensor.dims));
            self.faults.push(format!("the weight `{name}` has {has}, which does not fit its shape {shape}"));
        }
    }

    fn missing_files(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter(|(_, file)| file.is_none()).take(3).map(|(name, _)| {
            let advice = if File::is_safe_name(name) {
                "which is missing. Bring it with the model"
            } else {
                "outside its own folder, so it is not read"
            };
            format!("the model keeps weights in `{}`, {advice}", excerpt(name))
        })
    }
}
