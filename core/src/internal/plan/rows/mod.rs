//! A test as a person follows it: numbered rows, each with what to give, what to do and what to check.
//!
//! In a chart a row is a step. In an activity it is an action with the decisions after it, which that action decides.

mod activity;
mod entry;
mod runs;
#[cfg(test)]
mod tests;
mod titles;

use std::ops::Range;

use itertools::Itertools;
pub use titles::{titles, titles_of};

use super::StepText;
use crate::internal::expr::Value;
use crate::internal::machine::{Machine, Move, Walk};
use crate::internal::model::NodeKind;

/// The action of a row in which the system is only started.
const START: &str = "(start)";

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Counted from 1. The start of a chart has 0, which is never shown.
    pub number: usize,
    /// The position in the walk of the move that performs the action.
    pub position: usize,
    /// The positions of all the moves that it stands for.
    pub moves: Range<usize>,
    /// For a run of equal rows, how many it stands for. It has the number of the first.
    pub times: Option<usize>,
    pub preconditions: Vec<String>,
    /// The values to enter with the action.
    pub give: Vec<(String, Value)>,
    /// What must be so once the action is done. Those in prose are for the tester to arrange before it.
    pub conditions: Vec<String>,
    pub lane: Option<String>,
    pub action: String,
    /// Empty where the model says nothing that a tester could check.
    pub expected: Vec<String>,
    pub requirements: Vec<String>,
}

impl Row {
    /// Each value to enter, as `name = value`.
    pub fn inputs(&self) -> Vec<String> {
        self.give.iter().map(|(name, value)| format!("{name} = {value}")).collect()
    }

    /// The positions of its moves, and for a run only those of its first round.
    pub fn moves_once(&self) -> Range<usize> {
        self.moves.start..self.moves.start + self.moves.len() / self.times.unwrap_or(1)
    }

    fn of_chart(step: StepText, position: usize) -> Self {
        Self {
            number: position,
            position,
            moves: position..position + 1,
            times: None,
            expected: step.expected(),
            preconditions: step.preconditions,
            give: step.inputs,
            conditions: step.conditions,
            lane: None,
            action: if position == 0 { START.to_owned() } else { step.instruction },
            requirements: step.requirements,
        }
    }
}

/// Which row each move of a walk is in. It is far cheaper to make than the rows.
#[derive(Clone, Debug)]
pub struct Numbering {
    /// For an activity, the position of each row's action.
    actions: Option<Vec<usize>>,
    steps: usize,
}

impl Numbering {
    /// The number of the row that holds the move at `position`. 0 before the first row.
    pub fn at(&self, position: usize) -> usize {
        self.actions.as_ref().map_or(position, |actions| actions.partition_point(|&at| at <= position))
    }

    /// The same, but only for the move that performs the row's action.
    pub fn begun_at(&self, position: usize) -> Option<usize> {
        let number = self.at(position);
        (number > position.checked_sub(1).map_or(0, |before| self.at(before))).then_some(number)
    }

    /// The position of the action of the row with this number. Number 0 is the start.
    pub fn position(&self, number: usize) -> Option<usize> {
        match (&self.actions, number.checked_sub(1)) {
            (Some(actions), Some(index)) => actions.get(index).copied(),
            _ => (number <= self.steps).then_some(number),
        }
    }

    /// `step 3`, or `start`.
    pub fn name(&self, position: usize) -> String {
        match self.at(position) {
            0 => "start".to_owned(),
            number => format!("step {number}"),
        }
    }

    pub fn count(&self) -> usize {
        self.at(self.steps)
    }
}

fn performs_action(machine: &Machine, taken: &Move) -> bool {
    taken.entered().any(|node| machine.kind(node) == NodeKind::Action)
}

impl Walk {
    pub fn numbering(&self, machine: &Machine) -> Numbering {
        Numbering { actions: machine.is_activity().then(|| self.actions(machine)), steps: self.steps() }
    }

    /// The positions of an activity's actions. The start counts as one if something is decided before the first.
    fn actions(&self, machine: &Machine) -> Vec<usize> {
        let moves = self.moves();
        let mut actions: Vec<usize> =
            (0..moves.len()).filter(|&at| performs_action(machine, &moves[at])).collect();
        let decides = |taken: &Move| taken.edges().any(|edge| machine.guard(edge).is_some());
        if actions.first().is_none_or(|&first| first > 0 && moves[..=first].iter().any(decides)) {
            actions.insert(0, 0);
        }
        actions
    }

    /// There is always at least one. A long run of equal rows is given as one.
    pub fn rows<'a>(&'a self, machine: &'a Machine) -> impl Iterator<Item = Row> + 'a {
        self.rows_within(machine, self.steps().min(1)..self.steps() + 1)
    }

    /// Cuts the positions of a chart's rows into pieces of about this `length`, but never inside a run. An activity
    /// is one piece.
    pub(crate) fn row_pieces(&self, machine: &Machine, length: usize) -> Vec<Range<usize>> {
        let end = self.steps() + 1;
        let length = if machine.is_activity() { end } else { length };
        let next_cut = |&cut: &usize| (cut + length..end).find(|&at| !self.are_alike(at - 1, at));
        let cuts = std::iter::successors(Some(self.steps().min(1)), next_cut).chain([end]);
        cuts.tuple_windows().map(|(first, end)| first..end).collect()
    }

    /// The rows of one of the [pieces](Self::row_pieces).
    pub(crate) fn rows_within<'a>(
        &'a self,
        machine: &'a Machine,
        piece: Range<usize>,
    ) -> impl Iterator<Item = Row> + 'a {
        // The rows of a chart are made only as they are needed.
        let listed = machine.is_activity().then(|| self.every_row(machine));
        let (mut next, end) = listed.as_ref().map_or((piece.start, piece.end), |rows| (0, rows.len()));
        std::iter::from_fn(move || {
            let moves = |at: usize| listed.as_ref().map_or(at..at + 1, |rows| rows[at].moves.clone());
            let row = |at: usize| match &listed {
                Some(rows) => rows[at].clone(),
                None => Row { number: at.max(1), ..Row::of_chart(self.step_text(machine, at), at) },
            };
            // What an activity decides after an action lies in the moves of the next row.
            let first = next;
            let asks_same = |&at: &usize| {
                listed.as_ref().is_none_or(|rows| {
                    rows[at].conditions == rows[first].conditions && rows[at].give == rows[first].give
                })
            };
            let times = self.run_length((first..end).take_while(asks_same).map(moves));
            next += if times < runs::SHORTEST_RUN { 1 } else { times };
            match times {
                0 => None,
                1..runs::SHORTEST_RUN => Some(row(first)),
                _ => Some(self.run_row(machine, row(first), row(next - 1), times)),
            }
        })
    }

    /// The rows of an activity, with each run written out.
    pub(crate) fn every_row(&self, machine: &Machine) -> Vec<Row> {
        activity::rows(machine, self)
    }

    /// How a chart starts, which holds before row 1. `None` where the rows include the start.
    pub fn start_row(&self, machine: &Machine) -> Option<Row> {
        (!machine.is_activity() && self.steps() > 0).then(|| Row::of_chart(self.step_text(machine, 0), 0))
    }

    /// What must hold before row 1: the model's own preconditions, and how a chart starts.
    pub fn preconditions(&self, machine: &Machine) -> Vec<String> {
        let mut all: Vec<String> = machine.model().preconditions().iter().map(|it| it.text.clone()).collect();
        let Some(start) = self.start_row(machine) else { return all };
        all.extend(start.preconditions.iter().cloned());
        all.extend(start.inputs().iter().chain(&start.conditions).map(|it| format!("Started with {it}")));
        let first = self.moves().iter().take(1).flat_map(|taken| machine.active(taken));
        let states = first.filter(|&state| machine.kind(state) != NodeKind::Initial);
        all.extend(states.map(|state| format!("In {}", machine.node_name(state))));
        all.extend(self.step_text(machine, 0).checks().iter().map(|it| format!("At the start: {it}")));
        all
    }

    /// The row that holds the move at `position`, by itself even if it is one of a run.
    pub fn row_at(&self, machine: &Machine, position: usize) -> Option<Row> {
        if machine.is_activity() {
            return self.every_row(machine).into_iter().find(|row| row.moves.contains(&position));
        }
        (position <= self.steps()).then(|| Row::of_chart(self.step_text(machine, position), position))
    }
}
