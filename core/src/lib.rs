//! Reads activity diagrams and state charts, and plans the tests that cover them.
//!
//! Text goes in and values come out: this crate touches no file, terminal or socket.

pub mod coverage;
pub mod criteria;
pub mod diagnostic;
pub mod export;
pub mod expr;
pub mod files;
pub mod layout;
mod limits;
pub mod lint;
pub mod machine;
pub mod model;
pub mod names;
pub mod plan;
pub mod project;
pub mod read;
pub mod source;
mod spelling;
#[cfg(test)]
mod testing;
pub mod work;
