//! Conflicting transitions: arrows out of one node for one event, and the values that enable them.

use rustc_hash::FxHashSet;

use super::findings::Findings;
use super::outline::{Outline, quoted};
use crate::internal::expr::{Expr, Value, VarId};
use crate::internal::machine::Configuration;
use crate::internal::model::{EdgeId, NodeId, NodeKind};
use crate::internal::source::Span;
use crate::internal::work::Cancelled;

/// The branches of a decision or a choice, or the arrows out of a state that have one event. At least two.
#[derive(Clone, Copy)]
pub(super) struct Conflict<'a> {
    pub(super) node: NodeId,
    pub(super) event: Option<&'a str>,
    pub(super) edges: &'a [EdgeId],
}

impl<'a> Outline<'a> {
    pub(super) fn conflicts(&self) -> Vec<Conflict<'a>> {
        self.conflicts.clone()
    }

    pub(super) fn find_conflicts(&self) -> Vec<Conflict<'a>> {
        let machine = self.machine;
        let mut all = Vec::new();
        for node in self.own_nodes().filter(|&node| machine.outgoing(node).len() > 1 && !machine.forks(node))
        {
            if machine.is_activity() || machine.is_transient(node) {
                all.push(Conflict { node, event: None, edges: machine.outgoing(node) });
                continue;
            }
            let first = all.len();
            for edges in machine.arrows_sharing_events(node) {
                let event = machine.event(edges[0]);
                // With no event, a state just waits until one of its guards holds.
                if event.is_some() || machine.kind(node) == NodeKind::Initial {
                    all.push(Conflict { node, event, edges });
                }
            }
            all[first..]
                .sort_by_key(|conflict| (self.model.edge(conflict.edges[0]).branch, conflict.edges[0]));
        }
        all
    }

    /// The whole condition of an arrow, unless some of it is prose.
    pub(super) fn condition(&self, edge: EdgeId) -> Option<&'a Expr> {
        self.machine.guard(edge).filter(|guard| !guard.is_prose)?.expr.as_ref()
    }

    pub(super) fn guard_span(&self, edge: EdgeId) -> Span {
        let guard = self.machine.guard(edge).map(|guard| guard.span);
        guard.filter(|span| !span.range().is_empty()).unwrap_or(self.model.edge(edge).span)
    }

    /// What an arrow asks for, to show beside it.
    pub(super) fn demand(&self, edge: EdgeId) -> String {
        let guard = self.machine.guard(edge);
        guard.map_or("this arrow has no guard".to_owned(), |guard| {
            format!("this arrow needs {}", quoted(&guard.wording))
        })
    }
}

impl Findings<'_> {
    /// One of each group of `configs` in which `conditions` see the same values.
    pub(super) fn distinct<'c>(
        &self,
        configs: &[&'c Configuration],
        conditions: &[&Expr],
    ) -> Vec<&'c Configuration> {
        let whole = Expr::all(conditions.iter().map(|&condition| condition.clone()).collect());
        let (names, states) = (whole.names(), whole.states());
        let mut seen = FxHashSet::default();
        let is_new = |config: &&'c Configuration| {
            let memory = config.memory();
            let values: Vec<_> = names.iter().map(|name| memory.values.get(name.index())).collect();
            let active: Vec<_> = states.iter().map(|&state| config.is_at(state)).collect();
            seen.insert((values, active, &memory.assumed))
        };
        configs.iter().copied().filter(is_new).collect()
    }

    /// Values that can occur in one of `configs` and make all `conditions` hold, as in `when x = 1 and y = 2`.
    pub(super) fn witness(
        &self,
        configs: &[&Configuration],
        conditions: &[Expr],
    ) -> Result<Option<String>, Cancelled> {
        let machine = self.outline.machine;
        let whole = Expr::all(conditions.to_vec());
        for config in configs.iter().filter(|_| self.all_code_was_read) {
            self.work.advance(1)?;
            if let Some(inputs) = machine.inputs_for(&whole, config) {
                return Ok(Some(self.in_words(&whole, config, &inputs)));
            }
        }
        Ok(None)
    }

    fn in_words(&self, condition: &Expr, config: &Configuration, inputs: &[(VarId, Value)]) -> String {
        let machine = self.outline.machine;
        let values = condition.names().into_iter().filter_map(|name| {
            let (sign, value) = if machine.is_input(name) {
                ("=", &inputs.iter().find(|(input, _)| *input == name)?.1)
            } else {
                let value = config.memory().values.get(name.index())?;
                (self.explored.abstraction.relation(name, value), value)
            };
            let value = if *value == Value::Text("".into()) { "''".to_owned() } else { value.to_string() };
            Some(format!("{} {sign} {value}", machine.variable_name(name)))
        });
        let states = condition.states().into_iter().map(|state| {
            format!(
                "{} is {}",
                self.outline.name(state),
                if config.is_at(state) { "active" } else { "not active" }
            )
        });
        let parts: Vec<String> = values.chain(states).collect();
        if parts.is_empty() {
            "whatever the values".to_owned()
        } else {
            format!("when {}", parts.join(" and "))
        }
    }
}
