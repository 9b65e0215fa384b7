//! What the screen and the commands share: settings, agents, the store, and running a turn on all three.

mod exchange;
mod journal;
mod task;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use exchange::{Job, Start};
pub use journal::Progress;
use url::Url;

use crate::a2a::Card;
use crate::agent::{self, Agent, Dossier};
use crate::artifact::Turn;
use crate::conversation::{Failure, Log};
use crate::export::report::Report;
use crate::files;
use crate::settings::{AgentChoice, Home, Settings};
use crate::store::archive::Archive;
use crate::store::{self, ContextInfo, Worker};

pub struct Workspace {
    pub home: Home,
    pub writer: Worker,
    pub reader: Worker,
    settings: Mutex<Arc<Settings>>,
    /// `ASKGRID_TOKEN`, and the origin that the user named it for.
    token: Mutex<Option<(Url, String)>>,
    agents: Mutex<HashMap<AgentChoice, Arc<Agent>>>,
    /// What the store refused, by context: each question with the records that it lacks.
    unsaved: Mutex<Vec<(String, Log)>>,
}

/// No code panics while it holds one of these locks, and their data would be whole if it did.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Workspace {
    pub fn open(home: Home, settings: Settings) -> store::Result<Arc<Self>> {
        let (writer, reader) = (Worker::start(&home.data)?, Worker::start(&home.data)?);
        let settings = Mutex::new(Arc::new(settings));
        Ok(Arc::new(Self {
            home,
            writer,
            reader,
            settings,
            token: Mutex::default(),
            agents: Mutex::default(),
            unsaved: Mutex::default(),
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

    /// Gives `token` to the origin of the agent that the user named, and to no other.
    pub fn entrust(&self, token: Option<String>, named: &AgentChoice) {
        *lock(&self.token) = agent::entrusted(token, named, &self.settings());
    }

    pub fn agent(&self, choice: &AgentChoice) -> Result<Arc<Agent>, Failure> {
        let mut agents = lock(&self.agents);
        if !agents.contains_key(choice) {
            let agent = Agent::new(
                choice.clone(),
                &self.settings(),
                &self.home.data,
                lock(&self.token).as_ref(),
            )?;
            agents.insert(choice.clone(), agent.into());
        }
        Ok(agents[choice].clone())
    }

    fn card_key(&self, choice: &AgentChoice) -> String {
        let profile = self.settings().profile(choice);
        format!(
            "card {} {}",
            profile.address,
            profile.endpoint.unwrap_or_default()
        )
    }

    pub async fn cached_card(&self, choice: &AgentChoice) -> Option<Card> {
        let key = self.card_key(choice);
        Card::parse(
            self.reader
                .read(move |store| store.note(&key))
                .await
                .ok()??,
        )
        .ok()
    }

    fn cache_card(&self, choice: &AgentChoice, card: Arc<Card>) {
        let key = self.card_key(choice);
        drop(self.writer.run(move |store| {
            match store.note(&key)?.as_deref() == Some(card.text()) {
                true => Ok(()),
                false => store.set_note(&key, card.text()),
            }
        }));
    }

    pub async fn dossier(&self, choice: &AgentChoice) -> Result<Dossier, Failure> {
        let agent = self.agent(choice)?;
        let link = agent
            .link()
            .await
            .map_err(|trouble| agent.explain(trouble))?;
        self.cache_card(choice, link.card.clone());
        Ok(agent.dossier(&link).await)
    }

    /// The logs at these places of a context, with whatever could not be saved added back.
    pub async fn logs(&self, context: &str, places: Range<usize>) -> store::Result<Vec<Log>> {
        let (id, range) = (context.to_owned(), places.clone());
        let mut logs = self
            .reader
            .read(move |store| store.logs(&id, range))
            .await?;
        for (_, unsaved) in lock(&self.unsaved).iter().filter(|(id, _)| id == context) {
            let has_room = logs.len() < places.len();
            match logs
                .iter_mut()
                .find(|log| log.question.id == unsaved.question.id)
            {
                Some(log) => {
                    log.records.extend(unsaved.records.iter().cloned());
                    log.is_live = false;
                }
                None if has_room => logs.push(unsaved.clone()),
                None => {}
            }
        }
        Ok(logs)
    }

    pub async fn turns(&self, context: &str, places: Range<usize>) -> store::Result<Vec<Turn>> {
        let logs = self.logs(context, places).await?;
        Ok(compute(|| logs.into_iter().map(Turn::from).collect()).await)
    }

    /// Writes a context in the format that the file's name asks for.
    pub async fn export(&self, context: ContextInfo, path: &Path) -> anyhow::Result<()> {
        let (report, path) = (Report::of(path)?, path.to_owned());
        let logs = self.logs(&context.id, 0..usize::MAX).await?;
        compute(move || {
            files::write(&path, |out| match report {
                Some(report) => report.write(
                    &context.title,
                    &logs.into_iter().map(Turn::from).collect::<Vec<_>>(),
                    out,
                ),
                None => Archive::new(context, logs).write(out),
            })
        })
        .await
    }
}

/// Runs long or blocking work where it holds up nothing else.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(tokio::task::JoinError::try_into_panic)
    {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops the caller next.
        Err(Err(_)) => std::future::pending().await,
    }
}
