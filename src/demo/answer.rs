//! The events that answer one question, in the order and with the tags that Google uses.

use itertools::Itertools;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use uuid::Uuid;

use super::flights::{self, MOST_ROWS, Rows};
use super::language::{self, HELP};
use super::question::{Question, Subject};
use crate::a2a::{Content, Request, TOKEN_EXTENSION};
use crate::text;

struct Task {
    id: String,
    context_id: String,
    events: UnboundedSender<Value>,
    /// The question that a follow-up would change.
    token: String,
}

fn tagged(sub_type: &str, mut part: Value) -> Value {
    part["metadata"] = json!({ "gda_message": { "subType": sub_type } });
    part
}

fn words(sub_type: &str, text: &str) -> Value {
    tagged(sub_type, json!({ "text": text }))
}

fn data(sub_type: &str, data: Value) -> Value {
    tagged(sub_type, json!({ "data": { "data": data } }))
}

pub fn answer(request: &Request, events: UnboundedSender<Value>) {
    let or_new = |id: &String| {
        if id.is_empty() {
            Uuid::new_v4().to_string()
        } else {
            id.clone()
        }
    };
    let token = request
        .metadata
        .get(TOKEN_EXTENSION)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned();
    let mut task = Task {
        id: or_new(&request.message.task_id),
        context_id: or_new(&request.message.context_id),
        events,
        token,
    };
    let status = json!({ "state": "TASK_STATE_WORKING" });
    task.send(json!({ "task": { "id": task.id, "contextId": task.context_id, "status": status } }));
    let texts = request.message.parts.iter().filter_map(|part| {
        if let Content::Text(text) = &part.content {
            Some(text)
        } else {
            None
        }
    });
    match task.work(&texts.format(" ").to_string()) {
        Ok(None) => task.status("COMPLETED", &[]),
        Ok(Some(doubt)) => task.status("INPUT_REQUIRED", &[json!({ "text": doubt })]),
        Err(error) => task.status(
            "FAILED",
            &[json!({ "text": format!("The query failed: {error}.") })],
        ),
    }
}

impl Task {
    fn send(&self, event: Value) {
        // A client that has gone needs no more events.
        let _ = self.events.send(event);
    }

    fn status(&self, state: &str, parts: &[Value]) {
        let status = json!({ "state": format!("TASK_STATE_{state}") });
        let mut update =
            json!({ "taskId": self.id, "contextId": self.context_id, "status": status });
        if !parts.is_empty() {
            update["status"]["message"] = json!({ "messageId": Uuid::new_v4().to_string(), "role": "ROLE_AGENT", "content": parts });
        }
        if state != "WORKING" {
            (update["final"], update["metadata"]) =
                (true.into(), json!({ TOKEN_EXTENSION: self.token }));
        }
        self.send(json!({ "statusUpdate": update }));
    }

    fn think(&self, title: &str, body: &str) {
        self.status(
            "WORKING",
            &[words("thought", title), words("thought", body)],
        );
    }

    fn artifact(&self, name: &str, parts: &[Value]) {
        let artifact =
            json!({ "artifactId": Uuid::new_v4().to_string(), "name": name, "parts": parts });
        let update = json!({ "taskId": self.id, "contextId": self.context_id, "artifact": artifact, "lastChunk": true });
        self.send(json!({ "artifactUpdate": update }));
    }

    fn say(&self, text: &str) {
        self.artifact("Final response", &[words("final_response", text)]);
    }

    fn suggest(&self, questions: &[&str]) {
        let questions = json!({ "recommendedQuestionsResponse": { "questions": questions } });
        self.status("WORKING", &[data("followup_questions", questions)]);
    }

    /// Answers, or returns what has to be asked back.
    fn work(&mut self, text: &str) -> anyhow::Result<Option<&'static str>> {
        let reading = language::read(text, &self.token);
        if is_sql(text, reading.is_ok()) {
            let rows = self.run(text.trim())?;
            let extent = if rows.rows.len() == MOST_ROWS {
                "its first "
            } else {
                ""
            };
            self.say(&format!(
                "The query returned {extent}{}.",
                text::count(rows.rows.len(), "row")
            ));
            self.publish("query_result", text.trim(), &rows);
            return Ok(None);
        }
        let question = match reading {
            Ok(question) => question,
            Err(reason) => {
                self.say(&format!(
                    "{reason} I am no language model, but this is what I can do.\n\n{HELP}"
                ));
                self.suggest(&super::EXAMPLES[..3]);
                return Ok(None);
            }
        };
        self.token = question.to_string();
        if question.subject == Some(Subject::Delay) {
            self.suggest(&["Arrival delay", "Departure delay"]);
            return Ok(Some(
                "Do you mean the **departure** delay or the **arrival** delay?",
            ));
        }
        self.think(
            "Reading the question",
            &format!("I take it as: {question}."),
        );
        let sql = question.sql();
        let rows = self.run(&sql)?;
        let (_, measure, _) = question.measure();
        let name = [measure]
            .into_iter()
            .chain(question.groups.iter().map(|group| group.word.to_owned()))
            .join("_by_");
        let unit = match question.subject {
            Some(Subject::Arrival | Subject::Departure) => ", in minutes",
            Some(Subject::Distance) => ", in miles",
            Some(Subject::Share) => ", in percent",
            _ => ", in the one-in-ten sample",
        };
        self.say(&format!("Here is the **{question}**{unit}."));
        self.publish(&name, &sql, &rows);
        if let Some(spec) = chart(&question, &name, &rows) {
            self.artifact("Chart result", &[data("result_vega_config", spec)]);
        }
        self.say(&insight(&question, &rows));
        self.suggest(&follow_ups(&question));
        Ok(None)
    }

    fn run(&self, sql: &str) -> anyhow::Result<Rows> {
        self.think("Running a query", sql);
        let events = self.events.clone();
        flights::query(sql, move || events.is_closed())
    }

    fn publish(&self, name: &str, sql: &str, Rows { columns, rows }: &Rows) {
        for table in ["flights", "airlines"]
            .into_iter()
            .filter(|table| text::find(sql, table).is_some())
        {
            let source =
                json!({ "projectId": "askgrid", "datasetId": "nycflights13", "tableId": table });
            self.status("WORKING", &[data("query_datasource", source)]);
        }
        self.artifact("Generated SQL", &[words("generated_sql", sql)]);
        let escape = |cell: String| {
            cell.replace('\\', "\\\\")
                .replace('|', "\\|")
                .replace('_', "\\_")
                .replace(['\r', '\n'], " ")
        };
        let line =
            |cells: Vec<String>| format!("| {} |\n", cells.into_iter().map(escape).join(" | "));
        let body = rows.iter().map(|row| line(row.iter().map(spell).collect()));
        let table: String = [
            line(columns.clone()),
            line(vec![":---".into(); columns.len()]),
        ]
        .into_iter()
        .chain(body)
        .collect();
        self.artifact(
            "Data result",
            &[words("result_name", name), words("result_data", &table)],
        );
    }
}

/// A statement that writes counts too, so that the user is told why it cannot run.
fn is_sql(text: &str, reads_as_question: bool) -> bool {
    let first = text
        .split(|c: char| !c.is_alphabetic())
        .find(|word| !word.is_empty())
        .unwrap_or_default();
    let opens_with = |keywords: &str| {
        keywords
            .split(' ')
            .any(|keyword| keyword.eq_ignore_ascii_case(first))
    };
    let is_comment = ["--", "/*"]
        .iter()
        .any(|opening| text.trim_start().starts_with(opening));
    is_comment
        || opens_with("select")
        || (!reads_as_question
            && opens_with("with insert update delete drop create alter attach pragma"))
}

fn spell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn chart(question: &Question, name: &str, Rows { columns, rows }: &Rows) -> Option<Value> {
    let measure = json!({ "field": columns.last()?, "type": "quantitative" });
    let is_time = |column: &str| matches!(column, "month" | "date") && !question.is_ranked();
    let axis = |column: &str| match column {
        "hour" if !question.is_ranked() => json!({ "field": column, "type": "ordinal" }),
        _ if is_time(column) => json!({ "field": column, "type": "temporal" }),
        _ => json!({ "field": column, "type": "nominal", "sort": null }),
    };
    let groups: Vec<_> = question.groups.iter().map(|group| group.column).collect();
    let distinct = |at: usize| rows.iter().map(|row| spell(&row[at])).unique().count();
    let is_whole = question.subject == Some(Subject::Share) && question.top.is_none();
    let (mark, encoding) = match groups[..] {
        _ if rows.len() < 2 => return None,
        [one] if is_whole => ("arc", json!({ "theta": measure, "color": axis(one) })),
        [one] if is_time(one) => ("line", json!({ "x": axis(one), "y": measure })),
        [one] if !question.is_ranked() => ("bar", json!({ "x": axis(one), "y": measure })),
        [one] => ("bar", json!({ "y": axis(one), "x": measure })),
        [first, second] if distinct(0).min(distinct(1)) > 4 => (
            "rect",
            json!({ "y": axis(first), "x": axis(second), "color": measure }),
        ),
        [first, second] => {
            let (base, split) = if distinct(0) >= distinct(1) {
                (first, second)
            } else {
                (second, first)
            };
            match (
                is_time(base),
                question.subject.is_none_or(Subject::is_count),
            ) {
                (true, _) => (
                    "line",
                    json!({ "x": axis(base), "y": measure, "color": axis(split) }),
                ),
                (_, true) => (
                    "bar",
                    json!({ "y": axis(base), "x": measure, "color": axis(split) }),
                ),
                _ => (
                    "bar",
                    json!({ "y": axis(base), "x": measure, "color": axis(split), "yOffset": axis(split) }),
                ),
            }
        }
        _ => return None,
    };
    let values: Vec<Value> = rows
        .iter()
        .map(|row| columns.iter().cloned().zip(row.iter().cloned()).collect())
        .collect();
    let title = question.to_string();
    let title = title[..1].to_uppercase() + &title[1..];
    Some(json!({
        "title": title,
        "mark": mark,
        "encoding": encoding,
        "usermeta": { "data_result_name": name },
        "data": { "values": values },
    }))
}

fn insight(question: &Question, Rows { rows, .. }: &Rows) -> String {
    let measured = rows
        .iter()
        .filter_map(|row| row.split_last())
        .filter_map(|(value, keys)| Some((value.as_f64()?, value, keys)));
    let amount = |value: &Value| text::group_digits(&spell(value));
    let label = |keys: &[Value]| keys.iter().map(spell).join(", ");
    match measured.minmax_by(|a, b| a.0.total_cmp(&b.0)) {
        itertools::MinMaxResult::NoElements => "No flight in the sample matches.".into(),
        itertools::MinMaxResult::OneElement((_, value, _)) => {
            format!("It is **{}**.", amount(value))
        }
        itertools::MinMaxResult::MinMax(low, high) => {
            let among = if question.top.is_some() {
                "Of these, "
            } else {
                ""
            };
            let (high, low) = (
                (label(high.2), amount(high.1)),
                (label(low.2), amount(low.1)),
            );
            format!(
                "{among}**{}** is highest at {}, and **{}** lowest at {}.",
                high.0, high.1, low.0, low.1
            )
        }
    }
}

fn follow_ups(question: &Question) -> Vec<&'static str> {
    let lacks = |word| !question.groups.iter().any(|group| group.word == word);
    let candidates = [
        ("By month", lacks("month")),
        ("By carrier", lacks("carrier")),
        (
            "Only from LGA",
            question.origins.is_empty() && lacks("origin"),
        ),
        ("By hour", lacks("hour")),
    ];
    candidates
        .into_iter()
        .filter_map(|(text, fits)| fits.then_some(text))
        .take(3)
        .collect()
}
