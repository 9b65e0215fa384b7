//! Making a question into a request, with what the agent's settings add to it.

use serde_json::{Map, Value, json};

use super::{Agent, check_attachment};
use crate::a2a::{
    Authentication, Card, Configuration, Content, Json, Message, Part, Request, Role,
    TOKEN_EXTENSION, Webhook,
};
use crate::conversation::{Failure, Question};
use crate::settings::{Push, Secret};

impl Agent {
    pub async fn request(
        &self,
        card: &Card,
        question: &Question,
        blocking: bool,
    ) -> Result<Request, Failure> {
        let thread = &question.thread;
        let mut inputs = self.check_extensions(card).await?;
        if !thread.token.is_empty() {
            inputs.insert(TOKEN_EXTENSION.into(), thread.token.clone().into());
        }
        let mut extensions: Vec<String> = inputs.keys().cloned().collect();
        // The first question has no token to send, but must still ask for one.
        if card.lists_extension(TOKEN_EXTENSION) && !inputs.contains_key(TOKEN_EXTENSION) {
            extensions.push(TOKEN_EXTENSION.into());
        }

        let message = Message {
            message_id: question.id.clone(),
            context_id: thread.context_id.clone(),
            task_id: thread.task_id.clone(),
            role: Role::User,
            parts: parts(card, question)?,
            metadata: self.message_metadata(),
            extensions,
        };
        let push_notification = match &self.profile.push {
            Some(push) if card.capabilities.push_notifications => Some(self.webhook(push).await?),
            _ => None,
        };
        let configuration = Configuration {
            accepted_output_modes: self.profile.output_modes.clone(),
            history_length: self.profile.history_length,
            push_notification,
            blocking,
        };
        let mut metadata = toml_to_json(&self.profile.metadata);
        metadata.extend(inputs);
        Ok(Request {
            message,
            configuration,
            metadata,
            tenant: String::new(),
        })
    }

    fn message_metadata(&self) -> Option<Json> {
        let metadata = &self.options.message_metadata;
        if metadata.is_empty() {
            return None;
        }
        Some(Value::Object(toml_to_json(metadata)).into())
    }

    async fn webhook(&self, push: &Push) -> Result<Webhook, Failure> {
        let credentials = self.reveal_or_empty(push.credentials.as_ref()).await?;
        let authentication = if push.schemes.is_empty() {
            None
        } else {
            Some(Authentication {
                schemes: push.schemes.clone(),
                credentials,
            })
        };
        Ok(Webhook {
            id: push.id.clone(),
            url: push.url.clone(),
            token: self.reveal_or_empty(push.token.as_ref()).await?,
            authentication,
        })
    }

    async fn reveal_or_empty(&self, secret: Option<&Secret>) -> Result<String, Failure> {
        match secret {
            Some(secret) => self.signer.reveal(secret).await,
            None => Ok(String::new()),
        }
    }
}

fn parts(card: &Card, question: &Question) -> Result<Vec<Part>, Failure> {
    let mut parts = vec![Content::Text(question.text.as_str().into()).into()];
    for attachment in &question.attachments {
        check_attachment(card, attachment)?;
        parts.push(attachment.to_part());
    }
    Ok(parts)
}

pub(super) fn toml_to_json(table: &toml::Table) -> Map<String, Value> {
    table
        .iter()
        .map(|(key, value)| (key.clone(), toml_value_to_json(value)))
        .collect()
}

/// Serialising a TOML date would give an object that only the `toml` crate understands.
fn toml_value_to_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(toml_value_to_json).collect(),
        toml::Value::Table(table) => toml_to_json(table).into(),
        scalar => json!(scalar),
    }
}
