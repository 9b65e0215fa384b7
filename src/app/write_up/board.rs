//! The overlay in which a write-up is put in order: a row for its title, its summary and each star.

use crossterm::event::KeyCode;

use super::Field;
use crate::app::effect::Effect;
use crate::app::focus::Pane;
use crate::app::key::Key;
use crate::app::overlays::state::Overlay;
use crate::app::scroll::{self, Motion};
use crate::app::state::App;
use crate::app::transcript;
use crate::store::{Star, WriteUp};

/// The rows of the title and the summary.
const FRONT_ROWS: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Board {
    pub cursor: usize,
    pub top: usize,
}

pub(crate) enum Row<'a> {
    Title,
    Summary,
    Star(&'a Star),
}

impl Board {
    pub fn rows(write_up: &WriteUp) -> Vec<Row<'_>> {
        [Row::Title, Row::Summary]
            .into_iter()
            .chain(write_up.stars.iter().map(Row::Star))
            .collect()
    }
}

impl App {
    pub(in crate::app) fn press_on_board(&mut self, mut board: Board, key: Key) {
        let Some(write_up) = self.write_up() else {
            return;
        };
        let rows = FRONT_ROWS + write_up.stars.len();
        board.cursor = scroll::clamp(board.cursor, rows);
        let star = board
            .cursor
            .checked_sub(FRONT_ROWS)
            .and_then(|position| write_up.stars.get(position));
        let of = star.map(|star| star.of.clone());
        let is_empty = write_up.stars.is_empty();
        match (key.code, key.typed(), of) {
            (KeyCode::Up, ..) | (_, Some('k'), _) => self.move_cursor(board, -1, rows),
            (KeyCode::Down, ..) | (_, Some('j'), _) => self.move_cursor(board, 1, rows),
            (KeyCode::Home, ..) => self.move_cursor(board, -rows.cast_signed(), rows),
            (KeyCode::End, ..) | (_, Some('G'), _) => {
                self.move_cursor(board, rows.cast_signed(), rows)
            }
            (KeyCode::Enter, _, None) | (_, Some('h'), None) if board.cursor == 0 => {
                self.edit_field(Field::Title, Some(board))
            }
            (KeyCode::Enter, _, None) | (_, Some('h'), None) => {
                self.edit_field(Field::Summary, Some(board))
            }
            (KeyCode::Enter, _, Some(of)) => self.edit_field(Field::Note(of), Some(board)),
            (_, Some('h'), Some(of)) => self.edit_field(Field::Heading(of), Some(board)),
            (_, Some('K'), Some(_)) => self.move_star(board, -1),
            (_, Some('J'), Some(_)) => self.move_star(board, 1),
            (_, Some('x' | '*'), Some(of)) => self.unstar(of, Some(board)),
            (_, Some('g'), Some(of)) => {
                self.open_overlay = None;
                transcript::actions::go_to_turn(&mut self.context, of.turn);
                self.focus = Pane::Transcript;
            }
            (_, Some('p' | 'e'), _) if is_empty => self.out.note("Star a turn or a result first."),
            (_, Some('p'), _) => {
                self.out.note("Putting the write-up together…");
                self.out
                    .effect(Effect::PreviewWriteUp(Box::new(self.context.info.clone())));
            }
            (_, Some('e'), _) => self.ask_where_to_export_write_up(),
            (KeyCode::Esc | KeyCode::F(9), ..) | (_, Some('q'), _) => self.open_overlay = None,
            _ => {}
        }
    }

    pub(in crate::app) fn press_on_preview(&mut self, board: Board, key: Key) -> bool {
        match (key.code, key.typed()) {
            (KeyCode::Esc, _) | (_, Some('p' | 'q')) => {
                self.open_overlay = Some(Overlay::WriteUp(board))
            }
            (_, Some('e')) => self.ask_where_to_export_write_up(),
            _ => return false,
        }
        true
    }

    fn move_cursor(&mut self, board: Board, by: isize, rows: usize) {
        let cursor = Motion::By(by).apply(board.cursor, rows);
        self.open_overlay = Some(Overlay::WriteUp(Board { cursor, ..board }));
    }

    /// Swaps the star under the cursor with its neighbour. Ranks that two screens gave twice are
    /// set right on the way.
    fn move_star(&mut self, board: Board, by: isize) {
        let mut stars = self
            .write_up()
            .map(|write_up| write_up.stars.clone())
            .unwrap_or_default();
        let (from, count) = (board.cursor - FRONT_ROWS, stars.len());
        let to = Motion::By(by).apply(from, count);
        stars.swap(from, to);
        for (rank, star) in (0..).zip(stars) {
            if star.words.rank != rank {
                self.put_star(star.of, |words| words.rank = rank);
            }
        }
        self.open_overlay = Some(Overlay::WriteUp(Board {
            cursor: FRONT_ROWS + to,
            ..board
        }));
    }
}
