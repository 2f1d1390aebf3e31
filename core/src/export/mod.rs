//! Writes models and their tests in the formats of other tools.

pub mod graph;
pub mod json;
