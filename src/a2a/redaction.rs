//! Taking our own secrets out of an event, and leaving a mark that says so.

use crate::net::RequestCredentials;

/// How an event begins once it is no longer exactly what the agent sent. Readers of A2A skip the
/// member, since they do not know it.
const MARK: &str = r#"{"askgridRedacted":true,"#;

pub(super) fn redact(event: String, credentials: &RequestCredentials) -> String {
    if !credentials.are_echoed_in(&event) {
        return event;
    }
    let event = credentials.scrub(event);
    match event.trim_start().strip_prefix('{') {
        Some(members) => format!("{MARK}{members}"),
        None => event,
    }
}

/// Whether a secret was taken out of this event.
pub(crate) fn is_redacted(event: &str) -> bool {
    event.starts_with(MARK)
}
