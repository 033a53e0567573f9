//! An event that lasts for a time.

use std::borrow::Cow;

use cyclelab_source::OriginId;

/// An event with a beginning and an end. Times are in microseconds, from an origin that all of a file's share.
pub struct Slice<'a> {
    /// The event's `name`.
    pub name: Cow<'a, str>,
    /// The event's `cat`, which is empty if it has none.
    pub category: Cow<'a, str>,
    /// When it begins.
    pub start: f64,
    /// When it ends, which is infinite if the file never says.
    pub end: f64,
    /// Where the event starts in the file, in bytes. No two slices have the same.
    pub offset: u32,
    /// Where the event's `args` start in the file, if it has any.
    pub args_offset: Option<u32>,
    pub(super) origin: OriginId,
}
