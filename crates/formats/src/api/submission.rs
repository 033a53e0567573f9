//! What is sent to enter a board. Servers store it as it came, so every version must stay readable.

use std::collections::BTreeMap;

use cyclelab_machine::Setup;
use cyclelab_source::decode_text;
use cyclelab_source::words::megabytes;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::Project;

/// The size limit for any request's body, in bytes as it is sent, and so after any compression.
pub const MAX_SENT_BYTES: usize = 16 << 20;
/// The size limit for a submission once it is decompressed, in bytes.
pub const MAX_SUBMISSION_BYTES: usize = 64 << 20;

/// The body of `POST /entries`: a program for a server to check and rank.
///
/// An unknown field is refused, so that nobody can think that a score of theirs was taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// The name to enter under, which must be the one that the request's token belongs to.
    pub name: String,
    /// The task's id.
    pub task: String,
    /// The task's parameters, which pick the board. In JSON, each value may be a string or a number.
    #[serde(default, deserialize_with = "words_or_numbers")]
    pub parameters: BTreeMap<String, String>,
    /// The program, as bundle text or JSON. In a body it may instead follow the object, as it is: then nobody
    /// has to escape it, and the server need not scan it twice more.
    #[serde(default, deserialize_with = "text_or_json", skip_serializing_if = "String::is_empty")]
    pub program: String,
    /// The author's title for the entry, which may be empty.
    #[serde(default)]
    pub title: String,
    /// Whether anyone may read the source once the entry is accepted.
    #[serde(default)]
    pub publish: bool,
    /// The Python that made the program, for readers. It is never run.
    #[serde(default)]
    pub source: Option<Project>,
}

/// Why a request's body is not a [`Submission`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SubmissionError {
    /// The body has a field for a score, which only the server may give.
    #[error("a submission cannot claim a score: the server finds it by running the program")]
    ClaimsScore,
    /// The body cannot be read, for this reason.
    #[error("{0}")]
    Malformed(String),
}

impl Submission {
    /// Makes a submission of `program`, which is what `project` built. A project that is not sent as it is
    /// is included only if `publish` is set, since it leaves its author's machine only to be published.
    pub fn new(project: &Project, program: String, name: String, title: String, publish: bool) -> Self {
        let Setup { task, parameters, .. } = project.setup.clone();
        let source = (publish && project.is_sent_as_built()).then(|| project.clone());
        Self { name, task, parameters, program, title, publish, source }
    }

    /// Makes a submission to a group, whose owner reads its Python though it is never published.
    pub fn for_group(project: &Project, program: String, name: String, title: String) -> Self {
        Self { publish: false, ..Self::new(project, program, name, title, true) }
    }

    /// Reads a request's body, once it is decompressed: a JSON object, with the program in it or after it.
    ///
    /// It fails if the object is malformed, its `source` is invalid, or there is not exactly one program.
    pub fn from_body(body: &[u8]) -> Result<Self, SubmissionError> {
        let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
        Self::read(body).map_err(|cause| {
            if claims_score(body) { SubmissionError::ClaimsScore } else { SubmissionError::Malformed(cause) }
        })
    }

    fn read(body: &[u8]) -> Result<Self, String> {
        let mut values = serde_json::Deserializer::from_slice(body).into_iter::<Self>();
        let mut submission = values.next().ok_or("it is empty")?.map_err(|error| error.to_string())?;
        submission.source.iter().try_for_each(Project::validate)?;
        // The line that the object ends on is not the program's, whose errors are told by line.
        let rest = &body[values.byte_offset()..];
        let rest = rest.strip_prefix(b"\r\n").or(rest.strip_prefix(b"\n")).unwrap_or(rest);
        match (submission.program.is_empty(), rest.trim_ascii().is_empty()) {
            (true, true) => return Err("it has no `program`".to_owned()),
            (false, false) => return Err("it has a `program`, and more after the object".to_owned()),
            (true, false) => {
                submission.program = decode_text(rest).ok_or("its program is not text")?.into();
            }
            (false, true) => {}
        }
        Ok(submission)
    }

    /// The setup to check the program with: its task and parameters, with their names in lower case, and the
    /// defaults for all else.
    pub fn setup(&self) -> Setup {
        let parameters =
            self.parameters.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.clone()));
        Setup { parameters: parameters.collect(), ..Setup::new(&self.task.trim().to_ascii_lowercase()) }
    }

    /// Writes the submission as a request's body, for `Content-Encoding: deflate`. It fails if that is over
    /// [`MAX_SUBMISSION_BYTES`] before it is compressed, or [`MAX_SENT_BYTES`] after.
    pub fn compressed(&self) -> Result<Vec<u8>, String> {
        let too_large = |size: usize, how: &str, most: usize| {
            format!(
                "the submission is {}{how}; the limit is {}",
                megabytes(size as u64),
                megabytes(most as u64)
            )
        };
        let object = serde_json::to_vec(&Self { program: String::new(), ..self.clone() })
            .expect("a submission is plain data");
        let json = [&object, &b"\n"[..], self.program.as_bytes()].concat();
        if json.len() > MAX_SUBMISSION_BYTES {
            return Err(too_large(json.len(), "", MAX_SUBMISSION_BYTES));
        }
        match miniz_oxide::deflate::compress_to_vec_zlib(&json, 4) {
            body if body.len() > MAX_SENT_BYTES => Err(too_large(body.len(), " compressed", MAX_SENT_BYTES)),
            body => Ok(body),
        }
    }
}

fn claims_score(body: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Scores {
        cycles: Option<IgnoredAny>,
        score: Option<IgnoredAny>,
        microseconds: Option<IgnoredAny>,
    }
    let first = serde_json::Deserializer::from_slice(body).into_iter::<Scores>().next();
    first.and_then(Result::ok).is_some_and(|it| it.cycles.or(it.score).or(it.microseconds).is_some())
}

/// Reads a program that is a string, or JSON in place. JSON is kept as it is written, since the program's own
/// reader knows integers of any size.
fn text_or_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match <&RawValue>::deserialize(deserializer)?.get() {
        json if json.starts_with(['[', '{']) => Ok(json.to_owned()),
        text => serde_json::from_str(text)
            .map_err(|_| D::Error::custom("`program` must be text, a list or an object")),
    }
}

fn words_or_numbers<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let text = |(name, value): (String, &RawValue)| match value.get().starts_with(['[', '{']) {
        true => Err(D::Error::custom("a parameter must be a word or a number")),
        false => Ok((name, value.get().trim_matches('"').to_owned())),
    };
    BTreeMap::<String, &RawValue>::deserialize(deserializer)?.into_iter().map(text).collect()
}
