//! Comparing two results: their columns, their rows and their SQL.

pub(crate) mod sql;
