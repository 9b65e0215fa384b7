//! The rows that a `/fetch` or a `/bigquery` turn has read from BigQuery.

use super::Pieces;
use crate::artifact::job_result::JobResult;
use crate::artifact::piece::{Form, Piece, Sql};
use crate::table::Table;

/// Says whether the bytes could be read.
pub(super) fn read(bytes: &[u8], known: Option<Table>, pieces: &mut Pieces<'_>) -> bool {
    let Some((result, table)) = JobResult::read(bytes, known) else {
        return false;
    };
    pieces
        .list
        .extend(result.sources.into_iter().map(Piece::Source));
    if let Some(text) = result.sql {
        pieces.push(Piece::Sql(Sql {
            text,
            is_verified: result.verified,
            precedes_table: true,
        }));
    }
    pieces.list.extend(result.job.map(Piece::Job));
    if let Some(table) = table {
        pieces.push(Piece::Name(result.name));
        pieces.push_table(table, Form::File, 0);
    }
    true
}
