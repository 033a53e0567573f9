//! How much each sender may ask of the server: requests in a time, and bytes in memory.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

/// A page that is waiting for a verdict asks a few times a second.
const READS_FOR_EACH_SUBMISSION: NonZeroU32 = NonZeroU32::new(50).unwrap();

/// A whole class may sit behind one address, so an address may ask this many times as much for groups.
const CLASS_FACTOR: NonZeroU32 = NonZeroU32::new(10).unwrap();

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Sender {
    Address(IpAddr),
    Name(i64),
}

pub(crate) struct Limiter {
    /// The limit in words, such as "10 submissions a minute".
    pub allowance: String,
    pub senders: DefaultKeyedRateLimiter<Sender>,
}

/// Each server counts for itself, so that refusing costs the database nothing.
pub(crate) struct Limiters {
    pub submissions: Limiter,
    pub names: Limiter,
    pub group_submissions: Limiter,
    pub invited_names: Limiter,
    pub links: Limiter,
    pub others: Limiter,
}

impl Limiters {
    pub fn new(rate: NonZeroU32) -> Self {
        let limiter = |quota: Quota, what: &str| Limiter {
            allowance: format!("{} {what}", quota.burst_size()),
            senders: RateLimiter::keyed(quota),
        };
        let class_rate = rate.saturating_mul(CLASS_FACTOR);
        let read_rate = rate.saturating_mul(READS_FOR_EACH_SUBMISSION);
        Self {
            submissions: limiter(Quota::per_minute(rate), "submissions a minute"),
            names: limiter(Quota::per_hour(rate), "new names an hour"),
            group_submissions: limiter(Quota::per_minute(class_rate), "submissions to groups a minute"),
            invited_names: limiter(Quota::per_hour(class_rate), "invited names an hour"),
            links: limiter(Quota::per_hour(rate), "short links an hour"),
            others: limiter(Quota::per_minute(read_rate), "requests a minute"),
        }
    }

    pub fn forget_the_idle(&self) {
        let Self { submissions, names, group_submissions, invited_names, links, others } = self;
        for limiter in [submissions, names, group_submissions, invited_names, links, others] {
            limiter.senders.retain_recent();
        }
    }
}

/// A set of uploads that may together take only so much memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pool {
    All,
    Address(IpAddr),
    Name(i64),
    Anonymous,
}

impl Pool {
    pub fn max_bytes(self) -> usize {
        match self {
            Self::All => 128 << 20,
            Self::Address(_) => 64 << 20,
            Self::Name(_) | Self::Anonymous => 32 << 20,
        }
    }
}

/// The bytes that each pool of uploads has in memory. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct UploadBudget(Arc<Mutex<HashMap<Pool, usize>>>);

impl UploadBudget {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<Pool, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
