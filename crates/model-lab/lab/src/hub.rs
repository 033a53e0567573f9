//! Models on Hugging Face: what a name or an address stands for, and what the hub's refusals mean.

use cyclelab_source::words::excerpt;

/// The address of Hugging Face, with no slash at the end.
pub const HUB: &str = "https://huggingface.co";
/// The header in which the hub says why it refuses a request.
pub const ERROR_HEADER: &str = "X-Error-Code";
/// What may come before a name, in lower case.
const PREFIXES: [&str; 5] = ["huggingface.co/", "www.huggingface.co/", "hf.co/", "www.hf.co/", "hf:"];

/// A model on Hugging Face.
#[derive(Debug, PartialEq, Eq)]
pub struct HubName {
    /// The name to show the model's file under.
    pub file_name: String,
    /// Where the model's file may lie, below [`HUB`], the likeliest first.
    pub paths: Vec<String>,
    /// Such as `owner/name`.
    repository: String,
    revision: String,
}

/// An answer from the hub that has no file in it.
#[derive(Debug)]
pub struct Refusal {
    /// The answer's HTTP status.
    pub status: u16,
    /// The value of [`ERROR_HEADER`], or nothing.
    pub code: String,
}

/// Whether a request could carry an access token, and did.
#[derive(Clone, Copy)]
pub enum Token {
    /// The request carried the person's token.
    Sent,
    /// The request could have carried a token, but none is set.
    Unset,
    /// The request came from the page, which asks for no token.
    Unavailable,
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| {
        let (start, rest) = text.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    })
}

/// What follows the hub's host, or `hf:`. It is `None` if the text starts with neither.
fn after_host(text: &str) -> Option<&str> {
    let address = strip_prefix_in_any_case(text, &["https://", "http://"]).unwrap_or(text);
    strip_prefix_in_any_case(address, &PREFIXES)
}

/// Whether a part of a path is sure to stay where it is put, even once its escapes are decoded.
fn is_plain(part: &str) -> bool {
    let decoded = part.to_lowercase().replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
    decoded.split('/').all(|part| !matches!(part, "" | "." | ".."))
        && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-%+=(),".contains(&it))
}

impl HubName {
    /// Whether text says by itself that it is on the hub, and so is not the path of a file.
    pub fn is_address(typed: &str) -> bool {
        after_host(typed.trim()).is_some()
    }

    /// Reads `owner/name`, that with the path of a file or a folder after it, or the address of any of these.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let mut name = typed.trim().split(['?', '#']).next().unwrap_or_default();
        while let Some(rest) = after_host(name) {
            name = rest;
        }
        let name =
            name.trim_matches('/').replacen('@', "/tree/", 1).replacen("/refs/pr/", "/refs%2Fpr%2F", 1);
        let parts = Vec::from_iter(name.split('/'));
        let length = if matches!(parts[0], "datasets" | "spaces") && parts.len() > 2 { 3 } else { 2 };
        let (repository, rest) = parts
            .split_at_checked(length)
            .filter(|_| parts.iter().all(|part| is_plain(part)))
            .ok_or_else(|| format!("`{}` is not a name such as `Xenova/all-MiniLM-L6-v2`", excerpt(typed)))?;
        let (view, revision, path) = match *rest {
            [view @ ("blob" | "resolve" | "raw" | "tree" | "commit"), revision, ref path @ ..] => {
                (view, revision, path)
            }
            _ => ("tree", "main", rest),
        };
        let files = match path.join("/") {
            file if file.to_lowercase().ends_with(".onnx") => vec![file],
            root if root.is_empty() => vec!["onnx/model.onnx".to_owned(), "model.onnx".to_owned()],
            folder if view == "tree" => {
                vec![format!("{folder}/model.onnx"), format!("{folder}/onnx/model.onnx")]
            }
            file => {
                return Err(format!(
                    "`{}` is not an .onnx file. Give the address of one, or of its folder",
                    excerpt(&file)
                ));
            }
        };
        let file_name = format!("{}.onnx", repository[length - 1]);
        let repository = repository.join("/");
        let paths = files.iter().map(|file| format!("{repository}/resolve/{revision}/{file}")).collect();
        Ok(Self { file_name, paths, repository, revision: revision.to_owned() })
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
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        format!("{folder}/{}", String::from_iter(file.bytes().map(escaped)))
    }

    /// Why the model cannot be had. It is `None` if only this file is missing, so that another may be tried.
    pub fn explain(&self, Refusal { status, code }: &Refusal, token: Token) -> Option<String> {
        let Self { repository, revision, .. } = self;
        let remedy = match token {
            Token::Sent => "check that `HF_TOKEN` is valid, and is of an account that has access",
            Token::Unset => "set `HF_TOKEN` to a token of an account that has access",
            Token::Unavailable => "download its file while you are signed in, and drop that here",
        };
        Some(match (code.as_str(), status) {
            ("GatedRepo", _) => {
                format!("{repository} is gated. Ask for access at {HUB}/{repository}, and then {remedy}")
            }
            ("RevisionNotFound", _) => {
                format!("{repository} has no branch, tag or commit `{}`", excerpt(revision))
            }
            ("RepoNotFound", _) => {
                format!("Hugging Face has no {repository}, or it is private. If it is, {remedy}")
            }
            (_, 404) => return None,
            (_, 401) => {
                format!("Hugging Face has no {repository}, or it is private or gated. If it is, {remedy}")
            }
            (_, 403) => format!("Hugging Face refuses {repository}, which may be gated. If it is, {remedy}"),
            (_, 429) => {
                "Hugging Face has had too many requests from here. Try again in a few minutes".to_owned()
            }
            _ => format!("Hugging Face answered with status {status} for {repository}. Try again later"),
        })
    }

    /// What to say when none of its paths has a file.
    pub fn not_found(&self) -> String {
        let paths = Vec::from_iter(self.paths.iter().map(|path| path.replacen("/resolve/main/", "/", 1)));
        format!(
            "Hugging Face has no {}. Many models have no ONNX file: export one, or add its path to the name",
            paths.join(" or ")
        )
    }
}
