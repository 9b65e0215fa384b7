//! The credentials of one request, and keeping them out of what is saved.

use anyhow::Context;
use reqwest::RequestBuilder;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// A shorter secret is left in an answer, because it would match data.
const MIN_SCRUBBED_LENGTH: usize = 8;

/// What one request carries to say who sends it.
#[derive(Clone, Default)]
pub struct RequestCredentials {
    pub headers: HeaderMap,
    pub query: Vec<(String, String)>,
    /// The values that must not be saved if the agent sends them back.
    pub secrets: Vec<String>,
}

impl RequestCredentials {
    pub fn header(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        let name =
            HeaderName::try_from(name).with_context(|| format!("{name:?} is not a header name"))?;
        let mut value = HeaderValue::try_from(value)
            .with_context(|| format!("the value of {name} cannot be sent"))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }

    pub fn authorization(&mut self, scheme: &str, secret: &str) -> anyhow::Result<()> {
        self.secrets.push(secret.to_owned());
        self.header("authorization", &format!("{scheme} {secret}"))
    }

    pub fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        request.headers(self.headers.clone()).query(&self.query)
    }

    /// `text` without our secrets, for agents that echo them.
    pub fn scrub(&self, mut text: String) -> String {
        for secret in &self.secrets {
            if secret.len() >= MIN_SCRUBBED_LENGTH && text.contains(secret) {
                text = text.replace(secret, "[secret]");
            }
        }
        text
    }
}

/// Whether a header or query parameter of this name holds a secret.
pub fn names_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["authorization", "cookie", "key", "token", "secret"]
        .iter()
        .any(|ending| name.ends_with(ending))
}
