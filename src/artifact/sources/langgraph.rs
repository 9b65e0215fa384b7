//! The interrupts of LangGraph's Agent Server. Its tool results are read by their shape.

use serde_json::json;

use super::Pieces;
use super::tools::Tool;
use crate::a2a::{Content, Json, Part};
use crate::artifact::prompt::{Answer, Request, Wanted};
use crate::conversation::Origin;
use crate::text::json::{self, Members};

const ARTIFACT_NAME: &str = "Interrupt";

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    let origin = &pieces.entry.output.origin;
    let is_interrupt = matches!(origin, Origin::Artifact { name, .. } if name == ARTIFACT_NAME);
    let Content::Data(data) = &part.content else {
        return false;
    };
    let is_read = is_interrupt && pieces.push_requests(requests(data));
    if is_read {
        pieces.fold_data(data);
    }
    is_read
}

pub(super) fn requests(data: &Json) -> Vec<Request> {
    Vec::from_iter(request(data))
}

fn request(data: &Json) -> Option<Request> {
    let interrupt = Members::parse(data.text())?;
    let id = interrupt.string(&["id"])?;
    let value = interrupt.get("value")?;
    review(value).or_else(|| Some(Request::from_value(&id, value, Request::reply_in_words)))
}

/// The request of LangChain's middleware for a human in the loop, which wants a decision for each
/// of its calls. In place of an id, the request carries their number.
fn review(value: &str) -> Option<Request> {
    let calls = json::elements(Members::parse(value)?.get("action_requests")?)?;
    let mut described = Vec::new();
    for call in &calls {
        let call = Members::parse(call)?;
        let tool = Tool {
            id: "",
            name: &call.string(&["name"])?,
        };
        described.push(tool.describe(call.get_any(&["args", "arguments"])?));
    }
    Some(Request {
        id: calls.len().to_string(),
        quotation: described.join("\n\n"),
        wanted: Wanted::Approval,
        reply: decisions,
    })
}

fn decisions(count: &str, answer: &Answer) -> Part {
    let decision = if answer.approves { "approve" } else { "reject" };
    let decisions = vec![json!({ "type": decision }); count.parse().unwrap_or(1)];
    Content::Data(json!({ "resume": { "decisions": decisions } }).into()).into()
}
