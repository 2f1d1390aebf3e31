//! The tests of a suite, with their parts, steps and rows.

use std::io::{self, Write};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::plain::{PlainStep, Words};
use crate::internal::machine::{Machine, Move, Observation, Trigger, Walk};
use crate::internal::model::{EdgeId, NodeId};
use crate::internal::parallel;
use crate::internal::plan::{Parts, Row, StepText, Test};
use crate::internal::scripts::{ScriptStep, Stepper};

/// About this many steps are rendered as one piece.
const PIECE_STEPS: usize = 1_024;

pub(super) struct Walks<'a> {
    machine: &'a Machine,
    stepper: Stepper<'a>,
    /// A saved suite holds no position or arrow id, because those change when lines move. It has no titles and rows,
    /// because they only repeat its steps.
    is_saved: bool,
    words: Words,
    piece_steps: usize,
}

impl<'a> Walks<'a> {
    pub(super) fn new(machine: &'a Machine, is_saved: bool) -> Self {
        let (stepper, words) = (Stepper::new(machine), Words::default());
        Self { machine, stepper, is_saved, words, piece_steps: PIECE_STEPS }
    }

    pub(super) fn with_fast_path(self) -> Self {
        let words = Words::new(self.machine, |node| self.node_id(node), |edge| self.arrow_id(edge));
        Self { words, ..self }
    }

    #[cfg(test)]
    pub(super) fn in_pieces_of(self, piece_steps: usize) -> Self {
        Self { piece_steps, ..self }
    }

    fn node_id(&self, node: NodeId) -> &'a str {
        if self.is_saved { self.machine.stable_id(node) } else { &self.machine.model().node(node).id }
    }

    fn arrow_id(&self, edge: EdgeId) -> String {
        let model = self.machine.model();
        if self.is_saved { self.machine.edge_name(edge) } else { model.edge_id(model.drawn_arrow(edge)) }
    }

    /// Short tests are rendered several to a piece, and a long one in several pieces.
    pub(super) fn write_tests(
        &self,
        json: &mut Lines,
        out: &mut dyn Write,
        tests: &[Test],
        titles: &FxHashMap<&str, String>,
    ) -> io::Result<()> {
        let is_long = |test: &Test| test.walk().steps() > self.piece_steps;
        json.key("tests").open("[", true);
        for alike in tests.chunk_by(|one, other| !is_long(one) && !is_long(other)) {
            if is_long(&alike[0]) {
                self.write_test(json, Some(out), &alike[0], titles)?;
                continue;
            }
            let moves: usize = alike.iter().map(|test| test.walk().moves().len()).sum();
            let pieces = alike.chunks(alike.len().div_ceil(moves.div_ceil(self.piece_steps))).collect_vec();
            json.stream(Some(out), &pieces, |json, tests| {
                // Nothing can go wrong in writing to memory.
                tests.iter().for_each(|test| _ = self.write_test(json, None, test, titles))
            })?;
        }
        json.close("]");
        Ok(())
    }

    fn write_test(
        &self,
        json: &mut Lines,
        mut out: Option<&mut (dyn Write + '_)>,
        test: &Test,
        titles: &FxHashMap<&str, String>,
    ) -> io::Result<()> {
        json.item().open("{", true);
        json.field("id", test.id());
        if !self.is_saved {
            json.field("title", titles.get(test.id()));
            json.list("goals", test.goals());
        }
        self.write_parts(json, out.as_deref_mut(), test.walk())?;
        self.write_steps(json, out.as_deref_mut(), test.walk())?;
        if !self.is_saved {
            self.write_rows(json, out, test.walk())?;
        }
        json.close("}");
        Ok(())
    }

    /// The positions of the steps, in pieces. How a step of an activity is written depends on all that came before.
    fn pieces(&self, walk: &Walk) -> Vec<Range<usize>> {
        let end = walk.moves().len();
        let length = if self.machine.is_activity() { end } else { self.piece_steps };
        (1..end).step_by(length).map(|first| first..end.min(first + length)).collect()
    }

    fn plain(&self, walk: &Walk, positions: &Range<usize>) -> Option<Vec<PlainStep<'_>>> {
        self.words.of(&walk.moves()[positions.clone()])
    }

    fn write_parts(
        &self,
        json: &mut Lines,
        mut out: Option<&mut (dyn Write + '_)>,
        walk: &Walk,
    ) -> io::Result<()> {
        let start = walk.parts_within(self.machine, 0..1);
        // A piece of plain steps has no `Parts`.
        let mut pieces = vec![(0..1, Some(start.clone()))];
        let with_parts = |piece: &Range<usize>| {
            let parts = || walk.parts_within(self.machine, piece.clone());
            (piece.clone(), self.plain(walk, piece).is_none().then(parts))
        };
        parallel::stream(&self.pieces(walk), with_parts, |piece| {
            pieces.push(piece);
            io::Result::Ok(())
        })?;
        let all = || pieces.iter().filter_map(|(_, parts)| parts.as_ref());
        json.any("requirements", &all().flat_map(|parts| &parts.requirements).unique().collect_vec());
        json.any("preconditions", &start.preconditions);
        json.list("conditions", all().flat_map(|parts| &parts.conditions));
        let mut list = |key, items: fn(&Parts) -> &[String], write: fn(&PlainStep<'_>, &mut Lines)| {
            json.key(key).open("[", false);
            json.stream(out.as_deref_mut(), &pieces, |json, (piece, parts)| match parts {
                Some(parts) => json.items(items(parts)),
                None => self.plain(walk, piece).iter().flatten().for_each(|step| write(step, json)),
            })?;
            json.close("]");
            io::Result::Ok(())
        };
        list("activities", |parts| &parts.activities, |step, json| step.write_activity(json))?;
        list("state_changes", |parts| &parts.state_changes, |step, json| step.write_state_change(json))?;
        json.list("created", all().flat_map(|parts| &parts.created).unique());
        json.any("postconditions", &start.postconditions);
        Ok(())
    }

    /// The `start` and the `steps`.
    pub(super) fn write_steps(
        &self,
        json: &mut Lines,
        out: Option<&mut (dyn Write + '_)>,
        walk: &Walk,
    ) -> io::Result<()> {
        let Some((written, start)) = self.stepper.retrace(walk).next() else { return Ok(()) };
        let text = walk.step_text(self.machine, 0);
        json.key("start").open("{", false);
        json.optional("action", self.machine.is_activity().then_some(&text.action));
        self.write_details(json, &walk.moves()[0], &text, (!written.is_plain()).then(|| written.as_start()));
        json.close("}");
        json.key("steps").open("[", true);
        json.stream(out, &self.pieces(walk), |json, piece| {
            if let Some(steps) = self.plain(walk, piece) {
                return steps.iter().for_each(|step| step.write_step(json));
            }
            let before = if piece.start == 1 { &start } else { &walk.moves()[piece.start - 1] };
            let retraced = self.stepper.retrace_from(walk, piece.start, Some(before.after.clone()));
            for (number, (written, way)) in piece.clone().zip(retraced) {
                let text = walk.step_text(self.machine, number);
                json.object(|json| self.write_step(json, &walk.moves()[number], &text, &written, &way));
            }
        })?;
        json.close("]");
        json.optional("stop", self.stepper.stops_short(walk).then_some(true));
        Ok(())
    }

    /// `way` is the move that reading `written` gives.
    fn write_step(&self, json: &mut Lines, taken: &Move, text: &StepText, written: &ScriptStep, way: &Move) {
        let event = text.event.as_ref().filter(|_| !matches!(taken.step.trigger, Trigger::Wait(_)));
        json.field("event", event);
        json.optional("action", event.is_none().then_some(&text.action));
        json.optional("wait_ms", taken.step.waited);
        json.list("edges", way.edges().map(|edge| self.arrow_id(edge)));
        // The step is given as `.seq` text, unless its action and inputs say the same.
        let seq = (!written.is_plain() || written.name.text != text.action).then(|| written.to_string());
        self.write_details(json, taken, text, seq);
    }

    /// The keys that a start and a step share.
    fn write_details(&self, json: &mut Lines, taken: &Move, text: &StepText, seq: Option<String>) {
        json.map("inputs", text.inputs.iter().map(|(name, value)| (&**name, value)));
        json.any("preconditions", &text.preconditions);
        json.any("conditions", &text.conditions);
        json.field("to", &text.to);
        json.list("expected", text.expected());
        json.any("requirements", &text.requirements);
        json.optional("seq", seq);
        self.write_observation(json, &self.machine.observe(taken));
    }

    fn write_observation(&self, json: &mut Lines, seen: &Observation<'_>) {
        let variables = seen.variables.iter().map(|&(id, value)| (self.machine.variable_name(id), value));
        json.key("observe").open("{", false);
        json.list("state", seen.state.iter().map(|&node| self.node_id(node)));
        json.map("variables", variables);
        json.list("outputs", seen.outputs());
        json.list("checks", seen.checks());
        json.any("objects", &seen.objects().collect_vec());
        json.close("}");
    }

    fn write_rows(
        &self,
        json: &mut Lines,
        out: Option<&mut (dyn Write + '_)>,
        walk: &Walk,
    ) -> io::Result<()> {
        json.key("rows").open("[", true);
        json.stream(out, &walk.row_pieces(self.machine, self.piece_steps), |json, piece| {
            if let Some(steps) = self.plain(walk, piece) {
                return steps.iter().zip(piece.clone()).for_each(|(step, at)| step.write_row(json, at));
            }
            let rows = walk.rows_within(self.machine, piece.clone());
            rows.for_each(|row| json.object(|json| write_row(json, &row)));
        })?;
        json.close("]");
        Ok(())
    }
}

fn write_row(json: &mut Lines, row: &Row) {
    json.field("number", row.number);
    json.optional("times", row.times);
    json.any("preconditions", &row.preconditions);
    json.map("give", row.give.iter().map(|(name, value)| (&**name, value)));
    json.list("conditions", &row.conditions);
    json.optional("lane", row.lane.as_ref());
    json.field("action", &row.action);
    json.list("expected", &row.expected);
    json.any("requirements", &row.requirements);
}
