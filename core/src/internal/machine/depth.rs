//! Viewing a detailed model at a higher level.

use crate::internal::model::{Model, ModelKind, NodeId, NodeKind};

impl Model {
    /// How many levels there are. At that depth or a greater one, nothing is folded.
    pub fn levels(&self) -> usize {
        1 + self.nodes().map(|(node, _)| self.levels_above(node).count()).max().unwrap_or(0)
    }

    fn levels_above(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.ancestors(node).filter(|&above| {
            let above = self.node(above);
            match above.kind {
                NodeKind::Region => false,
                NodeKind::Group => self.process.is_some(),
                NodeKind::Parallel => !above.is_implicit_root(),
                _ => true,
            }
        })
    }
}

/// `model` with the composites at level `depth` made plain, and the arrows out of their insides moved onto them. Hidden
/// nodes keep their ids, but are no longer listed as children.
pub(super) fn folded(model: &Model, depth: usize) -> Model {
    let shown_as = |node: NodeId| {
        let levels: Vec<_> = model.levels_above(node).collect();
        levels.len().checked_sub(depth.max(1)).map_or(node, |at| levels[at])
    };
    let mut result = model.clone();
    result.graph.take_edges();
    for (id, _) in model.nodes() {
        let shown = shown_as(id);
        if shown != id {
            let composite = result.node_mut(shown);
            composite.children.clear();
            if model.kind() == ModelKind::StateChart {
                composite.kind = NodeKind::State;
            } else if model.process.is_some() {
                composite.kind = NodeKind::Action;
            }
        }
    }
    for (_, edge) in model.edges() {
        let mut edge = edge.clone();
        let (from, to) = (shown_as(edge.from), shown_as(edge.to));
        if from != to {
            (edge.from, edge.to) = (from, to);
            edge.also_to =
                edge.also_to.iter().map(|&target| shown_as(target)).filter(|&also| also != to).collect();
        } else if edge.from == from {
            // An arrow from a composite to its own inside is part of what is folded away.
            edge.from = edge.to;
        }
        result.add_edge(edge);
    }
    result
}
