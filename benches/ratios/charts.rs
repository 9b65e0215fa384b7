//! Reading and drawing a large chart.

use crate::agent::Agent;

pub fn compare(_: &Agent) {}
