//! The steps of a model, and the inputs that each can read.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::internal::expr::VarId;
use crate::internal::machine::{Abstraction, Attempt, Machine, Report};
use crate::internal::model::{EdgeId, NodeId, NodeKind};
use crate::internal::source::Span;

pub(super) struct Found {
    pub(super) span: Span,
    pub(super) inputs: BTreeSet<VarId>,
}

/// The inputs of the start, and the steps by name.
pub(super) fn find(machine: &Machine) -> (BTreeSet<VarId>, IndexMap<String, Found>) {
    if machine.is_activity() { of_activity(machine) } else { (machine.inputs_of_start(), of_chart(machine)) }
}

/// Whether a node of an activity is a step. A sub-activity is not: its own actions are.
pub(super) fn is_action(machine: &Machine, node: NodeId) -> bool {
    machine.kind(node) == NodeKind::Action && machine.tree().subtree(node).len() == 1
}

/// Whether an arrow only moves between two drawings of one shared state, so that there is nothing to do.
pub(super) fn is_jump(machine: &Machine, edge: EdgeId) -> bool {
    let edge = machine.model().edge(edge);
    edge.jump && edge.details().origin.is_none()
}

pub(super) fn inputs_of_event(machine: &Machine, name: &str) -> BTreeSet<VarId> {
    let edges = machine.model().edges().map(|(edge, _)| edge);
    machine.inputs_of_step(edges.filter(|&edge| machine.answers_to(edge, name)))
}

fn of_chart(machine: &Machine) -> IndexMap<String, Found> {
    let (abstraction, mut report) = (Abstraction::exact(machine), Report::default());
    let starts = machine.moves(None, &mut Attempt::new(&abstraction, &mut report));
    let at_start: FxHashSet<NodeId> = starts.iter().flat_map(|start| start.after.nodes()).collect();
    let mut arrows: IndexMap<String, (Span, Vec<EdgeId>)> = IndexMap::new();
    for (edge, drawn) in machine.model().edges() {
        let from = drawn.from;
        let is_sent = machine.passes_through(from).is_none() && machine.timer_of(edge).is_none();
        if !is_sent || !machine.tree().shows(from) || is_jump(machine, edge) {
            continue;
        }
        let mut add = |name: String, edges: &[EdgeId]| {
            arrows.entry(name).or_insert((drawn.span, Vec::new())).1.extend(edges);
        };
        if machine.is_executable() {
            let is_delayed = |name: &str| machine.timers().any(|(_, timer)| *timer.label == *name);
            machine
                .external_events(edge)
                .filter(|name| !is_delayed(name))
                .for_each(|name| add(name.to_owned(), &[]));
        } else if !machine.is_transient(from) {
            add(machine.event_name(edge), &[edge]);
        } else if at_start.contains(&from) && (!machine.forks(from) || machine.outgoing(from)[0] == edge) {
            // A choice is left within the step that enters it, except at the start.
            add(machine.event_name(edge), machine.outgoing(from));
        }
    }
    let found = |(name, (span, edges)): (String, (Span, Vec<EdgeId>))| {
        let is_prefix = machine.is_executable() && machine.has_inputs();
        let inputs = if is_prefix { inputs_of_event(machine, &name) } else { machine.inputs_of_step(edges) };
        (name, Found { span, inputs })
    };
    arrows.into_iter().map(found).collect()
}

fn of_activity(machine: &Machine) -> (BTreeSet<VarId>, IndexMap<String, Found>) {
    let (mut at_start, mut steps) = (BTreeSet::new(), IndexMap::<String, Found>::new());
    let actions = machine.model().nodes().filter(|&(node, _)| is_action(machine, node));
    for (node, drawn) in actions {
        steps.entry(machine.node_name(node)).or_insert(Found { span: drawn.span, inputs: BTreeSet::new() });
    }
    for (input, action) in super::entry::all(machine) {
        let found = action.and_then(|action| steps.get_mut(machine.name_of(action)));
        found.map_or(&mut at_start, |found| &mut found.inputs).insert(input);
    }
    (at_start, steps)
}
