//! Secrets that the settings name: an environment variable, or the output of a command.

use std::collections::HashMap;
use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::settings::Secret;
use crate::text;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub(super) enum SecretError {
    #[error("the environment variable {0} is not set")]
    Unset(String),
    #[error("a secret's command is empty or has an open quote")]
    MalformedCommand,
    #[error("cannot run {program}")]
    CannotRun { program: String, source: io::Error },
    #[error("{program} took over a minute")]
    TimedOut { program: String },
    #[error("{program} failed: {complaint}")]
    Failed { program: String, complaint: String },
}

#[derive(Default)]
pub(super) struct Secrets {
    /// The output of each command, kept in memory until the agent refuses it.
    outputs: Mutex<HashMap<String, String>>,
}

impl Secrets {
    pub async fn reveal(&self, secret: &Secret) -> Result<String, SecretError> {
        match secret {
            Secret::Env { env } => variable(env),
            Secret::Command { command } => self.cached_output(command).await,
        }
    }

    async fn cached_output(&self, command: &str) -> Result<String, SecretError> {
        let mut outputs = self.outputs.lock().await;
        if let Some(output) = outputs.get(command) {
            return Ok(output.clone());
        }
        let output = output_of(command).await?;
        outputs.insert(command.into(), output.clone());
        Ok(output)
    }

    /// Makes every command run again, and says whether any has run.
    pub async fn forget(&self) -> bool {
        let mut outputs = self.outputs.lock().await;
        let had_any = !outputs.is_empty();
        outputs.clear();
        had_any
    }
}

fn variable(name: &str) -> Result<String, SecretError> {
    match std::env::var(name).unwrap_or_default().trim() {
        "" => Err(SecretError::Unset(name.into())),
        value => Ok(value.into()),
    }
}

/// Runs a command with no shell, and returns the first line that it prints.
pub(super) async fn output_of(command: &str) -> Result<String, SecretError> {
    let words = shlex::split(command).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or(SecretError::MalformedCommand)?;
    let program = program.clone();

    let run = Command::new(&program)
        .args(arguments)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = match timeout(COMMAND_TIMEOUT, run).await {
        Ok(Ok(output)) => output,
        Ok(Err(source)) => return Err(SecretError::CannotRun { program, source }),
        Err(_) => return Err(SecretError::TimedOut { program }),
    };

    let stdout = String::from_utf8_lossy(&output.stdout);
    let secret = stdout.lines().next().unwrap_or_default().trim();
    if output.status.success() && !secret.is_empty() {
        return Ok(secret.into());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let complaint = stderr.lines().next().unwrap_or("it printed nothing");
    Err(SecretError::Failed {
        program,
        complaint: text::clip(complaint, 200),
    })
}
