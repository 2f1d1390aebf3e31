//! From the outline of a graph to a state chart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{self, Pair, Style};
use super::graph::{Drawn, Item, ROOT};
use super::label;
use super::lexer::Comment;
use super::outline::{Arrow, End, Outline};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{
    Action, Direction, Edge, EdgeId, Element, ModelKind, NodeId, NodeKind, Notes, one_line,
};
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::read::chart::Position;
use crate::internal::source::{Piece, Text};

pub(super) fn build(outline: &Outline<'_, '_>) -> Builder {
    let graph = outline.graph;
    let mut builder = Builder::new(ModelKind::StateChart, graph.span);
    graph.diagnostics.iter().for_each(|problem| builder.report(problem.clone()));
    // Tools call every graph `g`, or give it the path of their input.
    let name = graph.name_of(ROOT);
    if !name.eq_ignore_ascii_case("g") && !name.contains(['/', '\\', '.']) {
        builder.model.name = one_line(&name);
    }
    builder.model.title = label::of_subgraph(graph, ROOT).map(|title| title.text);
    if let Some(code) = graph.subgraphs[ROOT].attributes.get("rankdir") {
        builder.model.appearance.direction = Direction::from_code(&code.value());
    }
    builder.model.annotation_site = graph.second_line.map(|span| (span, "//"));
    let notes = read_annotations(outline, &mut builder);

    // Guards and effects on declared names must not be taken for plain text.
    let has_declarations = !builder.model.directives.declarations.is_empty();
    let style = Style::of(outline).filter(|_| !has_declarations);
    builder.model.is_mealy = style.is_some();
    if style.is_none()
        && let Some(problem) = automaton::near_miss(outline)
    {
        builder.report(problem);
    }
    let (made, markers, edges) = (FxHashMap::default(), FxHashMap::default(), vec![0..0; graph.edges.len()]);
    let mut chart = Chart { outline, builder, style, made, markers, edges };
    chart.add_nodes();
    chart.add_drawn_notes();
    if chart.add_arrows().is_ok() {
        notes.into_iter().for_each(|(drawn, notes)| chart.annotate(drawn, &notes));
    }
    chart.builder
}

/// Reads the annotations about the model, and gives those about its parts with what each is about.
fn read_annotations<'g>(outline: &Outline<'g, '_>, builder: &mut Builder) -> Vec<(&'g Drawn, Notes)> {
    let mut found = Vec::new();
    for item in &outline.graph.items {
        match item {
            Item::Comment(Comment { text, follows_code: true }) if text.text.starts_with('@') => {
                let problem =
                    Diagnostic::new(Code::LostText, text.span, "an annotation after code has no effect");
                builder.report(problem.with_help("give it a line of its own, above what it is about"));
            }
            Item::Comment(comment) => builder.comment(comment.text),
            Item::Statement(_, Drawn::Subgraph(subgraph)) if !outline.graph.is_cluster(*subgraph) => {}
            Item::Statement(span, drawn) => {
                found.extend(builder.take_notes(*span).map(|notes| (drawn, notes)))
            }
        }
    }
    found
}

struct Chart<'o, 'g, 'a> {
    outline: &'o Outline<'g, 'a>,
    builder: Builder,
    style: Option<Style>,
    made: FxHashMap<End, NodeId>,
    /// The one start marker of each composite state, and of the chart.
    markers: FxHashMap<Option<NodeId>, NodeId>,
    /// By edge of the graph: the ids of its arrows.
    edges: Vec<std::ops::Range<u32>>,
}

impl Chart<'_, '_, '_> {
    fn add_nodes(&mut self) {
        let outline = self.outline;
        let lifted = self.start_from_cluster();
        for (node, drawn) in outline.graph.nodes.values().enumerate() {
            let Some(kind) = outline.kinds[node] else { continue };
            let parent =
                outline.homes[node].filter(|_| lifted != Some(node)).map(|cluster| self.cluster(cluster));
            let span = drawn.declaration.unwrap_or(drawn.mentions[0]);
            let id = if kind == NodeKind::Initial {
                *self
                    .markers
                    .entry(parent)
                    .or_insert_with(|| self.builder.unnamed(kind, String::new(), parent, span))
            } else {
                let name = Piece { text: outline.graph.id(node), span: drawn.mentions[0] };
                let id = self.builder.mention(name, kind, parent);
                let made = self.builder.model.node_mut(id);
                (made.mentions, made.span) = (drawn.mentions.clone(), span);
                made.label.clear();
                if kind == NodeKind::State {
                    self.describe(id, &outline.fields[node], automaton::moore_state(outline, node));
                }
                let is_double = drawn.attributes.is_one_of("shape", &["doublecircle"]);
                if is_double || drawn.attributes.is_one_of("peripheries", &["2"]) {
                    self.builder.model.directives.ends.push(name.to_text());
                }
                id
            };
            self.made.insert(End::Node(node), id);
        }
    }

    /// A node with the shape of a note is about the state that an edge ties it to.
    fn add_drawn_notes(&mut self) {
        let (graph, fields) = (self.outline.graph, &self.outline.fields);
        let is_note = |node: usize| graph.nodes[node].attributes.is_one_of("shape", &["note"]);
        let ties =
            graph.edges.iter().flat_map(|edge| [(edge.ends[0], edge.ends[1]), (edge.ends[1], edge.ends[0])]);
        let ties: FxHashMap<usize, usize> = ties.filter(|&(node, _)| is_note(node)).collect();
        for node in (0..graph.nodes.len()).filter(|&node| is_note(node)) {
            let about = ties.get(&node).and_then(|&other| self.made.get(&End::Node(other)));
            let text = fields[node].iter().flat_map(|field| [&field.text, "\n"]).collect();
            self.builder.model.appearance.add_note(text, about.copied().map(Element::Node));
        }
    }

    /// The marker that starts the chart although it is drawn in a cluster: there is none outside, and no arrow
    /// needs it to enter that cluster.
    fn start_from_cluster(&self) -> Option<usize> {
        let outline = self.outline;
        let markers = || (0..outline.kinds.len()).filter(|&node| outline.is_marker(End::Node(node)));
        let entered: FxHashSet<End> = outline.arrows.iter().map(|arrow| arrow.to).collect();
        let is_free =
            |&node: &usize| outline.homes[node].is_some_and(|home| !entered.contains(&End::Cluster(home)));
        markers().all(|node| outline.homes[node].is_some()).then(|| markers().find(is_free))?
    }

    fn cluster(&mut self, cluster: usize) -> NodeId {
        if let Some(&id) = self.made.get(&End::Cluster(cluster)) {
            return id;
        }
        let graph = self.outline.graph;
        let (subgraph, name) = (&graph.subgraphs[cluster], graph.name_of(cluster));
        let parent = self.outline.outer[cluster].map(|outer| self.cluster(outer));
        let id = match subgraph
            .name
            .filter(|_| !graph.nodes.contains_key(&name) && self.builder.find(&name).is_none())
        {
            Some(token) => self.builder.mention(token.text(name.clone()).piece(), NodeKind::State, parent),
            None => self.builder.unnamed(NodeKind::State, name.clone(), parent, subgraph.header),
        };
        self.builder.model.node_mut(id).span = subgraph.header;
        let bare = name.strip_prefix("cluster_").filter(|bare| !bare.is_empty()).unwrap_or(&name);
        let words = label::of_subgraph(graph, cluster).unwrap_or_else(|| Text::new(bare, subgraph.header));
        self.describe(id, &[words], None);
        self.made.insert(End::Cluster(cluster), id);
        id
    }

    /// Gives a state its name, and the output or the behaviour that its label has.
    fn describe(&mut self, id: NodeId, fields: &[Text], as_moore_state: Option<Pair<'_>>) {
        let Some((name, body)) = fields.split_first() else { return };
        let node = self.builder.model.node_mut(id);
        let statement = node.span;
        node.label.clone_from(&name.text);
        match (self.style, as_moore_state) {
            (Some(Style::Moore), Some((name, output))) => {
                node.label = name.text.to_owned();
                node.description
                    .extend((!output.text.is_empty()).then(|| format!("entry / {}", output.text)));
                node.behaviour_mut().entry.extend(effect(output));
            }
            (Some(_), _) => node.description.extend(body.iter().map(|field| one_line(&field.text))),
            (None, _) => {
                if name.text.contains('\n') {
                    self.builder.add_state_text(id, name.clone(), statement, Position::Title);
                }
                body.iter().for_each(|field| {
                    self.builder.add_state_text(id, field.clone(), statement, Position::Body)
                });
            }
        }
    }

    fn add_arrows(&mut self) -> Result<(), TooLarge> {
        let outline = self.outline;
        let all_labels = outline.arrows.iter().map(|arrow| arrow.label.text.as_str()).collect();
        for arrow in &outline.arrows {
            let first = self.builder.model.edge_count() as u32;
            for edge in self.edges_of(arrow, &all_labels) {
                let back = arrow.is_two_headed.then(|| edge.clone()).filter(|edge| edge.from != edge.to);
                let id = self.builder.edge(edge)?;
                if let Some(edge) = back {
                    self.builder.edge(Edge { from: edge.to, to: edge.from, reverse_of: Some(id), ..edge })?;
                }
            }
            self.edges[arrow.edge] = first..self.builder.model.edge_count() as u32;
        }
        Ok(())
    }

    fn edges_of(&mut self, arrow: &Arrow, all_labels: &FxHashSet<&str>) -> Vec<Edge> {
        let [from, to] = [arrow.from, arrow.to].map(|end| match end {
            End::Cluster(cluster) => self.cluster(cluster),
            End::Node(_) => self.made[&end],
        });
        let plain = Edge::new(from, to, self.outline.graph.edges[arrow.edge].statement);
        let Some(style) = self.style else {
            let whole = arrow.label.piece();
            let labels = automaton::symbols(whole, all_labels).unwrap_or_else(|| vec![whole]);
            return labels
                .into_iter()
                .map(|label| Edge { label: label.to_text(), ..plain.clone() })
                .collect();
        };
        // Words on the arrow of a start marker are a caption, since a machine has no step before its first state.
        let Some(pairs) = style.pairs(arrow).filter(|_| !self.outline.is_marker(arrow.from)) else {
            return vec![plain];
        };
        let is_single = pairs.len() == 1 && style != Style::Stacked;
        let transition = |(input, output): Pair<'_>| {
            let event = Text::new(one_line(input.text), input.span);
            let words = if output.text.is_empty() {
                event.text.clone()
            } else {
                format!("{} / {}", event.text, output.text)
            };
            let label = if is_single { arrow.label.clone() } else { Text::new(words, arrow.label.span) };
            let mut edge = Edge { label, event: Some(event), ..plain.clone() };
            edge.details_mut().actions = Vec::from_iter(effect(output));
            edge
        };
        pairs.into_iter().map(transition).collect()
    }

    fn annotate(&mut self, drawn: &Drawn, notes: &Notes) {
        let node = |end: End| self.made.get(&end).copied().map(Element::Node);
        let elements: Vec<Element> = match drawn {
            Drawn::Nodes(nodes) => nodes.iter().filter_map(|&at| node(End::Node(at))).collect(),
            Drawn::Subgraph(subgraph) => Vec::from_iter(node(End::Cluster(*subgraph))),
            Drawn::Edges(edges) => {
                self.edges[edges.clone()].iter().cloned().flatten().map(EdgeId).map(Element::Edge).collect()
            }
        };
        elements.into_iter().for_each(|element| self.builder.model.notes_mut(element).extend(notes.clone()));
    }
}

fn effect(output: Piece<'_>) -> Option<Action> {
    (!output.text.is_empty()).then(|| Action::Effect(output.to_text()))
}
