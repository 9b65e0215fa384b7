//! Performing effects: each becomes a task whose outcome comes back as an event.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;
use tokio::task::{AbortHandle, JoinHandle};
use tokio_util::sync::CancellationToken;

use super::write_up;
use super::{agents, contexts, drafts, files, repeating, room, warehouse};
use crate::app::effect::{Change, DraftEdit, Effect};
use crate::app::event::Event;
use crate::conversation::ContextId;
use crate::routine::Plan;
use crate::store::{self, ContextFilter, Outcome, Store, Worker};
use crate::text;
use crate::workspace::{Baseline, Job, Workspace, compute};

const MAX_HITS: u32 = 50;

/// A turn that is running.
struct Run {
    stop: CancellationToken,
    task: JoinHandle<()>,
}

/// What the loop is told if the store refuses a write.
enum OnRefusal {
    Ignore,
    Report,
    Send(Event),
}

pub struct Performer {
    workspace: Arc<Workspace>,
    sender: UnboundedSender<Event>,
    runs: HashMap<ContextId, Run>,
    /// Stops a routine when askgrid ends, so that it saves what has finished.
    quitting: CancellationToken,
    /// A connection of its own, so that a slow search delays no context.
    searcher: Worker,
    search: Option<AbortHandle>,
    filter: ContextFilter,
    exports: Vec<JoinHandle<()>>,
}

impl Performer {
    pub fn new(workspace: Arc<Workspace>, sender: UnboundedSender<Event>) -> store::Result<Self> {
        let searcher = Worker::start(&workspace.home.data)?;
        searcher.run_detached(Store::catch_up);
        Ok(Self {
            workspace,
            sender,
            runs: HashMap::new(),
            quitting: CancellationToken::new(),
            searcher,
            search: None,
            filter: ContextFilter::default(),
            exports: Vec::new(),
        })
    }

    pub fn perform(&mut self, effect: Effect) {
        let workspace = self.workspace.clone();
        let sender = self.sender.clone();
        match effect {
            Effect::Run(job) => self.run(*job, None),
            Effect::RunAgainst(job, baseline) => self.run(*job, Some(baseline)),
            Effect::RunRoutine(plan) => self.run_routine(*plan),
            Effect::Repeat(task) => self.detach(repeating::perform(workspace, task)),
            Effect::Stop(context) => {
                if let Some(run) = self.runs.get(&context) {
                    run.stop.cancel();
                }
            }

            Effect::List { limit } => {
                self.detach(contexts::list(&workspace, self.filter.clone(), limit))
            }
            Effect::FilterContexts(filter) => self.filter = filter,
            Effect::DeleteTurn(turn) => self.detach(contexts::delete_turn(workspace, turn)),
            Effect::ReadWriteUp(id) => self.detach(write_up::read(workspace, id)),
            Effect::EditWriteUp(id, edit) => {
                let write = workspace
                    .writer
                    .run(move |store| store.edit_write_up(&id, &edit));
                self.watch(write, OnRefusal::Report);
            }
            Effect::PreviewWriteUp(context) => self.detach(write_up::preview(workspace, *context)),
            Effect::CopyTable(copy) => self.detach(compute(|| copy.run())),
            Effect::Open(id) => self.detach(async move { contexts::open(&workspace, id).await }),
            Effect::Load { context, turns } => {
                self.detach(contexts::load(workspace, context, turns));
            }
            Effect::Search { text, within } => self.search(text, within),
            Effect::Save(context, change) => self.save(context, change),
            Effect::SaveNewDraft(edit) => self.save_new_draft(edit),
            Effect::ReadShapes { context, turns } => {
                self.detach(contexts::shapes(workspace, context, turns));
            }
            Effect::SaveShape { turn, key, shape } => {
                self.watch(workspace.save_shape(turn, key, &shape), OnRefusal::Report);
            }
            Effect::SaveRoom(room) => workspace
                .writer
                .run_detached(move |store| room::save(store, &room)),
            Effect::ListTables(context) => self.detach(contexts::tables(workspace, context)),
            Effect::Work {
                context,
                artifact,
                work,
            } => self.detach(contexts::work(workspace, context, artifact, work)),
            Effect::Trace(tracing) => self.detach(compute(|| Ok(Event::Traced(tracing.run())))),

            Effect::DryRun { context, draft } => {
                self.detach(warehouse::dry_run(workspace, *context, draft))
            }
            Effect::ApproveQuery { context, text } => workspace.approve_query(context, text),
            Effect::ReadJob { agent, job } => {
                self.detach(warehouse::read_job(workspace, agent, job))
            }

            Effect::FetchCard(agent) => self.detach(agents::card(workspace, agent, sender)),
            Effect::Discover(project) => self.detach(agents::discover(workspace, project)),
            Effect::AddAgent { name, address } => {
                self.detach(compute(move || agents::add(&workspace, &name, address)));
            }

            Effect::Attach { context, source } => {
                self.detach(compute(move || files::attach(context, &source)));
            }
            Effect::ListSheets { context, request } => {
                self.detach(compute(|| Ok(files::list_sheets(context, request))));
            }
            Effect::CompletePath(typed) => self.detach(compute(|| Ok(files::complete(typed)))),
            Effect::Export(export) => {
                let task = self.spawn(files::export(workspace, export, sender));
                self.exports.retain(|task| !task.is_finished());
                self.exports.push(task);
            }
            Effect::SaveFile { file, agent, open } => {
                self.detach(files::save(workspace, agent, file, open, sender));
            }
            Effect::Browse(url) => self.detach(compute(move || files::browse(&url))),

            // These are the loop's own to perform.
            Effect::Terminal(_) | Effect::Quit => {}
        }
    }

    /// Passes on what the terminal has to say. A sign-in may have changed the settings.
    pub fn relay(&self, mut event: Event) {
        if matches!(event, Event::SignedIn)
            && let Err(error) = self.workspace.reload()
        {
            event = Event::error(format!("{error:#}"));
        }
        let _ = self.sender.send(event);
    }

    /// Runs a task, and sends the loop its event, if it has one, or its error.
    fn spawn<T: Into<Option<Event>>>(
        &self,
        task: impl Future<Output = anyhow::Result<T>> + Send + 'static,
    ) -> JoinHandle<()> {
        let sender = self.sender.clone();
        tokio::spawn(async move {
            let event = match task.await {
                Ok(event) => event.into(),
                Err(error) => Some(Event::error(text::sentence(&error))),
            };
            if let Some(event) = event {
                // Nobody listens once the loop has ended.
                let _ = sender.send(event);
            }
        })
    }

    /// Runs a task that nothing waits for or stops.
    fn detach<T: Into<Option<Event>>>(
        &self,
        task: impl Future<Output = anyhow::Result<T>> + Send + 'static,
    ) {
        self.spawn(task);
    }

    fn run_routine(&mut self, plan: Plan) {
        let id = plan.context.context_id();
        let stop = self.quitting.child_token();
        let task = self.spawn(repeating::run(
            self.workspace.clone(),
            plan,
            stop.clone(),
            self.sender.clone(),
        ));
        self.runs.insert(id, Run { stop, task });
    }

    fn run(&mut self, job: Job, baseline: Option<Baseline>) {
        let id = job.context.context_id();
        let stop = CancellationToken::new();
        let turn = contexts::run(
            self.workspace.clone(),
            job,
            baseline,
            stop.clone(),
            self.sender.clone(),
        );
        let task = self.spawn(turn);
        self.runs.retain(|_, run| !run.task.is_finished());
        self.runs.insert(id, Run { stop, task });
    }

    /// A newer search replaces an older one.
    fn search(&mut self, text: String, within: Option<ContextId>) {
        let query = text.clone();
        let filter = if within.is_none() {
            self.filter.clone()
        } else {
            ContextFilter::default()
        };
        let hits = self.searcher.read(move |store| {
            let within = within.as_ref().map(ContextId::as_str);
            let hits = store.search_among(&filter, &query, within, MAX_HITS)?;
            Ok((store.questions_of(&hits)?, hits))
        });
        let task = self.spawn(async {
            Ok(match hits.await {
                Ok((questions, hits)) => Event::Found {
                    text,
                    hits,
                    questions,
                },
                Err(error) => Event::SearchFailed {
                    text,
                    cause: text::sentence(&error),
                },
            })
        });
        if let Some(older) = self.search.replace(task.abort_handle()) {
            older.abort();
        }
    }

    fn save(&self, context: ContextId, change: Change) {
        let on_refusal = match &change {
            Change::Bookmark { draft_before, .. } => OnRefusal::Send(Event::DraftRefused {
                context: Some(context.clone()),
                saved: draft_before.clone(),
            }),
            // The user did not ask for these, and a store that refuses has been reported already.
            Change::Unread(_) | Change::Current => OnRefusal::Ignore,
            _ => OnRefusal::Report,
        };
        self.watch(contexts::save(&self.workspace, context, change), on_refusal);
    }

    fn save_new_draft(&self, edit: DraftEdit) {
        let on_refusal = OnRefusal::Send(Event::DraftRefused {
            context: None,
            saved: edit.before.clone(),
        });
        let writer = &self.workspace.writer;
        let write = writer.run(move |store| drafts::save_new_draft(store, &edit));
        self.watch(write, on_refusal);
    }

    fn watch(&self, write: Outcome<()>, on_refusal: OnRefusal) {
        self.detach(async {
            match (write.await, on_refusal) {
                (Ok(()), _) | (Err(_), OnRefusal::Ignore) => Ok(None),
                (Err(_), OnRefusal::Send(event)) => Ok(Some(event)),
                (Err(error), OnRefusal::Report) => Err(error.into()),
            }
        });
    }

    /// Waits for exports, and for stopped turns to say so. Any other turn is left to be found
    /// interrupted.
    pub async fn finish(self) {
        self.quitting.cancel();
        for run in self.runs.values() {
            if !run.stop.is_cancelled() {
                run.task.abort();
            }
        }
        let turns = self.runs.into_values().map(|run| run.task);
        for task in turns.chain(self.exports) {
            let _ = task.await;
        }
        // The writer takes its jobs in order, so this waits for all that are queued.
        let _ = self.workspace.writer.run(|_| Ok(())).await;
    }
}
