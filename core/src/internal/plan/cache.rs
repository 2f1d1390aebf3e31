//! Lets the planner, coverage and the lints share their goals and explorations of one machine.

use std::sync::Arc;

use super::exploration::{Exploration, Explored, Key};
use crate::internal::criteria::{Criterion, Error, Goals, Selection};
use crate::internal::machine::{Abstraction, Machine, Reduction};
use crate::internal::memo::Memo;
use crate::internal::work::Work;

/// What has been searched of one machine. Every call on a cache must pass that same machine.
#[derive(Debug, Default)]
pub(crate) struct SearchCache {
    goals: Memo<Selection, Goals>,
    pub(super) explorations: Memo<Key, Explored>,
    /// Replaces the abstraction and the reduction that suit the model. Tests set it to force each on and off.
    pub(super) forced: Option<(Abstraction, Reduction)>,
    /// Replaces the size of a first look. Tests set it to force the directed search on and off.
    pub(super) first_states: Option<usize>,
}

impl SearchCache {
    pub(crate) fn goals(
        &self,
        machine: &Machine,
        selection: &Selection,
        work: &Work,
    ) -> Result<Arc<Goals>, Error> {
        self.goals.get_or_try(selection.clone(), || {
            let mut goals = Goals::new(machine, selection, work)?;
            if selection.criteria.is_empty() && goals.criteria == [Criterion::BasicPaths] {
                let arrows =
                    Exploration::new(machine, &goals, selection, self, work)?.arrows_off_feasible_paths();
                goals.add_arrows(&arrows);
            }
            Ok(goals)
        })
    }

    pub(crate) fn clear(&self) {
        self.goals.clear();
        self.explorations.clear();
    }
}
