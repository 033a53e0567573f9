//! The models and data that come with the lab, and where other models are found.

use cyclelab_graph::Model;
use cyclelab_source::words::excerpt;

use crate::Data;

/// `models/train.py` makes each as `ID.onnx`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundled {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
}

pub const CNN: Bundled = Bundled {
    id: "digits-cnn",
    title: "A small CNN",
    summary: "Six convolutions with batch norm, in two residual stages. It reads 8 × 8 handwritten digits.",
};
pub const TRANSFORMER: Bundled = Bundled {
    id: "digits-transformer",
    title: "A small transformer",
    summary: "Three encoder layers that read the same digits, with each row of pixels as a token.",
};
pub const BUNDLED: [Bundled; 2] = [CNN, TRANSFORMER];
pub const HUB: &str = "https://huggingface.co";

impl Bundled {
    /// The page fetches the file instead, and so does not carry it.
    pub fn bytes(self) -> &'static [u8] {
        if self == CNN {
            include_bytes!("../models/digits-cnn.onnx")
        } else {
            include_bytes!("../models/digits-transformer.onnx")
        }
    }

    pub fn file_name(self) -> String {
        format!("{}.onnx", self.id)
    }
}

pub(crate) const DIGITS: &str = "the digits";

/// A bundled model, and all that is made from it, says which data is its own.
pub(crate) fn data_of(model: &Model) -> Option<Data<'static>> {
    (model.metadata("cyclelab.samples") == Some("digits"))
        .then_some(Data { name: DIGITS, bytes: include_bytes!("../models/digits.npz") })
}

/// A model on Hugging Face.
#[derive(Debug, PartialEq, Eq)]
pub struct HubName {
    /// What to call it.
    pub file_name: String,
    /// Where it may lie, below [`HUB`], the likeliest first.
    pub paths: Vec<String>,
}

impl HubName {
    /// It takes `owner/name`, that with a file's path after it, or the address of either.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let address = typed.trim().split(['?', '#']).next().unwrap_or_default();
        let name = address.split_once("huggingface.co/").map_or(address, |(_, name)| name).trim_matches('/');
        let is_plain = |part: &&str| {
            !matches!(*part, "" | "." | "..")
                && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it))
        };
        let parts = Vec::from_iter(name.split('/'));
        let (owner, model, revision, path) = match parts[..] {
            _ if !parts.iter().all(is_plain) => None,
            [owner, model, "blob" | "resolve" | "tree", revision, ref path @ ..] => {
                Some((owner, model, revision, path))
            }
            [owner, model, ref path @ ..] => Some((owner, model, "main", path)),
            _ => None,
        }
        .ok_or_else(|| format!("`{}` is not a name such as `Xenova/all-MiniLM-L6-v2`", excerpt(typed)))?;
        let files = match path.join("/") {
            path if path.to_lowercase().ends_with(".onnx") => vec![path],
            _ => vec!["onnx/model.onnx".to_owned(), "model.onnx".to_owned()],
        };
        let paths = files.iter().map(|file| format!("{owner}/{model}/resolve/{revision}/{file}")).collect();
        Ok(Self { file_name: format!("{model}.onnx"), paths })
    }

    /// The path of a file that lies beside the one at `path`.
    pub fn beside(path: &str, file: &str) -> String {
        let escaped = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"._-/".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        format!(
            "{}/{}",
            path.rsplit_once('/').map_or("", |(folder, _)| folder),
            String::from_iter(file.bytes().map(escaped))
        )
    }

    pub fn not_found(&self) -> String {
        format!(
            "Hugging Face has no {}, or it is private. Many models have no ONNX file: export one, or add its path to the name",
            self.paths[0].replacen("/resolve/main", "", 1)
        )
    }
}
