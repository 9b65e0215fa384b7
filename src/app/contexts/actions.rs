//! The actions on a context as a whole.

use crate::app::action::ContextsAction;
use crate::app::effect::{Change, Subject};
use crate::app::open_context::Context;
use crate::app::outbox::{Outbox, Outcome};
use crate::app::overlays::confirm::Decision;
use crate::app::overlays::prompt::Purpose;
use crate::store::ContextInfo;
use crate::text;

/// `subject` is the saved context under the list's cursor, or else the current one if it is saved.
pub fn is_available(action: ContextsAction, subject: Option<&ContextInfo>) -> bool {
    match action {
        ContextsAction::New | ContextsAction::Export => true,
        ContextsAction::Rename | ContextsAction::Pin | ContextsAction::Delete => subject.is_some(),
    }
}

pub fn act(
    action: ContextsAction,
    current: &Context,
    subject: Option<ContextInfo>,
    out: &mut Outbox,
) {
    match (action, subject) {
        (ContextsAction::New, _) => out.outcome(Outcome::StartContext(current.info.agent.clone())),
        (ContextsAction::Export, _) => ask_where_to_export(current, out),
        (_, None) => out.note("A context is kept from its first question on."),
        (ContextsAction::Rename, Some(info)) => {
            out.prompt(Purpose::Rename(info.context_id()), &info.title);
        }
        (ContextsAction::Pin, Some(info)) => {
            out.outcome(Outcome::ChangeContext(
                info.context_id(),
                Change::Pinned(!info.pinned),
            ));
        }
        (ContextsAction::Delete, Some(info)) => out.confirm(Decision::Delete(info.into())),
    }
}

fn ask_where_to_export(context: &Context, out: &mut Outbox) {
    if context.is_new() {
        out.note("There is nothing to export yet.");
        return;
    }
    let mut name = text::identifier(&context.info.title);
    if name.is_empty() {
        name = context.id().into();
    }
    let subject = Subject::Context(context.info.clone().into());
    out.prompt(Purpose::Export(subject), &format!("{name}.html"));
}
