//! A line of JSON for each edge and each vertex, as `graphwalker offline` prints them.

use std::io::{self, Write};

use serde::Serialize;

use super::{Format, Planned, distinct_names, qualified_id};
use crate::internal::machine::{Machine, Move, Trigger};
use crate::internal::model::{EdgeId, NodeId, NodeKind, Origin};

pub(super) const FORMAT: Format = Format {
    name: "graphwalker",
    about: "A line of JSON for each edge and vertex, like `graphwalker offline`",
    extension: "jsonl",
    is_binary: false,
    write,
    is_ours,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(flatten)]
    element: Named<'a>,
    /// GraphWalker knows one walk only. Where this changes, a runner must reset the system.
    waypath_test: &'a str,
    /// The milliseconds to let pass before this element.
    #[serde(skip_serializing_if = "Option::is_none")]
    waypath_wait_ms: Option<u64>,
    /// The event is to be sent although the model has no edge for it here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    waypath_ignored: bool,
}

#[derive(Serialize)]
struct Named<'a> {
    #[serde(rename = "modelName")]
    model: &'a str,
    #[serde(rename = "currentElementID")]
    id: String,
    #[serde(rename = "currentElementName")]
    name: String,
}

/// Whether the first record has our key. A suite with no test has no record.
fn is_ours(bytes: &[u8]) -> bool {
    let mut records = serde_json::Deserializer::from_slice(bytes).into_iter::<serde_json::Value>();
    records.next().is_none_or(|first| first.is_ok_and(|first| first.get("waypathTest").is_some()))
}

fn write(out: &mut dyn Write, all: &[Planned<'_>]) -> io::Result<()> {
    for (planned, model) in all.iter().zip(distinct_names(all)) {
        for test in planned.tests {
            let waypath_test = &qualified_id(all, &model, test.id());
            for taken in test.walk().moves() {
                for (at, element) in elements(planned.machine, taken).into_iter().enumerate() {
                    let waypath_wait_ms = taken.step.waited.filter(|_| at == 0);
                    let waypath_ignored = at == 0 && ignored_event(taken).is_some();
                    let record = Record { element, waypath_test, waypath_wait_ms, waypath_ignored };
                    serde_json::to_writer(&mut *out, &record)?;
                    out.write_all(b"\n")?;
                }
            }
        }
    }
    Ok(())
}

fn ignored_event(taken: &Move) -> Option<&str> {
    let Trigger::Event(event) = &taken.step.trigger else { return None };
    (taken.step.waited.is_none() && taken.edges().next().is_none()).then_some(event)
}

/// The edges of a move, and then the vertices at which it arrives. A jump between shared states has no edge.
fn elements<'a>(machine: &'a Machine, taken: &Move) -> Vec<Named<'a>> {
    let model = machine.model();
    let is_drawn = |&edge: &EdgeId| !model.edge(edge).jump || model.edge(edge).details().origin.is_some();
    let mut arrived =
        if machine.is_activity() { Vec::from_iter(taken.entered().last()) } else { machine.active(taken) };
    arrived.retain(|&node| model.node(node).kind != NodeKind::Initial);
    // A start edge with no name is no step of ours, but GraphWalker prints it.
    let implied = taken.entered().filter_map(|node| machine.passes_through(node));
    let start = implied.filter(|&edge| model.edge(edge).details().origin.is_some());
    let edges = start.chain(taken.edges().filter(is_drawn)).map(|id| edge(machine, id));
    let ignored = ignored_event(taken).map(|event| named(machine, None, String::new(), event.to_owned()));
    ignored.into_iter().chain(edges).chain(arrived.into_iter().map(|id| vertex(machine, id))).collect()
}

fn named<'a>(machine: &'a Machine, origin: Option<&'a Origin>, id: String, name: String) -> Named<'a> {
    match origin {
        // A runner calls the function of that name, and none for an element that has no name.
        Some(Origin { model, id, is_named: false }) => Named { model, id: id.clone(), name: String::new() },
        Some(Origin { model, id, .. }) => Named { model, id: id.clone(), name },
        None => Named { model: machine.model().name(), id, name },
    }
}

fn edge(machine: &Machine, id: EdgeId) -> Named<'_> {
    let edge = machine.model().edge(id);
    let name = edge.event.as_ref().map_or_else(
        || if machine.is_activity() { machine.trigger_label(id) } else { String::new() },
        |event| event.text.clone(),
    );
    named(machine, edge.details().origin.as_deref(), id.to_string(), name)
}

fn vertex(machine: &Machine, id: NodeId) -> Named<'_> {
    let node = machine.model().node(id);
    named(machine, node.origin.as_deref(), node.id.clone(), machine.node_name(id))
}
