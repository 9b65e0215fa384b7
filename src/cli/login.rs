//! Signing in on the console.

use std::io::{self, IsTerminal, Write};

use url::Url;

use super::console::note;
use crate::auth::Dialogue;
use crate::settings::AgentChoice;
use crate::text;
use crate::workspace::Workspace;

pub(super) async fn login(workspace: &Workspace, agent: &AgentChoice) -> anyhow::Result<()> {
    workspace
        .agent(agent)?
        .login(&Dialogue {
            tell: note,
            ask,
            ask_hidden,
            browse,
        })
        .await?;
    note(&format!("Signed in to {}.", agent.label()));
    Ok(())
}

fn ask(prompt: &str) -> io::Result<String> {
    write!(io::stderr(), "{}", text::line(prompt))?;
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .unwrap_or_default()
        .trim()
        .to_owned())
}

fn ask_hidden(prompt: &str) -> io::Result<String> {
    if !io::stdin().is_terminal() {
        return ask(prompt).inspect(|_| note(""));
    }
    note("What you type is hidden. Enter alone cancels.");
    Ok(rpassword::prompt_password(text::line(prompt))?
        .trim()
        .to_owned())
}

fn browse(url: &Url) {
    note(&format!(
        "Sign in at this address, if no browser opens it:\n{url}"
    ));
    let _ = open::that_detached(url.as_str());
}
