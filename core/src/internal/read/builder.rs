//! What every reader builds its model with.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotation::{self, Pending};
use super::chart::{self, Drawing};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::limits;
use crate::internal::model::{
    Appearance, Directives, Edge, EdgeId, Element, Graph, Model, ModelKind, Node, NodeId, NodeKind, Notes,
    Rules,
};
use crate::internal::source::{Piece, Span};

/// A limit was passed and reported. The reader stops reading this diagram.
#[derive(Clone, Copy, Debug)]
pub(super) struct TooLarge;

pub(super) struct Builder {
    pub(super) model: Model,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) drawing: Drawing,
    ids: FxHashMap<String, NodeId>,
    made: FxHashMap<NodeKind, u32>,
    pending: Pending,
}

impl Builder {
    /// The model has no name until the reader or the document gives it one.
    pub(super) fn new(kind: ModelKind, span: Span) -> Self {
        let model = Model {
            name: String::new(),
            shared_name: None,
            title: None,
            kind,
            rules: Rules::Drawn,
            scripted: false,
            is_mealy: false,
            unread_part: None,
            span,
            graph: Graph::default(),
            directives: Directives::default(),
            appearance: Appearance::default(),
            process: None,
            is_annotated: false,
            annotation_site: None,
        };
        Self {
            model,
            diagnostics: Vec::new(),
            drawing: Drawing::default(),
            ids: FxHashMap::default(),
            made: FxHashMap::default(),
            pending: Pending::default(),
        }
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        match self.diagnostics.len().cmp(&limits::DIAGNOSTICS) {
            Ordering::Less => self.diagnostics.push(diagnostic),
            Ordering::Equal => {
                let message = format!("the diagram has more than {} faults", limits::DIAGNOSTICS);
                let first = &self.diagnostics[0];
                let problem = Diagnostic::new(Code::TooLarge, first.span, message);
                self.diagnostics.push(problem.with_help(format!("the first is here: {}", first.message)));
            }
            Ordering::Greater => {}
        }
    }

    pub(super) fn find(&self, id: &str) -> Option<NodeId> {
        self.ids.get(id).copied()
    }

    /// The node that the author calls `id`. A new one is labelled with its id and gets `kind` and `parent`.
    pub(super) fn mention(&mut self, id: Piece<'_>, kind: NodeKind, parent: Option<NodeId>) -> NodeId {
        let node = self.find(id.text).unwrap_or_else(|| {
            let node = self.model.add_node(Node::new(id.text.into(), id.text.into(), kind, parent, id.span));
            self.ids.insert(id.text.into(), node);
            node
        });
        self.model.node_mut(node).mentions.push(id.span);
        node
    }

    /// A node that has no id in the source. It gets one such as `action#3`, which no notation can spell.
    pub(super) fn unnamed(
        &mut self,
        kind: NodeKind,
        label: String,
        parent: Option<NodeId>,
        span: Span,
    ) -> NodeId {
        let count = self.made.entry(kind).or_default();
        *count += 1;
        self.model.add_node(Node::new(format!("{}#{count}", kind.name()), label, kind, parent, span))
    }

    /// Gives an unnamed node the id that its notation makes for it, unless the author has used that id.
    pub(super) fn give_id(&mut self, node: NodeId, id: String) {
        if self.find(&id).is_none() {
            self.model.node_mut(node).id.clone_from(&id);
            self.ids.insert(id, node);
        }
    }

    /// Moves a node. A move into the node's own inside is refused, and gives `false`.
    pub(super) fn reparent(&mut self, node: NodeId, parent: Option<NodeId>) -> bool {
        let is_inside = |parent| parent == node || self.model.ancestors(parent).any(|above| above == node);
        if parent.is_some_and(is_inside) {
            return false;
        }
        if let Some(old) = std::mem::replace(&mut self.model.node_mut(node).parent, parent) {
            self.model.node_mut(old).children.retain(|&child| child != node);
        }
        if let Some(parent) = parent {
            self.model.node_mut(parent).children.push(node);
        }
        true
    }

    pub(super) fn edge(&mut self, edge: Edge) -> Result<EdgeId, TooLarge> {
        self.check_edge_count(self.model.edge_count() + 1, edge.span)?;
        Ok(self.model.add_edge(edge))
    }

    pub(super) fn check_edge_count(&mut self, count: usize, span: Span) -> Result<(), TooLarge> {
        if count > limits::EDGES {
            return Err(self.too_large(span, format!("the diagram has more than {} arrows", limits::EDGES)));
        }
        Ok(())
    }

    /// Call after adding nodes that no arrow may ever reach.
    pub(super) fn check_node_count(&mut self, span: Span) -> Result<(), TooLarge> {
        if self.model.node_count() > limits::NODES {
            return Err(self.too_large(span, format!("the diagram has more than {} nodes", limits::NODES)));
        }
        Ok(())
    }

    /// Call on opening a block, with the number of blocks that are then open.
    pub(super) fn check_depth(&mut self, depth: usize, span: Span) -> Result<(), TooLarge> {
        if depth > limits::NESTING {
            let message = format!("the diagram nests more than {} levels deep", limits::NESTING);
            return Err(self.too_large(span, message));
        }
        Ok(())
    }

    fn too_large(&mut self, span: Span, message: String) -> TooLarge {
        let problem = Diagnostic::new(Code::TooLarge, span, message);
        self.report(problem.with_help("split it into several diagrams"));
        TooLarge
    }

    /// Takes the text of a comment, without its mark. Only an annotation has any effect.
    pub(super) fn comment(&mut self, text: Piece<'_>) {
        self.model.is_annotated |= text.text.trim_start().starts_with('@');
        if let Err(problem) = annotation::read(text.trim(), &mut self.model.directives, &mut self.pending) {
            self.report(*problem);
        }
    }

    /// Call once for each statement that draws something, with the element that annotations above it are about.
    pub(super) fn annotate(&mut self, element: Element, statement: Span) {
        if let Some(notes) = self.take_notes(statement) {
            self.model.notes_mut(element).extend(notes);
        }
    }

    /// As [`Self::annotate`], for a statement whose element is not known yet.
    pub(super) fn take_notes(&mut self, statement: Span) -> Option<Notes> {
        self.pending.take(&mut self.model.directives, statement)
    }

    /// The model, unless a limit cut it short, and everything that was reported.
    pub(super) fn finish(mut self) -> (Option<Model>, Vec<Diagnostic>) {
        self.diagnostics.extend(self.pending.leftover());
        self.model.unread_part =
            self.diagnostics.iter().find(|found| found.code == Code::Unsupported).map(|found| found.span);
        let too_deep =
            self.model.nodes().find(|&(id, _)| self.model.ancestors(id).nth(limits::NESTING).is_some());
        if let Some(span) = too_deep.map(|(_, node)| node.span) {
            let _reported = self.check_depth(usize::MAX, span);
        }
        let is_sketch = self.model.rules == Rules::Drawn && !self.model.scripted && !self.model.is_mealy;
        let is_whole = self.diagnostics.iter().all(|found| found.code != Code::TooLarge);
        if self.model.kind == ModelKind::StateChart && is_sketch && is_whole {
            let drawing = std::mem::take(&mut self.drawing);
            let _reported = chart::interpret(&mut self, drawing);
        }
        make_edge_ids_differ(&mut self.model);
        match self.diagnostics.iter().position(|diagnostic| diagnostic.code == Code::TooLarge) {
            Some(first) => (None, vec![self.diagnostics.swap_remove(first)]),
            None => (Some(self.model), self.diagnostics),
        }
    }
}

/// One drawn arrow may be several edges, and an id of the file may be the same as a made one, such as `e2`. The first
/// edge with an id keeps it, and the others get their number after it.
fn make_edge_ids_differ(model: &mut Model) {
    let mut taken = FxHashSet::default();
    let repeats: Vec<EdgeId> = (model.edges())
        .filter(|(_, edge)| edge.details().id.as_deref().is_some_and(|id| !taken.insert(id)))
        .map(|(id, _)| id)
        .collect();
    let made = model
        .edges()
        .take_while(|_| !taken.is_empty())
        .filter(|(id, edge)| edge.details().id.is_none() && taken.contains(id.to_string().as_str()));
    for edge in made.map(|(id, _)| id).chain(repeats).collect::<Vec<_>>() {
        model.edge_mut(edge).details_mut().id =
            Some(format!("{}#{}", model.edge_id(edge), edge.index() + 1).into());
    }
}
