//! The credentials of one request, and keeping them out of what is saved.

use anyhow::Context;
use reqwest::RequestBuilder;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// What is saved in place of a secret that an agent sends back.
pub const SECRET_PLACEHOLDER: &str = "[secret]";

/// A shorter secret is left in an answer, because it would match data.
const MIN_SCRUBBED_LENGTH: usize = 8;
/// The names of projects and tenants, and the groups of a UUID, are all shorter than this.
const MIN_RANDOM_RUN: usize = 20;

/// Words that suggest a secret in a header's name, besides the endings that settle it.
const SECRET_WORDS: [&str; 9] = [
    "auth",
    "authentication",
    "credential",
    "credentials",
    "jwt",
    "pass",
    "password",
    "session",
    "signature",
];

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
        for secret in self.scrubbed_secrets() {
            if text.contains(secret) {
                text = text.replace(secret, SECRET_PLACEHOLDER);
            }
        }
        text
    }

    /// Whether [`Self::scrub`] would change `text`.
    pub(crate) fn are_echoed_in(&self, text: &str) -> bool {
        self.scrubbed_secrets().any(|secret| text.contains(secret))
    }

    fn scrubbed_secrets(&self) -> impl Iterator<Item = &String> {
        self.secrets
            .iter()
            .filter(|secret| secret.len() >= MIN_SCRUBBED_LENGTH)
    }
}

/// Whether a header or query parameter of this name holds a secret.
pub fn names_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["authorization", "cookie", "key", "token", "secret"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Whether a header is a secret, by its name or by the look of its value.
///
/// Coming from the environment does not make it one: so does a stage such as `production`, which
/// the data may hold too.
pub fn is_secret_header(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_secret_word = |word: &str| names_secret(word) || SECRET_WORDS.contains(&word);
    name.split(['-', '_']).any(is_secret_word) || looks_random(value)
}

fn looks_random(value: &str) -> bool {
    value
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|run| {
            run.len() >= MIN_RANDOM_RUN
                && run.contains(|c: char| c.is_ascii_digit())
                && run.contains(|c: char| c.is_ascii_alphabetic())
        })
}
