//! An agent as the user has set it up: its card, its credentials, and the calls that need both.

pub mod address;
mod advice;
mod attachments;
pub mod catalogue;
mod connection;
mod definition;
mod details;
mod download;
mod extensions;
mod released;
mod request;
mod sections;
mod sign_in;
mod warehouse;

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use address::Address;
pub use attachments::{DATA, attachment, check_attachment};
pub use connection::Connection;
pub(crate) use definition::Definition;
pub use details::AgentDetails;
#[allow(deprecated)]
pub use released::*;
use tokio::sync::{Mutex, OnceCell};
use url::Url;

use crate::a2a::{self, Call, Dialect, Events};
use crate::auth::Signer;
use crate::auth::google::GoogleCredentials;
use crate::conversation::{Failure, Fault};
use crate::net::{self, RequestCredentials};
use crate::settings::{AgentChoice, AgentOptions, Auth, Profile, Settings};
use crate::text;

pub struct Agent {
    choice: AgentChoice,
    profile: Profile,
    options: AgentOptions,
    address: Address,
    signer: Signer,
    idle_timeout: Duration,
    /// Where the demo listens, once it has been started.
    demo_url: OnceCell<Url>,
    connection: Mutex<Option<Arc<Connection>>>,
}

/// Why a call did not get its answer. [`Agent::explain`] adds what the user can do about it.
#[derive(Debug)]
pub enum CallError {
    /// The call could not be prepared, so it never left.
    Ours(Failure),
    /// The network or the agent failed it.
    Theirs(a2a::Error),
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self::Ours(failure)
    }
}

impl From<a2a::Error> for CallError {
    fn from(error: a2a::Error) -> Self {
        Self::Theirs(error)
    }
}

/// A mistake in what the user gave, whose message says all there is to say.
fn setup_failure(cause: impl Display) -> Failure {
    Failure::new(Fault::Setup, text::sentence(&cause), "")
}

/// Pairs `token` with the origin of the agent that the user named. An imported context names none.
pub fn entrusted(
    token: Option<String>,
    named: &AgentChoice,
    settings: &Settings,
) -> Option<(Url, String)> {
    if named.imported {
        return None;
    }
    let token = token?;
    let address = Address::parse(&settings.profile(named)).ok()?;
    let transport = settings.agent_options(named).transport;
    let url = address.credentials_url(transport).ok().flatten()?;
    Some((url, token))
}

/// `choice` once it is known to make sense, with a card file's path made to work from any folder.
pub fn checked(mut choice: AgentChoice, settings: &Settings) -> Result<AgentChoice, Failure> {
    let profile = settings.profile(&choice);
    extensions::table_references(&profile.tables)?;
    for origin in &profile.trust {
        net::address(origin).map_err(setup_failure)?;
    }
    if let Address::CardFile(path) = Address::parse(&profile).map_err(setup_failure)? {
        choice.address = path.to_string_lossy().into_owned();
    }
    Ok(choice)
}

impl Agent {
    /// Sets an agent up without using the network. `token` is `ASKGRID_TOKEN`, with the origin that
    /// it is for.
    pub fn new(
        choice: AgentChoice,
        settings: &Settings,
        data: &Path,
        token: Option<&(Url, String)>,
    ) -> Result<Self, Failure> {
        let mut profile = settings.profile(&choice);
        let address = Address::parse(&profile).map_err(setup_failure)?;
        profile.trust.extend(profile.endpoint.clone());

        let options = settings.agent_options(&choice);
        let url = address.credentials_url(options.transport)?;
        let mut signer = Signer::new(profile.clone(), url.as_ref(), data);
        if let Some(url) = &url {
            if uses_google_credentials(&profile, url) {
                signer.use_google(GoogleCredentials::new(settings.google.clone()));
            }
            if let Some((named, token)) = token
                && named.origin() == url.origin()
            {
                signer.use_token(token.clone());
            }
        }
        Ok(Self {
            choice,
            profile,
            options,
            address,
            signer,
            idle_timeout: settings.idle_timeout(),
            demo_url: OnceCell::new(),
            connection: Mutex::default(),
        })
    }

    /// Signs and makes a call. After a 401, which means that no work began, it tries once more with
    /// fresh tokens.
    pub async fn call(
        &self,
        connection: &Connection,
        call: Call<'_>,
    ) -> Result<(Dialect, Events), CallError> {
        let credentials = self.credentials(connection).await?;
        let answer = connection.client.call(call, &credentials).await;
        if answer.as_ref().is_err_and(|error| error.has_status(&[401])) {
            let can_renew = self.signer.discard_tokens(&credentials).await;
            if can_renew {
                let renewed = self.credentials(connection).await?;
                return Ok(connection.client.call(call, &renewed).await?);
            }
        }
        Ok(answer?)
    }

    /// What a call over `connection` is signed with.
    pub async fn credentials(
        &self,
        connection: &Connection,
    ) -> Result<RequestCredentials, Failure> {
        let mut credentials = self
            .signer
            .credentials(connection.url(), Some(&connection.card))
            .await?;
        if connection.client.uses_grpc() && !credentials.query.is_empty() {
            let message = "The card wants its API key in a query, and gRPC has none.";
            return Err(Failure::new(
                Fault::Setup,
                message,
                "Use another `transport`.",
            ));
        }
        for secret in self.profile.body_secrets() {
            if let Ok(value) = self.signer.reveal(secret).await {
                credentials.secrets.push(value);
            }
        }
        Ok(credentials)
    }
}

fn uses_google_credentials(profile: &Profile, url: &Url) -> bool {
    profile.auth == Some(Auth::Google)
        || address::is_at_google(&profile.address)
        || address::is_google_host(url)
}
