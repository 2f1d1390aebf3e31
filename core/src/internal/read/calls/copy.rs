//! Copies one model into a node of another.

use rustc_hash::FxHashSet;

use crate::internal::model::{Edge, EdgeId, Element, Model, Node, NodeId, NodeKind};
use crate::internal::source::{Span, Text};

/// Appends the nodes and arrows of `callee` to `model`, inside `caller`.
pub(super) fn into(model: &mut Model, caller: NodeId, callee: &Model) {
    let (first_node, first_edge) = (model.node_count() as u32, model.edge_count() as u32);
    let moved = |node: NodeId| NodeId(first_node + node.0);
    let prefix = model.node(caller).id.clone();
    let named = |names: &[Text]| -> Vec<_> {
        names.iter().filter_map(|name| Some((callee.find_node(&name.text)?, name.span))).collect()
    };
    let (starts, ends) = (named(&callee.directives.starts), named(&callee.directives.ends));

    for (_, node) in callee.nodes() {
        let mut node = node.clone();
        if node.kind == NodeKind::Initial && !node.called && !starts.is_empty() {
            node.kind = NodeKind::Merge;
        }
        node.id = format!("{prefix}/{}", node.id);
        node.called = true;
        node.lane = node.lane.or_else(|| model.node(caller).lane.clone());
        node.children.iter_mut().for_each(|child| *child = moved(*child));
        // The parent may be a later node, so it is set once the node is in.
        let parent = node.parent.take();
        let copy = model.add_node(node);
        model.node_mut(copy).parent = Some(parent.map_or(caller, moved));
        if parent.is_none() {
            model.node_mut(caller).children.push(copy);
        }
    }
    for (_, edge) in callee.edges() {
        let reverse_of = edge.reverse_of.map(|forward| EdgeId(first_edge + forward.0));
        let mut copy = Edge { from: moved(edge.from), to: moved(edge.to), reverse_of, ..edge.clone() };
        if let Some(id) = &edge.details().id {
            copy.details_mut().id = Some(format!("{prefix}/{id}").into());
        }
        model.add_edge(copy);
    }

    for note in &callee.appearance.notes {
        let about = match note.about {
            Some(Element::Node(node)) => Element::Node(moved(node)),
            Some(Element::Edge(edge)) => Element::Edge(EdgeId(first_edge + edge.0)),
            None => continue,
        };
        model.appearance.add_note(note.text.clone(), Some(about));
    }

    if let Some(&(_, span)) = starts.first() {
        let initial = marker(model, caller, NodeKind::Initial, span);
        for (start, span) in starts {
            model.add_edge(Edge::new(initial, moved(start), span));
        }
    }
    let ends: Vec<_> =
        ends.into_iter().filter(|&(end, _)| callee.node(end).kind != NodeKind::Final).collect();
    if let Some(&(_, span)) = ends.first() {
        let last = marker(model, caller, NodeKind::Final, span);
        for (end, span) in ends {
            model.add_edge(Edge { branch: u32::MAX, ..Edge::new(moved(end), last, span) });
        }
    }
    merge_directives(model, caller, callee);
}

/// A node that stands for the `@start` or `@end` of a called diagram.
fn marker(model: &mut Model, caller: NodeId, kind: NodeKind, span: Span) -> NodeId {
    let id = format!("{}/{}#0", model.node(caller).id, kind.name());
    model.add_node(Node { called: true, ..Node::new(id, String::new(), kind, Some(caller), span) })
}

fn merge_directives(model: &mut Model, caller: NodeId, callee: &Model) {
    let notes = model.notes_mut(Element::Node(caller));
    notes.pre.extend_from_slice(&callee.directives.pre);
    notes.post.extend_from_slice(&callee.directives.post);

    let (own, called) = (&mut model.directives, &callee.directives);
    own.allowed.extend_from_slice(&called.allowed);
    if !called.declarations.is_empty() {
        let known: FxHashSet<_> = own.declarations.iter().map(|known| known.name.text.clone()).collect();
        own.declarations
            .extend(called.declarations.iter().filter(|new| !known.contains(&new.name.text)).cloned());
    }
}
