//! BigQuery's REST API, as far as checking an answer needs it: a job's rows and cost, a query of
//! the user's own, and a table's columns.

mod client;
mod error;
mod job;
mod query;
mod rows;

pub(crate) use client::{Client, root_for};
pub(crate) use error::Error;
pub(crate) use job::{JobFacts, JobReference};
pub(crate) use query::{Estimate, Place, QueryRequest};
pub(crate) use rows::{Download, Reached};
