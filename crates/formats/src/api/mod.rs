//! The messages of version 1 of the leaderboard's API, which `docs/api.md` describes. Within a version,
//! fields are only ever added. Times are in milliseconds since 1970.

mod answer;
mod boards;
mod entries;
mod groups;
mod submission;

pub use answer::{AnswerError, ReadAnswer, read_answer, read_file};
pub use boards::{Bar, BoardList, BoardPage, BoardSummary, Milestone, Record, Standing};
pub use entries::{Entry, EntryList, Place, Publication, PublishedList, Refusal, Source, State};
pub use groups::{
    Group, GroupList, GroupSettings, GroupStanding, GroupTask, INVITATION_PREFIX, Invitation, JOINING_NOTICE,
    MAX_SECRET_VALUES, Member, MemberEntry, NewGroupTask, Roster, SECRET_CASES, check_secret_values,
    split_invitation,
};
use serde::{Deserialize, Serialize};
pub use submission::{MAX_SENT_BYTES, MAX_SUBMISSION_BYTES, Submission, SubmissionError};

/// The path that every route of the API is under, relative to a server's address.
pub const ROOT: &str = "api/v1";
/// How many random bytes a name's token is made from.
pub const TOKEN_BYTES: usize = 32;
/// How every token starts. It tells people, and scanners for leaked secrets, what a token is.
const TOKEN_PREFIX: &str = "cyclelab_";

/// The body of any answer that is not a success.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// A stable name for the kind of failure, such as `name-taken`.
    pub code: String,
    /// What went wrong, for a person to read.
    pub error: String,
}

/// The answer to `GET /health`, which a server gives only while its database takes writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    /// The version of the server's checker.
    pub checker: u32,
    /// How many new entries have no verdict yet. Those that are only to be checked again are not counted.
    pub queued: u64,
}

/// The body of `POST /names`, which asks for a name that nobody has yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// The name that is wanted.
    pub name: String,
    /// The token that the name is to have, from [`new_token`]. A client that keeps it before sending
    /// can repeat a claim whose reply was lost. Without one, the server makes the token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

/// A name on a server, with the token that proves it. It is the answer to a [`Claim`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The name as the server stores and shows it.
    pub name: String,
    /// The name's secret, which is sent as `Authorization: Bearer TOKEN`, and only to the server that issued
    /// it.
    pub token: String,
}

/// A link that holds a whole project: the body of `POST /links`, and the answer to `GET /links/ID`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongLink {
    /// The link's fragment, from its `#` on.
    pub link: String,
}

/// The answer to `POST /links`, which has the server keep a [`LongLink`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShortLink {
    /// The id that the link is kept under. The short link is `#/l/ID`.
    pub id: String,
}

/// Puts a server's address, as a person typed it, into the one spelling that its tokens are kept under, which
/// ends in `/`. It fails unless the address is an `http` or `https` URL.
pub fn server_address(typed: &str) -> Result<String, String> {
    let address = typed.trim().split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
    let (scheme, rest) = address.split_once("://").unwrap_or_default();
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let is_host = |c: char| c.is_ascii_alphanumeric() || "-_.:[]".contains(c);
    let origin = format!("{scheme}://{host}").to_ascii_lowercase();
    let is_web = ["http://", "https://"].iter().any(|start| origin.starts_with(start));
    if !is_web || host.is_empty() || !host.chars().all(is_host) || path.contains(char::is_whitespace) {
        let typed = cyclelab_source::words::excerpt(typed.trim());
        return Err(format!("`{typed}` is not a server's address; write one like `https://lab.example.org`"));
    }
    Ok(format!("{origin}{}/", path.trim_end_matches("/index.html").trim_end_matches(&format!("/{ROOT}"))))
}

/// The route at which a name is claimed, under an invitation or not.
pub fn claims_path(invitation: Option<&str>) -> String {
    invitation.map_or("names".to_owned(), |code| format!("names?invitation={code}"))
}

/// Makes a name's token from `random`, which must be bytes that nobody can guess.
pub fn new_token(random: [u8; TOKEN_BYTES]) -> String {
    TOKEN_PREFIX.to_owned() + &random.map(|byte| format!("{byte:02x}")).concat()
}

/// Whether `token` has the form that [`new_token`] gives: `cyclelab_` and 64 hexadecimal digits.
pub fn is_new_token(token: &str) -> bool {
    token.strip_prefix(TOKEN_PREFIX).is_some_and(|digits| {
        digits.len() == 2 * TOKEN_BYTES && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

/// Trims the space and quotes from a token that a person pasted. It fails if what is left is empty, or is not
/// all visible ASCII.
pub fn token(typed: &str) -> Result<&str, String> {
    let token = typed.trim().trim_matches(['"', '\'']);
    let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    is_token
        .then_some(token)
        .ok_or_else(|| "that is not a token: one has no spaces, and only ASCII".to_owned())
}
