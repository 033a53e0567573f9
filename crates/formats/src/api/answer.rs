//! What an answer from a server's address means. The page and the command line both read theirs here.

use serde::de::DeserializeOwned;

use super::Failure;

/// Why an answer is not the message that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    /// The server itself said no.
    #[error("{}{}", failure.error, retry_after.filter(|_| *status == 429).map(|wait| format!("; try again in {wait} s")).unwrap_or_default())]
    Refused {
        /// The HTTP status.
        status: u16,
        /// The server's reason.
        failure: Failure,
        /// The seconds after which the same request may succeed. It is `None` if it never will.
        retry_after: Option<u64>,
    },
    /// A proxy answered in the server's place. The text follows the server's address in a sentence.
    #[error("{0}")]
    Proxy(&'static str),
    /// Something answered that is no cyclelab server, such as a static host, with this HTTP status.
    #[error("does not answer as a cyclelab server does")]
    Foreign(u16),
}

/// Reads an answer from its HTTP status, its `Retry-After` header and its body.
pub fn read_answer<T: DeserializeOwned>(
    status: u16,
    retry_after: Option<&str>,
    body: &[u8],
) -> Result<T, AnswerError> {
    let not_ours = |_| match status {
        413 => AnswerError::Proxy(
            "is behind a proxy that refuses a request this large; its operator can raise that limit",
        ),
        502..=504 => AnswerError::Proxy("cannot be reached, though its proxy answers; try again"),
        _ => AnswerError::Foreign(status),
    };
    match status {
        204 => serde_json::from_slice(b"null").map_err(not_ours),
        200..300 => serde_json::from_slice(body).map_err(not_ours),
        _ => {
            let failure = serde_json::from_slice(body).map_err(not_ours)?;
            Err(AnswerError::Refused {
                status,
                failure,
                retry_after: retry_after.and_then(|wait| wait.parse().ok()),
            })
        }
    }
}

/// Like [`read_answer`], for an answer that is a file if it is a success.
pub fn read_file(status: u16, retry_after: Option<&str>, body: &[u8]) -> Result<Vec<u8>, AnswerError> {
    if status == 200 { Ok(body.to_vec()) } else { read_answer(status, retry_after, body) }
}

/// [`read_answer`] or [`read_file`].
pub type ReadAnswer<T> = fn(u16, Option<&str>, &[u8]) -> Result<T, AnswerError>;
