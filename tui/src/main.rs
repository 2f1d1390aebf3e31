//! The `waypath` binary.

mod diagram;
mod file_events;

fn main() {}
