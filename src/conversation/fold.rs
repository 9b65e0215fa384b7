//! The fold from a turn's records to its state and outputs: appends, replacements and duplicates.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::parts::{cells_weight, checksum, extend};
use super::{Failure, Fault, Kind, Log, Question, Record, State, Thread};
use crate::a2a::{Artifact, Event, Json, Message, Part, Role, Status, TOKEN_EXTENSION, Task};

/// A message or an artifact of the agent's, as it stands now.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub origin: Origin,
    pub parts: Vec<Part>,
    /// Changes whenever the parts do, so that a reader can keep its reading of the others.
    pub revision: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The message of a status in this state.
    Status(State),
    Message,
    Artifact {
        name: String,
        description: String,
    },
}

#[derive(Clone, Debug)]
pub struct Fold {
    question: Question,
    state: State,
    thread: Thread,
    task_id: String,
    has_task_routes: bool,
    outputs: Vec<Output>,
    /// Places in `outputs`, by [`message_key`] or artifact id.
    places: HashMap<String, usize>,
    failure: Option<Failure>,
    unreadable: Option<Failure>,
    /// A lone message ends a turn, unless it names a task that may go on.
    may_continue: bool,
    /// The time of the newest status, for an agent that gives times.
    status_time: Option<DateTime<Utc>>,
    events: usize,
    weight: usize,
}

/// About what a kept part costs in memory beyond its text, once read and laid out.
const PART_WEIGHT: usize = 2048;
/// The least that an event counts for, so that an endless stream of empty ones reaches the limit too.
const EVENT_WEIGHT: usize = 256;

/// A message with no id is known by its content, or every snapshot of the task would repeat it.
fn message_key(message: &Message) -> String {
    match message.message_id.as_str() {
        "" => format!("message #{}", checksum(&message.parts)),
        id => format!("message {id}"),
    }
}

impl Fold {
    pub fn new(question: Question) -> Self {
        Self {
            state: State::Submitted,
            thread: question.thread.clone(),
            task_id: String::new(),
            has_task_routes: false,
            outputs: Vec::new(),
            places: HashMap::new(),
            failure: None,
            unreadable: None,
            may_continue: false,
            status_time: None,
            events: 0,
            weight: 0,
            question,
        }
    }

    pub fn replay(log: Log) -> Self {
        let mut fold = Self::new(log.question);
        log.records
            .into_iter()
            .for_each(|record| fold.apply(&record));
        if fold.state.is_running() && !log.is_live {
            let message = "askgrid ended before the answer did.";
            fold.fail(Failure::new(
                Fault::Cut,
                message,
                "The query may have run to its end on the server.",
            ));
        }
        fold
    }

    pub fn apply(&mut self, record: &Record) {
        match record {
            Record::Event { dialect, text } => {
                self.events += 1;
                self.has_task_routes = dialect.has_task_routes();
                self.weight += text.len().max(EVENT_WEIGHT);
                match dialect.read(text) {
                    Ok(event) => self.event(event),
                    Err(error) => {
                        let message =
                            format!("Event {} of the answer is malformed: {error}.", self.events);
                        let advice =
                            "Part of the answer may be missing. The event is saved as it came.";
                        self.unreadable
                            .get_or_insert(Failure::new(Fault::Other, message, advice));
                    }
                }
            }
            Record::Failure(failure) => self.fail(failure.clone()),
            Record::Stopped(note) => {
                self.state = State::Cancelled;
                self.failure = Some(Failure::new(Fault::Other, "Stopped.", note));
            }
            Record::Resumed => (self.state, self.failure) = (State::Working, None),
        }
    }

    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The task's state, except that an answer with a hole in it never counts as completed.
    pub fn state(&self) -> State {
        if self.state == State::Completed && self.unreadable.is_some() {
            State::Failed
        } else {
            self.state
        }
    }

    /// Whether there is nothing more to wait for.
    pub fn is_over(&self) -> bool {
        !self.state.is_running() && !self.may_continue
    }

    pub fn is_resumable(&self) -> bool {
        self.state == State::Interrupted && self.has_task_routes && !self.task_id.is_empty()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or(self.unreadable.as_ref())
    }

    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The id of the task that answers this turn, or nothing before one is known.
    pub fn task_id(&self) -> &str {
        &self.task_id
    }

    /// What counts against the limit for a turn: its bytes, and what reading them costs.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// What the next question carries.
    pub fn thread(&self) -> Thread {
        let fault = self.failure.as_ref().map(|failure| &failure.fault);
        let was_heard = self.events > 0 || fault == Some(&Fault::ForgottenTask);
        if self.question.kind != Kind::Ask || !was_heard {
            return self.question.thread.clone();
        }
        let mut thread = self.thread.clone();
        if self.state.is_waiting() {
            thread.task_id.clone_from(&self.task_id);
            thread.shown.extend(
                self.places
                    .iter()
                    .map(|(id, &at)| (id.clone(), checksum(&self.outputs[at].parts))),
            );
        } else {
            thread.task_id.clear();
            thread.shown.clear();
        }
        thread
    }

    fn fail(&mut self, failure: Failure) {
        self.state = match failure.fault {
            Fault::SignIn => State::AuthRequired,
            Fault::Cut => State::Interrupted,
            _ => State::Failed,
        };
        self.may_continue = false;
        self.failure = Some(failure);
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Task(task) => self.snapshot(task),
            Event::Message(message) if message.role == Role::User => {}
            Event::Message(message) => {
                if self.task_id.is_empty() {
                    (self.state, self.may_continue) =
                        (State::Completed, !message.task_id.is_empty());
                }
                self.message(message, Origin::Message);
            }
            Event::Status(update) => {
                self.learn(update.task_id, update.context_id, update.metadata.as_ref());
                self.status(update.status);
            }
            Event::Artifact(update) => {
                self.learn(update.task_id, update.context_id, update.metadata.as_ref());
                if !self.is_over() {
                    (self.state, self.may_continue) = (State::Working, false);
                }
                self.artifact(update.artifact, update.append);
            }
            Event::Error(refusal) => self.fail(Failure::new(
                Fault::Other,
                refusal,
                "What came before it is kept.",
            )),
            Event::Unknown => {}
        }
    }

    fn learn(&mut self, task_id: String, context_id: String, metadata: Option<&Json>) {
        if !task_id.is_empty() {
            self.task_id = task_id;
        }
        if !context_id.is_empty() {
            self.thread.context_id = context_id;
        }
        let metadata = metadata
            .filter(|json| json.text().contains("conversationtoken"))
            .map(Json::value);
        if let Some(token) = metadata
            .as_ref()
            .and_then(|metadata| metadata.get(TOKEN_EXTENSION))
            && let Value::String(token) = token.get("conversationToken").unwrap_or(token)
        {
            self.thread.token.clone_from(token);
        }
    }

    fn snapshot(&mut self, mut task: Task) {
        // A server with several replicas can answer with the task as it was before its end.
        if self.is_over() && State::from(task.status.state).is_running() {
            return;
        }
        if !task.artifacts.is_empty() {
            // They stand in for whatever an unreadable event held.
            self.unreadable = None;
        }
        self.learn(task.id, task.context_id, task.metadata.as_ref());
        let ours = task
            .history
            .iter()
            .position(|message| message.message_id == self.question.id);
        for message in task.history.split_off(ours.unwrap_or(0)) {
            if task.status.message.as_ref() != Some(&message) {
                self.message(message, Origin::Status(State::Working));
            }
        }
        for (index, mut artifact) in task.artifacts.into_iter().enumerate() {
            if artifact.artifact_id.is_empty() {
                artifact.artifact_id = format!("artifact {index}");
            }
            if self.question.thread.shown.get(&artifact.artifact_id)
                != Some(&checksum(&artifact.parts))
            {
                self.artifact(artifact, false);
            }
        }
        // A reply's stream may open with the task as it was, still asking the question that we just answered.
        let is_stale = self.events == 1
            && task
                .status
                .message
                .as_ref()
                .is_some_and(|message| self.was_shown(message));
        self.status(if is_stale {
            Status::default()
        } else {
            task.status
        });
    }

    fn status(&mut self, status: Status) {
        let (state, time) = (State::from(status.state), status.time());
        // A subscription may replay the task's past, with the questions that it once asked.
        if state.is_waiting() && time.is_some() && time < self.status_time {
            return;
        }
        (self.state, self.may_continue, self.status_time) =
            (state, false, time.max(self.status_time));
        if let Some(message) = status.message {
            self.message(message, Origin::Status(self.state));
        }
    }

    fn was_shown(&self, message: &Message) -> bool {
        self.question.thread.shown.get(&message_key(message)) == Some(&checksum(&message.parts))
    }

    fn message(&mut self, message: Message, origin: Origin) {
        if message.role == Role::User || message.message_id == self.question.id {
            return;
        }
        let is_progress = matches!(origin, Origin::Status(state) if state.is_running());
        if is_progress && self.was_shown(&message) {
            return;
        }
        let key = message_key(&message);
        self.learn(String::new(), message.context_id, message.metadata.as_ref());
        match self
            .places
            .get(&key)
            .map(|&at| &mut self.outputs[at])
            .filter(|known| known.parts == message.parts)
        {
            Some(_) if is_progress => {}
            Some(known) => (known.origin, known.revision) = (origin, self.events),
            None => {
                self.weight +=
                    PART_WEIGHT * message.parts.len().max(1) + cells_weight(&message.parts);
                self.places.insert(key, self.outputs.len());
                self.outputs.push(Output {
                    origin,
                    parts: message.parts,
                    revision: self.events,
                });
            }
        }
    }

    fn artifact(
        &mut self,
        Artifact {
            artifact_id,
            name,
            description,
            parts,
            ..
        }: Artifact,
        append: bool,
    ) {
        let known = self
            .places
            .get(&artifact_id)
            .copied()
            .filter(|_| append || !artifact_id.is_empty());
        let at = known.unwrap_or_else(|| {
            self.places.insert(artifact_id, self.outputs.len());
            let origin = Origin::Artifact {
                name: String::new(),
                description: String::new(),
            };
            self.outputs.push(Output {
                origin,
                parts: Vec::new(),
                revision: 0,
            });
            self.weight += PART_WEIGHT;
            self.outputs.len() - 1
        });
        let output = &mut self.outputs[at];
        output.revision = self.events;
        if !name.is_empty() || !description.is_empty() {
            output.origin = Origin::Artifact { name, description };
        }
        self.weight += cells_weight(&parts);
        if !append {
            self.weight -= cells_weight(&output.parts);
            output.parts.clear();
        }
        for part in parts {
            if !output
                .parts
                .last_mut()
                .is_some_and(|last| extend(last, &part))
            {
                self.weight += PART_WEIGHT * usize::from(!output.parts.is_empty());
                output.parts.push(part);
            }
        }
    }
}
