//! Reading a turn from its fold, as often as it grows.

use std::time::Duration;

use super::piece::Piece;
use super::{Turn, assemble, redaction, sources};
use crate::conversation::{Fold, Log, TurnLog, TurnRecord};

/// Reads a turn again and again, without reading any unchanged output twice.
#[derive(Default)]
pub struct Reader {
    /// One for each of the fold's outputs.
    readings: Vec<Reading>,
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
                reading.pieces = sources::read(entry, fold.question().kind);
                reading.revision = entry.output.revision;
            }
        }
        let readings = self.readings.iter().map(|reading| &reading.pieces[..]);
        let mut turn = assemble::turn(fold, readings, elapsed);
        if fold.is_redacted() {
            redaction::add_notes(&mut turn);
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
