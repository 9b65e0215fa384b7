//! The actions on an artifact as a whole: choosing it or its tab, and getting it out of askgrid.

use std::sync::Arc;

use super::comparison::{self, ComparisonTab};
use super::grid::View;
use super::id::ArtifactId;
use super::pane::{ArtifactPane, Tab};
use super::work::Work;
use super::{sync, table};
use crate::a2a::{FileContent, Json};
use crate::app::action::ArtifactAction;
use crate::app::effect::{Effect, Subject};
use crate::app::focus::Pane;
use crate::app::open_context::Context;
use crate::app::outbox::{Outbox, Outcome};
use crate::app::overlays::prompt::Purpose;
use crate::artifact::{Block, File, QueryResult, job_link, local};
use crate::export::{self, CsvOptions, Formulas};
use crate::table::Cell;
use crate::{files, text};

pub fn is_available(action: ArtifactAction, context: &Context) -> bool {
    match action {
        ArtifactAction::Previous => context.previous_artifact().is_some(),
        ArtifactAction::Next => context.next_artifact().is_some(),
        ArtifactAction::NextTab | ArtifactAction::ShowTab => context.result().is_some(),
        ArtifactAction::LocalSql | ArtifactAction::ExportForExcel => table::is_available(context),
        ArtifactAction::OpenOutside => match context.artifact() {
            Some(Block::Result(result)) => {
                result.job.is_some() && context.pane().is_some_and(|pane| pane.tab == Tab::Source)
            }
            Some(Block::File(_)) => true,
            _ => false,
        },
        ArtifactAction::Export | ArtifactAction::ExportRaw | ArtifactAction::Copy => {
            context.artifact().is_some()
        }
    }
}

/// `number` is which of the action's keys was pressed.
pub fn act(action: ArtifactAction, number: usize, context: &mut Context, out: &mut Outbox) {
    out.focus(Pane::Artifacts);
    if let Some(shown) = ComparisonTab::of(context) {
        match action {
            ArtifactAction::NextTab => return comparison::show(context, shown.next()),
            ArtifactAction::ShowTab => {
                let tab = ComparisonTab::ALL.get(number).copied();
                return comparison::show(context, tab.unwrap_or(shown));
            }
            _ => {}
        }
    }
    match action {
        ArtifactAction::Previous => select(context.previous_artifact(), context),
        ArtifactAction::Next => select(context.next_artifact(), context),
        ArtifactAction::NextTab => show_tab(context.pane().map(|pane| pane.tab.next()), context),
        ArtifactAction::ShowTab => show_tab(Tab::ALL.get(number).copied(), context),
        ArtifactAction::Export => match context.artifact() {
            Some(Block::File(file)) => out.effect(save(file.clone(), context, false)),
            Some(Block::Data(json)) => out.effect(save(data_file(json), context, false)),
            _ => ask_where_to_export(context, CsvOptions::default(), out),
        },
        ArtifactAction::ExportRaw => {
            let options = CsvOptions {
                formulas: Formulas::Raw,
                ..CsvOptions::default()
            };
            ask_where_to_export(context, options, out);
        }
        ArtifactAction::ExportForExcel => {
            let options = CsvOptions {
                byte_order_mark: true,
                ..CsvOptions::default()
            };
            ask_where_to_export(context, options, out);
        }
        ArtifactAction::Copy => copy(text_under_cursor(context), out),
        ArtifactAction::LocalSql => offer_query(context, out),
        ArtifactAction::OpenOutside => open_outside(context, out),
    }
}

fn select(artifact: Option<ArtifactId>, context: &mut Context) {
    if let Some(artifact) = artifact {
        context.select(artifact);
    }
}

/// Only a result has tabs.
fn show_tab(tab: Option<Tab>, context: &mut Context) {
    if let Some(tab) = tab
        && context.result().is_some()
        && let Some(pane) = context.pane_mut()
    {
        pane.show(tab);
    }
}

fn save(file: Arc<File>, context: &Context, open: bool) -> Effect {
    let agent = context.info.agent.clone();
    Effect::SaveFile { file, agent, open }
}

fn data_file(json: &Json) -> Arc<File> {
    Arc::new(File {
        name: "data.json".into(),
        media_type: "application/json".into(),
        content: FileContent::Bytes(json.text().as_bytes().into()),
        problem: None,
    })
}

fn ask_where_to_export(context: &Context, options: CsvOptions, out: &mut Outbox) {
    let (Some(result), Some(pane)) = (context.result(), context.pane()) else {
        return;
    };
    if !pane.shaping.is_settled() || pane.running.chart {
        out.note("The last step is still being worked out.");
        return;
    }
    let extension = if pane.tab == Tab::Chart && pane.chart(result).is_some() {
        "svg"
    } else if pane.tab == Tab::Sql || result.table.is_none() {
        "sql"
    } else if options != CsvOptions::default() {
        "csv"
    } else {
        "xlsx"
    };
    let own_name = pane.shaping.wanted().name.as_ref().unwrap_or(&result.name);
    let name = files::safe_name(&format!("{own_name}.{extension}"));
    let subject = Subject::Result {
        result: Box::new(QueryResult {
            name: own_name.clone(),
            sql: pane.sql(result),
            chart: pane.chart(result).cloned(),
            ..QueryResult::clone(result)
        }),
        view: pane.grid.as_ref().map(|grid| match pane.shaping.shown() {
            Some(pipeline) => pipeline.with_warnings(grid.view.clone()),
            None => grid.view.clone(),
        }),
        options,
    };
    out.prompt(Purpose::Export(subject), &name);
}

fn open_outside(context: &Context, out: &mut Outbox) {
    match context.artifact() {
        Some(Block::File(file)) => out.effect(save(file.clone(), context, true)),
        Some(Block::Result(result)) => {
            if let Some(link) = result.job.as_ref().and_then(job_link) {
                out.effect(Effect::Browse(link));
            }
        }
        _ => {}
    }
}

/// Begins a local query on the selected result in the composer.
fn offer_query(context: &Context, out: &mut Outbox) {
    let (Some(selection), Some(result)) = (context.selection(), context.result()) else {
        return;
    };
    let later_turns = context.turns.range(selection.turn.next().0..);
    let is_shadowed = later_turns
        .flat_map(|(_, turn)| turn.results())
        .any(|later| later.name == result.name);
    let [plain, numbered] = local::names(&result.name, selection.turn.0);
    let given = context
        .pane()
        .and_then(|pane| pane.shaping.wanted().name.clone());
    let name = given.unwrap_or(if is_shadowed { numbered } else { plain });
    out.outcome(Outcome::Offer {
        text: format!("/sql SELECT * FROM {} ", text::sql::name_as_needed(&name)),
        attachments: None,
    });
}

/// Copies all of the selected artifact: a result's table as it is shown, or else its SQL.
pub fn copy_whole(context: &mut Context, out: &mut Outbox) {
    let (Some(artifact), Some(result)) = (context.selection(), context.result().cloned()) else {
        copy(text_under_cursor(context), out);
        return;
    };
    let Some(table) = &result.table else {
        let sql = result.sql.as_deref();
        copy(sql.map(|sql| (sql.to_owned(), "the SQL")), out);
        return;
    };
    let view = match &context.pane_or_default(artifact).grid {
        Some(grid) => grid.view.clone(),
        None => View::new(table.clone()),
    };
    let with_header = true;
    sync::start(context, "Copying", Work::Copy { view, with_header }, out);
}

fn copy(text: Option<(String, &str)>, out: &mut Outbox) {
    match text {
        Some((text, what)) => out.copy(text, what),
        None => out.note("There is no text to copy here."),
    }
}

/// The text, and what to call it.
fn text_under_cursor(context: &Context) -> Option<(String, &'static str)> {
    match context.artifact()? {
        Block::Result(result) => result_text_to_copy(result, context.pane()?),
        Block::Data(json) => Some((json.text().to_owned(), "the JSON")),
        Block::File(file) => Some((str::from_utf8(file.bytes()?).ok()?.to_owned(), "the file")),
        Block::Prose(_) => None,
    }
}

fn result_text_to_copy(
    result: &QueryResult,
    pane: &ArtifactPane,
) -> Option<(String, &'static str)> {
    Some(match pane.tab {
        Tab::Table => {
            let grid = pane.grid.as_ref()?;
            let text = match grid.current_column()?.cell(grid.view.row(grid.row)) {
                Cell::Text(text) => export::guarded(text).into_owned(),
                cell => cell.text().to_owned(),
            };
            (text, "the cell")
        }
        Tab::Chart => {
            let values = pane.chart(result)?.readout(pane.chart_cursor)?;
            (values, "the values")
        }
        Tab::Sql => (pane.sql(result)?.to_string(), "the SQL"),
        Tab::Source => (job_link(result.job.as_ref()?)?, "the job's link"),
    })
}
