//! Opens a trace file, and answers questions about its spans from the file's own text.

use std::sync::Arc;

use cyclelab_source::Diagnostic;
use cyclelab_source::literal::Reader;

use super::events::{Events, scalars};
use crate::{Inspector, Operand, SpanId, Trace};

/// A trace that was read from a file. It keeps the file's text, and describes its spans from that.
pub struct Imported {
    trace: Trace,
    text: Arc<str>,
    /// Where each span's event starts in `text`.
    offsets: Vec<u32>,
}

/// Reads `text` as Chrome trace events. `file` is its name, for messages.
///
/// A file that is cut off, or has more than [`crate::MAX_SPANS`] spans, opens as far as it goes, with a notice. It
/// fails if the file is too large, is malformed, has nothing to show, or needs too many rows.
pub fn import(file: &str, text: Arc<str>) -> Result<Imported, Box<Diagnostic>> {
    let (trace, offsets) = Events::read(file, &text)?.lay_out(file)?;
    Ok(Imported { trace, text, offsets })
}

impl Imported {
    /// The name and then the arguments of a span's event, each as a key and a value.
    fn fields(&self, span: SpanId) -> Vec<(String, String)> {
        let mut fields = vec![("name".to_owned(), String::new())];
        let read = Reader::new(&self.text[self.offsets[span as usize] as usize..]).map(|reader, key| {
            if key.eq_ignore_ascii_case("args") {
                fields.extend(
                    scalars(reader)?.into_iter().map(|(key, value)| (key.into(), value.into_text().into())),
                );
            } else if let Some(name) = reader.scalar_or_skip()?.filter(|_| key.eq_ignore_ascii_case("name")) {
                fields[0].1 = name.into_text().into();
            }
            Ok(())
        });
        read.expect("the import has read this event already");
        fields
    }
}

impl Inspector for Imported {
    fn trace(&self) -> &Trace {
        &self.trace
    }

    fn label(&self, span: SpanId) -> String {
        let mut fields = self.fields(span);
        fields.swap_remove(fields.iter().position(|(key, _)| key == "named").unwrap_or(0)).1
    }

    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        (self.fields(span).into_iter().filter(|(key, _)| key != "named").collect(), Vec::new())
    }
}
