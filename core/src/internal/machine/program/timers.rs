//! Which labels are timers, and which events a tester can send.

use std::cmp::Reverse;

use itertools::Itertools;
use smol_str::SmolStr;

use super::compile::Compiler;
use super::{Op, TimerId};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::duration;
use crate::internal::machine::chart::listens_for;
use crate::internal::machine::unknown_event;
use crate::internal::model::{Edge, Element, ModelKind, NodeId, NodeKind, Rules};
use crate::internal::source::{Span, Text};

/// All the arrows out of one state with one label such as `after 30s`, or one `<send delay>`.
#[derive(Debug)]
pub(crate) struct Timer {
    pub(crate) label: SmolStr,
    /// In milliseconds. Never 0.
    pub(crate) delay: u64,
    /// Whether it starts again when it has fired, as `every 5s` does.
    pub(crate) repeats: bool,
    /// The state that starts it when entered and cancels it when left. A `<send delay>` has none.
    pub(crate) state: Option<NodeId>,
    /// The name by which a `<cancel>` stops it.
    pub(crate) send_id: Option<SmolStr>,
    /// Its first arrow, or the element that sends it.
    pub(crate) owner: Element,
    pub(crate) span: Span,
}

impl Compiler<'_> {
    /// Numbers the timers of inner states first, because of two that are due together the lower one fires first.
    pub(super) fn timers(&mut self) {
        let model = self.model;
        if model.kind() != ModelKind::StateChart || model.rules == Rules::Executable || model.is_mealy {
            return;
        }
        let mut found = Vec::new();
        for (id, edge) in model.edges() {
            let Some(event) = self.program.event(id).filter(|it| duration::begins_like_timer(it)) else {
                continue;
            };
            let Some((delay, repeats)) = duration::of_timer(event).filter(|&(delay, _)| delay > 0) else {
                self.note_near_timer(edge);
                continue;
            };
            let rests = matches!(
                model.node(edge.from).kind,
                NodeKind::State | NodeKind::Parallel | NodeKind::Initial | NodeKind::Final
            );
            if rests && !edge.defers && self.tree.shows(edge.from) {
                let (label, state, owner) = (event.clone(), Some(edge.from), Element::Edge(id));
                found.push(Timer { label, delay, repeats, state, send_id: None, owner, span: edge.span });
            }
        }
        let depth = |state| model.ancestors(state).count();
        found.sort_by_cached_key(|timer| (Reverse(timer.state.map(depth)), timer.span));
        for timer in found.into_iter().unique_by(|timer| (timer.state, timer.label.clone())) {
            let id = TimerId::new(self.program.timers.len());
            timer.state.into_iter().for_each(|state| self.program.node_mut(state).timers.push(id));
            self.program.timers.push(timer);
        }
    }

    /// Says so where a label holds a time, and yet is no timer.
    fn note_near_timer(&mut self, edge: &Edge) {
        let Some(event) = edge.event.as_ref().filter(|event| duration::resembles_timer(&event.text)) else {
            return;
        };
        let taken = format!("`{}` is read as an event that the tester sends, not as a timer", event.text);
        let help =
            "write a timer like `after 1.5s`, in a unit from ms to weeks, and put other words in a `[guard]`";
        self.diagnostics.push(Diagnostic::new(Code::Ambiguous, event.span, taken).with_help(help));
    }

    pub(super) fn delayed_send(&mut self, event: &Text, delay: u64, id: Option<&Text>, owner: Element) -> Op {
        let (label, send_id) = (event.text.as_str().into(), id.map(|id| id.text.as_str().into()));
        let timer = Timer { label, delay, repeats: false, state: None, send_id, owner, span: event.span };
        self.program.timers.push(timer);
        Op::SendLater(TimerId::new(self.program.timers.len() - 1))
    }

    pub(super) fn unsendable_events(&mut self) {
        let model = self.model;
        let nodes = model.nodes().map(|(id, _)| Element::Node(id));
        let elements = nodes.chain(model.edges().map(|(id, _)| Element::Edge(id)));
        for (element, event) in elements.flat_map(|at| model.notes(at).cannot.iter().map(move |it| (at, it)))
        {
            let known = || model.edges().filter_map(|(_, edge)| Some(edge.event.as_ref()?.text.as_str()));
            let is_meant = |drawn: &str| {
                drawn == event.text || model.rules == Rules::Executable && listens_for(drawn, &event.text)
            };
            match element {
                Element::Node(state) if model.kind() == ModelKind::StateChart => {
                    if self.program.timers.iter().any(|it| it.state.is_some() && *it.label == event.text) {
                        let message = format!("`{}` is a timer, which nobody sends", event.text);
                        self.diagnostics.push(Diagnostic::new(Code::LostText, event.span, message));
                    } else if known().any(is_meant) {
                        self.program.node_mut(state).cannot.push(event.text.as_str().into());
                    } else {
                        self.diagnostics.push(unknown_event(event, known()));
                    }
                }
                _ => self.diagnostics.push(
                    Diagnostic::new(Code::LostText, event.span, "`@cannot` has no effect here")
                        .with_help("put it above a line that declares a state, such as `state Idle`"),
                ),
            }
        }
    }
}
