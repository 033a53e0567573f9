//! Unpacks and packs the bodies of requests.

use std::io::{Read, Write};

use cyclelab_formats::api::{MAX_SUBMISSION_BYTES, Submission};
use flate2::Compression;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use flate2::write::ZlibEncoder;

const GZIP_START: [u8; 2] = [0x1F, 0x8B];

#[derive(Debug, PartialEq, Eq)]
pub enum UnpackError {
    Damaged,
    TooLarge,
}

/// Takes gzip or zlib, and stops as soon as it has more than `max_bytes` bytes.
pub fn unpack(packed: &[u8], max_bytes: usize) -> Result<Vec<u8>, UnpackError> {
    let decoder: Box<dyn Read> = match packed.starts_with(&GZIP_START) {
        true => Box::new(GzDecoder::new(packed)),
        false => Box::new(ZlibDecoder::new(packed)),
    };
    let mut bytes = Vec::with_capacity(max_bytes.min(20 * packed.len()));
    decoder.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|_| UnpackError::Damaged)?;
    if bytes.len() > max_bytes { Err(UnpackError::TooLarge) } else { Ok(bytes) }
}

pub fn pack(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

pub fn stored_submission(packed: &[u8]) -> Result<Submission, String> {
    let json = unpack(packed, MAX_SUBMISSION_BYTES).map_err(|_| "the stored submission is damaged")?;
    Submission::from_body(&json).map_err(|error| error.to_string())
}
