//! A diagram as drawn, in terms that no longer depend on its notation.

mod appearance;
mod element;
mod graph;
mod notes;
pub(crate) mod process;

pub(crate) use appearance::{Appearance, Area, Direction, DrawnNote, Lane};
pub(crate) use element::{Action, Origin, Reach, SharedArrow, one_line};
pub use element::{Edge, Node, NodeKind};
pub(crate) use graph::Graph;
pub use notes::Notes;
pub(crate) use notes::{Assertion, Declaration, Directives, Role};

use crate::internal::source::{Span, Text};

/// A node of one [`Model`]. Ids count up in the order in which the source first names the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

/// An arrow of one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EdgeId(pub(crate) u32);

impl NodeId {
    /// A position below [`Model::node_count`], for tables with a row a node.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl EdgeId {
    /// A position below [`Model::edge_count`], for tables with a row an arrow.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The id that outputs give an arrow: `e1`, `e2` and so on.
impl std::fmt::Display for EdgeId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "e{}", self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Element {
    Node(NodeId),
    Edge(EdgeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelKind {
    Activity,
    StateChart,
}

/// How the arrows of a state chart are to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rules {
    /// A sketch: an unlabelled arrow is a step, conflicting arrows are all explored, and guards may be prose.
    Drawn,
    /// A program: an arrow with no event fires by itself, the first enabled arrow wins, an event is a list of
    /// dotted prefixes, and every guard is an expression.
    Executable,
}

/// One activity diagram or state chart. It does not change once it is read.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) name: String,
    /// The name that it would share with other diagrams of its file. Their order alone tells them apart.
    pub(crate) shared_name: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) kind: ModelKind,
    pub(crate) rules: Rules,
    /// Guards and effects are ECMAScript and never prose, even where the rules are those of a drawing.
    pub(crate) scripted: bool,
    /// A Mealy or Moore machine: inputs and outputs are plain text, and a system shows nothing but its outputs.
    pub(crate) is_mealy: bool,
    /// The first thing in it that was reported as `unsupported`, and so left out.
    pub(crate) unread_part: Option<Span>,
    pub(crate) span: Span,
    pub(crate) graph: Graph,
    pub(crate) directives: Directives,
    pub(crate) appearance: Appearance,
    /// Set for a BPMN process, which is an activity with rules of its own.
    pub(crate) process: Option<process::Process>,
    pub(crate) is_annotated: bool,
    /// Where a new annotation line about the whole model can go, and the mark that starts a comment there.
    pub(crate) annotation_site: Option<(Span, &'static str)>,
}

impl Model {
    /// The name that `--model` and `@calls` use. No two models of a file share one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it may have had this name when its file held other diagrams, or held them in another order.
    pub(crate) fn may_have_been(&self, name: &str) -> bool {
        let is_number = |rest: &str| rest.strip_prefix('-').is_some_and(|it| it.parse::<usize>().is_ok());
        let rest = name.strip_prefix(self.shared_name.as_ref().unwrap_or(&self.name));
        rest.is_some_and(|rest| rest.is_empty() || is_number(rest))
    }

    /// The drawn title, or else the name.
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    pub fn kind(&self) -> ModelKind {
        self.kind
    }

    /// The whole diagram in its file.
    pub fn span(&self) -> Span {
        self.span
    }

    /// What must hold before each test.
    pub fn preconditions(&self) -> &[Text] {
        &self.directives.pre
    }

    /// What must hold after each test.
    pub fn postconditions(&self) -> &[Text] {
        &self.directives.post
    }

    pub fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.graph.edges.len()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.graph.nodes[id.index()]
    }

    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.graph.edges[id.index()]
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + Clone {
        self.graph.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    pub fn edges(&self) -> impl DoubleEndedIterator<Item = (EdgeId, &Edge)> + Clone {
        self.graph.edges.iter().enumerate().map(|(index, edge)| (EdgeId(index as u32), edge))
    }

    /// The arrow as it is drawn: `id` itself, unless that stands for a further trigger of an arrow.
    pub fn drawn_arrow(&self, id: EdgeId) -> EdgeId {
        self.edge(id).details().shared.as_ref().map_or(id, |shared| shared.first)
    }

    /// The id that outputs give an arrow: the file's own, or else its number.
    #[doc(hidden)]
    pub fn edge_id(&self, id: EdgeId) -> String {
        self.edge(id).details().id.as_deref().map_or_else(|| id.to_string(), str::to_owned)
    }

    /// The arrows out of a node, in source order.
    pub fn outgoing(&self, node: NodeId) -> Vec<EdgeId> {
        let mut edges = Vec::from_iter(self.graph.edges_at(node, petgraph::Outgoing));
        edges.sort_unstable_by_key(|&edge| (self.edge(edge).branch, edge));
        edges
    }

    pub(crate) fn has_several_outgoing(&self, node: NodeId) -> bool {
        self.graph.edges_at(node, petgraph::Outgoing).nth(1).is_some()
    }

    /// The arrows into a node, in source order.
    pub(crate) fn incoming(&self, node: NodeId) -> Vec<EdgeId> {
        let mut edges = Vec::from_iter(self.graph.edges_at(node, petgraph::Incoming));
        edges.sort_unstable();
        edges
    }

    /// The nodes that lie in no other.
    pub(crate) fn roots(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.nodes().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id)
    }

    /// The way back along each two-headed arrow.
    pub(crate) fn reverses(&self) -> rustc_hash::FxHashMap<EdgeId, EdgeId> {
        self.edges().filter_map(|(id, edge)| Some((edge.reverse_of?, id))).collect()
    }

    /// The parent of a node, its parent, and so on outwards.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.node(node).parent, |&parent| self.node(parent).parent)
    }

    /// Where an arrow and its ends are written. The copies of an arrow in the callers of its diagram share this.
    pub(crate) fn drawn_at(&self, edge: EdgeId) -> [Span; 3] {
        let edge = self.edge(edge);
        [edge.span, self.node(edge.from).span, self.node(edge.to).span]
    }

    /// The node with this id, or else with this label.
    pub(crate) fn find_node(&self, name: &str) -> Option<NodeId> {
        let by_id = self.nodes().find(|(_, node)| node.id == name);
        by_id.or_else(|| self.nodes().find(|(_, node)| node.label == name)).map(|(id, _)| id)
    }

    pub fn span_of(&self, element: Element) -> Span {
        match element {
            Element::Node(node) => self.node(node).span,
            Element::Edge(edge) => self.edge(edge).span,
        }
    }

    /// Whether any node or arrow is annotated.
    pub(crate) fn has_notes(&self) -> bool {
        self.graph.has_notes
    }

    pub fn notes(&self, element: Element) -> &Notes {
        let notes = match element {
            _ if !self.has_notes() => &None,
            Element::Node(node) => &self.node(node).notes,
            Element::Edge(edge) => &self.edge(edge).details().notes,
        };
        notes.as_deref().unwrap_or(Notes::none())
    }

    /// Each id after a `@req` with its node or arrow, in the order of the source.
    pub(crate) fn requirements(&self) -> Vec<(&Text, Element)> {
        let nodes = self.nodes().map(|(id, _)| Element::Node(id));
        let parts = nodes.chain(self.edges().map(|(id, _)| Element::Edge(id)));
        let mut named: Vec<_> =
            parts.flat_map(|part| self.notes(part).requirements.iter().map(move |id| (id, part))).collect();
        named.sort_by_key(|(id, _)| id.span);
        named
    }

    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.graph.nodes[id.index()]
    }

    pub(crate) fn edge_mut(&mut self, id: EdgeId) -> &mut Edge {
        &mut self.graph.edges[id.index()]
    }

    pub(crate) fn notes_mut(&mut self, element: Element) -> &mut Notes {
        self.graph.has_notes = true;
        match element {
            Element::Node(node) => self.node_mut(node).notes.get_or_insert_default(),
            Element::Edge(edge) => self.edge_mut(edge).details_mut().notes.get_or_insert_default(),
        }
    }

    pub(crate) fn add_node(&mut self, node: Node) -> NodeId {
        let parent = node.parent;
        let id = self.graph.add_node(node);
        if let Some(parent) = parent {
            self.node_mut(parent).children.push(id);
        }
        id
    }

    /// Changes the ends of some arrows. Every arrow keeps its id.
    pub(crate) fn redirect(&mut self, ids: &[EdgeId], change: impl Fn(&mut Edge)) {
        ids.iter().for_each(|&id| change(self.edge_mut(id)));
        self.graph.take_edges().into_iter().for_each(|edge| _ = self.add_edge(edge));
    }

    pub(crate) fn add_edge(&mut self, edge: Edge) -> EdgeId {
        self.graph.add_edge(edge)
    }
}
