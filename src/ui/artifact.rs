//! The artifact pane: a result's tabs, or a file or data part.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::cache::Cache;
use super::{
    Surface, WHOLE_ROW, chart, grid, lines, markdown, pages, preview, scroll, split_top, theme,
};
use crate::app::bench::{Bench, Tab};
use crate::app::grid::Mode;
use crate::app::keys::{Action, Keymap};
use crate::app::tree::Tree;
use crate::app::work::Preview;
use crate::app::{App, Pane, Target};
use crate::artifact::{Block, QueryResult};
use crate::text;

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &mut App, cache: &mut Cache) {
    let (width, is_focused, block) = (
        usize::from(area.width),
        app.focus == Pane::Artifacts,
        app.context.artifact().cloned(),
    );
    let caption = match &block {
        Some(Block::Result(result)) => result.caption(),
        Some(Block::File(file)) => file.caption(),
        Some(Block::Data(_)) => "Data".into(),
        _ => "Artifacts".into(),
    };
    let aside = match app.context.bench().filter(|bench| bench.is_busy()) {
        Some(bench) => format!("◐ {}…", bench.busy.unwrap_or("Working")),
        None if is_focused && text::width(&caption) + 12 < width => {
            format!("{} back", app.keymap.key(Action::Back))
        }
        None => String::new(),
    };
    surface.put(
        area,
        0,
        &lines::ends(
            (&caption, theme::heading(is_focused)),
            (&aside, theme::FAINT),
            width,
        ),
    );

    let below = split_top(area, 2).1;
    let Some((block, bench)) = block.zip(app.context.bench_mut()) else {
        let words = "Ask a question. The table, chart and SQL of its answer open here, to sort, filter and export.";
        return surface.put_all(below, &lines::plain(words, theme::FAINT, width));
    };
    let is_covered = app.overlay.is_some();
    let mut pane = Workbench {
        surface,
        area: below,
        cache,
        keymap: &app.keymap,
        is_focused,
    };
    match &block {
        Block::Result(result) => {
            pane.area = split_top(area, 3).1;
            tabs(pane.surface, area, result, bench);
            pane.result(result, bench);
        }
        // A terminal draws a picture over whatever else is there.
        _ if is_covered && matches!(bench.preview, Some(Preview::Picture(_))) => {}
        _ => pane.file(bench),
    }
    bench.area = pane.area.as_size();
}

fn tabs(surface: &mut Surface<'_>, area: Rect, result: &QueryResult, bench: &Bench) {
    let mut line = Line::default();
    for (number, tab) in Tab::ALL.into_iter().enumerate() {
        let (name, is_filled) = match tab {
            Tab::Table => ("Table", result.table.is_some()),
            Tab::Chart => ("Chart", bench.chart(result).is_some()),
            Tab::Sql => ("SQL", result.sql.is_some()),
            Tab::Source => ("Source", true),
        };
        let span = match tab == bench.tab {
            true => Span::styled(format!("[{name}]"), theme::ACCENT.bold()),
            false => Span::styled(
                format!(" {name} "),
                if is_filled {
                    theme::PLAIN
                } else {
                    theme::FAINT
                },
            ),
        };
        surface.offer(area, 1, (line.width(), span.width()), Target::Tab(number));
        line.push_span(span);
    }
    surface.put(area, 1, &line);
}

/// The body of the pane, and what drawing into it needs.
struct Workbench<'a, 'b> {
    surface: &'a mut Surface<'b>,
    area: Rect,
    cache: &'a mut Cache,
    keymap: &'a Keymap,
    is_focused: bool,
}

impl Workbench<'_, '_> {
    fn say(&mut self, words: &str) {
        self.surface.put_all(
            self.area,
            &lines::plain(words, theme::FAINT, self.area.width.into()),
        );
    }

    fn result(&mut self, result: &std::sync::Arc<QueryResult>, bench: &mut Bench) {
        let (area, width, key) = (self.area, usize::from(self.area.width), |action| {
            self.keymap.key(action)
        });
        let chart = bench.chart(result).cloned();
        let scroll = &mut bench.scroll;
        match (bench.tab, &mut bench.grid) {
            (Tab::Table, None) => self.say(&format!(
                "This result has no table. {} shows its other tabs.",
                key(Action::NextTab)
            )),
            (Tab::Table, Some(grid)) if grid.mode == Mode::Rows => {
                grid::draw(self.surface, area, grid, self.is_focused)
            }
            (Tab::Table, Some(grid)) if grid.mode == Mode::Record => {
                let key = (
                    grid.row,
                    grid.view.row(grid.row),
                    grid.view.height(),
                    &grid.view.columns,
                    width,
                );
                let lines = self
                    .cache
                    .of(&grid.view.table, key, || pages::record(grid, width));
                self.surface.page(area, scroll, 1, |_| lines.clone());
            }
            (Tab::Table, Some(grid)) => self
                .surface
                .page(area, scroll, 1, |_| pages::statistics(grid, width).into()),
            (Tab::Chart, _) => {
                let Some(chart) = chart else {
                    return self.say(&format!(
                        "The agent sent no chart. {} charts the table's current column.",
                        key(Action::Chart)
                    ));
                };
                let lines =
                    self.cache.of(
                        &chart,
                        (bench.chart_cursor, area.as_size()),
                        || match &chart.plots {
                            Ok(plots) => chart::whole(
                                &chart,
                                plots,
                                bench.chart_cursor,
                                width,
                                area.height.into(),
                            ),
                            Err(_) => {
                                let mut lines = lines::plain(
                                    &(chart::refusal(&chart).unwrap_or_default() + "\n"),
                                    theme::NOTABLE,
                                    width,
                                );
                                lines.extend(
                                    chart
                                        .data
                                        .iter()
                                        .flat_map(|table| preview::first_rows(table, width)),
                                );
                                lines
                            }
                        },
                    );
                self.surface.put_all(area, &lines);
            }
            (Tab::Sql, _) if result.sql.is_none() => {
                self.say("The agent sent no SQL with this result.")
            }
            (Tab::Sql, _) => {
                let lines = self
                    .cache
                    .of(result, ("sql", width), || pages::sql(result, width));
                self.surface.page(area, scroll, 1, |_| lines.clone());
            }
            (Tab::Source, _) => {
                let events = bench.events.as_deref().unwrap_or_default();
                self.surface.page(area, scroll, events.len() + 1, |entry| {
                    match entry.checked_sub(1).map(|at| &events[at]) {
                        None => pages::source(result, width).into(),
                        Some(event) => self
                            .cache
                            .get((event, width), || lines::plain(event, theme::PLAIN, width)),
                    }
                });
            }
        }
    }

    fn file(&mut self, bench: &mut Bench) {
        let (area, width, cache) = (self.area, usize::from(self.area.width), &mut *self.cache);
        match &mut bench.preview {
            None => {}
            Some(Preview::Tree(tree)) => self.tree(tree),
            Some(Preview::Picture(picture)) => {
                ratatui_image::Image::new(&picture.protocol).render(area, self.surface.buffer)
            }
            Some(Preview::Markdown(passages)) => {
                self.surface
                    .page(area, &mut bench.scroll, passages.len(), |at| {
                        cache.get((&passages[at], width), || {
                            markdown::passage(&passages[at], width)
                        })
                    })
            }
            Some(Preview::Text(passages)) => {
                self.surface
                    .page(area, &mut bench.scroll, passages.len(), |at| {
                        let content = passages[at]
                            .text
                            .strip_suffix('\n')
                            .unwrap_or(&passages[at].text);
                        cache.get((content, width), || {
                            lines::plain(content, theme::PLAIN, width)
                        })
                    })
            }
            Some(Preview::Nothing(cause)) => {
                let (save, open) = (
                    self.keymap.key(Action::Export),
                    self.keymap.key(Action::OpenOutside),
                );
                self.say(&format!(
                    "{cause}\n\n{save} saves it in the working folder, and {open} opens it too."
                ));
            }
        }
    }

    fn tree(&mut self, tree: &mut Tree) {
        let (width, height) = (usize::from(self.area.width), usize::from(self.area.height));
        scroll::follow(&mut tree.top, tree.cursor, height);
        for (row, (node, is_branch)) in tree.rows(tree.top).take(height).enumerate() {
            let fold = match (is_branch, node.is_folded) {
                (true, true) => "▸ ",
                (true, false) => "▾ ",
                _ => "  ",
            };
            let mut line = Line::from(vec![
                lines::gap((2 * node.depth).min(width / 2)),
                Span::styled(fold, theme::FAINT),
            ]);
            if node.depth > 0 {
                line.extend([
                    lines::clipped(&node.key, theme::ACCENT, width / 2),
                    Span::raw(": "),
                ]);
            }
            let style = if is_branch {
                theme::FAINT
            } else {
                theme::PLAIN
            };
            line.push_span(lines::clipped(
                &node.value,
                style,
                width.saturating_sub(lines::width(&line)),
            ));
            let is_cursor = self.is_focused && tree.top + row == tree.cursor;
            self.surface.put(
                self.area,
                row,
                &if is_cursor {
                    line.style(theme::CURSOR)
                } else {
                    line
                },
            );
            self.surface
                .offer(self.area, row, WHOLE_ROW, Target::Row(tree.top + row));
        }
    }
}
