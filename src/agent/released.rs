//! Names of the released library that have since changed. Nothing in this crate uses them.

use std::sync::Arc;

// A type alias would not let its variants be imported.
#[doc(hidden)]
pub use super::CallError as Trouble;
use super::{Agent, AgentDetails, CallError, Connection};
use crate::conversation::Failure;
use crate::net::RequestCredentials;

#[deprecated(note = "use `AgentDetails`")]
pub type Dossier = AgentDetails;

#[deprecated(note = "use `Connection`")]
pub type Link = Connection;

impl Agent {
    #[deprecated(note = "use `Agent::connect`")]
    pub async fn link(&self) -> Result<Arc<Connection>, CallError> {
        self.connect().await
    }

    #[deprecated(note = "use `Agent::details`")]
    pub async fn dossier(&self, connection: &Connection) -> AgentDetails {
        self.details(connection).await
    }

    #[deprecated(note = "use `Agent::credentials`")]
    pub async fn proof(&self, connection: &Connection) -> Result<RequestCredentials, Failure> {
        self.credentials(connection).await
    }
}
