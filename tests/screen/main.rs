//! The screen, in three layers: single frames, the real loop against a loopback agent, and the
//! binary in a terminal.

#[path = "../support/mod.rs"]
mod support;

mod approvals;
mod asking;
mod charts;
mod checking;
mod composer;
mod contexts;
mod drafts;
mod frames;
mod keys;
mod live;
mod looks;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(unix)]
mod pty;
mod repeating;
mod shaping;
mod spelling;
mod still;
#[cfg(unix)]
mod terminal;
mod transcript;
mod values;
mod workbench;
mod write_up;
