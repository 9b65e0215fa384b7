//! Making a question into a request: its attachments, the agent's settings, and the extensions that they need.

use anyhow::Context;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{Agent, setup};
use crate::a2a::{
    Authentication, Card, Configuration, Content, Message, Request, Role, TOKEN_EXTENSION, Webhook,
    framing,
};
use crate::conversation::{Attachment, Failure, Fault, Question};
use crate::settings::Secret;
use crate::{files, limits, net};

const ANALYTICS: &str = "https://docs.cloud.google.com/gemini/docs/conversational-analytics-api/reference/a2a/extensions/";
const AUTHORIZATIONS: &str =
    "https://www.googleapis.com/gemini-enterprise/a2a/extensions/authorizations/v1";
const RESOURCE: &str = "https://geminidataanalytics.googleapis.com/a2a/extensions/gcpresource/v1";

/// Google's built-in agents, the extension that each cannot do without, and how to give it.
const BUILT_IN: [(&str, &str, &str); 3] = [
    (
        "/agents/bigquery-ca",
        "bigquery_context/v1",
        "Give --table PROJECT.DATASET.TABLE, or set its `tables`.",
    ),
    (
        "/agents/looker-ca",
        "looker_context/v1",
        "Save the agent, and set its `looker` in config.toml.",
    ),
    (
        "/agents/dataengineeringagent",
        "gcpresource/v1",
        "Save the agent, and set its `resource` in config.toml.",
    ),
];

/// What a path begins with for its JSON to go as a data part.
pub const DATA: &str = "data:";

/// Reads what the user attaches: a URL as a link, `data:FILE` as a JSON data part, and any other file as its bytes.
pub fn attachment(typed: &str) -> anyhow::Result<Attachment> {
    let media_type = |name: &str| {
        mime_guess::from_path(name)
            .first_or_octet_stream()
            .to_string()
    };
    if typed.contains("://") {
        let url =
            url::Url::parse(typed.trim()).with_context(|| format!("{typed:?} is not a URL"))?;
        anyhow::ensure!(
            !net::has_user(&url),
            "a link is saved and exported with its question, so it may hold no password"
        );
        let name = files::safe_name(url.path());
        return Ok(Attachment::Link {
            media_type: media_type(&name),
            name,
            url: url.into(),
        });
    }
    let path = files::expand(typed.strip_prefix(DATA).unwrap_or(typed));
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    if typed.starts_with(DATA) {
        let json = files::read_text(&path, limits::ATTACHMENT)?;
        framing::check_shape(&json)?;
        let value: Value =
            serde_json::from_str(&json).with_context(|| format!("{name} is not JSON"))?;
        anyhow::ensure!(
            value.is_object(),
            "{name} is not a JSON object, which a data part must be; attach it as a file"
        );
        return Ok(Attachment::Data { name, json });
    }
    Ok(Attachment::File {
        bytes: files::read(&path, limits::ATTACHMENT)?.into(),
        media_type: media_type(&name),
        name,
    })
}

pub fn check_attachment(card: &Card, attachment: &Attachment) -> Result<(), Failure> {
    if card.accepts(attachment.media_type()) {
        return Ok(());
    }
    let message = format!(
        "{} is {}, which the agent does not take.",
        attachment.name(),
        attachment.media_type()
    );
    Err(Failure::new(
        Fault::Setup,
        message,
        format!("It takes {}.", card.input_modes().unique().join(", ")),
    ))
}

pub(super) fn table_references(tables: &[String]) -> Result<Vec<Value>, Failure> {
    let reference = |table: &String| match table
        .trim_matches('`')
        .rsplitn(3, ['.', ':'])
        .collect::<Vec<_>>()[..]
    {
        [name, dataset, project] if ![name, dataset, project].contains(&"") => {
            Ok(json!({ "projectId": project, "datasetId": dataset, "tableId": name }))
        }
        _ => Err(setup(format!(
            "The table {table:?} is not of the form PROJECT.DATASET.TABLE."
        ))),
    };
    tables.iter().map(reference).collect()
}

fn to_json(table: &toml::Table) -> Map<String, Value> {
    fn convert(value: &toml::Value) -> Value {
        match value {
            toml::Value::Datetime(date) => date.to_string().into(),
            toml::Value::Array(items) => items.iter().map(convert).collect(),
            toml::Value::Table(table) => to_json(table).into(),
            plain => json!(plain),
        }
    }
    table
        .iter()
        .map(|(key, value)| (key.clone(), convert(value)))
        .collect()
}

impl Agent {
    async fn optional(&self, secret: Option<&Secret>) -> Result<String, Failure> {
        match secret {
            Some(secret) => self.signer.secret(secret).await,
            None => Ok(String::new()),
        }
    }

    /// The input of each extension that this agent's settings activate, by URI.
    pub(super) async fn extension_inputs(&self) -> Result<Map<String, Value>, Failure> {
        let mut inputs = Map::new();
        if !self.profile.tables.is_empty() {
            let tables =
                json!({ "bq": { "tableReferences": table_references(&self.profile.tables)? } });
            inputs.insert(
                format!("{ANALYTICS}bigquery_context/v1"),
                json!({ "datasource_references": tables }),
            );
        }
        if let Some(looker) = &self.profile.looker {
            let explore = json!({ "lookerInstanceUri": looker.instance, "lookmlModel": looker.model, "explore": looker.explore });
            let explores = json!({ "looker": { "exploreReferences": [explore] } });
            inputs.insert(
                format!("{ANALYTICS}looker_context/v1"),
                json!({ "datasource_references": explores }),
            );
            if let Some(token) = &looker.token {
                inputs.insert(
                    AUTHORIZATIONS.into(),
                    json!({ "looker_auth": { "access_token": self.signer.secret(token).await? } }),
                );
            }
        }
        if let Some(resource) = &self.profile.resource {
            inputs.insert(RESOURCE.into(), json!({ "gcpResourceId": resource }));
        }
        inputs.extend(to_json(&self.profile.extensions));
        Ok(inputs)
    }

    /// Names an extension that the agent needs and that nothing gives an input for.
    pub async fn check_extensions(&self, card: &Card) -> Result<Map<String, Value>, Failure> {
        let inputs = self.extension_inputs().await?;
        let missing = |uri: &str, advice: &str| {
            Failure::new(
                Fault::Setup,
                format!("The agent needs an input for the extension {uri}."),
                advice,
            )
        };
        let address = self.profile.address.trim_end_matches('/');
        if let Some((_, uri, advice)) = BUILT_IN.iter().find(|(name, uri, _)| {
            address.ends_with(name) && !inputs.keys().any(|key| key.ends_with(uri))
        }) {
            return Err(missing(uri, advice));
        }
        let mut required = card
            .capabilities
            .extensions
            .iter()
            .filter(|extension| extension.required);
        match required.find(|extension| {
            extension.uri != TOKEN_EXTENSION && !inputs.contains_key(&extension.uri)
        }) {
            Some(extension) => Err(missing(
                &extension.uri,
                "Save the agent, and give the input under its `extensions` in config.toml.",
            )),
            None => Ok(inputs),
        }
    }

    pub async fn request(
        &self,
        card: &Card,
        question: &Question,
        blocking: bool,
    ) -> Result<Request, Failure> {
        let mut inputs = self.check_extensions(card).await?;
        let thread = &question.thread;
        if !thread.token.is_empty() {
            inputs.insert(TOKEN_EXTENSION.into(), thread.token.clone().into());
        }
        let wants_token = card
            .capabilities
            .extensions
            .iter()
            .any(|extension| extension.uri == TOKEN_EXTENSION);
        let extensions = inputs
            .keys()
            .cloned()
            .chain(wants_token.then(|| TOKEN_EXTENSION.into()))
            .unique()
            .collect();

        let mut parts = vec![Content::Text(question.text.as_str().into()).into()];
        for attachment in &question.attachments {
            check_attachment(card, attachment)?;
            parts.push(attachment.to_part());
        }
        let message = Message {
            message_id: question.id.clone(),
            context_id: thread.context_id.clone(),
            task_id: thread.task_id.clone(),
            role: Role::User,
            metadata: None,
            parts,
            extensions,
        };
        let configuration = Configuration {
            accepted_output_modes: self.profile.output_modes.clone(),
            history_length: self.profile.history_length,
            push_notification: self.webhook(card).await?,
            blocking,
        };
        let metadata = to_json(&self.profile.metadata)
            .into_iter()
            .chain(inputs)
            .collect();
        Ok(Request {
            message,
            configuration,
            metadata,
            tenant: String::new(),
        })
    }

    async fn webhook(&self, card: &Card) -> Result<Option<Webhook>, Failure> {
        let Some(push) = self
            .profile
            .push
            .as_ref()
            .filter(|_| card.capabilities.push_notifications)
        else {
            return Ok(None);
        };
        let credentials = self.optional(push.credentials.as_ref()).await?;
        let authentication = (!push.schemes.is_empty()).then(|| Authentication {
            schemes: push.schemes.clone(),
            credentials,
        });
        Ok(Some(Webhook {
            id: push.id.clone(),
            url: push.url.clone(),
            token: self.optional(push.token.as_ref()).await?,
            authentication,
        }))
    }
}
