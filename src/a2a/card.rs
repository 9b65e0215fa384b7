//! The agent card, in the shapes of every dialect.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;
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

    pub struct Flows {
        authorization_code: Option<Flow>,
        client_credentials: Option<Flow>,
        device_code: Option<Flow>,
        password: Option<Flow>,
        implicit: Option<Flow>,
    }

    pub struct Flow {
        authorization_url: String,
        device_authorization_url: String,
        token_url: String,
        refresh_url: String,
        scopes: BTreeMap<String, String>,
    }

    /// A scheme either as OpenAPI tags it, with `type`, or as the proto wraps it.
    struct WireScheme {
        kind | "type": String,
        description: String,
        location | "in": String,
        name: String,
        scheme: String,
        bearer_format: String,
        flows: Flows,
        oauth2_metadata_url: String,
        open_id_connect_url: String,
        api_key_security_scheme: Option<Box<WireScheme>>,
        http_auth_security_scheme: Option<Box<WireScheme>>,
        oauth2_security_scheme: Option<Box<WireScheme>>,
        open_id_connect_security_scheme: Option<Box<WireScheme>>,
        mtls_security_scheme: Option<Box<WireScheme>>,
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "WireScheme")]
pub struct Scheme {
    pub description: String,
    pub method: Method,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    ApiKey {
        location: String,
        name: String,
    },
    Http {
        scheme: String,
        bearer_format: String,
    },
    OAuth {
        flows: Box<Flows>,
        metadata_url: String,
    },
    OpenId {
        url: String,
    },
    MutualTls,
    Unknown(String),
}

impl From<WireScheme> for Scheme {
    fn from(mut wire: WireScheme) -> Self {
        let wrapped = [
            ("apikey", wire.api_key_security_scheme.take()),
            ("http", wire.http_auth_security_scheme.take()),
            ("oauth2", wire.oauth2_security_scheme.take()),
            ("openidconnect", wire.open_id_connect_security_scheme.take()),
            ("mutualtls", wire.mtls_security_scheme.take()),
        ];
        let inner = wrapped
            .into_iter()
            .find_map(|(kind, inner)| Some((kind.to_owned(), *inner?)));
        let (kind, wire) = inner.unwrap_or_else(|| (wire.kind.to_ascii_lowercase(), wire));
        let method = match kind.as_str() {
            "apikey" => Method::ApiKey {
                location: wire.location.to_ascii_lowercase(),
                name: wire.name,
            },
            "http" => Method::Http {
                scheme: wire.scheme.to_ascii_lowercase(),
                bearer_format: wire.bearer_format,
            },
            "oauth2" => Method::OAuth {
                flows: wire.flows.into(),
                metadata_url: wire.oauth2_metadata_url,
            },
            "openidconnect" => Method::OpenId {
                url: wire.open_id_connect_url,
            },
            "mutualtls" => Method::MutualTls,
            _ => Method::Unknown(kind),
        };
        Self {
            description: wire.description,
            method,
        }
    }
}

/// A kind of OAuth flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    AuthorizationCode,
    DeviceCode,
    ClientCredentials,
    Password,
    Implicit,
}

impl Grant {
    pub fn name(self) -> &'static str {
        match self {
            Self::AuthorizationCode => "authorization code",
            Self::DeviceCode => "device code",
            Self::ClientCredentials => "client credentials",
            Self::Password => "password",
            Self::Implicit => "implicit",
        }
    }
}

impl Flows {
    /// The flows on offer, in the order that a user at the keyboard is best served by.
    pub fn offered(&self) -> impl Iterator<Item = (Grant, &Flow)> {
        let all = [
            (Grant::AuthorizationCode, &self.authorization_code),
            (Grant::DeviceCode, &self.device_code),
            (Grant::ClientCredentials, &self.client_credentials),
            (Grant::Password, &self.password),
            (Grant::Implicit, &self.implicit),
        ];
        all.into_iter()
            .filter_map(|(grant, flow)| Some((grant, flow.as_ref()?)))
    }
}

/// Schemes that must all be satisfied, each with its scopes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct Requirement(pub Vec<(String, Vec<String>)>);

impl From<Value> for Requirement {
    fn from(value: Value) -> Self {
        let schemes = value["schemes"]
            .as_object()
            .or(value.as_object())
            .into_iter()
            .flatten();
        Self(
            schemes
                .map(|(name, scopes)| (name.clone(), strings(scopes.get("list").unwrap_or(scopes))))
                .collect(),
        )
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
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
        Ok(Self {
            fields: serde_json::from_str(&text)?,
            text,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_extended_card(&self) -> bool {
        self.supports_authenticated_extended_card || self.capabilities.extended_agent_card
    }

    pub fn requires_credentials(&self) -> bool {
        !self.security.is_empty() && self.security.iter().all(|Requirement(set)| !set.is_empty())
    }

    pub fn dataset(&self) -> Dataset {
        let extension = self
            .capabilities
            .extensions
            .iter()
            .find(|extension| extension.uri.ends_with("/bq-dataset/v1"));
        let params = Value::Object(
            extension
                .map(|extension| extension.params.clone())
                .unwrap_or_default(),
        );
        Dataset {
            tables: strings(&params["table_info"]),
            instructions: params["system_instructions"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            questions: params["example_queries"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .cloned()
                .collect(),
        }
    }

    /// Questions to begin with. A Google card's skill example is the same on every card, so its own come first.
    pub fn starters(&self) -> Vec<String> {
        let own = self.dataset().questions;
        if own.is_empty() {
            self.skills
                .iter()
                .flat_map(|skill| skill.examples.clone())
                .collect()
        } else {
            own
        }
    }

    /// Every input mode of the card and its skills.
    pub fn input_modes(&self) -> impl Iterator<Item = &String> {
        self.default_input_modes
            .iter()
            .chain(self.skills.iter().flat_map(|skill| &skill.input_modes))
    }

    pub fn accepts(&self, media_type: &str) -> bool {
        let mut modes = self
            .input_modes()
            .map(|mode| mode.to_ascii_lowercase())
            .peekable();
        let covers = |mode: String| match mode.split(';').next().unwrap_or_default().trim() {
            "*/*" | "*" | "file" => true,
            mode => {
                mode == media_type
                    || media_type.split('/').next() == Some(mode.trim_end_matches("/*"))
            }
        };
        modes.peek().is_none() || modes.any(covers)
    }
}

impl Deref for Card {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.fields
    }
}
