//! What Symfony Workflow prints. It marks the first state `<<initial>>`, and puts each label in quotes. In a workflow,
//! as opposed to a state machine, each transition is an `agent` box between its places.

use crate::internal::model::{Model, NodeId, NodeKind};
use crate::internal::source::Text;

/// Lets tests begin at the states that are marked `<<initial>>`, unless the diagram says where else.
pub(super) fn start_at(model: &mut Model, marked: &[NodeId]) {
    let is_drawn = model.nodes().any(|(_, node)| node.kind == NodeKind::Initial && node.parent.is_none());
    if !is_drawn && model.directives.starts.is_empty() {
        let marked = marked.iter().map(|&id| model.node(id)).filter(|node| node.parent.is_none());
        model.directives.starts = marked.map(|node| Text::new(&node.id, node.mentions[0])).collect();
    }
}

/// Makes a bar of a transition's box. Its name is the event, which needs all its places and gives all of them.
pub(super) fn settle_transition(model: &mut Model, transition: NodeId) {
    let arrows = model.incoming(transition);
    let places = arrows.iter().map(|&edge| format!("In(\"{}\")", model.node(model.edge(edge).from).id));
    let guard = if arrows.len() > 1 {
        format!(" [{}]", places.collect::<Vec<_>>().join(" && "))
    } else {
        String::new()
    };
    let node = model.node_mut(transition);
    node.kind = if arrows.len() > 1 { NodeKind::Join } else { NodeKind::Fork };
    let label = Text::new(node.name() + &guard, node.mentions[0]);
    for edge in arrows {
        let edge = model.edge_mut(edge);
        (edge.label, edge.event) = (label.clone(), None);
    }
    for edge in model.outgoing(transition) {
        let edge = model.edge_mut(edge);
        (edge.label.text, edge.event) = (String::new(), None);
    }
}
