//! The interrupts with which a Strands agent asks for an approval.

use serde_json::json;

use super::Pieces;
use crate::a2a::{Content, Json, Part};
use crate::artifact::prompt::{Answer, Request};
use crate::text::json::{self, Members};

/// How the text begins that says the same as the interrupts beside it.
const STOCK_TEXT: &str = "Agent requires input:";

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    match &part.content {
        Content::Data(data) => {
            let is_read = pieces.push_requests(requests(data));
            if is_read {
                pieces.fold_data(data);
            }
            is_read
        }
        Content::Text(text) if text.head().starts_with(STOCK_TEXT) => {
            let mut parts = pieces.entry.output.parts.iter();
            parts.any(
                |part| matches!(&part.content, Content::Data(data) if !requests(data).is_empty()),
            )
        }
        Content::Text(_) | Content::File(_) => false,
    }
}

pub(super) fn requests(data: &Json) -> Vec<Request> {
    let listed =
        Members::parse(data.text()).and_then(|data| json::elements(data.get("interrupts")?));
    let interrupts = listed.unwrap_or_default().into_iter();
    interrupts.filter_map(request).collect()
}

fn request(interrupt: &str) -> Option<Request> {
    let interrupt = Members::parse(interrupt)?;
    let id = interrupt.string(&["interruptId"])?;
    let reason = interrupt.get("reason").filter(|reason| *reason != "null");
    Some(Request::from_value(
        &id,
        reason.or(interrupt.get("name"))?,
        reply,
    ))
}

fn reply(id: &str, answer: &Answer) -> Part {
    let data = json!({ "interruptResponse": { "interruptId": id, "response": answer.text } });
    Content::Data(data.into()).into()
}
