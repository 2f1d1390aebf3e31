//! From a label to transitions, one for each trigger.

use std::sync::Arc;

use super::label::{self, Context, Label, Source, Trigger};
use super::{Chart, Printer, doubt};
use crate::internal::model::{Action, Edge, EdgeId, Model, NodeId, NodeKind, Reach, SharedArrow, one_line};
use crate::internal::read::builder::TooLarge;
use crate::internal::source::{Piece, Text};

impl Chart<'_> {
    pub(super) fn read_arrows(&mut self) {
        for id in (0..self.builder.model.edge_count() as u32).map(EdgeId) {
            let model = &mut self.builder.model;
            let edge = model.edge(id);
            // The file gave the parts of this label one by one.
            if edge.event.is_some() || edge.guard.is_some() || !edge.details().actions.is_empty() {
                continue;
            }
            let text = std::mem::take(&mut model.edge_mut(id).label);
            if self.vocabulary.printer.is_none() && is_event_alone(&text.text) {
                let edge = model.edge_mut(id);
                (edge.event, edge.label) = (Some(text.clone()), text);
            } else if !text.text.is_empty() {
                let Edge { from, to, .. } = *model.edge(id);
                let source = match model.node(from).kind {
                    NodeKind::Initial => Source::Start,
                    NodeKind::State | NodeKind::Parallel => Source::State,
                    NodeKind::Join if !model.has_several_outgoing(from) => Source::State,
                    _ => Source::Branch,
                };
                let stays = from == to || model.ancestors(to).any(|above| above == from);
                let label =
                    Label::read(text.piece(), &Context { vocabulary: &self.vocabulary, source, stays });
                self.apply(id, &text, label);
            } else {
                model.edge_mut(id).label = text;
            }
        }
    }

    /// Gives an arrow the first trigger of its label, and keeps a copy of it for each other trigger.
    pub(super) fn apply(&mut self, id: EdgeId, text: &Text, mut label: Label<'_>) {
        label.doubts.drain(..).for_each(|doubt| self.note(doubt));
        if let Some(command) = label.command.filter(|_| !self.has_noted_command) {
            self.has_noted_command = true;
            let taken = format!(
                "`{}` is read as a command, not as an effect, as is each label like it",
                command.text
            );
            self.note(doubt(command.span, taken, "for an effect, put a space after the `/`"));
        }
        if self.vocabulary.printer == Some(Printer::Stately) {
            self.follow_stately(id, &mut label);
        }
        let model = &self.builder.model;
        let from = model.edge(id).from;
        for trigger in
            label.triggers.iter_mut().filter(|it| is_completion(it.event.text) && can_finish(model, from))
        {
            trigger.event = trigger.event.slice(0..0);
        }
        let former_event = label::first_release_event(text.piece());
        let edge = self.builder.model.edge_mut(id);
        edge.label = text.clone();
        edge.defers = label.defers() && edge.from == edge.to;
        let effect = label.effect.filter(|effect| !effect.text.is_empty());
        if let Some(effect) = effect.filter(|_| !edge.defers) {
            edge.details_mut().actions.push(Action::Effect(effect.to_text()));
        }
        if edge.details().former_event.is_none() && former_event != one_line(label.triggers[0].event.text) {
            edge.details_mut().former_event = Some(former_event.into());
        }
        if let [only] = &label.triggers[..] {
            return set_trigger(edge, only);
        }
        edge.details_mut().shared = Some(Arc::new(SharedArrow { first: id, label: text.text.clone() }));
        edge.label.text = String::new();
        let mut copies = label.triggers.iter().map(|trigger| {
            let mut copy = edge.clone();
            set_trigger(&mut copy, trigger);
            let guard = copy.guard.iter().map(|guard| format!(" [{}]", guard.text));
            let effect = effect.iter().map(|effect| format!(" / {}", effect.text));
            copy.label.text =
                [trigger.event.text.to_owned()].into_iter().chain(guard).chain(effect).collect();
            copy
        });
        let Some(first) = copies.next() else { return };
        self.further_triggers.extend(copies);
        *edge = first;
    }

    /// Stately calls the lack of an event `always`, and draws a transition with no target as a loop.
    fn follow_stately(&mut self, id: EdgeId, label: &mut Label<'_>) {
        let model = &self.builder.model;
        let Edge { from, to, span, .. } = *model.edge(id);
        for trigger in &mut label.triggers {
            trigger.is_internal |= from == to;
            if trigger.event.text == "always" {
                trigger.event = trigger.event.slice(0..0);
            }
        }
        if from == to && !model.node(from).children.is_empty() {
            let taken = "this is read as a transition with no target, which keeps the substates".to_owned();
            self.note(doubt(span, taken, "if it starts the state afresh, draw it to the first substate"));
        }
    }

    pub(super) fn add_further_triggers(&mut self) -> Result<(), TooLarge> {
        let has_copies = !self.further_triggers.is_empty();
        for copy in std::mem::take(&mut self.further_triggers) {
            self.builder.edge(copy)?;
        }
        let model = &mut self.builder.model;
        for id in (0..model.edge_count() as u32).map(EdgeId) {
            if has_copies {
                model.edge_mut(id).branch = model.drawn_arrow(id).0;
            }
            // An enabled arrow of the same state takes the event, so it is deferred only when their guards fail.
            let edge = model.edge(id);
            if edge.defers && edge.guard.is_none() {
                let event = edge.event.as_ref().map(|event| &event.text);
                let others = model.outgoing(edge.from).into_iter().map(|other| model.edge(other));
                let mut conflicting = others.filter(|other| other.event.as_ref().map(|it| &it.text) == event);
                if conflicting.any(|other| !other.defers && other.guard.is_some()) {
                    model.edge_mut(id).guard = Some(Text::new("else", edge.label.span));
                }
            }
        }
        Ok(())
    }
}

/// Whether a label is one plain word. Most labels of a large chart are, and these need no parsing.
pub(in crate::internal::read) fn is_event_alone(label: &str) -> bool {
    !label.is_empty()
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_completion(label)
}

/// Whether libraries call it so when a composite state reaches its final state. UML gives that no event.
fn is_completion(event: &str) -> bool {
    let names = ["done.state.", "xstate.done.state.", "done_state_", "Done state "];
    event == "onDone" || names.iter().any(|name| event.starts_with(name))
}

/// Whether a state has a final state of its own, or one in a region.
fn can_finish(model: &Model, state: NodeId) -> bool {
    let node = model.node(state);
    let has_regions = matches!(node.kind, NodeKind::Parallel | NodeKind::Region);
    node.children
        .iter()
        .any(|&child| model.node(child).kind == NodeKind::Final || has_regions && can_finish(model, child))
}

fn set_trigger(edge: &mut Edge, trigger: &Trigger<'_>) {
    edge.event = (!trigger.event.text.is_empty()).then(|| words(trigger.event));
    edge.guard = conjunction(&trigger.guards);
    if trigger.is_internal || edge.defers {
        edge.reach = if edge.from == edge.to { Reach::Targetless } else { Reach::Internal };
    }
}

fn words(piece: Piece<'_>) -> Text {
    Text::new(one_line(piece.text), piece.span)
}

pub(super) fn conjunction(guards: &[Piece<'_>]) -> Option<Text> {
    let operand = |guard: &Piece<'_>| match one_line(guard.text) {
        text if text.contains("||") || text.contains(" or ") => format!("({text})"),
        text => text,
    };
    match guards {
        [] => None,
        [only] => Some(words(*only)),
        [first, .., last] => Some(Text::new(
            guards.iter().map(operand).collect::<Vec<_>>().join(" && "),
            first.span.to(last.span),
        )),
    }
}
