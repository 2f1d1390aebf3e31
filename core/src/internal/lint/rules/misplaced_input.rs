//! An `@enters` that moves no input.

use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::expr::VarId;
use crate::internal::machine::Machine;
use crate::internal::model::{Element, NodeId, NodeKind};
use crate::internal::source::Text;
use crate::internal::spelling;

pub(super) fn check(machine: &Machine) -> impl Iterator<Item = Diagnostic> {
    let model = machine.model();
    let nodes = model.nodes().filter(|&(id, _)| machine.tree().shows(id)).map(|(id, _)| Element::Node(id));
    let elements =
        nodes.chain(model.edges().map(|(id, _)| Element::Edge(id))).take_while(|_| model.has_notes());
    let named = elements.flat_map(move |at| model.notes(at).enters.iter().map(move |name| (at, name)));
    named.filter_map(|(element, name)| problem(machine, element, name))
}

fn problem(machine: &Machine, element: Element, name: &Text) -> Option<Diagnostic> {
    let useless = |message: String, help| Diagnostic::new(Code::LostText, name.span, message).with_help(help);
    let action = match element {
        Element::Node(node) if machine.is_activity() && machine.kind(node) == NodeKind::Action => node,
        _ => {
            let help = "put it above a line that declares an action of an activity";
            return Some(useless("`@enters` has no effect here".to_owned(), help));
        }
    };
    let Some(input) = machine.scope().find(&name.text).filter(|&id| machine.is_input(id)) else {
        let known = machine.variable_ids().filter(|&id| machine.is_input(id));
        let near = spelling::nearest(&name.text, known.map(|id| machine.variable_name(id)));
        let message = format!("no input is called `{}`", name.text);
        return Some(Diagnostic::new(Code::UnknownName, name.span, message).with_suggestion(near));
    };
    (!is_read_after(machine, action, input)).then(|| {
        let message = format!("nothing reads `{}` after this action", name.text);
        useless(message, "move it to an action before the decision that reads it")
    })
}

fn is_read_after(machine: &Machine, action: NodeId, input: VarId) -> bool {
    let (flow, model) = (machine.flow(), machine.model());
    let reached = flow.reachable(&machine.entry_places(action));
    let mut places = model.nodes().map(|(id, _)| id).filter(|id| reached[id.index()]).chain([action]);
    places.any(|place| {
        let on_arrows = flow.leaving(place).iter().flat_map(|link| machine.inputs_on(link.edge));
        on_arrows.chain(machine.inputs_on_entry(place)).any(|read| read == input)
    })
}
