//! A terminal in which analysts chat with data agents. `docs/architecture.md` is the map of this crate.

pub mod a2a;
pub mod agent;
pub mod app;
pub mod artifact;
mod auth;
mod bigquery;
pub mod chart;
pub mod cli;
mod compare;
pub mod conversation;
mod demo;
pub mod export;
mod figures;
mod files;
pub mod limits;
mod net;
mod panics;
mod routine;
mod sandbox;
pub mod settings;
pub mod store;
pub mod table;
pub mod terminal;
pub mod text;
mod threads;
pub mod ui;
pub mod workspace;
