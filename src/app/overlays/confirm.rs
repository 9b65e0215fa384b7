//! The questions that take a yes or a no.

use std::path::{Path, PathBuf};

use crate::app::effect::Export;
use crate::bigquery::Estimate;
use crate::routine::Plan;
use crate::store::ContextInfo;
use crate::text;

/// What happens on a yes.
#[derive(Debug)]
pub(crate) enum Decision {
    Quit {
        running: usize,
    },
    Delete(Box<ContextInfo>),
    Overwrite(Export),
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

fn replace(path: &Path) -> String {
    format!("{} exists. Replace it?", path.display())
}
