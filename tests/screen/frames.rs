//! Snapshots of whole frames. `INSTA_UPDATE=always cargo test --test screen` rewrites them, for
//! review in the diff.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::still::Still;
use crate::support::events::*;

#[test]
fn an_empty_context_introduces_its_agent() {
    assert_snapshot!("welcome", Still::new(120, 16).screen());
}

#[test]
fn an_answer_has_one_two_or_three_panes_by_the_width() {
    for (width, height) in [(80, 24), (100, 20), (120, 20)] {
        assert_snapshot!(
            format!("answer_{width}"),
            Still::answered(width, height, &revenue()).screen()
        );
    }
}

#[test]
fn a_running_turn_shows_its_state_and_the_question_that_waits() {
    let mut still = Still::answered(
        80,
        14,
        &[
            thought("Reading the tables", ""),
            append("a", [text("So **far")]),
        ],
    );
    assert_snapshot!(
        "running",
        still
            .ask("And by month?")
            .paste("a draft\nof two lines")
            .screen()
    );
}

#[test]
fn a_failed_turn_keeps_what_came_and_says_what_to_do() {
    let events = [
        thought("Reading", "The orders table."),
        answer("Half of it"),
        status("failed", [text("No warehouse.")]),
    ];
    assert_snapshot!(
        "failed",
        Still::answered(80, 16, &events).press("ctrl+t").screen()
    );
}

#[test]
fn each_view_of_a_result_fits_a_small_screen() {
    let views = [
        ("table", "l s"),
        ("statistics", "l i"),
        ("record", "j enter"),
        ("chart", "2 right"),
        ("sql", "3"),
    ];
    for (name, keys) in views {
        assert_snapshot!(
            name,
            Still::answered(80, 20, &revenue())
                .press("tab")
                .press(keys)
                .screen()
        );
    }
}

#[test]
fn overlays_fit_a_small_screen() {
    for (name, keys) in [
        ("help", "f1"),
        ("card", "f2"),
        ("palette", "ctrl+p c o p y"),
        ("filter", "tab l f > x enter"),
    ] {
        assert_snapshot!(
            name,
            Still::answered(80, 24, &revenue()).press(keys).screen()
        );
    }
}

#[test]
fn json_is_a_tree_that_folds() {
    let events = [
        artifact(
            "a",
            [data(
                json!({ "plan": { "steps": ["scan", "join"] }, "cost": 1.5 }),
            )],
        ),
        completed(),
    ];
    assert_snapshot!(
        "tree",
        Still::answered(60, 14, &events)
            .press("tab j j enter")
            .screen()
    );
}

fn quarters() -> Value {
    let mut rows = Vec::new();
    for (n, east, west) in [(1, 100, 170), (2, 200, -80), (3, 300, 370), (4, 400, 20)] {
        for (region, sales) in [("East", east), ("West", west)] {
            rows.push(json!({ "q": format!("Q{n}"), "n": n, "region": region, "sales": sales }));
        }
    }
    rows.into()
}

#[test]
fn each_kind_of_chart_is_drawn() {
    let x = json!({ "field": "q" });
    let y = json!({ "field": "sales", "type": "quantitative" });
    let n = json!({ "field": "n", "type": "quantitative" });
    let colour = json!({ "field": "region" });
    let kinds = [
        ("stacked", "bar", json!({ "x": x, "y": y, "color": colour })),
        (
            "grouped",
            "bar",
            json!({ "y": x, "x": y, "color": colour, "yOffset": colour }),
        ),
        ("lines", "line", json!({ "x": n, "y": y, "color": colour })),
        (
            "area",
            "area",
            json!({ "x": n, "y": with(y.clone(), json!({ "aggregate": "sum" })) }),
        ),
        (
            "points",
            "point",
            json!({ "x": n, "y": y, "color": colour }),
        ),
        (
            "pie",
            "arc",
            json!({ "theta": with(y.clone(), json!({ "aggregate": "sum" })), "color": x }),
        ),
        ("heat", "rect", json!({ "x": x, "y": colour, "color": y })),
        ("facets", "bar", json!({ "x": x, "y": y, "row": colour })),
        ("boxes", "boxplot", json!({ "x": colour, "y": y })),
        (
            "log",
            "point",
            json!({ "x": n, "y": with(n.clone(), json!({ "scale": { "type": "log" } })), "size": y }),
        ),
        ("map", "geoshape", json!({})),
    ];
    for (name, mark, encoding) in kinds {
        let spec = json!({
            "title": "Sales",
            "mark": mark,
            "data": { "values": quarters() },
            "encoding": encoding,
        });
        let mut still = Still::answered(60, 24, &[chart(spec), completed()]);
        assert_snapshot!(format!("chart_{name}"), still.press("tab 2 right").screen());
    }
}
