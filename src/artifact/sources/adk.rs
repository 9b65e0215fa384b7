//! The tags and built-in tools of Google's Agent Development Kit.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Pieces;
use super::tools::{self, Tool};
use crate::a2a::{Content, Json, Part};
use crate::artifact::Step;
use crate::artifact::piece::{Form, Outcome, Piece, Sql};
use crate::artifact::prompt::{Answer, Request, Wanted};
use crate::table::read::JsonTable;
use crate::text::json::{self, Members};

const CONFIRMATION: &str = "adk_request_confirmation";
const CHOICE: &str = "get_user_choice";
const CREDENTIAL: &str = "adk_request_credential";

/// How ADK answers, for the model's sake, a call that waits to be approved.
const AWAITS_APPROVAL: &str = "This tool call requires confirmation";
/// How the hint begins that ADK gives when the tool has none of its own. It is meant for programs.
const STOCK_HINT: &str = "Please approve or reject the tool call";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tags {
    adk_thought: bool,
    adk_type: String,
}

fn tags(part: &Part) -> Tags {
    let metadata = part.metadata.as_ref();
    metadata.and_then(Json::read).unwrap_or_default()
}

pub(super) fn is_thought(part: &Part) -> bool {
    tags(part).adk_thought
}

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    let tags = tags(part);
    match &part.content {
        Content::Text(text) if tags.adk_thought => {
            if !text.is_blank() {
                pieces.push(Piece::Aside(Step::from_thought(text)));
            }
            true
        }
        Content::Data(data) => {
            let is_read = Members::parse(data.text())
                .is_some_and(|members| read_data(&tags.adk_type, data, &members, pieces));
            if is_read {
                pieces.fold_data(data);
            }
            is_read
        }
        Content::Text(_) | Content::File(_) => false,
    }
}

fn read_data(kind: &str, data: &Json, members: &Members<'_>, pieces: &mut Pieces<'_>) -> bool {
    let text = |key| members.string(&[key]).unwrap_or_default();
    match kind {
        "executable_code" => tools::read_code(&text("language"), &text("code"), pieces),
        "code_execution_result" => {
            let has_failed = !matches!(&*text("outcome"), "OUTCOME_OK" | "");
            tools::read_code_output(&text("output"), has_failed, pieces);
        }
        "function_call" => return pieces.push_requests(requests(data)),
        "function_response" => {
            let tool = Tool {
                id: &text("id"),
                name: &text("name"),
            };
            let Some(response) = members.get("response").and_then(Members::parse) else {
                return false;
            };
            let error = response.string(&["error"]).unwrap_or_default();
            return error.starts_with(AWAITS_APPROVAL) || read_insights(&tool, &response, pieces);
        }
        _ => return false,
    }
    true
}

/// Reads the response of `ask_data_insights` or `ask_data_agent`, which is another agent's answer.
fn read_insights(tool: &Tool<'_>, response: &Members<'_>, pieces: &mut Pieces<'_>) -> bool {
    const MARKS: [&str; 4] = [
        "Data Retrieved",
        "generatedSql",
        "SQL Generated",
        "textType",
    ];

    let Some(list) = response.get("response") else {
        return false;
    };
    let is_insights = MARKS.iter().any(|mark| list.contains(mark));
    let Some(messages) = json::elements(list).filter(|_| is_insights) else {
        return false;
    };
    let start = pieces.list.len();
    for (index, message) in messages.into_iter().enumerate() {
        read_insight(tool, index, message, pieces);
    }
    let found = pieces.list.split_off(start);
    tool.push_response(list, Outcome::Pieces(found), pieces);
    true
}

fn read_insight(tool: &Tool<'_>, index: usize, message: &str, pieces: &mut Pieces<'_>) {
    let Some(members) = Members::parse(message) else {
        return;
    };
    let data = members.get("data").and_then(Members::parse);
    let generated = data
        .as_ref()
        .and_then(|data| data.string(&["generatedSql"]));
    if let Some(sql) = generated.or_else(|| members.string(&["SQL Generated"])) {
        pieces.push(Piece::Sql(Sql::of_tool(sql.into())));
    } else if let Some(read) = members.get("Data Retrieved").and_then(JsonTable::read) {
        pieces.push(Piece::ToolName(tool.name.to_owned()));
        pieces.push_table(read.into_table(), Form::Tool, index);
    } else {
        // The outer agent words the answer itself, so what the inner one says is a step.
        let words = words_of(&members).unwrap_or_else(|| json::compact(message).into_owned());
        pieces.push(Piece::Aside(Step::from_text(&words.as_str().into())));
    }
}

fn words_of(message: &Members<'_>) -> Option<String> {
    if let Some(answer) = message.string(&["Answer"]) {
        return Some(answer.into_owned());
    }
    let text = Members::parse(message.get("text")?)?;
    let parts: Vec<String> = serde_json::from_str(text.get("parts")?).ok()?;
    Some(parts.join("\n\n"))
}

/// What a call of one of ADK's own tools asks of the user.
pub(super) fn requests(data: &Json) -> Vec<Request> {
    Vec::from_iter(request(data))
}

fn request(data: &Json) -> Option<Request> {
    let call = Members::parse(data.text())?;
    let id = call.string(&["id"])?.into_owned();
    let arguments = call.get("args")?;
    let value = || serde_json::from_str::<Value>(arguments).ok();
    match &*call.string(&["name"])? {
        CONFIRMATION => {
            let original = Members::parse(Members::parse(arguments)?.get("originalFunctionCall")?)?;
            let tool = Tool {
                id: "",
                name: &original.string(&["name"])?,
            };
            let mut quotation = tool.describe(original.get("args").unwrap_or("{}"));
            if let Some(hint) = value()?["toolConfirmation"]["hint"].as_str()
                && !hint.starts_with(STOCK_HINT)
            {
                quotation += &format!("\n\n{hint}");
            }
            Some(Request {
                id,
                quotation,
                wanted: Wanted::Approval,
                reply: |id, answer| {
                    reply(id, CONFIRMATION, &json!({ "confirmed": answer.approves }))
                },
            })
        }
        CHOICE => {
            let options = json::elements(Members::parse(arguments)?.get("options")?)?;
            Some(Request {
                id,
                quotation: String::new(),
                wanted: Wanted::one_of(options.into_iter().map(tools::readable).collect()),
                reply: |id, Answer { text, .. }| reply(id, CHOICE, &json!({ "result": text })),
            })
        }
        CREDENTIAL => {
            let value = value()?;
            let address = &value["authConfig"]["exchangedAuthCredential"]["oauth2"]["authUri"];
            Some(Request {
                id,
                quotation: address.as_str()?.to_owned(),
                wanted: Wanted::SignIn,
                reply: Request::reply_in_words,
            })
        }
        _ => None,
    }
}

/// ADK takes this although its card lists only text.
fn reply(id: &str, name: &str, response: &Value) -> Part {
    let data = json!({ "id": id, "name": name, "response": response });
    Part {
        metadata: Some(json!({ "adk_type": "function_response" }).into()),
        ..Content::Data(data.into()).into()
    }
}
