//! What an expression evaluates to.

use std::sync::Arc;

use num_rational::Ratio;

/// An exact number, so that `11.1` is neither more nor less than 11.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(Ratio<i64>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Value {
    /// Held by a variable that nothing has assigned yet.
    Unset,
    Bool(bool),
    Number(Number),
    /// A string, or a member of an enum.
    Text(Arc<str>),
}
