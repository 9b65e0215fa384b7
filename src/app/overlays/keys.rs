//! What an overlay does with a key or a paste.

use crossterm::event::KeyCode;

use super::confirm::Decision;
use super::form::Input;
use super::picker::Choice;
use super::prompt::{Prompt, Purpose, Remark};
use super::state::Overlay;
use crate::app::action::{Action, AppAction, ComposerAction, Navigation, OverlayAction};
use crate::app::composer::completion::Completion;
use crate::app::effect::Effect;
use crate::app::key::Key;
use crate::app::keymap::Keymap;
use crate::app::keymap::scope::Scope;
use crate::app::outbox::Outbox;
use crate::app::scroll::{Motion, Scroll};
use crate::app::text_box::TextBox;

/// What a key asks of the overlay's owner.
pub enum Reply {
    Stay,
    Close,
    /// The user accepts a prompt's text, or says yes.
    Accept,
    Choose(Choice),
    /// The action works even over an overlay.
    Act(Action),
}

/// `page` is the rows that PageDown moves by.
pub fn press(
    overlay: &mut Overlay,
    key: Key,
    keymap: &Keymap,
    page: isize,
    out: &mut Outbox,
) -> Reply {
    if let Overlay::Prompt(prompt) = overlay
        && prompt.purpose.takes_lines()
        && edit_lines(prompt, key, keymap)
    {
        return Reply::Stay;
    }
    let is_typing = key.typed().is_some() && !overlay.is_page();
    if !is_typing
        && let Some((action, _)) = keymap.find(Scope::Panes, key)
        && let Some(reply) = act(overlay, action, page)
    {
        return reply;
    }
    match (&mut *overlay, key.code) {
        (Overlay::Confirm(_), _) => match key.typed() {
            Some('y' | 'Y') => return Reply::Accept,
            Some('n' | 'N') => return Reply::Close,
            _ => {}
        },
        (Overlay::Card { raw, scroll }, _) if key.typed() == Some('r') => {
            *raw = !*raw;
            *scroll = Scroll::TOP;
        }
        (Overlay::Card { .. }, _) if key.typed() == Some('/') => {
            out.prompt(Purpose::FindInCard, "")
        }
        (Overlay::Picker(picker), KeyCode::Enter) => {
            if let Some(choice) = picker.choose(picker.cursor) {
                return Reply::Choose(choice);
            }
        }
        (Overlay::Form(form), _) => form.press(key),
        (Overlay::Prompt(_), KeyCode::Enter) => return Reply::Accept,
        (Overlay::Prompt(prompt), KeyCode::Tab) => {
            if prompt.purpose.takes_path() {
                out.effect(Effect::CompletePath(prompt.text.text()));
            }
        }
        _ => edit(overlay, |text| text.press(key), out),
    }
    Reply::Stay
}

/// Takes the keys that start a line and move between lines, and says whether `key` was one.
fn edit_lines(prompt: &mut Prompt, key: Key, keymap: &Keymap) -> bool {
    if keymap.keys(ComposerAction::NewLine).contains(&key) {
        prompt.text.insert("\n");
    } else if matches!(key.code, KeyCode::Up | KeyCode::Down) {
        prompt.text.press(key);
    } else {
        return false;
    }
    true
}

/// Returns `None` if the action means nothing here, which leaves its key to the overlay.
fn act(overlay: &mut Overlay, action: Action, page: isize) -> Option<Reply> {
    let motion = match (action, &*overlay) {
        (Action::Navigate(Navigation::Back) | Action::App(AppAction::Interrupt), _)
        | (Action::Overlay(OverlayAction::Help), Overlay::Help(_))
        | (Action::Overlay(OverlayAction::Card), Overlay::Card { .. }) => {
            return Some(Reply::Close);
        }
        (Action::App(AppAction::Quit), Overlay::Confirm(Decision::Quit { .. })) => {
            return Some(Reply::Accept);
        }
        // Its key moves the cursor in a text box.
        (Action::Overlay(OverlayAction::FindInTranscript), _) => return None,
        // Only help gives back what it covers.
        (Action::Overlay(other), _) if other != OverlayAction::Help && overlay.holds_work() => {
            return Some(Reply::Stay);
        }
        (Action::App(AppAction::Quit | AppAction::Suspend) | Action::Overlay(_), _) => {
            return Some(Reply::Act(action));
        }
        (Action::Navigate(Navigation::Top | Navigation::Bottom), _) if !overlay.is_page() => {
            return None;
        }
        (Action::Navigate(navigation), _) => Motion::of(navigation, page)?,
        _ => return None,
    };
    overlay.go(motion);
    Some(Reply::Stay)
}

/// Pastes as one line, unless the overlay takes several.
pub fn paste(overlay: &mut Overlay, pasted: &str, out: &mut Outbox) {
    if matches!(overlay, Overlay::Prompt(prompt) if prompt.purpose.takes_lines()) {
        return edit(overlay, |text| text.insert(pasted), out);
    }
    let line = pasted.trim().replace(['\r', '\n'], " ");
    edit(overlay, |text| text.insert(&line), out);
}

fn edit(overlay: &mut Overlay, change: impl FnOnce(&mut TextBox), out: &mut Outbox) {
    match overlay {
        Overlay::Prompt(prompt) => {
            change(&mut prompt.text);
            prompt.remark = None;
        }
        Overlay::Picker(picker) => {
            change(&mut picker.editor);
            if let Some(search) = picker.refilter() {
                out.effect(search);
            }
        }
        Overlay::Form(form) => {
            if let Input::Text(text) = form.edit() {
                change(text);
            }
        }
        Overlay::Confirm(_)
        | Overlay::WriteUp(_)
        | Overlay::Preview { .. }
        | Overlay::Help(_)
        | Overlay::Card { .. } => {}
    }
}

/// Extends a prompt's path, unless the user has typed on since they asked.
pub fn completed(prompt: &mut Prompt, typed: &str, completion: Completion) {
    if prompt.text.text() == typed {
        prompt.text = TextBox::line(&format!("{typed}{}", completion.addition));
        prompt.remark = completion.choices.map(Remark::Choices);
    }
}
