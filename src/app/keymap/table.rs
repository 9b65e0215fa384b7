//! The one table of keys. Dispatch, the footer, help, the palette and `docs/keys.md` all read it.

use super::scope::Scope;
use crate::app::action::Action::{
    self, App, Artifact, Check, Composer, Contexts, Navigate, Overlay, Repeat, Shape, Table, Tidy,
    Transcript, WriteUp,
};
use crate::app::action::{
    AppAction, ArtifactAction, CheckAction, ComposerAction, ContextsAction, Navigation, NewStep,
    OverlayAction, RepeatAction, RoomAction, ShapeAction, TableAction, TidyAction,
    TranscriptAction, WriteUpAction,
};

pub(super) struct Row {
    pub action: Action,
    /// The action's name under `[keys]` in the settings. Users rely on it, so it never changes.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub help: &'static str,
    /// The word by which the footer offers the action, if it does.
    pub hint: Option<&'static str>,
    /// Its keys go to any other action that the user has given them. Every action that is added
    /// after a release needs this, or settings that worked would stop askgrid from starting.
    pub gives_way: bool,
}

const fn row(action: Action, name: &'static str, keys: &'static [&'static str]) -> Row {
    Row {
        action,
        name,
        keys,
        help: "",
        hint: None,
        gives_way: false,
    }
}

impl Row {
    const fn help(mut self, help: &'static str) -> Self {
        self.help = help;
        self
    }

    const fn hint(mut self, hint: &'static str) -> Self {
        self.hint = Some(hint);
        self
    }

    const fn giving_way(mut self) -> Self {
        self.gives_way = true;
        self
    }
}

pub(super) const SECTIONS: &[(Scope, &[Row])] = &[
    (Scope::Anywhere, ANYWHERE),
    (Scope::Composer, COMPOSER),
    (Scope::Panes, PANES),
    (Scope::Transcript, TRANSCRIPT),
    (Scope::Contexts, CONTEXTS),
    (Scope::Artifacts, ARTIFACTS),
    (Scope::Table, TABLE),
];

const DIGITS: &[&str] = &["1", "2", "3", "4", "5", "6", "7", "8", "9"];
const ALT_DIGITS: &[&str] = &[
    "alt+1", "alt+2", "alt+3", "alt+4", "alt+5", "alt+6", "alt+7", "alt+8", "alt+9",
];

#[rustfmt::skip]
const ANYWHERE: &[Row] = &[
    row(App(AppAction::Interrupt), "interrupt", &["ctrl+c"])
        .help("Stop the turn, else clear the draft; twice, quit").hint("stop"),
    row(Composer(ComposerAction::Retry), "retry", &["ctrl+r"])
        .help("Send a failed question again").hint("retry"),
    row(Repeat(RepeatAction::AskAgain), "ask_again", &["f8"])
        .help("Ask again, or ask another agent, and compare").hint("again").giving_way(),
    row(App(AppAction::NextPane), "next_pane", &["tab"])
        .help("Go to the next pane").hint("panes"),
    row(WriteUp(WriteUpAction::Open), "write_up", &["f9"])
        .help("Open the write-up, to order, preview and export what is starred").hint("write-up").giving_way(),
    row(App(AppAction::PreviousPane), "previous_pane", &["shift+tab"])
        .help("Go to the previous pane"),
    row(Navigate(Navigation::PageUp), "page_up", &["pageup"])
        .help("Scroll up a page"),
    row(Navigate(Navigation::PageDown), "page_down", &["pagedown"])
        .help("Scroll down a page"),
    row(Contexts(ContextsAction::New), "new_context", &["ctrl+n"])
        .help("Start a new context with this agent"),
    row(Overlay(OverlayAction::FindContext), "find_context", &["ctrl+o"])
        .help("Find and open a context").hint("contexts"),
    row(Overlay(OverlayAction::FindInTranscript), "find_in_transcript", &["ctrl+f"])
        .help("Find in this transcript"),
    row(Contexts(ContextsAction::Export), "export_context", &["ctrl+s"])
        .help("Export this context as a report, to send or print as PDF"),
    row(Transcript(TranscriptAction::ToggleSteps), "toggle_steps", &["ctrl+t"])
        .help("Open or fold the steps of a turn"),
    row(Overlay(OverlayAction::Commands), "commands", &["ctrl+p"])
        .help("Search every command").hint("commands"),
    row(Overlay(OverlayAction::Help), "help", &["f1"])
        .help("Show help").hint("help"),
    row(Overlay(OverlayAction::Card), "card", &["f2"])
        .help("Show the agent card"),
    row(Overlay(OverlayAction::Agents), "agents", &["f3"])
        .help("Choose or add an agent"),
    row(App(AppAction::Zoom), "zoom", &["f4"])
        .help("Fill the screen with this pane"),
    row(App(AppAction::ListTables), "tables", &["ctrl+l"])
        .help("List the tables for local SQL, with their columns").giving_way(),
    row(Composer(ComposerAction::Attach), "attach", &["f5"])
        .help("Attach a file or URL to the question"),
    row(Composer(ComposerAction::Load), "load", &["f6"])
        .help("Load a CSV as a table of this context"),
    row(App(AppAction::ToggleMouse), "mouse", &["f7"])
        .help("Release or take the mouse"),
    row(Repeat(RepeatAction::SaveRoutine), "save_routine", &[])
        .help("Save questions of this context as a routine").giving_way(),
    row(Repeat(RepeatAction::RunRoutine), "run_routine", &[])
        .help("Run a routine").giving_way(),
    row(App(AppAction::SignIn), "sign_in", &[])
        .help("Sign in to this agent"),
    row(Composer(ComposerAction::FreshThread), "fresh_thread", &[])
        .help("Go on in a fresh context on the server"),
    row(App(AppAction::Suspend), "suspend", &["ctrl+z"])
        .help("Suspend askgrid"),
    row(App(AppAction::Quit), "quit", &["ctrl+q"])
        .help("Quit"),
];

#[rustfmt::skip]
const COMPOSER: &[Row] = &[
    row(Composer(ComposerAction::Send), "send", &["enter"])
        .help("Send the question").hint("send"),
    row(Composer(ComposerAction::NewLine), "new_line", &["alt+enter", "ctrl+j", "shift+enter"])
        .help("Start a new line").hint("new line"),
    row(Composer(ComposerAction::RecallEarlier), "earlier", &["up"])
        .help("Recall an earlier question"),
    row(Composer(ComposerAction::RecallLater), "later", &["down"])
        .help("Recall a later question, or a suggested one"),
    row(Composer(ComposerAction::AskSuggestion), "suggestion", ALT_DIGITS)
        .help("Ask a suggested question"),
    row(Composer(ComposerAction::OpenEditor), "editor", &["ctrl+g"])
        .help("Open the draft in $EDITOR"),
];

#[rustfmt::skip]
const PANES: &[Row] = &[
    row(Navigate(Navigation::Up), "up", &["up", "k"])
        .help("Move up"),
    row(Navigate(Navigation::Down), "down", &["down", "j"])
        .help("Move down"),
    row(Navigate(Navigation::Left), "left", &["left", "h"])
        .help("Move left"),
    row(Navigate(Navigation::Right), "right", &["right", "l"])
        .help("Move right"),
    row(Navigate(Navigation::Top), "top", &["home", "g"])
        .help("Go to the top"),
    row(Navigate(Navigation::Bottom), "bottom", &["end", "G"])
        .help("Go to the end"),
    row(Navigate(Navigation::Open), "open", &["enter"])
        .help("Open the context, result, row or node").hint("open"),
    row(App(AppAction::Room(RoomAction::Widen)), "widen", &["}"])
        .help("Resize: make this pane wider").giving_way(),
    row(App(AppAction::Room(RoomAction::Narrow)), "narrow", &["{"])
        .help("Resize: make this pane narrower").giving_way(),
    row(App(AppAction::Room(RoomAction::FoldList)), "fold_list", &["z"])
        .help("Fold the list of contexts away, or show it").giving_way(),
    row(App(AppAction::Room(RoomAction::Reset)), "reset_panes", &[])
        .help("Reset the sizes of the panes").giving_way(),
    row(Navigate(Navigation::Back), "back", &["esc", "q"])
        .help("Go back a step, or to the composer").hint("back"),
    row(Check(CheckAction::NextFigure), "next_figure", &["F"])
        .help("Step through the answer's figures, and go to their cells").hint("figures").giving_way(),
    row(WriteUp(WriteUpAction::Star), "star", &["*"])
        .help("Star the turn or result for the write-up").hint("star").giving_way(),
    row(WriteUp(WriteUpAction::Note), "note", &["#"])
        .help("Add a note to the turn or result").giving_way(),
    row(Overlay(OverlayAction::CopyAs), "copy_as", &["@"])
        .help("Copy as: for a chat, Markdown, a spreadsheet").hint("copy as").giving_way(),
    row(Repeat(RepeatAction::AskThisAgain), "ask_this_again", &["a"])
        .help("Ask this turn again").giving_way(),
    row(Check(CheckAction::FetchWhole), "fetch_whole", &["W"])
        .help("Fetch the whole result from its BigQuery job").hint("all rows").giving_way(),
    row(Check(CheckAction::EditSql), "edit_sql", &["Q"])
        .help("Edit the result's SQL, to run it on BigQuery").hint("edit SQL").giving_way(),
];

#[rustfmt::skip]
const TRANSCRIPT: &[Row] = &[
    row(Transcript(TranscriptAction::PreviousTurn), "previous_turn", &["["])
        .help("Go to the previous turn").hint("earlier"),
    row(Transcript(TranscriptAction::NextTurn), "next_turn", &["]"])
        .help("Go to the next turn").hint("later"),
    row(Transcript(TranscriptAction::EditQuestion), "edit_question", &["e"])
        .help("Edit the question and ask it again").hint("edit"),
    row(Transcript(TranscriptAction::CopyAnswer), "copy_answer", &["y"])
        .help("Copy the answer").hint("copy"),
    row(Tidy(TidyAction::DeleteTurn), "delete_turn", &["d"])
        .help("Delete the turn").giving_way(),
    row(Composer(ComposerAction::PickSuggestion), "pick_suggestion", DIGITS)
        .help("Pick a suggested question"),
];

#[rustfmt::skip]
const CONTEXTS: &[Row] = &[
    row(Contexts(ContextsAction::Rename), "rename", &["r"])
        .help("Rename the context").hint("rename"),
    row(Contexts(ContextsAction::Pin), "pin", &["p"])
        .help("Pin or unpin the context").hint("pin"),
    row(Contexts(ContextsAction::Delete), "delete", &["d", "delete"])
        .help("Delete the context, or the marked ones").hint("delete"),
    row(Tidy(TidyAction::Filter), "filter_contexts", &["f"])
        .help("Filter the contexts by agent, date or star").hint("filter").giving_way(),
    row(Tidy(TidyAction::Mark), "mark_context", &["space"])
        .help("Mark the context, to delete several").hint("mark").giving_way(),
    row(Tidy(TidyAction::MarkAll), "mark_contexts", &["A"])
        .help("Mark all the listed contexts, or none").giving_way(),
];

#[rustfmt::skip]
const ARTIFACTS: &[Row] = &[
    row(Shape(ShapeAction::Undo), "undo", &["u"])
        .help("Undo the last change to the result").hint("undo").giving_way(),
    row(Shape(ShapeAction::Redo), "redo", &["U"])
        .help("Redo").giving_way(),
    row(Artifact(ArtifactAction::NextTab), "next_tab", &["t"])
        .help("Switch between table, chart, SQL and source").hint("tab"),
    row(Artifact(ArtifactAction::ShowTab), "show_tab", &["1", "2", "3", "4"])
        .help("Show a tab by its number"),
    row(Artifact(ArtifactAction::Export), "export", &["e"])
        .help("Export to Excel, CSV, a PNG picture or SVG; or save the file").hint("export"),
    row(Shape(ShapeAction::EditChart), "edit_chart", &["v"])
        .help("Chart editor: make or change bars, lines or a heatmap").hint("edit chart").giving_way(),
    row(Artifact(ArtifactAction::ExportRaw), "export_raw", &["E"])
        .help("Export with no guard against formulas"),
    row(Artifact(ArtifactAction::ExportForExcel), "export_bom", &["B"])
        .help("Export CSV with the byte order mark that Excel needs").giving_way(),
    row(Artifact(ArtifactAction::Copy), "copy", &["y"])
        .help("Copy the cell, value or SQL").hint("copy"),
    row(Artifact(ArtifactAction::Previous), "previous_artifact", &["["])
        .help("Show the previous result or file").hint("earlier"),
    row(Artifact(ArtifactAction::Next), "next_artifact", &["]"])
        .help("Show the next result or file").hint("later"),
    row(Repeat(RepeatAction::Compare), "compare", &["="])
        .help("Compare with another result, or on another key").hint("compare").giving_way(),
    row(Shape(ShapeAction::Steps), "steps", &["L"])
        .help("List the steps, to edit or remove one").hint("steps").giving_way(),
    row(Shape(ShapeAction::Original), "original", &["O"])
        .help("Show the original table, or yours again").giving_way(),
    row(Shape(ShapeAction::Name), "name_result", &[])
        .help("Name the result, to use it in local SQL").giving_way(),
    row(Artifact(ArtifactAction::LocalSql), "local_sql", &[":"])
        .help("Query the table with local SQL").hint("SQL"),
    row(Artifact(ArtifactAction::OpenOutside), "open_outside", &["o"])
        .help("Open the file or BigQuery job in another program").hint("open"),
];

#[rustfmt::skip]
const TABLE: &[Row] = &[
    row(Shape(ShapeAction::Menu), "column_menu", &["m"])
        .help("Open the menu of what fits this column").hint("menu").giving_way(),
    row(Table(TableAction::Sort), "sort", &["s"])
        .help("Sort by the column: up, down, off").hint("sort"),
    row(Shape(ShapeAction::ThenSort), "then_sort", &["S"])
        .help("Sort by this column too, after the others").giving_way(),
    row(Table(TableAction::Filter), "filter", &["f"])
        .help("Filter the column by text or comparison").hint("filter"),
    row(Table(TableAction::Chart), "chart", &["c"])
        .help("Chart the column, or the marked ones").hint("chart"),
    row(Table(TableAction::Find), "find", &["/"])
        .help("Find a cell"),
    row(Table(TableAction::FindNext), "find_next", &["n"])
        .help("Go to the next match"),
    row(Table(TableAction::FindPrevious), "find_previous", &["N"])
        .help("Go to the previous match"),
    row(Table(TableAction::Statistics), "statistics", &["i"])
        .help("Show the column's statistics"),
    row(Table(TableAction::Group), "group", &["b"])
        .help("Group by the column"),
    row(Shape(ShapeAction::New(NewStep::Group)), "group_by", &[])
        .help("Group by several columns, with a choice of measures").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Pivot)), "pivot", &["P"])
        .help("Pivot: turn values into columns").hint("pivot").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Unpivot)), "unpivot", &[])
        .help("Unpivot: turn columns into rows").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Top)), "top_rows", &[])
        .help("Top N rows, with the rest as one").giving_way(),
    row(Shape(ShapeAction::Totals), "totals", &["T"])
        .help("Totals row: add or remove it").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Compute)), "compute", &["+"])
        .help("Computed column from an SQL formula").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Share)), "share", &["%"])
        .help("Share of total, in percent").giving_way(),
    row(Shape(ShapeAction::New(NewStep::RunningTotal)), "running_total", &[])
        .help("Running total (cumulative sum)").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Rank)), "rank", &[])
        .help("Rank by the column").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Change)), "change", &[])
        .help("Change from the previous row (difference, growth)").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Period)), "period", &[])
        .help("Dates by week, month, quarter or year").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Format)), "format", &["$"])
        .help("Format: decimals, percent, currency, date, width").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Retype)), "column_type", &[])
        .help("Correct the column's type: text, number or date").giving_way(),
    row(Shape(ShapeAction::New(NewStep::Rename)), "rename_column", &["r"])
        .help("Rename column").giving_way(),
    row(Shape(ShapeAction::MoveLeft), "move_left", &["<"])
        .help("Move the column left").giving_way(),
    row(Shape(ShapeAction::MoveRight), "move_right", &[">"])
        .help("Move the column right").giving_way(),
    row(Check(CheckAction::AskAbout), "ask_about", &["I"])
        .help("Ask the agent about this cell or row").giving_way(),
    row(Table(TableAction::Mark), "mark", &["space"])
        .help("Mark the column for a chart, a pivot or a format"),
    row(Table(TableAction::Freeze), "freeze", &["p"])
        .help("Freeze the columns up to this one"),
    row(Table(TableAction::Hide), "hide", &["x"])
        .help("Hide the column"),
    row(Table(TableAction::Reset), "reset", &["X"])
        .help("Show all rows and columns, unsorted"),
    row(Table(TableAction::CopyRow), "copy_row", &["R"])
        .help("Copy the row"),
    row(Table(TableAction::CopyColumn), "copy_column", &["C"])
        .help("Copy the column"),
    row(Table(TableAction::CopyTable), "copy_table", &["Y"])
        .help("Copy the table"),
];
