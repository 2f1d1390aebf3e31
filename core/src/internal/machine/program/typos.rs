//! Likely typos in labels: a guard, an effect or an annotation that is written where it is not read.

use super::compile::Compiler;
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::expr::Parsed;
use crate::internal::model::Edge;
use crate::internal::source::{Piece, Text};

const FORM: &str = "write the label as `event [guard] / effect`";

fn lost(part: Piece<'_>, message: &str, help: &str) -> Diagnostic {
    Diagnostic::new(Code::LostText, part.span, message).with_help(help)
}

impl Compiler<'_> {
    pub(super) fn typo_in(&self, edge: &Edge) -> Option<Diagnostic> {
        let label = edge.label.piece();
        if let Some(at) =
            label.text.bytes().any(|byte| byte == b'@').then(|| label.text.find(" ' @")).flatten()
        {
            let help = "put an annotation on a line of its own, above the arrow";
            return Some(lost(label.of(&label.text[at + 1..]), "this is drawn as part of the label", help));
        }
        if self.program.scope.variables().is_empty() || self.is_strict() {
            return None;
        }
        let event = edge.event.as_ref()?;
        edge.guard
            .is_none()
            .then(|| self.guard_in_event(event))
            .flatten()
            .or_else(|| self.effect_in_event(event))
    }

    fn is_guard(&self, text: &str) -> bool {
        matches!(self.parse_guard(text), Parsed::Expression(_))
    }

    /// `go [x > 1`, `go (x > 1)` or `[x > 1] go`. In `set(x)` the brackets hold a parameter.
    fn guard_in_event(&self, event: &Text) -> Option<Diagnostic> {
        let (before, rest) = event.text.split_once(['[', '('])?;
        let is_square = event.text[before.len()..].starts_with('[');
        let inside = if is_square { rest.split(']').next()? } else { rest.strip_suffix(')')? };
        let is_meant = is_square || inside.contains(['<', '>', '≤', '≥']) || inside.contains("==");
        let message = "this guards nothing: it is read as part of the event's name";
        (is_meant && self.is_guard(inside)).then(|| lost(event.piece().of(inside), message, FORM))
    }

    fn effect_in_event(&self, event: &Text) -> Option<Diagnostic> {
        let (_, effect) = event.text.split_once('/')?;
        let message = "this changes nothing: it is read as part of the event's name";
        matches!(self.parse_effect(effect), Parsed::Expression(_))
            .then(|| lost(event.piece().of(effect), message, "put a space before the `/`"))
    }
}
