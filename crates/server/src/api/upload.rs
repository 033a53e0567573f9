//! A request's body. None of it is read until a route asks for it, having checked who sent it, and all
//! that are in memory count against one budget.

use std::net::IpAddr;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::header::CONTENT_ENCODING;
use axum::http::{HeaderMap, StatusCode};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::{Error, Result};
use crate::body::{self, UnpackError};
use crate::budgets::{Pool, UploadBudget};

const UPLOAD_TIME: Duration = Duration::from_secs(120);
const DRAINING_TIME: Duration = Duration::from_secs(10);
/// A body up to this size counts against no budget, so that large ones cannot shut it out. Its
/// connection's own buffers are as large.
const UNCOUNTED_BYTES: usize = 16 << 10;

/// One upload's part of the budget, which is given back when this is dropped. It grows with the bytes
/// that have come, so a sender cannot take any merely by announcing a large body.
pub(super) struct Reservation {
    budget: UploadBudget,
    pools: [Pool; 3],
    bytes: usize,
}

impl Reservation {
    fn grow_to(&mut self, bytes: usize) -> Result<()> {
        let more = bytes - self.bytes;
        let mut used = self.budget.lock();
        if self.pools.iter().any(|pool| used.get(pool).unwrap_or(&0) + more > pool.max_bytes()) {
            return Err(Error::busy("too many large requests are arriving at once; try again"));
        }
        for pool in self.pools {
            *used.entry(pool).or_default() += more;
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut used = self.budget.lock();
        for pool in self.pools {
            used.entry(pool).and_modify(|bytes| *bytes -= self.bytes);
        }
        used.retain(|_, bytes| *bytes > 0);
    }
}

/// A body that has not been read. Admission puts it among the request's extensions.
pub(super) struct Upload {
    body: tokio::sync::Mutex<Body>,
    encoding: Option<Vec<u8>>,
    address: IpAddr,
    max_bytes: usize,
    budget: UploadBudget,
}

impl Upload {
    pub fn new(
        body: Body,
        headers: &HeaderMap,
        address: IpAddr,
        max_bytes: usize,
        budget: UploadBudget,
    ) -> Self {
        let encoding = headers.get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase());
        Self { body: body.into(), encoding, address, max_bytes, budget }
    }

    /// Reads it, on the account of a name, or else of all those who have no token.
    pub async fn receive(&self, name_id: Option<i64>) -> Result<Sent> {
        let is_packed = match self.encoding.as_deref() {
            None | Some(b"identity") => false,
            Some(b"gzip" | b"deflate") => true,
            Some(_) => {
                let message = "a body may be compressed once, with gzip or deflate";
                return Err(Error::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "wrong-encoding", message));
            }
        };
        let pools = [Pool::All, Pool::Address(self.address), name_id.map_or(Pool::Anonymous, Pool::Name)];
        let mut reservation = Reservation { budget: self.budget.clone(), pools, bytes: 0 };
        let bytes = timeout(UPLOAD_TIME, self.read(&mut reservation)).await.map_err(|_| cut_off())??;
        Ok(Sent { bytes, is_packed, _reservation: reservation })
    }

    async fn read(&self, reservation: &mut Reservation) -> Result<Vec<u8>> {
        let mut body = self.body.lock().await;
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame.map_err(|_| cut_off())?.into_data() else { continue };
            let length = bytes.len() + data.len();
            if length > self.max_bytes {
                return Err(Error::too_large("the request", self.max_bytes));
            } else if length > UNCOUNTED_BYTES {
                reservation.grow_to(length)?;
            }
            bytes.extend_from_slice(&data);
        }
        *body = Body::empty();
        Ok(bytes)
    }
}

/// What is left of a refused body is read and thrown away. Most clients read no answer until they have
/// sent it all, and would otherwise see only a broken connection.
impl Drop for Upload {
    fn drop(&mut self) {
        let mut body = std::mem::take(self.body.get_mut());
        if !body.is_end_stream() {
            tokio::spawn(async move {
                _ = timeout(DRAINING_TIME, async { while let Some(Ok(_)) = body.frame().await {} }).await;
            });
        }
    }
}

fn cut_off() -> Error {
    Error::new(StatusCode::REQUEST_TIMEOUT, "cut-off", "the request did not all arrive")
}

/// A body as it was sent. It counts against the budget for uploads until it is dropped.
pub(super) struct Sent {
    bytes: Vec<u8>,
    is_packed: bool,
    _reservation: Reservation,
}

impl Sent {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives `parse` the body, unpacked to at most `max_bytes` bytes.
    pub fn read<T>(&self, max_bytes: usize, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        if !self.is_packed {
            return parse(&self.bytes);
        }
        parse(&body::unpack(&self.bytes, max_bytes).map_err(|cause| match cause {
            UnpackError::TooLarge => Error::too_large("the request, unpacked,", max_bytes),
            UnpackError::Damaged => {
                Error::malformed("the body is not what `Content-Encoding` says, or is cut off".to_owned())
            }
        })?)
    }

    pub fn json<T: DeserializeOwned>(&self, max_bytes: usize) -> Result<T> {
        self.read(max_bytes, |json| {
            let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
            serde_json::from_slice(json)
                .map_err(|error| Error::malformed(format!("the body cannot be read: {error}")))
        })
    }

    /// The same body, compressed if it was not.
    pub fn packed(self) -> Self {
        if self.is_packed { self } else { Self { bytes: body::pack(&self.bytes), is_packed: true, ..self } }
    }
}
