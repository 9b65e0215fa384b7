//! The agent card, in the shapes of every dialect.

mod security;

use std::collections::BTreeMap;
use std::ops::Deref;

pub use security::{Flow, Flows, Grant, Method, Requirement, Scheme};
use serde_json::{Map, Value};

use super::proto::messages;

/// A card's text as the agent sent it, and what that says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    text: String,
    fields: Fields,
}

messages! {
    pub struct Fields {
        protocol_version: String,
        name: String,
        description: String,
        url: String,
        preferred_transport: String,
        additional_interfaces: Vec<Offer>,
        supported_interfaces: Vec<Offer>,
        provider: Provider,
        version: String,
        documentation_url: String,
        capabilities: Capabilities,
        security_schemes: BTreeMap<String, Scheme>,
        security | "security_requirements": Vec<Requirement>,
        default_input_modes: Vec<String>,
        default_output_modes: Vec<String>,
        skills: Vec<Skill>,
        supports_authenticated_extended_card: bool,
        signatures: Vec<Signature>,
        icon_url: String,
    }

    /// An interface as the card lists it.
    pub struct Offer {
        url: String,
        transport | "protocol_binding": String,
        protocol_version: String,
        tenant: String,
    }

    pub struct Provider {
        url: String,
        organization: String,
    }

    pub struct Capabilities {
        streaming: bool,
        push_notifications: bool,
        extended_agent_card: bool,
        extensions: Vec<Extension>,
    }

    pub struct Extension {
        uri: String,
        description: String,
        required: bool,
        params: Map<String, Value>,
    }

    pub struct Skill {
        id: String,
        name: String,
        description: String,
        tags: Vec<String>,
        examples: Vec<String>,
        input_modes: Vec<String>,
        output_modes: Vec<String>,
        security | "security_requirements": Vec<Requirement>,
    }

    pub struct Signature {
        protected: String,
        signature: String,
        header: Map<String, Value>,
    }
}

/// What a Google data agent's card says of its data.
#[derive(Debug, Default)]
pub struct Dataset {
    pub tables: Vec<String>,
    pub instructions: String,
    pub questions: Vec<String>,
}

impl Card {
    pub fn parse(text: String) -> serde_json::Result<Self> {
        let fields = serde_json::from_str(&text)?;
        Ok(Self { text, fields })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_extended_card(&self) -> bool {
        self.supports_authenticated_extended_card || self.capabilities.extended_agent_card
    }

    /// An empty requirement means that the agent also answers without credentials.
    pub fn requires_credentials(&self) -> bool {
        !self.security.is_empty()
            && self
                .security
                .iter()
                .all(|Requirement(schemes)| !schemes.is_empty())
    }

    pub(crate) fn lists_extension(&self, uri: &str) -> bool {
        self.capabilities
            .extensions
            .iter()
            .any(|extension| extension.uri == uri)
    }

    pub fn dataset(&self) -> Dataset {
        let mut extensions = self.capabilities.extensions.iter();
        let Some(extension) =
            extensions.find(|extension| extension.uri.ends_with("/bq-dataset/v1"))
        else {
            return Dataset::default();
        };
        let param = |name| extension.params.get(name).unwrap_or(&Value::Null);
        let examples = param("example_queries").as_object();
        Dataset {
            tables: strings(param("table_info")),
            instructions: param("system_instructions")
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            questions: examples.into_iter().flat_map(Map::keys).cloned().collect(),
        }
    }

    /// Questions to begin with. The skill's example is the same on all of Google's cards, so an
    /// agent's own questions win over it.
    pub fn starters(&self) -> Vec<String> {
        let own = self.dataset().questions;
        if !own.is_empty() {
            return own;
        }
        self.skills
            .iter()
            .flat_map(|skill| &skill.examples)
            .cloned()
            .collect()
    }

    /// Every input mode of the card and its skills.
    pub fn input_modes(&self) -> impl Iterator<Item = &String> {
        let of_skills = self.skills.iter().flat_map(|skill| &skill.input_modes);
        self.default_input_modes.iter().chain(of_skills)
    }

    /// A card that lists no input mode accepts everything.
    pub fn accepts(&self, media_type: &str) -> bool {
        self.input_modes().next().is_none()
            || self.input_modes().any(|mode| mode_covers(mode, media_type))
    }
}

impl Deref for Card {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.fields
    }
}

/// A mode is a media type, a wildcard such as `text/*`, or a bare word such as `text` or `file`.
fn mode_covers(mode: &str, media_type: &str) -> bool {
    let without_parameters = mode.split(';').next().unwrap_or_default();
    let mode = without_parameters.trim().to_ascii_lowercase();
    let top_level_type = media_type.split('/').next().unwrap_or_default();
    matches!(mode.as_str(), "*/*" | "*" | "file")
        || mode == media_type
        || mode.trim_end_matches("/*") == top_level_type
}

fn strings(list: &Value) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}
