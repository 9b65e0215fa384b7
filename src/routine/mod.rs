//! Routines: a file of questions that is asked again and again, and what is expected of the answers.
//!
//! `file` reads and checks one, `run` asks it as a `plan` says, `judge` gives each answer its
//! `verdict`, and `draft` writes one from the turns of a context.

pub(crate) mod draft;
mod expectation;
mod file;
mod history;
mod judge;
mod junit;
mod pace;
mod parameters;
mod plan;
mod run;
mod verdict;

use std::path::PathBuf;

pub(crate) use history::Against;
pub(crate) use plan::Plan;
pub(crate) use run::run;
pub(crate) use verdict::{Outcome, Verdict};

use self::expectation::Expectation;
use crate::compare::Tolerance;

#[derive(Debug)]
pub(crate) struct Routine {
    /// The file's full path, by which its earlier runs are found.
    pub path: PathBuf,
    /// The agent that the file names, with the line that names it.
    pub agent: Option<(String, usize)>,
    questions: Vec<Question>,
}

#[derive(Debug)]
struct Question {
    /// It is unique in the routine, and the same whatever the parameters are.
    name: String,
    /// The question and its follow-ups, which go to one conversation. The last answer is judged.
    asks: Vec<String>,
    tolerance: Option<Tolerance>,
    expect: Expectation,
}

impl Routine {
    /// The file's name without its extension.
    pub fn name(&self) -> String {
        self.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}
