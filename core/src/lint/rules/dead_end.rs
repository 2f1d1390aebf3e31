use super::Rule;
use crate::diagnostic::{Code, Diagnostic};
use crate::lint::annotate::{listed, with_annotation};
use crate::lint::outline::{Outline, quoted};
use crate::model::{NodeId, NodeKind};

pub(super) const RULE: Rule = Rule::new(
    "A state has no way out, or a decision lacks a branch",
    "\
A test that comes here can neither go on nor end. This marks a state that no arrow leaves, in a chart that has a
final state or an `@end` elsewhere, and a decision or choice that has no branch for one of its answers.

    @startuml
    [*] --> Running
    Running --> Failed : fault
    Running --> [*] : stop
    @enduml

Draw the missing arrow, or say that tests may end here with `@end Failed`. In a chart with no end at all, a state
with no way out is taken to be meant, and in an activity an action with no way out is an end.
",
)
.structural(check);

fn check(outline: &Outline<'_>, found: &mut Vec<Diagnostic>) {
    for node in outline.own_nodes() {
        found.extend(match outline.model.node(node).kind {
            NodeKind::Decision | NodeKind::Choice => missing_branch(outline, node),
            NodeKind::State | NodeKind::Final | NodeKind::Fork | NodeKind::Join => {
                no_arrow_out(outline, node)
            }
            _ => None,
        });
    }
}

fn missing_branch(outline: &Outline<'_>, node: NodeId) -> Option<Diagnostic> {
    let (machine, drawn) = (outline.machine, outline.model.node(node));
    if machine.marked_ends.contains(&node) {
        return None;
    }
    let problem = |message| Diagnostic::new(Code::DeadEnd, drawn.span, message);
    match *machine.shape.outgoing(node) {
        [] if machine.flow().leaving(node).is_empty() => Some(
            problem(format!("{} has no branches", outline.name(node)))
                .with_help("draw an arrow for each answer"),
        ),
        // With nothing to decide, a diamond only brings lines together.
        [only] => {
            let guard = machine.program.edge(only).guard.as_ref()?;
            let label = machine.trigger_label(only);
            let answer = quoted(if label.is_empty() { &guard.wording } else { &label });
            let message = format!("{} has a branch for {answer} and for nothing else", outline.name(node));
            let problem = problem(message).with_help("draw a branch for the other case");
            Some(problem.with_related(outline.model.edge(only).span, "its only branch"))
        }
        _ => None,
    }
}

fn no_arrow_out(outline: &Outline<'_>, node: NodeId) -> Option<Diagnostic> {
    let (machine, model) = (outline.machine, outline.model);
    let drawn = model.node(node);
    let is_stuck = !machine.is_activity()
        && drawn.children.is_empty()
        && machine.flow().leaving(node).is_empty()
        && !machine.is_end_place(node)
        && outline.outermost_parallel(node).is_none();
    if !is_stuck {
        return None;
    }
    let is_awaited =
        |above| machine.shape.outgoing(above).iter().any(|&edge| machine.shape.waits_for_completion(edge));
    if !outline.has_end && !drawn.parent.is_some_and(is_awaited) {
        return None;
    }
    let (culprit, message) = match drawn.parent.filter(|_| drawn.kind == NodeKind::Final) {
        Some(parent) => (parent, format!("{} can finish, but no arrow leaves it then", outline.name(parent))),
        None => (node, format!("{} has no way out, and is not an end", outline.name(node))),
    };
    let culprit = model.node(culprit);
    let problem = Diagnostic::new(Code::DeadEnd, culprit.span, message);
    if model.annotation_site.is_none() || culprit.mentions.is_empty() || drawn.kind == NodeKind::Final {
        return Some(problem.with_help("draw an arrow out of it"));
    }
    let annotation = format!("@end {}", listed(&culprit.id));
    let problem =
        problem.with_help(format!("draw an arrow out of it, or let tests end here with `{annotation}`"));
    Some(with_annotation(problem, model, outline.sources, &annotation))
}
