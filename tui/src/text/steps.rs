//! The steps of one test.
//!
//! The table is the test case: its columns hold the branch conditions and the activities, and the expected
//! results hold the object state changes and the objects created.

use std::io;
use std::slice::from_ref;

use waypath_core::machine::{Machine, Walk};
use waypath_core::model::{ModelKind, NodeKind};
use waypath_core::plan::StepText;

use super::table::{Column, Table};
use crate::output::Output;

pub(super) fn write(out: &mut Output<'_>, machine: &Machine, walk: &Walk) -> io::Result<()> {
    match machine.model().kind() {
        ModelKind::Activity => write_activity(out, machine, walk),
        _ => write_chart(out, machine, walk),
    }
}

fn inputs(step: &StepText) -> Vec<String> {
    step.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect()
}

fn write_chart(out: &mut Output<'_>, machine: &Machine, walk: &Walk) -> io::Result<()> {
    let titles = ["Precondition", "Event", "Input", "Condition", "Expected result"].map(Column::new);
    let [precondition, event, input, condition, expected] = titles;
    let mut table = Table::new(out, [Column::number("#"), precondition, event, input, condition, expected]);
    for number in 0..=walk.steps() {
        let step = walk.step_text(machine, number);
        let (number, event) = match number {
            0 => (String::new(), &"(start)".to_owned()),
            _ => (number.to_string(), &step.action),
        };
        let (inputs, expected) = (inputs(&step), step.expected());
        table.row_of_lists([
            &[number],
            &step.preconditions,
            from_ref(event),
            &inputs,
            &step.conditions,
            &expected,
        ])?;
    }
    table.finish()
}

/// The steps of an activity up to the next one at which there is something to do or to check.
#[derive(Default)]
struct Stretch {
    preconditions: Vec<String>,
    inputs: Vec<String>,
    conditions: Vec<String>,
}

fn write_activity(out: &mut Output<'_>, machine: &Machine, walk: &Walk) -> io::Result<()> {
    let titles =
        ["Precondition", "Input", "Condition", "Lane", "Activity", "Expected result"].map(Column::new);
    let [precondition, input, condition, lane, activity, expected] = titles;
    let mut table =
        Table::new(out, [Column::number("#"), precondition, input, condition, lane, activity, expected]);
    let (mut stretch, mut first) = (Stretch::default(), 1);
    for (number, taken) in walk.moves().iter().enumerate() {
        let mut step = walk.step_text(machine, number);
        let expected = if has_checks(&step) { step.expected() } else { Vec::new() };
        stretch.inputs.extend(inputs(&step));
        stretch.preconditions.append(&mut step.preconditions);
        stretch.conditions.append(&mut step.conditions);
        if step.activities.is_empty() && expected.is_empty() && number < walk.steps() {
            continue;
        }
        let reached = taken.entered().last().map(|node| machine.model().node(node));
        let lane = reached.filter(|node| node.kind == NodeKind::Action).and_then(|node| node.lane.clone());
        if step.activities.is_empty() {
            step.activities.push(format!("({})", step.action));
        }
        let numbers = if first < number { format!("{first}-{number}") } else { number.to_string() };
        let Stretch { preconditions, inputs, conditions } = std::mem::take(&mut stretch);
        let lane = lane.as_slice();
        table.row_of_lists([
            &[numbers],
            &preconditions,
            &inputs,
            &conditions,
            lane,
            &step.activities,
            &expected,
        ])?;
        first = number + 1;
    }
    table.finish()
}

/// Whether more is expected of a step than that its activity happens.
fn has_checks(step: &StepText) -> bool {
    let lists = [&step.outputs, &step.created, &step.state_changes, &step.postconditions];
    !step.changes.is_empty() || lists.iter().any(|list| !list.is_empty())
}
