//! Work on all cores, with results that do not depend on how many there are.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The stack of a thread that analyses models. It is as large as that of a main thread, which does the same work.
pub const STACK_BYTES: usize = 8 << 20;
/// A command that need not hold all its files takes this many at a time.
pub const BATCH: usize = 16;
/// Fewer small items than this are done before a thread has started.
const MANY: usize = 4_096;

/// `None` if it is not worth it, or if the system gives no more threads.
fn pool(is_worth_it: bool) -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    is_worth_it.then(|| POOL.as_ref())?
}

/// What `work` makes of each file, in order. A thread that waits takes up other files, so they must share no lock.
pub fn map_files<T: Send, U: Send>(files: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    match pool(files.len() > 1) {
        Some(pool) => pool.install(|| files.into_par_iter().with_max_len(1).map(work).collect()),
        None => files.into_iter().map(work).collect(),
    }
}

/// What `work` makes of each small item and its position, in order.
pub(crate) fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(usize, &T) -> U + Sync) -> Vec<U> {
    let each = |(at, item)| work(at, item);
    match pool(items.len() >= MANY) {
        Some(pool) => pool.install(|| items.par_iter().enumerate().map(each).collect()),
        None => items.iter().enumerate().map(each).collect(),
    }
}

/// The results of `job`, and of `other`, which runs beside it. `size` counts the items that `other` goes through.
pub(crate) fn beside<A, B: Send>(
    size: usize,
    job: impl FnOnce() -> A,
    other: impl Fn() -> B + Sync,
) -> (A, B) {
    let Some(pool) = pool(size >= MANY) else { return (job(), other()) };
    let mut second = None;
    let first = pool.in_place_scope(|scope| {
        scope.spawn(|_| second = Some(other()));
        job()
    });
    (first, second.unwrap_or_else(other))
}

/// Gives `take` what `make` makes of each of these large items, in order. Only a few results are held at a time, and
/// the next ones are made while those are taken.
pub(crate) fn stream<T: Sync, U: Send, E>(
    items: &[T],
    make: impl Fn(&T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let Some(pool) = pool(items.len() > 2) else { return items.iter().map(make).try_for_each(take) };
    let mut ready = Vec::new();
    for batch in items.chunks(BATCH) {
        let earlier = std::mem::take(&mut ready);
        pool.in_place_scope(|scope| {
            scope.spawn(|_| ready = batch.par_iter().map(&make).collect());
            earlier.into_iter().try_for_each(&mut take)
        })?;
    }
    ready.into_iter().try_for_each(take)
}
