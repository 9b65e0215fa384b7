//! Saving drafts so that several screens can share them and none erases what another has typed.

use crate::app::effect::DraftEdit;
use crate::conversation::ContextId;
use crate::store::{self, Bookmark, Store};

/// The note in the store that holds what was typed into a new context, which has no row of its own.
const NEW_DRAFT: &str = "draft of a new context";

pub fn read_new_draft(store: &Store) -> store::Result<String> {
    Ok(store.note(NEW_DRAFT)?.unwrap_or_default())
}

pub fn save_new_draft(store: &mut Store, edit: &DraftEdit) -> store::Result<()> {
    let stored = read_new_draft(store)?;
    store.set_note(NEW_DRAFT, &merge(&stored, edit))
}

/// `before` is the draft as this screen last saved or read it.
pub fn save_bookmark(
    store: &mut Store,
    context: &ContextId,
    bookmark: Bookmark,
    before: String,
) -> store::Result<()> {
    let stored = store.bookmark(context.as_str())?;
    let edit = DraftEdit {
        before,
        after: bookmark.draft,
    };
    let merged = Bookmark {
        draft: merge(&stored.draft, &edit),
        ..bookmark
    };
    if merged == stored {
        return Ok(());
    }
    store.set_bookmark(context.as_str(), &merged)
}

/// Makes our edit to a stored draft. Lines that another screen has put there meanwhile stay.
fn merge(stored: &str, edit: &DraftEdit) -> String {
    if edit.after == edit.before || edit.after == stored {
        return stored.to_owned();
    }
    // With a line break at each end, only whole lines can match.
    let stored = format!("\n{stored}\n");
    let ours = format!("\n{}\n", edit.before);
    let (above, below) = match stored.split_once(&ours) {
        Some(around) if !edit.before.is_empty() => around,
        _ => (stored.trim_end_matches('\n'), ""),
    };
    let parts = [
        above.trim_start_matches('\n'),
        &edit.after,
        below.trim_end_matches('\n'),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(stored: &str, before: &str, after: &str) -> String {
        let edit = DraftEdit {
            before: before.into(),
            after: after.into(),
        };
        merge(stored, &edit)
    }

    #[test]
    fn a_lone_screen_saves_exactly_what_it_has() {
        let drafts = ["", "a", "ab", "a\n", "\na\n\nb\n", "a\na"];
        for (before, after) in itertools::iproduct!(drafts, drafts) {
            assert_eq!(merged(before, before, after), after);
        }
    }

    #[test]
    fn an_untouched_draft_leaves_what_another_screen_saved() {
        assert_eq!(merged("theirs", "", ""), "theirs");
        assert_eq!(merged("", "sent elsewhere", "sent elsewhere"), "");
    }

    #[test]
    fn two_screens_each_edit_their_own_lines() {
        assert_eq!(merged("top five", "top", "top ten"), "top five\ntop ten");
        assert_eq!(merged("a\nb", "a", "a more"), "a more\nb");
        assert_eq!(merged("a\nb", "b", ""), "a");
    }
}
