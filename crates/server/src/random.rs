//! Numbers from the system that nobody can guess.

use std::io;

fn bytes<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

pub fn key() -> io::Result<i64> {
    bytes().map(i64::from_le_bytes)
}

/// Its prefix tells people, and scanners for leaked secrets, what it is.
pub fn token() -> io::Result<String> {
    bytes::<32>().map(|bytes| format!("cyclelab_{}", hex::encode(bytes)))
}
