//! BPMN 2.0. Each process of a file becomes an activity, and its pool the title.

mod condition;
mod definitions;
mod diagram;
mod events;
mod flows;
mod nodes;

use roxmltree::Node as Xml;
use rustc_hash::FxHashMap;

use super::builder::{Builder, TooLarge};
use super::{Reading, xml};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::process::{Connection, Process};
use crate::internal::model::{Edge, EdgeId, Element, ModelKind, NodeId};
use crate::internal::source::{Piece, Span};
use definitions::{Definitions, name};
use events::Trigger;

const NAMESPACE: &str = "omg.org/spec/BPMN/";

pub(super) fn recognises(text: &str) -> bool {
    xml::root_name(text) == Some("definitions") && text.contains(NAMESPACE)
}

pub(super) fn read(reading: &mut Reading<'_>, file: Piece<'_>) {
    if xml::root_name(file.text).is_none_or(|root| root != "definitions") {
        return;
    }
    let file = file.trim();
    let document = match xml::parse(file) {
        Ok(document) => document,
        Err(problem) => return reading.diagnostics.push(*problem),
    };
    let definitions = Definitions::new(file, document.root_element());
    let processes: Vec<Xml<'_, '_>> = definitions.children(definitions.root, "process").collect();
    let mut copied = 0;
    for &process in &processes {
        let mut builder = Builder::new(ModelKind::Activity, file.slice(process.range()).span);
        let title = definitions.pool_of(process).and_then(name).or_else(|| name(process));
        if title.is_none() && processes.len() > 1 {
            process.attribute("id").unwrap_or_default().clone_into(&mut builder.model.name);
        }
        builder.model.title = title;
        let (semantics, parts, signals, elements) = Default::default();
        let mut reader =
            Reader { definitions: &definitions, builder, semantics, parts, signals, elements, copied };
        let _reported = reader.read(process);
        copied = reader.copied;
        reader.builder.model.process = Some(reader.semantics);
        reading.finish_unless_empty(reader.builder, definitions.span(process));
    }
    if processes.is_empty() {
        return reading
            .passed_over
            .push((definitions.span(definitions.root), "BPMN file with no process".into()));
    }
    for choreography in definitions.children(definitions.root, "choreography") {
        let span = definitions.span(choreography);
        reading.diagnostics.push(Diagnostic::new(Code::Unsupported, span, "a choreography gives no tests"));
    }
}

/// What is known of a node while its process is read.
#[derive(Clone, Default)]
struct Part<'a> {
    /// `None` for a start or an end that is only implied.
    xml: Option<Xml<'a, 'a>>,
    trigger: Option<Trigger<'a>>,
    /// What a boundary event is attached to.
    host: Option<NodeId>,
}

impl Part<'_> {
    fn is(&self, tag: &str) -> bool {
        self.xml.is_some_and(|xml| xml.tag_name().name() == tag)
    }

    fn says(&self, attribute: &str, value: bool) -> bool {
        let spellings = if value { ["true", "1"] } else { ["false", "0"] };
        self.xml
            .and_then(|xml| xml.attribute(attribute))
            .is_some_and(|found| spellings.contains(&found.trim()))
    }
}

struct Reader<'a> {
    definitions: &'a Definitions<'a>,
    builder: Builder,
    semantics: Process,
    /// By node.
    parts: Vec<Part<'a>>,
    signals: FxHashMap<&'a str, usize>,
    /// The process's own nodes and sequence flows by their ids, without the copies of called processes.
    elements: FxHashMap<&'a str, Element>,
    /// The bytes of called processes that were copied, over all processes of the file.
    copied: usize,
}

impl<'a> Reader<'a> {
    fn read(&mut self, process: Xml<'a, 'a>) -> Result<(), TooLarge> {
        for owner in self.definitions.pool_of(process).into_iter().chain([process]) {
            self.read_documentation(owner);
        }
        let of_start = self.builder.take_notes(self.definitions.span(process));
        self.read_process(process, None, &mut vec![process])?;
        if self.builder.model.node_count() == 0 {
            return Ok(());
        }
        self.connect_links()?;
        let starts = self.connect_starts()?;
        self.connect_catches(&starts)?;
        for &start in starts.iter().filter(|_| of_start.is_some()) {
            let notes = self.builder.model.notes_mut(Element::Node(start));
            notes.extend(of_start.clone().unwrap_or_default());
        }
        self.check_repetition_and_scripts();
        self.read_diagram(process);
        self.builder.diagnostics.sort_by_key(|problem| problem.span);
        self.builder.diagnostics.dedup();
        Ok(())
    }

    /// Takes the annotations in the documentation of an element, and in the text annotations tied to it.
    fn read_documentation(&mut self, element: Xml<'a, 'a>) {
        let definitions = self.definitions;
        let notes = definitions.associated(element).flat_map(|note| definitions.children(note, "text"));
        for text in definitions.children(element, "documentation").chain(notes) {
            definitions
                .text(text)
                .into_iter()
                .flat_map(Piece::lines)
                .for_each(|line| self.builder.comment(line));
        }
    }

    fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.parts.len() as u32).map(NodeId)
    }

    fn add_edge(&mut self, edge: Edge, connection: Connection) -> Result<EdgeId, TooLarge> {
        let id = self.builder.edge(edge)?;
        self.semantics.edges.push(connection);
        Ok(id)
    }

    /// Adds an arrow that is not drawn, and so is no goal.
    fn imply(&mut self, from: NodeId, to: NodeId, connection: Connection) -> Result<EdgeId, TooLarge> {
        let [source, target] = [from, to].map(|node| self.builder.model.node(node));
        let mut edge = Edge { jump: true, ..Edge::new(from, to, target.span) };
        edge.details_mut().id = Some(format!("{}>{}", source.id, target.id).into());
        self.add_edge(edge, connection)
    }

    /// Reports a part that does not run as it would in an engine. No search of the process then proves anything.
    fn inexact(&mut self, span: Span, message: impl Into<String>) {
        self.semantics.is_inexact = true;
        let help = "the rest is tested, and a goal that no test meets is unknown";
        self.builder.report(Diagnostic::new(Code::Unsupported, span, message).with_help(help));
    }
}
