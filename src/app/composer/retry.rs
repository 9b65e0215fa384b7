//! What it takes to try a failed question again.

use crate::app::open_context::Context;
use crate::artifact::local::LoadRequest;
use crate::conversation::{Fault, Kind, State};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    SignIn,
    /// The user must allow the agent's credentials to go to this origin.
    Consent(String),
    FreshThread,
    /// A text file could not be loaded, perhaps because of its encoding.
    Encoding(LoadRequest),
    /// A local query would fail in the same way, so it goes back to the composer.
    Correct,
    SendAgain,
}

impl Remedy {
    /// The remedy for a context's last turn, if that went wrong.
    pub fn of(context: &Context) -> Option<Self> {
        if context.run.is_some() {
            return None;
        }
        let turn = context.last()?;
        let failure = turn.failure.as_ref()?;
        if turn.question.kind == Kind::Load && turn.state == State::Failed {
            let request = LoadRequest::parse(&turn.question.text);
            if request.is_for_text() {
                return Some(Self::Encoding(request));
            }
        }
        let is_local_query = turn.question.kind == Kind::Sql && turn.question.command().is_none();
        if is_local_query && turn.state == State::Failed {
            return Some(Self::Correct);
        }
        Some(match &failure.fault {
            Fault::SignIn => Self::SignIn,
            Fault::Consent(origin) => Self::Consent(origin.clone()),
            Fault::ForgottenContext => Self::FreshThread,
            _ => Self::SendAgain,
        })
    }

    /// What the retry key does, in words that follow its name.
    pub fn description(&self) -> &'static str {
        match self {
            Self::SignIn => "signs in and sends it again",
            Self::Consent(_) => "asks for your consent and sends it again",
            Self::FreshThread => "sends it in a fresh context on the server",
            Self::Encoding(_) => "loads it again, in an encoding that you choose",
            Self::Correct => "brings it back for you to correct",
            Self::SendAgain => "sends it again",
        }
    }
}
