//! The key table, and everything that is made from it.

use askgrid::app::keys::Keymap;
use askgrid::settings::Settings;

use crate::live::Live;
use crate::still::Still;
use crate::support::{Home, assert_mentions};

fn keymap() -> Keymap {
    Keymap::new(&Settings::default()).unwrap()
}

#[test]
fn the_key_reference_is_current() {
    let page = include_str!("../../docs/keys.md").replace("\r\n", "\n");
    assert_eq!(
        page,
        keymap().reference(),
        "with no [keys] set, run `askgrid keys > docs/keys.md`"
    );
}

#[test]
fn no_key_has_two_meanings_in_one_place() {
    let keymap = keymap();
    for binding in &keymap.bindings {
        keymap.check(binding).unwrap();
    }
}

#[test]
fn help_and_the_palette_have_every_action() {
    let every: Vec<_> = keymap()
        .bindings
        .iter()
        .map(|binding| binding.help)
        .collect();
    for key in ["f1", "ctrl+p"] {
        assert_mentions(&Still::new(100, 300).press(key).screen(), &every);
    }
}

#[test]
fn a_key_from_the_settings_is_dispatched_and_shown() {
    let home = Home::new();
    home.write("config.toml", "[keys]\nhelp = \"f9\"\n");
    Live::open(home.path(), "demo", None)
        .shows("F9 help")
        .press("f9")
        .shows("Send the question");
}
