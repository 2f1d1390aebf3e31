//! How the nodes and arrows of a model are stored. They lie beside the graph that links them, so that following a
//! link loads neither.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::{Edge, EdgeId, Node, NodeId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    links: DiGraph<(), ()>,
    pub(super) has_notes: bool,
}

impl Graph {
    pub(crate) fn reserve_nodes(&mut self, count: usize) {
        self.nodes.reserve(count);
    }

    pub(crate) fn nodes_mut(&mut self) -> &mut [Node] {
        &mut self.nodes
    }

    /// The arrows out of a node or into it, in no set order.
    pub(super) fn edges_at(&self, node: NodeId, direction: Direction) -> impl Iterator<Item = EdgeId> {
        let edges = self.links.edges_directed(NodeIndex::new(node.index()), direction);
        edges.map(|edge| EdgeId(edge.id().index() as u32))
    }

    pub(super) fn add_node(&mut self, node: Node) -> NodeId {
        self.has_notes |= node.notes.is_some();
        self.nodes.push(node);
        NodeId(self.links.add_node(()).index() as u32)
    }

    pub(super) fn add_edge(&mut self, edge: Edge) -> EdgeId {
        let id = self.link(&edge);
        self.edges.push(edge);
        id
    }

    /// Adds `edges`, each with the next of `ends` in place of its own.
    pub(crate) fn add_edges(&mut self, mut edges: Vec<Edge>, ends: Vec<(NodeId, NodeId)>) {
        self.links.reserve_edges(edges.len());
        for (edge, ends) in edges.iter_mut().zip(ends) {
            (edge.from, edge.to) = ends;
            self.link(edge);
        }
        if self.edges.is_empty() { self.edges = edges } else { self.edges.append(&mut edges) }
    }

    fn link(&mut self, edge: &Edge) -> EdgeId {
        self.has_notes |= edge.details().notes.is_some();
        let [from, to] = [edge.from, edge.to].map(|node| NodeIndex::new(node.index()));
        EdgeId(self.links.add_edge(from, to, ()).index() as u32)
    }

    /// Removes every arrow, and gives them in order.
    pub(crate) fn take_edges(&mut self) -> Vec<Edge> {
        self.links.clear_edges();
        std::mem::take(&mut self.edges)
    }
}
