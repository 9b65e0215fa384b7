//! The questions that take a line of text.

use crate::app::effect::{Export, Subject};
use crate::app::text_box::TextBox;
use crate::app::write_up::{Board, Field};
use crate::conversation::ContextId;
use crate::export::Exporter;
use crate::export::report::ReportFormat;
use crate::files;
use crate::store::BadPeriod;
use crate::table::step::StepError;

#[derive(Debug)]
pub(crate) struct Prompt {
    pub purpose: Purpose,
    pub text: TextBox,
    /// Shown in place of the hint until the next key.
    pub remark: Option<Remark>,
}

#[derive(Debug)]
pub(crate) enum Remark {
    /// Why the text was refused.
    Refusal(String),
    /// The paths that it could go on to.
    Choices(String),
}

/// What the text is for.
#[derive(Clone, Debug)]
pub(crate) enum Purpose {
    Filter {
        column: String,
    },
    Find,
    FindInCard,
    Export(Subject),
    Rename(ContextId),
    Attach,
    Load,
    /// The board is where to return to, if the prompt was opened from it.
    WriteUp(Field, Option<Board>),
    FilterDates,
    SaveRoutine,
    RunRoutine,
    Project,
    NameAgent {
        address: String,
    },
}

/// Why a prompt stays open after Enter.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Step(#[from] StepError),
    #[error(transparent)]
    Period(#[from] BadPeriod),
    #[error("There is an agent named {0} already.")]
    NameTaken(String),
    /// The file's extension names no format for what is exported.
    #[error(transparent)]
    Format(anyhow::Error),
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self {
            text: if purpose.takes_lines() {
                TextBox::wrapping(text)
            } else {
                TextBox::line(text)
            },
            purpose,
            remark: None,
        }
    }
}

impl Purpose {
    pub fn title(&self) -> String {
        match self {
            Self::Filter { column } => format!("Filter {column}"),
            Self::Find => "Find a cell".into(),
            Self::FindInCard => "Search the card".into(),
            Self::Export(Subject::Context(_)) => "Export the context to".into(),
            Self::Export(Subject::Result { .. }) => "Export to".into(),
            Self::Rename(_) => "Rename the context".into(),
            Self::Attach => "Attach".into(),
            Self::Load => "Load a table".into(),
            Self::Export(Subject::WriteUp(_)) => "Export the write-up to".into(),
            Self::WriteUp(Field::Title, _) => "The write-up's title".into(),
            Self::WriteUp(Field::Summary, _) => "The write-up's summary".into(),
            Self::WriteUp(Field::Heading(_), _) => "Heading".into(),
            Self::WriteUp(Field::Note(_), _) => "Your note".into(),
            Self::FilterDates => "Contexts with a turn in".into(),
            Self::SaveRoutine => "Save the routine as".into(),
            Self::RunRoutine => "Run the routine".into(),
            Self::Project => "Google Cloud project".into(),
            Self::NameAgent { .. } => "Save the agent as".into(),
        }
    }

    /// A line on what to type.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Filter { .. } => {
                "Text, > 100, <= 2026-01, != null. Filters add up; empty clears."
            }
            Self::Find => "Any part of a value, in any letter case.",
            Self::FindInCard => "A column, a term or any other words. Empty shows all.",
            Self::Export(Subject::Context(_)) => {
                "Formats: .html .md .ipynb .xlsx, and .json to import again."
            }
            Self::Export(Subject::Result { options, .. }) if options.byte_order_mark => {
                "A .csv or .tsv file, marked as UTF-8 for Excel."
            }
            Self::Export(Subject::Result { .. }) => {
                "Table .xlsx .csv .tsv .json .md .parquet · Chart .png .svg .vl.json · .sql"
            }
            Self::Export(Subject::WriteUp(_)) => {
                "Formats: .html .md .ipynb, and .xlsx with a sheet for each result."
            }
            Self::WriteUp(Field::Title, _) => "Empty means the context's title.",
            Self::WriteUp(Field::Heading(_), _) => "Empty means the question.",
            Self::WriteUp(Field::Summary | Field::Note(_), _) => {
                "Markdown. Enter keeps it, and Ctrl+J starts a new line."
            }
            Self::FilterDates => "A day or a month, as in 2026-11, or 2026-11-02 to 2026-11-20.",
            Self::Rename(_) => "Enter keeps the new title.",
            Self::Attach => "A file (Tab completes), a URL, or data:FILE for a JSON data part.",
            Self::Load => "A CSV, Excel, Parquet or JSON file (Tab completes), for /sql.",
            Self::SaveRoutine => "A .toml file, which you can edit. Expected tables go beside it.",
            Self::RunRoutine => {
                "A .toml routine, or a .txt with a question on each line (Tab completes)."
            }
            Self::Project => "PROJECT or PROJECT/LOCATION. Empty means that of your credentials.",
            Self::NameAgent { .. } => {
                "A short name, for the list and --agent. Empty tries it unsaved."
            }
        }
    }

    /// Whether Tab completes the text as a path.
    pub fn takes_path(&self) -> bool {
        matches!(
            self,
            Self::Export(_) | Self::Attach | Self::Load | Self::SaveRoutine | Self::RunRoutine
        )
    }

    /// Whether the text may have several lines.
    pub fn takes_lines(&self) -> bool {
        matches!(self, Self::WriteUp(Field::Summary | Field::Note(_), _))
    }

    /// Whether an empty text means something. For the others, it only closes the prompt.
    pub fn takes_empty(&self) -> bool {
        matches!(
            self,
            Self::Filter { .. }
                | Self::WriteUp(..)
                | Self::FindInCard
                | Self::Project
                | Self::NameAgent { .. }
        )
    }
}

/// Answers [`Purpose::Export`].
pub(crate) fn export_to(typed: &str, subject: Subject) -> Result<Export, Refusal> {
    let path = files::expand(typed);
    let unknown_format = match subject {
        Subject::Context(_) | Subject::WriteUp(_) => ReportFormat::of(&path).err(),
        Subject::Result { .. } => Exporter::of(&path).err(),
    };
    if let Some(error) = unknown_format {
        return Err(Refusal::Format(error));
    }
    Ok(Export {
        path,
        overwrite: false,
        subject,
    })
}
