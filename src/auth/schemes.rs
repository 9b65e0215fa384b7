//! A card's security schemes: which of them can be satisfied, and where each puts its secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Signer, settings_failure};
use crate::a2a::Card;
use crate::a2a::card::{Method, Requirement};
use crate::conversation::Failure;
use crate::net::RequestCredentials;
use crate::settings::Secret;

/// The name under which a token is kept for an agent whose card names no scheme, or cannot be read
/// without signing in.
const UNNAMED: &str = "*";

/// One scheme of a card, with the scopes that its requirement asks for.
#[derive(Clone, Copy)]
pub(super) struct SchemeRequirement<'a> {
    pub name: &'a str,
    pub kind: SchemeKind<'a>,
    pub scopes: &'a [String],
}

/// A card's [`Method`], sorted by how askgrid satisfies it.
#[derive(Clone, Copy)]
pub(super) enum SchemeKind<'a> {
    ApiKey {
        location: &'a str,
        name: &'a str,
    },
    Basic,
    /// A token in the `Authorization` header, after this word.
    Token {
        prefix: &'a str,
    },
    OAuth(&'a Method),
    MutualTls,
    Unknown,
}

impl<'a> From<&'a Method> for SchemeKind<'a> {
    fn from(method: &'a Method) -> Self {
        match method {
            Method::ApiKey { location, name } => Self::ApiKey { location, name },
            Method::Http { scheme, .. } => match scheme.as_str() {
                "basic" => Self::Basic,
                "" | "bearer" => Self::Token { prefix: "Bearer" },
                prefix => Self::Token { prefix },
            },
            Method::OAuth { .. } | Method::OpenId { .. } => Self::OAuth(method),
            Method::MutualTls => Self::MutualTls,
            Method::Unknown(_) => Self::Unknown,
        }
    }
}

impl<'a> SchemeRequirement<'a> {
    pub fn unnamed_bearer() -> Self {
        Self {
            name: UNNAMED,
            kind: SchemeKind::Token { prefix: "Bearer" },
            scopes: &[],
        }
    }

    fn unnamed_basic() -> Self {
        Self {
            name: UNNAMED,
            kind: SchemeKind::Basic,
            scopes: &[],
        }
    }

    /// Nothing, if the card does not define a scheme of that name.
    fn find(card: &'a Card, name: &'a str, scopes: &'a [String]) -> Option<Self> {
        let scheme = card.security_schemes.get(name)?;
        Some(Self {
            name,
            kind: SchemeKind::from(&scheme.method),
            scopes,
        })
    }
}

/// The sets of schemes of which any one would do.
pub(super) fn alternatives(card: &Card) -> Vec<Vec<SchemeRequirement<'_>>> {
    let mut alternatives = Vec::new();
    // A card that requires no scheme may still offer some.
    if card.security.is_empty() {
        for name in card.security_schemes.keys() {
            alternatives.push(Vec::from_iter(SchemeRequirement::find(card, name, &[])));
        }
    }
    for Requirement(required) in &card.security {
        let schemes: Option<Vec<_>> = required
            .iter()
            .map(|(name, scopes)| SchemeRequirement::find(card, name, scopes))
            .collect();
        if let Some(schemes) = schemes
            && !schemes.is_empty()
        {
            alternatives.push(schemes);
        }
    }
    alternatives
}

pub(super) fn basic_token(username: &str, password: &str) -> String {
    STANDARD.encode(format!("{username}:{password}"))
}

impl Signer {
    /// The card's schemes if they can be satisfied, or else whatever the user has set up without
    /// one.
    pub(super) fn schemes_to_satisfy<'a>(
        &self,
        card: Option<&'a Card>,
    ) -> Vec<SchemeRequirement<'a>> {
        if let Some(schemes) = card.and_then(|card| self.satisfiable_schemes(card)) {
            schemes
        } else if self.uses_unnamed_basic(card) {
            vec![SchemeRequirement::unnamed_basic()]
        } else if self.can_satisfy(SchemeRequirement::unnamed_bearer()) {
            vec![SchemeRequirement::unnamed_bearer()]
        } else {
            Vec::new()
        }
    }

    pub(super) fn uses_unnamed_basic(&self, card: Option<&Card>) -> bool {
        self.profile.password.is_some() && card.is_some_and(|card| card.security_schemes.is_empty())
    }

    /// The first alternative that can be satisfied. One that rests on a spent token comes last, and
    /// then only to say so.
    pub(super) fn satisfiable_schemes<'a>(
        &self,
        card: &'a Card,
    ) -> Option<Vec<SchemeRequirement<'a>>> {
        alternatives(card)
            .into_iter()
            .filter(|schemes| schemes.iter().all(|scheme| self.can_satisfy(*scheme)))
            .min_by_key(|schemes| {
                schemes
                    .iter()
                    .any(|scheme| self.has_only_spent_token(*scheme))
            })
    }

    pub(super) fn can_satisfy(&self, scheme: SchemeRequirement<'_>) -> bool {
        self.is_configured(scheme.kind) || self.tokens.get(scheme.name).is_some()
    }

    fn has_only_spent_token(&self, scheme: SchemeRequirement<'_>) -> bool {
        !self.is_configured(scheme.kind)
            && self
                .tokens
                .get(scheme.name)
                .is_some_and(|token| token.is_spent())
    }

    /// Whether the settings are enough for a scheme, with no signing in.
    fn is_configured(&self, kind: SchemeKind<'_>) -> bool {
        match kind {
            SchemeKind::MutualTls => self.profile.client_cert.is_some(),
            SchemeKind::OAuth(method) if self.unattended_grant(method).is_some() => true,
            _ => self.configured_secret(kind).is_some(),
        }
    }

    fn configured_secret(&self, kind: SchemeKind<'_>) -> Option<&Secret> {
        match kind {
            SchemeKind::ApiKey { .. } => self.profile.api_key.as_ref(),
            SchemeKind::Basic => self.profile.password.as_ref(),
            SchemeKind::Token { .. } | SchemeKind::OAuth(_) => self.profile.token.as_ref(),
            SchemeKind::MutualTls | SchemeKind::Unknown => None,
        }
    }

    /// Adds what one scheme asks for to `credentials`.
    pub(super) async fn satisfy(
        &self,
        scheme: SchemeRequirement<'_>,
        credentials: &mut RequestCredentials,
    ) -> Result<(), Failure> {
        let added = match scheme.kind {
            SchemeKind::ApiKey { location, name } => {
                add_api_key(credentials, location, name, self.secret_for(scheme).await?)
            }
            SchemeKind::Basic => {
                credentials.authorization("Basic", &self.secret_for(scheme).await?)
            }
            SchemeKind::Token { prefix } => {
                credentials.authorization(prefix, &self.secret_for(scheme).await?)
            }
            SchemeKind::OAuth(_) => {
                credentials.authorization("Bearer", &self.secret_for(scheme).await?)
            }
            // A client certificate belongs to the connection, and not to a request.
            SchemeKind::MutualTls | SchemeKind::Unknown => Ok(()),
        };
        added.map_err(settings_failure)
    }

    /// The secret from the settings, or else the one from signing in.
    async fn secret_for(&self, scheme: SchemeRequirement<'_>) -> Result<String, Failure> {
        let Some(secret) = self.configured_secret(scheme.kind) else {
            return self.fresh_token(scheme).await;
        };
        let secret = self.reveal(secret).await?;
        if let SchemeKind::Basic = scheme.kind {
            let username = self.profile.username.as_deref().unwrap_or_default();
            return Ok(basic_token(username, &secret));
        }
        Ok(secret)
    }
}

fn add_api_key(
    credentials: &mut RequestCredentials,
    location: &str,
    name: &str,
    key: String,
) -> anyhow::Result<()> {
    match location {
        "query" => credentials.query.push((name.into(), key.clone())),
        "cookie" => credentials.header("cookie", &format!("{name}={key}"))?,
        _ => credentials.header(name, &key)?,
    }
    credentials.secrets.push(key);
    Ok(())
}
