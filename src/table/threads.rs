//! Sharing a pass over many rows among the cores.

use std::num::NonZero;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

/// Fewer rows than this are done before a thread has started.
const MIN_PART: usize = 50_000;
const MAX_PARTS: usize = 4;

/// Cuts `0..length` into consecutive parts, and returns what `work` makes of each, in order.
pub(super) fn in_parts<T: Send>(length: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if length < 2 * MIN_PART {
        return vec![work(0..length)];
    }
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let parts = (length / MIN_PART).min(cores).min(MAX_PARTS);
    let do_part = |index: usize| work(length * index / parts..length * (index + 1) / parts);
    thread::scope(|scope| {
        let spawn = |index| thread::Builder::new().spawn_scoped(scope, move || do_part(index));
        let others: Vec<_> = (1..parts).map(spawn).collect();
        let mut outcomes = vec![do_part(0)];
        for (index, other) in (1..).zip(others) {
            outcomes.push(match other {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
                // The system has no thread to spare.
                Err(_) => do_part(index),
            });
        }
        outcomes
    })
}

/// Does `work` on each column of a table of `rows` rows, and returns the outcomes in order.
pub(super) fn by_column<Item: Send, T: Send>(
    rows: usize,
    columns: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> T + Sync,
) -> Vec<T> {
    if rows < 2 * MIN_PART {
        columns.map(work).collect()
    } else {
        on_two_threads(columns, work)
    }
}

/// Does `work` on each item, and returns the outcomes in order. This is for reading a table, which
/// under a cap on memory may need the address space that more threads would take.
pub(super) fn on_two_threads<Item: Send, T: Send>(
    items: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> T + Sync,
) -> Vec<T> {
    let queue = Mutex::new(items.enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_through = || {
        let mut outcomes = Vec::new();
        while let Some((index, item)) = next() {
            outcomes.push((index, work(item)));
        }
        outcomes
    };
    let mut outcomes = thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, work_through);
        let mut outcomes = work_through();
        // If the system has no thread to spare, this one has done it all.
        if let Ok(other) = other {
            outcomes.extend(
                other
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        outcomes
    });
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
