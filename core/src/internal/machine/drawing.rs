//! The structure of a model without its guards and effects, indexed for stepping.

use std::sync::Arc;

use super::tree::Tree;
use crate::internal::adjacency::Lists;
use crate::internal::model::{EdgeId, Model, ModelKind, NodeId, NodeKind, Rules};

#[derive(Debug)]
pub(crate) struct Drawing {
    pub(crate) model: Arc<Model>,
    pub(crate) tree: Tree,
    /// Each node's kind and parent, copied here because a whole node is too large to load on every step.
    nodes: Vec<(NodeKind, Option<NodeId>)>,
    pub(super) outgoing: Lists<EdgeId>,
    targets: Lists<NodeId>,
    /// For each node, the child by which it is entered and whether it has a final state to wait for.
    insides: Vec<(Option<NodeId>, bool)>,
}

impl Drawing {
    pub(super) fn new(model: Arc<Model>) -> Self {
        let tree = Tree::new(&model);
        let (mut arrows, mut targets) = (Vec::with_capacity(model.edge_count()), Vec::new());
        for (id, edge) in model.edges() {
            arrows.push((edge.from.0, id, edge.branch));
            if !edge.is_internal() {
                edge.targets().for_each(|target| targets.push((edge.from.0, target)));
            }
        }
        let targets = Lists::group(model.node_count(), targets.iter().copied());
        let mut outgoing = Lists::group(model.node_count(), arrows.iter().map(|&(from, id, _)| (from, id)));
        outgoing.for_each_mut(|edges| edges.sort_by_key(|edge| arrows[edge.index()].2));
        let insides = vec![(None, false); model.node_count()];
        let nodes = model.nodes().map(|(_, node)| (node.kind, node.parent)).collect();
        let mut drawing = Self { model: Arc::clone(&model), tree, nodes, outgoing, targets, insides };
        for at in (0..drawing.tree.nodes().len()).rev() {
            let node = drawing.tree.nodes()[at];
            let Some(parent) = drawing.parent(node) else { continue };
            match model.node(node).kind {
                NodeKind::Initial if !drawing.outgoing(node).is_empty() => {
                    drawing.insides[parent.index()].0 = Some(node)
                }
                NodeKind::Final => drawing.insides[parent.index()].1 = true,
                _ if model.node(parent).kind == NodeKind::Parallel && drawing.has_final(node) => {
                    drawing.insides[parent.index()].1 = true;
                }
                _ => {}
            }
            // A region that holds a single state needs no arrow to say where it starts.
            let region = model.node(parent);
            if region.kind == NodeKind::Region && region.children == [node] {
                drawing.insides[parent.index()].0 = Some(node);
            }
        }
        drawing
    }

    pub(crate) fn kind(&self, node: NodeId) -> NodeKind {
        self.nodes[node.index()].0
    }

    pub(crate) fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node.index()].1
    }

    /// Where the arrows out of a node lead. An internal transition leads nowhere.
    pub(crate) fn targets(&self, node: NodeId) -> &[NodeId] {
        &self.targets[node.0]
    }

    pub(crate) fn is_executable(&self) -> bool {
        self.model.rules == Rules::Executable
    }

    /// The arrows out of a node, in source order.
    pub(crate) fn outgoing(&self, node: NodeId) -> &[EdgeId] {
        &self.outgoing[node.0]
    }

    pub(crate) fn initial_of(&self, composite: NodeId) -> Option<NodeId> {
        self.insides[composite.index()].0
    }

    pub(crate) fn has_final(&self, composite: NodeId) -> bool {
        self.insides[composite.index()].1
    }

    pub(crate) fn regions(&self, parallel: NodeId) -> impl Iterator<Item = NodeId> {
        self.model.node(parallel).children.iter().copied().filter(|&child| !self.kind(child).is_history())
    }

    /// The arrow by which a start marker is left at once, with no step of its own.
    pub(crate) fn passes_through(&self, node: NodeId) -> Option<EdgeId> {
        if self.kind(node) != NodeKind::Initial || self.is_process() {
            return None;
        }
        let &[edge] = self.outgoing(node) else { return None };
        let (drawn, arrow) = (self.model.node(node), self.model.edge(edge));
        let is_chart = self.model.kind() == ModelKind::StateChart;
        let stays = |parent| arrow.targets().all(|target| self.tree.is_inside(target, parent));
        let is_bare = if is_chart {
            arrow.event.is_none() && arrow.guard.is_none()
        } else {
            arrow.label.text.trim().is_empty()
        };
        let is_plain = self.is_executable() || is_bare;
        (is_plain && arrow.to != node && (!is_chart || drawn.parent.is_none_or(stays))).then_some(edge)
    }

    /// Whether an arrow out of a composite state waits until that has reached its final state.
    pub(crate) fn waits_for_completion(&self, edge: EdgeId) -> bool {
        let edge = self.model.edge(edge);
        !self.is_executable()
            && edge.event.is_none()
            && self.has_final(edge.from)
            && !self.tree.is_inside(edge.to, edge.from)
    }

    /// Whether a node starts all its arrows out at once.
    pub(crate) fn forks(&self, node: NodeId) -> bool {
        if self.is_process() {
            return self.splits(node);
        }
        let drawn = |edge: Option<&EdgeId>| edge.map(|&edge| self.model.drawn_arrow(edge));
        matches!(self.kind(node), NodeKind::Fork | NodeKind::Join)
            && drawn(self.outgoing(node).first()) != drawn(self.outgoing(node).last())
    }
}
