//! What can be seen of a step. It is a value: text is made from it only for output.

use smallvec::SmallVec;

use super::mutation::{Mutation, Overlay, Spot};
use super::{Machine, Mark, Move, Step};
use crate::internal::expr::{Value, VarId};
use crate::internal::model::{Element, NodeId, NodeKind};

/// The parts of an observation that the system under test shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub state: bool,
    pub variables: bool,
    /// Checks count as outputs.
    pub outputs: bool,
}

impl Observed {
    pub const PARTS: [&str; 4] = ["state", "variables", "outputs", "checks"];

    /// The parts of these names. `None` if no name is one of [`Self::PARTS`].
    pub fn from_names(names: &[impl AsRef<str>]) -> Option<Self> {
        let [state, variables, outputs, checks] =
            Self::PARTS.map(|part| names.iter().any(|name| name.as_ref() == part));
        Some(Self { state, variables, outputs: outputs || checks }).filter(|&parts| parts != Self::default())
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        let parts = Self::PARTS.into_iter().zip([self.state, self.variables, self.outputs]);
        parts.filter_map(|(name, is_shown)| is_shown.then_some(name))
    }
}

/// One thing that a step shows besides its state and variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Signal<'a> {
    /// An effect in prose.
    Output(&'a str),
    /// The text of an `@expect`.
    Expect(&'a str),
    /// The text of a `@post`.
    Post(&'a str),
    Created(&'a str),
    /// An object, and the state that it is set to.
    ObjectState(&'a str, &'a str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Observation<'a> {
    /// The active leaf states, or the nodes at which an activity's tokens are.
    pub(crate) state: SmallVec<[NodeId; 2]>,
    /// Each variable that has a value after the step. Inputs are not among them.
    pub(crate) variables: Vec<(VarId, &'a Value)>,
    /// In the order in which they happen: exits, the arrow's own, entries.
    pub(crate) signals: Vec<Signal<'a>>,
}

impl<'a> Observation<'a> {
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &'a str> {
        self.signals
            .iter()
            .filter_map(|signal| if let Signal::Output(text) = *signal { Some(text) } else { None })
    }

    pub(crate) fn checks(&self) -> impl Iterator<Item = &'a str> {
        self.signals.iter().filter_map(|signal| match *signal {
            Signal::Expect(text) | Signal::Post(text) => Some(text),
            _ => None,
        })
    }

    /// Each object that is created, with `None`, or that changes its state, with the new one.
    pub(crate) fn objects(&self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.signals.iter().filter_map(|signal| match *signal {
            Signal::Created(object) => Some((object, None)),
            Signal::ObjectState(object, state) => Some((object, Some(state))),
            _ => None,
        })
    }
}

impl Machine {
    pub(crate) fn observe<'a>(&'a self, taken: &'a Move) -> Observation<'a> {
        let signals = self.signals(&taken.step, Overlay::default());
        Observation { state: self.active_in(&taken.after), variables: self.values(taken), signals }
    }

    /// Each variable that has a value after a move. Inputs are not among them.
    pub(crate) fn values<'a>(&self, taken: &'a Move) -> Vec<(VarId, &'a Value)> {
        let mut variables: Vec<_> = VarId::enumerate(&taken.after.memory().values).collect();
        variables.retain(|&(id, value)| !self.is_input(id) && *value != Value::Unset);
        variables
    }

    pub(super) fn signals(&self, step: &Step, overlay: Overlay<'_>) -> Vec<Signal<'_>> {
        let mut signals = Vec::new();
        for &mark in &step.marks {
            match mark {
                Mark::Ran(effect) if !self.effect(effect).prose.is_empty() => {
                    let mutation = overlay.at(|| Spot::Effect(effect));
                    if !matches!(mutation, Some(&Mutation::MissingOutput(missing)) if missing == effect) {
                        signals.push(Signal::Output(&self.effect(effect).prose));
                    }
                }
                Mark::Entered(node) if self.kind(node) == NodeKind::Object => {
                    signals.push(object(self.name_of(node)))
                }
                _ => {}
            }
            for element in self.annotated(mark) {
                let notes = self.model().notes(element);
                let failed = match overlay.at(|| Spot::Checks(element)) {
                    Some(&Mutation::FailedCheck(mutated, at)) if mutated == element => Some(at),
                    _ => None,
                };
                let expected = notes.expect.iter().map(|text| Signal::Expect(&text.text));
                let checks =
                    expected.chain(notes.post.iter().map(|text| Signal::Post(&text.text))).enumerate();
                signals.extend(checks.filter(|&(at, _)| Some(at) != failed).map(|(_, check)| check));
                signals.extend(notes.creates.iter().map(|text| Signal::Created(&text.text)));
                signals.extend(
                    notes.sets.iter().map(|(object, state)| Signal::ObjectState(&object.text, &state.text)),
                );
            }
        }
        signals
    }

    /// The nodes and arrows that a move passes, with the arrows out of start markers, which are no steps.
    pub(crate) fn passed(&self, taken: &Move) -> impl Iterator<Item = Element> {
        let implied = taken.entered().filter_map(|node| self.passes_through(node));
        taken.entered().map(Element::Node).chain(taken.edges().chain(implied).map(Element::Edge))
    }

    /// The elements whose requirements a move tests: those that it passes, or the arrows whose guards refuse it.
    pub(crate) fn traced(&self, taken: &Move) -> impl Iterator<Item = Element> {
        let passed = taken.step.marks.iter().flat_map(|&mark| self.annotated(mark));
        passed.chain(taken.step.refused().map(Element::Edge))
    }

    /// The elements whose annotations apply at `mark`. A start marker brings those of its arrow.
    pub(crate) fn annotated(&self, mark: Mark) -> impl Iterator<Item = Element> {
        let (edge, node) = match mark {
            Mark::Took(edge) if self.model().has_notes() => (Some(edge), None),
            Mark::Entered(node) if self.model().has_notes() => (self.passes_through(node), Some(node)),
            _ => (None, None),
        };
        edge.map(Element::Edge).into_iter().chain(node.map(Element::Node))
    }
}

/// An object node is drawn as `Order`, or with its state as `Order [shipped]`.
fn object(label: &str) -> Signal<'_> {
    match label.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        Some((object, state)) => Signal::ObjectState(object.trim(), state.trim()),
        None => Signal::Created(label),
    }
}
