//! The extensions that an agent's settings activate, and the input that each is sent.

use serde_json::{Map, Value, json};

use super::request::toml_to_json;
use super::{Agent, setup_failure};
use crate::a2a::{Card, TOKEN_EXTENSION};
use crate::conversation::{Failure, Fault};
use crate::settings::{BuiltInAgent, Looker};

/// The start of the URIs of the two context extensions.
const ANALYTICS: &str = "https://docs.cloud.google.com/gemini/docs/conversational-analytics-api/reference/a2a/extensions/";
const BIGQUERY_CONTEXT: &str = "bigquery_context/v1";
const LOOKER_CONTEXT: &str = "looker_context/v1";
const AUTHORIZATIONS: &str =
    "https://www.googleapis.com/gemini-enterprise/a2a/extensions/authorizations/v1";
const RESOURCE: &str = "https://geminidataanalytics.googleapis.com/a2a/extensions/gcpresource/v1";

/// What stands between the parts of a table's name, in BigQuery's two dialects of SQL.
const SEPARATORS: [char; 2] = ['.', ':'];

impl Agent {
    /// The input of each extension that this agent's settings activate, by URI.
    pub(super) async fn extension_inputs(&self) -> Result<Map<String, Value>, Failure> {
        let profile = &self.profile;
        let mut inputs = Map::new();
        if !profile.tables.is_empty() {
            inputs.insert(
                format!("{ANALYTICS}{BIGQUERY_CONTEXT}"),
                bigquery_context(&profile.tables)?,
            );
        }
        if let Some(looker) = &profile.looker {
            if looker.has_explore() {
                inputs.insert(
                    format!("{ANALYTICS}{LOOKER_CONTEXT}"),
                    looker_context(looker),
                );
            }
            if let Some(token) = &looker.token {
                let token = self.signer.reveal(token).await?;
                inputs.insert(
                    AUTHORIZATIONS.into(),
                    json!({ "looker_auth": { "access_token": token } }),
                );
            }
        }
        if let Some(resource) = &profile.resource {
            inputs.insert(RESOURCE.into(), json!({ "gcpResourceId": resource }));
        }
        inputs.extend(toml_to_json(&profile.extensions));
        Ok(inputs)
    }

    /// The inputs of the active extensions, unless the agent needs one that has none.
    pub async fn check_extensions(&self, card: &Card) -> Result<Map<String, Value>, Failure> {
        let inputs = self.extension_inputs().await?;
        if let Some(built_in) = BuiltInAgent::at(&self.profile.address) {
            let (uri_ending, advice) = required_by(built_in);
            if !inputs.keys().any(|uri| uri.ends_with(uri_ending)) {
                return Err(missing_input(uri_ending, advice));
            }
        }
        for extension in &card.capabilities.extensions {
            let has_input = extension.uri == TOKEN_EXTENSION || inputs.contains_key(&extension.uri);
            if extension.required && !has_input {
                let advice =
                    "Save the agent, and give the input under its `extensions` in config.toml.";
                return Err(missing_input(&extension.uri, advice));
            }
        }
        Ok(inputs)
    }
}

/// The extension that a built-in agent cannot do without, and how the user can give its input.
fn required_by(agent: BuiltInAgent) -> (&'static str, &'static str) {
    match agent {
        BuiltInAgent::BigQuery => (
            BIGQUERY_CONTEXT,
            "Give --table PROJECT.DATASET.TABLE, or set its `tables`.",
        ),
        BuiltInAgent::Looker => (
            LOOKER_CONTEXT,
            "Save the agent, and set its `looker` in config.toml.",
        ),
        BuiltInAgent::DataEngineering => (
            "gcpresource/v1",
            "Save the agent, and set its `resource` in config.toml.",
        ),
    }
}

fn missing_input(uri: &str, advice: &str) -> Failure {
    let message = format!("The agent needs an input for the extension {uri}.");
    Failure::new(Fault::Setup, message, advice)
}

fn bigquery_context(tables: &[String]) -> Result<Value, Failure> {
    let references = table_references(tables)?;
    Ok(json!({ "datasource_references": { "bq": { "tableReferences": references } } }))
}

pub(super) fn table_references(tables: &[String]) -> Result<Vec<Value>, Failure> {
    let mut references = Vec::new();
    for table in tables {
        let Some(reference) = table_reference(table) else {
            return Err(setup_failure(format!(
                "The table {table:?} is not of the form PROJECT.DATASET.TABLE."
            )));
        };
        references.push(reference);
    }
    Ok(references)
}

/// All that lies between the project and the table is the dataset, as in
/// `project.catalog.ns.table`.
fn table_reference(name: &str) -> Option<Value> {
    let (rest, table) = name.trim_matches('`').rsplit_once(SEPARATORS)?;
    let (project, dataset) = split_after_project(rest)?;
    if [project, dataset, table].contains(&"") {
        return None;
    }
    Some(json!({ "projectId": project, "datasetId": dataset, "tableId": table }))
}

/// An old project's id can begin with a domain, as in `example.com:project`.
fn split_after_project(path: &str) -> Option<(&str, &str)> {
    let domain_length = match path.split_once(':') {
        Some((domain, rest)) if domain.contains('.') && rest.contains(SEPARATORS) => {
            domain.len() + 1
        }
        _ => 0,
    };
    let end = domain_length + path[domain_length..].find(SEPARATORS)?;
    Some((&path[..end], &path[end + 1..]))
}

fn looker_context(looker: &Looker) -> Value {
    let explore = json!({
        "lookerInstanceUri": looker.instance,
        "lookmlModel": looker.model,
        "explore": looker.explore,
    });
    json!({ "datasource_references": { "looker": { "exploreReferences": [explore] } } })
}
