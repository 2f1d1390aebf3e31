//! The flags that say what to cover.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use waypath_core::criteria::{Criterion, Selection};

#[derive(clap::Args)]
pub(crate) struct Depth {
    /// Treat composite states and sub-activities at this level as plain ones; 1 is the top level
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
}

impl Depth {
    pub(crate) fn get(&self) -> Option<usize> {
        self.depth.map(NonZeroUsize::get)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to cover")]
pub(crate) struct Goals {
    /// What the tests must cover; give several with commas [default: the one that suits the model]
    #[arg(short, long = "criterion", value_name = "NAME", value_delimiter = ',', value_parser = criterion_parser())]
    criteria: Vec<Criterion>,

    /// Cover all the ways into this node or arrow; may be repeated
    #[arg(short, long = "target", value_name = "NAME")]
    targets: Vec<String>,

    #[command(flatten)]
    pub(crate) depth: Depth,

    /// How often all-paths takes each loop at most [default: 1]
    #[arg(long, value_name = "N")]
    loops: Option<usize>,

    /// The most paths of a criterion, or flows of a pair of events [default: 1000]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    /// The most states to search before a goal is left unknown [default: 100000]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
}

fn criterion_parser() -> impl TypedValueParser<Value = Criterion> {
    let names =
        Criterion::ALL.iter().map(|criterion| PossibleValue::new(criterion.name()).help(criterion.summary()));
    PossibleValuesParser::new(names).try_map(|name| Criterion::from_name(&name).ok_or("unknown criterion"))
}

impl Goals {
    /// Overrides what the config says with the flags that were given.
    pub(crate) fn apply(&self, selection: &mut Selection) {
        if !self.criteria.is_empty() || !self.targets.is_empty() {
            selection.criteria.clone_from(&self.criteria);
            selection.targets.clone_from(&self.targets);
        }
        selection.loops = self.loops.unwrap_or(selection.loops);
        selection.limit = self.limit.map_or(selection.limit, NonZeroUsize::get);
        selection.max_states = self.max_states.unwrap_or(selection.max_states);
    }
}
