//! Comparing a reply with the model, and finding the part of the diagram that it contradicts.

use itertools::Itertools;
use smol_str::SmolStr;

use super::Reply;
use crate::internal::binding::{Binding, Expected};
use crate::internal::machine::{EffectId, Machine, Move, Trigger};
use crate::internal::model::{EdgeId, Element, NodeId};
use crate::internal::results::FailureKind;
use crate::internal::source::Span;

/// The most outputs that a message lists.
const LISTED: usize = 20;

/// What a step does, as the place of a failure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Start,
    Arrow(EdgeId),
    /// An action of an activity.
    Node(NodeId),
    /// An entry or exit action.
    Effect(EffectId),
    /// Nothing fires in this leaf state at an event or, with none, in a wait.
    Still(NodeId, Option<SmolStr>),
}

impl Site {
    /// Every site of a move, its main one first.
    pub(super) fn all_of(machine: &Machine, taken: &Move) -> Vec<Self> {
        let mut sites = Vec::new();
        if machine.is_activity() {
            sites.extend(taken.step.entered().next_back().map(Self::Node));
        }
        match &taken.step.trigger {
            Trigger::Start(_) => sites.push(Self::Start),
            _ if taken.edges().next().is_some() => sites.extend(taken.edges().map(Self::Arrow)),
            trigger => {
                let event = match trigger {
                    Trigger::Event(event) if taken.step.waited.is_none() => Some(event),
                    _ => None,
                };
                sites.extend(machine.active(taken).into_iter().map(|leaf| Self::Still(leaf, event.cloned())));
            }
        }
        sites.extend(taken.step.effects().map(Self::Effect));
        sites
    }

    pub(super) fn of(machine: &Machine, taken: &Move) -> Self {
        Self::all_of(machine, taken).into_iter().next().unwrap_or(Self::Start)
    }

    /// The element to blame, and its words. `taken` is a move at this site, and `states` are those that were reported.
    pub(super) fn place(&self, binding: &Binding<'_>, taken: &Move, states: &[String]) -> (Element, Span) {
        let (machine, model) = (binding.machine(), binding.machine().model());
        let element = match self {
            Self::Arrow(edge) => Element::Edge(*edge),
            Self::Node(node) => Element::Node(*node),
            Self::Effect(effect) => return (machine.effect(*effect).owner, machine.effect(*effect).span),
            Self::Start => {
                let first = taken.entered().next().unwrap_or(machine.starts[0]);
                machine.passes_through(first).map_or(Element::Node(first), Element::Edge)
            }
            // An arrow that should have waited, or whose guard is false, says more than its state.
            Self::Still(leaf, event) => {
                let is_heard = |edge: &EdgeId| match event {
                    Some(event) => machine.listens(*edge, event),
                    None => machine.timer_of(*edge).is_some(),
                };
                let around = std::iter::once(*leaf).chain(model.ancestors(*leaf));
                let heard = around.flat_map(|state| machine.outgoing(state)).copied().filter(is_heard);
                let likeliest = heard.min_by_key(|&edge| !is_reported(binding, model.edge(edge).to, states));
                likeliest.map_or(Element::Node(*leaf), Element::Edge)
            }
        };
        (element, model.span_of(element))
    }
}

/// Whether `node`, or a state inside it, is among the reported `states`.
fn is_reported(binding: &Binding<'_>, node: NodeId, states: &[String]) -> bool {
    let machine = binding.machine();
    let is_named = |inner: NodeId| {
        states.iter().any(|it| it == machine.stable_id(inner) || it == machine.name_of(inner))
    };
    machine.tree().subtree(node).iter().copied().any(is_named)
}

/// How a step went wrong.
#[derive(Clone, Debug)]
pub(super) struct Symptom {
    pub(super) kind: FailureKind,
    pub(super) site: Site,
    /// The name of the step.
    pub(super) step: String,
    pub(super) expected: String,
    pub(super) got: String,
    /// The states that were reported.
    pub(super) states: Vec<String>,
    /// The sites of the other outcomes that the model allows, which the reply does not fit either.
    pub(super) rivals: Vec<Site>,
}

impl Symptom {
    /// Whether both are at one site, or are one step going wrong in one way wherever it is sent.
    pub(super) fn has_cause_of(&self, other: &Self) -> bool {
        let is_alike = (self.kind, &self.step, &self.got) == (other.kind, &other.step, &other.got);
        let are_still = matches!((&self.site, &other.site), (Site::Still(..), Site::Still(..)));
        self.site == other.site
            || is_alike
                && (self.kind != FailureKind::Mismatch || are_still || self.rivals.contains(&other.site))
    }

    /// Whether a failure of `taken` could have this cause.
    pub(super) fn may_show_at(&self, machine: &Machine, taken: &Move) -> bool {
        let sites = Site::all_of(machine, taken);
        let is_alike =
            |site: &Site| matches!((site, &self.site), (Site::Still(_, a), Site::Still(_, b)) if a == b);
        sites.contains(&self.site)
            || sites.iter().any(is_alike)
            || self.kind != FailureKind::Mismatch && machine.step_name(&taken.step) == self.step
    }
}

/// The parts in which a reply differs from what is expected.
#[derive(Default)]
pub(super) struct Difference<'a> {
    state: bool,
    variables: Vec<&'a str>,
    outputs: bool,
}

impl<'a> Difference<'a> {
    pub(super) fn new(binding: &Binding<'_>, expected: &'a Expected, reply: &Reply) -> Self {
        let differs = |(name, value): &&(String, _)| {
            let reported = reply.variables.as_ref().and_then(|all| all.get(name));
            reported.is_some_and(|reported| !Expected::value_matches(value, reported))
        };
        Self {
            state: reply
                .state
                .as_ref()
                .is_some_and(|it| !binding.state_matches(&expected.state, it.as_slice())),
            variables: expected.variables.iter().filter(differs).map(|(name, _)| name.as_str()).collect(),
            outputs: reply.outputs.as_ref().is_some_and(|outputs| *outputs != expected.outputs),
        }
    }

    /// Every part that says something.
    pub(super) fn whole(expected: &Expected) -> Self {
        Self {
            state: !expected.state.is_empty(),
            variables: Vec::new(),
            outputs: !expected.outputs.is_empty(),
        }
    }

    pub(super) fn is_none(&self) -> bool {
        !self.state && self.variables.is_empty() && !self.outputs
    }

    /// These parts of `expected`, in words.
    pub(super) fn expected(&self, binding: &Binding<'_>, expected: &Expected) -> String {
        let states = expected.state.iter().map(|&leaf| binding.machine().stable_id(leaf));
        let values = expected.variables.iter().filter(|(name, _)| self.variables.contains(&name.as_str()));
        let values = values.map(|(name, value)| format!("{name} = {}", serde_json::json!(value)));
        self.words(states, values, &expected.outputs)
    }

    /// These parts of `reply`, in words.
    pub(super) fn got(&self, reply: &Reply) -> String {
        let states = reply.state.iter().flat_map(|names| names.as_slice()).map(String::as_str);
        let value = |&name: &&str| Some(format!("{name} = {}", reply.variables.as_ref()?.get(name)?));
        self.words(
            states,
            self.variables.iter().filter_map(value),
            reply.outputs.as_deref().unwrap_or_default(),
        )
    }

    fn words<'s>(
        &self,
        mut states: impl Iterator<Item = &'s str>,
        values: impl Iterator<Item = String>,
        outputs: &[String],
    ) -> String {
        let state = self.state.then(|| match states.join(" and ") {
            names if names.is_empty() => "no state".to_owned(),
            names => format!("state {names}"),
        });
        let listed = outputs.iter().take(LISTED).map(|output| format!("{output:?}")).join(", ");
        let outputs = self.outputs.then(|| match outputs.len() {
            0 => "no output".to_owned(),
            1 => format!("output {listed}"),
            2..=LISTED => format!("outputs {listed}"),
            count => format!("outputs {listed} and {} more", count - LISTED),
        });
        state.into_iter().chain(values).chain(outputs).join("; ")
    }

    /// The part of a chart's move that the reply contradicts. One step can take several arrows, and run entry actions.
    pub(super) fn site(&self, binding: &Binding<'_>, taken: &Move, reply: &Reply) -> Site {
        let machine = binding.machine();
        let found = if self.state {
            let states = reply.state.as_ref().map_or(&[][..], |names| names.as_slice());
            let is_missed = |&edge: &EdgeId| {
                let to = machine.model().edge(edge).to;
                !machine.is_transient(to) && !is_reported(binding, to, states)
            };
            taken.edges().find(is_missed).map(Site::Arrow)
        } else {
            self.wrong_effect(machine, taken, reply).map(|effect| match machine.effect(effect).owner {
                Element::Edge(edge) if taken.edges().contains(&edge) => Site::Arrow(edge),
                _ => Site::Effect(effect),
            })
        };
        found.unwrap_or_else(|| Site::of(machine, taken))
    }

    fn wrong_effect(&self, machine: &Machine, taken: &Move, reply: &Reply) -> Option<EffectId> {
        let assigns = |&effect: &EffectId| {
            let mut assigned = machine.effect(effect).assignments.iter();
            assigned.any(|it| self.variables.contains(&machine.variable_name(it.variable)))
        };
        let is_missing = |&effect: &EffectId| {
            let prose = &machine.effect(effect).prose;
            !prose.is_empty() && reply.outputs.as_ref().is_some_and(|outputs| !outputs.contains(prose))
        };
        taken.step.effects().filter(assigns).last().or_else(|| taken.step.effects().find(is_missing))
    }
}
