//! Everything that a key can do, grouped by the pane that does it.
//!
//! An action gets its keys, its name and its description from a row of `keymap::table`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    App(AppAction),
    /// Goes to whichever pane or overlay has the focus.
    Navigate(Navigation),
    Composer(ComposerAction),
    Transcript(TranscriptAction),
    Check(CheckAction),
    Repeat(RepeatAction),
    WriteUp(WriteUpAction),
    Tidy(TidyAction),
    Contexts(ContextsAction),
    Artifact(ArtifactAction),
    Table(TableAction),
    Shape(ShapeAction),
    Overlay(OverlayAction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AppAction {
    Interrupt,
    NextPane,
    PreviousPane,
    Zoom,
    Room(RoomAction),
    ListTables,
    ToggleMouse,
    SignIn,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Navigation {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
    Left,
    Right,
    Open,
    Back,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComposerAction {
    Send,
    NewLine,
    RecallEarlier,
    RecallLater,
    AskSuggestion,
    /// The same, by a plain digit, which is free only outside the composer.
    PickSuggestion,
    OpenEditor,
    Attach,
    Load,
    Retry,
    FreshThread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TranscriptAction {
    ToggleSteps,
    PreviousTurn,
    NextTurn,
    EditQuestion,
    CopyAnswer,
}

/// Checks an answer, from the transcript or from its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckAction {
    NextFigure,
    FetchWhole,
    EditSql,
    AskAbout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RepeatAction {
    AskAgain,
    /// The same, by a letter, which is free only outside the composer.
    AskThisAgain,
    Compare,
    SaveRoutine,
    RunRoutine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WriteUpAction {
    Star,
    Note,
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TidyAction {
    Filter,
    Mark,
    MarkAll,
    DeleteTurn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ContextsAction {
    New,
    Export,
    Rename,
    Pin,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArtifactAction {
    Previous,
    Next,
    NextTab,
    ShowTab,
    Export,
    ExportRaw,
    ExportForExcel,
    Copy,
    LocalSql,
    OpenOutside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableAction {
    Sort,
    Filter,
    Hide,
    Group,
    Reset,
    Freeze,
    Mark,
    Chart,
    Statistics,
    Find,
    FindNext,
    FindPrevious,
    CopyRow,
    CopyColumn,
    CopyTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShapeAction {
    Menu,
    Undo,
    Redo,
    Steps,
    Original,
    ThenSort,
    MoveLeft,
    MoveRight,
    Totals,
    New(NewStep),
    EditChart,
    Name,
}

/// Opens the form of a new step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NewStep {
    Pivot,
    Unpivot,
    Group,
    Top,
    Compute,
    Share,
    RunningTotal,
    Rank,
    Change,
    Period,
    Format,
    Retype,
    Rename,
}

/// Changes how the panes share the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoomAction {
    FoldList,
    Widen,
    Narrow,
    Reset,
}

/// Opens an overlay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OverlayAction {
    Commands,
    FindContext,
    FindInTranscript,
    CopyAs,
    Agents,
    Help,
    Card,
}

macro_rules! into_action {
    ($($variant:ident($group:ty)),*) => {
        $(impl From<$group> for Action {
            fn from(action: $group) -> Self {
                Self::$variant(action)
            }
        })*
    };
}

into_action!(
    App(AppAction),
    Navigate(Navigation),
    Composer(ComposerAction),
    Transcript(TranscriptAction),
    Check(CheckAction),
    Repeat(RepeatAction),
    WriteUp(WriteUpAction),
    Tidy(TidyAction),
    Contexts(ContextsAction),
    Artifact(ArtifactAction),
    Table(TableAction),
    Shape(ShapeAction),
    Overlay(OverlayAction)
);
