//! Mutants with other outputs and assignments.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lister;
use crate::internal::criteria::Error;
use crate::internal::criteria::ignored_events::ignorable;
use crate::internal::machine::{Machine, Mutation, Statement};
use crate::internal::model::{EdgeId, Element, NodeId};

fn element_name(machine: &Machine, element: Element) -> String {
    match element {
        Element::Edge(edge) => format!("`{}`", machine.edge_name(edge)),
        Element::Node(node) => machine.node_name(node),
    }
}

fn statement_text(machine: &Machine, statement: Statement) -> String {
    let assignment = machine.assignment(statement);
    format!("`{} = {}`", machine.variable_name(assignment.variable), assignment.value.show(machine.scope()))
}

fn is_shown(machine: &Machine, element: Element) -> bool {
    machine.tree().shows(match element {
        Element::Edge(edge) => machine.model().edge(edge).from,
        Element::Node(node) => node,
    })
}

/// The assignments of an arrow. In an activity those of the action that it leads to count too.
fn statements_of(machine: &Machine, edge: EdgeId) -> Vec<Statement> {
    let mut statements = machine.statements(Element::Edge(edge));
    if machine.is_activity() {
        statements.extend(machine.statements(Element::Node(machine.model().edge(edge).to)));
        // Another branch would read an input that the test has not been given there.
        statements.retain(|&it| {
            !machine.assignment(it).value.names().into_iter().any(|name| machine.is_input(name))
        });
    }
    statements
}

/// The arrows of a chart that run the entry or exit action which holds `statement`.
fn arrows_running(machine: &Machine, state: NodeId, statement: Statement) -> Vec<EdgeId> {
    let (tree, is_entry) = (machine.tree(), machine.statements(Element::Node(state)).contains(&statement));
    let runs = |&edge: &EdgeId| {
        let (drawn, leaves) = (machine.model().edge(edge), machine.leaves_state(edge, state));
        if is_entry {
            tree.holds(state, drawn.to) && (leaves || !tree.holds(state, drawn.from))
        } else {
            leaves && (tree.holds(state, drawn.from) || tree.holds(drawn.from, state))
        }
    };
    machine.goal_edges().filter(|_| !machine.is_activity()).filter(runs).collect()
}

/// The distinct assignments of each state, on its arrows or in its own actions, and of the arrows of each event.
struct Nearby<'a> {
    machine: &'a Machine,
    by_state: FxHashMap<NodeId, Vec<Statement>>,
    by_event: FxHashMap<&'a str, Vec<Statement>>,
}

impl<'a> Nearby<'a> {
    fn new(machine: &'a Machine) -> Self {
        let mut nearby = Self { machine, by_state: FxHashMap::default(), by_event: FxHashMap::default() };
        let add = |list: &mut Vec<Statement>, new: Statement| {
            if list.iter().all(|&known| machine.assignment(known) != machine.assignment(new)) {
                list.push(new);
            }
        };
        for edge in machine.goal_edges() {
            for statement in statements_of(machine, edge) {
                add(nearby.by_state.entry(machine.model().edge(edge).from).or_default(), statement);
                machine
                    .event(edge)
                    .into_iter()
                    .for_each(|event| add(nearby.by_event.entry(event).or_default(), statement));
            }
        }
        for (id, effect) in machine.effects().filter(|_| !machine.is_activity()) {
            if let Element::Node(state) = effect.owner {
                (0..effect.assignments.len())
                    .for_each(|at| add(nearby.by_state.entry(state).or_default(), (id, at)));
            }
        }
        nearby
    }

    fn besides(&self, state: NodeId, event: Option<&str>, own: &[Statement]) -> Vec<Statement> {
        let machine = self.machine;
        let of_event = event.and_then(|event| self.by_event.get(event));
        let states =
            std::iter::once(state).chain(machine.model().ancestors(state).filter(|_| !machine.is_activity()));
        let all = states.filter_map(|state| self.by_state.get(&state)).chain(of_event).flatten().copied();
        let others =
            all.filter(|&other| own.iter().all(|&own| machine.assignment(own) != machine.assignment(other)));
        others
            .unique_by(|&other| (machine.assignment(other).variable, &machine.assignment(other).value))
            .collect()
    }
}

impl Lister<'_> {
    pub(super) fn wrong_outputs(&mut self) -> Result<(), Error> {
        let (machine, model) = (self.machine, self.machine.model());
        for (id, effect) in
            machine.effects().filter(|(_, it)| !it.prose.is_empty() && is_shown(machine, it.owner))
        {
            let name = format!("{} drops or changes `{}`", element_name(machine, effect.owner), effect.prose);
            self.add_at(Mutation::MissingOutput(id), effect.owner, effect.span, name)?;
        }
        let nodes = model.nodes().map(|(id, _)| Element::Node(id));
        for element in
            nodes.chain(model.edges().map(|(id, _)| Element::Edge(id))).filter(|&it| is_shown(machine, it))
        {
            let notes = model.notes(element);
            for (at, check) in notes.expect.iter().chain(&notes.post).enumerate() {
                let name = format!("{} fails `{}`", element_name(machine, element), check.text);
                self.add_at(Mutation::FailedCheck(element, at), element, check.span, name)?;
            }
        }
        Ok(())
    }

    pub(super) fn missing_effects(&mut self) -> Result<(), Error> {
        let machine = self.machine;
        for (id, effect) in machine.effects().filter(|(_, effect)| is_shown(machine, effect.owner)) {
            for statement in (0..effect.assignments.len()).map(|at| (id, at)) {
                let (owner, text) = (element_name(machine, effect.owner), statement_text(machine, statement));
                let name = format!("{owner} does not set {text}");
                self.add_at(Mutation::MissingAssignment(statement), effect.owner, effect.span, name)?;
                // A program with no entry and exit actions has to repeat them on each arrow, and may miss one.
                let Element::Node(state) = effect.owner else { continue };
                let arrows = arrows_running(machine, state, statement);
                for &edge in arrows.iter().filter(|_| arrows.len() > 1) {
                    let name = format!("{owner} does not set {text} on `{}`", machine.edge_name(edge));
                    self.add(Mutation::MissingAssignmentBy(statement, edge), Element::Edge(edge), name)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn extra_effects(&mut self) -> Result<(), Error> {
        let (machine, nearby) = (self.machine, Nearby::new(self.machine));
        if nearby.by_state.is_empty() {
            return Ok(());
        }
        for edge in machine.goal_edges() {
            let from = machine.model().edge(edge).from;
            for statement in nearby.besides(from, machine.event(edge), &statements_of(machine, edge)) {
                let name =
                    format!("`{}` also sets {}", machine.edge_name(edge), statement_text(machine, statement));
                self.add(Mutation::ExtraAssignment { edge, statement }, Element::Edge(edge), name)?;
            }
        }
        for (state, event, _) in ignorable(machine) {
            for statement in nearby.besides(state, Some(event), &[]) {
                let (place, text) = (machine.name_of(state), statement_text(machine, statement));
                let mutation = Mutation::AssignsWhenIgnored { state, event: event.clone(), statement };
                self.add(
                    mutation,
                    Element::Node(state),
                    format!("`{event}`, ignored in {place}, sets {text}"),
                )?;
            }
        }
        Ok(())
    }
}
