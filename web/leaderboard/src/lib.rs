//! The leaderboard page, the Submit dialog, and all else that talks to a server.

mod boards;
pub mod server;
mod short_link;
pub mod source;
mod submit;

pub use boards::Leaderboard;
pub use short_link::ShortLink;
pub use submit::Submit;
