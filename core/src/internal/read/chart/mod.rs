//! What the words of a drawn state chart mean, in PlantUML and Mermaid alike.
//!
//! A reader only notes the words. They are read here once the whole diagram is known, because a label can depend on
//! a later line: on whether its source is a choice, or on the events that other arrows have.

mod arrows;
mod label;
mod namesakes;
mod pseudostates;
mod slash;
mod state_text;
#[cfg(test)]
mod tests;
mod vocabulary;

use rustc_hash::FxHashSet;

pub(super) use arrows::is_event_alone;
pub(super) use namesakes::{Block, Usage, Uses};
pub(super) use state_text::Position;
use state_text::StateText;
use vocabulary::Vocabulary;

use super::builder::{Builder, TooLarge};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::limits;
use crate::internal::model::{Edge, NodeId};
use crate::internal::source::Span;

/// A program that printed the diagram, and whose habits differ from UML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Printer {
    Stately,
    /// The Python library of that name.
    Transitions,
}

/// What a reader leaves for [`interpret`].
#[derive(Default)]
pub(super) struct Drawing {
    pub(super) printer: Option<Printer>,
    /// Entry points, exit points and pins.
    pub(super) border_points: Vec<NodeId>,
    /// Whether the file says what kind each node is, so that none is guessed from its label or its shape.
    pub(super) states_its_kinds: bool,
    /// An arrow for each trigger after the first, where the reader has told them apart.
    pub(super) further_triggers: Vec<Edge>,
    texts: Vec<StateText>,
}

/// Gives the arrows their events, guards and effects, and the states their behaviour.
pub(super) fn interpret(builder: &mut Builder, drawing: Drawing) -> Result<(), TooLarge> {
    let vocabulary = Vocabulary::new(&builder.model, &drawing);
    let mut chart = Chart {
        builder,
        vocabulary,
        further_triggers: drawing.further_triggers,
        named: FxHashSet::default(),
        has_noted_command: false,
    };
    chart.read_arrows();
    chart.read_state_texts(drawing.texts)?;
    if !drawing.states_its_kinds {
        chart.guess_pseudostates();
    }
    chart.settle_pseudostates(&drawing.border_points);
    chart.add_further_triggers()
}

struct Chart<'a> {
    builder: &'a mut Builder,
    vocabulary: Vocabulary,
    /// An arrow for each trigger after the first of a label. They are added last, so drawn arrows keep their ids.
    further_triggers: Vec<Edge>,
    /// The states whose words have given them a name.
    named: FxHashSet<NodeId>,
    has_noted_command: bool,
}

impl Chart<'_> {
    /// Unlike faults, any number of these leave the diagram usable.
    fn note(&mut self, doubt: Diagnostic) {
        if self.builder.diagnostics.len() < limits::DIAGNOSTICS {
            self.builder.diagnostics.push(doubt);
        }
    }
}

/// Says which of two readings was taken, and how to get the other.
fn doubt(span: Span, taken: String, otherwise: &str) -> Diagnostic {
    Diagnostic::new(Code::Ambiguous, span, taken).with_help(otherwise)
}

/// Each character that no bracket encloses, with its offset. An opening bracket is one, a closing one is not.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |&(_, c)| {
        let is_outside = depth == 0;
        match c {
            '(' | '[' | '{' | '（' | '［' | '【' | '「' => depth += 1,
            ')' | ']' | '}' | '）' | '］' | '】' | '」' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}
