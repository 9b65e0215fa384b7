//! What a card says about signing in: its schemes, their OAuth flows, and which it requires.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::strings;
use crate::a2a::proto::messages;

messages! {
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

impl WireScheme {
    /// The scheme in OpenAPI's form, with its `kind` in lower case.
    fn unwrapped(mut self) -> Self {
        let wrappers = [
            ("apikey", self.api_key_security_scheme.take()),
            ("http", self.http_auth_security_scheme.take()),
            ("oauth2", self.oauth2_security_scheme.take()),
            ("openidconnect", self.open_id_connect_security_scheme.take()),
            ("mutualtls", self.mtls_security_scheme.take()),
        ];
        for (kind, wrapped) in wrappers {
            if let Some(scheme) = wrapped {
                return Self {
                    kind: kind.into(),
                    ..*scheme
                };
            }
        }
        self.kind.make_ascii_lowercase();
        self
    }
}

impl From<WireScheme> for Scheme {
    fn from(wire: WireScheme) -> Self {
        let wire = wire.unwrapped();
        let method = match wire.kind.as_str() {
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
            _ => Method::Unknown(wire.kind),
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
    /// OpenAPI writes `{name: [scope]}`, and the proto `{"schemes": {name: {"list": [scope]}}}`.
    fn from(value: Value) -> Self {
        let schemes = value["schemes"].as_object().or(value.as_object());
        let mut required = Vec::new();
        for (name, scopes) in schemes.into_iter().flatten() {
            let scopes = scopes.get("list").unwrap_or(scopes);
            required.push((name.clone(), strings(scopes)));
        }
        Self(required)
    }
}
