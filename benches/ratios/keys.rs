//! The time from a key to its frame on a busy screen, against a calm one.

use crate::agent::Agent;
use crate::answers::open_million;
use crate::live::Live;
use crate::measure::{ms, quantile, report, timed};
use crate::stores;
use crate::support::Home;

const PRESSES: usize = 1000;
pub const FRAME: f64 = 1.0 / 60.0;

pub fn compare(agent: &Agent) {
    let home = Home::new();
    let calm = typing_after_one_turn(&home, agent);
    report_key("in 1,000,000 rows", moving_in_a_million(&home, agent), calm);
    report_key("going back through 5,000 turns", going_back(agent), calm);
    report_key(
        "with 20 streams running",
        typing_beside_streams(&home, agent),
        calm,
    );
}

/// The target is met by twice the calm screen's time, or else by one frame.
fn report_key(what: &str, busy: f64, calm: f64) {
    let work = format!("Key to frame, p99, {what}");
    if busy <= 2.0 * calm {
        report(&work, (busy, calm), ms, "one short turn", 2.0);
    } else {
        report(&work, (busy, FRAME), ms, "one frame", 1.0);
    }
}

/// The 99th percentile of the time that `press` takes. It is given the number of presses so far.
fn slow_press(press: impl Fn(usize)) -> f64 {
    quantile(0.99, (0..PRESSES).map(|count| timed(|| press(count))))
}

fn typing(live: &Live) -> f64 {
    slow_press(|count| {
        if count % 2 == 0 {
            live.press("§").shows("› §");
        } else {
            live.press("backspace").shows("› Ask");
        }
    })
}

fn typing_after_one_turn(home: &Home, agent: &Agent) -> f64 {
    let live = Live::open(home.path(), &agent.address, None);
    live.enter("lines 3 sse").shows("✓ completed");
    typing(&live)
}

fn typing_beside_streams(home: &Home, agent: &Agent) -> f64 {
    let live = Live::open(home.path(), &agent.address, None);
    for _ in 0..20 {
        live.press("ctrl+n").shows("New context");
        live.enter("endless").shows("word");
    }
    typing(&live)
}

fn moving_in_a_million(home: &Home, agent: &Agent) -> f64 {
    let live = open_million(home, agent);
    slow_press(|count| {
        let row = askgrid::text::group_digits(&(count + 2).to_string());
        live.press("j").shows(&format!("row {row}/"));
    })
}

fn going_back(agent: &Agent) -> f64 {
    let store = stores::fill(agent, 1, 5000, 20);
    let live = Live::open(store.home.path(), "demo", Some(&store.newest));
    live.shows("question 4999").press("shift+tab");
    slow_press(|count| {
        live.press("[")
            .shows(&format!("question {} ", 4998 - count));
    })
}
