//! The questions that take a yes or a no.

use std::path::{Path, PathBuf};

use crate::app::effect::Export;
use crate::app::write_up::Board;
use crate::bigquery::Estimate;
use crate::conversation::TurnId;
use crate::routine::Plan;
use crate::store::{ContextInfo, Starred};
use crate::text;

/// What happens on a yes.
#[derive(Debug)]
pub(crate) enum Decision {
    Quit {
        running: usize,
    },
    Delete(Box<ContextInfo>),
    Overwrite(Export),
    DeleteSeveral(Vec<ContextInfo>),
    DeleteTurn {
        turn: TurnId,
        question: String,
    },
    /// The board is where to return to.
    Unstar(Starred, Option<Board>),
    ReplaceRoutine(PathBuf),
    RunRoutine(Box<Plan>),
    Trust {
        origin: String,
    },
    RunQuery {
        draft: String,
        estimate: Box<Estimate>,
    },
}

impl Decision {
    pub fn question(&self) -> String {
        match self {
            Self::Quit { running: 0 } => {
                "Some answers could not be saved, and are lost unless you export them. Quit?".into()
            }
            Self::Quit { running } => {
                format!("Stop {} and quit?", text::count(*running, "running turn"))
            }
            Self::Delete(info) => format!(
                "Delete “{}” and its {} for good?",
                text::clip(&info.title, 60),
                text::count(info.turns, "turn")
            ),
            Self::Overwrite(export) => replace(&export.path),
            Self::DeleteSeveral(contexts) => delete_several(contexts),
            Self::DeleteTurn { turn, question } => {
                format!(
                    "Delete turn {}, “{question}”, and its results for good?",
                    turn.index.number()
                )
            }
            Self::Unstar(..) => "Remove the star, and your heading and note with it?".into(),
            Self::ReplaceRoutine(path) => replace(path),
            Self::RunRoutine(plan) => format!(
                "Ask {} of {}, and compare with the last run of {}?",
                text::count(plan.questions(), "question"),
                plan.context.agent.label(),
                plan.routine.name()
            ),
            Self::RunQuery { estimate, .. } => format!(
                "Run this query on BigQuery, as you? It reads {}, and may bill at most {}.",
                estimate.cost(),
                estimate.cap
            ),
            Self::Trust { origin } => format!("Send this agent's credentials to {origin}?"),
        }
    }
}

fn delete_several(contexts: &[ContextInfo]) -> String {
    const MAX_LISTED: usize = 12;

    let mut question = format!(
        "Delete {} for good?\n",
        text::count(contexts.len(), "context")
    );
    for info in contexts.iter().take(MAX_LISTED) {
        question += &format!(
            "\n• {} ({})",
            text::clip(&info.title, 50),
            text::count(info.turns, "turn")
        );
    }
    if contexts.len() > MAX_LISTED {
        question += &format!("\nand {} more that you marked", contexts.len() - MAX_LISTED);
    }
    question
}

fn replace(path: &Path) -> String {
    format!("{} exists. Replace it?", path.display())
}
