//! Which condition guards each arrow.

use rustc_hash::FxHashMap;

use super::compile::Compiler;
use super::yes_no::{implied, is_bare, is_else, polarity};
use super::{Boundary, BoundaryId, Guard};
use crate::internal::expr::{Expr, Parsed, Value};
use crate::internal::machine::drawing::Drawing;
use crate::internal::model::process::{Condition, Connection, Process, Split};
use crate::internal::model::{EdgeId, ModelKind, NodeId, NodeKind, one_line};
use crate::internal::source::Text;

/// The ends of `1..3`, `1-3` or `1 to 3`.
fn range(label: &str) -> Option<(&str, &str)> {
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let signs = ["..", "-", "–", " to "].into_iter().flat_map(|sign| label.match_indices(sign));
    let mut ends = signs.map(|(at, sign)| (label[..at].trim(), label[at + sign.len()..].trim()));
    ends.find(|(low, high)| number(low).zip(number(high)).is_some_and(|(low, high)| low <= high))
}

fn pieces<'a>(text: &'a str, signs: &[&str]) -> Vec<&'a str> {
    signs.iter().fold(vec![text], |parts, sign| {
        parts.iter().flat_map(|part| part.split(sign)).map(str::trim).collect()
    })
}

fn without_brackets(label: &Text) -> Text {
    let label = label.piece().trim();
    let inner = label.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let inner = inner.filter(|inner| !inner.contains(['[', ']']));
    let words = inner.map_or(label, |inner| label.of(inner).trim());
    Text::new(one_line(words.text), words.span)
}

impl Compiler<'_> {
    pub(super) fn guard(&mut self, text: &Text) -> Guard {
        let expr = self.accept(self.parse_guard(&text.text), text);
        self.guard_of(expr, one_line(&text.text), text)
    }

    fn guard_of(&self, expr: Option<Expr>, wording: String, text: &Text) -> Guard {
        let expr = expr.filter(|expr| {
            expr.names().iter().all(|name| !self.unknowable.contains(name))
                && expr.states().into_iter().all(|state| self.tree.shows(state))
        });
        Guard { is_prose: expr.is_none(), expr, wording, answer: None, excludes: None, span: text.span }
    }

    pub(super) fn guards(&mut self, drawing: &Drawing) {
        let model = self.model;
        let is_chart = model.kind() == ModelKind::StateChart;
        for &node in self.tree.nodes() {
            let (edges, kind) = (drawing.outgoing(node), drawing.kind(node));
            if let Some(process) = &model.process {
                self.process_guards(process, node, edges);
            } else if !is_chart || matches!(kind, NodeKind::Choice | NodeKind::Fork) || kind.is_history() {
                self.branch_guards(node, edges);
            } else if edges.iter().any(|&edge| model.edge(edge).guard.is_some()) {
                let mut by_event = edges.to_vec();
                by_event.sort_by_key(|&edge| model.edge(edge).event.as_ref().map(|event| &event.text));
                let event = |edge: &EdgeId| model.edge(*edge).event.as_ref().map(|event| &event.text);
                for candidates in by_event.chunk_by(|a, b| event(a) == event(b)) {
                    let texts: Vec<_> =
                        candidates.iter().map(|&edge| model.edge(edge).guard.clone()).collect();
                    let guards =
                        texts.iter().map(|text| text.as_ref().map(|text| self.guard(text))).collect();
                    self.settle(candidates, guards, false);
                }
            }
        }
    }

    /// Guards the branches of an activity's node or a chart's choice, where a whole label is a condition.
    fn branch_guards(&mut self, node: NodeId, edges: &[EdgeId]) {
        let model = self.model;
        let drawn = model.node(node);
        let label_of = |&edge: &EdgeId| {
            let edge = model.edge(edge);
            match model.kind() {
                ModelKind::Activity => without_brackets(&edge.label),
                _ => edge.guard.clone().or_else(|| edge.event.clone()).unwrap_or(Text::new("", edge.span)),
            }
        };
        let labels: Vec<Text> = edges.iter().map(label_of).collect();
        let is_decision = matches!(drawn.kind, NodeKind::Decision | NodeKind::Choice);
        let words: Vec<&str> = labels.iter().map(|label| label.text.as_str()).collect();
        let asks = match drawn.kind {
            NodeKind::Decision => true,
            // A choice's id is usually no question, but it is the only subject for a bare yes or no.
            NodeKind::Choice => {
                drawn.label != drawn.id && !drawn.is_only_named || words.iter().any(|word| is_bare(word))
            }
            // A node of any shape may hold a question.
            NodeKind::Action => words.len() > 1 && words.iter().all(|word| is_bare(word)),
            _ => false,
        };
        let question = Text::new(if asks { one_line(&drawn.label) } else { String::new() }, drawn.span);
        let guards = self.two_way(&question, &labels).unwrap_or_else(|| {
            let guard = |(at, label): (usize, &Text)| self.case(&question, label, at, &words);
            labels.iter().enumerate().map(guard).collect()
        });
        self.settle(edges, guards, is_decision);
    }

    /// Guards the arrows out of a node of a process. A flow's name stands in for a condition that cannot be evaluated.
    fn process_guards(&mut self, process: &Process, node: NodeId, edges: &[EdgeId]) {
        let (model, mut flows) = (self.model, Vec::new());
        for &edge in edges {
            match (process.edges[edge.index()], &model.edge(edge).guard) {
                (Connection::Flow(Condition::Guarded | Condition::Default), _) => flows.push(edge),
                (Connection::Catch(_), Some(words)) => {
                    self.program.edge_mut(edge).guard = Some(self.guard_of(None, words.text.clone(), words));
                }
                _ => {}
            }
        }
        let mut evaluated = |&edge: &EdgeId| {
            let condition = model.edge(edge).guard.as_ref()?;
            self.accept(self.parse_guard(&condition.text), condition).map(|_| condition.clone())
        };
        let conditions: Vec<Option<Text>> = flows.iter().map(&mut evaluated).collect();
        let is_evaluated = conditions.iter().any(Option::is_some);
        let has_answer = flows.iter().any(|&edge| is_bare(&model.edge(edge).label.text));
        let drawn = model.node(node);
        let asks =
            !is_evaluated && matches!(drawn.kind, NodeKind::Decision | NodeKind::Fork | NodeKind::Join);
        let question = Text::new(if asks { one_line(&drawn.label) } else { String::new() }, drawn.span);
        let label_of = |(&edge, condition): (&EdgeId, Option<Text>)| {
            let edge = model.edge(edge);
            let name = Some(without_brackets(&edge.label)).filter(|name| !name.text.is_empty());
            condition.or(name).or_else(|| edge.guard.clone()).unwrap_or_else(|| {
                let is_implied = has_answer && !question.text.is_empty() && flows.len() == 2;
                Text::new(
                    if is_implied { String::new() } else { format!("to {}", model.node(edge.to).name()) },
                    edge.span,
                )
            })
        };
        let labels: Vec<Text> = flows.iter().zip(conditions).map(label_of).collect();
        let words: Vec<&str> = labels.iter().map(|label| label.text.as_str()).collect();
        let two_way = if flows.is_empty() { None } else { self.two_way(&question, &labels) };
        let guards = two_way.unwrap_or_else(|| {
            let guard = |(at, label): (usize, &Text)| match is_else(&label.text) {
                true => Some(self.guard(label)),
                false => self.case(&question, label, at, &words),
            };
            labels.iter().enumerate().map(guard).collect()
        });
        self.settle(&flows, guards, process.nodes[node.index()].split == Split::Exclusive);
    }

    /// The guards of a decision that is itself a condition: that condition and its negation.
    fn two_way(&mut self, question: &Text, labels: &[Text]) -> Option<Vec<Option<Guard>>> {
        let said: Vec<_> = labels.iter().map(|label| polarity(&label.text)).collect();
        let is_two_way = labels.len() <= 2 || said.iter().all(Option::is_some);
        let has_own_guards =
            || labels.iter().any(|label| matches!(self.parse_guard(&label.text), Parsed::Expression(_)));
        let names_a_value = || labels.iter().any(|label| self.compared(question, label).is_some());
        let says_which = said.iter().any(Option::is_some) && !labels.iter().any(|label| is_else(&label.text));
        if question.text.is_empty() || !is_two_way || !says_which && (has_own_guards() || names_a_value()) {
            return None;
        }
        // `while (true)` has no declared name, but must not be read as prose that a tester can make false.
        let expr = if question.text.eq_ignore_ascii_case("true") {
            Expr::constant(Value::Bool(true))
        } else {
            self.accept(self.parse_guard(&question.text), question)?
        };
        let guard = |at: usize| {
            let opposite = said.get(at ^ 1).copied().flatten().map(|other| !other);
            let answer = said[at].or(opposite);
            let expr = if answer.unwrap_or(at == 0) { expr.clone() } else { expr.negated() };
            let mut wording = expr.show(&self.program.scope);
            // Only position decided this branch's truth value, so its label is shown for the reader to check.
            if answer.is_none() && !labels[at].text.is_empty() {
                wording = format!("{wording} ({})", labels[at].text);
            }
            Some(self.guard_of(Some(expr), wording, question))
        };
        Some((0..labels.len()).map(guard).collect())
    }

    /// `switch (mode)` with `case (fast)`, `case (> 5)`, `case (1-3)` or `case (slow, off)`, as one expression.
    fn compared(&self, question: &Text, label: &Text) -> Option<Expr> {
        let subject = question.text.trim_end_matches(['?', ' ']);
        if subject.is_empty() || label.text.is_empty() || self.program.scope.variables().is_empty() {
            return None;
        }
        let test = |part: &str| match range(part) {
            Some((low, high)) => format!("({subject}) >= {low} && ({subject}) <= {high}"),
            None if part.starts_with(['<', '>', '=', '!', '≤', '≥', '≠']) => {
                format!("({subject}) {part}")
            }
            None => format!("({subject}) == {part}"),
        };
        let all = |part: &str| {
            pieces(part, &[" and ", "&&"]).into_iter().map(test).collect::<Vec<_>>().join(" && ")
        };
        let any = || {
            pieces(&label.text, &[", ", " or ", "||"]).into_iter().map(all).collect::<Vec<_>>().join(" || ")
        };
        let parsed = |text: String| match self.parse_guard(&text) {
            Parsed::Expression(expr) => Some(expr),
            _ => None,
        };
        parsed(test(&label.text)).or_else(|| parsed(any()))
    }

    fn case(&mut self, question: &Text, label: &Text, at: usize, all: &[&str]) -> Option<Guard> {
        if let Some(expr) = self.compared(question, label) {
            let wording = expr.show(&self.program.scope);
            return Some(self.guard_of(Some(expr), wording, label));
        }
        let own = (!label.text.is_empty()).then(|| self.guard(label));
        if question.text.is_empty() || own.as_ref().is_some_and(|own| !own.is_prose) {
            return own;
        }
        let answer = match label.text.as_str() {
            "" if all.len() == 1 => return None,
            "" => implied(all, at),
            words => words,
        };
        let separator = if question.text.ends_with(['?', ':', '？']) { "" } else { ":" };
        let guard = self.guard_of(None, format!("{}{separator} {answer}", question.text), label);
        let says_enough = answer.contains(' ') || polarity(answer).is_none();
        Some(Guard { answer: says_enough.then(|| answer.to_owned()), ..guard })
    }

    /// Stores the guards of conflicting arrows.
    fn settle(&mut self, edges: &[EdgeId], mut guards: Vec<Option<Guard>>, bare_is_else: bool) {
        if guards.iter().flatten().any(|guard| guard.expr.is_some() || is_else(&guard.wording)) {
            self.add_condition_values(edges, &guards);
            self.resolve_else(edges, &mut guards, bare_is_else);
        }
        let mut boundaries: FxHashMap<Expr, BoundaryId> = FxHashMap::default();
        for (&edge, guard) in edges.iter().zip(guards) {
            let Some(guard) = guard else { continue };
            if let Some(expr) = &guard.expr {
                self.program.conditions.push(expr.clone());
                self.add_boundaries(edge, expr, &mut boundaries);
            }
            self.program.edge_mut(edge).guard = Some(guard);
        }
    }

    /// Makes each `else` the negation of the guards beside it. With `bare_is_else`, a lone unlabelled branch is one.
    fn resolve_else(&self, edges: &[EdgeId], guards: &mut [Option<Guard>], bare_is_else: bool) {
        let model = self.model;
        let words = |edge: EdgeId| {
            let edge = model.edge(edge);
            without_brackets(edge.guard.as_ref().unwrap_or(&edge.label))
        };
        let evaluated: Vec<Expr> = guards.iter().flatten().filter_map(|guard| guard.expr.clone()).collect();
        let is_alone = evaluated.len() + 1 == edges.len();
        let prose = |(&edge, guard): (&EdgeId, &Option<Guard>)| {
            guard
                .as_ref()
                .filter(|guard| guard.is_prose && !is_else(&words(edge).text))
                .map(|guard| guard.wording.clone())
        };
        let prose: Vec<String> = edges.iter().zip(&*guards).filter_map(prose).collect();
        for (&edge, guard) in
            edges.iter().zip(guards).filter(|(_, guard)| guard.as_ref().is_none_or(|guard| guard.is_prose))
        {
            let label = words(edge);
            if !evaluated.is_empty()
                && (is_else(&label.text) || bare_is_else && is_alone && label.text.is_empty())
            {
                let expr = Expr::all(evaluated.iter().map(Expr::negated).collect());
                let (wording, excludes) =
                    (expr.show(&self.program.scope), (!is_alone).then(|| prose.clone()));
                *guard = Some(Guard {
                    expr: Some(expr),
                    is_prose: !is_alone,
                    wording,
                    answer: None,
                    excludes,
                    span: label.span,
                });
            } else if let Some(guard) = guard.as_mut().filter(|guard| is_else(&guard.wording)) {
                guard.excludes = Some(prose.clone());
            }
        }
    }

    fn add_boundaries(&mut self, edge: EdgeId, guard: &Expr, known: &mut FxHashMap<Expr, BoundaryId>) {
        for found in guard.boundaries(&self.program.scope) {
            let boundaries = &mut self.program.boundaries;
            let condition = Expr::all([vec![found.condition.clone()], found.context.clone()].concat());
            let id = *known.entry(condition.clone()).or_insert_with(|| {
                let context = (!found.context.is_empty()).then(|| Expr::all(found.context));
                boundaries.push(Boundary {
                    edge,
                    comparison: found.comparison,
                    value: found.condition,
                    context,
                    condition,
                });
                BoundaryId::new(boundaries.len() - 1)
            });
            self.program.edge_mut(edge).boundaries.push(id);
        }
    }
}
