//! Mutants that take other arrows, or go to other states.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lister;
use crate::internal::criteria::Error;
use crate::internal::criteria::ignored_events::ignorable;
use crate::internal::machine::{Machine, Mutation};
use crate::internal::model::{EdgeId, Element, NodeId, NodeKind};

/// Whether a test can find the model resting at `node`.
fn is_resting_place(machine: &Machine, node: NodeId) -> bool {
    match machine.kind(node) {
        NodeKind::Action => machine.model().node(node).children.is_empty(),
        NodeKind::State | NodeKind::Parallel | NodeKind::Final => true,
        _ => false,
    }
}

/// The node that an activity comes to from `node` with nothing done and nothing to decide.
fn past_merges(machine: &Machine, node: NodeId) -> NodeId {
    let next = |&node: &NodeId| match machine.flow().leaving(node) {
        [only] if machine.is_activity() && !is_resting_place(machine, node) => Some(only.to),
        _ => None,
    };
    let first = machine.entry_places(node).first().copied().filter(|_| machine.is_activity()).unwrap_or(node);
    std::iter::successors(Some(first), next).take(machine.model().node_count()).last().unwrap_or(node)
}

/// The leaf states inside `state` that the diagram shows.
fn leaves_in(machine: &Machine, state: NodeId) -> Vec<NodeId> {
    let (mut leaves, mut pending) = (Vec::new(), vec![state]);
    while let Some(node) = pending.pop() {
        let children = &machine.model().node(node).children;
        pending.extend(children.iter().rev().filter(|&&child| machine.tree().shows(child)));
        leaves.extend((children.is_empty() && machine.kind(node) == NodeKind::State).then_some(node));
    }
    leaves
}

/// The branches by which a step leaves the choices that begin at `node`, if expressions do not decide them all. A test
/// arranges no condition for an event that it expects to be ignored, so each branch makes a mutant of its own.
fn open_branches(machine: &Machine, node: NodeId) -> Vec<Option<EdgeId>> {
    let is_choice = |node: NodeId| machine.kind(node) == NodeKind::Choice && machine.is_transient(node);
    let mut choices: IndexSet<NodeId> = Some(node).filter(|&it| is_choice(it)).into_iter().collect();
    let (mut last, mut is_open, mut at) = (Vec::new(), false, 0);
    while let Some(&choice) = choices.get_index(at) {
        let branches = machine.outgoing(choice);
        for &branch in branches {
            is_open |= branches.len() > 1 && machine.guard(branch).is_none_or(|guard| guard.is_prose);
            match machine.model().edge(branch).to {
                next if is_choice(next) => _ = choices.insert(next),
                _ => last.push(Some(branch)),
            }
        }
        at += 1;
    }
    if is_open && !last.is_empty() { last } else { vec![None] }
}

/// Whether two states lie in different regions of one parallel state.
pub(super) fn are_orthogonal(machine: &Machine, one: NodeId, other: NodeId) -> bool {
    let mut around = std::iter::once(one).chain(machine.model().ancestors(one));
    let meeting = around.find(|&above| machine.tree().holds(above, other));
    meeting.is_some_and(|meeting| {
        meeting != one && meeting != other && machine.kind(meeting) == NodeKind::Parallel
    })
}

impl Lister<'_> {
    pub(super) fn wrong_targets(&mut self) -> Result<(), Error> {
        let (machine, model) = (self.machine, self.machine.model());
        let places = machine.tree().nodes().iter().copied().filter(|&node| is_resting_place(machine, node));
        let regions: FxHashMap<Option<NodeId>, Vec<NodeId>> =
            places.into_group_map_by(|&node| model.node(node).parent).into_iter().collect();
        let starts = machine.tree().nodes().iter().filter_map(|&node| machine.passes_through(node));
        for edge in starts.filter(|_| !machine.is_activity()).chain(machine.goal_edges()).sorted_unstable() {
            let (drawn, name) = (model.edge(edge), machine.edge_name(edge));
            let parent = model.node(drawn.to).parent;
            let is_region = parent.is_some_and(|parent| machine.kind(parent) == NodeKind::Parallel);
            if drawn.defers || is_region || !machine.is_activity() && machine.awaits_others(edge) {
                continue;
            }
            let right = past_merges(machine, drawn.to);
            // Nobody can tell one unnamed end from another.
            let others = regions.get(&parent).into_iter().flatten().unique_by(|&&to| machine.stable_id(to));
            for &to in others.filter(|&&to| machine.stable_id(to) != machine.stable_id(right)) {
                let name = format!("`{name}` goes to {}", machine.name_of(to));
                self.add(Mutation::WrongTarget { edge, to }, Element::Edge(edge), name)?;
            }
        }
        Ok(())
    }

    pub(super) fn missing_arrows(&mut self) -> Result<(), Error> {
        let (machine, model) = (self.machine, self.machine.model());
        let waits = |&edge: &EdgeId| !machine.is_activity() && !machine.is_transient(model.edge(edge).from);
        for edge in machine.goal_edges().filter(waits) {
            let name = format!("`{}` is not taken", machine.edge_name(edge));
            self.add(Mutation::MissingArrow(edge), Element::Edge(edge), name.clone())?;
            // A program with no nested states has to repeat the arrow in each substate, and may miss one.
            let leaves = leaves_in(machine, model.edge(edge).from);
            for &leaf in leaves.iter().filter(|_| leaves.len() > 1 && machine.event(edge).is_some()) {
                let name = format!("{name} in {}", machine.name_of(leaf));
                self.add(Mutation::MissingArrowIn(edge, leaf), Element::Edge(edge), name)?;
            }
        }
        Ok(())
    }

    pub(super) fn extra_arrows(&mut self) -> Result<(), Error> {
        let (machine, model) = (self.machine, self.machine.model());
        for (state, event, arrows) in ignorable(machine) {
            let is_foreign = |&&edge: &&EdgeId| {
                let drawn = model.edge(edge);
                !machine.tree().holds(drawn.from, state) && !drawn.defers && !machine.awaits_others(edge)
            };
            let fits = |&&edge: &&EdgeId| !are_orthogonal(machine, state, model.edge(edge).from);
            // Arrows that differ only in their source give the same mutant.
            let behaviour = |&(&edge, keeps_guard): &(&EdgeId, bool)| {
                let drawn = model.edge(edge);
                let has_more =
                    machine.has_effects(edge) || !drawn.also_to.is_empty() || drawn.details().notes.is_some();
                let to = if drawn.from == drawn.to { state } else { drawn.to };
                let guard = machine.guard_expr(edge).filter(|_| keeps_guard);
                (to, drawn.is_internal(), guard, has_more.then_some(edge))
            };
            let copies = arrows.iter().filter(is_foreign).filter(fits).cartesian_product([true, false]);
            for (&like, keeps_guard) in copies.unique_by(behaviour) {
                let (place, arrow) = (machine.name_of(state), machine.edge_name(like));
                let how = if keeps_guard { "" } else { ", whatever its guard" };
                let name = format!("`{event}` in {place} acts as `{arrow}`{how}");
                for branch in open_branches(machine, model.edge(like).to) {
                    let mutation =
                        Mutation::ExtraArrow { state, event: event.clone(), like, keeps_guard, branch };
                    let then = branch.map(|it| format!(", and then as `{}`", machine.edge_name(it)));
                    self.add(mutation, Element::Node(state), name.clone() + &then.unwrap_or_default())?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn wrong_histories(&mut self) -> Result<(), Error> {
        let (machine, model) = (self.machine, self.machine.model());
        for &node in machine.tree().nodes().iter().filter(|_| !machine.is_activity()) {
            let (drawn, element) = (model.node(node), Element::Node(node));
            if let Some(parent) = drawn.parent.filter(|_| drawn.kind.is_history()) {
                let (name, children) = (machine.name_of(parent), &model.node(parent).children);
                self.add(
                    Mutation::Forgets(node),
                    element,
                    format!("{name} starts afresh where it should resume"),
                )?;
                let is_nested = children.iter().any(|&child| !model.node(child).children.is_empty());
                if drawn.kind == NodeKind::DeepHistory && is_nested {
                    self.add(
                        Mutation::Shallow(node),
                        element,
                        format!("{name} resumes only its outermost substate"),
                    )?;
                }
            }
            let states = drawn
                .children
                .iter()
                .filter(|&&child| matches!(machine.kind(child), NodeKind::State | NodeKind::Parallel));
            if let Some(initial) =
                machine.initial_of(node).filter(|_| drawn.kind != NodeKind::Parallel && states.count() > 1)
            {
                let name = format!("{} resumes where it should start afresh", machine.name_of(node));
                self.add_at(Mutation::Resumes(node), element, model.node(initial).span, name)?;
            }
        }
        Ok(())
    }
}
