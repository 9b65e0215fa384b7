//! Charts on the screen: how series are told apart, and how the cursor goes through several plots.

use askgrid::settings::Theme;
use askgrid::ui::Ui;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::still::Still;
use crate::support::assert_mentions;
use crate::support::events::*;

/// The chart tab of bars of `v` by `k`, with the changes in `encoding`.
fn shown(rows: Value, encoding: Value) -> Still {
    let usual = json!({ "x": { "field": "k" }, "y": { "field": "v", "type": "quantitative" } });
    let spec =
        json!({ "data": { "values": rows }, "mark": "bar", "encoding": with(usual, encoding) });
    let mut still = Still::answered(80, 24, &[chart(spec), completed()]);
    still.press("tab 2");
    still
}

fn two_series() -> Still {
    let rows = [("a", 1.8), ("b", 3.0), ("c", 3.5), ("d", 5.4)]
        .into_iter()
        .flat_map(|(k, v)| {
            [
                json!({ "k": k, "g": "large", "v": 50 }),
                json!({ "k": k, "g": "small", "v": v }),
            ]
        });
    shown(
        rows.collect(),
        json!({ "color": { "field": "g" }, "xOffset": { "field": "g" } }),
    )
}

#[test]
fn every_series_is_solid_and_drawn_to_an_eighth_of_a_cell() {
    let screen = two_series().screen();
    let tips = screen.chars().filter(|glyph| ('▁'..='▇').contains(glyph));
    assert_eq!(tips.unique().count(), 4, "{screen}");
    assert!(!screen.contains(['░', '▒', '▓']), "{screen}");
}

#[test]
fn without_colour_series_have_fills_of_their_own() {
    let mut still = two_series();
    still.ui = Ui::new(Theme::Mono);
    assert_mentions(&still.screen(), &["█ large  ░ small"]);
}

#[test]
fn neighbouring_bars_do_not_touch() {
    let rows: Value = (0..30).map(|k| json!({ "k": k, "v": 5 })).collect();
    let upright = shown(rows.clone(), json!({})).screen();
    assert!(
        upright.contains("█ █") && !upright.contains("███"),
        "{upright}"
    );

    let encoding = json!({ "y": { "field": "k", "type": "ordinal" }, "x": { "field": "v", "type": "quantitative" } });
    let lying = shown(rows, encoding).screen();
    assert!(lying.contains("▇▇▇") && !lying.contains('█'), "{lying}");
}

#[test]
fn the_cursor_turns_the_pages_of_small_multiples() {
    let rows = ('a'..='l')
        .flat_map(|g| [1, 2].map(|v| json!({ "k": v, "g": format!("Shop {g}"), "v": v })));
    let mut still = shown(rows.collect(), json!({ "facet": { "field": "g" } }));
    assert_mentions(&still.screen(), &["Shop a", "Shop d", "Plots 1 to 4 of 12"]);
    assert_mentions(&still.press("down right").screen(), &["◂▸ Shop b · 2: v 2"]);
    assert_mentions(
        &still.press("end").screen(),
        &["Plots 9 to 12 of 12", "◂▸ Shop l"],
    );
}

#[test]
fn a_note_is_seen_in_the_transcript_too() {
    let mut still = shown(json!([{ "k": "a", "v": 1 }]), json!({ "y": { "warp": 2 } }));
    assert_mentions(
        &still.press("esc").screen(),
        &["“warp” in the y channel is not applied."],
    );
}

#[test]
fn three_marked_amounts_are_three_series() {
    let table = result(
        "t",
        "| k | p | q | r |\n|-|-|-|-|\n| a | 1 | 2 | 3 |\n| b | 4 | 5 | 6 |\n",
    );
    let mut still = Still::answered(80, 24, &[table, completed()]);
    let screen = still.press("tab space l space l space l space c").screen();
    assert_mentions(&screen, &["◂▸ a: p 1 · q 2 · r 3"]);
}

#[test]
fn columns_of_months_stay_upright_when_not_every_month_can_be_named() {
    let rows = (1..=12).map(|month| json!({ "k": format!("2026-{month:02}"), "v": month }));
    let screen = shown(rows.collect(), json!({})).screen();
    let rows_with_months = screen.lines().filter(|line| line.contains("2026-"));
    // The axis, and the readout.
    assert_eq!(rows_with_months.count(), 2, "{screen}");
}
