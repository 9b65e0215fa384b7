//! The owner-only file of tokens from signing in, which every askgrid process shares.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tokio::time::{Instant, sleep};

use crate::conversation::{Failure, Fault};
use crate::{files, text};

/// A token that expires within this many seconds might do so on its way to the agent.
const EXPIRY_MARGIN: i64 = 30;
/// The room that is set aside for a token before it is asked for. Servers refuse headers that are
/// far smaller.
const TOKEN_ROOM: usize = 64 << 10;
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// Longer than a renewal can take with all of its own time limits.
const LOCK_TIMEOUT: Duration = Duration::from_secs(240);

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

    fn is_renewable(&self) -> bool {
        !self.token_url.is_empty()
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum TokenStoreError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// The parser's own message is not used, because it can quote a token.
    #[error("{} is damaged at line {line}, and was left as it is", path.display())]
    Damaged { path: PathBuf, line: usize },
    #[error("a token cannot be saved in {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
    #[error("another askgrid has not let go of {}", .0.display())]
    Busy(PathBuf),
}

impl From<TokenStoreError> for Failure {
    fn from(error: TokenStoreError) -> Self {
        let (fault, advice) = match error {
            TokenStoreError::Unreadable(..) | TokenStoreError::Damaged { .. } => (
                Fault::Setup,
                "Mend that file, or delete it and sign in again.",
            ),
            TokenStoreError::Unwritable(..) => (
                Fault::Other,
                "Make sure that its disk has room and can be written, then try again.",
            ),
            TokenStoreError::Busy(_) => (
                Fault::Other,
                "It may be suspended. Let it go on, or end it.",
            ),
        };
        Self::new(fault, text::sentence(&error), advice)
    }
}

type Result<T> = std::result::Result<T, TokenStoreError>;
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

    /// A damaged file has no tokens here, so that it stops only the agents that need one.
    /// [`Self::check`] tells the two apart.
    pub fn get(&self, scheme: &str) -> Option<Token> {
        self.own_tokens().ok()?.remove(scheme)
    }

    pub fn check(&self) -> Result<()> {
        self.read()?;
        Ok(())
    }

    pub async fn put(&self, scheme: &str, token: Token) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.tokens().insert(scheme.into(), token);
        transaction.commit()
    }

    pub fn has_renewable_token(&self) -> bool {
        self.own_tokens()
            .is_ok_and(|tokens| tokens.values().any(Token::is_renewable))
    }

    /// Marks these tokens as expired. One that has replaced them meanwhile is left alone, or else
    /// each process that was refused would renew it once more.
    pub async fn expire(&self, secrets: &[String]) -> Result<()> {
        let mut transaction = self.begin().await?;
        for token in transaction.tokens().values_mut() {
            if token.is_renewable() && secrets.contains(&token.secret) {
                token.expires_at = Some(0);
            }
        }
        transaction.commit()
    }

    /// Forgets every token, and says whether there were any. This blocks while another process
    /// renews one.
    pub fn clear(&self) -> Result<bool> {
        if self.own_tokens()?.is_empty() {
            return Ok(false);
        }
        let lock = self.open_lock()?;
        lock.lock().map_err(|error| self.unwritable(error))?;
        let mut transaction = Transaction::new(self, lock)?;
        transaction.tokens().clear();
        transaction.commit()?;
        Ok(true)
    }

    /// Waits until no other turn or process is changing the file, and then reads it.
    pub async fn begin(&self) -> Result<Transaction<'_>> {
        let lock = self.open_lock()?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        // A blocking wait could not be cancelled, and would keep askgrid from quitting.
        loop {
            match lock.try_lock() {
                Ok(()) => return Transaction::new(self, lock),
                Err(TryLockError::Error(error)) => return Err(self.unwritable(error)),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                    return Err(TokenStoreError::Busy(self.path.clone()));
                }
                Err(TryLockError::WouldBlock) => sleep(LOCK_RETRY_INTERVAL).await,
            }
        }
    }

    /// The lock is a file of its own, because each write replaces the file of tokens.
    fn open_lock(&self) -> Result<File> {
        if let Some(folder) = self.path.parent() {
            files::create_private_folder(folder).map_err(|error| self.unwritable(error))?;
        }
        files::open_private(&self.path.with_extension("lock"))
            .map_err(|error| self.unwritable(error))
    }

    fn own_tokens(&self) -> Result<TokensByScheme> {
        Ok(self.read()?.remove(&self.account).unwrap_or_default())
    }

    fn read(&self) -> Result<TokensByAccount> {
        match std::fs::read(&self.path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| TokenStoreError::Damaged {
                path: self.path.clone(),
                line: error.line(),
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(TokensByAccount::new()),
            Err(error) => Err(TokenStoreError::Unreadable(self.path.clone(), error)),
        }
    }

    fn unwritable(&self, error: io::Error) -> TokenStoreError {
        TokenStoreError::Unwritable(self.path.clone(), error)
    }
}

/// A change to the file, during which nobody else can make one. Dropping it changes nothing.
pub(super) struct Transaction<'a> {
    store: &'a TokenStore,
    accounts: TokensByAccount,
    /// The file that is replaced, which is not the store's path if that is a link.
    target: PathBuf,
    /// The file that will take its place, if room has been reserved in one.
    reserved: Option<NamedTempFile>,
    _lock: File,
}

impl<'a> Transaction<'a> {
    fn new(store: &'a TokenStore, lock: File) -> Result<Self> {
        Ok(Self {
            store,
            accounts: store.read()?,
            target: store
                .path
                .canonicalize()
                .unwrap_or_else(|_| store.path.clone()),
            reserved: None,
            _lock: lock,
        })
    }

    pub fn tokens(&mut self) -> &mut TokensByScheme {
        self.accounts.entry(self.store.account.clone()).or_default()
    }

    /// Takes the room on disk that the file will need with one more token in it.
    pub fn reserve_room(&mut self) -> Result<()> {
        self.reserved = Some(
            self.padded_file()
                .map_err(|error| self.store.unwritable(error))?,
        );
        Ok(())
    }

    fn padded_file(&self) -> io::Result<NamedTempFile> {
        let size = serde_json::to_vec_pretty(&self.accounts)?.len() + TOKEN_ROOM;
        let mut file = files::scratch(&self.target)?;
        overwrite(file.as_file_mut(), &vec![b' '; size])?;
        Ok(file)
    }

    pub fn commit(mut self) -> Result<()> {
        self.accounts.retain(|_, tokens| !tokens.is_empty());
        self.write().map_err(|error| self.store.unwritable(error))
    }

    fn write(&mut self) -> io::Result<()> {
        let mut file = match self.reserved.take() {
            Some(file) => file,
            None => files::scratch(&self.target)?,
        };
        overwrite(
            file.as_file_mut(),
            &serde_json::to_vec_pretty(&self.accounts)?,
        )?;
        file.persist(&self.target)?;
        Ok(())
    }
}

/// The file is cut to size only afterwards, so that it keeps its room on the disk meanwhile.
fn overwrite(file: &mut File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}
