//! Inputs of any size.

use cyclelab_graph::onnx::{Declaration, Node, Tensor};
use cyclelab_graph::{Element, Model};
use cyclelab_lab::library::CNN;

/// `start`, and then spaces, to exactly `bytes`.
pub fn padded(start: &str, bytes: u64) -> Vec<u8> {
    let mut text = start.as_bytes().to_vec();
    text.resize(bytes as usize, b' ');
    text
}

pub fn nested(before: &str, open: &str, middle: &str, close: &str, depth: u64) -> Vec<u8> {
    [before, &open.repeat(depth as usize), middle, &close.repeat(depth as usize)].concat().into()
}

pub fn trace(events: u64, rows: u64) -> Vec<u8> {
    let event = |at: u64| {
        format!(r#"{{"ph":"X","name":"op{}","pid":1,"tid":{},"ts":{at},"dur":1}},"#, at % 20, at % rows)
    };
    format!("[{}]", String::from_iter((0..events).map(event))).into()
}

/// A tile program that loads one tile again and again, from a tensor of `rows`.
pub fn tile_loads(operations: u64, rows: u64) -> Vec<u8> {
    let site = |name, memory, role, shape: &str| {
        format!(
            r#"{{"name":"{name}","origin":0,"memory":"{memory}","dtype":"float32","shape":[{shape}],"role":"{role}","address":null}}"#
        )
    };
    let sites = [
        site("x", "hbm", "input", &format!("{rows},1024")),
        site("t", "sbuf", "result", "1,8"),
        site("y", "hbm", "declared", "1,8"),
    ]
    .join(",");
    let operand = r#"{"shape":[1,8],"strides":[8,1]}"#;
    let form =
        format!(r#"{{"op":"dma","origin":0,"dtype":"float32","operands":[{operand},{operand}],"mask":[]}}"#);
    let (result, loads) = (
        r#"{"tensor":2,"offset":0,"shape":[8],"strides":[1]}"#,
        "[0,1,0,0,0],".repeat(operations as usize - 1),
    );
    format!(r#"{{"tile_program":1,"origins":[[]],"sites":[{sites}],"tensors":[0,1,2],"forms":[{form}],"results":[{result}],"ops":[{loads}[0,2,0,1,0]]}}"#).into()
}

fn cnn() -> Model {
    Model::read(CNN.id, CNN.bytes().into(), |_| None).expect("it is bundled")
}

/// The CNN, with operations after it until it has `nodes`.
pub fn long_model(nodes: u64) -> Vec<u8> {
    let (mut model, mut rng) = (cnn(), fastrand::Rng::with_seed(0));
    let mut last = "logits".to_owned();
    for at in model.graph.nodes.len()..nodes as usize {
        model.graph.nodes.push(Node::new(
            format!("n{at}"),
            ["Relu", "Neg", "Tanh"][rng.usize(..3)],
            &[&last],
            &format!("v{at}"),
        ));
        last = format!("v{at}");
    }
    model.graph.outputs = vec![Declaration::named(&last)];
    model.write()
}

/// The CNN, with one more weight that brings it to within a kilobyte below `bytes`.
pub fn heavy_model(bytes: u64) -> Vec<u8> {
    let (mut model, length) = (cnn(), bytes as usize - CNN.bytes().len() - 1000);
    model
        .graph
        .weights
        .push(Tensor { name: "ballast".to_owned(), ..Tensor::new(Element::U8, &[length], vec![0; length]) });
    model.write()
}
