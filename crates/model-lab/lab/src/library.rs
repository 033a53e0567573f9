//! The models and data that come with the lab.

use cyclelab_graph::Model;

use crate::Data;

/// A model that comes with the lab. The scripts in `models` make them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundled {
    /// The name that the command line knows the model by.
    pub id: &'static str,
    /// The name of the model's file on the site.
    pub file_name: &'static str,
    /// The model's heading on the page.
    pub title: &'static str,
    /// A sentence or two on what the model is.
    pub summary: &'static str,
}

/// A small convolutional network, as an ONNX file.
pub const CNN: Bundled = Bundled {
    id: "digits-cnn",
    file_name: "digits-cnn.onnx",
    title: "A small CNN",
    summary: "Six convolutions with batch norm, in two residual stages. It reads 8 × 8 handwritten digits.",
};
/// A small transformer, as an ONNX file.
pub const TRANSFORMER: Bundled = Bundled {
    id: "digits-transformer",
    file_name: "digits-transformer.onnx",
    title: "A small transformer",
    summary: "Three encoder layers that read the same digits, with each row of pixels as a token.",
};
/// The network of [`CNN`], as `torch.export` saves it.
pub const EXPORTED_CNN: Bundled = Bundled {
    id: "digits-cnn.pt2",
    file_name: "digits-cnn.pt2",
    title: "The CNN, from PyTorch",
    summary: "The same network as `torch.export` saves it: an FX graph of ATen calls, each with its module and line.",
};
/// Every model that comes with the lab, in the order in which they are shown.
pub const BUNDLED: [Bundled; 3] = [CNN, TRANSFORMER, EXPORTED_CNN];

impl Bundled {
    /// The model's file. The page fetches that instead, and so does not carry it.
    pub fn bytes(self) -> &'static [u8] {
        match self {
            CNN => include_bytes!("../models/digits-cnn.onnx"),
            EXPORTED_CNN => include_bytes!("../models/digits-cnn.pt2"),
            _ => include_bytes!("../models/digits-transformer.onnx"),
        }
    }
}

pub(crate) const DIGITS: &str = "the digits";

/// A bundled model, and all that is made from it, says which data is its own.
pub(crate) fn data_of(model: &Model) -> Option<Data<'static>> {
    (model.metadata("cyclelab.samples") == Some("digits"))
        .then_some(Data { name: DIGITS, bytes: include_bytes!("../models/digits.npz") })
}
