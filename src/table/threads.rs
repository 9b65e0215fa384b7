//! Sharing a pass over many rows among the cores.

use std::num::NonZero;
use std::ops::Range;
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
