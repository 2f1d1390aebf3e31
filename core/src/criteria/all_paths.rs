//! Every path from start to end, with each loop taken a bounded number of times.

use super::basic_paths::stops_at;
use super::paths::{Listing, Trail, Verdict};
use super::{Context, Goals};
use crate::machine::spread;
use crate::work::Cancelled;

pub(super) fn goals(goals: &mut Goals, context: &Context<'_>) -> Result<(), Cancelled> {
    let (machine, loops) = (context.machine, context.selection.loops);
    let (flow, starts) = (machine.flow(), machine.start_places());
    let (back, entering) = (flow.back_links(&starts), flow.entering());
    let ends = machine.shape.tree.nodes().iter().copied().filter(|&place| stops_at(machine, place, false));
    let can_end = spread(flow.place_count(), ends, |place| {
        entering[place.index()].iter().map(|&at| flow.links[at].from)
    });
    let judge = |trail: &Trail<'_>| {
        if trail.path.links.last().is_some_and(|&link| back[link] && trail.times_taken(link) > loops) {
            return Verdict::Drop;
        }
        // With no end to come to, a path goes as far as the loops allow.
        let is_spent = || flow.range(trail.place).all(|link| back[link] && trail.times_taken(link) >= loops);
        let is_done = stops_at(machine, trail.place, trail.path.links.is_empty())
            || !can_end[trail.place.index()] && is_spent();
        if is_done { Verdict::Keep } else { Verdict::Extend }
    };
    let mut listing = Listing::new(flow, context.selection.limit);
    let listed = starts.iter().try_for_each(|&start| listing.walk(start, judge));
    goals.add_paths(context, (listing.sorted(), listed.is_break()), true, "paths", |_| String::new());
    Ok(())
}
