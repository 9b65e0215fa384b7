//! `card`: who an agent is and what it can do.

use itertools::Itertools;

use super::arguments::Target;
use super::console;
use super::exit::Exit;
use crate::agent::Definition;
use crate::text;
use crate::workspace::Workspace;

pub async fn run(workspace: &Workspace, target: Target, json: bool) -> anyhow::Result<Exit> {
    let context = target.context(workspace).await?;
    let details = workspace.agent_details(&context.agent).await?;
    if json {
        console::print(|out| writeln!(out, "{}", details.card.text().trim()))?;
    } else {
        let mut sections = details.sections();
        match workspace
            .agent_definition(&context.agent, &details.card)
            .await
        {
            Ok(definition) => sections.extend(definition.iter().flat_map(Definition::sections)),
            Err(failure) => console::note(&format!("Its definition could not be read. {failure}")),
        }
        let sections = sections.into_iter();
        let mut laid_out = sections.map(|(title, entries)| lay_out_section(&title, &entries));
        console::print_text(&laid_out.join("\n"))?;
    }
    Ok(Exit::Done)
}

/// A title over its entries, with their values lined up after the widest label.
fn lay_out_section(title: &str, entries: &[(&str, String)]) -> String {
    let label_widths = entries.iter().map(|(label, _)| text::width(label));
    let widest_label = label_widths.max().unwrap_or(0);
    let mut section = format!("{}\n", text::line(title));
    for (label, value) in entries {
        let indent = if label.is_empty() {
            0
        } else {
            widest_label + 2
        };
        let value = value.trim().lines().join(&format!("\n  {:indent$}", ""));
        section += &format!("  {label:indent$}{value}\n");
    }
    section
}
