//! What each request passes first: its sender's rate, and its size. A refusal waits for none of the body.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use cyclelab_formats::api::MOST_SENT_BYTES;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;

use super::{Error, Result, Shared};

const UPLOAD_TIME: Duration = Duration::from_secs(120);
const DRAINING_TIME: Duration = Duration::from_secs(10);
/// For the requests that carry no program.
pub(super) const SMALL_BYTES: usize = 1 << 20;
/// A page that is waiting for a verdict asks a few times a second.
const READS_FOR_EACH_SUBMISSION: NonZeroU32 = NonZeroU32::new(50).unwrap();

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Sender {
    Address(IpAddr),
    Name(i64),
}

pub(super) struct Limiter {
    allowance: String,
    senders: DefaultKeyedRateLimiter<Sender>,
}

/// Each server counts for itself, so that refusing costs the database nothing.
pub(crate) struct Limiters {
    pub(super) submissions: Limiter,
    names: Limiter,
    links: Limiter,
    others: Limiter,
}

impl Limiters {
    pub fn new(rate: NonZeroU32) -> Self {
        let limiter = |quota: Quota, what: &str| Limiter {
            allowance: format!("{} {what}", quota.burst_size()),
            senders: RateLimiter::keyed(quota),
        };
        Self {
            submissions: limiter(Quota::per_minute(rate), "submissions a minute"),
            names: limiter(Quota::per_hour(rate), "new names an hour"),
            links: limiter(Quota::per_hour(rate), "short links an hour"),
            others: limiter(
                Quota::per_minute(rate.saturating_mul(READS_FOR_EACH_SUBMISSION)),
                "requests a minute",
            ),
        }
    }

    pub fn forget_the_idle(&self) {
        [&self.submissions, &self.names, &self.links, &self.others]
            .iter()
            .for_each(|it| it.senders.retain_recent());
    }
}

impl Limiter {
    pub fn admit(&self, sender: Sender) -> Result<()> {
        self.senders.check_key(&sender).map_err(|refusal| {
            let message = format!("that is too many: the limit is {}", self.allowance);
            let wait = refusal.wait_time_from(self.senders.clock().now());
            Error::new(StatusCode::TOO_MANY_REQUESTS, "rate-limit", message).retry_after(wait)
        })
    }
}

pub(super) async fn admit(
    State(service): Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let address = forwarded_for(&request).filter(|_| service.settings.is_behind_proxy).unwrap_or(peer.ip());
    let (limiters, (parts, mut body)) = (&service.limiters, request.into_parts());
    let (limiter, most) = match (&parts.method, parts.uri.path()) {
        (&Method::POST, "/entries") => (&limiters.submissions, MOST_SENT_BYTES),
        (&Method::POST, "/links") => (&limiters.links, MOST_SENT_BYTES),
        (&Method::POST, "/names") => (&limiters.names, SMALL_BYTES),
        _ => (&limiters.others, SMALL_BYTES),
    };
    let too_large = || Error::too_large("the request", most);
    let admitted = limiter.admit(Sender::Address(network(address)));
    if let Some(error) = admitted.err().or_else(|| (body.size_hint().lower() > most as u64).then(too_large)) {
        tokio::spawn(drain(body));
        return Err(error);
    }

    let bytes = match timeout(UPLOAD_TIME, Limited::new(&mut body, most).collect()).await {
        Ok(Ok(collected)) => collected.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            tokio::spawn(drain(body));
            return Err(too_large());
        }
        _ => {
            return Err(Error::new(StatusCode::REQUEST_TIMEOUT, "cut-off", "the request did not all arrive"));
        }
    };
    // On a task of its own, a transaction runs to its end even if the client hangs up.
    tokio::spawn(next.run(Request::from_parts(parts, bytes.into()))).await.map_err(Error::internal)
}

/// Most clients read no answer until they have sent it all, and would see only a broken connection.
async fn drain(mut body: Body) {
    _ = timeout(DRAINING_TIME, async { while let Some(Ok(_)) = body.frame().await {} }).await;
}

/// The last address is the proxy's word. Those before it are only the client's.
fn forwarded_for(request: &Request) -> Option<IpAddr> {
    let addresses = request.headers().get_all("x-forwarded-for").iter().next_back()?;
    addresses.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
}

/// One IPv6 customer has a whole /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        other => other,
    }
}
