//! The browser's services, each behind a small Rust interface.

pub mod files;
pub mod preferences;
pub mod python;
pub mod storage;
pub mod theme;
pub mod worker;

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// An id that no other tab will pick.
pub fn new_id() -> String {
    format!("{:x}-{:x}", now(), (js_sys::Math::random() * 1e15) as u64)
}
