//! Sharing the work on a large answer among the cores.

use std::num::NonZero;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

/// Fewer rows than this are done before a thread has started.
const MIN_PART: usize = 50_000;
const MAX_PARTS: usize = 4;
/// Under a cap on memory, an answer that is being read may need the address space that more threads
/// would take.
pub const READING_THREADS: usize = 2;

/// Cuts `0..length` into consecutive parts, and returns what `work` makes of each, in order.
pub fn in_parts<T: Send>(length: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if length < 2 * MIN_PART {
        return vec![work(0..length)];
    }
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let parts = (length / MIN_PART).min(cores).min(MAX_PARTS);
    let ranges = (0..parts).map(|index| length * index / parts..length * (index + 1) / parts);
    share(parts, ranges, work)
}

/// Does `work` on each column of a new table of `rows` rows, and returns the outcomes in order.
pub fn by_column<Item: Send, T: Send>(
    rows: usize,
    columns: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> T + Sync,
) -> Vec<T> {
    if rows < 2 * MIN_PART {
        columns.map(work).collect()
    } else {
        share(READING_THREADS, columns, work)
    }
}

/// Does `work` on each item, and returns the outcomes in order. This thread is one of the
/// `threads`, so the work is done even if the system has none to spare.
pub fn share<Item: Send, T: Send>(
    threads: usize,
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
        let spawn = |_| {
            thread::Builder::new()
                .spawn_scoped(scope, work_through)
                .ok()
        };
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut outcomes = work_through();
        for other in others {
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
