//! PyTorch's exported programs: reading a `.pt2`, and translating between ATen calls and ONNX nodes.
//!
//! *Lowering* makes ONNX nodes of an FX graph's calls, so that the lab can run and rewrite them. *Raising*
//! shows an ONNX model as an FX graph, so that a pass for `torch.fx` can be given any model. Nothing here
//! unpickles anything.

#![warn(missing_docs)]

mod builder;
mod checkpoint;
mod editing;
mod lower;
mod ops;
mod pt2;
mod raise;

use bytes::Bytes;
pub use checkpoint::refuse_checkpoint;
use cyclelab_graph::{Model, check_size};
pub use editing::Editable;
pub use ops::operator_names;
pub use raise::Weights;

/// Reads a model from an ONNX file or a `.pt2`, whichever `bytes` are. Messages call the file `name`, and
/// `sibling` gives a file that lies beside it.
///
/// A checkpoint has no graph, so it is refused with the lines of Python that export one.
pub fn read_model(
    name: &str,
    bytes: Bytes,
    sibling: impl FnMut(&str) -> Option<Bytes>,
) -> Result<Model, String> {
    refuse_checkpoint(name, &bytes)?;
    check_size(name, bytes.len() as u64)?;
    if bytes.starts_with(b"PK") { pt2::read(name, &bytes) } else { Model::read(name, bytes, sibling) }
}
