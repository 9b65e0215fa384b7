//! The ids of contexts, turns and tasks, as types that cannot be mistaken for one another.

use std::borrow::Borrow;
use std::fmt;

/// The id of a context in our store, which is what the user types after `--context`.
///
/// The agent's own id for the conversation is a different thing, kept in [`super::Thread`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ContextId(String);

impl ContextId {
    /// Eight random characters that are easy to read aloud and to type.
    pub fn random() -> Self {
        const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
        let uuid = uuid::Uuid::new_v4().into_bytes();
        // The bytes in the middle of a UUID hold its version, so they are not random.
        let random_bytes = uuid[..4].iter().chain(&uuid[12..]);
        let letters = random_bytes.map(|byte| char::from(ALPHABET[usize::from(byte % 32)]));
        Self(letters.collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id of this context's turn at `index`.
    pub fn turn(&self, index: TurnIndex) -> TurnId {
        TurnId {
            context: self.clone(),
            index,
        }
    }
}

impl From<String> for ContextId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl From<&str> for ContextId {
    fn from(id: &str) -> Self {
        Self(id.to_owned())
    }
}

impl From<ContextId> for String {
    fn from(id: ContextId) -> Self {
        id.0
    }
}

impl Borrow<str> for ContextId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ContextId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The position of a turn in its context, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TurnIndex(pub usize);

impl TurnIndex {
    /// The turn's number as people see it, counted from 1.
    pub fn number(self) -> usize {
        self.0 + 1
    }

    /// Reads a turn's number as people type it.
    pub fn of_number(typed: &str) -> anyhow::Result<Self> {
        let index = typed
            .trim()
            .parse()
            .ok()
            .and_then(|number: usize| number.checked_sub(1));
        index
            .map(Self)
            .ok_or_else(|| anyhow::anyhow!("“{typed}” is no turn's number; turns count from 1"))
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn previous(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }
}

/// One turn of one context.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TurnId {
    pub context: ContextId,
    pub index: TurnIndex,
}

/// The agent's id for the task that answers a turn. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TaskId(String);

impl TaskId {
    /// Returns `None` for the empty string, which is how the protocol says that there is no task.
    pub fn new(id: impl Into<String>) -> Option<Self> {
        let id = id.into();
        if id.is_empty() { None } else { Some(Self(id)) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
