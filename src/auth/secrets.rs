//! Secrets that the settings name: an environment variable, or the output of a command.

use std::collections::HashMap;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::sync::Mutex;

use crate::settings::Secret;
use crate::text;

#[derive(Default)]
pub(super) struct Secrets {
    /// The output of each command, kept in memory until the agent refuses it.
    outputs: Mutex<HashMap<String, String>>,
}

impl Secrets {
    pub async fn reveal(&self, secret: &Secret) -> anyhow::Result<String> {
        match secret {
            Secret::Env { env } => {
                let value = std::env::var(env)
                    .ok()
                    .filter(|value| !value.trim().is_empty());
                Ok(value
                    .with_context(|| format!("the environment variable {env} is not set"))?
                    .trim()
                    .to_owned())
            }
            Secret::Command { command } => {
                let mut outputs = self.outputs.lock().await;
                if !outputs.contains_key(command) {
                    outputs.insert(command.clone(), output_of(command).await?);
                }
                Ok(outputs[command].clone())
            }
        }
    }

    pub async fn forget(&self) -> bool {
        !std::mem::take(&mut *self.outputs.lock().await).is_empty()
    }
}

/// Runs a command with no shell, and returns the first line that it prints.
pub(super) async fn output_of(command: &str) -> anyhow::Result<String> {
    let words = shlex::split(command).unwrap_or_default();
    let (program, arguments) = words
        .split_first()
        .context("a secret's command is empty or has an open quote")?;
    let run = tokio::process::Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = tokio::time::timeout(Duration::from_secs(60), run)
        .await
        .with_context(|| format!("{program} took over a minute"))?;
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let line = String::from_utf8_lossy(&output.stdout)
        .lines()
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned();
    let complaint = text::clip(
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .next()
            .unwrap_or("it printed nothing"),
        200,
    );
    ensure!(
        output.status.success() && !line.is_empty(),
        "{program} failed: {complaint}"
    );
    Ok(line)
}
