//! What the screen and the commands share: settings, agents, the store, and running a turn on all
//! three.

mod again;
mod agents;
mod answer;
pub(crate) mod comparing;
mod exchange;
mod figures;
mod held;
mod job_reading;
mod journal;
mod local;
pub(crate) mod named;
mod released;
mod replies;
mod reports;
mod run;
mod saved;
pub(crate) mod shaping;
mod table_cache;
mod tables;
mod task;
mod warehouse;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use again::{Baseline, Repetition};
pub(crate) use answer::Answer;
pub use journal::Progress;
pub(crate) use reports::{Extract, NothingStarred, TurnRanges};
pub(crate) use run::ResumeError;
pub use run::{Job, Start};
use url::Url;

use self::table_cache::TableCache;
use crate::agent::Agent;
use crate::conversation::ContextId;
use crate::settings::{AgentChoice, Home, Settings};
use crate::store::{self, Store, Worker};

pub struct Workspace {
    pub home: Home,
    pub writer: Worker,
    pub reader: Worker,
    settings: Mutex<Arc<Settings>>,
    /// `ASKGRID_TOKEN`, and the origin that the user named it for.
    token: Mutex<Option<(Url, String)>>,
    agents: Mutex<HashMap<AgentChoice, Arc<Agent>>>,
    /// The contexts in which the store has refused a turn.
    refused_contexts: Mutex<HashSet<ContextId>>,
    /// The contexts whose new turns are kept in memory on purpose.
    held_contexts: Mutex<HashSet<ContextId>>,
    /// The texts of the `/bigquery` turns that the user has said yes to, and that have not run.
    approved_queries: Mutex<HashSet<(ContextId, String)>>,
    tables: Arc<TableCache>,
}

impl Workspace {
    pub fn open(home: Home, settings: Settings) -> store::Result<Arc<Self>> {
        Self::with_store(Store::open(&home.data)?, home, settings)
    }

    /// Opens the workspace on a store in `home` that the caller has opened.
    pub(crate) fn with_store(
        store: Store,
        home: Home,
        settings: Settings,
    ) -> store::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            writer: Worker::with_store(store)?,
            reader: Worker::start(&home.data)?,
            home,
            settings: Mutex::new(Arc::new(settings)),
            token: Mutex::default(),
            agents: Mutex::default(),
            refused_contexts: Mutex::default(),
            held_contexts: Mutex::default(),
            approved_queries: Mutex::default(),
            tables: Arc::default(),
        }))
    }

    pub fn settings(&self) -> Arc<Settings> {
        lock(&self.settings).clone()
    }

    /// Reads the settings again and forgets the agents set up so far, with their cards and tokens.
    pub fn reload(&self) -> anyhow::Result<()> {
        *lock(&self.settings) = self.home.settings()?.into();
        lock(&self.agents).clear();
        Ok(())
    }
}

/// No code panics while it holds one of these locks, and their data would be whole if it did.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs long or blocking work where it holds up nothing else.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and drops the caller next.
        Err(_) => std::future::pending().await,
    }
}
