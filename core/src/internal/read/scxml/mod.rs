//! SCXML state charts.

mod content;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use roxmltree::Node as Xml;
use rustc_hash::FxHashMap;

use super::builder::{Builder, TooLarge};
use super::{Reading, xml};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{
    Declaration, Edge, Element, ModelKind, NodeId, NodeKind, Reach, Role, Rules, one_line,
};
use crate::internal::source::{Piece, Span, Text};
use crate::internal::spelling;

/// Past this many diagnostics, misspelt names get no suggestion, each of which costs a pass over the states.
const SUGGESTIONS: usize = 100;

pub(super) fn recognises(text: &str) -> bool {
    xml::root_name(text) == Some("scxml")
}

pub(super) fn read(reading: &mut Reading<'_>, file: Piece<'_>) {
    if xml::root_name(file.text).is_some_and(|root| root != "scxml") {
        return;
    }
    let file = file.trim();
    let document = match xml::parse(file) {
        Ok(document) => document,
        Err(problem) => return reading.diagnostics.push(*problem),
    };
    let root = document.root_element();
    let mut builder = Builder::new(ModelKind::StateChart, file.span);
    builder.model.rules = Rules::Executable;
    builder.model.name = root.attribute("name").map(one_line).unwrap_or_default();
    let mut chart =
        Chart { builder, file, root, nodes: FxHashMap::default(), initials: FxHashMap::default() };
    let _reported = chart.read();
    reading.finish_unless_empty(chart.builder, xml::start_tag(file, root));
}

struct Chart<'a> {
    builder: Builder,
    file: Piece<'a>,
    root: Xml<'a, 'a>,
    /// The node of each state element.
    nodes: FxHashMap<roxmltree::NodeId, NodeId>,
    /// The start marker inside the root and each compound state.
    initials: FxHashMap<roxmltree::NodeId, NodeId>,
}

impl<'a> Chart<'a> {
    fn read(&mut self) -> Result<(), TooLarge> {
        self.declare_children(self.root, None)?;
        let document = self.root.document().root();
        for part in document.children() {
            if part == self.root { self.fill(part)? } else { self.comment(part) }
        }
        self.note_names();
        self.builder.model.graph.nodes_mut().iter_mut().for_each(|node| node.mentions.sort_unstable());
        Ok(())
    }

    /// The name of an SCXML element. Elements of other namespaces, such as an editor's, have none.
    fn name(&self, element: Xml<'a, 'a>) -> Option<&'a str> {
        let name = element.tag_name();
        (element.is_element() && name.namespace() == self.root.tag_name().namespace()).then(|| name.name())
    }

    fn kind(&self, element: Xml<'a, 'a>) -> Option<NodeKind> {
        Some(match self.name(element)? {
            "state" => NodeKind::State,
            "parallel" => NodeKind::Parallel,
            "final" => NodeKind::Final,
            "history" if element.attribute("type") == Some("deep") => NodeKind::DeepHistory,
            "history" => NodeKind::History,
            _ => return None,
        })
    }

    fn child(&self, element: Xml<'a, 'a>, name: &str) -> Option<Xml<'a, 'a>> {
        element.children().find(|&child| self.name(child) == Some(name))
    }

    fn first_substate(&self, element: Xml<'a, 'a>) -> Option<Xml<'a, 'a>> {
        element.children().find(|&child| self.kind(child).is_some_and(|kind| !kind.is_history()))
    }

    fn attribute(&self, element: Xml<'_, '_>, name: &str) -> Option<Text> {
        xml::attribute(self.file, element, name)
    }

    fn tag(&self, element: Xml<'_, '_>) -> Span {
        xml::start_tag(self.file, element)
    }

    /// Makes the nodes first, because an arrow may name a state that comes later.
    fn declare_children(&mut self, element: Xml<'a, 'a>, parent: Option<NodeId>) -> Result<(), TooLarge> {
        if self.name(element) != Some("parallel") && self.first_substate(element).is_some() {
            let span = self.tag(self.child(element, "initial").unwrap_or(element));
            self.initials
                .insert(element.id(), self.builder.unnamed(NodeKind::Initial, String::new(), parent, span));
        }
        for child in element.children() {
            let Some(kind) = self.kind(child) else { continue };
            let span = self.tag(child);
            let id = self.attribute(child, "id").filter(|id| self.is_unused(id));
            let node = match id {
                Some(id) => self.builder.mention(id.piece(), kind, parent),
                None => self.builder.unnamed(kind, String::new(), parent, span),
            };
            self.builder.model.node_mut(node).span = span;
            self.builder.check_node_count(span)?;
            self.nodes.insert(child.id(), node);
            if matches!(kind, NodeKind::State | NodeKind::Parallel) {
                self.declare_children(child, Some(node))?;
            }
        }
        Ok(())
    }

    fn is_unused(&mut self, id: &Text) -> bool {
        let Some(first) = self.builder.find(&id.text) else { return true };
        let problem = Diagnostic::new(Code::Syntax, id.span, format!("two states have the id `{}`", id.text))
            .with_related(self.builder.model.node(first).span, "the first of them");
        self.builder.report(problem.with_help("give each state an id of its own"));
        false
    }

    /// Reads what the root or a state holds, in document order.
    fn fill(&mut self, element: Xml<'a, 'a>) -> Result<(), TooLarge> {
        let node = self.nodes.get(&element.id()).copied();
        if let Some(node) = node {
            self.builder.annotate(Element::Node(node), self.tag(element));
        }
        let initial = self.initials.get(&element.id()).copied();
        let mut drawn_start =
            self.child(element, "initial").and_then(|initial| self.child(initial, "transition"));
        if let (Some(initial), None) = (initial, drawn_start) {
            self.implied_start(element, initial)?;
        }
        for child in element.children() {
            match (self.name(child), node, initial) {
                (None, ..) => self.comment(child),
                _ if self.nodes.contains_key(&child.id()) => self.fill(child)?,
                (Some("initial"), _, Some(initial)) => {
                    child.children().for_each(|part| self.comment(part));
                    drawn_start.take().map_or(Ok(()), |start| self.transition(start, initial))?;
                }
                (Some("transition"), Some(node), _) => self.transition(child, node)?,
                (Some("onentry"), Some(node), _) => {
                    let actions = self.actions(child);
                    self.builder.model.node_mut(node).behaviour_mut().entry.extend(actions);
                }
                (Some("onexit"), Some(node), _) => {
                    let actions = self.actions(child);
                    self.builder.model.node_mut(node).behaviour_mut().exit.extend(actions);
                }
                (Some("datamodel"), ..) => child.children().for_each(|data| self.data(data, node.is_some())),
                _ => self.not_read(child),
            }
        }
        Ok(())
    }

    fn comment(&mut self, part: Xml<'_, '_>) {
        let whole = self.file.slice(part.range());
        if let Some(text) = whole.text.strip_prefix("<!--").and_then(|text| text.strip_suffix("-->")) {
            whole.of(text).lines().for_each(|line| self.builder.comment(line));
        }
    }

    /// The arrow to the states that the `initial` attribute names, or else to the first substate.
    fn implied_start(&mut self, element: Xml<'a, 'a>, initial: NodeId) -> Result<(), TooLarge> {
        let named = self.attribute(element, "initial");
        let mut targets = named.as_ref().map(|ids| self.targets(ids)).unwrap_or_default();
        if targets.is_empty() {
            targets.extend(self.first_substate(element).and_then(|first| self.nodes.get(&first.id())));
        }
        if let Some((&to, more)) = targets.split_first() {
            let span = named.map_or(self.tag(element), |ids| ids.span);
            self.builder.edge(Edge { also_to: more.to_vec(), ..Edge::new(initial, to, span) })?;
        }
        Ok(())
    }

    fn transition(&mut self, element: Xml<'a, 'a>, from: NodeId) -> Result<(), TooLarge> {
        let span = self.tag(element);
        let mut edge = Edge::new(from, from, span);
        match self.attribute(element, "target") {
            None => edge.reach = Reach::Targetless,
            Some(ids) => {
                let targets = self.targets(&ids);
                let Some((&to, more)) = targets.split_first() else { return Ok(()) };
                (edge.to, edge.also_to) = (to, more.to_vec());
                if element.attribute("type") == Some("internal") {
                    edge.reach = Reach::Internal;
                }
            }
        }
        edge.event =
            self.attribute(element, "event").map(|event| Text::new(one_line(&event.text), event.span));
        edge.guard = self.attribute(element, "cond");
        let event = edge.event.iter().map(|event| event.text.clone());
        let guard = edge.guard.iter().map(|guard| format!("[{}]", one_line(&guard.text)));
        edge.label.text = event.chain(guard).join(" ");
        let edge = self.builder.edge(edge)?;
        self.builder.annotate(Element::Edge(edge), span);
        self.builder.model.edge_mut(edge).details_mut().actions = self.actions(element);
        Ok(())
    }

    fn targets(&mut self, ids: &Text) -> Vec<NodeId> {
        let mut targets = Vec::new();
        for id in ids.text.split_whitespace().map(|id| ids.piece().of(id)) {
            if self.builder.find(id.text).is_some() {
                targets.push(self.builder.mention(id, NodeKind::State, None));
                continue;
            }
            let known = self.builder.model.nodes().filter(|(_, node)| !node.mentions.is_empty());
            let near = (self.builder.diagnostics.len() < SUGGESTIONS)
                .then(|| spelling::nearest(id.text, known.map(|(_, node)| node.id.as_str())));
            let message = format!("no state has the id `{}`", id.text);
            let problem = Diagnostic::new(Code::Syntax, id.span, message).with_suggestion(near.flatten());
            self.builder.report(problem);
        }
        targets
    }

    fn data(&mut self, element: Xml<'a, 'a>, is_in_state: bool) {
        match self.name(element) {
            None => return self.comment(element),
            Some("data") => {}
            Some(_) => return self.not_read(element),
        }
        let Some(name) = self.required(element, "id") else { return };
        let initial = self.value(element);
        if let Some(source) = self.attribute(element, "src") {
            self.unsupported(source.span, "data is not loaded from `src`", "give the value in `expr`");
        } else if is_in_state && initial.is_some() && self.root.attribute("binding") == Some("late") {
            let message = "late binding is not followed, so this value is set at the start";
            self.unsupported(self.tag(element), message, "assign it in the state's `<onentry>`");
        }
        let declaration = Declaration { role: Role::Variable, name, domain: None, initial };
        self.builder.model.directives.declarations.push(declaration);
    }
}
