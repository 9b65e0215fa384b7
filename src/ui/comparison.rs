//! What a comparison says above its tables, and its two queries with their changes marked.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::theme;
use crate::compare::{MarkedSql, SqlChange, Summary};

/// Reversed text needs no colour to be seen.
const CHANGED: Style = Style::new().bold().reversed();

/// The headline, the counts, and whatever must be said beside them.
pub fn findings(summary: &Summary, width: usize) -> Lines {
    let mut lines = headline(summary, width);
    lines.extend(lines::plain(&summary.tally(), theme::PLAIN, width));
    if let Some(columns) = summary.column_changes() {
        lines.extend(lines::plain(&columns, theme::FAINT, width));
    }
    for note in &summary.notes {
        lines.extend(lines::plain(note, theme::NOTABLE, width));
    }
    lines
}

fn headline(summary: &Summary, width: usize) -> Lines {
    let style = match summary.sql_change() {
        Some(SqlChange::Logic) => theme::BAD.bold(),
        _ if summary.is_same() => theme::GOOD,
        _ => theme::STRONG,
    };
    lines::plain(&summary.headline(), style, width)
}

pub fn queries(summary: &Summary, width: usize) -> Lines {
    let Some(diff) = &summary.sql else {
        return lines::plain(
            "The SQL can be compared only where both sides have some.",
            theme::FAINT,
            width,
        );
    };
    let mut lines = headline(summary, width);
    for (title, sql) in [("Before", &diff.old), ("After", &diff.new)] {
        lines.push(Line::default());
        lines.extend(lines::heading(title, width));
        lines.extend(marked(sql, width));
    }
    lines
}

/// A line that holds a change has a mark in the margin too.
fn marked(sql: &MarkedSql, width: usize) -> Lines {
    let pieces = sql.pieces().into_iter();
    let styled =
        pieces.map(|(piece, is_changed)| (piece, if is_changed { CHANGED } else { theme::PLAIN }));
    let mut lines = lines::wrap(styled, width.saturating_sub(2));
    for line in &mut lines {
        let has_change = line.spans.iter().any(|span| span.style == CHANGED);
        line.spans.insert(
            0,
            Span::styled(if has_change { "~ " } else { "  " }, theme::NOTABLE),
        );
    }
    lines
}
