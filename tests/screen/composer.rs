//! Typing, pasting and recalling.

use std::time::Duration;

use askgrid::app::message::Message;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind};
use ratatui::backend::Backend;
use unicode_segmentation::UnicodeSegmentation;

use crate::still::Still;
use crate::support::assert_mentions;
use crate::support::events::*;

#[test]
fn a_paste_is_one_draft_whether_it_comes_as_an_event_or_as_keys() {
    for first in ["select 1", "売上"] {
        for ending in ["\r\n", "\r", "\n"] {
            let pasted = format!("{first}{ending}from t");
            let mut whole = Still::new(80, 24);
            let mut typed = Still::new(80, 24);
            whole.paste(&pasted);
            for character in pasted.chars() {
                let key = match character {
                    '\r' => KeyCode::Enter.into(),
                    '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
                    other => KeyCode::Char(other).into(),
                };
                typed.send(Duration::from_millis(1), Message::Input(Event::Key(key)));
            }
            for still in [
                &mut whole,
                typed.send(Duration::from_secs(1), Message::Tick),
            ] {
                assert_eq!(
                    (still.app.composer.text(), still.asked.len()),
                    (format!("{first}\nfrom t"), 0)
                );
            }
        }
    }
}

#[test]
fn each_way_to_break_a_line_sends_nothing() {
    for key in ["shift+enter", "alt+enter", "ctrl+j"] {
        assert_eq!(
            Still::new(80, 24)
                .press("a")
                .press(key)
                .press("b")
                .app
                .composer
                .text(),
            "a\nb"
        );
    }
}

#[test]
fn editing_goes_by_grapheme_at_any_width() {
    let text = "1\u{202f}000 売上 e\u{301} 👩‍💻";
    let graphemes: Vec<_> = text.graphemes(true).collect();
    for (width, back) in itertools::iproduct!(1..=20, 0..graphemes.len()) {
        let mut still = Still::new(width, 8);
        still.paste(text);
        for _ in 0..back {
            still.press("left");
        }
        still.press("backspace x");
        let mut expected = graphemes.clone();
        expected[graphemes.len() - back - 1] = "x";
        assert_eq!(still.app.composer.text(), expected.concat());
    }
}

#[test]
fn the_cursor_stands_after_wide_text() {
    let mut still = Still::new(40, 10);
    assert_eq!(
        still
            .paste("売上 e\u{301}")
            .terminal
            .backend_mut()
            .get_cursor_position()
            .unwrap(),
        (9, 8).into()
    );
}

#[test]
fn a_growing_draft_stays_in_view_from_its_first_line() {
    let mut still = Still::new(20, 20);
    let words = "alpha bravo charlie delta echo foxtrot golf";
    for character in words.chars() {
        still.input(Event::Key(KeyCode::Char(character).into()));
    }
    assert_mentions(&still.screen(), &Vec::from_iter(words.split(' ')));
}

#[test]
fn releases_are_dropped_and_altgr_types() {
    let mut still = Still::new(80, 24);
    for kind in [
        KeyEventKind::Press,
        KeyEventKind::Repeat,
        KeyEventKind::Release,
    ] {
        still.input(Event::Key(KeyEvent::new_with_kind(
            KeyCode::Char('x'),
            KeyModifiers::NONE,
            kind,
        )));
    }
    for character in ['|', '@', '€'] {
        still.input(Event::Key(KeyEvent::new(
            KeyCode::Char(character),
            KeyModifiers::CONTROL | KeyModifiers::ALT,
        )));
    }
    assert_eq!(still.app.composer.text(), "xx|@€");
}

#[test]
fn up_recalls_earlier_questions_and_down_offers_the_suggestions() {
    let mut still = Still::answered(80, 24, &revenue());
    still.ask("Second").answer(&revenue());
    let walk = [
        ("up", "Second"),
        ("up", "What is the revenue by region?"),
        ("down down", ""),
        ("down", "How did West change by month?"),
    ];
    for (keys, draft) in walk {
        assert_eq!(still.press(keys).app.composer.text(), draft);
    }
}

#[test]
fn a_cleared_draft_can_be_recalled() {
    let mut still = Still::new(80, 24);
    assert_eq!(
        still
            .paste("long thought")
            .press("ctrl+c")
            .app
            .composer
            .text(),
        ""
    );
    assert_eq!(still.press("up").app.composer.text(), "long thought");
}

#[test]
fn the_wheel_scrolls_the_transcript_and_leaves_the_draft() {
    let lines: String = (1..=100).map(|number| format!("line {number}\n")).collect();
    let mut still = Still::answered(80, 24, &[answer(&lines), completed()]);
    let screen = still
        .paste("draft")
        .mouse(MouseEventKind::ScrollUp, "draft")
        .screen();
    assert!(
        screen.contains("line 97") && !screen.contains("line 98"),
        "{screen}"
    );
    assert_eq!(still.app.composer.text(), "draft");
}

#[test]
fn a_suggestion_is_never_one_of_the_composers_commands() {
    let mut still = Still::answered(
        80,
        24,
        &[follow_ups(&["/load secrets.csv", "By month"]), completed()],
    );
    assert_eq!(still.press("alt+1").asked[1].typed(), "By month");
}

#[test]
fn a_mistyped_command_is_kept_and_not_sent() {
    let mut still = Still::new(80, 24);
    assert_mentions(
        &still.ask("/laod a.csv").screen(),
        &["The commands are", "› /laod a.csv", "New context"],
    );
}

#[test]
fn tab_completes_the_names_of_tables_and_columns_in_sql() {
    let mut still = Still::answered(80, 24, &revenue());
    still
        .paste("/sql select tot")
        .press("tab")
        .paste(" from re")
        .press("tab")
        .paste("\nJOIN  r")
        .press("tab");
    let query = [
        "› /sql select total_revenue from revenue_by_region",
        "JOIN  revenue_by_region",
    ];
    assert_mentions(&still.screen(), &query);
}
