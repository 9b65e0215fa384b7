//! askgrid against scripted loopback agents: the protocol, its dialects, signing in, and every way
//! to go wrong.

#[path = "../support/chat.rs"]
mod chat;
#[path = "../support/mod.rs"]
mod support;

mod cards;
mod dialects;
mod failures;
mod fold;
#[cfg(unix)]
mod google;
mod limits;
mod properties;
mod recovery;
mod requests;
#[cfg(unix)]
mod signing_in;
mod streams;
#[cfg(unix)]
mod tokens;
mod viewer;
mod waiting;
