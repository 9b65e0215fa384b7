//! Exit codes, which are a contract with scripts, and the code that each error and each turn gets.

use super::console;
use crate::artifact::Turn;
use crate::conversation::{Failure, Fault, State};
use crate::{store, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// The agent waits for a reply, or for the user to sign in.
    Waiting = 3,
    /// Tables differ, or an answer is not as expected.
    Differs = 4,
}

/// Marks an error as a fault in the command line, the settings or a file that they name.
pub fn usage(error: anyhow::Error) -> anyhow::Error {
    Failure::new(Fault::Setup, text::sentence(&error), "").into()
}

/// Prints an error, unless it is only that stdout's reader has had enough.
pub fn report(error: &anyhow::Error) -> Exit {
    if error.is::<console::Closed>() {
        return Exit::Done;
    }
    console::note(&describe(error));
    Exit::from(error)
}

pub fn describe(error: &anyhow::Error) -> String {
    if error.is::<Failure>() {
        format!("{error:#}")
    } else {
        text::sentence(error)
    }
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            Self::from(&failure.fault)
        } else if let Some(store::Error::NoContext(_)) = error.downcast_ref() {
            Self::Usage
        } else {
            Self::Failed
        }
    }
}

impl From<&Fault> for Exit {
    fn from(fault: &Fault) -> Self {
        match fault {
            Fault::Setup | Fault::Consent(_) => Self::Usage,
            Fault::SignIn => Self::Waiting,
            _ => Self::Failed,
        }
    }
}

impl From<&Turn> for Exit {
    fn from(turn: &Turn) -> Self {
        if turn.comparison().is_some_and(|summary| !summary.is_same()) {
            Self::Differs
        } else if turn.state == State::Completed {
            Self::Done
        } else if turn.state.is_waiting() {
            Self::Waiting
        } else if let Some(failure) = &turn.failure {
            Self::from(&failure.fault)
        } else {
            Self::Failed
        }
    }
}
