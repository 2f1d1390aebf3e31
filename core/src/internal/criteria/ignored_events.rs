//! Each event in each leaf state where it can fire nothing, which are also called sneak paths.

use smol_str::SmolStr;

use super::{Context, Goals, Subject};
use crate::internal::machine::{Machine, Trigger};
use crate::internal::model::{EdgeId, NodeId, NodeKind};
use crate::internal::work::Cancelled;

/// The most goals that are listed, as a multiple of `--limit`.
const GOALS_AT_THE_LIMIT: usize = 250;

/// Each leaf state with an event that can be sent there, and that its arrows and its ancestors' may all let pass.
pub(crate) fn ignorable(machine: &Machine) -> impl Iterator<Item = (NodeId, &SmolStr, &[EdgeId])> {
    let model = machine.model();
    let is_leaf =
        move |&node: &NodeId| machine.kind(node) == NodeKind::State && model.node(node).children.is_empty();
    machine.tree().nodes().iter().copied().filter(is_leaf).flat_map(move |leaf| {
        let may_pass = move |event: &str, state: NodeId| {
            let own = machine.outgoing(state).iter().copied().filter(|&edge| machine.listens(edge, event));
            !machine.forbids(state, event) && !machine.one_is_always_enabled(&own.collect::<Vec<_>>())
        };
        let is_ignorable =
            move |event: &str| may_pass(event, leaf) && model.ancestors(leaf).all(|it| may_pass(event, it));
        let events = machine.events().iter().filter(move |(event, _)| is_ignorable(event));
        events.map(move |(event, arrows)| (leaf, event, &arrows[..]))
    })
}

pub(super) fn goals(goals: &mut Goals, context: &Context<'_>) -> Result<(), Cancelled> {
    let &Context { machine, selection, work } = context;
    let most = selection.limit.saturating_mul(GOALS_AT_THE_LIMIT);
    for (state, event, _) in ignorable(machine) {
        work.advance(1)?;
        if goals.ignored.len() == most {
            let cut = format!("The list of ignored events was cut at {most}");
            goals.notes.push(format!("{cut}; --limit raises the most that are listed."));
            break;
        }
        let name = format!("{event} is ignored in {}", machine.name_of(state));
        let goal = goals.add(name, Subject::Ignored(state, event.clone()));
        goals.ignored.insert((state, Trigger::Event(event.clone())), goal);
    }
    if goals.ignored.is_empty() {
        let why =
            if machine.is_activity() { "An activity has no events" } else { "Every state takes every event" };
        goals.notes.push(format!("{why}, so none can be ignored."));
    }
    Ok(())
}
