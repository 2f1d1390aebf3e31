//! The language of guards and effects: parsing, evaluation and solving for inputs.

mod value;

pub use value::{Number, Value};
