//! Makes one state chart of graphs that shared states link.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::graph::{Arrow, Graph, Item, Start};
use super::variables::Names;
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{Action, Edge, Element, ModelKind, NodeId, NodeKind, Origin, one_line};
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::source::{Piece, Span, Text};

/// The first of `graphs` must be of the file that is being read.
pub(super) fn build(graphs: Vec<&Graph>, global_setups: &[&Text]) -> Builder {
    let mut builder = Builder::new(ModelKind::StateChart, graphs[0].span);
    let start = start(&graphs);
    builder.model.name = graphs[start.map_or(0, |(graph, _)| graph)].name.clone();
    builder.model.scripted = true;
    if start.is_none() {
        let message =
            "the model has no open start, so tests begin at the vertex that reaches the most others";
        let problem = Diagnostic::new(Code::UnreachableNode, graphs[0].span.at_start(), message);
        builder
            .report(problem.with_help("GraphWalker needs a start element, or in yEd an edge from `Start`"));
    }
    builder.diagnostics.extend(copies(&graphs));
    let names = Names::new(&graphs);
    names.declare(&graphs, global_setups, &mut builder);
    let mut chart = Chart { builder, graphs, names, start, states: Vec::new() };
    chart.add_states();
    let _reported = chart.add_arrows().and_then(|()| chart.add_jumps());
    chart.builder
}

/// A model of one name in two files is most likely an old copy that lies in the folder.
fn copies(graphs: &[&Graph]) -> impl Iterator<Item = Diagnostic> {
    let mut first_named = FxHashMap::default();
    graphs.iter().filter_map(move |graph| {
        let first = *first_named.entry(&graph.name).or_insert(graph.span);
        (first.file() != graph.span.file()).then(|| {
            let message = format!("two linked files hold a model `{}`, and both are tested", graph.name);
            Diagnostic::new(Code::Nondeterministic, graph.span.at_start(), message)
                .with_related(first.at_start(), "the other one")
                .with_help("if one is an old copy, move it out of the folder")
        })
    })
}

/// The start of the first graph that has one, or else the first arrow that comes from nowhere.
fn start(graphs: &[&Graph]) -> Option<(usize, Start)> {
    let sourceless =
        |graph: &Graph| graph.arrows.iter().position(|a| a.source.is_none() && !a.item.is_blocked);
    let all = || graphs.iter().enumerate();
    all()
        .find_map(|(at, graph)| Some((at, graph.start?)))
        .or_else(|| all().find_map(|(at, graph)| Some((at, Start::Arrow(sourceless(graph)?)))))
}

struct Chart<'a> {
    builder: Builder,
    graphs: Vec<&'a Graph>,
    names: Names,
    start: Option<(usize, Start)>,
    /// For each graph, its states by the ids of their vertices. A blocked vertex has none.
    states: Vec<FxHashMap<&'a str, Option<NodeId>>>,
}

impl<'a> Chart<'a> {
    fn add_states(&mut self) {
        let ids =
            |graph: &&'a Graph| graph.vertices.iter().map(|vertex| vertex.item.id.text.as_str()).unique();
        let uses = self.graphs.iter().flat_map(ids).counts();
        for (at, graph) in self.graphs.clone().into_iter().enumerate() {
            let mut states = FxHashMap::default();
            for item in graph.vertices.iter().map(|vertex| &vertex.item) {
                let id = item.id.text.as_str();
                if id.is_empty() {
                    self.builder.report(Diagnostic::new(Code::Syntax, item.span, "this vertex has no id"));
                } else if states.contains_key(id) {
                    let message = format!("another vertex of this model has the id `{id}`");
                    self.builder.report(Diagnostic::new(Code::Syntax, item.id.span, message));
                } else {
                    states.insert(id, (!item.is_blocked).then(|| self.add_state(item, at, uses[id] > 1)));
                }
            }
            self.states.push(states);
        }
    }

    fn add_state(&mut self, item: &Item, graph: usize, clashes: bool) -> NodeId {
        let mut id = item.id.text.clone();
        while (clashes && id == item.id.text) || self.builder.find(&id).is_some() {
            id = format!("{}.{id}", self.names.prefixes[graph]);
        }
        let state = self.builder.mention(Piece { text: &id, span: item.id.span }, NodeKind::State, None);
        let (actions, origin) = (self.actions(item, graph), self.origin(item, graph));
        let node = self.builder.model.node_mut(state);
        node.label = item.name.as_ref().map_or(id, |name| name.text.clone());
        (node.span, node.origin) = (item.span, origin);
        // The editor makes up the ids, and they hold within one graph only, so they are not offered for renaming.
        node.mentions.clear();
        if !actions.is_empty() {
            node.behaviour_mut().entry = actions;
        }
        self.add_requirements(Element::Node(state), item);
        state
    }

    fn actions(&self, item: &Item, graph: usize) -> Vec<Action> {
        item.actions.iter().map(|script| Action::Effect(self.names.qualify(script, graph))).collect()
    }

    fn origin(&self, item: &Item, graph: usize) -> Option<Box<Origin>> {
        let (model, id) = (self.graphs[graph].name.clone(), item.id.text.clone());
        Some(Box::new(Origin { model, id, is_named: item.name.is_some() }))
    }

    fn add_requirements(&mut self, element: Element, item: &Item) {
        if !item.requirements.is_empty() {
            self.builder.model.notes_mut(element).requirements.clone_from(&item.requirements);
        }
    }

    fn state(&self, graph: usize, id: &Text) -> Option<NodeId> {
        self.states[graph].get(id.text.as_str()).copied().flatten()
    }

    fn initial(&mut self, span: Span) -> NodeId {
        self.builder.unnamed(NodeKind::Initial, String::new(), None, span)
    }

    fn add_arrows(&mut self) -> Result<(), TooLarge> {
        if let Some((graph, start)) = self.start {
            self.add_start(graph, start)?;
        }
        for (graph, arrows) in self.graphs.clone().into_iter().map(|graph| &graph.arrows).enumerate() {
            for (at, arrow) in arrows.iter().enumerate().filter(|(_, arrow)| !arrow.item.is_blocked) {
                let is_start = self.start == Some((graph, Start::Arrow(at)));
                if let Some(problem) = self.loose_end(arrow, graph, is_start) {
                    self.builder.report(problem);
                }
                let [from, to] = [&arrow.source, &arrow.target].map(|id| self.state(graph, id.as_ref()?));
                if let Some((from, to)) = from.zip(to) {
                    let guard = arrow.guard.as_ref().map(|guard| self.names.qualify(guard, graph));
                    let edge = Edge { guard, jump: is_start, ..Edge::new(from, to, arrow.item.span) };
                    self.add_arrow(edge, &arrow.item, graph)?;
                }
            }
        }
        Ok(())
    }

    /// GraphWalker ignores the source and the guard of a start edge.
    fn add_start(&mut self, graph: usize, start: Start) -> Result<(), TooLarge> {
        let whole: &'a Graph = self.graphs[graph];
        let (item, target) = match start {
            Start::Vertex(at) => (&whole.vertices[at].item, Some(&whole.vertices[at].item.id)),
            Start::Arrow(at) => (&whole.arrows[at].item, whole.arrows[at].target.as_ref()),
        };
        let Some(to) = target.and_then(|id| self.state(graph, id)).filter(|_| !item.is_blocked) else {
            let message = "the walk cannot start here, because this is blocked or leads to no open vertex";
            self.builder.report(Diagnostic::new(Code::UnreachableNode, item.span, message));
            return Ok(());
        };
        let edge = Edge::new(self.initial(item.span), to, item.span);
        match start {
            Start::Vertex(_) => self.builder.edge(edge).map(drop),
            Start::Arrow(_) => self.add_arrow(edge, item, graph),
        }
    }

    fn loose_end(&self, arrow: &Arrow, graph: usize, is_start: bool) -> Option<Diagnostic> {
        let mut ends = arrow.target.iter().chain(arrow.source.iter().filter(|_| !is_start));
        if let Some(id) = ends.find(|id| !self.states[graph].contains_key(id.text.as_str())) {
            let message = format!("this edge is left out: no vertex of its model has the id `{}`", id.text);
            Some(Diagnostic::new(Code::UnknownName, id.span, message))
        } else if arrow.target.is_none() {
            Some(Diagnostic::new(Code::Syntax, arrow.item.span, "this edge has no target"))
        } else if arrow.source.is_none() && !is_start {
            let message =
                "no test can take this edge: it comes from no vertex, and the walk starts elsewhere";
            Some(Diagnostic::new(Code::UncoveredTransition, arrow.item.span, message))
        } else {
            None
        }
    }

    fn add_arrow(&mut self, mut edge: Edge, item: &Item, graph: usize) -> Result<(), TooLarge> {
        let mut scripts = item.actions.iter().map(|script| script.text.trim_end_matches(';'));
        let parts = [
            item.name.as_ref().map(|name| name.text.clone()),
            edge.guard.as_ref().map(|guard| format!("[{}]", guard.text)),
            (!item.actions.is_empty()).then(|| format!("/ {}", scripts.join("; "))),
        ];
        edge.label.text = one_line(&parts.into_iter().flatten().join(" "));
        edge.event = item.name.as_ref().map(|name| Text::new(one_line(&name.text), name.span));
        let details = edge.details_mut();
        (details.actions, details.origin) = (self.actions(item, graph), self.origin(item, graph));
        let id = self.builder.edge(edge)?;
        self.add_requirements(Element::Edge(id), item);
        Ok(())
    }

    /// From each shared vertex to those of its name in the other graphs.
    fn add_jumps(&mut self) -> Result<(), TooLarge> {
        let mut by_name: BTreeMap<&str, Vec<(usize, NodeId, Span)>> = BTreeMap::new();
        for (at, graph) in self.graphs.iter().enumerate() {
            for (name, vertex) in graph.shared() {
                let state = self.state(at, &graph.vertices[vertex].item.id);
                by_name.entry(&name.text).or_default().extend(state.map(|state| (at, state, name.span)));
            }
        }
        for places in by_name.values() {
            let by_graph: Vec<_> = places.chunk_by(|a, b| a.0 == b.0).collect();
            for &(graph, from, span) in places {
                for &(other, to, _) in by_graph.iter().filter(|chunk| chunk[0].0 != graph).copied().flatten()
                {
                    let name = Text::new(format!("jump to {}", self.graphs[other].name), span);
                    let edge = Edge::new(from, to, span);
                    self.builder.edge(Edge { label: name.clone(), event: Some(name), jump: true, ..edge })?;
                }
            }
        }
        Ok(())
    }
}
