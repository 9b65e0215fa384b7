//! The `log` table, which holds the pieces of each turn's packed records in the order of their ids.

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, params};

use super::format::{PIECE_BYTES, PackedRecords, compression};
use super::{Error, Result, scrub, write};

pub(super) fn append(db: &Connection, turn: i64, pieces: &[Vec<u8>]) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO log (turn, piece) VALUES (?, ?)")?;
    for piece in pieces {
        insert.execute(params![turn, piece])?;
    }
    Ok(())
}

/// The turn's records. Damage to them is the turn's own failure, and not the store's.
pub(super) fn read(db: &Connection, turn: i64) -> Result<PackedRecords> {
    let mut records = PackedRecords::default();
    let visited = visit(db, turn, |_, piece| {
        records.pieces.push(piece.to_vec());
        Ok(())
    });
    match visited {
        Ok(()) => {}
        Err(Error::Damaged(_, cause)) => records.damage = Some(cause),
        Err(other) => return Err(other),
    }
    Ok(records)
}

/// The start of the turn's stream, if its first piece holds at most `max_len` bytes of it.
/// Appending and repacking can lengthen this, but they never change what it already holds.
pub(super) fn first(db: &Connection, turn: i64, max_len: usize) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT CAST(piece AS BLOB) FROM log WHERE turn = ? ORDER BY id LIMIT 1";
    let mut select = db.prepare_cached(sql)?;
    let piece: Option<Vec<u8>> = select.query_row([turn], |row| row.get(0)).optional()?;
    let Some(piece) = piece else {
        return Ok(None);
    };
    if compression::decompressed_len(&piece).map_err(Error::damaged)? > max_len {
        return Ok(None);
    }
    let bytes = compression::decompress(&piece).map_err(Error::damaged)?;
    Ok(Some(bytes.into_owned()))
}

/// Neighbouring pieces that together are no larger than one whole piece.
struct Run {
    first_id: i64,
    last_id: i64,
    len: usize,
    /// It is one compressed piece, so there is nothing to gain by rewriting it.
    is_packed: bool,
}

/// Joins small pieces and compresses plain ones. A slow stream is saved a few events at a time,
/// and so few events hardly compress. A turn that is damaged is left as it is.
pub(super) fn repack(db: &Connection, turn: i64) -> Result<()> {
    match repack_runs(db, turn) {
        Err(Error::Damaged(..)) => Ok(()),
        outcome => outcome,
    }
}

fn repack_runs(db: &Connection, turn: i64) -> Result<()> {
    for run in find_runs(db, turn)? {
        if !run.is_packed {
            write(db, |db| join(db, turn, &run))?;
        }
    }
    Ok(())
}

fn find_runs(db: &Connection, turn: i64) -> Result<Vec<Run>> {
    let mut runs: Vec<Run> = Vec::new();
    visit(db, turn, |id, piece| {
        let len = compression::decompressed_len(piece).map_err(Error::damaged)?;
        match runs.last_mut() {
            Some(run) if run.len + len <= PIECE_BYTES => {
                run.last_id = id;
                run.len += len;
                run.is_packed = false;
            }
            _ => runs.push(Run {
                first_id: id,
                last_id: id,
                len,
                is_packed: compression::is_compressed(piece),
            }),
        }
        Ok(())
    })?;
    Ok(runs)
}

/// Replaces a run with one piece. The pieces are read again under the write lock, because another
/// process may have repacked or deleted them since the run was found.
fn join(db: &Connection, turn: i64, run: &Run) -> Result<()> {
    let range = params![turn, run.first_id, run.last_id];
    let mut select = db.prepare_cached(
        "SELECT CAST(piece AS BLOB) FROM log WHERE turn = ? AND id BETWEEN ? AND ? ORDER BY id",
    )?;
    let mut joined = Vec::with_capacity(run.len);
    for piece in select.query_map(range, |row| row.get::<_, Vec<u8>>(0))? {
        joined.extend_from_slice(&compression::decompress(&piece?).map_err(Error::damaged)?);
    }
    if joined.len() != run.len {
        return Ok(());
    }
    let deleted: Vec<i64> = db
        .prepare_cached("DELETE FROM log WHERE turn = ? AND id BETWEEN ? AND ? RETURNING id")?
        .query_map(range, |row| row.get(0))?
        .try_collect()?;
    db.prepare_cached("INSERT INTO log (id, turn, piece) VALUES (?, ?, ?)")?
        .execute(params![run.first_id, turn, compression::compress(&joined)?])?;
    // Deleting the turn later would not know where these pieces were.
    scrub::around_rows(db, "log", &deleted)
}

/// Shows `visitor` the id and the bytes of each of the turn's pieces, in order.
fn visit(
    db: &Connection,
    turn: i64,
    mut visitor: impl FnMut(i64, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut select = db.prepare_cached("SELECT id, piece FROM log WHERE turn = ? ORDER BY id")?;
    let mut rows = select.query([turn])?;
    while let Some(row) = rows.next()? {
        let piece = row.get_ref(1)?.as_bytes().map_err(Error::damaged)?;
        visitor(row.get(0)?, piece)?;
    }
    Ok(())
}
