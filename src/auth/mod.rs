//! Credentials: where they come from, which of a card's schemes they satisfy, and which origins may have them.

pub mod google;
mod login;
mod oauth;
mod secrets;
mod vault;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
pub use login::Dialogue;
use secrets::Secrets;
use url::Url;
use vault::Vault;

use crate::a2a::Card;
use crate::a2a::card::{Method, Requirement};
use crate::conversation::{Failure, Fault};
use crate::net::{self, Proof, Route};
use crate::settings::{Header, Profile, Secret};
use crate::text;

const OFFLINE: &str =
    "The sign-in server cannot be reached. Check your network, then send the question again.";

/// Signs the requests to one agent.
pub struct Signer {
    profile: Profile,
    /// The origin that the credentials were set up for.
    origin: String,
    /// `ASKGRID_TOKEN`, if the user named this origin.
    token: Option<String>,
    google: Option<google::Google>,
    secrets: Secrets,
    vault: Vault,
    /// Turns that run at once renew one at a time, since a refresh token may work only once.
    renewing: tokio::sync::Mutex<()>,
}

/// One scheme of a card, with the scopes that its requirement asks for.
#[derive(Clone, Copy)]
struct Demand<'a> {
    name: &'a str,
    method: &'a Method,
    scopes: &'a [String],
}

fn setup(error: anyhow::Error) -> Failure {
    Failure::new(
        Fault::Setup,
        text::sentence(&error),
        "Mend the agent's settings; `askgrid doctor` checks them.",
    )
}

/// The sets of schemes that would each do. A card that requires none may still offer some.
fn alternatives(card: &Card) -> Vec<Vec<Demand<'_>>> {
    fn demands<'a>(
        card: &'a Card,
        Requirement(schemes): &'a Requirement,
    ) -> Option<Vec<Demand<'a>>> {
        schemes
            .iter()
            .map(|(name, scopes)| {
                Some(Demand {
                    name,
                    method: &card.security_schemes.get(name)?.method,
                    scopes,
                })
            })
            .collect()
    }
    if card.security.is_empty() {
        return card
            .security_schemes
            .iter()
            .map(|(name, scheme)| {
                vec![Demand {
                    name,
                    method: &scheme.method,
                    scopes: &[],
                }]
            })
            .collect();
    }
    card.security
        .iter()
        .filter_map(|requirement| demands(card, requirement))
        .filter(|set| !set.is_empty())
        .collect()
}

impl Signer {
    pub fn new(
        profile: Profile,
        origin: Option<&Url>,
        token: Option<String>,
        google: Option<google::Google>,
        data: &Path,
    ) -> Self {
        let origin = origin.map(net::origin).unwrap_or_default();
        // Two saved agents at one origin may sign in as different people.
        let account = [&origin]
            .into_iter()
            .chain(&profile.client_id)
            .chain(&profile.username)
            .join(" ");
        let vault = Vault::new(data, account);
        Self {
            profile,
            origin,
            token,
            google,
            secrets: Secrets::default(),
            vault,
            renewing: Default::default(),
        }
    }

    pub fn google(&self) -> Option<&google::Google> {
        self.google.as_ref()
    }

    pub fn trusts(&self, url: &Url) -> bool {
        let is_listed = |listed: &String| {
            Url::parse(listed).is_ok_and(|listed| listed.origin() == url.origin())
        };
        net::origin(url) == self.origin || self.profile.trust.iter().any(is_listed)
    }

    /// The way to `url`. Only a trusted origin is shown the client certificate.
    pub fn route(&self, url: &Url) -> Route {
        let Profile {
            ca,
            client_cert,
            client_key,
            proxy,
            ..
        } = &self.profile;
        let identity = client_cert
            .iter()
            .chain(client_key)
            .filter(|_| self.trusts(url))
            .cloned()
            .collect();
        Route {
            ca: ca.clone(),
            identity,
            proxy: proxy.clone(),
        }
    }

    pub fn client(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        self.route(url).client(url).map_err(setup)
    }

    pub async fn secret(&self, secret: &Secret) -> Result<String, Failure> {
        self.secrets.reveal(secret).await.map_err(setup)
    }

    /// What requests are signed with, in words, or nothing if they go unsigned.
    pub fn in_use(&self, card: Option<&Card>) -> Option<String> {
        let Profile {
            token,
            password,
            headers,
            client_cert,
            ..
        } = &self.profile;
        let schemes = card
            .and_then(|card| self.satisfied(card))
            .map(|set| set.iter().map(|demand| demand.name).join(" and "));
        let has_secret_header = headers
            .values()
            .any(|value| matches!(value, Header::Secret(_)));
        let has_body_secret = self.profile.body_secrets().next().is_some();
        let others = [
            (
                token.is_some() || self.vault.get(login::ANY).is_some(),
                "a bearer token",
            ),
            (
                password.is_some() && card.is_some_and(|card| card.security_schemes.is_empty()),
                "a user name and password",
            ),
            (
                has_secret_header || has_body_secret,
                "a secret from the settings",
            ),
            (client_cert.is_some(), "a client certificate"),
        ];
        match (&self.token, &self.google) {
            (Some(_), _) => Some("ASKGRID_TOKEN".into()),
            (_, Some(_)) => Some("Google credentials".into()),
            _ => schemes.or_else(|| {
                others
                    .into_iter()
                    .find_map(|(is_set, name)| is_set.then(|| name.into()))
            }),
        }
    }

    /// The first set that can be met. One that rests on a spent token comes last, and then only to say so.
    fn satisfied<'a>(&self, card: &'a Card) -> Option<Vec<Demand<'a>>> {
        let is_spent = |demand: &Demand<'_>| {
            !self.is_set_up(demand.method)
                && self
                    .vault
                    .get(demand.name)
                    .is_some_and(|token| token.is_spent())
        };
        let possible = alternatives(card)
            .into_iter()
            .filter(|set| set.iter().all(|demand| self.can_meet(*demand)));
        possible.min_by_key(|set| set.iter().any(is_spent))
    }

    fn can_meet(&self, demand: Demand<'_>) -> bool {
        self.is_set_up(demand.method) || self.vault.get(demand.name).is_some()
    }

    /// Whether the settings are enough for `method`, with no signing in.
    fn is_set_up(&self, method: &Method) -> bool {
        let profile = &self.profile;
        match method {
            Method::ApiKey { .. } => profile.api_key.is_some(),
            Method::Http { scheme, .. } if scheme == "basic" => profile.password.is_some(),
            Method::Http { .. } => profile.token.is_some(),
            Method::OAuth { .. } | Method::OpenId { .. } => {
                profile.token.is_some() || self.unattended_flow(method).is_some()
            }
            Method::MutualTls => profile.client_cert.is_some(),
            Method::Unknown(_) => false,
        }
    }

    /// Refuses to let a secret go to `url` unless that is trusted and cannot be overheard.
    fn guard(&self, url: &Url) -> Result<(), Failure> {
        let origin = net::origin(url);
        if !net::is_confidential(url) {
            let message = format!("Credentials are not sent over plain HTTP to {origin}.");
            return Err(Failure::new(
                Fault::Setup,
                message,
                "Use the agent's https address.",
            ));
        }
        if !self.trusts(url) {
            let message = format!(
                "The agent at {} sends requests on to {origin}, which would get its credentials.",
                self.origin
            );
            return Err(Failure::new(
                Fault::Consent(origin.clone()),
                message,
                format!("If you trust it, add --trust {origin}."),
            ));
        }
        Ok(())
    }

    /// What to send with a request to `url`. Before there is a card, only what needs none.
    pub async fn proof(&self, url: &Url, card: Option<&Card>) -> Result<Proof, Failure> {
        let mut proof = Proof::default();
        if card.is_none() && !self.trusts(url) {
            return Ok(proof);
        }
        if self.in_use(card).is_some() {
            self.guard(url)?;
        }
        for (name, value) in &self.profile.headers {
            let value = match value {
                Header::Plain(text) => text.clone(),
                Header::Secret(secret) => {
                    proof.secrets.push_mut(self.secret(secret).await?).clone()
                }
            };
            proof.header(name, &value).map_err(setup)?;
        }
        if let Some(token) = &self.token {
            proof.authorization("Bearer", token).map_err(setup)?;
        } else if let Some(google) = &self.google {
            google.sign(&mut proof).await?;
        } else if let Some(set) = card.and_then(|card| self.satisfied(card)) {
            for demand in set {
                self.meet(demand, &mut proof).await?;
            }
        } else {
            let is_basic = self.profile.password.is_some()
                && card.is_some_and(|card| card.security_schemes.is_empty());
            let method = Method::Http {
                scheme: if is_basic { "basic" } else { "bearer" }.into(),
                bearer_format: String::new(),
            };
            let demand = Demand {
                name: login::ANY,
                method: &method,
                scopes: &[],
            };
            if self.can_meet(demand) {
                self.meet(demand, &mut proof).await?;
            }
        }
        Ok(proof)
    }

    async fn meet(&self, demand: Demand<'_>, proof: &mut Proof) -> Result<(), Failure> {
        let profile = &self.profile;
        let is_basic = matches!(demand.method, Method::Http { scheme, .. } if scheme == "basic");
        let configured = match demand.method {
            Method::MutualTls | Method::Unknown(_) => return Ok(()),
            Method::ApiKey { .. } => &profile.api_key,
            _ if is_basic => &profile.password,
            _ => &profile.token,
        };
        let secret = match configured {
            Some(password) if is_basic => basic(
                profile.username.as_deref().unwrap_or_default(),
                &self.secret(password).await?,
            ),
            Some(secret) => self.secret(secret).await?,
            None => self.fresh_token(demand).await?,
        };
        match demand.method {
            Method::ApiKey { location, name } => {
                proof.secrets.push(secret.clone());
                match location.as_str() {
                    "query" => proof.query.push((name.clone(), secret)),
                    "cookie" => proof
                        .header("cookie", &format!("{name}={secret}"))
                        .map_err(setup)?,
                    _ => proof.header(name, &secret).map_err(setup)?,
                }
                Ok(())
            }
            _ if is_basic => proof.authorization("Basic", &secret).map_err(setup),
            Method::Http { scheme, .. } if !matches!(scheme.as_str(), "" | "bearer") => {
                proof.authorization(scheme, &secret).map_err(setup)
            }
            _ => proof.authorization("Bearer", &secret).map_err(setup),
        }
    }

    /// Drops the tokens that the agent has just refused, and says whether new ones could differ.
    pub async fn refresh(&self) -> bool {
        if self.token.is_some() {
            return false;
        }
        if let Some(google) = &self.google {
            google.forget().await;
        }
        self.secrets.forget().await | self.vault.expire() | self.google.is_some()
    }
}

fn basic(username: &str, password: &str) -> String {
    STANDARD.encode(format!("{username}:{password}"))
}
