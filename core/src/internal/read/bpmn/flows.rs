//! Sequence flows, the gateways that they make, and the arrows into processes and sub-processes.

use itertools::Itertools;
use roxmltree::Node as Xml;

use super::condition::translate;
use super::definitions::{name, reference};
use super::nodes::Instance;
use super::{Part, Reader};
use crate::internal::model::process::{Condition, Connection, Join, Split};
use crate::internal::model::{Edge, Element, Node, NodeId, NodeKind};
use crate::internal::read::builder::TooLarge;
use crate::internal::read::xml;
use crate::internal::source::Text;

impl<'a> Reader<'a> {
    pub(super) fn read_flows(&mut self, instance: &Instance<'a>) -> Result<(), TooLarge> {
        let definitions = self.definitions;
        let mut flows = Vec::new();
        for &flow in &instance.flows {
            match ["sourceRef", "targetRef"].map(|end| instance.nodes.get(reference(flow, end)?)) {
                [Some(&from), Some(&to)] => flows.push((flow, from, to)),
                _ => self
                    .inexact(definitions.span(flow), "this sequence flow has a loose end, and is left out"),
            }
        }
        let expression = |flow: Xml<'a, 'a>| definitions.children(flow, "conditionExpression").next();
        let (leaving, entering) = (flows.iter().counts_by(|it| it.1), flows.iter().counts_by(|it| it.2));
        let has_text = |flow: Xml<'a, 'a>| expression(flow).and_then(|it| definitions.text(it)).is_some();
        let with_conditions = flows.iter().filter(|it| has_text(it.0)).counts_by(|it| it.1);
        for &(flow, from, to) in &flows {
            let (source, span) = (&self.parts[from.index()], definitions.span(flow));
            let default = source.xml.and_then(|source| reference(source, "default"));
            let is_inclusive = source.is("inclusiveGateway") || source.is("complexGateway");
            // A drawing often says nothing but the names of a gateway's branches.
            let is_choice =
                source.is("exclusiveGateway") || is_inclusive && !with_conditions.contains_key(&from);
            let is_alone = leaving[&from] == 1;
            let condition = match () {
                () if source.is("parallelGateway") || source.is("eventBasedGateway") => Condition::Always,
                () if default.is_some() && default == reference(flow, "id") => {
                    if is_alone {
                        Condition::Always
                    } else {
                        Condition::Default
                    }
                }
                () if has_text(flow) || !is_alone && (is_choice || expression(flow).is_some()) => {
                    Condition::Guarded
                }
                () => Condition::Always,
            };
            let mut edge = Edge::new(from, to, span);
            edge.details_mut().id = flow.attribute("id").map(|id| format!("{}{id}", instance.prefix).into());
            if let Some((name, written)) = name(flow).zip(xml::attribute(definitions.file, flow, "name")) {
                edge.label = Text::new(name, written.span);
            }
            edge.guard = match condition {
                Condition::Always => None,
                Condition::Guarded => expression(flow).and_then(|it| definitions.text(it)).map(translate),
                Condition::Default => Some(Text::new("else", span)),
            };
            if let Some(guard) = edge.guard.as_ref().filter(|_| edge.label.text.is_empty()) {
                edge.label = guard.clone();
            }
            let mut connection = Connection::Flow(condition);
            if self.builder.model.node(from).parent != self.builder.model.node(to).parent {
                self.inexact(
                    span,
                    "a sequence flow cannot cross the border of a sub-process, so no test takes it",
                );
                connection = Connection::Unsupported;
            }
            let edge = self.add_edge(edge, connection)?;
            self.annotate(flow, Element::Edge(edge), instance);
        }
        for &node in instance.nodes.values() {
            let count =
                |counts: &std::collections::HashMap<NodeId, usize>| counts.get(&node).copied().unwrap_or(0);
            let (drawn, part) = (self.builder.model.node_mut(node), &self.parts[node.index()]);
            if drawn.kind == NodeKind::Fork && count(&entering) > 1 {
                drawn.kind = NodeKind::Join;
                let join = if part.is("parallelGateway") { Join::Parallel } else { Join::Inclusive };
                self.semantics.nodes[node.index()].join = Some(join);
            } else if self.semantics.nodes[node.index()].split != Split::Each
                && count(&leaving) == 1
                && count(&entering) > 1
            {
                drawn.kind = NodeKind::Merge;
            }
        }
        Ok(())
    }

    /// Adds a start or an end that is not drawn, beside `near`.
    pub(super) fn imply_node(
        &mut self,
        kind: NodeKind,
        parent: Option<NodeId>,
        near: NodeId,
    ) -> Result<NodeId, TooLarge> {
        let near = self.builder.model.node(near);
        let mut node =
            Node::new(format!("{}#{}", near.id, kind.name()), String::new(), kind, parent, near.span);
        (node.called, node.lane) = (near.called, near.lane.clone());
        self.add_node(node, Part::default())
    }

    /// Leads each sub-process to its starts, and gives those of the process.
    pub(super) fn connect_starts(&mut self) -> Result<Vec<NodeId>, TooLarge> {
        let scopes =
            self.nodes().filter(|&node| !self.builder.model.node(node).children.is_empty()).collect_vec();
        for scope in scopes {
            let mut starts =
                self.starts_among(self.builder.model.node(scope).children.clone(), Some(scope))?;
            // A call begins at the plain start events of its process, and a message or a timer at the others.
            let is_plain = |start: &NodeId| self.parts[start.index()].trigger.is_none();
            let prefers_plain = self.parts[scope.index()].is("callActivity") && starts.iter().any(is_plain);
            starts.retain(|start| !prefers_plain || is_plain(start));
            for start in starts {
                self.imply(scope, start, Connection::Entry)?;
            }
        }
        self.starts_among(self.builder.model.roots().collect(), None)
    }

    /// With no start event, all nodes that no flow leads to start at once.
    fn starts_among(&mut self, nodes: Vec<NodeId>, scope: Option<NodeId>) -> Result<Vec<NodeId>, TooLarge> {
        let mut starts =
            nodes.iter().copied().filter(|node| self.parts[node.index()].is("startEvent")).collect_vec();
        let is_source = |node: &NodeId| {
            let part = &self.parts[node.index()];
            let is_triggered = part.says("triggeredByEvent", true) || part.says("isForCompensation", true);
            self.builder.model.incoming(*node).is_empty()
                && !is_triggered
                && !part.is("boundaryEvent")
                && !part.is("startEvent")
        };
        let (instantiating, sources): (Vec<NodeId>, Vec<NodeId>) = nodes
            .iter()
            .copied()
            .filter(is_source)
            .partition(|node| self.parts[node.index()].says("instantiate", true));
        let mut groups = instantiating.into_iter().map(|node| vec![node]).collect_vec();
        if starts.is_empty() && groups.is_empty() {
            groups.push(sources);
        }
        for group in groups {
            let Some(&near) = group.first().or(nodes.first()) else { continue };
            let start = self.imply_node(NodeKind::Initial, scope, near)?;
            for node in group {
                self.imply(start, node, Connection::Flow(Condition::Always))?;
            }
            starts.push(start);
        }
        Ok(starts)
    }
}
