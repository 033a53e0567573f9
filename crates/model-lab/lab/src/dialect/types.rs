//! The types that the engine lacks, and conversions between types.

use cyclelab_graph::Element;
use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use half::bf16;

use super::{Writer, in_place_of};

/// Whether the engine can load a tensor of this type, once it is widened.
pub(crate) fn is_loadable(element: Element) -> bool {
    use Element as E;
    matches!(
        element,
        E::F16 | E::BF16 | E::F32 | E::F64 | E::BOOL | E::U8 | E::I8 | E::U16 | E::I16 | E::I32 | E::I64
    )
}

/// Gives a tensor of a type that the engine lacks a wider one, which holds each of its values exactly.
pub(super) fn widen(tensor: &mut Tensor) {
    let (element, raw): (_, Vec<[u8; 4]>) = match tensor.element() {
        Element::BF16 => (Element::F32, tensor.decoded(|it| bf16::from_le_bytes(it).to_f32().to_le_bytes())),
        Element::I16 => (Element::I32, tensor.decoded(|it| i32::from(i16::from_le_bytes(it)).to_le_bytes())),
        Element::U16 => (Element::I32, tensor.decoded(|it| i32::from(u16::from_le_bytes(it)).to_le_bytes())),
        _ => return,
    };
    tensor.data_type = element.0;
    tensor.raw = raw.into_flattened().into();
}

impl Writer<'_, '_> {
    /// The engine's booleans are integers, so it would cast 0.5 to false, and keep 2 as 2.
    pub(super) fn cast(&mut self, node: Node) -> Node {
        let source = node.input(0);
        match self.shapes.element(node.output()) {
            Element::BOOL if self.shapes.element(source) != Element::BOOL => {
                in_place_of(&node, "Not", &[&self.zeros_of(source)])
            }
            Element::BF16 => in_place_of(&node, "Cast", &[source]).with(Attribute::cast_to(Element::F32)),
            _ => node,
        }
    }
}
