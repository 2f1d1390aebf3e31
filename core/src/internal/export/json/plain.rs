//! A fast path for the commonest step of a large chart: an event that shows nothing but the state that it leads to.
//!
//! A long test jumps about the model, so the words of its steps are gathered from small tables, escaped already.

use serde::Serialize;

use super::lines::{Lines, append};
use crate::internal::adjacency::Lists;
use crate::internal::machine::{Machine, Mark, Move};
use crate::internal::model::{EdgeId, NodeId};
use crate::internal::parallel;

/// Two words for each node and each arrow, as JSON strings.
#[derive(Default)]
pub(super) struct Words {
    /// The name and the id.
    nodes: Lists<u8>,
    /// The event and the id. An arrow that is not plain has neither.
    arrows: Lists<u8>,
}

/// The words of one step, in their quotes.
pub(super) struct PlainStep<'a> {
    event: &'a [u8],
    arrow: &'a [u8],
    from: &'a [u8],
    to: &'a [u8],
    state: &'a [u8],
}

fn table<A: Serialize, B: Serialize>(rows: impl Iterator<Item = Option<(A, B)>>) -> Lists<u8> {
    let mut table = Lists::default();
    for row in rows {
        table.push_with(|text| row.iter().for_each(|(first, _)| append(text, first)));
        table.push_with(|text| row.iter().for_each(|(_, second)| append(text, second)));
    }
    table
}

impl Words {
    pub(super) fn new<'a>(
        machine: &'a Machine,
        node_id: impl Fn(NodeId) -> &'a str + Sync,
        arrow_id: impl Fn(EdgeId) -> String + Sync,
    ) -> Self {
        let model = machine.model();
        // An event with `->` in it needs a `seq` as well.
        let event = |edge| machine.plain_event(edge).filter(|event| !event.contains("->"));
        let (nodes, arrows) = parallel::beside(
            model.edge_count(),
            || table(model.nodes().map(|(node, _)| Some((machine.name_of(node), node_id(node))))),
            || table(model.edges().map(|(edge, _)| Some((event(edge)?, arrow_id(edge))))),
        );
        Self { nodes, arrows }
    }

    /// `None` unless each of `moves` is plain, and none repeats the one before it, as the rows of a run do.
    pub(super) fn of(&self, moves: &[Move]) -> Option<Vec<PlainStep<'_>>> {
        let (mut steps, mut last) = (Vec::with_capacity(moves.len()), None);
        for taken in moves {
            let [Mark::Left(from), Mark::Took(edge), Mark::Entered(to)] = taken.step.marks[..] else {
                return None;
            };
            if self.arrows.item_count() == 0 || taken.after.has_memory() || last.replace(edge) == Some(edge) {
                return None;
            }
            let (event, arrow) = (&self.arrows[2 * edge.0], &self.arrows[2 * edge.0 + 1]);
            let [from, to, state] = [2 * from.0, 2 * to.0, 2 * to.0 + 1].map(|word| &self.nodes[word]);
            steps.push(PlainStep { event, arrow, from, to, state });
        }
        steps.iter().all(|step| !step.event.is_empty()).then_some(steps)
    }
}

impl PlainStep<'_> {
    pub(super) fn write_activity(&self, json: &mut Lines) {
        json.item().raw(self.event);
    }

    pub(super) fn write_state_change(&self, json: &mut Lines) {
        if self.from != self.to {
            json.item().raw(&self.from[..self.from.len() - 1]).raw(" -> ").raw(&self.to[1..]);
        }
    }

    pub(super) fn write_step(&self, json: &mut Lines) {
        json.item().raw(r#"{"event": "#).raw(self.event).raw(r#", "edges": ["#).raw(self.arrow);
        json.raw(r#"], "inputs": {}, "to": "#).raw(self.to).raw(r#", "expected": ["In "#).raw(&self.to[1..]);
        json.raw(r#"], "observe": {"state": ["#).raw(self.state);
        json.raw(r#"], "variables": {}, "outputs": [], "checks": []}}"#);
    }

    pub(super) fn write_row(&self, json: &mut Lines, number: usize) {
        json.item().raw(r#"{"number": "#).value(number).raw(r#", "give": {}, "conditions": [], "action": "#);
        json.raw(self.event).raw(r#", "expected": ["In "#).raw(&self.to[1..]).raw("]}");
    }
}
