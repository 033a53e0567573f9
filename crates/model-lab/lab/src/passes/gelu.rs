//! Replaces each ReLU with a GELU.

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Bindings, Element, Model, Shapes};
use cyclelab_source::words::count;

use crate::rewrite::{Rewrite, need_opset};
use crate::rewritten::Rewritten;

const GELU_OPSET: i64 = 20;
const ERF_OPSET: i64 = 9;

pub(crate) fn relu_to_gelu(model: &Model) -> Result<Rewritten, String> {
    need_opset(model, ERF_OPSET, "a GELU")?;
    let mut rewrite = Rewrite::new(model);
    let shapes = Shapes::infer(model, &Bindings::new());
    let mut replaced = 0;
    let [root_two, one, half] = [("root_two", std::f32::consts::SQRT_2), ("one", 1.0), ("half", 0.5)]
        .map(|(name, value)| rewrite.add_weight(&format!("gelu.{name}"), Tensor::of_floats(&[], [value])));
    for (at, relu) in model.graph.nodes.iter().enumerate() {
        let (x, name) = (relu.input(0), relu.name.strip_suffix("/Relu").unwrap_or(&relu.name));
        if relu.standard_op() != "Relu" || shapes.element(x) != Element::F32 {
            continue;
        }
        let mut nodes = if model.opset() >= GELU_OPSET {
            vec![rewrite.node(name, "Gelu", &[x])]
        } else {
            let scaled = rewrite.node(name, "Div", &[x, &root_two]);
            let erf = rewrite.node(name, "Erf", &[scaled.output()]);
            let sum = rewrite.node(name, "Add", &[erf.output(), &one]);
            let product = rewrite.node(name, "Mul", &[x, sum.output()]);
            let halved = rewrite.node(name, "Mul", &[product.output(), &half]);
            vec![scaled, erf, sum, product, halved]
        };
        nodes.last_mut().into_iter().for_each(|last| last.outputs.clone_from(&relu.outputs));
        let title = relu.fusion().map(|title| title.replace("Relu", "Gelu"));
        let mark = |(at, node): (usize, Node)| match &title {
            None if at == 0 => node,
            title => node.fused_as(title.as_deref().unwrap_or("Gelu")),
        };
        rewrite.replace(at, nodes.into_iter().enumerate().map(mark).collect());
        replaced += 1;
    }
    Ok(Rewritten::new(rewrite.finish()?, format!("Replaced {} with GELU.", count(replaced, "ReLU"))))
}
