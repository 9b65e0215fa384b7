//! The artifact pane: its state for one artifact, and the actions on it.

use std::sync::Arc;

use ratatui::layout::Size;

use super::context::{Scroll, Spot, Step};
use super::grid::{Grid, Mode, View};
use super::keys::Action;
use super::message::{Effect, Request, Subject};
use super::overlay::Purpose;
use super::work::{Done, Graphics, Preview, Work};
use super::{App, Pane};
use crate::a2a::FileContent;
use crate::artifact::{Block, File, QueryResult, job_link, local};
use crate::chart::{Chart, Plot};
use crate::export::{self, Formulas};
use crate::table::Cell;
use crate::{files, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Table,
    Chart,
    Sql,
    Source,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Table, Self::Chart, Self::Sql, Self::Source];
}

#[derive(Debug, Default)]
pub struct Bench {
    pub tab: Tab,
    pub grid: Option<Grid>,
    /// One that the user made, shown in place of the agent's.
    pub chart: Option<Arc<Chart>>,
    pub chart_cursor: usize,
    pub scroll: Scroll,
    pub events: Option<Vec<String>>,
    pub preview: Option<Preview>,
    /// The size of the pane's body when it was last drawn.
    pub area: Size,
    /// What the pane is waiting for, in the user's words.
    pub busy: Option<&'static str>,
    is_arranging: bool,
    is_summarising: bool,
    is_reading: bool,
}

impl Bench {
    pub fn show(&mut self, tab: Tab) {
        (self.tab, self.scroll) = (tab, Scroll::TOP);
    }

    pub fn chart<'a>(&'a self, result: &'a QueryResult) -> Option<&'a Arc<Chart>> {
        self.chart.as_ref().or(result.chart.as_ref())
    }

    pub fn is_busy(&self) -> bool {
        self.busy.is_some() || self.is_arranging || self.is_reading
    }

    /// The work that would bring the pane up to date. One job of a kind runs at a time, so the newest wish wins.
    fn wanted(&mut self, block: &Block, graphics: Graphics) -> Option<Work> {
        if let Some(grid) = self.grid.as_ref().filter(|_| self.tab == Tab::Table) {
            if !grid.is_settled() {
                return claim(&mut self.is_arranging)
                    .then(|| Work::Arrange(grid.view.table.clone(), grid.query.clone()));
            }
            let is_shown = grid.mode == Mode::Statistics
                || grid
                    .view
                    .column(grid.column)
                    .is_some_and(|column| column.is_measure());
            let column = grid
                .current()
                .filter(|_| is_shown && grid.summary().is_none())?;
            return claim(&mut self.is_summarising)
                .then(|| Work::Summarise(grid.view.clone(), column, grid.query.filters.clone()));
        }
        let work = match (block, &self.preview) {
            (Block::Result(_), _) if self.tab == Tab::Source && self.events.is_none() => {
                Work::Events
            }
            (Block::Data(json), None) => Work::Unfold(json.clone()),
            (Block::File(file), Some(Preview::Picture(picture))) if picture.area != self.area => {
                Work::Preview(file.clone(), self.area, graphics)
            }
            (Block::File(file), None) if self.area.width > 0 => {
                Work::Preview(file.clone(), self.area, graphics)
            }
            _ => return None,
        };
        claim(&mut self.is_reading).then_some(work)
    }

    pub fn go(&mut self, step: Step, stops: usize) {
        match (self.tab, &mut self.grid, &mut self.preview) {
            (.., Some(Preview::Tree(tree))) => tree.go(step),
            (Tab::Table, Some(grid), _) if grid.mode == Mode::Rows => grid.go(step),
            (Tab::Chart, ..) if stops > 0 => {
                self.chart_cursor = step.from(self.chart_cursor, stops)
            }
            _ => self.scroll.go(step),
        }
    }
}

fn claim(flag: &mut bool) -> bool {
    !std::mem::replace(flag, true)
}

impl App {
    pub fn result(&self) -> Option<&Arc<QueryResult>> {
        if let Block::Result(result) = self.context.artifact()? {
            Some(result)
        } else {
            None
        }
    }

    /// The grid, if the table tab is showing one.
    pub fn grid(&self) -> Option<&Grid> {
        self.context
            .bench()
            .filter(|bench| bench.tab == Tab::Table)?
            .grid
            .as_ref()
    }

    pub(super) fn grid_mut(&mut self) -> Option<&mut Grid> {
        self.context.bench_mut()?.grid.as_mut()
    }

    fn plots(&self) -> &[Plot] {
        let chart = self
            .context
            .bench()
            .zip(self.result())
            .and_then(|(bench, result)| bench.chart(result));
        chart
            .and_then(|chart| chart.plots.as_deref().ok())
            .unwrap_or_default()
    }

    /// Gives the selected artifact a bench that shows it as it now is, and starts what that needs.
    pub(super) fn tend_bench(&mut self) {
        let Some((spot, block)) = self.context.selected.zip(self.context.artifact().cloned())
        else {
            return;
        };
        let bench = self.context.benches.entry(spot).or_default();
        let table = if let Block::Result(result) = &block {
            result.table.as_ref()
        } else {
            None
        };
        match (table, &mut bench.grid) {
            (Some(table), Some(grid)) if !Arc::ptr_eq(grid.source(), table) => {
                grid.replace(table.clone())
            }
            (Some(table), grid @ None) => {
                (*grid, bench.preview) = (Some(Grid::new(table.clone())), None)
            }
            (None, grid) => *grid = None,
            _ => {}
        }
        if let Some(work) = bench.wanted(&block, self.graphics) {
            self.effects
                .push(Effect::Work(self.context.info.id.clone(), spot, work));
        }
    }

    fn start(&mut self, doing: &'static str, work: Work) {
        let (id, spot) = (self.context.info.id.clone(), self.context.selected);
        if let Some((spot, bench)) = spot.zip(
            self.context
                .bench_mut()
                .filter(|bench| bench.busy.is_none()),
        ) {
            bench.busy = Some(doing);
            self.effects.push(Effect::Work(id, spot, work));
        }
    }

    pub(super) fn worked(&mut self, id: &str, spot: Spot, done: Done) {
        let Some(bench) = self
            .context_mut(id)
            .and_then(|context| context.benches.get_mut(&spot))
        else {
            return;
        };
        match &done {
            Done::Arranged(..) => bench.is_arranging = false,
            Done::Summarised(..) => bench.is_summarising = false,
            Done::Previewed(_) | Done::Events(_) => bench.is_reading = false,
            Done::Grouped(_) | Done::Charted(_) | Done::Found(_) | Done::Copied(..) => {
                bench.busy = None
            }
        }
        match (done, &mut bench.grid) {
            (Done::Arranged(table, query, rows), Some(grid))
                if Arc::ptr_eq(&table, &grid.view.table) && query == grid.query =>
            {
                (grid.view.rows, grid.applied, grid.row) = (rows, Some(query), 0);
            }
            (Done::Summarised(table, column, filters, summary), Some(grid))
                if Arc::ptr_eq(&table, &grid.view.table) =>
            {
                grid.summary = Some((column, filters, summary));
            }
            (Done::Grouped(table), grid) => {
                *grid = Some(Grid {
                    parent: grid.take().map(Box::new),
                    ..Grid::new(table.into())
                })
            }
            (Done::Charted(chart), _) => {
                (bench.chart, bench.chart_cursor, bench.tab) = (Some(chart.into()), 0, Tab::Chart)
            }
            (Done::Found(Some((row, column))), Some(grid)) => {
                (grid.row, grid.column) = (row, column);
                grid.go(Step::By(0));
                grid.slide(0);
            }
            (Done::Found(_), _) => self.note("No cell holds that."),
            (Done::Copied(text, what), _) => self.copy(text, &what),
            (Done::Previewed(preview), _) => bench.preview = Some(preview),
            (Done::Events(events), _) => bench.events = Some(events),
            (Done::Arranged(..) | Done::Summarised(..), _) => {}
        }
    }

    pub(super) fn copy(&mut self, text: String, what: &str) {
        self.note(format!("Copied {what}."));
        self.effects.push(Effect::Terminal(Request::Copy(text)));
    }

    pub(super) fn move_in_bench(&mut self, step: Step) {
        let stops = self
            .plots()
            .iter()
            .map(|plot| plot.stops())
            .max()
            .unwrap_or(0);
        // A heatmap's cursor runs along its rows, so one step down is a whole row.
        let step = match (
            step,
            self.plots().first(),
            self.context.bench().map(|bench| bench.tab),
        ) {
            (Step::By(rows), Some(Plot::Heat(heat)), Some(Tab::Chart)) => {
                Step::By(rows * heat.columns.len().cast_signed())
            }
            _ => step,
        };
        self.context
            .bench_mut()
            .into_iter()
            .for_each(|bench| bench.go(step, stops));
    }

    pub(super) fn slide_in_bench(&mut self, by: isize) {
        let stops = self
            .plots()
            .iter()
            .map(|plot| plot.stops())
            .max()
            .unwrap_or(0);
        let Some(bench) = self.context.bench_mut() else {
            return;
        };
        match (bench.tab, &mut bench.grid, &mut bench.preview) {
            (.., Some(Preview::Tree(tree))) => tree.fold(Some(by < 0)),
            (Tab::Table, Some(grid), _) if grid.mode == Mode::Record => grid.go(Step::By(by)),
            (Tab::Table, Some(grid), _) => grid.slide(by),
            (Tab::Chart, ..) => bench.chart_cursor = Step::By(by).from(bench.chart_cursor, stops),
            (tab, ..) => bench.show(Tab::ALL[Step::By(by).from(tab as usize, Tab::ALL.len())]),
        }
    }

    pub(super) fn act_on_artifact(&mut self, action: Action, number: usize) -> Option<()> {
        if let Action::PreviousArtifact | Action::NextArtifact = action {
            self.context.selected = Some(self.context.neighbour(action == Action::NextArtifact)?);
            return Some(());
        }
        let (block, (place, _)) = (self.context.artifact()?.clone(), self.context.selected?);
        let agent = self.context.info.agent.clone();
        let bench = self.context.bench_mut()?;
        match (action, block) {
            (Action::NextTab, Block::Result(_)) => {
                bench.show(Tab::ALL[(bench.tab as usize + 1) % Tab::ALL.len()])
            }
            (Action::ShowTab, Block::Result(_)) => bench.show(*Tab::ALL.get(number)?),
            (Action::Open, _) => match (&mut bench.preview, &mut bench.grid) {
                (Some(Preview::Tree(tree)), _) => tree.fold(None),
                (_, Some(grid)) if bench.tab == Tab::Table => {
                    toggle(&mut grid.mode, Mode::Record, &mut bench.scroll)
                }
                _ => {}
            },
            (Action::Export | Action::ExportRaw, Block::Result(result)) => {
                let formulas = if action == Action::ExportRaw {
                    Formulas::Raw
                } else {
                    Formulas::Guarded
                };
                let extension = match bench.tab {
                    Tab::Chart if bench.chart(&result).is_some() => "svg",
                    _ if bench.tab == Tab::Sql || result.table.is_none() => "sql",
                    _ if formulas == Formulas::Raw => "csv",
                    _ => "xlsx",
                };
                let shown = QueryResult {
                    chart: bench.chart(&result).cloned(),
                    ..QueryResult::clone(&result)
                };
                let subject = Subject::Result(
                    shown.into(),
                    bench.grid.as_ref().map(|grid| grid.view.clone()),
                    formulas,
                );
                self.prompt(
                    Purpose::Export(subject),
                    &files::safe_name(&format!("{}.{extension}", result.name)),
                );
            }
            (Action::Export | Action::OpenOutside, Block::File(file)) => {
                self.effects.push(Effect::Fetch {
                    file,
                    agent,
                    open: action == Action::OpenOutside,
                })
            }
            (Action::Export, Block::Data(json)) => {
                let content = FileContent::Bytes(json.text().as_bytes().into());
                let file = File {
                    name: "data.json".into(),
                    media_type: "application/json".into(),
                    content,
                    problem: None,
                };
                self.effects.push(Effect::Fetch {
                    file: file.into(),
                    agent,
                    open: false,
                });
            }
            (Action::OpenOutside, Block::Result(result)) => self
                .effects
                .push(Effect::Browse(job_link(result.job.as_ref()?)?)),
            (Action::LocalSql, Block::Result(result)) => {
                let is_newest = self
                    .context
                    .turns
                    .range(place + 1..)
                    .all(|(_, turn)| turn.results().all(|other| other.name != result.name));
                let [own, numbered] = local::names(&result.name, place);
                let name = if is_newest { own } else { numbered };
                let name = if name == text::identifier(&name) {
                    name
                } else {
                    format!("\"{}\"", name.replace('"', "\"\""))
                };
                self.offer(&format!("/sql SELECT * FROM {name} "));
            }
            (Action::Copy, block) => self.copy_artifact(&block)?,
            _ => {}
        }
        Some(())
    }

    fn copy_artifact(&mut self, block: &Block) -> Option<()> {
        let bench = self.context.bench()?;
        let (text, what) = match (block, bench.tab) {
            (Block::Data(json), _) => (json.text().to_owned(), "the JSON"),
            (Block::File(file), _) => (String::from_utf8(file.bytes()?.to_vec()).ok()?, "the file"),
            (Block::Result(_), Tab::Table) => {
                let grid = bench.grid.as_ref()?;
                match grid.view.column(grid.column)?.cell(grid.view.row(grid.row)) {
                    Cell::Text(text) => (export::guarded(text).into_owned(), "the cell"),
                    cell => (cell.text().to_owned(), "the cell"),
                }
            }
            (Block::Result(_), Tab::Chart) => (
                self.plots().first()?.readout(bench.chart_cursor),
                "the values",
            ),
            (Block::Result(result), Tab::Sql) => (result.sql.as_deref()?.to_owned(), "the SQL"),
            (Block::Result(result), Tab::Source) => {
                (job_link(result.job.as_ref()?)?, "the job's link")
            }
            (Block::Prose(_), _) => return None,
        };
        self.copy(text, what);
        Some(())
    }

    pub(super) fn act_on_table(&mut self, action: Action) -> Option<()> {
        self.focus = Pane::Artifacts;
        let bench = self.context.bench_mut()?;
        let grid = bench.grid.as_mut()?;
        bench.tab = Tab::Table;
        let (view, from) = (grid.view.clone(), (grid.row, grid.column));
        match action {
            Action::Sort => grid.cycle_sort(),
            Action::Mark => grid.mark(),
            Action::Hide => grid.hide(),
            Action::Reset => grid.reset(),
            Action::Freeze => {
                grid.frozen = if grid.frozen == grid.column + 1 {
                    0
                } else {
                    grid.column + 1
                }
            }
            Action::Statistics => toggle(&mut grid.mode, Mode::Statistics, &mut bench.scroll),
            Action::Filter => {
                self.prompt(Purpose::Filter(view.column(from.1)?.name().to_owned()), "")
            }
            Action::Find => self.prompt(Purpose::Find, ""),
            Action::FindNext | Action::FindPrevious => {
                let needle = Some(grid.needle.clone()).filter(|needle| !needle.is_empty())?;
                self.start(
                    "Finding",
                    Work::Find {
                        view,
                        needle,
                        from,
                        backward: action == Action::FindPrevious,
                    },
                );
            }
            Action::Group if view.column(from.1).is_some() => {
                self.start("Grouping", Work::Group(view, from.1))
            }
            Action::Chart => {
                let columns = grid.chart_columns()?;
                let conditions = grid
                    .parent
                    .iter()
                    .flat_map(|parent| parent.conditions())
                    .chain(grid.conditions())
                    .collect();
                self.start("Charting", Work::Chart(view, columns, conditions));
            }
            Action::CopyRow if view.height() > 0 => {
                let rows = Some(vec![u32::try_from(view.row(from.0)).ok()?].into());
                self.start(
                    "Copying",
                    Work::Copy {
                        view: View { rows, ..view },
                        with_header: false,
                    },
                );
            }
            Action::CopyColumn => {
                let columns = vec![grid.current()?];
                self.start(
                    "Copying",
                    Work::Copy {
                        view: View { columns, ..view },
                        with_header: true,
                    },
                );
            }
            Action::CopyTable => self.start(
                "Copying",
                Work::Copy {
                    view,
                    with_header: true,
                },
            ),
            _ => {}
        }
        Some(())
    }
}

fn toggle(mode: &mut Mode, to: Mode, scroll: &mut Scroll) {
    (*mode, *scroll) = (if *mode == to { Mode::Rows } else { to }, Scroll::TOP);
}
