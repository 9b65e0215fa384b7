//! Performing effects: each becomes a task whose outcome comes back as a message.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::{AbortHandle, JoinHandle};
use tokio_util::sync::CancellationToken;

use super::App;
use super::context::PAGE;
use super::message::{Change, Effect, Export, Message, Subject};
use super::work::Work;
use crate::a2a::FileContent;
use crate::agent::catalogue::{self, Search};
use crate::artifact::{File, QueryResult};
use crate::export::{self, Format};
use crate::settings::AgentChoice;
use crate::store::{self, Order, Worker};
use crate::workspace::{Job, Workspace, compute};
use crate::{agent, files, limits, net, text};

/// The note in the store that names the context to return to.
pub const CURRENT: &str = "current context";
const SEARCH_PAGE: u32 = 50;
/// What another program only shows. Anything else from an agent might be run, so it is saved but not opened.
const SAFE_TO_OPEN: [&str; 12] = [
    "png", "jpg", "jpeg", "gif", "webp", "pdf", "txt", "md", "json", "xlsx", "docx", "pptx",
];

pub(super) struct Performer {
    workspace: Arc<Workspace>,
    sender: UnboundedSender<Message>,
    runs: HashMap<String, (CancellationToken, JoinHandle<()>)>,
    /// A connection of its own, so that a slow search delays no context.
    searcher: Worker,
    search: Option<AbortHandle>,
    exports: Vec<JoinHandle<()>>,
}

impl Performer {
    pub fn new(workspace: Arc<Workspace>, sender: UnboundedSender<Message>) -> store::Result<Self> {
        let searcher = Worker::start(&workspace.home.data)?;
        drop(searcher.run(store::Store::catch_up));
        Ok(Self {
            workspace,
            sender,
            runs: HashMap::new(),
            searcher,
            search: None,
            exports: Vec::new(),
        })
    }

    pub fn relay(&self, message: Message) {
        let reloaded = if matches!(message, Message::SignedIn) {
            self.workspace.reload()
        } else {
            Ok(())
        };
        let _ = self
            .sender
            .send(reloaded.map_or_else(|error| Message::Error(format!("{error:#}")), |()| message));
    }

    fn spawn(
        &self,
        task: impl Future<Output = anyhow::Result<Option<Message>>> + Send + 'static,
    ) -> JoinHandle<()> {
        let sender = self.sender.clone();
        tokio::spawn(async move {
            let outcome = task
                .await
                .unwrap_or_else(|error| Some(Message::Error(text::sentence(&error))));
            outcome
                .into_iter()
                .for_each(|message| _ = sender.send(message));
        })
    }

    pub fn perform(&mut self, effect: Effect) {
        let (workspace, sender) = (self.workspace.clone(), self.sender.clone());
        match effect {
            Effect::Run(job) => self.run(*job),
            Effect::Stop(id) => self
                .runs
                .get(&id)
                .into_iter()
                .for_each(|(stop, _)| stop.cancel()),
            Effect::List(most) => {
                let list = workspace.writer.run(move |store| {
                    store
                        .release_orphans()
                        .and(store.contexts(Order::PinnedFirst, Some(most)))
                });
                self.spawn(async { Ok(Some(Message::Listed(list.await?))) });
            }
            Effect::Open(id) => _ = self.spawn(async move { open(&workspace, id).await.map(Some) }),
            Effect::Load(id, places) => {
                self.spawn(async move {
                    let turns = workspace
                        .turns(&id, places.clone())
                        .await
                        .map_err(|error| error.to_string());
                    Ok(Some(Message::Loaded(id, places, turns)))
                });
            }
            Effect::Search { text, within } => {
                let typed = text.clone();
                let hits = self
                    .searcher
                    .read(move |store| store.search(&typed, within.as_deref(), SEARCH_PAGE));
                let task = self.spawn(async { Ok(Some(Message::Found(text, hits.await?))) });
                self.search
                    .replace(task.abort_handle())
                    .inspect(|older| older.abort());
            }
            Effect::Save(id, change) => self.save(id, change),
            Effect::Card(agent) => {
                self.spawn(async move {
                    if let Some(card) = workspace.cached_card(&agent).await {
                        sender.send(Message::Card(agent.clone(), Ok(card.into()).into()))?;
                    }
                    Ok(Some(Message::Card(
                        agent.clone(),
                        workspace.dossier(&agent).await.into(),
                    )))
                });
            }
            Effect::Discover(typed) => {
                let mut parts = typed
                    .iter()
                    .flat_map(|typed| typed.split('/'))
                    .map(str::to_owned);
                let search = Search {
                    project: parts.next(),
                    location: parts.next(),
                    endpoint: None,
                };
                self.spawn(async move {
                    Ok(Some(Message::Discovered(
                        catalogue::discover(
                            search,
                            &workspace.settings(),
                            &workspace.home.data,
                            None,
                        )
                        .await?,
                    )))
                });
            }
            Effect::AddAgent(name, address) => {
                _ = self.spawn(compute(move || {
                    add_agent(&workspace, &name, address).map(Some)
                }))
            }
            Effect::Attach(id, typed) => {
                _ = self.spawn(compute(move || {
                    Ok(Some(Message::Attached(id, agent::attachment(&typed)?)))
                }))
            }
            Effect::Complete(typed) => {
                self.spawn(compute(move || {
                    let (mark, path) = typed.split_at(if typed.starts_with(agent::DATA) {
                        agent::DATA.len()
                    } else {
                        0
                    });
                    let paths = files::completions(path)
                        .iter()
                        .map(|path| format!("{mark}{path}"))
                        .collect();
                    Ok(Some(Message::Completions(typed, paths)))
                }));
            }
            Effect::Work(id, spot, work) => {
                self.spawn(async move {
                    let log = if matches!(work, Work::Events) {
                        workspace.logs(&id, spot.0..spot.0 + 1).await.ok()
                    } else {
                        None
                    };
                    Ok(Some(Message::Worked(
                        id,
                        spot,
                        compute(|| work.run(log.into_iter().flatten().next())).await,
                    )))
                });
            }
            Effect::Export(export) => {
                self.exports.retain(|export| !export.is_finished());
                self.exports
                    .push(self.spawn(async move { write(&workspace, export).await.map(Some) }));
            }
            Effect::Fetch { file, agent, open } => {
                self.spawn(async move {
                    let path = save_file(&workspace, &agent, &file, &sender)
                        .await
                        .with_context(|| format!("cannot save {}", file.name))?;
                    Ok(Some(Message::Note(if open {
                        open_file(&path)?
                    } else {
                        format!("Saved {}.", path.display())
                    })))
                });
            }
            Effect::Browse(url) => {
                _ = self.spawn(compute(move || {
                    open::that_detached(&url)
                        .map(|()| None)
                        .with_context(|| format!("cannot open {url}"))
                }))
            }
            Effect::Terminal(_) | Effect::Quit => {}
        }
    }

    fn run(&mut self, job: Job) {
        let (workspace, sender, stop) = (
            self.workspace.clone(),
            self.sender.clone(),
            CancellationToken::new(),
        );
        let (id, token) = (job.context.id.clone(), stop.clone());
        self.runs.retain(|_, (_, task)| !task.is_finished());
        let task = self.spawn(async move {
            let id = job.context.id.clone();
            let turn = workspace
                .run(job, token, |progress| {
                    _ = sender.send(Message::Progress(id.clone(), progress))
                })
                .await;
            Ok(Some(Message::Ended(id, turn)))
        });
        self.runs.insert(id, (stop, task));
    }

    fn save(&self, id: String, change: Change) {
        // The user did not ask for these, and a store that refuses them has been reported already.
        let is_quiet = matches!(
            change,
            Change::Bookmark(_) | Change::Unread(_) | Change::Current
        );
        let saved = self.workspace.writer.run(move |store| match change {
            Change::Bookmark(bookmark) => store.set_bookmark(&id, &bookmark),
            Change::Title(title) => store.rename(&id, &title),
            Change::Pinned(pinned) => store.set_pinned(&id, pinned),
            Change::Unread(unread) => store.set_unread(&id, unread),
            Change::Current => store.set_note(CURRENT, &id),
            Change::Delete => store.delete(&id),
        });
        if !is_quiet {
            self.spawn(async { Ok(saved.await.map(|()| None)?) });
        }
    }

    /// Waits for exports, and for stopped turns to say so. Any other turn is left to be found interrupted.
    pub async fn finish(self) {
        let (stopped, running): (Vec<_>, Vec<_>) = self
            .runs
            .into_values()
            .partition(|(stop, _)| stop.is_cancelled());
        running.iter().for_each(|(_, task)| task.abort());
        for task in stopped
            .into_iter()
            .chain(running)
            .map(|(_, task)| task)
            .chain(self.exports)
        {
            let _ = task.await;
        }
        let _ = self.workspace.writer.run(|_| Ok(())).await;
    }
}

impl App {
    /// Opens a saved context before the loop starts, so that the first frame shows it.
    pub async fn start_in(&mut self, workspace: &Workspace, id: String) -> anyhow::Result<()> {
        self.opening = Some((id.clone(), None));
        self.update(open(workspace, id).await?, Instant::now());
        Ok(())
    }
}

/// A context with its last turns.
async fn open(workspace: &Workspace, id: String) -> anyhow::Result<Message> {
    let (info, bookmark) = workspace
        .reader
        .read(move |store| Ok((store.context(&id)?, store.bookmark(&id)?)))
        .await?;
    let first = info.turns.saturating_sub(PAGE);
    let turns = workspace.turns(&info.id, first..info.turns).await?;
    Ok(Message::Opened(info.into(), bookmark, (first, turns)))
}

/// With no name, the agent is used without being saved.
fn add_agent(workspace: &Workspace, name: &str, address: String) -> anyhow::Result<Message> {
    let mut choice = agent::checked(
        AgentChoice {
            address,
            ..AgentChoice::default()
        },
        &workspace.settings(),
    )?;
    if !name.is_empty() {
        workspace.home.add_agent(name, &choice)?;
        workspace.reload()?;
        choice = workspace.settings().choose(Some(name));
    }
    Ok(Message::AgentsChanged(
        workspace.settings().saved_agents(),
        choice,
    ))
}

async fn write(workspace: &Workspace, export: Export) -> anyhow::Result<Message> {
    if !export.overwrite && export.path.exists() {
        return Ok(Message::Exists(export));
    }
    let (path, shown) = (export.path.clone(), std::path::absolute(&export.path)?);
    match export.subject {
        Subject::Context(info) => workspace.export(*info, &path).await?,
        Subject::Result(result, view, formulas) => {
            compute(move || {
                let result = QueryResult {
                    table: view.map(|view| view.to_table()),
                    ..*result
                };
                files::write(&path, |out| {
                    export::write(&result, Format::of(&path)?, formulas, out)
                })
            })
            .await?;
        }
    }
    Ok(Message::Note(format!("Wrote {}.", shown.display())))
}

/// Saves an agent's file in the working folder, under a name that overwrites nothing.
async fn save_file(
    workspace: &Workspace,
    agent: &AgentChoice,
    file: &File,
    sender: &UnboundedSender<Message>,
) -> anyhow::Result<PathBuf> {
    let path = std::path::absolute(files::safe_name(&file.name))?;
    let mut scratch = files::scratch(&path)?;
    match &file.content {
        FileContent::Undecodable => bail!("its bytes are not valid base64"),
        FileContent::Bytes(bytes) => scratch.write_all(bytes)?,
        FileContent::Link(url) => {
            sender.send(Message::Note(format!("Downloading {}…", file.name)))?;
            let mut response = workspace.agent(agent)?.download(url).await?;
            let total = response
                .content_length()
                .map(|total| format!(" of {}", text::size(total as usize)))
                .unwrap_or_default();
            let (mut received, mut told) = (0, Instant::now());
            while let Some(chunk) = tokio::time::timeout(net::PATIENCE, response.chunk())
                .await?
                .map_err(reqwest::Error::without_url)?
            {
                scratch.write_all(&chunk)?;
                received += chunk.len();
                limits::DOWNLOAD.check(received)?;
                if told.elapsed() > Duration::from_millis(100) {
                    told = Instant::now();
                    sender.send(Message::Note(format!(
                        "Downloading {}: {}{total}",
                        file.name,
                        text::size(received)
                    )))?;
                }
            }
        }
    }
    Ok(files::keep_as_new(scratch, &path)?)
}

fn open_file(path: &Path) -> anyhow::Result<String> {
    if !path.extension().is_some_and(|extension| {
        SAFE_TO_OPEN
            .iter()
            .any(|safe| extension.eq_ignore_ascii_case(safe))
    }) {
        return Ok(format!(
            "Saved {}, but did not open it: a file of that kind can run code.",
            path.display()
        ));
    }
    open::that_detached(path)
        .with_context(|| format!("saved {}, but cannot open it", path.display()))?;
    Ok(format!("Saved and opened {}.", path.display()))
}
