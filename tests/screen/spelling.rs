//! Keys from their names, and frames as text.

use crossterm::event::{Event, KeyEvent};
use ratatui::buffer::Buffer;

/// The event of a key, spelt as in `config.toml`.
pub fn key(name: &str) -> Event {
    let key: askgrid::app::keys::Key = name.parse().unwrap();
    Event::Key(KeyEvent::new(key.code, key.modifiers))
}

/// What a frame reads as.
pub fn read(buffer: &Buffer) -> String {
    let mut screen = String::new();
    for row in buffer.content.chunks(buffer.area.width.max(1).into()) {
        let mut at = 0;
        while let Some(cell) = row.get(at) {
            screen += cell.symbol();
            at += askgrid::text::width(cell.symbol()).max(1);
        }
        screen.truncate(screen.trim_end_matches(' ').len());
        screen.push('\n');
    }
    screen
}
