//! Opens a trace, and takes it through each stage of the analysis.

use std::sync::Arc;

use cyclelab_source::Diagnostic;
use cyclelab_trace::chrome::Events;
use cyclelab_trace::{SpanId, Trace};
use rustc_hash::FxHashMap;

use crate::findings::{self, Evidence};
use crate::run::Run;
use crate::work::{self, Work};
use crate::{nesting, reading, rows, unpack};

/// A trace that has been read and taken apart. Any file of Chrome trace events can be one, but only
/// `torch.profiler`'s have shapes, launches and findings.
pub struct Profile {
    pub(crate) text: Arc<str>,
    pub(crate) run: Run,
    pub(crate) work: Work,
    pub(crate) evidence: Vec<Evidence>,
    pub(crate) trace: Trace,
    /// Where each span's event starts in `text`.
    pub(crate) offsets: Vec<u32>,
    /// The span of the event that starts at each offset.
    pub(crate) spans: FxHashMap<u32, SpanId>,
}

impl Profile {
    /// Reads the bytes of a trace, which may be gzipped. `file` is its name, for messages.
    ///
    /// A file that is cut off opens as far as it goes, with a note in its report. It fails if the file is too
    /// large, is malformed or has no events.
    pub fn open(file: &str, bytes: Vec<u8>) -> Result<Self, Box<Diagnostic>> {
        let text = unpack::text_of(file, bytes)?;
        let mut events = Events::read(file, &text).map_err(|mut error| {
            error.hint.get_or_insert_with(|| unpack::HOW_TO_RECORD.to_owned());
            error
        })?;
        let mut run = reading::read(&events, &text);
        nesting::nest(&mut run);
        if run.is_from_torch {
            rows::arrange(&mut events, &text);
        }
        let (mut trace, offsets) = events.lay_out(file)?;
        rows::name_depths(&mut trace);
        let work = work::attribute(&mut run);
        let evidence = findings::gather(&run, &work);
        let spans = offsets.iter().copied().zip(0..).collect();
        Ok(Self { text, run, work, evidence, trace, offsets, spans })
    }
}
