//! A project in a URL's fragment, which browsers never send to a server: `#/s/VERSION/LENGTH/DATA`.
//!
//! `DATA` is the project as JSON, compressed with zlib, in URL-safe base64. `LENGTH` counts its
//! characters, which tells a cut-off link from a damaged one and lets stray punctuation follow it.
//! The calculator's links are the same, after a prefix of their own.

use std::ops::Range;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cyclelab_roofline::{Scenario, ScenarioV1};
use cyclelab_source::words::{grouped, megabytes};
use cyclelab_trace::Moment;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::Project;

/// How the fragment starts in a link that holds a project.
pub const PREFIX: &str = "#/s/";
/// How the fragment starts in a short link. The id under which a server keeps the whole link follows it.
pub const SHORT_PREFIX: &str = "#/l/";
/// How the fragment starts in a link that holds a calculator's scenario.
pub const SCENARIO_PREFIX: &str = "#/practice/calculator/";
/// The size limit for a link's JSON before it is compressed, in bytes.
pub const MAX_UNPACKED_BYTES: usize = 8 << 20;
/// The most markers that a link holds.
pub const MAX_MARKERS: usize = 1000;
const VERSION: u32 = 1;
/// Version 2 describes a model by the parts of its layers.
const SCENARIO_VERSION: u32 = 2;

/// Why a link could not be made or read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The text does not have the prefix of the kind of link that was expected.
    #[error("this is not a cyclelab link: it has no `{PREFIX}`")]
    NotALink,
    /// The link ends too soon. The string is a clause that says how much of it there is, or is empty if that
    /// is unknown.
    #[error("this link is cut off{0}. Ask for it again, or for the file: chat apps often shorten long links")]
    CutOff(String),
    /// The link is complete, but cannot be decoded or holds something invalid. The string says why.
    #[error("this link is damaged: {0}")]
    Damaged(String),
    /// The link's format has a later version than this build reads.
    #[error("this link was made by a newer cyclelab")]
    Newer,
    /// The link's JSON is over [`MAX_UNPACKED_BYTES`].
    #[error("a link holds at most {} unpacked, and this needs more. Send the files instead", megabytes(MAX_UNPACKED_BYTES as u64))]
    TooLarge,
    /// The link has more than [`MAX_MARKERS`].
    #[error("a link holds at most {} markers", grouped(MAX_MARKERS))]
    TooManyMarkers,
}

/// What a link points out in its project's trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotations {
    /// The ticks that are selected.
    pub range: Option<Range<u32>>,
    /// The sender's markers.
    pub markers: Vec<Moment>,
}

/// Fields beside the project's own, which a reader that does not know them passes over.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extras {
    /// The start and end of the selected range of the trace, in its ticks.
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    markers: Vec<Moment>,
}

/// Packs a project into a link's fragment, from its `#` on. It fails only if the project is too large.
pub fn encode(project: &Project) -> Result<String, LinkError> {
    encode_annotated(project, Annotations::default())
}

/// Packs a project as [`encode`] does, in a link that opens with these annotations on its trace.
pub fn encode_annotated(
    project: &Project,
    Annotations { range, markers }: Annotations,
) -> Result<String, LinkError> {
    #[derive(Serialize)]
    struct Shared<'a> {
        #[serde(flatten)]
        project: &'a Project,
        #[serde(flatten)]
        extras: Extras,
    }
    if markers.len() > MAX_MARKERS {
        return Err(LinkError::TooManyMarkers);
    }
    let shared =
        Shared { project, extras: Extras { range: range.map(|range| (range.start, range.end)), markers } };
    let json = (project.size() <= MAX_UNPACKED_BYTES)
        .then(|| serde_json::to_vec(&shared).expect("a project is plain data"));
    let json = json.filter(|json| json.len() <= MAX_UNPACKED_BYTES).ok_or(LinkError::TooLarge)?;
    Ok(pack(PREFIX, VERSION, &json))
}

/// Packs a calculator's scenario into a link's fragment, from its `#` on. The link holds the chip and the
/// model whole, so it outlasts any change to the library's.
pub fn encode_scenario(scenario: &Scenario) -> String {
    pack(SCENARIO_PREFIX, SCENARIO_VERSION, &serde_json::to_vec(scenario).expect("a scenario is plain data"))
}

/// Reads and validates the scenario in a calculator's link, given the whole URL or its fragment.
pub fn decode_scenario(link: &str) -> Result<Scenario, LinkError> {
    let scenario = match unpack(SCENARIO_PREFIX, SCENARIO_VERSION, link)? {
        (1, json) => serde_json::from_slice::<ScenarioV1>(&json).map(Scenario::from),
        (_, json) => serde_json::from_slice(&json),
    };
    let scenario = scenario.map_err(|error| LinkError::Damaged(error.to_string()))?;
    scenario.validate().map(|()| scenario).map_err(LinkError::Damaged)
}

fn pack(prefix: &str, version: u32, json: &[u8]) -> String {
    let data = BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 6));
    format!("{prefix}{version}/{}/{data}", data.len())
}

/// Reads and validates the project in a link, given the whole URL or its fragment.
pub fn decode(link: &str) -> Result<Project, LinkError> {
    decode_annotated(link).map(|(project, _)| project)
}

/// Reads a link as [`decode`] does, and also gives its annotations.
pub fn decode_annotated(link: &str) -> Result<(Project, Annotations), LinkError> {
    let (_, json) = unpack(PREFIX, VERSION, link)?;
    let project = Project::from_json(&String::from_utf8_lossy(&json)).map_err(LinkError::Damaged)?;
    // Annotations of the wrong form are no reason to lose the program.
    let Extras { range, markers } = serde_json::from_slice(&json).unwrap_or_default();
    if markers.len() > MAX_MARKERS {
        return Err(LinkError::TooManyMarkers);
    }
    let range = range.map(|(start, end)| start..end).filter(|range| !range.is_empty());
    Ok((project, Annotations { range, markers }))
}

/// Gives a link's version, which is no later than `latest`, and its JSON.
fn unpack(prefix: &str, latest: u32, link: &str) -> Result<(u32, Vec<u8>), LinkError> {
    // Mail programs wrap long lines, and browsers escape the breaks.
    let link = ["%20", "%0A", "%0D"]
        .iter()
        .fold(link.replace(char::is_whitespace, ""), |link, space| link.replace(space, ""));
    let (_, rest) = link.split_once(prefix).ok_or(LinkError::NotALink)?;
    let damaged = |cause: &str| LinkError::Damaged(cause.to_owned());
    let [version, length, data] = rest.splitn(3, '/').collect::<Vec<_>>()[..] else {
        return Err(LinkError::CutOff(String::new()));
    };
    let version = match version.parse::<u32>() {
        Ok(version) if version > latest => return Err(LinkError::Newer),
        Ok(version @ 1..) => version,
        _ => return Err(damaged("its version is unknown")),
    };
    let (length, data) =
        (length.parse().map_err(|_| damaged("its length is not a number"))?, data.as_bytes());
    let cut_off = || {
        LinkError::CutOff(format!(": it has {} of its {} characters", grouped(data.len()), grouped(length)))
    };
    let changed = || damaged("some of its characters have changed");
    let compressed =
        BASE64_URL_SAFE_NO_PAD.decode(data.get(..length).ok_or_else(cut_off)?).map_err(|_| changed())?;
    let json = decompress_to_vec_zlib_with_limit(&compressed, MAX_UNPACKED_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { LinkError::TooLarge } else { changed() }
    })?;
    Ok((version, json))
}

/// Splits a short link into the site's address and the id, less any punctuation that follows the id. `None`
/// if it has no [`SHORT_PREFIX`].
pub fn split_short(link: &str) -> Option<(&str, &str)> {
    let (site, id) = link.trim().split_once(SHORT_PREFIX)?;
    Some((site, id.split(|c: char| !c.is_ascii_alphanumeric()).next()?))
}
