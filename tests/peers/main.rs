//! The real binary against programs that we did not write. They need Python, so only `.ci/run` runs
//! them.

#![cfg(unix)]

#[path = "../support/chat.rs"]
mod chat;
#[path = "../support/mod.rs"]
mod support;

mod frameworks;
mod google;
mod grpc;
mod keys;
mod oauth;
mod peer;
mod sdk;
mod vega;
