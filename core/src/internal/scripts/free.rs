//! Walking a model by hand, one step at a time.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::script::{Given, Script, ScriptStep};
use super::stepper::{Inputs, Stepper, distinct};
use crate::internal::diagnostic::Diagnostic;
use crate::internal::duration::{self, Slack};
use crate::internal::machine::{Configuration, Demand, Machine, Move, Token, Trigger, Walk};
use crate::internal::model::{EdgeId, Element, NodeId};
use crate::internal::source::{Span, Text};

/// A walk that a user builds step by step. It always has a start.
#[derive(Clone, Debug)]
pub struct FreeWalk {
    machine: Arc<Machine>,
    /// The moves so far. Inputs stay open unless the user typed a value.
    trail: Vec<Move>,
    walk: Walk,
}

/// A step that can be taken, or a start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// Its event, action or branch label.
    pub name: String,
    /// The name for a tester to read. For a timer it says how long to wait.
    pub instruction: String,
    /// The step as a `.seq` file has it.
    pub text: String,
    /// Where the model is after it.
    pub to: String,
    pub conditions: Vec<String>,
    pub edges: Vec<EdgeId>,
    /// The inputs that it reads.
    pub inputs: Vec<InputField>,
    from: Option<Configuration>,
    way: Move,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputField {
    pub name: String,
    /// As it is declared, such as `int 20..600`.
    pub domain: String,
    /// All its values, if there are few.
    pub values: Vec<String>,
}

/// An arrow out of an active node that cannot be taken now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disabled {
    pub edge: EdgeId,
    pub name: String,
    pub reason: String,
}

const FEW_VALUES: u64 = 20;

impl FreeWalk {
    /// Stands at the model's first start. `None` if it has none.
    pub fn new(machine: Arc<Machine>) -> Option<Self> {
        let first = Stepper::new(&machine).enabled(None, &Inputs::new()).into_iter().next()?;
        Self::along(machine, vec![first])
    }

    /// Stands where `walk` does after `steps` steps, with the same inputs.
    pub fn from_walk(machine: Arc<Machine>, walk: &Walk, steps: usize) -> Option<Self> {
        let trail =
            Stepper::new(&machine).retrace(walk).take(steps.saturating_add(1)).map(|(_, way)| way).collect();
        Self::along(machine, trail)
    }

    /// Stands after the first `steps` written steps of `script`. `None` if they cannot be taken.
    pub fn from_script(machine: Arc<Machine>, script: &Script, steps: usize) -> Option<Self> {
        let trail = Stepper::new(&machine).follow(script.start.as_ref(), script.steps.get(..steps)?);
        if trail.done() == steps { Self::along(machine, trail.ways) } else { None }
    }

    /// Stands where a test has broken a rule. `None` unless `found` is such a diagnostic of this model.
    pub fn from_witness(machine: Arc<Machine>, found: &Diagnostic) -> Option<Self> {
        machine.invariants().iter().find(|rule| rule.span == found.span)?;
        let script = super::parse_seq(found.span.file(), found.witness.as_ref()?).pop()?;
        let walk = Stepper::new(&machine).walk_of(&script)?;
        Self::from_walk(machine, &walk, walk.steps())
    }

    fn along(machine: Arc<Machine>, trail: Vec<Move>) -> Option<Self> {
        let walk = Stepper::new(&machine).replay(&trail)?;
        Some(Self { machine, trail, walk })
    }

    /// The steps so far, with a value for each input that they read.
    pub fn walk(&self) -> &Walk {
        &self.walk
    }

    fn here(&self) -> &Configuration {
        &self.trail[self.trail.len() - 1].after
    }

    /// Whether a test that stops here is complete.
    pub fn is_at_end(&self) -> bool {
        self.machine.is_end(self.here())
    }

    /// Every way to begin. Taking one begins the walk anew.
    pub fn starts(&self) -> Vec<Choice> {
        Stepper::new(&self.machine).choices(None, &Inputs::new())
    }

    pub fn enabled(&self) -> Vec<Choice> {
        Stepper::new(&self.machine).choices(Some(self.here()), &Inputs::new())
    }

    /// The steps that are enabled with these inputs, each a name and a value as typed; or what is wrong with one.
    pub fn enabled_with(&self, inputs: &[(String, String)]) -> Result<Vec<Choice>, String> {
        let stepper = Stepper::new(&self.machine);
        let word = |text: &String| Text::new(text, Span::default());
        let typed =
            inputs.iter().map(|(name, value)| Given { name: word(name), value: word(value), is_text: false });
        let given = stepper.values(&typed.collect::<Vec<_>>()).map_err(|problem| problem.message)?;
        Ok(stepper.choices(Some(self.here()), &given))
    }

    /// The events that can be sent here, and that would fire nothing.
    pub fn ignored(&self) -> Vec<Choice> {
        let (machine, stepper, here) = (&*self.machine, Stepper::new(&self.machine), self.here());
        let choice = |event: &SmolStr| {
            let ways = stepper.attempt(&Inputs::new(), |attempt| {
                attempt.allows_ignored = true;
                machine.moves_for(Some(here), &Trigger::Event(event.clone()), attempt)
            });
            let way = ways.into_iter().find(|way| way.edges().next().is_none())?;
            Some(stepper.written_as(stepper.bare_step(&way), Some(here), way))
        };
        let events = machine.events().iter().map(|(event, _)| event);
        events.filter(|event| machine.can_send(here, event)).filter_map(choice).collect()
    }

    /// The first way in which a wait of this time, as typed, can go; or why there is none.
    pub fn waiting(&self, typed: &str) -> Result<Choice, String> {
        let time = duration::parse(typed).filter(|_| typed.trim_end().ends_with(char::is_alphabetic));
        let step = ScriptStep::waiting(
            time.ok_or("type a time with its unit, such as 29s or 1h 30min")?,
            Span::default(),
        );
        let (stepper, here) = (Stepper::new(&self.machine), self.here());
        let way = stepper.ways(Some(here), &step, &Inputs::new()).into_iter().next();
        Ok(stepper.choice(Some(here), way.ok_or_else(|| self.machine.why_no_wait(here))?, &Inputs::new()))
    }

    /// The milliseconds until shortly before the next timer is due, if one is running.
    pub fn time_before_next_timer(&self) -> Option<u64> {
        let left = self.here().memory().timers.first()?.left;
        Some(left - Slack::default().of(left)).filter(|&time| time > 0)
    }

    /// The steps that a `.seq` line can name next. In an activity these run up to and including the next choice.
    pub fn ahead(&self) -> Vec<Choice> {
        let stepper = Stepper::new(&self.machine);
        let forced = stepper.run_on(self.here());
        let last = forced.last().map_or(self.here(), |way| &way.after).clone();
        let mut choices = stepper.choices_along(self.here(), forced);
        choices.extend(stepper.choices(Some(&last), &Inputs::new()));
        choices
    }

    pub fn disabled(&self) -> Vec<Disabled> {
        let (machine, stepper) = (&*self.machine, Stepper::new(&self.machine));
        let ways = stepper.offered(Some(self.here()), &Inputs::new());
        let taken: FxHashSet<EdgeId> = ways.iter().flat_map(Move::edges).collect();
        let is_waiting =
            |edge: EdgeId| machine.is_activity() && self.here().tokens.contains(&Token::Branch(edge));
        let disabled = |edge: EdgeId| {
            let reason = match machine.guard_expr(edge) {
                None if is_waiting(edge) => "it runs after the branches drawn before it".to_owned(),
                _ => machine.why_disabled(edge, &[self.here()], std::iter::empty()),
            };
            Disabled { edge, name: machine.event_name(edge), reason }
        };
        let arrows = stepper.arrows_at(self.here());
        arrows.into_iter().filter(|edge| !taken.contains(edge)).map(disabled).collect()
    }

    /// Takes a step that was offered for this place. Gives `false`, and changes nothing, if it cannot be taken.
    pub fn take(&mut self, choice: &Choice) -> bool {
        self.take_all(std::slice::from_ref(choice))
    }

    /// Takes all the steps of a way, or none.
    pub fn take_all(&mut self, choices: &[Choice]) -> bool {
        let mut trail = self.trail.clone();
        for choice in choices {
            match &choice.from {
                None => trail.clear(),
                Some(from) if trail.last().is_some_and(|last| last.after == *from) => {}
                Some(_) => return false,
            }
            trail.push(choice.way.clone());
        }
        self.go_along(trail)
    }

    /// Takes back the last step. Gives `false` at the start.
    pub fn undo(&mut self) -> bool {
        self.go_along(self.trail[..self.trail.len() - 1].to_vec())
    }

    fn go_along(&mut self, trail: Vec<Move>) -> bool {
        Self::along(Arc::clone(&self.machine), trail).map(|walk| *self = walk).is_some()
    }

    /// The shortest way to be at `node`; empty if it is active. `None` if a bounded search finds no way.
    pub fn way_to_node(&self, node: NodeId) -> Option<Vec<Choice>> {
        let is_inside = |leaf| leaf == node || self.machine.model().ancestors(leaf).contains(&node);
        if self.machine.active_in(self.here()).into_iter().any(is_inside) {
            return Some(Vec::new());
        }
        self.way(|way| way.entered().any(|entered| entered == node))
    }

    /// The shortest way whose last step takes one of `edges`. `None` if a bounded search finds no way.
    pub fn way_to_edges(&self, edges: &[EdgeId]) -> Option<Vec<Choice>> {
        let marks: FxHashSet<_> =
            edges.iter().map(|&edge| self.machine.mark_of(Element::Edge(edge))).collect();
        self.way(|way| way.step.marks.iter().any(|mark| marks.contains(mark)))
    }

    /// The shortest way to an end; empty at one. `None` if a bounded search finds no way.
    pub fn way_to_end(&self) -> Option<Vec<Choice>> {
        if self.is_at_end() { Some(Vec::new()) } else { self.way(|way| self.machine.is_end(&way.after)) }
    }

    fn way(&self, is_wanted: impl Fn(&Move) -> bool) -> Option<Vec<Choice>> {
        let stepper = Stepper::new(&self.machine);
        let way = stepper.nearest(self.here(), stepper.wide_bound(), is_wanted)?;
        Some(stepper.choices_along(self.here(), way))
    }
}

impl Stepper<'_> {
    /// The arrows that are drawn out of where the model is.
    pub(super) fn arrows_at(&self, config: &Configuration) -> Vec<EdgeId> {
        let machine = self.machine;
        let leaving = |&token: &Token| match token {
            Token::At(at) if machine.is_activity() => {
                machine.flow().leaving(at).iter().map(|link| link.edge).collect()
            }
            Token::At(state) => machine.outgoing(state).to_vec(),
            Token::Branch(edge) => vec![edge],
            Token::Waiting(_) => Vec::new(),
        };
        config.tokens.iter().flat_map(leaving).unique().collect()
    }

    /// The enabled steps, and the waits for later timers, which a search leaves out.
    fn offered(&self, from: Option<&Configuration>, given: &Inputs) -> Vec<Move> {
        let mut ways = self.enabled(from, given);
        ways.extend(
            from.into_iter()
                .flat_map(|from| self.attempt(given, |attempt| self.machine.timer_waits(from, attempt))),
        );
        ways
    }

    fn choices(&self, from: Option<&Configuration>, given: &Inputs) -> Vec<Choice> {
        let ways = self.offered(from, given);
        distinct(&ways).into_iter().map(|way| self.choice(from, way.clone(), given)).collect()
    }

    fn choices_along(&self, from: &Configuration, ways: Vec<Move>) -> Vec<Choice> {
        let mut from = from.clone();
        let choice = |way: Move| {
            let from = std::mem::replace(&mut from, way.after.clone());
            self.choice(Some(&from), way, &Inputs::new())
        };
        ways.into_iter().map(choice).collect()
    }

    fn choice(&self, from: Option<&Configuration>, way: Move, given: &Inputs) -> Choice {
        self.written_as(self.describe(from, &way, given).0, from, way)
    }

    fn written_as(&self, step: ScriptStep, from: Option<&Configuration>, way: Move) -> Choice {
        let read = way.step.demands.iter().filter_map(|demand| match demand {
            Demand::Read(input) => Some(*input),
            _ => None,
        });
        let field = |input: crate::internal::expr::VarId| {
            let declared = self.machine.variable(input);
            let has_few = declared.domain.size().is_some_and(|size| size <= FEW_VALUES);
            let values = declared.domain.values().take_while(|_| has_few).map(|value| value.to_string());
            let (name, domain) = (declared.name.clone(), declared.domain.to_string());
            InputField { name, domain, values: values.collect() }
        };
        let is_event_free = matches!(way.step.trigger, Trigger::Arrow(_)) && !self.machine.is_activity();
        let text = if from.is_some() { step.to_string() } else { step.as_start() };
        let name = if is_event_free { self.machine.step_name(&way.step) } else { step.name.text };
        Choice {
            instruction: if way.step.waited.is_some() {
                self.machine.instruction(&way.step)
            } else {
                name.clone()
            },
            text,
            name,
            to: self.machine.place_name(&way.after),
            conditions: self.conditions(&way),
            edges: way.edges().collect(),
            inputs: read.unique().map(field).collect(),
            from: from.cloned(),
            way,
        }
    }
}
