//! What the demo says in answer to one question, in the order in which Google's agents say it.

use std::sync::atomic::{AtomicBool, Ordering};

use itertools::{Itertools, MinMaxResult};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::flights::{self, MAX_ROWS, Rows, cell_text};
use super::language::{self, HELP, NotUnderstood};
use super::question::{Question, Subject};
use super::task::{Outcome, Task};
use super::{EXAMPLES, chart, sql};
use crate::a2a::{Content, Message, Request, TOKEN_EXTENSION};
use crate::text;

const MAX_SUGGESTIONS: usize = 3;

/// As a language model may, the demo defines a late flight anew each time that it is asked, so that
/// asking again has something to find.
static IS_LATE_BY_DEPARTURE: AtomicBool = AtomicBool::new(false);

/// Words that begin a statement, though they could begin a question too. Statements that write are
/// among them, so that the user is told why they cannot run.
const STATEMENT_KEYWORDS: [&str; 9] = [
    "with", "insert", "update", "delete", "drop", "create", "alter", "attach", "pragma",
];

pub fn answer(request: &Request, events: UnboundedSender<Value>) {
    // The token is the last question that was understood, which a follow-up changes.
    let token = request
        .metadata
        .get(TOKEN_EXTENSION)
        .and_then(Value::as_str);
    let mut token = token.unwrap_or_default().to_owned();
    let text = text_of(&request.message);

    let task = Task::start(&request.message, events);
    let reading = language::read(&text, &token);
    let outcome = match reading {
        _ if is_sql(&text, reading.is_ok()) => answer_sql(&task, text.trim()),
        Ok(mut question) => {
            if question.subject == Some(Subject::Late) {
                question.is_late_by_departure = IS_LATE_BY_DEPARTURE.fetch_not(Ordering::Relaxed);
            }
            token = question.to_string();
            answer_question(&task, &question)
        }
        Err(reason) => Ok(offer_help(&task, &reason)),
    };
    let outcome =
        outcome.unwrap_or_else(|error| Outcome::Failed(format!("The query failed: {error}.")));
    task.finish(outcome, &token);
}

fn text_of(message: &Message) -> String {
    let mut texts = message.parts.iter().filter_map(|part| match &part.content {
        Content::Text(text) => Some(text),
        _ => None,
    });
    texts.join(" ")
}

fn is_sql(text: &str, reads_as_question: bool) -> bool {
    let text = text.trim_start();
    if text.starts_with("--") || text.starts_with("/*") {
        return true;
    }
    let first_word = text
        .split(|c: char| !c.is_alphabetic())
        .find(|word| !word.is_empty());
    let first_word = first_word.unwrap_or_default().to_ascii_lowercase();
    first_word == "select"
        || (!reads_as_question && STATEMENT_KEYWORDS.contains(&first_word.as_str()))
}

fn answer_sql(task: &Task, sql: &str) -> anyhow::Result<Outcome> {
    let rows = run_query(task, sql)?;
    let count = text::count(rows.rows.len(), "row");
    if rows.rows.len() == MAX_ROWS {
        task.say(&format!("The query returned its first {count}."));
    } else {
        task.say(&format!("The query returned {count}."));
    }
    task.send_result("query_result", sql, &rows);
    Ok(Outcome::Completed)
}

fn offer_help(task: &Task, reason: &NotUnderstood) -> Outcome {
    task.say(&format!(
        "{reason} I am no language model, but this is what I can do.\n\n{HELP}"
    ));
    task.suggest(&EXAMPLES[..MAX_SUGGESTIONS]);
    Outcome::Completed
}

fn answer_question(task: &Task, question: &Question) -> anyhow::Result<Outcome> {
    if question.subject == Some(Subject::Delay) {
        task.suggest(&["Arrival delay", "Departure delay"]);
        return Ok(Outcome::InputRequired(
            "Do you mean the **departure** delay or the **arrival** delay?",
        ));
    }

    task.think(
        "Reading the question",
        &format!("I take it as: {question}."),
    );
    let sql = sql::select(question);
    let rows = run_query(task, &sql)?;
    let name = result_name(question);
    task.say(&format!("Here is the **{question}**, {}.", unit(question)));
    task.send_result(&name, &sql, &rows);
    if let Some(spec) = chart::spec(question, &name, &rows) {
        task.send_chart(spec);
    }
    task.say(&summary(question, &rows));
    task.suggest(&follow_ups(question));
    Ok(Outcome::Completed)
}

fn run_query(task: &Task, sql: &str) -> anyhow::Result<Rows> {
    task.think("Running a query", sql);
    flights::query(sql, task.abandonment_check())
}

/// `avg_arr_delay_by_month_by_origin`.
fn result_name(question: &Question) -> String {
    let mut name = question.measure().column;
    for grouping in &question.groupings {
        name += "_by_";
        name += grouping.word;
    }
    name
}

fn unit(question: &Question) -> &'static str {
    match question.subject {
        Some(Subject::Arrival | Subject::Departure) => "in minutes",
        Some(Subject::Distance) => "in miles",
        Some(Subject::Share) => "in percent",
        _ => "in the one-in-ten sample",
    }
}

/// A row of a result: the values that it is grouped by, and then its measure.
#[derive(Clone, Copy)]
struct Finding<'a> {
    keys: &'a [Value],
    measure: &'a Value,
    number: f64,
}

impl<'a> Finding<'a> {
    fn read(row: &'a [Value]) -> Option<Self> {
        let (measure, keys) = row.split_last()?;
        Some(Self {
            keys,
            measure,
            number: measure.as_f64()?,
        })
    }

    fn label(self) -> String {
        self.keys.iter().map(cell_text).join(", ")
    }

    fn amount(self) -> String {
        text::group_digits(&cell_text(self.measure))
    }
}

fn summary(question: &Question, rows: &Rows) -> String {
    let findings = rows.rows.iter().filter_map(|row| Finding::read(row));
    match findings.minmax_by(|a, b| a.number.total_cmp(&b.number)) {
        MinMaxResult::NoElements => "No flight in the sample matches.".into(),
        MinMaxResult::OneElement(only) => format!("It is **{}**.", only.amount()),
        MinMaxResult::MinMax(lowest, highest) => {
            let scope = if question.top.is_some() {
                "Of these, "
            } else {
                ""
            };
            format!(
                "{scope}**{}** is highest at {}, and **{}** lowest at {}.",
                highest.label(),
                highest.amount(),
                lowest.label(),
                lowest.amount()
            )
        }
    }
}

fn follow_ups(question: &Question) -> Vec<&'static str> {
    let mut follow_ups = Vec::new();
    if !question.is_grouped_by("month") {
        follow_ups.push("By month");
    }
    if !question.is_grouped_by("carrier") {
        follow_ups.push("By carrier");
    }
    if !question.is_grouped_by("origin") && question.origins.is_empty() {
        follow_ups.push("Only from LGA");
    }
    if !question.is_grouped_by("hour") {
        follow_ups.push("By hour");
    }
    follow_ups.truncate(MAX_SUGGESTIONS);
    follow_ups
}
