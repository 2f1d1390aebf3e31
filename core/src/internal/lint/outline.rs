//! Facts about the drawing that several rules share, such as which nodes are connected to a start.

use smallvec::SmallVec;

use super::conflicts::Conflict;
use crate::internal::machine::{Machine, reachable_from};
use crate::internal::model::{EdgeId, Model, NodeId, NodeKind};
use crate::internal::source::Sources;

pub(super) struct Outline<'a> {
    pub(super) machine: &'a Machine,
    pub(super) model: &'a Model,
    pub(super) sources: &'a Sources,
    /// By node: whether arrows lead there from a start, whatever their guards.
    is_connected: Vec<bool>,
    /// By node: whether it is a parallel state that some region can leave or bring to an end.
    can_be_left: Vec<bool>,
    /// Whether the author says anywhere that a test is over.
    pub(super) has_end: bool,
    pub(super) conflicts: Vec<Conflict<'a>>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(machine: &'a Machine, sources: &'a Sources) -> Self {
        let model = machine.model();
        let mut starts = machine.start_places();
        starts.extend(machine.starts.iter().flat_map(|&start| entered_with(machine, start)));
        let is_connected = reachable_from(model.node_count(), starts, |node| next(machine, node));

        let mut can_be_left = vec![false; model.node_count()];
        let parallels =
            |node| model.ancestors(node).filter(|&above| machine.kind(above) == NodeKind::Parallel);
        let has_parallels =
            machine.tree().nodes().iter().any(|&node| machine.kind(node) == NodeKind::Parallel);
        let links = if has_parallels { &machine.flow().links[..] } else { &[] };
        for link in links.iter().filter(|link| is_connected[link.from.index()]) {
            let left = parallels(link.from).take_while(|&above| !machine.tree().holds(above, link.to));
            left.for_each(|parallel| can_be_left[parallel.index()] = true);
        }
        let mut has_end = false;
        for &node in machine.tree().nodes() {
            // An unconnected node of an activity, such as a legend, also has no arrow out, and is no end.
            let is_meant =
                is_connected[node.index()] || !machine.is_activity() || machine.kind(node) == NodeKind::Final;
            let is_frame = machine.is_activity() && !model.node(node).children.is_empty();
            let is_place = !is_frame && machine.kind(node) != NodeKind::Initial;
            if is_meant && is_place && machine.is_end_place(node) || machine.ends_on_completion(node) {
                has_end = true;
                can_be_left[node.index()] = machine.kind(node) == NodeKind::Parallel;
                parallels(node).for_each(|parallel| can_be_left[parallel.index()] = true);
            }
        }
        let outline =
            Self { machine, model, sources, is_connected, can_be_left, has_end, conflicts: Vec::new() };
        Self { conflicts: outline.find_conflicts(), ..outline }
    }

    pub(super) fn is_connected(&self, node: NodeId) -> bool {
        self.is_connected[node.index()]
    }

    /// The nodes that the rules check: those connected to a start. Copies of a called diagram are checked in that
    /// diagram.
    pub(super) fn own_nodes(&self) -> impl Iterator<Item = NodeId> {
        let nodes = self.machine.tree().nodes().iter().copied();
        nodes.filter(|&node| self.is_connected(node) && !self.model.node(node).called)
    }

    /// Whether a state may stay active for good, because a region beside it can move the chart on.
    pub(super) fn may_stay_active(&self, node: NodeId) -> bool {
        self.model.ancestors(node).any(|above| self.can_be_left[above.index()])
    }

    pub(super) fn outermost_parallel(&self, node: NodeId) -> Option<NodeId> {
        self.model.ancestors(node).filter(|&above| self.model.node(above).kind == NodeKind::Parallel).last()
    }

    /// A node as a message names it.
    pub(super) fn name(&self, node: NodeId) -> String {
        let drawn = self.model.node(node);
        let name = self.machine.node_name(node);
        if drawn.label.trim().is_empty() && drawn.mentions.is_empty() {
            format!("the {name}")
        } else {
            quoted(&name)
        }
    }

    /// `in State`, or `at the start`.
    pub(super) fn place(&self, node: NodeId) -> String {
        format!(
            "{} {}",
            if self.model.node(node).kind == NodeKind::Initial { "at" } else { "in" },
            self.name(node)
        )
    }

    /// An arrow as a message names it.
    pub(super) fn arrow(&self, edge: EdgeId) -> String {
        let (drawn, label) = (self.model.edge(edge), self.machine.trigger_label(edge));
        let [from, to] = [drawn.from, drawn.to].map(|node| shortened(&self.machine.node_name(node)));
        if label.is_empty() {
            format!("`{from} -> {to}`")
        } else {
            format!("`{from} -> {to} : {}`", shortened(&label))
        }
    }
}

pub(super) fn quoted(words: &str) -> String {
    format!("`{}`", shortened(words))
}

/// Cuts a long label to its beginning.
fn shortened(words: &str) -> String {
    const CHARACTERS: usize = 60;
    match words.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}…", words[..end].trim_end()),
        None => words.to_owned(),
    }
}

/// `node`, and the start marker that entering it runs. A region with a single state passes on to that.
fn entered_with(machine: &Machine, node: NodeId) -> impl Iterator<Item = NodeId> {
    let owner = machine.kind(node).is_history().then(|| machine.parent(node));
    let composite = owner.flatten().unwrap_or(node);
    let first = machine.initial_of(composite).filter(|_| !machine.is_activity());
    std::iter::once(node).chain(std::iter::successors(first, |&inner| machine.initial_of(inner)))
}

/// The successors of `node`, ignoring guards. It may give too many, but never too few.
pub(super) fn next(machine: &Machine, node: NodeId) -> SmallVec<[NodeId; 4]> {
    let model = machine.model();
    let mut next: SmallVec<_> = machine.parent(node).into_iter().collect();
    if machine.is_activity() {
        next.extend(machine.flow().leaving(node).iter().map(|link| link.to));
        return next;
    }
    let mut enter = |target| entered_with(machine, target).for_each(|entered| next.push(entered));
    machine.targets(node).iter().copied().for_each(&mut enter);
    if machine.kind(node) == NodeKind::Parallel {
        machine.regions(node).for_each(&mut enter);
    }
    // Shallow history returns to a composite by its start marker, however the composite was entered before.
    let siblings = machine
        .initial_of(node)
        .and(machine.parent(node))
        .map_or(&[][..], |parent| &model.node(parent).children);
    let is_used_history =
        |&other: &NodeId| machine.kind(other) == NodeKind::History && !model.incoming(other).is_empty();
    if siblings.iter().any(is_used_history) {
        enter(node);
    }
    next
}
