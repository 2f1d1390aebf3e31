//! The transitions of a state machine, with their triggers, guards and effects.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::events::Event;
use super::project::Item;
use super::state_machine::{Chart, Scope};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{Action, Edge, Element, NodeId, NodeKind, Reach, SharedArrow, one_line};
use crate::internal::read::builder::TooLarge;
use crate::internal::source::Text;

/// What the other transitions show of the author's habits.
struct Habits {
    uses_triggers: bool,
    /// The nodes that a guarded transition leaves.
    guarded: FxHashSet<NodeId>,
}

fn guard(transition: Item<'_>) -> Option<Text> {
    let guard = transition.link("guard").or_else(|| transition.link("preCondition"))?.value()?;
    let words = guard.piece();
    let inner = words.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let words =
        inner.filter(|inner| !inner.contains(['[', ']'])).map_or(words, |inner| words.of(inner).trim());
    (!words.text.is_empty()).then(|| Text::new(one_line(words.text), words.span))
}

/// `event [guard] / effect`.
fn label(event: &str, guard: Option<&Text>, effects: &[Text]) -> String {
    let event = (!event.is_empty()).then(|| event.to_owned());
    let effects = effects.iter().map(|effect| one_line(&effect.text)).join("; ");
    let effects = (!effects.is_empty()).then(|| format!("/ {effects}"));
    event.into_iter().chain(guard.map(|guard| format!("[{}]", guard.text))).chain(effects).join(" ")
}

impl<'a> Chart<'a, '_, '_> {
    pub(super) fn read_transitions(&mut self) -> Result<(), TooLarge> {
        let transitions = std::mem::take(&mut self.transitions);
        let guarded = transitions.iter().filter(|(_, transition)| guard(*transition).is_some());
        let habits = Habits {
            uses_triggers: transitions.iter().any(|(_, transition)| !transition.links("trigger").is_empty()),
            guarded: guarded.filter_map(|&(scope, it)| self.node_of(scope, it.link("source")?)).collect(),
        };
        for (scope, transition) in transitions {
            self.transition(scope, transition, &habits)?;
        }
        for (state, vertex) in std::mem::take(&mut self.states) {
            for Event { name, .. } in self.draft.events(vertex, "deferrableTrigger") {
                let mut edge = Edge::new(state, state, vertex.span());
                edge.label.text = format!("{} / defer", name.text);
                self.draft.builder.edge(Edge {
                    event: Some(name),
                    reach: Reach::Targetless,
                    defers: true,
                    ..edge
                })?;
            }
        }
        Ok(())
    }

    fn end(&mut self, scope: Scope, transition: Item<'a>, property: &str) -> Option<NodeId> {
        let vertex = transition.link(property);
        let node = vertex.and_then(|vertex| self.node_of(scope, vertex));
        if node.is_none() {
            let name =
                vertex.and_then(Item::name).map(|name| format!(", `{}`,", name.text)).unwrap_or_default();
            let message = format!(
                "the {property} of this transition{name} is not in its state machine, so it is left out"
            );
            self.draft.unsupported(
                transition.span(),
                message,
                "join it to a state of the machine, or delete it",
            );
        }
        node
    }

    fn transition(&mut self, scope: Scope, transition: Item<'a>, habits: &Habits) -> Result<(), TooLarge> {
        let kind = transition.raw("kind").unwrap_or("external");
        let Some(from) = self.end(scope, transition, "source") else { return Ok(()) };
        let stays = kind == "internal" && transition.links("target").is_empty();
        let Some(to) = (if stays { Some(from) } else { self.end(scope, transition, "target") }) else {
            return Ok(());
        };
        let mut edge = Edge::new(from, to, transition.span());
        edge.reach = self.reach(kind, &edge);
        self.check_regions(&edge);
        // This reports a guard that is missing.
        self.draft.found(transition, "guard");
        let guard = guard(transition);
        let effects: Vec<_> =
            self.draft.found(transition, "effect").into_iter().filter_map(Item::effect).collect();
        let mut events = self.draft.events(transition, "trigger");
        if events.is_empty()
            && let Some(name) = self.name_as_label(transition, from, habits)
        {
            if guard.is_none() && effects.is_empty() {
                edge.label = name;
                return self.draft.edge(edge, transition).map(drop);
            }
            events.push(Event { name: Text::new(one_line(&name.text), name.span), condition: None });
        }

        let whole = label(&events.iter().map(|event| &event.name.text).join(", "), guard.as_ref(), &effects);
        edge.label.text.clone_from(&whole);
        edge.guard = guard;
        edge.details_mut().actions = effects.iter().cloned().map(Action::Effect).collect();
        let id = self.draft.edge(edge, transition)?;
        let post = self.draft.conditions(transition, "postCondition");
        if !post.is_empty() {
            self.draft.builder.model.notes_mut(Element::Edge(id)).post.extend(post);
        }
        let mut template = self.draft.builder.model.edge(id).clone();
        template.details_mut().shared =
            (events.len() > 1).then(|| Arc::new(SharedArrow { first: id, label: whole }));
        template.label.text.clear();
        for (at, Event { name, condition }) in events.into_iter().enumerate() {
            let mut edge = template.clone();
            edge.label.text = label(&name.text, edge.guard.as_ref(), &effects);
            transition.project.spend(edge.label.text.len());
            self.draft.check_size(edge.span)?;
            edge.event = Some(name);
            // A change event cannot occur while its condition is known to be false.
            if let Some(condition) = condition.filter(|it| !self.draft.declared_in(&it.text).is_empty()) {
                edge.guard = Some(match edge.guard {
                    Some(guard) => Text::new(format!("({}) && ({})", condition.text, guard.text), guard.span),
                    None => condition,
                });
            }
            match at {
                0 => *self.draft.builder.model.edge_mut(id) = edge,
                _ => self.draft.builder.drawing.further_triggers.push(edge),
            }
        }
        Ok(())
    }

    fn reach(&mut self, kind: &str, edge: &Edge) -> Reach {
        let model = &self.draft.builder.model;
        let source = model.node(edge.from);
        let goes_inside = model.ancestors(edge.to).any(|above| above == edge.from);
        let is_loop = edge.from == edge.to;
        let message = match kind {
            "internal" if is_loop => return Reach::Targetless,
            "local" if goes_inside && source.kind == NodeKind::State => return Reach::Internal,
            "internal" => {
                "an internal transition cannot lead to another state, so this one is read as external"
            }
            "local" if goes_inside || is_loop && !source.children.is_empty() => {
                "this local transition is read as external, so it leaves its state and enters it again"
            }
            // Enterprise Architect calls ordinary transitions local.
            _ => return Reach::External,
        };
        let help = "make it external, or internal with the same source and target";
        self.draft.unsupported(edge.span, message, help);
        Reach::External
    }

    fn check_regions(&mut self, edge: &Edge) {
        let model = &self.draft.builder.model;
        let is_state =
            |node| matches!(model.node(node).kind, NodeKind::State | NodeKind::Parallel | NodeKind::Final);
        let around_target = model.ancestors(edge.to).collect_vec();
        let common = model.ancestors(edge.from).find(|above| around_target.contains(above));
        // A fork, a join or a point on the border is written in one region, but belongs to none.
        if is_state(edge.from)
            && is_state(edge.to)
            && common.is_some_and(|it| model.node(it).kind == NodeKind::Parallel)
        {
            let taken = "this transition leads into another region, so it leaves all the regions and starts the others anew";
            let doubt = Diagnostic::new(Code::Ambiguous, edge.span, taken);
            self.draft.report(
                doubt.with_help("if only one of them is active at a time, put their states in one region"),
            );
        }
    }

    /// The only branch of a choice that has no guard is taken when the other guards fail.
    pub(super) fn find_default_branches(&mut self) {
        let model = &mut self.draft.builder.model;
        let choices = model.nodes().filter(|(_, node)| node.kind == NodeKind::Choice).map(|(id, _)| id);
        for choice in choices.collect_vec() {
            let (guarded, bare): (Vec<_>, Vec<_>) =
                model.outgoing(choice).into_iter().partition(|&edge| model.edge(edge).guard.is_some());
            // Beside an answer, a bare branch is the other answer.
            let is_condition =
                |guard: &Text| !["else", "yes", "no", "true", "false"].contains(&&*guard.text.to_lowercase());
            let are_conditions = guarded.iter().flat_map(|&edge| &model.edge(edge).guard).all(is_condition);
            if let ([only], [_, ..], true) = (&bare[..], &guarded[..], are_conditions) {
                let edge = model.edge_mut(*only);
                edge.guard = edge.event.is_none().then(|| Text::new("else", edge.span));
            }
        }
    }

    /// Many people type the label of a transition as its name. Those who use triggers mean none by leaving it out.
    fn name_as_label(&mut self, transition: Item<'a>, from: NodeId, habits: &Habits) -> Option<Text> {
        let name = transition.given_name()?;
        let source = self.draft.builder.model.node(from);
        match source.kind {
            NodeKind::Choice => {
                let branches = transition.link("source").and_then(|vertex| vertex.raw("kind"));
                let is_branch = matches!(branches, Some("choice" | "junction"));
                (is_branch && !habits.guarded.contains(&from)).then_some(name)
            }
            NodeKind::State | NodeKind::Parallel if habits.uses_triggers => {
                let taken =
                    format!("`{}` is read as the name of this transition, which has no event", name.text);
                let doubt = Diagnostic::new(Code::Ambiguous, name.span, taken);
                self.draft.report(doubt.with_help("if it is the event, make it a trigger"));
                None
            }
            NodeKind::State | NodeKind::Parallel | NodeKind::Join => (!habits.uses_triggers).then_some(name),
            NodeKind::Initial => (!habits.uses_triggers && source.parent.is_none()).then_some(name),
            _ => None,
        }
    }

    /// UML decides at a junction before any effect has run. Here it is a choice, which decides afterwards.
    pub(super) fn check_junctions(&mut self) {
        for junction in std::mem::take(&mut self.junctions) {
            let (draft, model) = (&*self.draft, &self.draft.builder.model);
            let guards =
                model.outgoing(junction).into_iter().filter_map(|edge| model.edge(edge).guard.as_ref());
            let read: FxHashSet<&str> = guards.flat_map(|guard| draft.declared_in(&guard.text)).collect();
            let before = model.incoming(junction).into_iter().map(|edge| model.edge(edge)).flat_map(|edge| {
                edge.details()
                    .actions
                    .iter()
                    .chain(model.node(edge.from).behaviour.iter().flat_map(|it| &it.exit))
            });
            let mut changed = before.flat_map(|action| match action {
                Action::Effect(effect) => draft.declared_in(&effect.text),
                _ => Vec::new(),
            });
            let Some(name) = changed.find(|name| read.contains(name)).map(str::to_owned) else { continue };
            drop(changed);
            let message = format!(
                "this junction is read as a choice, so its guards see `{name}` after the effect before it"
            );
            let span = model.node(junction).span;
            self.draft.unsupported(span, message, "make it a choice, or move the effect onto its branches");
        }
    }
}
