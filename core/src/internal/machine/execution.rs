//! Executes one step, with every combination of its nondeterministic choices.
//!
//! The code that takes a step runs straight through and calls [`Execution::choose`] wherever it could go several ways.
//! [`every_way`] runs it again for each combination.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::abstraction::Abstraction;
use super::step::{Configuration, Mark, Move, Step, Trigger};
use super::{MOST_DEFERRED, Machine, Overlay, Reduction, TimerId};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::expr::{Value, VarId};
use crate::internal::model::{EdgeId, NodeId};
use crate::internal::source::Span;

/// Past this many alternatives for one step, only those with an option that was not yet tried are followed.
const WAYS: usize = 2_000;

/// Why a search is incomplete. After a cutoff, not finding a goal proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cutoff {
    /// Only some values of an input that is stored in a variable were tried.
    Sampled(VarId),
    Unsolved,
    TooManyWays,
    /// A loop within a step was left although another round could have led to something new.
    Rounds,
    /// A path defers more events than a search keeps.
    Deferral,
    /// An event starts a timer while another runs, and was only sent at once or when a timer had fired.
    Overlap,
    /// The running timers can stand in more ways than were tried.
    Clock,
    /// With the variable whose values are the cause, if one is.
    TooManyStates(Option<VarId>),
    Fault,
    /// A step was given up, because its arrows went on firing.
    EndlessStep,
    UnreadCode,
    /// A process has a part that is not supported.
    UnreadPart,
    /// A part of a process can run several times at once.
    Instances,
    /// The standard leaves open what a process does next.
    EngineDependent,
    /// Only some orders of parallel branches were tried.
    Orders,
}

impl Cutoff {
    pub(crate) fn explain(self, machine: &Machine) -> String {
        let name = |variable| machine.variable_name(variable);
        match self {
            Self::Sampled(input) => {
                format!(
                    "only some values of `{}` were tried; give it a range of at most 128 values",
                    name(input)
                )
            }
            Self::Unsolved => "a guard is too hard to solve; simplify it or narrow its inputs".to_owned(),
            Self::TooManyWays => format!("one event can go more than {WAYS} ways, and not all were tried"),
            Self::Rounds => {
                "a loop that needs no event is not run again and again within one step; put a state and an event in it"
                    .to_owned()
            }
            Self::Deferral => format!("a search keeps at most {MOST_DEFERRED} deferred events at a time; write this test by hand"),
            Self::Overlap | Self::Clock => {
                "several timers run at once, and not every timing of the events was tried; write this test by hand with `(wait 5s)`".to_owned()
            }
            Self::TooManyStates(Some(variable)) => format!(
                "the search ended while `{}` was still taking new values; bound it with a guard, or raise --max-states",
                name(variable)
            ),
            Self::TooManyStates(None) => {
                "the search ended with states still unexplored; raise --max-states".to_owned()
            }
            Self::EndlessStep => "arrows with no event go on firing in a loop; `waypath check` shows where".to_owned(),
            Self::UnreadCode => {
                "code that is not supported may change the variables; `waypath check` shows where".to_owned()
            }
            Self::UnreadPart => "a part of the process is not supported; `waypath check` shows where".to_owned(),
            Self::Instances => "a part of the process can run several times at once, and not all such runs were tried".to_owned(),
            Self::EngineDependent => {
                "engines differ in what an uncaught error, a signal with several receivers or a terminate event in an event sub-process ends"
                    .to_owned()
            }
            Self::Orders => "a fork has too many orders to try them all; write this test by hand".to_owned(),
            Self::Fault => "a guard or effect could not be evaluated; `waypath check` shows where".to_owned(),
        }
    }
}

/// The faults and cutoffs that occurred while steps were taken.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub(crate) faults: Vec<Diagnostic>,
    /// Guards that divide by zero for some input, which the solver avoids and a user may not.
    pub(crate) hazards: Vec<Diagnostic>,
    pub(crate) cutoff: Option<Cutoff>,
    /// Whether a loop within a step was left early. That hides sequences of arrows, even where it hides no state.
    pub(crate) cuts_loop: bool,
    /// For each arrow of a step that was given up in a loop, the arrows of that loop.
    pub(crate) loops: rustc_hash::FxHashMap<EdgeId, std::sync::Arc<[EdgeId]>>,
    /// Whether a step was left out because it would keep too many deferred events.
    pub(crate) limits_deferral: bool,
    /// Whether an order of branches was left out that reaches nothing more, but in which an event may save steps.
    pub(crate) skips_orders: bool,
    /// Whether a step of a process was one in which engines differ, whatever other cutoff came first.
    pub(crate) depends_on_engine: bool,
    /// Whether an event started a timer while an older one ran on.
    pub(crate) overlaps_timers: bool,
    /// The two halves of that, which may also come about in a model and its mutant.
    pub(crate) starts_timer: bool,
    pub(crate) keeps_timer: bool,
    pub(crate) joint_sets: super::mcdc::JointSets,
    /// Each guarded choice with a configuration that came to it, if the abstraction notes them.
    pub(crate) choices: IndexSet<(NodeId, Configuration), FxBuildHasher>,
}

impl Report {
    pub(super) fn fault(&mut self, span: Span, message: String) {
        self.cutoff.get_or_insert(Cutoff::Fault);
        self.note(Diagnostic::new(Code::Evaluation, span, message));
    }

    pub(super) fn note(&mut self, fault: Diagnostic) {
        if self.faults.iter().all(|known| known.span != fault.span) {
            self.faults.push(fault);
        }
    }

    pub(crate) fn add_faults_of(&mut self, other: &Self) {
        other.faults.iter().for_each(|fault| self.note(fault.clone()));
    }
}

/// The settings with which steps are taken.
pub(crate) struct Attempt<'a> {
    pub(crate) abstraction: &'a Abstraction,
    /// Inputs whose values the tester has given.
    pub(crate) given: &'a [(VarId, Value)],
    /// Whether an event that fires nothing counts as a step.
    pub(crate) allows_ignored: bool,
    /// Whether a search may wait past timers that fire. That is costly, so it does in few states.
    pub(crate) tries_long_waits: bool,
    /// Holds back the regions that a search does not move now.
    pub(crate) reduction: Option<&'a Reduction>,
    pub(crate) overlay: Overlay<'a>,
    pub(crate) report: &'a mut Report,
}

impl<'a> Attempt<'a> {
    pub(crate) fn new(abstraction: &'a Abstraction, report: &'a mut Report) -> Self {
        Self {
            abstraction,
            given: &[],
            allows_ignored: false,
            tries_long_waits: false,
            reduction: None,
            overlay: Overlay::default(),
            report,
        }
    }
}

/// This way of taking the step is not possible.
pub(super) struct Blocked;

pub(super) type Outcome<T = ()> = Result<T, Blocked>;

/// The place in the model at which a nondeterministic choice is made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Node(NodeId),
    Edge(EdgeId),
    Probe(EdgeId),
    Conditions(EdgeId),
    Text(Span),
    Input(VarId),
}

pub(super) struct Execution<'a, 'b> {
    pub(super) machine: &'a Machine,
    pub(super) attempt: &'a mut Attempt<'b>,
    pub(super) config: Configuration,
    pub(super) step: Step,
    pub(super) raised: VecDeque<SmolStr>,
    pub(super) sent: VecDeque<SmolStr>,
    /// The timers that this step has started, and not cancelled again.
    pub(super) started: Vec<TimerId>,
    /// An arrow that a mutation is firing out of this state, in place of its own source.
    pub(super) borrowed: Option<(EdgeId, NodeId)>,
    /// Whether the present microstep fires the arrow that makes a mutation skip an assignment.
    pub(super) fires_mutated_arrow: bool,
    /// The options to take at the first choices. Later choices take their first.
    script: Vec<usize>,
    choices: Vec<(Site, usize)>,
}

impl Execution<'_, '_> {
    pub(super) fn choose(&mut self, site: Site, options: usize) -> Outcome<usize> {
        match options {
            0 => Err(Blocked),
            1 => Ok(0),
            _ => {
                self.choices.push((site, options));
                Ok(self.script.get(self.choices.len() - 1).copied().unwrap_or(0))
            }
        }
    }

    pub(super) fn choices_made(&self) -> usize {
        self.choices.len()
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        self.step.marks.push(mark);
    }
}

/// Adds to `moves` each distinct way in which `take` succeeds, in the order of the choices that it makes.
pub(super) fn every_way(
    machine: &Machine,
    config: &Configuration,
    trigger: &Trigger,
    attempt: &mut Attempt<'_>,
    moves: &mut Vec<Move>,
    take: impl Fn(&mut Execution<'_, '_>) -> Outcome,
) {
    let mut found: Vec<(Vec<usize>, Move)> = Vec::new();
    let mut scripts = VecDeque::new();
    let mut tried: FxHashSet<(Site, usize)> = FxHashSet::default();
    let mut ways = 1;
    let mut next = Some(Vec::new());
    while let Some(script) = next {
        let (config, step) = (config.clone(), Step::new(trigger.clone()));
        let (raised, sent, started, borrowed, fires_mutated_arrow, choices) = Default::default();
        let mut run = Execution {
            machine,
            attempt,
            config,
            step,
            raised,
            sent,
            started,
            borrowed,
            fires_mutated_arrow,
            script,
            choices,
        };
        let outcome = take(&mut run);
        let Execution { config: after, step, script, choices, .. } = run;
        if choices.is_empty() {
            moves.extend(outcome.ok().map(|()| Move { step, after }));
            return;
        }
        for (at, &(site, options)) in choices.iter().enumerate().skip(script.len()) {
            for option in 1..options {
                if tried.insert((site, option)) || ways < WAYS {
                    ways += 1;
                    let firsts = std::iter::repeat_n(0, at - script.len());
                    scripts.push_back(script.iter().copied().chain(firsts).chain([option]).collect());
                } else {
                    attempt.report.cutoff.get_or_insert(Cutoff::TooManyWays);
                }
            }
        }
        found.extend(outcome.ok().map(|()| (script, Move { step, after })));
        next = scripts.pop_front();
    }
    found.sort_by(|(a, _), (b, _)| a.cmp(b));
    found.dedup_by(|(_, a), (_, b)| a == b);
    moves.extend(found.into_iter().map(|(_, found)| found));
}
