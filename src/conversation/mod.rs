//! A turn as pure data: the question, the records of what happened, and the fold over them.

mod drafts;
mod ending;
mod fold;
mod id;
mod outputs;
mod parts;
mod question;
mod record;
mod released;
mod state;
mod tokens;

pub use fold::Fold;
pub(crate) use id::{ContextId, TaskId, TurnId, TurnIndex};
pub(crate) use outputs::Entry;
pub use outputs::{Origin, Output};
pub(crate) use question::as_base64;
pub use question::{Attachment, Kind, Question, Thread};
pub use record::{Failure, Fault};
pub(crate) use record::{LocalResult, TurnLog, TurnRecord};
pub use released::{Log, Record};
pub use state::State;
