//! The criteria whose goals can be read straight off the model.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Context, Criterion, Goals, Subject};
use crate::internal::machine::{Link, Mark};
use crate::internal::model::{EdgeId, Element, NodeKind};
use crate::internal::work::Cancelled;

/// The most pairs that are listed: this multiple of `--limit`, plus a number for each arrow.
const PAIRS_AT_THE_LIMIT: usize = 250;
const PAIRS_AN_ARROW: usize = 8;

pub(super) fn transitions(
    goals: &mut Goals,
    &Context { machine, .. }: &Context<'_>,
) -> Result<(), Cancelled> {
    goals.add_edges(&machine.goal_edges().collect_vec());
    Ok(())
}

impl Goals {
    /// Adds the arrows that an activity's default suite takes besides its basic paths.
    pub(crate) fn add_arrows(&mut self, arrows: &[EdgeId]) {
        self.add_edges(arrows);
        self.attribute_to(Criterion::Transitions.name());
        if !arrows.is_empty() {
            self.notes.push(format!(
                "Arrows that are goals too, because they lie on no feasible basic path: {}.",
                arrows.len()
            ));
        }
    }
}

pub(super) fn states(goals: &mut Goals, &Context { machine, .. }: &Context<'_>) -> Result<(), Cancelled> {
    for (id, node) in machine.model().nodes().filter(|&(id, _)| machine.tree().shows(id)) {
        let is_frame =
            node.kind == NodeKind::Region || node.kind == NodeKind::Group && !node.children.is_empty();
        if !is_frame && node.kind != NodeKind::Initial {
            goals.add_marked(machine.node_name(id), Subject::Element(Element::Node(id)), [Mark::Entered(id)]);
        }
    }
    Ok(())
}

pub(super) fn inherited(goals: &mut Goals, &Context { machine, .. }: &Context<'_>) -> Result<(), Cancelled> {
    for edge in machine.goal_edges() {
        let places = machine.exit_places(edge);
        if places.is_empty() || places == [machine.model().edge(edge).from] {
            goals.add_edges(&[edge]);
            continue;
        }
        for place in places {
            let mut links = machine.flow().leaving(place).iter().filter(|link| link.edge == edge);
            let Some(&first) = links.next() else { continue };
            let name = format!("{}, from {}", machine.edge_name(edge), machine.node_name(place));
            let goal = goals.add_path(name, None, vec![first]);
            links.for_each(|&other| _ = goals.paths.insert(None, &[other], goal));
        }
    }
    Ok(())
}

pub(super) fn pairs(goals: &mut Goals, context: &Context<'_>) -> Result<(), Cancelled> {
    let &Context { machine, selection, work } = context;
    let (flow, is_drawn) = (machine.flow(), |link: &&Link| !machine.model().edge(link.edge).jump);
    let links = flow.links.iter().filter(is_drawn).copied().sorted_by_key(|link| link.edge).collect_vec();
    let most =
        selection.limit.saturating_mul(PAIRS_AT_THE_LIMIT).saturating_add(links.len() * PAIRS_AN_ARROW);
    let before = goals.list.len();
    for firsts in links.chunk_by(|a, b| a.edge == b.edge) {
        work.advance(1)?;
        let listed = goals.list.len() - before;
        if listed >= most {
            let cut = format!("The list of pairs was cut at {listed}");
            goals.notes.push(format!("{cut}; --limit raises the most that are listed."));
            break;
        }
        let first_name = machine.edge_name(firsts[0].edge);
        let mut known: FxHashMap<EdgeId, _> = FxHashMap::default();
        for &first in firsts {
            for &second in flow.leaving(first.to).iter().filter(is_drawn) {
                if let Some(&goal) = known.get(&second.edge) {
                    goals.paths.insert(None, &[first, second], goal);
                } else {
                    let name = format!("{first_name}, then {}", machine.edge_name(second.edge));
                    known.insert(second.edge, goals.add_path(name, None, vec![first, second]));
                }
            }
        }
    }
    Ok(())
}

pub(super) fn boundaries(goals: &mut Goals, &Context { machine, .. }: &Context<'_>) -> Result<(), Cancelled> {
    for (id, boundary) in machine.boundaries() {
        let [condition, comparison] =
            [&boundary.value, &boundary.comparison].map(|expr| expr.show(machine.scope()));
        let comparison = match &boundary.context {
            Some(context) => format!("{comparison} while {}", context.show(machine.scope())),
            None => comparison,
        };
        let edge = machine.model().edge(boundary.edge);
        let place = machine.node_name(edge.from);
        let name = match &edge.event {
            Some(event) => format!("{condition} for {comparison}, on {} in {place}", event.text),
            None if place == comparison || place == condition => format!("{condition} at {place}"),
            None => format!("{condition} for {comparison}, at {place}"),
        };
        goals.add_marked(name, Subject::Boundary(id), [Mark::AtBoundary(id)]);
    }
    if machine.boundaries().next().is_none() {
        let note = "No guard compares a declared input or variable, so there are no boundaries.";
        goals.notes.push(note.to_owned());
    }
    Ok(())
}

pub(super) fn requirements(goals: &mut Goals, context: &Context<'_>) -> Result<(), Cancelled> {
    let machine = context.machine;
    let model = machine.model();
    let nodes = machine.tree().nodes().iter().map(|&node| Element::Node(node));
    let edges =
        model.edges().filter(|(_, edge)| machine.tree().shows(edge.from)).map(|(id, _)| Element::Edge(id));
    let tagged = nodes.chain(edges).filter(|&element| !model.notes(element).requirements.is_empty());
    let mut realised: IndexMap<&str, Vec<Element>, FxBuildHasher> = IndexMap::default();
    for element in tagged.sorted_by_key(|&element| model.span_of(element)) {
        for requirement in &model.notes(element).requirements {
            realised.entry(&requirement.text).or_default().push(element);
        }
    }
    if realised.is_empty() {
        goals.notes.push("The model has no @req, so there are no requirements to cover.".to_owned());
    }
    for (requirement, elements) in realised {
        let marks: Vec<Mark> = elements.iter().map(|&element| machine.mark_of(element)).collect();
        goals.add_marked(requirement.to_owned(), Subject::AnyOf(elements), marks);
    }
    Ok(())
}
