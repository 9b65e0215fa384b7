//! Fetching rows from BigQuery, and tracing figures beside them.

use crate::agent::Agent;

pub fn compare(_: &Agent) {}
