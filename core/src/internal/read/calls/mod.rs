//! `@calls`: copies each called diagram into the action that calls it.

mod copy;
mod library;
#[cfg(test)]
mod tests;

use library::Library;

use super::Reading;
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::limits;
use crate::internal::model::{EdgeId, Element, Model, ModelKind, NodeId, NodeKind};
use crate::internal::source::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    /// It is on the chain of calls that is being followed.
    Open,
    /// It now holds about this many bytes of text.
    Done(usize),
    TooLarge,
}

/// What has been copied, over all the models of the file.
#[derive(Default)]
struct Copied {
    nodes: usize,
    edges: usize,
    bytes: usize,
}

struct Expansion<'r, 'a> {
    library: Library<'r, 'a>,
    progress: Vec<Progress>,
    copied: Copied,
}

/// Expands the calls of every model. A model that would pass a limit is dropped, and reported.
pub(super) fn expand(reading: &mut Reading<'_>) {
    let own = reading.models.len();
    let mut expansion =
        Expansion { library: Library::new(reading), progress: Vec::new(), copied: Copied::default() };
    let fits: Vec<_> = (0..own).map(|model| expansion.expand(model, 0) != Progress::TooLarge).collect();
    let mut fits = fits.into_iter();
    reading.models.retain(|_| fits.next() == Some(true));
}

impl Expansion<'_, '_> {
    fn expand(&mut self, model: usize, depth: usize) -> Progress {
        self.progress.resize(self.library.reading.models.len(), Progress::Waiting);
        if self.progress[model] == Progress::Waiting {
            self.progress[model] = Progress::Open;
            if depth > 0 {
                self.library.report_faults_of(model);
            }
            self.progress[model] = self.copy_callees(model, depth).map_or(Progress::TooLarge, Progress::Done);
        }
        self.progress[model]
    }

    fn copy_callees(&mut self, model: usize, depth: usize) -> Option<usize> {
        let mut bytes = self.model(model).span.range().len();
        for (caller, name) in self.calls(model) {
            let Some(callee) = self.library.find_activity(model, &name) else { continue };
            if depth >= limits::NESTING {
                return self.too_large(&name, format!("nest more than {} levels deep", limits::NESTING));
            }
            match self.expand(callee, depth + 1) {
                Progress::Done(size) => bytes += self.copy(model, caller, callee, size, &name)?,
                Progress::TooLarge => return None,
                Progress::Open | Progress::Waiting => {
                    let message =
                        format!("`{}` ends up calling itself, so this call is not followed", name.text);
                    let problem = Diagnostic::new(Code::Unsupported, name.span, message);
                    self.report(problem.with_help("draw the repetition as a loop"));
                }
            }
        }
        Some(bytes)
    }

    /// Gives the bytes of text that the copy adds.
    fn copy(
        &mut self,
        model: usize,
        caller: NodeId,
        callee: usize,
        size: usize,
        name: &Text,
    ) -> Option<usize> {
        let (outer, inner) = (self.model(model), self.model(callee));
        let prefix = outer.node(caller).id.len() + 1;
        let bytes = size + inner.nodes().map(|(_, node)| prefix + node.id.len()).sum::<usize>();
        let copied = Copied {
            nodes: self.copied.nodes + inner.node_count(),
            edges: self.copied.edges + inner.edge_count(),
            bytes: self.copied.bytes + bytes,
        };
        let room = limits::NESTING.saturating_sub(outer.ancestors(caller).count());
        if copied.edges.max(outer.edge_count() + inner.edge_count()) > limits::EDGES {
            return self.too_large(name, format!("add up to more than {} arrows", limits::EDGES));
        } else if copied.nodes > limits::NODES {
            return self.too_large(name, format!("add up to more than {} nodes", limits::NODES));
        } else if copied.bytes > limits::FILE_BYTES {
            return self.too_large(name, format!("add up to more than {} MiB", limits::FILE_BYTES >> 20));
        } else if inner.nodes().any(|(node, _)| inner.ancestors(node).count() >= room) {
            return self.too_large(name, format!("nest more than {} levels deep", limits::NESTING));
        }
        self.copied = copied;
        let [outer, inner] = self.library.reading.models.get_disjoint_mut([model, callee]).ok()?;
        copy::into(outer, caller, inner);
        Some(bytes)
    }

    /// The calling actions of a model, each with the name that it calls.
    fn calls(&mut self, index: usize) -> Vec<(NodeId, Text)> {
        let model = &mut self.library.reading.models[index];
        if !model.has_notes() {
            return Vec::new();
        }
        let on_arrows: Vec<_> =
            model.edges().filter(|(_, edge)| edge.details().notes.is_some()).map(|(id, _)| id).collect();
        let mut problems = Vec::new();
        for edge in on_arrows {
            let Some(name) = model.notes_mut(Element::Edge(edge)).calls.take() else { continue };
            let node = meant_by(model, edge);
            if let Some(other) = model.notes_mut(Element::Node(node)).calls.replace(name) {
                let message = format!("`{}` already calls a diagram", model.node(node).name());
                let problem = Diagnostic::new(Code::Unsupported, other.span, message);
                problems.push(problem.with_help("give each call an action of its own"));
            }
        }
        let mut calls = Vec::new();
        for (id, node) in model.nodes() {
            let Some(name) = &model.notes(Element::Node(id)).calls else { continue };
            if model.process.is_some() {
                let problem =
                    Diagnostic::new(Code::Unsupported, name.span, "a BPMN process cannot use `@calls`");
                problems.push(problem.with_help("draw a call activity"));
            } else if node.kind == NodeKind::Action && model.kind == ModelKind::Activity {
                calls.push((id, name.clone()));
            } else {
                let message = format!("only an action can call a diagram, and `{}` is not one", node.name());
                let problem = Diagnostic::new(Code::Unsupported, name.span, message);
                problems
                    .push(problem.with_help("put `@calls` above an action of an activity or a flowchart"));
            }
        }
        self.library.reading.diagnostics.extend(problems);
        calls
    }

    fn model(&self, index: usize) -> &Model {
        &self.library.reading.models[index]
    }

    fn report(&mut self, problem: Diagnostic) {
        self.library.reading.diagnostics.push(problem);
    }

    fn too_large(&mut self, name: &Text, excess: String) -> Option<usize> {
        let problem = Diagnostic::new(Code::TooLarge, name.span, format!("the called diagrams {excess}"));
        self.report(problem.with_help("test some of them on their own, and call fewer"));
        None
    }
}

/// The node that `@calls` above an arrow is about: an action that the statement labels, or else the target.
fn meant_by(model: &Model, edge: EdgeId) -> NodeId {
    let first = model.edge(edge);
    let later = (edge.0..model.edge_count() as u32).map(|index| model.edge(EdgeId(index)));
    let targets = later.take_while(|edge| edge.span == first.span).map(|edge| edge.to);
    let is_labelled_here = |&node: &NodeId| {
        let node = model.node(node);
        node.kind == NodeKind::Action
            && node.label != node.id
            && node.span.file() == first.span.file()
            && first.span.range().contains(&node.span.range().start)
    };
    targets.chain([first.from]).find(is_labelled_here).unwrap_or(first.to)
}
