//! Reading a turn from its fold, as often as it grows.

use std::time::Duration;

use super::amendment::Amended;
use super::piece::Piece;
use super::{Turn, assemble, comparison, redaction, sources};
use crate::conversation::{Fold, Kind, Log, TurnLog, TurnRecord};
use crate::table::Table;

/// Reads a turn again and again, without reading any unchanged output twice.
#[derive(Default)]
pub struct Reader {
    /// One for each of the fold's outputs.
    readings: Vec<Reading>,
    amended: Amended,
    /// The table in the file that the turn is about to record, if that has been read already.
    pub(crate) loaded: Option<Table>,
}

#[derive(Default)]
struct Reading {
    /// That of the output when it was read.
    revision: usize,
    pieces: Vec<Piece>,
}

impl Reader {
    pub fn read(&mut self, fold: &Fold, elapsed: Duration) -> Turn {
        self.readings
            .resize_with(fold.outputs().len(), Reading::default);
        for (entry, reading) in fold.entries().zip(&mut self.readings) {
            if reading.revision != entry.output.revision {
                // The old reading goes first, so that a large table is never in memory twice.
                reading.pieces.clear();
                reading.pieces = match fold.question().kind {
                    Kind::Load => sources::read_loaded(entry, self.loaded.take()),
                    Kind::Sql if fold.question().calls_bigquery() => {
                        sources::read_loaded(entry, self.loaded.take())
                    }
                    Kind::Ask | Kind::Sql => sources::read(entry),
                };
                reading.revision = entry.output.revision;
            }
        }
        let readings = self.readings.iter().map(|reading| &reading.pieces[..]);
        let readings: Vec<&[Piece]> = readings.collect();
        self.amended.begin_reading();
        let mut turn = assemble::turn(fold, &readings, &mut self.amended, elapsed);
        self.amended.end_reading();
        if fold.is_redacted() {
            redaction::add_notes(&mut turn);
        }
        if let Some(saved) = fold.comparison() {
            comparison::append(&mut turn, saved);
        }
        turn
    }
}

impl<Records: IntoIterator<Item = TurnRecord>> From<TurnLog<Records>> for Turn {
    fn from(log: TurnLog<Records>) -> Self {
        let elapsed = log.elapsed;
        Reader::default().read(&Fold::from(log), elapsed)
    }
}

impl From<Log> for Turn {
    fn from(log: Log) -> Self {
        TurnLog::from(log).into()
    }
}
