//! Credentials: where they come from, which of a card's schemes they satisfy, and which origins may
//! have them.

mod callback;
pub mod google;
mod login;
mod oauth;
mod renewal;
mod schemes;
mod secrets;
mod token_store;

use std::fmt::{self, Display};
use std::path::Path;

use itertools::Itertools;
pub use login::Dialogue;
use url::Url;

use self::google::GoogleCredentials;
use self::schemes::SchemeRequirement;
use self::secrets::Secrets;
use self::token_store::TokenStore;
use crate::a2a::Card;
use crate::conversation::{Failure, Fault};
use crate::net::{self, RequestCredentials, Route};
use crate::settings::{Header, Profile, Secret};
use crate::text;

const OFFLINE_ADVICE: &str =
    "The sign-in server cannot be reached. Check your network, then send the question again.";

/// Signs the requests to one agent.
pub struct Signer {
    profile: Profile,
    /// The origin that the credentials were set up for. It is empty for the demo.
    origin: String,
    /// `ASKGRID_TOKEN`, if the user named this origin.
    environment_token: Option<String>,
    google: Option<GoogleCredentials>,
    secrets: Secrets,
    tokens: TokenStore,
}

/// What an agent's requests are signed with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CredentialSource {
    EnvironmentToken,
    Google,
    /// The names of the card's schemes that are satisfied together.
    Schemes(Vec<String>),
    BearerToken,
    Password,
    /// A secret header, or a secret in the request's body.
    OtherSecret,
    ClientCertificate,
}

impl Display for CredentialSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EnvironmentToken => formatter.write_str("ASKGRID_TOKEN"),
            Self::Google => formatter.write_str("Google credentials"),
            Self::Schemes(names) => formatter.write_str(&names.join(" and ")),
            Self::BearerToken => formatter.write_str("a bearer token"),
            Self::Password => formatter.write_str("a user name and password"),
            Self::OtherSecret => formatter.write_str("a secret from the settings"),
            Self::ClientCertificate => formatter.write_str("a client certificate"),
        }
    }
}

fn settings_failure(error: impl Into<anyhow::Error>) -> Failure {
    let advice = "Mend the agent's settings; `askgrid doctor` checks them.";
    Failure::new(Fault::Setup, text::sentence(&error.into()), advice)
}

fn check_confidential(url: &Url) -> Result<(), Failure> {
    if net::is_confidential(url) {
        return Ok(());
    }
    let origin = net::origin(url);
    let message = format!("Credentials are not sent over plain HTTP to {origin}.");
    Err(Failure::new(
        Fault::Setup,
        message,
        "Use the agent's https address.",
    ))
}

impl Signer {
    /// A signer for the origin of `url`, whose tokens are kept in the folder `data`.
    pub fn new(profile: Profile, url: Option<&Url>, data: &Path) -> Self {
        let origin = url.map(net::origin).unwrap_or_default();
        // Two saved agents at one origin may sign in as different people.
        let account = [&origin]
            .into_iter()
            .chain(&profile.client_id)
            .chain(&profile.username)
            .join(" ");
        Self {
            profile,
            origin,
            environment_token: None,
            google: None,
            secrets: Secrets::default(),
            tokens: TokenStore::new(data, account),
        }
    }

    /// Signs with `ASKGRID_TOKEN`, in place of any other credentials.
    pub fn use_token(&mut self, token: String) {
        self.environment_token = Some(token);
    }

    /// Signs with Google's credentials, whatever schemes the card lists.
    pub fn use_google(&mut self, credentials: GoogleCredentials) {
        self.google = Some(credentials);
    }

    pub fn uses_google(&self) -> bool {
        self.google.is_some()
    }

    /// Whether the origin of `url` may have the credentials.
    pub fn trusts(&self, url: &Url) -> bool {
        let mut listed = self
            .profile
            .trust
            .iter()
            .filter_map(|origin| Url::parse(origin).ok());
        net::origin(url) == self.origin || listed.any(|trusted| trusted.origin() == url.origin())
    }

    /// The way to `url`. Only a trusted origin is shown the client certificate.
    pub fn route(&self, url: &Url) -> Route {
        let profile = &self.profile;
        let mut identity = Vec::new();
        if self.trusts(url) {
            identity.extend(profile.client_cert.clone());
            identity.extend(profile.client_key.clone());
        }
        Route {
            ca: profile.ca.clone(),
            identity,
            proxy: profile.proxy.clone(),
        }
    }

    pub fn http_client(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        self.route(url).client(url).map_err(settings_failure)
    }

    pub fn grpc_client(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        self.route(url).grpc_client(url).map_err(settings_failure)
    }

    /// Fails if the file of tokens is there but cannot be read.
    pub fn check_token_file(&self) -> Result<(), Failure> {
        Ok(self.tokens.check()?)
    }

    pub async fn reveal(&self, secret: &Secret) -> Result<String, Failure> {
        self.secrets.reveal(secret).await.map_err(settings_failure)
    }

    /// What requests are signed with, or nothing if they go unsigned.
    pub fn source(&self, card: Option<&Card>) -> Option<CredentialSource> {
        let profile = &self.profile;
        if self.environment_token.is_some() {
            Some(CredentialSource::EnvironmentToken)
        } else if self.google.is_some() {
            Some(CredentialSource::Google)
        } else if let Some(schemes) = card.and_then(|card| self.satisfiable_schemes(card)) {
            let names = schemes.iter().map(|scheme| scheme.name.to_owned());
            Some(CredentialSource::Schemes(names.collect()))
        } else if self.can_satisfy(SchemeRequirement::unnamed_bearer()) {
            Some(CredentialSource::BearerToken)
        } else if self.uses_unnamed_basic(card) {
            Some(CredentialSource::Password)
        } else if profile
            .headers
            .values()
            .any(|value| matches!(value, Header::Secret(_)))
            || profile.body_secrets().next().is_some()
        {
            Some(CredentialSource::OtherSecret)
        } else if profile.client_cert.is_some() {
            Some(CredentialSource::ClientCertificate)
        } else {
            None
        }
    }

    /// What to send with a request to `url`. Before there is a card, that is only what needs none.
    pub async fn credentials(
        &self,
        url: &Url,
        card: Option<&Card>,
    ) -> Result<RequestCredentials, Failure> {
        let mut credentials = RequestCredentials::default();
        if card.is_none() && !self.trusts(url) {
            return Ok(credentials);
        }
        if self.source(card).is_some() {
            self.check_destination(url)?;
        } else if card.is_some_and(|card| !card.security_schemes.is_empty()) {
            // The user may have signed in, and must not be taken for nobody in silence.
            self.check_token_file()?;
        }

        self.add_headers(&mut credentials).await?;
        if self.environment_token.is_some() || self.google.is_some() {
            self.add_token(&mut credentials).await?;
        } else {
            for scheme in self.schemes_to_satisfy(card) {
                self.satisfy(scheme, &mut credentials).await?;
            }
        }
        Ok(credentials)
    }

    /// What to send to another of Google's services at `url`, which the caller vouches for. That is
    /// the token alone, and none of the agent's other secrets. An agent that is not signed in to
    /// Google lends its token only to an origin that it trusts.
    pub(crate) async fn google_credentials(
        &self,
        url: &Url,
    ) -> Result<RequestCredentials, Failure> {
        let mut credentials = RequestCredentials::default();
        if self.google.is_some() || (self.environment_token.is_some() && self.trusts(url)) {
            check_confidential(url)?;
            self.add_token(&mut credentials).await?;
        }
        Ok(credentials)
    }

    /// Adds `ASKGRID_TOKEN`, or else the token of Google's credentials.
    async fn add_token(&self, credentials: &mut RequestCredentials) -> Result<(), Failure> {
        if let Some(token) = &self.environment_token {
            credentials
                .authorization("Bearer", token)
                .map_err(settings_failure)?;
            if let Some(google) = &self.google {
                google.add_quota_project(credentials)?;
            }
        } else if let Some(google) = &self.google {
            google.sign(credentials).await?;
        }
        Ok(())
    }

    async fn add_headers(&self, credentials: &mut RequestCredentials) -> Result<(), Failure> {
        for (name, header) in &self.profile.headers {
            let value = match header {
                Header::Plain(value) => value.clone(),
                Header::Secret(secret) => {
                    let value = self.reveal(secret).await?;
                    if net::is_secret_header(name, &value) {
                        credentials.secrets.push(value.clone());
                    }
                    value
                }
            };
            credentials.header(name, &value).map_err(settings_failure)?;
        }
        Ok(())
    }

    /// Refuses to let a secret go to `url` unless that is trusted and cannot be overheard.
    fn check_destination(&self, url: &Url) -> Result<(), Failure> {
        check_confidential(url)?;
        let origin = net::origin(url);
        if !self.trusts(url) {
            let message = format!(
                "The agent at {} sends requests on to {origin}, which would get its credentials.",
                self.origin
            );
            let advice = format!("If you trust it, add --trust {origin}.");
            return Err(Failure::new(Fault::Consent(origin), message, advice));
        }
        Ok(())
    }

    /// Drops the tokens that the agent has just refused, and says whether new ones could differ.
    pub async fn discard_tokens(&self, refused: &RequestCredentials) -> bool {
        if self.environment_token.is_some() {
            return false;
        }
        if let Some(google) = &self.google {
            google.discard_token().await;
        }
        let had_command_output = self.secrets.forget().await;
        let had_renewable_token =
            self.tokens.has_renewable_token() && self.tokens.expire(&refused.secrets).await.is_ok();
        self.google.is_some() || had_command_output || had_renewable_token
    }
}
