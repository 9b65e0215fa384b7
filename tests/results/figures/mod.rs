//! Tracing the figures in an answer's prose to its tables.
