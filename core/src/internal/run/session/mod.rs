//! One copy of the system: greeting it, and running a test on it step by step.

mod chart;

use std::collections::BTreeSet;
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value as Json;

use super::blame::{Difference, Site, Symptom};
use super::space::{Action, Space};
use super::{Error, Progress, Reply, System, Trouble, protocol};
use crate::internal::binding::{Act, Call, Expected, Language};
use crate::internal::machine::{Move, Observed, Walk};
use crate::internal::results::FailureKind;

/// The most different notes of a system that are kept.
const MOST_NOTES: usize = 10;

/// What the system says that it can do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Abilities {
    /// The parts that it reports, without the checks. `None` if that is not known.
    pub(super) shown: Option<Observed>,
    /// Whether it makes prose guards hold. If not, it decides them by itself.
    pub(super) arranges: bool,
    pub(super) checks: bool,
    pub(super) has_fake_clock: Option<bool>,
}

/// A test that failed, cut after its failure.
#[derive(Clone, Debug)]
pub(super) struct Failed {
    pub(super) walk: Walk,
    /// The position of the move that failed. In an activity, the decisions after it may follow.
    pub(super) at: usize,
    pub(super) symptom: Symptom,
    pub(super) log: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum End {
    /// With the walk that it took, if that is not the planned one.
    Passed(Option<Walk>),
    Failed(Box<Failed>),
    /// The step at this position of the walk cannot be done.
    Skipped(Walk, usize, String),
}

#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) end: End,
    pub(super) steps_sent: u64,
    pub(super) waited_ms: u64,
    /// The planned steps at which the system took another way that the model allows, each with its position.
    pub(super) missed: Vec<(usize, Action, Move)>,
}

impl Outcome {
    /// The walk that was taken, and how many of its moves passed.
    pub(super) fn went<'w>(&'w self, planned: &'w Walk) -> (&'w Walk, usize) {
        match &self.end {
            End::Passed(went) => {
                let went = went.as_ref().unwrap_or(planned);
                (went, went.moves().len())
            }
            End::Failed(failed) => (&failed.walk, failed.at),
            End::Skipped(walk, at, _) => (walk, *at),
        }
    }
}

enum Answer {
    Shown(Box<Reply>),
    Skipped(String),
    Failed(FailureKind, String),
}

pub(super) struct Session<'a> {
    space: Space<'a>,
    system: &'a mut dyn System,
    language: Option<Language>,
    progress: &'a Progress,
    pub(super) abilities: Abilities,
    pub(super) notes: BTreeSet<String>,
    /// The id of the next request. 0 while the system does not run.
    next_id: u64,
    /// Of the test that is running.
    steps_sent: u64,
    waited_ms: u64,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        space: Space<'a>,
        system: &'a mut dyn System,
        language: Option<Language>,
        progress: &'a Progress,
    ) -> Self {
        let (abilities, notes) = Default::default();
        Self { space, system, language, progress, abilities, notes, next_id: 0, steps_sent: 0, waited_ms: 0 }
    }

    fn broken(&mut self, message: String) -> Error {
        Error::Broken { message, log: self.system.take_log() }
    }

    /// Starts the system unless it runs, and checks that it has every step.
    pub(super) fn greet(&mut self) -> Result<(), Error> {
        if self.next_id > 0 {
            return Ok(());
        }
        let greeting = protocol::greeting(self.space.binding, self.language);
        let reply = match self.system.exchange(0, &greeting, Duration::ZERO) {
            Ok(reply) if reply.ok == Some(false) => {
                return Err(self.broken(reply.error.unwrap_or_else(|| "it refused the greeting".to_owned())));
            }
            Ok(reply) => reply,
            Err(Trouble::Cancelled) => return Err(Error::Cancelled),
            Err(Trouble::Broken(message)) => return Err(self.broken(message)),
            Err(Trouble::Ended(how)) => return Err(self.broken(format!("{how} before it answered `hello`"))),
            Err(Trouble::TimedOut(how)) => {
                let advice = "a reply is one line of JSON with the request's `id`, and must be flushed";
                return Err(self.broken(format!("`hello` got {how}: {advice}")));
            }
        };
        if let Some(missing) = reply.missing.filter(|missing| !missing.is_empty()) {
            return Err(Error::Unbound(missing));
        }
        if let Some(other) = reply.observe.iter().flatten().find(|it| !Observed::PARTS.contains(&it.as_str()))
        {
            let known = Observed::PARTS.join(", ");
            return Err(self.broken(format!("`observe` holds `{other}`, which is none of: {known}")));
        }
        self.abilities = Abilities {
            shown: reply
                .observe
                .map(|parts| {
                    let has = |name: &str| parts.iter().any(|part| part == name);
                    Observed { state: has("state"), variables: has("variables"), outputs: has("outputs") }
                })
                .or(self.abilities.shown),
            arranges: reply.arranges.unwrap_or(true),
            checks: reply.checks.unwrap_or(true),
            has_fake_clock: reply.fake_clock,
        };
        self.next_id = 1;
        Ok(())
    }

    /// The parts that tests can rely on to show a fault: those that the system names, or else reports after a reset.
    pub(super) fn observed(&mut self) -> Result<Option<Observed>, Error> {
        let (binding, mut has_all_variables) = (self.space.binding, true);
        if self.abilities.shown.is_none_or(|shown| shown.variables)
            && let Some((reply, expected)) = self.probe()?
        {
            let (state, outputs) = (reply.state.is_some(), reply.outputs.is_some());
            let shown = Observed { state, variables: reply.variables.is_some(), outputs };
            // A system may report nothing until its first step, and outputs only when it has some.
            let guessed = Observed {
                outputs: outputs || binding.has_outputs() && expected.outputs.is_empty(),
                ..shown
            };
            self.abilities.shown =
                self.abilities.shown.or(Some(guessed).filter(|_| shown != Observed::default()));
            has_all_variables = reply.variables.is_some_and(|all| self.has_all_variables(&all, &expected));
        }
        let has_only_checks = self.abilities.checks && binding.has_checks() && !binding.has_outputs();
        Ok(self.abilities.shown.map(|shown| Observed {
            state: shown.state && !self.space.machine.is_activity(),
            variables: shown.variables && has_all_variables,
            outputs: shown.outputs || has_only_checks,
        }))
    }

    /// What a fresh system shows, and what it should.
    fn probe(&mut self) -> Result<Option<(Box<Reply>, Expected)>, Error> {
        let (binding, starts) = (self.space.binding, self.space.firing(None));
        let start = starts.first().and_then(|(start, _)| self.space.walk(std::slice::from_ref(start)));
        let Some(reset) = start.and_then(|walk| binding.calls(&walk).into_iter().next()) else {
            return Ok(None);
        };
        let Answer::Shown(reply) = self.send(&reset, &[])? else { return Ok(None) };
        Ok(Some((reply, reset.expected)))
    }

    /// Notes the names that the system and the model do not share, since nothing is compared for those.
    fn has_all_variables(&mut self, reported: &IndexMap<String, Json>, expected: &Expected) -> bool {
        let machine = self.space.machine;
        let known = || machine.variable_ids().map(|id| machine.variable_name(id));
        let listed = |names: Vec<&String>| {
            Some(format!("`{}`", names.iter().join("`, `"))).filter(|_| !names.is_empty())
        };
        let strange = listed(reported.keys().filter(|name| !known().contains(name.as_str())).collect());
        let names = expected.variables.iter().map(|(name, _)| name);
        let hidden = listed(names.filter(|name| !reported.contains_key(*name)).collect());
        self.notes.extend(
            strange
                .map(|names| format!("The model has no variable called {names}, so that is not compared.")),
        );
        self.notes.extend(hidden.as_ref().map(|names| {
            format!("The system's `variables` lack {names}, so tests are planned as if it showed none.")
        }));
        hidden.is_none()
    }

    fn exchange(&mut self, request: &[u8], wait_ms: u64) -> Result<Answer, Error> {
        self.progress.work.advance(0)?;
        let may_really_wait = self.abilities.has_fake_clock != Some(true);
        let more_time = Duration::from_millis(if may_really_wait { wait_ms } else { 0 });
        let id = std::mem::take(&mut self.next_id);
        let mut reply = match self.system.exchange(id, request, more_time) {
            Ok(reply) => reply,
            Err(Trouble::Ended(how)) => return Ok(Answer::Failed(FailureKind::Crash, how)),
            Err(Trouble::TimedOut(how)) => return Ok(Answer::Failed(FailureKind::Timeout, how)),
            Err(Trouble::Broken(message)) => return Err(self.broken(message)),
            Err(Trouble::Cancelled) => return Err(Error::Cancelled),
        };
        self.next_id = id + 1;
        self.notes.extend(reply.note.take().filter(|_| self.notes.len() < MOST_NOTES));
        Ok(match (reply.ok, reply.skipped.take()) {
            (_, Some(why)) => Answer::Skipped(why),
            (Some(true), None) => Answer::Shown(Box::new(reply)),
            _ => Answer::Failed(FailureKind::Error, reply.error.unwrap_or_else(|| "an error".to_owned())),
        })
    }

    fn send(&mut self, call: &Call<'_>, checks: &[String]) -> Result<Answer, Error> {
        let wait_ms = if let Act::Wait(ms) = call.act { ms } else { 0 };
        if !matches!(call.act, Act::Reset) {
            self.progress.count_step(if self.abilities.has_fake_clock == Some(false) { wait_ms } else { 0 });
            self.steps_sent += 1;
            self.waited_ms = self.waited_ms.saturating_add(wait_ms);
        }
        self.exchange(
            &protocol::request(self.space.binding, self.language, self.next_id, call, checks),
            wait_ms,
        )
    }

    pub(super) fn run(&mut self, walk: &Walk) -> Result<Outcome, Error> {
        self.greet()?;
        self.system.take_log();
        (self.steps_sent, self.waited_ms) = (0, 0);
        let mut missed = Vec::new();
        let is_activity = self.space.machine.is_activity();
        let end = if is_activity { self.run_activity(walk)? } else { self.run_chart(walk, &mut missed)? };
        Ok(Outcome { end, steps_sent: self.steps_sent, waited_ms: self.waited_ms, missed })
    }

    fn failed(&mut self, walk: Walk, at: usize, symptom: Symptom) -> End {
        End::Failed(Box::new(Failed { walk, at, symptom, log: self.system.take_log() }))
    }

    /// The symptom of a call that got no reply, or an error.
    fn trouble(&self, call: &Call<'_>, site: Site, kind: FailureKind, got: String) -> Symptom {
        let shown = Difference::whole(&call.expected).expected(self.space.binding, &call.expected);
        let mut parts = std::iter::once(&shown).chain(&call.expected.checks).filter(|part| !part.is_empty());
        let expected = Some(parts.join("; ")).filter(|words| !words.is_empty());
        let expected = expected.unwrap_or_else(|| "that the step succeeds".to_owned());
        Symptom { kind, site, step: name_of(call), expected, got, states: Vec::new(), rivals: Vec::new() }
    }

    /// The symptom of a reply that fits none of the `allowed` observations.
    fn mismatch(&self, call: &Call<'_>, site: Site, allowed: &[&Expected], reply: &Reply) -> Symptom {
        let binding = self.space.binding;
        let differences = allowed.iter().map(|&it| (Difference::new(binding, it, reply), it)).collect_vec();
        Symptom {
            kind: FailureKind::Mismatch,
            site,
            step: name_of(call),
            expected: differences
                .iter()
                .map(|(parts, it)| parts.expected(binding, it))
                .unique()
                .join(", or "),
            got: differences
                .iter()
                .map(|(parts, _)| parts.got(reply))
                .max_by_key(String::len)
                .unwrap_or_default(),
            states: reply.state.as_ref().map(|names| names.as_slice().to_vec()).unwrap_or_default(),
            rivals: Vec::new(),
        }
    }

    /// The tester picks every branch of an activity, so it goes as planned or fails.
    fn run_activity(&mut self, walk: &Walk) -> Result<End, Error> {
        let (machine, binding) = (self.space.machine, self.space.binding);
        let calls = binding.calls(walk);
        let stops_short = !machine.is_end(&walk.moves()[walk.steps()].after);
        for (number, call) in calls.iter().enumerate() {
            let at = call.moves.start;
            let site = || if number == 0 { Site::Start } else { Site::of(machine, &walk.moves()[at]) };
            let symptom = match self.send(call, &call.expected.checks)? {
                Answer::Skipped(why) => return Ok(End::Skipped(walk.prefix(at + 1), at, why)),
                Answer::Failed(kind, got) => self.trouble(call, site(), kind, got),
                Answer::Shown(mut reply) => {
                    // The system runs on to its next action, and a walk that stops short does not say what that shows.
                    if stops_short && number + 1 == calls.len() {
                        reply.variables = None;
                        reply.outputs.iter_mut().for_each(|all| all.truncate(call.expected.outputs.len()));
                    }
                    if Difference::new(binding, &call.expected, &reply).is_none() {
                        continue;
                    }
                    self.mismatch(call, site(), &[&call.expected], &reply)
                }
            };
            // A call also gets the inputs and conditions of later decisions, so the cut keeps those.
            let is_mismatch = symptom.kind == FailureKind::Mismatch;
            let keeps_calls = |cut: &Walk| {
                let own = binding.calls(cut);
                own.len() > number + usize::from(is_mismatch) && own[..=number] == calls[..=number]
            };
            let cut = (at + 1..walk.moves().len()).map(|length| walk.prefix(length)).find(keeps_calls);
            return Ok(self.failed(cut.unwrap_or_else(|| walk.clone()), at, symptom));
        }
        Ok(End::Passed(None))
    }
}

fn name_of(call: &Call<'_>) -> String {
    match &call.act {
        Act::Reset => "start".to_owned(),
        Act::Step(method) => method.name.clone(),
        Act::Wait(_) => "wait".to_owned(),
    }
}
