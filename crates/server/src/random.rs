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

/// A new secret for a name.
pub fn token() -> io::Result<String> {
    bytes().map(cyclelab_formats::api::new_token)
}

/// The code of a new invitation to a group.
pub fn invitation() -> io::Result<String> {
    bytes::<16>().map(hex::encode)
}

/// A seed for inputs that nobody is to know.
pub fn secret_seed() -> io::Result<u64> {
    bytes().map(u64::from_le_bytes)
}
