//! The owner-only file of tokens from signing in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

/// A token that expires within this many seconds might do so on its way to the agent.
const EXPIRY_MARGIN: i64 = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Token {
    pub secret: String,
    /// Seconds since 1970, by the wall clock, which goes on while a laptop sleeps.
    pub expires_at: Option<i64>,
    pub refresh_token: Option<String>,
    /// Where it is renewed. This is fixed at sign-in, so that a changed card cannot redirect the
    /// refresh token.
    pub token_url: String,
    pub client_id: String,
}

impl Token {
    /// A secret that the user typed, which never expires and cannot be renewed.
    pub fn pasted(secret: String) -> Self {
        Self {
            secret,
            ..Self::default()
        }
    }

    pub fn is_fresh(&self) -> bool {
        let now = chrono::Utc::now().timestamp();
        self.expires_at
            .is_none_or(|expiry| now + EXPIRY_MARGIN < expiry)
    }

    /// Whether it has expired and has no refresh token.
    pub fn is_spent(&self) -> bool {
        !self.is_fresh() && self.refresh_token.is_none()
    }
}

type TokensByScheme = BTreeMap<String, Token>;
type TokensByAccount = BTreeMap<String, TokensByScheme>;

/// The tokens of one account at one origin. The file is read on every use, because another process
/// may have signed in.
#[derive(PartialEq)]
pub(super) struct TokenStore {
    path: PathBuf,
    account: String,
}

impl TokenStore {
    pub fn new(data: &Path, account: String) -> Self {
        Self {
            path: data.join("tokens.json"),
            account,
        }
    }

    pub fn get(&self, scheme: &str) -> Option<Token> {
        self.read().remove(&self.account)?.remove(scheme)
    }

    pub fn put(&self, scheme: &str, token: Token) -> anyhow::Result<()> {
        self.update(|tokens| {
            tokens.insert(scheme.to_owned(), token);
        })
    }

    /// Marks the tokens that can be renewed as expired, and says whether there were any.
    pub fn expire(&self) -> bool {
        if !self.path.exists() {
            return false;
        }
        let mut has_expired_any = false;
        let updated = self.update(|tokens| {
            for token in tokens.values_mut() {
                if !token.token_url.is_empty() {
                    token.expires_at = Some(0);
                    has_expired_any = true;
                }
            }
        });
        updated.is_ok() && has_expired_any
    }

    /// Forgets every token, and says whether there were any.
    pub fn clear(&self) -> anyhow::Result<bool> {
        let had_any = self.read().contains_key(&self.account);
        if had_any {
            self.update(TokensByScheme::clear)?;
        }
        Ok(had_any)
    }

    fn read(&self) -> TokensByAccount {
        let bytes = std::fs::read(&self.path).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Reads, changes and writes the file while no other process does.
    fn update(&self, change: impl FnOnce(&mut TokensByScheme)) -> anyhow::Result<()> {
        if let Some(folder) = self.path.parent() {
            files::create_private_folder(folder)?;
        }
        let lock = files::open_private(&self.path.with_extension("lock"))?;
        lock.lock()?;
        let mut accounts = self.read();
        change(accounts.entry(self.account.clone()).or_default());
        accounts.retain(|_, tokens| !tokens.is_empty());
        files::write(&self.path, |out| {
            Ok(serde_json::to_writer_pretty(out, &accounts)?)
        })
    }
}
