//! What every test binary shares: a temporary home, a scripted loopback agent, and builders for its
//! events.
//!
//! ```ignore
//! let gate = Gate::default();
//! let reply = Reply::array([thought("Reading", "")]).wait(&gate);
//! let agent = Server::agent(reply.events([answer("42"), completed()]));
//! let output = Home::new().run(&["ask", "--agent", &agent.address(), "How many?"]);
//! ```

// Each test binary uses a different part of this.
#![allow(dead_code, unused_imports)]

#[cfg(target_os = "linux")]
mod disk;
pub mod events;
mod home;
mod reply;
mod server;
pub mod warehouse;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use disk::SmallDisk;
pub use home::{Home, Output};
use proptest::test_runner::{Config, RngSeed};
pub use reply::{Gate, Reply};
pub use server::{RESOURCE, Request, Server};

/// How long a test waits for something that should happen at once.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Blocks until `condition` holds, and fails the test if it never does.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Lines of about `len` bytes in all that hardly compress. They are the same on every run.
pub fn noise(len: usize) -> String {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let lines = (0..len / 17).map(|line| format!("{:016x}\n", hasher.hash_one(line)));
    lines.collect()
}

/// The same `cases` inputs on every run, and no file of past failures.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Fails, showing `text`, unless it holds every one of `words`.
#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}
