//! Compares a model before and after a rename.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::elements::DONE;
use crate::internal::machine::Machine;
use crate::internal::model::{EdgeId, Element, Model, NodeId, one_line};

#[derive(Clone, Copy)]
pub(crate) struct Renaming<'a> {
    pub(crate) old: &'a str,
    pub(crate) new: &'a str,
}

impl Renaming<'_> {
    /// Whether `after` is `before` with the new name in some, all or none of the places of the old one.
    pub(crate) fn turns(self, before: &str, after: &str) -> bool {
        if before == after {
            return true;
        }
        let (before, after) = (one_line(before), one_line(after));
        let (mut pending, mut seen) = (vec![(before.as_bytes(), after.as_bytes())], FxHashSet::default());
        while let Some((was, is)) = pending.pop() {
            if was.is_empty() && is.is_empty() {
                return true;
            }
            if seen.insert((was.len(), is.len())) {
                pending.extend((was.first() == is.first()).then(|| (&was[1..], &is[1..])));
                pending
                    .extend(was.strip_prefix(self.old.as_bytes()).zip(is.strip_prefix(self.new.as_bytes())));
            }
        }
        false
    }

    pub(crate) fn is_all_that_differs(self, before: &Machine, after: &Machine) -> bool {
        let (was, is) = (before.model(), after.model());
        (was.node_count(), was.edge_count()) == (is.node_count(), is.edge_count())
            && was.nodes().all(|(node, _)| self.keeps_node(was, is, node))
            && was.edges().all(|(edge, _)| self.keeps_edge(before, after, edge))
            && (&before.starts, &before.marked_ends) == (&after.starts, &after.marked_ends)
            && is_heard_alike(before, after)
    }

    fn keeps_node(self, before: &Model, after: &Model, node: NodeId) -> bool {
        let (was, is) = (before.node(node), after.node(node));
        (was.kind, was.parent) == (is.kind, is.parent) && self.turns(&was.label, &is.label)
    }

    fn keeps_edge(self, before: &Machine, after: &Machine, id: EdgeId) -> bool {
        let shape = |machine: &Machine| {
            let edge = machine.model().edge(id);
            // `yes` and `else` mean something, which another word may not.
            let guard = machine.guard(id).map(|it| (it.expr.is_some(), it.is_prose, it.excludes.is_some()));
            let delay = machine.timer_of(id).map(|timer| machine.timer(timer).delay);
            let parts = (
                edge.event.is_some(),
                edge.guard.is_some(),
                edge.details().actions.len(),
                edge.reach,
                edge.defers,
            );
            (edge.from, edge.targets().collect_vec(), parts, guard, delay)
        };
        // An expression holds the names of its states, so with any of them it is compared by what it reads.
        let expression = |machine: &Machine| {
            let expr = machine.guard_expr(id)?;
            Some((expr.names(), expr.states(), expr.states().is_empty().then(|| expr.clone())))
        };
        shape(before) == shape(after)
            && expression(before) == expression(after)
            && self.turns(&before.model().edge(id).label.text, &after.model().edge(id).label.text)
    }
}

/// Whether each event and each step in an annotation stands for the same arrows as it did.
fn is_heard_alike(before: &Machine, after: &Machine) -> bool {
    let (was, is) = (steps_named(before), steps_named(after));
    let is_alike = |(was, is): (&String, &String)| {
        before.model().edges().all(|(edge, _)| before.answers_to(edge, was) == after.answers_to(edge, is))
    };
    was.len() == is.len() && was.iter().zip(&is).unique().all(is_alike)
}

fn steps_named(machine: &Machine) -> Vec<String> {
    let model = machine.model();
    let elements =
        model.nodes().map(|(id, _)| Element::Node(id)).chain(model.edges().map(|(id, _)| Element::Edge(id)));
    let noted = elements
        .map(|element| model.notes(element))
        .flat_map(|notes| notes.requires.iter().chain(&notes.cannot));
    let related = model.directives.related.iter().flat_map(|(first, second)| [first, second]);
    let mut steps =
        noted.chain(related).chain(&model.directives.sent_events).map(|it| it.text.clone()).collect_vec();
    if machine.is_executable() {
        let events = model.edges().filter_map(|(_, edge)| edge.event.as_ref());
        steps.extend(events.flat_map(|events| events.text.split(' ')).map(str::to_owned));
        let composites = model.nodes().filter(|(_, node)| !node.children.is_empty());
        steps.extend(composites.map(|(_, node)| format!("{DONE}{}", node.id)));
    }
    steps
}
