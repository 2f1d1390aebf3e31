//! Where a model's nodes, events and variables are named: in the drawing, in annotations and in written tests.

mod elements;
mod expressions;
mod locate;
mod renaming;
mod scripts;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use expressions::{Typed, typed_name};
pub use locate::is_spelt_out;
pub(crate) use renaming::Renaming;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::internal::machine::Machine;
use crate::internal::model::{Action, Element, NodeId, Notes};
use crate::internal::scripts::Script;
use crate::internal::source::{Sources, Span, Text};
use locate::Passage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The id that the author gave a node.
    Id,
    /// The drawn words of a node, where they are not its id. Nodes that have no id share equal words.
    Label,
    /// The event of a transition, or the label of one branch of an activity.
    Event,
    Input,
    Variable,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Name {
    pub kind: Kind,
    pub text: String,
    /// The nodes or arrows that have this name.
    pub elements: Vec<Element>,
    /// The type of an input; the type and the start value of a variable.
    pub declared_as: Option<String>,
    /// The mention that declares it, or else the first in the drawing.
    pub definition: Span,
    /// Sorted. Where a macro or markup produces the name, the span covers all of that, so its text is not the name.
    pub mentions: Vec<Span>,
}

/// Every name of a model. `sources` must hold the files of the model and of its `tests`.
pub fn names<'a>(
    machine: &Machine,
    sources: &Sources,
    tests: impl IntoIterator<Item = &'a Script>,
) -> Vec<Name> {
    let (names, by_text, shared, decisions_read, expressions) = Default::default();
    let by_node = vec![None; machine.model().node_count()];
    let mut index = Index { machine, sources, names, by_node, by_text, shared, decisions_read, expressions };
    index.add_nodes();
    index.add_events();
    index.add_expressions();
    index.add_annotations();
    index.add_tests(tests);
    for name in &mut index.names {
        name.mentions.sort_unstable();
        name.mentions.dedup();
    }
    index.names
}

struct Index<'a> {
    machine: &'a Machine,
    sources: &'a Sources,
    names: Vec<Name>,
    /// Positions in `names`.
    by_node: Vec<Option<usize>>,
    by_text: FxHashMap<(Kind, String), Vec<usize>>,
    /// The names that further elements may get too.
    shared: FxHashMap<(Kind, String), usize>,
    /// The texts in which a variable or a state was found.
    expressions: FxHashSet<String>,
    /// The decisions whose labels have been searched for names.
    decisions_read: FxHashSet<NodeId>,
}

impl<'a> Index<'a> {
    fn push(&mut self, kind: Kind, text: &str, definition: Span) -> usize {
        let (text, elements, mentions) = (text.to_owned(), Vec::new(), Vec::new());
        self.names.push(Name { kind, text, elements, declared_as: None, definition, mentions });
        self.names.len() - 1
    }

    /// Records that `span` gives `element` this name, which it shares with the others that get it in this way.
    fn define(&mut self, kind: Kind, text: &str, span: Span, element: Option<Element>) -> usize {
        let Some(&at) = self.shared.get(&(kind, text.to_owned())) else {
            let at = self.define_own(kind, text, span, element);
            self.shared.insert((kind, text.to_owned()), at);
            return at;
        };
        let span = self.narrowed(text, span);
        self.names[at].elements.extend(element);
        self.names[at].mentions.push(span);
        at
    }

    /// Records a name that is that of `element` alone, even if others read the same.
    fn define_own(&mut self, kind: Kind, text: &str, span: Span, element: Option<Element>) -> usize {
        let span = self.narrowed(text, span);
        let at = self.push(kind, text, span);
        self.by_text.entry((kind, text.to_owned())).or_default().push(at);
        self.names[at].elements.extend(element);
        self.names[at].mentions.push(span);
        at
    }

    /// The names with this text, in the order of `kinds`.
    fn called(&self, kinds: &[Kind], text: &str) -> impl Iterator<Item = usize> {
        kinds.iter().filter_map(|&kind| self.by_text.get(&(kind, text.to_owned()))).flatten().copied()
    }

    /// Adds a mention of the first of `kinds` that has this name, if any has.
    fn refer(&mut self, kinds: &[Kind], name: &Text) -> bool {
        let first = self.called(kinds, &name.text).next();
        first.map(|at| self.mention(at, name)).is_some()
    }

    fn mention(&mut self, at: usize, name: &Text) {
        let span = self.narrowed(&name.text, name.span);
        match self.names[at].elements[..] {
            [Element::Node(node)] if self.names[at].kind == Kind::Id => self.mention_node(node, span),
            _ => self.names[at].mentions.push(span),
        }
    }

    /// `span` without the quotes, brackets or keywords around `text`.
    fn narrowed(&self, text: &str, span: Span) -> Span {
        Passage::new(self.sources, text, span).span_of(0..text.len())
    }

    /// These bytes of `words`, with their own span.
    fn part(&self, words: &Text, part: Range<usize>) -> Text {
        let span = Passage::new(self.sources, &words.text, words.span).span_of(part.clone());
        Text::new(&words.text[part], span)
    }

    fn notes(&self) -> impl Iterator<Item = &'a Notes> + use<'a> {
        let model = self.machine.model();
        let nodes = model.nodes().map(|(node, _)| Element::Node(node));
        nodes.chain(model.edges().map(|(edge, _)| Element::Edge(edge))).map(|element| model.notes(element))
    }

    /// Everything that is done on an arrow or in a state, with the actions inside `if` blocks.
    fn actions(&self) -> Vec<&'a Action> {
        let model = self.machine.model();
        let behaviours = model.nodes().filter_map(|(_, node)| node.behaviour.as_deref());
        let in_states = behaviours.flat_map(|behaviour| behaviour.entry.iter().chain(&behaviour.exit));
        let mut actions: Vec<_> =
            model.edges().flat_map(|(_, edge)| &edge.details().actions).chain(in_states).collect();
        let mut at = 0;
        while let Some(&action) = actions.get(at) {
            if let Action::If(branches) = action {
                actions.extend(branches.iter().flat_map(|(_, inside)| inside));
            }
            at += 1;
        }
        actions
    }
}
