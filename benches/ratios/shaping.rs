//! Grouping, pivoting and computing on a large table.

use crate::agent::Agent;

pub fn compare(_: &Agent) {}
