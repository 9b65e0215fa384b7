//! The ways in which the store fails, sorted by what the user can do about them.

use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

use super::FILE;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The store {0} is damaged ({1}). It was left as it is: restore a backup, \
         or move it away to start a new one."
    )]
    Damaged(PathBuf, String),
    #[error(
        "The store {0} is from a newer askgrid (format {1}). It was left as it is: \
         upgrade askgrid, or set ASKGRID_HOME to another folder."
    )]
    Newer(PathBuf, i64),
    #[error("The store cannot be written: {0}. Free some space or check the permissions.")]
    Unwritable(String),
    #[error("The store {0} cannot be read. Check its owner and permissions.")]
    Unreadable(PathBuf),
    #[error("There is no context {0}. `askgrid contexts list` shows those there are.")]
    NoContext(String),
    #[error("The store failed: {0}.")]
    Other(String),
}

impl Error {
    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(FILE.into(), cause.to_string())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::damaged(error),
            Some(
                ErrorCode::DiskFull
                | ErrorCode::ReadOnly
                | ErrorCode::CannotOpen
                | ErrorCode::SystemIoFailure,
            ) => Self::Unwritable(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() {
            io::Error::from(error).into()
        } else {
            Self::damaged(error)
        }
    }
}
