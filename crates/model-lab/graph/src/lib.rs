//! Models as data: reading and writing ONNX files, their shapes and costs, and their picture. A model that
//! came from PyTorch also carries its [`fx`] graph, and is then shown in PyTorch's terms.
//!
//! Nothing here runs a model. All of it copes with a damaged one, so that its graph still shows.

#![warn(missing_docs)]

mod costs;
mod diff;
mod dim_formula;
mod dims;
mod element;
mod explain;
mod folds;
pub mod fx;
mod fx_folds;
mod fx_outline;
mod index;
mod layout;
mod model;
mod node;
pub mod onnx;
mod operation;
mod outline;
mod quantised;
mod read;
mod shape_rules;
mod shapes;
mod tensor;
mod weights;
mod wiring;

pub use costs::{Bound, Cost, flops_text};
pub use diff::{Change, Difference, diff};
pub use dims::{Bindings, Dim, DimRange, parse_size};
pub use element::Element;
pub use explain::{Family, explain};
pub use folds::Fold;
pub use index::Index;
pub use layout::{Drawing, Figure, Subject, draw};
pub use model::{Model, Names};
pub use operation::{Call, Operation, Port};
pub use outline::Outline;
pub use read::{MAX_BYTES, check_node_count, check_size};
pub use shapes::Shapes;
