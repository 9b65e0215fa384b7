//! The fold from a turn's records to its state and outputs.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::drafts::Arrival;
use super::outputs::{Entry, Origin, Output, Outputs, message_key};
use super::parts::checksum;
use super::{Failure, Fault, Kind, Question, State, TaskId, Thread, TurnLog, TurnRecord, ending};
use crate::a2a::{
    self, Dialect, Event, Json, Message, Part, Refusal, Role, Status, TOKEN_EXTENSION, Task,
};
use crate::limits;
use crate::text::json::fingerprint;

/// The least that an event counts for, so that an endless stream of empty ones reaches the limit.
const MIN_EVENT_WEIGHT: usize = 256;

#[derive(Clone, Debug)]
pub struct Fold {
    question: Question,
    state: State,
    thread: Thread,
    task: Option<TaskId>,
    has_task_routes: bool,
    outputs: Outputs,
    comparison: Option<Json>,
    failure: Option<Failure>,
    /// The error that the agent sent as an event, if that is what the turn failed of.
    refusal: Option<Refusal>,
    /// Why the answer has a hole in it: an event that is malformed.
    malformed: Option<Failure>,
    /// A secret of ours was taken out of an event.
    is_redacted: bool,
    /// A lone message ends a turn, unless it names a task that may go on.
    may_continue: bool,
    /// The agent has said that its stream ends with the newest status.
    is_status_final: bool,
    /// The agent has said that it stops because its time ran out.
    is_out_of_time: bool,
    /// The time of the newest status, for an agent that gives times.
    status_time: Option<DateTime<Utc>>,
    /// How many events and local results there have been. Outputs take it as their revision.
    event_count: usize,
    events_weight: usize,
}

impl<Records: IntoIterator<Item = TurnRecord>> From<TurnLog<Records>> for Fold {
    /// Replays a saved turn. Each record is dropped as soon as it has been applied.
    fn from(log: TurnLog<Records>) -> Self {
        let mut fold = Self::new(log.question);
        let mut is_from_newer_version = false;
        for record in log.records {
            // A running turn stops at this limit, so only an imported one can go on past it.
            if let TurnRecord::Event { .. } = record
                && let Err(limit) = limits::TURN.check(fold.weight())
            {
                let message = format!("The answer is {limit}.");
                fold.fail(Failure::new(
                    Fault::Other,
                    message,
                    "The rest of it is not shown.",
                ));
                break;
            }
            is_from_newer_version |= matches!(record, TurnRecord::Unknown(_));
            fold.push(&record);
        }
        if is_from_newer_version {
            // There is no telling what the unknown record would have done to the turn's state.
            fold.fail(Failure::from_newer_version());
        } else if fold.state.is_running() && !log.is_live {
            fold.fail(Failure::new(
                Fault::Cut,
                "askgrid ended before the answer did.",
                "The query may have run to its end on the server.",
            ));
        }
        fold
    }
}

impl Fold {
    pub fn new(question: Question) -> Self {
        Self {
            state: State::Submitted,
            thread: question.thread.clone(),
            task: None,
            has_task_routes: false,
            outputs: Outputs::default(),
            comparison: None,
            failure: None,
            refusal: None,
            malformed: None,
            is_redacted: false,
            may_continue: false,
            is_status_final: false,
            is_out_of_time: false,
            status_time: None,
            event_count: 0,
            events_weight: 0,
            question,
        }
    }

    /// Applies the turn's next record.
    pub(crate) fn push(&mut self, record: &TurnRecord) {
        match record {
            TurnRecord::Event { dialect, text } => self.read_event(*dialect, text),
            TurnRecord::Local(result) => {
                self.event_count += 1;
                self.outputs
                    .add_artifact(result.to_artifact(), false, self.event_count);
                self.set_state(State::Completed);
            }
            TurnRecord::Comparison(comparison) => {
                self.comparison = Some(comparison.clone());
                if self.question.kind != Kind::Ask {
                    self.set_state(State::Completed);
                }
            }
            TurnRecord::Failure(failure) => self.fail(failure.clone()),
            TurnRecord::Stopped(note) => {
                self.state = State::Cancelled;
                self.failure = Some(Failure::new(Fault::Other, "Stopped.", note));
            }
            TurnRecord::Resumed => {
                // Until the agent says otherwise, the next question is still a reply to the task.
                if !self.awaits_sign_in() {
                    self.state = State::Working;
                }
                self.failure = None;
            }
            TurnRecord::Unknown(_) => {}
        }
    }

    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The task's state, except that an answer with a hole in it never counts as completed.
    pub fn state(&self) -> State {
        if self.state == State::Completed && self.malformed.is_some() {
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
        let was_cut = self.state == State::Interrupted && !self.is_out_of_time;
        (was_cut || self.awaits_sign_in()) && self.has_task_routes && self.task.is_some()
    }

    /// Whether the task waits for the user to sign in elsewhere. It can then go on by itself, with
    /// no reply.
    pub(crate) fn awaits_sign_in(&self) -> bool {
        self.state == State::AuthRequired && self.task.is_some()
    }

    /// Whether a stream that is still open may bring more of this turn.
    pub(crate) fn expects_events(&self) -> bool {
        !self.is_over() || (self.awaits_sign_in() && !self.is_status_final)
    }

    /// Whether the task will do no more in this turn, whatever the user does elsewhere.
    fn has_settled(&self) -> bool {
        self.is_over() && !self.awaits_sign_in()
    }

    pub(crate) fn comparison(&self) -> Option<&Json> {
        self.comparison.as_ref()
    }

    pub(crate) fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// What the agent said as it put the task in its present state.
    pub(crate) fn status_text(&self) -> String {
        let mut newest_first = self.outputs().iter().rev();
        let status = newest_first.find(|output| output.origin == Origin::Status(self.state));
        status.map(Output::text).unwrap_or_default()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or(self.malformed.as_ref())
    }

    /// Whether the answer differs from what the agent sent, because that held a secret of ours.
    pub(crate) fn is_redacted(&self) -> bool {
        self.is_redacted
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.outputs.entries()
    }

    pub fn outputs(&self) -> &[Output] {
        self.outputs.as_slice()
    }

    /// The task that answers this turn, once the agent has named it.
    pub(crate) fn task(&self) -> Option<&TaskId> {
        self.task.as_ref()
    }

    /// What counts against the limit for a turn: its bytes, and what reading them costs.
    pub fn weight(&self) -> usize {
        self.events_weight + self.outputs.weight()
    }

    /// The thread that the next question carries.
    pub fn thread(&self) -> Thread {
        let fault = self.failure.as_ref().map(|failure| &failure.fault);
        let was_heard = self.event_count > 0 || fault == Some(&Fault::ForgottenTask);
        if self.question.kind != Kind::Ask || !was_heard {
            return self.question.thread.clone();
        }
        let mut thread = self.thread.clone();
        if self.state.is_waiting() {
            thread.task_id = self.task().map(TaskId::to_string).unwrap_or_default();
            thread.shown.extend(self.outputs.checksums());
        } else {
            thread.task_id.clear();
            thread.shown.clear();
        }
        thread
    }

    fn set_state(&mut self, state: State) {
        self.state = state;
        self.may_continue = false;
    }

    fn fail(&mut self, failure: Failure) {
        self.set_state(match failure.fault {
            Fault::SignIn => State::AuthRequired,
            Fault::Cut => State::Interrupted,
            _ => State::Failed,
        });
        self.failure = Some(failure);
    }

    fn read_event(&mut self, dialect: Dialect, text: &str) {
        self.event_count += 1;
        self.events_weight += text.len().max(MIN_EVENT_WEIGHT);
        self.has_task_routes = dialect.has_task_routes();
        self.is_redacted |= a2a::is_redacted(text);
        match dialect.read(text) {
            Ok(event) => {
                self.apply_event(event);
                if self.is_out_of_time && self.state == State::Completed {
                    self.fail(ending::unfinished_work());
                }
            }
            Err(error) if self.malformed.is_none() => {
                let number = self.event_count;
                self.malformed = Some(Failure::new(
                    Fault::Other,
                    format!("Event {number} of the answer is malformed: {error}."),
                    "Part of the answer may be missing. The event is saved as it came.",
                ));
            }
            Err(_) => {}
        }
    }

    fn apply_event(&mut self, event: Event) {
        match event {
            Event::Task(task) => self.apply_snapshot(task),
            Event::Message(message) if message.role == Role::User => {}
            Event::Message(message) => {
                if self.task.is_none() {
                    self.state = State::Completed;
                    self.may_continue = !message.task_id.is_empty();
                }
                self.apply_message(message, Origin::Message, Arrival::Live);
            }
            Event::Status(update) => {
                self.update_task(update.task_id);
                self.update_thread(&update.context_id, update.metadata.as_ref());
                self.is_status_final = update.is_final;
                self.apply_tool_notice(&update.status, update.metadata);
                self.apply_status(update.status, Arrival::Live);
            }
            Event::Artifact(update) => {
                self.update_task(update.task_id);
                self.update_thread(&update.context_id, update.metadata.as_ref());
                if !self.has_settled() {
                    self.set_state(State::Working);
                }
                self.outputs
                    .add_artifact(update.artifact, update.append, self.event_count);
            }
            Event::Error(refusal) => {
                let advice = "What came before it is kept.";
                self.fail(Failure::new(Fault::Other, &refusal, advice));
                self.refusal = Some(refusal);
            }
            Event::Unknown => {}
        }
    }

    fn update_task(&mut self, id: String) {
        if let Some(task) = TaskId::new(id) {
            self.task = Some(task);
        }
    }

    fn update_thread(&mut self, context_id: &str, metadata: Option<&Json>) {
        if !context_id.is_empty() {
            context_id.clone_into(&mut self.thread.context_id);
        }
        if let Some(token) = metadata.and_then(conversation_token) {
            self.thread.token = token;
        }
        self.is_out_of_time |= metadata.is_some_and(ending::is_out_of_time);
    }

    /// Applies the task as a whole, which repeats much of what its updates have said.
    fn apply_snapshot(&mut self, mut task: Task) {
        // A server with several replicas can answer with the task as it was before its end.
        if self.has_settled() && State::from(task.status.state).is_running() {
            return;
        }
        if !task.artifacts.is_empty() {
            // They stand in for whatever a malformed event held.
            self.malformed = None;
        }
        ending::restore_answer(&mut task);
        self.update_task(task.id);
        self.update_thread(&task.context_id, task.metadata.as_ref());

        // What comes before our question in the history belongs to earlier turns.
        let is_question = |message: &Message| message.message_id == self.question.id;
        let start = task.history.iter().position(is_question).unwrap_or(0);
        for message in task.history.into_iter().skip(start) {
            if task.status.message.as_ref() != Some(&message) {
                let origin = Origin::Status(State::Working);
                self.apply_message(message, origin, Arrival::InSnapshot);
            }
        }

        for (index, mut artifact) in task.artifacts.into_iter().enumerate() {
            if artifact.artifact_id.is_empty() {
                artifact.artifact_id = format!("artifact {index}");
            }
            if !self.was_shown(&artifact.artifact_id, &artifact.parts) {
                self.outputs.add_artifact(artifact, false, self.event_count);
            }
        }

        // A reply's stream may open with the task as it was, still asking what we just answered.
        if self.event_count == 1
            && let Some(message) = &task.status.message
            && self.was_shown(&message_key(message), &message.parts)
        {
            self.apply_status(Status::default(), Arrival::InSnapshot);
        } else {
            self.apply_status(task.status, Arrival::InSnapshot);
        }
    }

    /// Keeps a status that has no message, if its metadata tells of a tool.
    fn apply_tool_notice(&mut self, status: &Status, metadata: Option<Json>) {
        if let Some(metadata) = metadata
            && status.message.is_none()
            && metadata.text().contains("\"tool_name\"")
        {
            let notice = Message {
                message_id: format!("tool {}", fingerprint(metadata.text())),
                metadata: Some(metadata),
                ..Message::default()
            };
            let origin = Origin::Status(State::Working);
            self.outputs.add_message(notice, origin, self.event_count);
        }
    }

    fn apply_status(&mut self, status: Status, arrival: Arrival) {
        let state = State::from(status.state);
        let time = status.time();
        // A subscription may replay the task's past, with the questions that it once asked.
        if state.is_waiting() && time.is_some() && time < self.status_time {
            return;
        }
        self.set_state(state);
        self.status_time = time.max(self.status_time);
        if let Some(message) = status.message {
            self.apply_message(message, Origin::Status(state), arrival);
        }
    }

    fn apply_message(&mut self, message: Message, origin: Origin, arrival: Arrival) {
        if message.role == Role::User || message.message_id == self.question.id {
            return;
        }
        if origin.is_progress() && self.was_shown(&message_key(&message), &message.parts) {
            return;
        }
        self.update_thread(&message.context_id, message.metadata.as_ref());
        let revision = self.event_count;
        let may_be_token =
            origin.is_progress() || (origin == Origin::Message && self.task.is_some());
        if !may_be_token || !self.outputs.add_token(&message, &origin, arrival, revision) {
            self.outputs.add_message(message, origin, revision);
        }
    }

    /// Whether an earlier turn of the same task showed these parts under this key.
    fn was_shown(&self, key: &str, parts: &[Part]) -> bool {
        let shown = self.question.thread.shown.get(key);
        shown.is_some_and(|&shown| shown == checksum(parts))
    }
}

/// The token in an event's metadata, from an agent that keeps no state itself.
fn conversation_token(metadata: &Json) -> Option<String> {
    // Few events have a token, and looking for its name is much cheaper than parsing.
    if !metadata.text().contains("conversationtoken") {
        return None;
    }
    let metadata = metadata.value();
    let extension = metadata.get(TOKEN_EXTENSION)?;
    match extension.get("conversationToken").unwrap_or(extension) {
        Value::String(token) => Some(token.clone()),
        _ => None,
    }
}
