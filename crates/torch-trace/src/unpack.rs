//! Turns a trace file's bytes into its text, whether or not it is gzipped.

use std::io::{ErrorKind, Read};
use std::sync::Arc;

use cyclelab_source::words::megabytes;
use cyclelab_source::{Diagnostic, decode_text};
use cyclelab_trace::chrome::{MAX_BYTES, check_size};
use flate2::bufread::MultiGzDecoder;

/// The hint for a file that cannot be read as a trace.
pub(crate) const HOW_TO_RECORD: &str = "A trace is what `profiler.export_chrome_trace(path)` writes.";
const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// The text of the trace in `bytes`. Unpacking stops as soon as it passes [`MAX_BYTES`].
pub(crate) fn text_of(file: &str, bytes: Vec<u8>) -> Result<Arc<str>, Box<Diagnostic>> {
    check_size(file, bytes.len() as u64)?;
    let bytes = if bytes.starts_with(&GZIP_MAGIC) { gunzip(file, &bytes)? } else { bytes };
    let not_text = || {
        Diagnostic::error("not-text", format!("{file} is not a trace: it is neither JSON nor gzipped JSON"))
            .hint(HOW_TO_RECORD)
    };
    Ok(decode_text(&bytes).ok_or_else(not_text)?.into())
}

fn gunzip(file: &str, packed: &[u8]) -> Result<Vec<u8>, Box<Diagnostic>> {
    let mut bytes = Vec::new();
    match MultiGzDecoder::new(packed).take(MAX_BYTES + 1).read_to_end(&mut bytes) {
        Ok(size) if size as u64 > MAX_BYTES => {
            let limit = megabytes(MAX_BYTES);
            let message = format!("{file} unpacks to more than {limit}, which is the limit for a trace");
            Err(Diagnostic::error("limit", message).hint("Record fewer steps.").into())
        }
        // The text of a file that was cut off is cut off too, and reading it says so.
        Err(error) if error.kind() != ErrorKind::UnexpectedEof || bytes.is_empty() => {
            let message =
                format!("{file} is a damaged gzip file: {error}, after {} bytes of text", bytes.len());
            Err(Diagnostic::error("gzip", message).into())
        }
        _ => Ok(bytes),
    }
}
