//! What holds for every frame, whatever the agent sends and however small the terminal.

use askgrid::settings::Theme;
use askgrid::ui::Ui;
use proptest::prelude::*;
use ratatui::style::Color;
use serde_json::{Value, json};

use crate::still::Still;
use crate::support::events::*;
use crate::support::{assert_mentions, seeded};

/// Keys that, one group after another, visit every pane, view and overlay.
const TOUR: [&str; 16] = [
    "ctrl+t",
    "tab",
    "l s p",
    "i",
    "enter",
    "2 l",
    "3",
    "4",
    "1 b",
    "c",
    "[",
    "f4",
    "f4 tab",
    "d",
    "esc f1",
    "f2 ctrl+p",
];

fn colours(theme: Theme) -> Vec<Color> {
    let mut still = Still::answered(120, 35, &revenue());
    still.ui = Ui::new(theme);
    let frames = TOUR.map(|keys| still.press(keys).terminal.backend().buffer().clone());
    frames
        .iter()
        .flat_map(|frame| &frame.content)
        .flat_map(|cell| [cell.fg, cell.bg])
        .collect()
}

#[test]
fn only_colours_that_read_on_dark_and_light_are_used() {
    let readable = [
        Color::Reset,
        Color::Cyan,
        Color::Magenta,
        Color::Green,
        Color::Red,
        Color::Blue,
    ];
    assert!(
        colours(Theme::Auto)
            .iter()
            .all(|colour| readable.contains(colour))
    );
    assert!(colours(Theme::Auto).contains(&Color::Cyan));
    assert!(
        !colours(Theme::Dark).contains(&Color::Blue)
            && colours(Theme::Light).contains(&Color::Blue)
    );
    assert!(
        colours(Theme::Mono)
            .iter()
            .all(|colour| *colour == Color::Reset)
    );
}

#[test]
fn controls_are_shown_and_wide_text_keeps_columns_in_line() {
    let rows = json!({
        "columns": ["city", "n"],
        "rows": [["東京都", 1], ["a\r\u{1b}[31mb", 2], [null, 3], ["", 4], ["NULL", 5]],
    });
    let mut still = Still::answered(
        80,
        24,
        &[
            sql("select\n\tid"),
            artifact("a", [data(rows)]),
            completed(),
        ],
    );
    let table = still.press("tab").screen();
    assert_mentions(
        &table,
        &[
            "1  東京都  ",
            "2  a␍␛[31mb  ",
            "3  ∅  ",
            "4      ",
            "5  NULL  ",
        ],
    );
    assert!(
        itertools::Itertools::all_equal(
            &mut table.lines().skip(3).take(6).map(askgrid::text::width)
        ),
        "{table}"
    );
    assert_mentions(&still.press("3").screen(), &[" select\n     id"]);
}

#[test]
fn a_huge_cell_and_five_hundred_columns_can_be_read() {
    let names: Vec<_> = (1..=500).map(|number| format!("c{number}")).collect();
    let row: Vec<_> = ["x".repeat(1 << 20)]
        .into_iter()
        .chain(names[1..].iter().map(|name| format!("in {name}")))
        .collect();
    let mut still = Still::answered(
        80,
        24,
        &[
            artifact("a", [data(json!({ "columns": names, "rows": [row] }))]),
            completed(),
        ],
    );
    assert_mentions(
        &still.press("tab").screen(),
        &["xxx…", "in c2", " →\n", "column 1/500"],
    );
    assert_mentions(&still.press("enter G").screen(), &["in c500"]);
}

fn everywhere(words: &str, numbers: [f64; 2], mark: &str) -> Vec<Value> {
    let rows = json!([
        { "k": words, "v": numbers[0], "s": words },
        { "k": "b", "v": numbers[1], "s": "t" },
    ]);
    let key = json!({ "field": "k", "title": words });
    let value = json!({ "field": "v", "type": "quantitative" });
    let encoding = match mark {
        "rect" => json!({ "x": key, "y": { "field": "s" }, "color": value }),
        _ => json!({ "x": key, "y": value, "color": { "field": "s" } }),
    };
    vec![
        thought(words, words),
        answer(words),
        artifact(
            "f",
            [
                file(words, "text/markdown", words),
                data(json!({ words: [words] })),
            ],
        ),
        sql(words),
        chart(json!({
            "title": words,
            "mark": mark,
            "data": { "values": rows },
            "encoding": encoding,
        })),
        follow_ups(&[words]),
        status("failed", [text(words)]),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_text_draws_at_any_size_with_no_control_character(
        words in "([-*>#|`\\[\\]() \n\t\r\x1b\u{9b}\u{202e}a1]|売|👩‍💻|e\u{301}|ﾞ|\\PC){0,60}",
        first in prop_oneof![-9.0..9.0, proptest::num::f64::NORMAL],
        second in prop_oneof![Just(0.0), -1e6..1e6],
        mark in prop::sample::select(&["bar", "line", "area", "point", "rect"][..]),
        width in prop_oneof![1..12_u16, 1..140_u16],
        height in prop_oneof![1..8_u16, 1..30_u16],
    ) {
        let mut still = Still::new(width, height);
        let events = everywhere(&words, [first, second], mark);
        still.ask(&format!("{words}?")).answer(&events).paste(&words);
        for keys in TOUR {
            let cells = &still.press(keys).terminal.backend().buffer().content;
            let is_active = |c: char| c.is_control() || c == '\u{202e}';
            prop_assert!(!cells.iter().any(|cell| cell.symbol().contains(is_active)));
        }
    }
}
