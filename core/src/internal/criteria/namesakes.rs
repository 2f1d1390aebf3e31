//! Makes the names of goals differ, by adding what tells namesakes apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Goal;
use crate::internal::machine::Machine;
use crate::internal::model::{Element, NodeId, one_line};

/// Words for each element of a goal. Namesakes get those in which they differ.
type Detail = fn(&Machine, Element) -> String;

pub(super) fn distinguish(goals: &[Goal], names: &mut [String], machine: &Machine) {
    let mut groups = namesakes(names);
    for detail in [label, owner, id] as [Detail; 3] {
        let words =
            |goal: &Goal| goal.subject.elements(machine).into_iter().map(|it| detail(machine, it)).collect();
        groups = add_differences(goals, names, groups, words);
    }
    // Where two criteria ask for the same, the first keeps the plain name.
    let first = goals.first().map_or("", |goal| goal.criterion);
    let criterion = |goal: &Goal| vec![if goal.criterion == first { "" } else { goal.criterion }.to_owned()];
    groups = add_differences(goals, names, groups, criterion);
    if groups.is_empty() {
        return;
    }
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    for group in groups {
        let name = names[group[0]].clone();
        let free = (2..).map(|number| format!("{name} ({number})")).filter(|name| taken.insert(name.clone()));
        group[1..].iter().zip(free).for_each(|(&at, name)| names[at] = name);
    }
}

/// The positions of the goals that share each name.
fn namesakes(names: &[String]) -> Vec<Vec<usize>> {
    let mut firsts: FxHashMap<&str, usize> = FxHashMap::default();
    firsts.reserve(names.len());
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let first = *firsts.entry(name).or_insert(at);
        pairs.extend((first != at).then_some((first, at)));
    }
    pairs.sort_unstable();
    let group =
        |pairs: &[(usize, usize)]| [pairs[0].0].into_iter().chain(pairs.iter().map(|pair| pair.1)).collect();
    pairs.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

/// Gives the groups that still share a name.
fn add_differences(
    goals: &[Goal],
    names: &mut [String],
    groups: Vec<Vec<usize>>,
    words: impl Fn(&Goal) -> Vec<String>,
) -> Vec<Vec<usize>> {
    if groups.is_empty() {
        return groups;
    }
    for group in groups {
        let lists: Vec<Vec<String>> = group.iter().map(|&at| words(&goals[at])).collect();
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        let differs = |&place: &usize| lists.iter().any(|list| list.get(place) != lists[0].get(place));
        let places: Vec<usize> = (0..longest).filter(differs).collect();
        for (&at, list) in group.iter().zip(&lists) {
            let own = places.iter().filter_map(|&place| list.get(place)).filter(|words| !words.is_empty());
            let own = own.map(String::as_str).collect::<Vec<_>>().join(", ");
            if !own.is_empty() {
                names[at] += &format!(" ({own})");
            }
        }
    }
    namesakes(names)
}

fn label(machine: &Machine, element: Element) -> String {
    match element {
        Element::Edge(edge) => one_line(&machine.model().edge(edge).caption()),
        Element::Node(_) => String::new(),
    }
}

fn ends(machine: &Machine, element: Element) -> [NodeId; 2] {
    match element {
        Element::Edge(edge) => [machine.model().edge(edge).from, machine.model().edge(edge).to],
        Element::Node(node) => [node; 2],
    }
}

fn owner(machine: &Machine, element: Element) -> String {
    let model = machine.model();
    let owner = model.ancestors(ends(machine, element)[0]).find(|&above| !model.node(above).label.is_empty());
    owner.map(|owner| format!("in {}", machine.node_name(owner))).unwrap_or_default()
}

/// The author's ids, where labels hide them.
fn id(machine: &Machine, element: Element) -> String {
    let nodes = ends(machine, element).map(|node| machine.model().node(node));
    let hidden = nodes.into_iter().filter(|node| !node.mentions.is_empty() && node.id != node.label);
    let mut ids: Vec<&str> = hidden.map(|node| node.id.as_str()).collect();
    ids.dedup();
    ids.join(" -> ")
}
