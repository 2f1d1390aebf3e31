//! The one meaning of a model: where it starts, which steps are enabled, and what each does.
//!
//! Other stages run a model only through `Machine::moves`, `moves_for`, `is_end` and `observe`.
//! What they may ask about the drawing without running it is in `queries.rs`.

mod abstraction;
mod activity;
mod chart;
mod clock_limit;
mod data;
mod depth;
mod disabled;
mod distance;
mod drawing;
mod execution;
mod fast_path;
mod flow;
mod independence;
mod input_lifetimes;
mod invariants;
mod mcdc;
mod mutation;
mod naming;
mod observation;
mod orders;
mod partial_order;
mod process;
mod program;
mod queries;
mod reads;
mod replay;
mod start_nodes;
mod state_space;
mod step;
mod tree;

use std::sync::{self, OnceLock};

use smallvec::{SmallVec, smallvec};

pub(crate) use abstraction::{Abstraction, Clock};
use activity::Activity;
pub(crate) use chart::defer::MOST_DEFERRED;

pub(crate) use clock_limit::ClockLimit;
pub(crate) use distance::{Distances, Entering, Stops};
use drawing::Drawing;
pub(crate) use execution::{Attempt, Cutoff, Report};
use fast_path::FastPath;
pub(crate) use flow::{Flow, Link, reachable_from};
pub(crate) use mutation::{Mutation, Overlay, Shown, Spot, Statement, TimerFault};
pub use observation::Observed;
pub(crate) use observation::{Observation, Signal};
pub(crate) use orders::Orders;
pub(crate) use partial_order::Reduction;
use program::Program;
pub(crate) use program::{BoundaryId, ConditionId, EffectId, Guard, Invariant, MOST_CONDITIONS, TimerId};
pub use replay::Walk;
pub(crate) use state_space::{Arc, ArcId, Frontier, GoalId, Monitor, ROOT, Search, StateId, StateSpace};
pub use step::Move;
pub(crate) use step::{Configuration, Demand, Mark, Step, Token, Trigger, insert_sorted};

use crate::internal::adjacency::Lists;
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{EdgeId, Model, ModelKind, NodeId, NodeKind};
use crate::internal::source::Text;

/// A model made ready to run.
#[derive(Debug)]
pub struct Machine {
    drawing: Drawing,
    program: Program,
    /// The nodes at which tests begin.
    pub(crate) starts: Vec<NodeId>,
    /// The nodes that `@end` names.
    pub(crate) marked_ends: Vec<NodeId>,
    flow: OnceLock<Flow>,
    activity: Option<Activity>,
    /// The arrows out of each node, sorted by event.
    by_event: Lists<EdgeId>,
    plain: OnceLock<FastPath>,
    names: OnceLock<Vec<String>>,
    events: OnceLock<Vec<chart::ignore::Listeners>>,
    /// Keeps what `model_hash` gives.
    pub(crate) hash: OnceLock<String>,
    diagnostics: Vec<Diagnostic>,
}

fn unknown_event<'a>(event: &Text, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::new(Code::UnknownName, event.span, format!("no event is called `{}`", event.text))
        .with_suggestion(crate::internal::spelling::nearest(&event.text, known))
}

impl Machine {
    pub fn new(model: sync::Arc<Model>) -> Self {
        let mut diagnostics = Vec::new();
        let drawing = Drawing::new(model);
        let model = &*drawing.model;
        let program = Program::new(&drawing, &mut diagnostics);
        let flow = OnceLock::new();
        let get_flow = || flow.get_or_init(|| Flow::new(&drawing));
        let mut starts = start_nodes::named(&drawing, &model.directives.starts, &mut diagnostics);
        if starts.is_empty() && drawing.is_process() {
            starts.extend(model.roots().filter(|&node| drawing.kind(node) == NodeKind::Initial));
        } else if starts.is_empty() {
            starts.extend(start_nodes::implied_start(&drawing, get_flow));
        }
        let marked_ends = start_nodes::named(&drawing, &model.directives.ends, &mut diagnostics);
        let activity = (model.kind() == ModelKind::Activity).then(|| {
            let places: Vec<_> = starts.iter().flat_map(|&start| drawing.entry_places(start)).collect();
            Activity::new(&drawing, get_flow(), &program, &places)
        });
        let mut by_event = drawing.outgoing.clone();
        by_event.for_each_mut(|edges| edges.sort_by_key(|&edge| program.event(edge)));
        let (plain, names, events, hash) = Default::default();
        let mut machine = Self {
            plain,
            names,
            events,
            hash,
            drawing,
            program,
            starts,
            marked_ends,
            flow,
            activity,
            by_event,
            diagnostics,
        };
        machine.check_related();
        machine.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        machine.diagnostics.dedup();
        machine
    }

    fn check_related(&mut self) {
        let model = sync::Arc::clone(&self.drawing.model);
        for event in model.directives.related.iter().flat_map(|(first, second)| [first, second]) {
            if !model.edges().any(|(edge, _)| self.answers_to(edge, &event.text)) {
                let known: Vec<String> = model.edges().map(|(edge, _)| self.event_name(edge)).collect();
                self.diagnostics.push(unknown_event(event, known.iter().map(String::as_str)));
            }
        }
    }

    /// Runs a model with its composites at level `depth` (1 is the top) as plain nodes. Ids are still the model's.
    pub fn at_depth(model: sync::Arc<Model>, depth: Option<usize>) -> Self {
        Self::new(
            depth.map_or_else(
                || sync::Arc::clone(&model),
                |depth| sync::Arc::new(depth::folded(&model, depth)),
            ),
        )
    }

    pub fn model(&self) -> &Model {
        &self.drawing.model
    }

    /// What is wrong with the model's declarations, guards, effects and the names in its annotations.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The configuration before the start.
    fn before_start(&self) -> Configuration {
        let mut config = Configuration::default();
        let initial = self.program.scope.variables().iter().map(|variable| variable.initial.clone());
        config.remember(|memory| memory.values.extend(initial));
        config
    }

    /// Every step that is enabled in `config`. With no configuration, every start.
    pub(crate) fn moves(&self, config: Option<&Configuration>, attempt: &mut Attempt<'_>) -> Vec<Move> {
        let mut moves = Vec::new();
        match (config, &self.activity) {
            (None, Some(activity)) => {
                self.starts.iter().for_each(|&start| activity.starts(self, start, attempt, &mut moves))
            }
            (None, None) => {
                self.starts.iter().for_each(|&start| chart::starts(self, start, attempt, &mut moves))
            }
            (Some(config), Some(activity)) => activity.moves(self, config, None, attempt, &mut moves),
            (Some(config), None) => {
                let (clock, sends_ignored) = (attempt.abstraction.clock, attempt.abstraction.sends_ignored);
                if let Some(moves) =
                    self.plain_moves(config).filter(|_| attempt.given.is_empty() && !sends_ignored)
                {
                    return moves;
                }
                let blocked =
                    attempt.reduction.map(|reduction| reduction.blocked(config)).unwrap_or_default();
                let may_move = |state| self.may_move(state, &blocked);
                let triggers = chart::triggers(self, config, clock, may_move);
                triggers.iter().for_each(|trigger| chart::fire(self, config, trigger, attempt, &mut moves));
                chart::time::waits(self, config, may_move, attempt, &mut moves);
                if sends_ignored {
                    chart::ignore::unheard_events(self, config, &triggers, attempt, &mut moves);
                }
                chart::defer::limit(config, &mut moves, attempt.report);
            }
        }
        moves
    }

    /// Every way that one trigger can go. With no configuration, that is a start.
    pub(crate) fn moves_for(
        &self,
        config: Option<&Configuration>,
        trigger: &Trigger,
        attempt: &mut Attempt<'_>,
    ) -> Vec<Move> {
        let mut moves = Vec::new();
        match (config, &self.activity) {
            (None, _) => moves = self.moves(None, attempt),
            (Some(config), Some(activity)) => {
                let sought = if let Trigger::Arrow(edge) = trigger { Some(*edge) } else { None };
                activity.moves(self, config, sought, attempt, &mut moves);
            }
            (Some(config), None) => chart::fire(self, config, trigger, attempt, &mut moves),
        }
        moves.retain(|next| next.step.trigger == *trigger);
        moves
    }

    fn may_move(&self, state: NodeId, blocked: &[NodeId]) -> bool {
        let mut around = std::iter::once(state).chain(self.model().ancestors(state));
        blocked.is_empty() || !around.any(|above| blocked.binary_search(&above).is_ok())
    }

    fn marks_end_in(&self, state: NodeId) -> bool {
        self.marked_ends.iter().any(|&end| self.drawing.tree.is_inside(end, state) || end == state)
    }

    /// The node at which a token is, or that it has last left.
    pub(crate) fn place_of(&self, token: Token) -> NodeId {
        match token {
            Token::At(node) => node,
            Token::Branch(edge) | Token::Waiting(edge) => self.model().edge(edge).from,
        }
    }

    /// Whether an executable chart has stopped, so that it takes no more events.
    pub(crate) fn is_over(&self, config: &Configuration) -> bool {
        self.drawing.is_executable() && self.drawing.has_finished(config)
    }

    /// Whether a test that has come here is complete.
    pub(crate) fn is_end(&self, config: &Configuration) -> bool {
        let is_marked = |node| self.marked_ends.iter().any(|&end| self.drawing.tree.holds(end, node));
        if self.drawing.is_process() {
            return self.has_process_ended(config);
        }
        if self.is_activity() {
            let is_done = |token: &Token| token.node().is_some_and(|place| self.is_end_place(place));
            return config.tokens.iter().all(is_done);
        }
        config.nodes().any(is_marked) || self.drawing.has_finished(config)
    }

    /// The innermost nodes at which control is after a move, in order.
    pub fn active(&self, at: &Move) -> Vec<NodeId> {
        self.active_in(&at.after).into_vec()
    }

    pub(crate) fn active_in(&self, config: &Configuration) -> SmallVec<[NodeId; 2]> {
        if let [Token::At(only)] = config.tokens[..] {
            return smallvec![only];
        }
        let mut active = if self.is_activity() {
            SmallVec::new()
        } else {
            self.drawing.leaves(config).collect::<SmallVec<_>>()
        };
        for &token in &config.tokens {
            let node = match token {
                Token::At(_) if !self.is_activity() => continue,
                Token::Waiting(edge) => self.model().edge(edge).to,
                _ => self.place_of(token),
            };
            if !active.contains(&node) {
                active.push(node);
            }
        }
        if self.drawing.is_process() {
            let all = active.clone();
            active.retain(|&mut node| !all.iter().any(|&inner| self.drawing.tree.is_inside(inner, node)));
        }
        active
    }
}
