//! The JSON of `generate` and `cover`, and of saved suites.

mod lines;
mod read;
mod write;

pub(crate) use read::Stored;
pub use write::Writer;

pub const FORMAT_VERSION: u64 = 1;
