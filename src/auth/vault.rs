//! The owner-only file of tokens from signing in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Token {
    pub secret: String,
    /// Seconds since 1970, by the wall clock, which goes on while a laptop sleeps.
    pub expires_at: Option<i64>,
    pub refresh_token: Option<String>,
    /// Where it is renewed. Fixed at sign-in, so that a changed card cannot redirect the refresh token.
    pub token_url: String,
    pub client_id: String,
}

impl Token {
    pub fn is_fresh(&self) -> bool {
        self.expires_at
            .is_none_or(|expiry| chrono::Utc::now().timestamp() + 30 < expiry)
    }

    pub fn is_spent(&self) -> bool {
        !self.is_fresh() && self.refresh_token.is_none()
    }
}

type ByScheme = BTreeMap<String, Token>;

/// The tokens of one account at one origin. It is read on every use, because another process may have signed in.
#[derive(PartialEq)]
pub(super) struct Vault {
    path: PathBuf,
    account: String,
}

impl Vault {
    pub fn new(data: &Path, account: String) -> Self {
        Self {
            path: data.join("tokens.json"),
            account,
        }
    }

    fn all(&self) -> BTreeMap<String, ByScheme> {
        serde_json::from_slice(&std::fs::read(&self.path).unwrap_or_default()).unwrap_or_default()
    }

    pub fn get(&self, scheme: &str) -> Option<Token> {
        self.all().remove(&self.account)?.remove(scheme)
    }

    pub fn put(&self, scheme: &str, token: Token) -> anyhow::Result<()> {
        self.change(|tokens| tokens.insert(scheme.to_owned(), token))
            .map(drop)
    }

    /// Marks the tokens that can be renewed as expired, and says whether there were any.
    pub fn expire(&self) -> bool {
        let expire = |tokens: &mut ByScheme| {
            let renewable = tokens
                .values_mut()
                .filter(|token| !token.token_url.is_empty());
            renewable.map(|token| token.expires_at = Some(0)).count() > 0
        };
        self.path.exists() && self.change(expire).unwrap_or(false)
    }

    /// Forgets every token, and says whether there were any.
    pub fn clear(&self) -> anyhow::Result<bool> {
        Ok(self.path.exists() && self.change(|tokens| !std::mem::take(tokens).is_empty())?)
    }

    /// Reads, changes and writes the file while no other process does.
    fn change<T>(&self, change: impl FnOnce(&mut ByScheme) -> T) -> anyhow::Result<T> {
        self.path
            .parent()
            .map(files::create_private_folder)
            .transpose()?;
        let gate = files::open_private(&self.path.with_extension("lock"))?;
        gate.lock()?;
        let mut all = self.all();
        let outcome = change(all.entry(self.account.clone()).or_default());
        all.retain(|_, tokens| !tokens.is_empty());
        files::write(&self.path, |out| {
            Ok(serde_json::to_writer_pretty(out, &all)?)
        })
        .map(|()| outcome)
    }
}
