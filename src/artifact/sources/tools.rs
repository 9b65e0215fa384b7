//! Calls of tools and their responses, known by their shape whichever framework sent them.

use std::sync::Arc;

use super::Pieces;
use crate::a2a::{Content, Part};
use crate::artifact::Step;
use crate::artifact::piece::{Call, Form, Outcome, Piece, Response};
use crate::table::read::{JsonTable, content_block};
use crate::table::{Table, markdown};
use crate::text::json::{self, Members};
use crate::text::{self, Rope};

/// Members that hold a call or a response, or a list of them.
const CONTAINER_KEYS: [&str; 12] = [
    "tool_call",
    "tool_calls",
    "toolCalls",
    "toolUse",
    "function_call",
    "functionCall",
    "tool_result",
    "tool_results",
    "toolResult",
    "toolResults",
    "function_response",
    "functionResponse",
];
/// Members that only a tool's call or response has.
const CALL_ID_KEYS: [&str; 5] = [
    "toolCallId",
    "tool_call_id",
    "call_id",
    "toolUseId",
    "tool_use_id",
];
const TOOL_KEYS: [&str; 3] = ["tool_name", "toolName", "tool"];

const ARGUMENT_KEYS: [&str; 5] = ["args", "arguments", "tool_args", "input", "parameters"];
const RESPONSE_KEYS: [&str; 4] = ["response", "result", "output", "content"];
const ERROR_KEYS: [&str; 4] = ["error_details", "error_message", "errorMessage", "error"];

const MAX_TITLE_WIDTH: usize = 100;
/// A step shows this many bytes of what a tool was given or gave back.
const MAX_SHOWN: usize = 3000;

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    match &part.content {
        Content::Data(data) => {
            let is_read = read_json(data.text(), pieces.is_progress(), pieces);
            if is_read {
                pieces.fold_data(data);
            }
            is_read
        }
        Content::Text(text) if pieces.is_progress() && text.head().starts_with('{') => {
            read_json(&text.to_string(), true, pieces)
        }
        Content::Text(_) | Content::File(_) => false,
    }
}

/// Reads a call, a response or a list of either, and says whether `json` was that and no more.
/// Where one `is_expected`, a name beside arguments is enough.
pub(super) fn read_json(json: &str, is_expected: bool, pieces: &mut Pieces<'_>) -> bool {
    let Some(members) = Members::parse(json) else {
        return false;
    };
    let Some(contained) = members.get_any(&CONTAINER_KEYS) else {
        return read_object(&members, is_expected, pieces);
    };
    let items = json::elements(contained).unwrap_or_else(|| vec![contained]);
    let mut is_whole = !items.is_empty() && members.iter().count() == 1;
    for item in items {
        is_whole &= Members::parse(item).is_some_and(|item| read_object(&item, true, pieces));
    }
    is_whole
}

fn read_object(members: &Members<'_>, is_expected: bool, pieces: &mut Pieces<'_>) -> bool {
    // OpenAI puts a call's name and arguments one level down.
    let function = members.get("function").and_then(Members::parse);
    let named = function.as_ref().unwrap_or(members);
    let name = named.string(&TOOL_KEYS).or_else(|| named.string(&["name"]));
    let id = members
        .string(&CALL_ID_KEYS)
        .or_else(|| members.string(&["id"]));

    let is_marked = members.get_any(&CALL_ID_KEYS).is_some()
        || members.get_any(&TOOL_KEYS).is_some()
        || (name.is_some()
            && id.is_some()
            && named.get_any(&["args", "arguments", "response"]).is_some());
    let is_tool = is_marked || (is_expected && name.is_some());
    if !is_tool {
        return false;
    }
    let tool = Tool {
        id: &id.unwrap_or_default(),
        name: &name.unwrap_or_default(),
    };
    let arguments = named.get_any(&ARGUMENT_KEYS);
    let response = members.get_any(&RESPONSE_KEYS);
    if let Some(arguments) = arguments {
        tool.read_call(arguments, pieces);
    }
    match response {
        Some(response) => tool.read_response(response, says_error(members), pieces),
        None => arguments.is_some(),
    }
}

/// One use of a tool.
pub(super) struct Tool<'a> {
    pub id: &'a str,
    pub name: &'a str,
}

impl Tool<'_> {
    fn title(&self, verb: &str, detail: &str) -> String {
        let name = if self.name.is_empty() {
            "A tool"
        } else {
            self.name
        };
        let words: Vec<&str> = detail.split_whitespace().take(MAX_TITLE_WIDTH).collect();
        let title = format!("{name}{verb}: {}", words.join(" "));
        text::clip(title.trim_end_matches([':', ' ']), MAX_TITLE_WIDTH)
    }

    fn step(&self, verb: &str, json: &str) -> Arc<Step> {
        let (language, shown) = match json::string(content_block(json).unwrap_or(json)) {
            Some(text) => ("", text),
            None => ("json", json::compact(json)),
        };
        self.step_showing(verb, language, &shown, &shown)
    }

    /// The step has a body only if its title cannot hold all of `detail`.
    fn step_showing(&self, verb: &str, language: &str, gist: &str, detail: &str) -> Arc<Step> {
        let title = self.title(verb, gist);
        let mut body = Rope::default();
        let is_all_in_title = title.ends_with(gist) && detail.lines().count() <= 1;
        if !is_all_in_title {
            let shown = &detail[..detail.floor_char_boundary(MAX_SHOWN)];
            let more = if shown.len() < detail.len() {
                "…"
            } else {
                ""
            };
            body.push(&text::fence(language, &format!("{shown}{more}")));
        }
        Arc::new(Step { title, body })
    }

    pub fn read_call(&self, arguments: &str, pieces: &mut Pieces<'_>) {
        let arguments = json::unwrapped(arguments);
        let sql = sql_in(&arguments);
        let step = match &sql {
            Some(sql) => self.step_showing("", "", sql, &describe_members(&arguments)),
            None => self.step("", &arguments),
        };
        if pieces.is_waiting() {
            let words = "The agent waits for your reply to this call:";
            pieces.push_quotation(words, &self.describe(&arguments));
        }
        pieces.push(Piece::Call(Arc::new(Call {
            id: self.id.to_owned(),
            name: self.name.to_owned(),
            fingerprint: json::fingerprint(&arguments),
            sql: sql.map(Arc::from),
            step,
        })));
    }

    /// The call in full, as it is shown to someone who must approve it.
    pub fn describe(&self, arguments: &str) -> String {
        format!("{}\n{}", self.name, describe_members(arguments))
    }

    /// Says whether nothing of the response needs showing as data.
    pub fn read_response(&self, response: &str, is_error: bool, pieces: &mut Pieces<'_>) -> bool {
        let response = json::unwrapped(response);
        let members = Members::parse(&response);
        let is_error = is_error || members.as_ref().is_some_and(says_error);
        let rows = if is_error { None } else { rows_in(&response) };
        let error = members.as_ref().and_then(error_in);
        let mut is_whole = true;
        let outcome = match (rows, error) {
            (Some(read), error) if error.is_none() || !read.table.is_empty() => {
                is_whole = !read.has_more;
                Outcome::Rows {
                    sql: read.sql.as_deref().map(Arc::from),
                    is_bare: read.is_bare,
                    table: pieces.keyed(read.into_table(), self.offset()),
                    otherwise: self.step(" answered", &response),
                }
            }
            (_, Some(error)) => Outcome::Step(self.step(" failed", error)),
            _ if is_error => Outcome::Step(self.step(" failed", &response)),
            _ => {
                is_whole = members.is_none_or(|members| members.get("rows").is_none());
                Outcome::Step(self.step(" answered", &response))
            }
        };
        self.push_response(&response, outcome, pieces);
        is_whole
    }

    pub fn push_response(&self, response: &str, outcome: Outcome, pieces: &mut Pieces<'_>) {
        pieces.push(Piece::Response(Arc::new(Response {
            id: self.id.to_owned(),
            name: self.name.to_owned(),
            fingerprint: json::fingerprint(response),
            outcome,
        })));
    }

    /// Tells its table from those of the other tools in the same part.
    fn offset(&self) -> usize {
        let mut crc = flate2::Crc::new();
        crc.update(self.id.as_bytes());
        crc.sum() as usize
    }
}

/// A line for each member of an object, with a string as the text that it is.
pub(crate) fn describe_members(json: &str) -> String {
    let Some(members) = Members::parse(json) else {
        return readable(json);
    };
    let lines: Vec<String> = members
        .iter()
        .map(|(name, value)| format!("{name}: {}", readable(value)))
        .collect();
    lines.join("\n")
}

/// A string as its text, and any other value as compact JSON.
pub(crate) fn readable(json: &str) -> String {
    json::string(json)
        .unwrap_or_else(|| json::compact(json))
        .into_owned()
}

/// The argument that is named as SQL, or else the first that reads as SQL.
fn sql_in(arguments: &str) -> Option<String> {
    let Some(members) = Members::parse(arguments) else {
        let text = json::string(arguments)?;
        return text::sql::is_statement(&text).then(|| text.into_owned());
    };
    let named = members.string(&["sql", "sql_query", "statement"]);
    let sql = named.or_else(|| {
        let mut texts = members.iter().filter_map(|(_, value)| json::string(value));
        texts.find(|text| is_sql(text))
    })?;
    Some(sql.into_owned())
}

/// A question in words can begin with "select" too, as "Select the best region" does.
fn is_sql(text: &str) -> bool {
    text::sql::is_statement(text) && (text::mentions(text, "from") || !text.starts_with("Select "))
}

/// Rows in JSON, or a text that is all one Markdown table.
fn rows_in(response: &str) -> Option<JsonTable> {
    JsonTable::find(response).or_else(|| {
        let wrapped = Members::parse(response).filter(|members| members.iter().count() == 1);
        let text = match &wrapped {
            Some(members) => members.string(&RESPONSE_KEYS)?,
            None => json::string(response)?,
        };
        let text = Rope::from(text.trim());
        let range = markdown::locate(&text).into_iter().next()?;
        let is_all = range.start == 0 && range.end >= text.byte_len();
        is_all.then(|| JsonTable::bare(Table::from_markdown(&text, range)))
    })
}

fn says_error(members: &Members<'_>) -> bool {
    let status = members.string(&["status"]).unwrap_or_default();
    matches!(
        status.to_lowercase().as_str(),
        "error" | "failed" | "failure"
    ) || members.get_any(&["isError", "is_error"]) == Some("true")
}

fn error_in<'a>(members: &Members<'a>) -> Option<&'a str> {
    let mut errors = ERROR_KEYS.iter().filter_map(|key| members.get(key));
    errors.find(|error| !matches!(*error, "null" | "false" | "\"\"" | "{}" | "[]"))
}

/// Code that the agent ran, as a step.
pub(super) fn read_code(language: &str, code: &str, pieces: &mut Pieces<'_>) {
    let language = text::identifier(language);
    pieces.push(Piece::Aside(Arc::new(Step {
        title: format!("Ran {language} code").replace("  ", " "),
        body: text::fence(&language, code).as_str().into(),
    })));
}

/// What code printed, as a step. A table in it is a result as well.
pub(super) fn read_code_output(output: &str, has_failed: bool, pieces: &mut Pieces<'_>) {
    let title = if has_failed {
        "The code failed"
    } else {
        "The code's output"
    };
    pieces.push(Piece::Aside(Arc::new(Step {
        title: title.to_owned(),
        body: text::fence("", output.trim()).as_str().into(),
    })));
    if has_failed {
        return;
    }
    let text = Rope::from(output);
    for range in markdown::locate(&text) {
        let offset = range.start;
        pieces.push_table(Table::from_markdown(&text, range), Form::Tool, offset);
    }
}
