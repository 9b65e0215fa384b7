//! Calling a parser of someone else's that panics on some damaged files.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and gives nothing if it panics. Such a panic prints nothing and leaves the
/// terminal as it is, since askgrid goes on.
pub fn contain<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CONTAINED.get() {
                usual(info);
            }
        }));
    });
    IS_CONTAINED.set(true);
    let outcome = panic::catch_unwind(work);
    IS_CONTAINED.set(false);
    outcome.ok()
}
