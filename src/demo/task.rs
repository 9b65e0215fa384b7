//! Sending the events of one task, with the tags that Google uses.

use itertools::Itertools;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use uuid::Uuid;

use super::flights::{Rows, cell_text};
use crate::a2a::{Message, TOKEN_EXTENSION};
use crate::text;

pub struct Task {
    id: String,
    context_id: String,
    events: UnboundedSender<Value>,
}

/// How a task ends.
pub enum Outcome {
    Completed,
    /// Holds what has to be asked back.
    InputRequired(&'static str),
    Failed(String),
}

impl Task {
    /// Starts a task for `question`, or continues the one that it replies to.
    pub fn start(question: &Message, events: UnboundedSender<Value>) -> Self {
        let task = Self {
            id: given_or_new(&question.task_id),
            context_id: given_or_new(&question.context_id),
            events,
        };
        let status = json!({ "state": "TASK_STATE_WORKING" });
        task.send(
            json!({ "task": { "id": task.id, "contextId": task.context_id, "status": status } }),
        );
        task
    }

    /// Ends the task, and hands out the `token` that the next question must carry.
    pub fn finish(self, outcome: Outcome, token: &str) {
        let mut update = match outcome {
            Outcome::Completed => self.status_update("TASK_STATE_COMPLETED", &[]),
            Outcome::InputRequired(question) => {
                self.status_update("TASK_STATE_INPUT_REQUIRED", &[json!({ "text": question })])
            }
            Outcome::Failed(reason) => {
                self.status_update("TASK_STATE_FAILED", &[json!({ "text": reason })])
            }
        };
        update["final"] = true.into();
        update["metadata"] = json!({ TOKEN_EXTENSION: token });
        self.send(json!({ "statusUpdate": update }));
    }

    /// A check, for use on another thread, of whether the client has gone.
    pub fn abandonment_check(&self) -> impl Fn() -> bool + Send + use<> {
        let events = self.events.clone();
        move || events.is_closed()
    }

    pub fn think(&self, title: &str, body: &str) {
        self.send_progress(&[text_part("thought", title), text_part("thought", body)]);
    }

    pub fn say(&self, text: &str) {
        self.send_artifact("Final response", &[text_part("final_response", text)]);
    }

    pub fn suggest(&self, questions: &[&str]) {
        let questions = json!({ "recommendedQuestionsResponse": { "questions": questions } });
        self.send_progress(&[data_part("followup_questions", questions)]);
    }

    /// Sends a query's sources, its SQL and its rows.
    pub fn send_result(&self, name: &str, sql: &str, rows: &Rows) {
        for table in ["flights", "airlines"] {
            if text::find(sql, table).is_some() {
                let source = json!({
                    "projectId": "askgrid",
                    "datasetId": "nycflights13",
                    "tableId": table,
                });
                self.send_progress(&[data_part("query_datasource", source)]);
            }
        }
        self.send_artifact("Generated SQL", &[text_part("generated_sql", sql)]);
        let parts = [
            text_part("result_name", name),
            text_part("result_data", &markdown_table(rows)),
        ];
        self.send_artifact("Data result", &parts);
    }

    pub fn send_chart(&self, spec: Value) {
        self.send_artifact("Chart result", &[data_part("result_vega_config", spec)]);
    }

    fn send_progress(&self, parts: &[Value]) {
        self.send(json!({ "statusUpdate": self.status_update("TASK_STATE_WORKING", parts) }));
    }

    fn send_artifact(&self, name: &str, parts: &[Value]) {
        self.send(json!({ "artifactUpdate": {
            "taskId": self.id,
            "contextId": self.context_id,
            "artifact": { "artifactId": new_id(), "name": name, "parts": parts },
            "lastChunk": true,
        } }));
    }

    fn status_update(&self, state: &str, parts: &[Value]) -> Value {
        let mut status = json!({ "state": state });
        if !parts.is_empty() {
            status["message"] =
                json!({ "messageId": new_id(), "role": "ROLE_AGENT", "content": parts });
        }
        json!({ "taskId": self.id, "contextId": self.context_id, "status": status })
    }

    fn send(&self, event: Value) {
        // A client that has gone needs no more events.
        self.events.send(event).ok();
    }
}

fn new_id() -> String {
    Uuid::new_v4().to_string()
}

fn given_or_new(id: &str) -> String {
    if id.is_empty() { new_id() } else { id.into() }
}

fn text_part(sub_type: &str, text: &str) -> Value {
    json!({ "text": text, "metadata": tag(sub_type) })
}

fn data_part(sub_type: &str, data: Value) -> Value {
    json!({ "data": { "data": data }, "metadata": tag(sub_type) })
}

fn tag(sub_type: &str) -> Value {
    json!({ "gda_message": { "subType": sub_type } })
}

fn markdown_table(Rows { columns, rows }: &Rows) -> String {
    let mut table = markdown_row(columns.iter().cloned());
    table += &markdown_row(columns.iter().map(|_| ":---".into()));
    for row in rows {
        table += &markdown_row(row.iter().map(cell_text));
    }
    table
}

fn markdown_row(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.map(|cell| escape_cell(&cell)).join(" | "))
}

fn escape_cell(cell: &str) -> String {
    cell.replace('\\', "\\\\")
        .replace('|', "\\|")
        .replace('_', "\\_")
        .replace(['\r', '\n'], " ")
}
