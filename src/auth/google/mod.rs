//! Google's Application Default Credentials, with `gcloud` to fall back on.

mod workforce;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use google_cloud_auth::credentials::{
    AccessTokenCredentials, external_account, impersonated, mds, service_account, user_account,
};
use google_cloud_auth::errors::CredentialsError;
use serde_json::Value;
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use self::workforce::WorkforceUser;
use super::OFFLINE_ADVICE;
use super::oauth::TransportError;
use super::secrets::{SecretError, output_of};
use crate::conversation::{Failure, Fault};
use crate::net::{self, RequestCredentials};
use crate::{files, limits, settings};

pub const LOGIN_COMMAND: &str = "gcloud auth application-default login";
const GCLOUD: &str = if cfg!(windows) {
    "gcloud.cmd"
} else {
    "gcloud"
};

pub struct GoogleCredentials {
    settings: settings::Google,
    /// The source that last gave a token.
    source: Mutex<Option<TokenSource>>,
    /// The agent has refused a token that these credentials gave.
    was_refused: AtomicBool,
}

enum TokenSource {
    /// Google's library, which renews its own tokens.
    Library(AccessTokenCredentials),
    Workforce(Box<WorkforceUser>),
    /// A token that `gcloud` printed, which is used until the agent refuses it.
    Gcloud(String),
}

impl GoogleCredentials {
    pub fn new(settings: settings::Google) -> Self {
        Self {
            settings,
            source: Mutex::default(),
            was_refused: AtomicBool::new(false),
        }
    }

    /// The project that the credentials belong to.
    pub async fn project(&self) -> Option<String> {
        let known = variable("GOOGLE_CLOUD_PROJECT")
            .or_else(|| credentials_file_member("project_id"))
            .or_else(|| self.quota_project());
        match known {
            Some(project) => Some(project),
            None => gcloud("config get-value project").await.ok(),
        }
    }

    pub(super) async fn sign(&self, credentials: &mut RequestCredentials) -> Result<(), Failure> {
        let token = self.token().await.map_err(explain)?;
        credentials
            .authorization("Bearer", &token)
            .map_err(explain)?;
        self.add_quota_project(credentials)
    }

    pub(super) fn add_quota_project(
        &self,
        credentials: &mut RequestCredentials,
    ) -> Result<(), Failure> {
        if let Some(project) = self.quota_project() {
            credentials
                .header("x-goog-user-project", &project)
                .map_err(explain)?;
        }
        Ok(())
    }

    pub(super) async fn discard_token(&self) {
        self.was_refused.store(true, Ordering::Relaxed);
        *self.source.lock().await = None;
    }

    /// Runs `gcloud`'s login, unless the credentials work or are in a file that it would not
    /// replace.
    pub(super) async fn login(&self) -> anyhow::Result<()> {
        let signed = self.sign(&mut RequestCredentials::default()).await;
        let work = signed.is_ok() && !self.was_refused.load(Ordering::Relaxed);
        if work || named_file().is_some() {
            return Ok(signed?);
        }
        let arguments = LOGIN_COMMAND.split(' ').skip(1);
        let status = Command::new(GCLOUD)
            .args(arguments)
            .status()
            .await
            .map_err(|error| {
                let advice = "Install the Google Cloud CLI, or set GOOGLE_APPLICATION_CREDENTIALS.";
                Failure::new(
                    Fault::SignIn,
                    format!("Cannot run gcloud: {error}."),
                    advice,
                )
            })?;
        ensure!(status.success(), "`{LOGIN_COMMAND}` failed");
        Ok(())
    }

    async fn token(&self) -> anyhow::Result<String> {
        let mut cached = self.source.lock().await;
        // It is taken out, so that a source which fails is looked for again next time.
        let mut source = match cached.take() {
            Some(source) => source,
            None => self.find_source().await?,
        };
        let token = source.token().await?;
        *cached = Some(source);
        Ok(token)
    }

    async fn find_source(&self) -> anyhow::Result<TokenSource> {
        // Credentials that the user named are never swapped for another identity.
        if let Some(path) = named_file() {
            return TokenSource::from_file(&path);
        }
        let cause = match self.working_default_source().await {
            Ok(source) => return Ok(source),
            Err(cause) if may_fall_back_on_gcloud() => cause,
            Err(cause) => return Err(cause),
        };
        match gcloud("auth print-access-token").await {
            Ok(token) => Ok(TokenSource::Gcloud(token)),
            Err(_) => Err(cause),
        }
    }

    async fn working_default_source(&self) -> anyhow::Result<TokenSource> {
        let mut source = match default_file() {
            Some(path) => TokenSource::from_file(&path)?,
            None if self.settings.metadata_server => {
                TokenSource::Library(mds::Builder::default().build_access_token_credentials()?)
            }
            None => bail!("there are no Application Default Credentials"),
        };
        source.token().await?;
        Ok(source)
    }

    fn quota_project(&self) -> Option<String> {
        self.settings
            .quota_project
            .clone()
            .or_else(|| variable("GOOGLE_CLOUD_QUOTA_PROJECT"))
            .or_else(|| credentials_file_member("quota_project_id"))
    }
}

impl TokenSource {
    /// The library's default builder would fall back to the metadata server unasked, so we read the
    /// file's type ourselves.
    fn from_file(path: &Path) -> anyhow::Result<Self> {
        let json = read_json(path)?;
        Self::from_json(json).with_context(|| format!("{} cannot be used", path.display()))
    }

    fn from_json(json: Value) -> anyhow::Result<Self> {
        let credentials = match json["type"].as_str().unwrap_or_default() {
            "authorized_user" => user_account::Builder::new(json).build_access_token_credentials(),
            "service_account" => {
                service_account::Builder::new(json).build_access_token_credentials()
            }
            "impersonated_service_account" => {
                impersonated::Builder::new(json).build_access_token_credentials()
            }
            "external_account" => {
                external_account::Builder::new(json).build_access_token_credentials()
            }
            "external_account_authorized_user" => {
                return Ok(Self::Workforce(WorkforceUser::new(json)?.into()));
            }
            other => bail!("it holds credentials of the unknown type {other:?}"),
        };
        Ok(Self::Library(credentials?))
    }

    async fn token(&mut self) -> anyhow::Result<String> {
        match self {
            Self::Gcloud(token) => Ok(token.clone()),
            Self::Workforce(user) => user.token().await,
            Self::Library(credentials) => {
                let answer = timeout(net::REQUEST_TIMEOUT, credentials.access_token())
                    .await
                    .context("Google's sign-in service did not answer")?;
                Ok(answer?.token)
            }
        }
    }
}

/// `gcloud`'s account can stand in for a user's own expired login. A default file of any other kind
/// was put there to be someone else.
fn may_fall_back_on_gcloud() -> bool {
    default_file().is_none()
        || credentials_file_member("type").as_deref() == Some("authorized_user")
}

/// How to come by credentials that work.
pub fn sign_in_advice() -> String {
    if named_file().is_some() {
        format!(
            "Mend the file that GOOGLE_APPLICATION_CREDENTIALS names, or unset that and run \
             `{LOGIN_COMMAND}`."
        )
    } else {
        format!("Run `{LOGIN_COMMAND}`.")
    }
}

fn explain(error: anyhow::Error) -> Failure {
    let is_offline = error.is::<Elapsed>()
        || error.chain().any(|cause| cause.is::<TransportError>())
        || error
            .downcast_ref()
            .is_some_and(CredentialsError::is_transient);
    if is_offline {
        let message = format!("Cannot sign in to Google: {}.", error.root_cause());
        Failure::new(Fault::Other, message, OFFLINE_ADVICE)
    } else {
        let message = format!("Cannot sign in to Google: {error:#}.");
        Failure::new(Fault::SignIn, message, sign_in_advice())
    }
}

async fn gcloud(arguments: &str) -> Result<String, SecretError> {
    output_of(&format!("{GCLOUD} {arguments}")).await
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn named_file() -> Option<PathBuf> {
    variable("GOOGLE_APPLICATION_CREDENTIALS").map(PathBuf::from)
}

/// The file that [`LOGIN_COMMAND`] writes, if it is there.
fn default_file() -> Option<PathBuf> {
    let path = gcloud_folder()?.join("application_default_credentials.json");
    path.exists().then_some(path)
}

fn gcloud_folder() -> Option<PathBuf> {
    if let Some(folder) = variable("CLOUDSDK_CONFIG") {
        return Some(folder.into());
    }
    let parent = if cfg!(windows) {
        PathBuf::from(variable("APPDATA")?)
    } else {
        std::env::home_dir()?.join(".config")
    };
    Some(parent.join("gcloud"))
}

fn credentials_file_member(key: &str) -> Option<String> {
    let path = named_file().or_else(default_file)?;
    let json = read_json(&path).ok()?;
    json[key].as_str().map(str::to_owned)
}

fn read_json(path: &Path) -> anyhow::Result<Value> {
    let text = files::read_text(path, limits::CREDENTIALS)?;
    serde_json::from_str(&text).with_context(|| format!("{} is not JSON", path.display()))
}
