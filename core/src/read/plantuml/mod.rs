//! PlantUML activity and state diagrams.

use super::Reading;
use crate::source::Piece;

/// Reads every diagram in `lines`: those of a file, or of a fenced block.
pub(super) fn read(_reading: &mut Reading<'_>, _lines: &[Piece<'_>]) {}
