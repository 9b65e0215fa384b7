//! Where a turn stands.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::a2a::TaskState;

/// The serialised names are those of the JSON that the commands print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Submitted,
    Working,
    Completed,
    Failed,
    Rejected,
    Cancelled,
    InputRequired,
    AuthRequired,
    Interrupted,
}

impl State {
    pub fn is_running(self) -> bool {
        matches!(self, Self::Submitted | Self::Working)
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    /// Whether the turn ended without an answer or a question from the agent.
    pub fn is_unsuccessful(self) -> bool {
        matches!(
            self,
            Self::Failed | Self::Rejected | Self::Cancelled | Self::Interrupted
        )
    }
}

impl From<TaskState> for State {
    fn from(state: TaskState) -> Self {
        match state {
            TaskState::Submitted => Self::Submitted,
            TaskState::Working => Self::Working,
            TaskState::Completed => Self::Completed,
            TaskState::Failed => Self::Failed,
            TaskState::Cancelled => Self::Cancelled,
            TaskState::InputRequired => Self::InputRequired,
            TaskState::Rejected => Self::Rejected,
            TaskState::AuthRequired => Self::AuthRequired,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Submitted => "submitted",
            Self::Working => "working",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::InputRequired => "waiting for your reply",
            Self::AuthRequired => "waiting for sign-in",
            Self::Interrupted => "interrupted",
        })
    }
}
