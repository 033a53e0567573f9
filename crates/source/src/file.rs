//! A named file, decoded from the bytes that editors and shells really save.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{UTF_8, WINDOWS_1252};
use serde::{Deserialize, Serialize};

/// How the name of a CUDA source file ends, and then how those of its headers do.
const CUDA_EXTENSIONS: [&str; 4] = ["cu", "cuh", "h", "hpp"];

/// A file held in memory: a program, or something that a program imports or opens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// The file's relative path, with `/` between its parts.
    pub name: String,
    /// The file's text or bytes.
    pub content: Content,
}

/// What a [`File`] holds. Clones share the same storage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// Decoded text.
    Text(Arc<str>),
    /// Bytes that are not text, or that must be kept exactly as they came. They are serialised as base64.
    Binary(#[serde(with = "as_base64")] Arc<[u8]>),
}

/// The ways to write a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// The VLIW machine's assembly language, as in a `.vliw` file.
    BundleText,
    /// JSON, or the Python literal that `print(builder.instrs)` gives.
    Literal,
    /// Python source, which builds a program when it is run.
    Python,
    /// CUDA C++, as in a `.cu` file or one of its headers.
    Cuda,
}

impl Language {
    /// The usual ending of a file's name in this language, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::BundleText => "vliw",
            Self::Literal => "json",
            Self::Python => "py",
            Self::Cuda => "cu",
        }
    }

    /// Whether a program in this language can use other files of its project.
    pub fn has_several_files(self) -> bool {
        matches!(self, Self::Python | Self::Cuda)
    }
}

impl File {
    /// Makes a text file. The name and the text are taken as they are, with no checks.
    pub fn from_text(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), content: Content::Text(text.into()) }
    }

    /// Decodes a program file, whatever its encoding and line ends. Bytes that are not text stay binary.
    pub fn program(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        match decode_text(&bytes) {
            Some(text) => Self::from_text(name, text),
            None => Self { name: name.into(), content: Content::Binary(bytes.into()) },
        }
    }

    /// Makes a file from one of several that a person opened together, such as a folder's, under a safe name.
    ///
    /// Source (`.py`, `.vliw`, `.json` or CUDA) is decoded. Anything else may be data, so it keeps its exact bytes,
    /// and is text only if decoding changes none of them.
    pub fn brought(path: &str, bytes: Vec<u8>) -> Self {
        let raw = Self { name: Self::safe_name(path), content: Content::Binary(bytes.as_slice().into()) };
        let decoded = Self::program(&raw.name, bytes);
        let is_source = ["py", "vliw", "json"]
            .iter()
            .chain(&CUDA_EXTENSIONS)
            .any(|extension| raw.has_extension(extension));
        if is_source || decoded.bytes() == raw.bytes() { decoded } else { raw }
    }

    /// The file's text, or `None` if it is binary.
    pub fn text(&self) -> Option<&Arc<str>> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        }
    }

    /// The file's content as bytes. Text is given as UTF-8.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        }
    }

    /// Whether the name ends in a dot and then `extension`, in any letter case.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }

    /// The language that the file is written in: bundle text, unless something says otherwise.
    ///
    /// It is judged by the content first, since `print(instrs) > out.py` is as likely as `out.txt`.
    pub fn language(&self) -> Language {
        let start = self.text().map_or("", |text| text.trim_start());
        if start.starts_with(['[', '{']) || self.has_extension("json") {
            Language::Literal
        } else if self.has_extension("py") {
            Language::Python
        } else if CUDA_EXTENSIONS.iter().any(|it| self.has_extension(it)) || self.is_unnamed_cuda() {
            Language::Cuda
        } else {
            Language::BundleText
        }
    }

    /// Whether its name is that of a C++ header, which is only ever a part of a program.
    pub fn is_header(&self) -> bool {
        CUDA_EXTENSIONS[1..].iter().any(|extension| self.has_extension(extension))
    }

    /// Whether it defines a CUDA kernel, whatever its name. A server is sent a program's text with none.
    fn is_unnamed_cuda(&self) -> bool {
        let is_kernel = |line: &str| line.split('#').next().is_some_and(|code| code.contains("__global__"));
        !self.has_extension("vliw")
            && self.text().is_some_and(|text| text.contains("__global__") && text.lines().any(is_kernel))
    }

    /// Turns a path into a name that [`Self::is_safe_name`] accepts. Backslashes, colons and control
    /// characters become `_`, and a path that is still unsafe becomes `program`.
    pub fn safe_name(path: &str) -> String {
        let name = path.replace(|c: char| matches!(c, '\\' | ':') || c.is_control(), "_");
        if Self::is_safe_name(&name) { name } else { "program".to_owned() }
    }

    /// Whether `name` stays inside the folder that it is unpacked in, on any system, and is at most 1,024
    /// bytes long.
    pub fn is_safe_name(name: &str) -> bool {
        let is_safe_part = |part: &str| !part.trim_matches(['.', ' ']).is_empty();
        name.len() <= 1024
            && !name.contains(|c: char| c == '\\' || c == ':' || c.is_control())
            && name.split('/').all(is_safe_part)
    }
}

/// Decodes UTF-8, UTF-16 or Latin-1 into text with no byte-order mark and with `\n` line ends. It gives `None`
/// if the bytes are not text.
///
/// The library's tables add 99 KB to a Wasm module, so no module of a first visit may call this.
pub fn decode_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    // A byte-order mark overrules this choice.
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, ..) = unmarked.decode(bytes);
    match text {
        text if text.contains('\0') => None,
        text if text.contains('\r') => Some(text.replace("\r\n", "\n").replace('\r', "\n").into()),
        text => Some(text),
    }
}

mod as_base64 {
    use std::sync::Arc;

    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &Arc<[u8]>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Arc::from).map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = |unit: fn(u16) -> [u8; 2]| "\u{FEFF}é\r\nb".encode_utf16().flat_map(unit).collect();
        let saved: [Vec<u8>; 6] = [
            "é\nb".into(),
            "\u{FEFF}é\r\nb".into(),
            "é\rb".into(),
            b"\xE9\nb".into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode_text(&bytes).as_deref(), Some("é\nb"));
        }
        assert_eq!(decode_text(&[1, 0, 2]), None);
    }

    #[test]
    fn language_follows_content_then_extension() {
        let language = |name, text| File::from_text(name, text).language();
        assert_eq!(language("out.py", " [{'alu': []}]"), Language::Literal);
        assert_eq!(language("A.PY", "import os"), Language::Python);
        assert_eq!(language("A.JSON", ""), Language::Literal);
        assert_eq!(language("notes.txt", "idle"), Language::BundleText);
    }

    #[test]
    fn names_cannot_leave_their_folder() {
        for name in ["", "/etc/x", "../x", "a/../../x", "a//b", "C:x", "a\\..\\b", ".. /x", "a\nb"] {
            assert!(!File::is_safe_name(name), "{name:?}");
        }
        assert!(File::is_safe_name("pkg/.config/a..b.py"));
    }
}
