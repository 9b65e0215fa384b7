//! Google's Application Default Credentials, with `gcloud` to fall back on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail};
use google_cloud_auth::credentials::{
    AccessTokenCredentials, external_account, impersonated, mds, service_account, user_account,
};
use google_cloud_auth::errors::CredentialsError;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::error::Elapsed;

use super::OFFLINE;
use super::secrets::output_of;
use crate::conversation::{Failure, Fault};
use crate::net::{self, Proof};
use crate::{files, limits, settings};

pub const LOGIN: &str = "gcloud auth application-default login";
const GCLOUD: &str = if cfg!(windows) {
    "gcloud.cmd"
} else {
    "gcloud"
};

pub struct Google {
    settings: settings::Google,
    source: Mutex<Option<Source>>,
    /// The agent has refused a token that these credentials gave.
    was_refused: AtomicBool,
}

enum Source {
    /// Refreshes itself.
    Library(AccessTokenCredentials),
    /// Used until the agent refuses it.
    Gcloud(String),
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn named_file() -> Option<PathBuf> {
    variable("GOOGLE_APPLICATION_CREDENTIALS").map(PathBuf::from)
}

fn default_file() -> Option<PathBuf> {
    let usual = || {
        if cfg!(windows) {
            variable("APPDATA").map(PathBuf::from)
        } else {
            Some(std::env::home_dir()?.join(".config"))
        }
    };
    let folder = variable("CLOUDSDK_CONFIG")
        .map(PathBuf::from)
        .or_else(|| Some(usual()?.join("gcloud")))?;
    Some(folder.join("application_default_credentials.json")).filter(|path| path.exists())
}

fn read(path: &Path) -> anyhow::Result<Value> {
    serde_json::from_str(&files::read_text(path, limits::CREDENTIALS)?)
        .with_context(|| format!("{} is not JSON", path.display()))
}

fn file_member(key: &str) -> Option<String> {
    Some(
        read(&named_file().or_else(default_file)?).ok()?[key]
            .as_str()?
            .to_owned(),
    )
}

/// The library's default builder would fall back to the metadata server unasked, so the type is ours to read.
fn from_file(path: &Path) -> anyhow::Result<AccessTokenCredentials> {
    let json = read(path)?;
    let built = match json["type"].as_str().unwrap_or_default() {
        "authorized_user" => user_account::Builder::new(json).build_access_token_credentials(),
        "service_account" => service_account::Builder::new(json).build_access_token_credentials(),
        "impersonated_service_account" => {
            impersonated::Builder::new(json).build_access_token_credentials()
        }
        "external_account" => external_account::Builder::new(json).build_access_token_credentials(),
        other => bail!(
            "{} holds credentials of the unknown type {other:?}",
            path.display()
        ),
    };
    built.with_context(|| format!("{} cannot be used", path.display()))
}

fn explain(cause: anyhow::Error) -> Failure {
    if cause.is::<Elapsed>()
        || cause
            .downcast_ref()
            .is_some_and(CredentialsError::is_transient)
    {
        Failure::new(
            Fault::Other,
            format!("Cannot sign in to Google: {}.", cause.root_cause()),
            OFFLINE,
        )
    } else {
        Failure::new(
            Fault::SignIn,
            format!("Cannot sign in to Google: {cause:#}."),
            advice(),
        )
    }
}

/// How to come by credentials that work.
pub fn advice() -> String {
    match named_file() {
        Some(_) => format!(
            "Mend the file that GOOGLE_APPLICATION_CREDENTIALS names, or unset that and run `{LOGIN}`."
        ),
        None => format!("Run `{LOGIN}`."),
    }
}

impl Source {
    async fn token(&self) -> anyhow::Result<String> {
        match self {
            Self::Gcloud(token) => Ok(token.clone()),
            Self::Library(credentials) => {
                let token = tokio::time::timeout(net::PATIENCE, credentials.access_token()).await;
                Ok(token
                    .context("Google's sign-in service did not answer")??
                    .token)
            }
        }
    }
}

impl Google {
    pub fn new(settings: settings::Google) -> Self {
        Self {
            settings,
            source: Mutex::default(),
            was_refused: false.into(),
        }
    }

    async fn find(&self) -> anyhow::Result<Source> {
        // Credentials that the user named are never swapped for another identity.
        if let Some(path) = named_file() {
            return from_file(&path).map(Source::Library);
        }
        let library = match default_file() {
            Some(path) => from_file(&path),
            None if self.settings.metadata_server => {
                Ok(mds::Builder::default().build_access_token_credentials()?)
            }
            None => Err(anyhow::anyhow!(
                "there are no Application Default Credentials"
            )),
        };
        let working = async {
            let source = Source::Library(library?);
            source.token().await.map(|_| source)
        };
        let cause = match working.await {
            Ok(source) => return Ok(source),
            Err(cause) => cause,
        };
        output_of(&format!("{GCLOUD} auth print-access-token"))
            .await
            .map(Source::Gcloud)
            .map_err(|_| cause)
    }

    pub(super) async fn sign(&self, proof: &mut Proof) -> Result<(), Failure> {
        let mut kept = self.source.lock().await;
        let signed = async {
            // Taken out, so that a source which fails is found anew next time.
            let source = match kept.take() {
                Some(source) => source,
                None => self.find().await?,
            };
            proof.authorization("Bearer", &source.token().await?)?;
            *kept = Some(source);
            self.quota_project().map_or(Ok(()), |project| {
                proof.header("x-goog-user-project", &project)
            })
        };
        signed.await.map_err(explain)
    }

    pub(super) async fn forget(&self) {
        self.was_refused.store(true, Ordering::Relaxed);
        *self.source.lock().await = None;
    }

    fn quota_project(&self) -> Option<String> {
        let named = self
            .settings
            .quota_project
            .clone()
            .or_else(|| variable("GOOGLE_CLOUD_QUOTA_PROJECT"));
        named.or_else(|| file_member("quota_project_id"))
    }

    /// The project that the credentials belong to.
    pub async fn project(&self) -> Option<String> {
        match variable("GOOGLE_CLOUD_PROJECT")
            .or_else(|| file_member("project_id"))
            .or_else(|| self.quota_project())
        {
            None => output_of(&format!("{GCLOUD} config get-value project"))
                .await
                .ok(),
            known => known,
        }
    }

    /// Runs `gcloud`, unless the credentials have come to work meanwhile or are in a file that it would not replace.
    pub(super) async fn login(&self) -> anyhow::Result<()> {
        let signed = self.sign(&mut Proof::default()).await;
        if named_file().is_some() || (signed.is_ok() && !self.was_refused.load(Ordering::Relaxed)) {
            return Ok(signed?);
        }
        let status = tokio::process::Command::new(GCLOUD)
            .args(LOGIN.split(' ').skip(1))
            .status()
            .await;
        let advice = "Install the Google Cloud CLI, or set GOOGLE_APPLICATION_CREDENTIALS.";
        let status = status.map_err(|error| {
            Failure::new(
                Fault::SignIn,
                format!("Cannot run gcloud: {error}."),
                advice,
            )
        })?;
        anyhow::ensure!(status.success(), "`{LOGIN}` failed");
        Ok(())
    }
}
