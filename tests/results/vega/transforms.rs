//! Transforms, and the exact values that come of them.

use super::*;

/// The values of the field `w` after the transforms, slot by slot.
#[track_caller]
fn outcome(csv: &str, transforms: Value) -> String {
    let changes =
        json!({ "mark": "point", "transform": transforms, "encoding": { "y": amount("w") } });
    readouts(&chart(csv, bars(changes)))
        .join("; ")
        .replace("w ", "")
}

#[test]
fn a_filter_takes_an_expression_a_field_test_or_both() {
    for (filter, expected) in [
        (json!("datum.v > 2 && datum.g == 'y'"), "a: 3; c: 4"),
        (json!({ "field": "v", "range": [2, 3] }), "a: 3; b: 2"),
        (json!({ "field": "k", "oneOf": ["c"] }), "c: 4"),
        (
            json!({ "not": { "or": [{ "field": "v", "lt": 4 }, "datum.k === 'c'"] } }),
            "b: 10",
        ),
    ] {
        let transforms = json!([{ "filter": filter }, { "calculate": "datum.v", "as": "w" }]);
        assert_eq!(outcome(SALES, transforms), expected);
    }
}

#[test]
fn a_window_ranks_ties_alike_and_sums_them_together() {
    let csv = "k,v\na,0.1\nb,0.2\nc,0.2\nd,0.4";
    for (operation, more, expected) in [
        ("rank", json!({}), "a: 1; b: 2; c: 2; d: 4"),
        ("dense_rank", json!({}), "a: 1; b: 2; c: 2; d: 3"),
        ("sum", json!({}), "a: 0.1; b: 0.5; c: 0.5; d: 0.9"),
        (
            "sum",
            json!({ "ignorePeers": true }),
            "a: 0.1; b: 0.3; c: 0.5; d: 0.9",
        ),
        (
            "max",
            json!({ "frame": [0, 1], "ignorePeers": true }),
            "a: 0.2; b: 0.2; c: 0.4; d: 0.4",
        ),
        ("lag", json!({}), "b: 0.1; c: 0.2; d: 0.2"),
    ] {
        let window = json!({ "window": [{ "op": operation, "field": "v", "as": "w" }], "sort": [{ "field": "v" }] });
        assert_eq!(
            outcome(csv, json!([with(window, more)])),
            expected,
            "{operation}"
        );
    }
}

#[test]
fn a_sum_keeps_every_digit_and_its_unit_through_transforms() {
    let sum =
        json!([{ "aggregate": [{ "op": "sum", "field": "v", "as": "w" }], "groupby": ["k"] }]);
    assert_eq!(
        outcome("k,v\na,9007199254740993\na,0.5", sum.clone()),
        "a: 9,007,199,254,740,993.5"
    );
    assert_eq!(
        outcome("k,v\na,\"$1,200.50\"\na,$3.25", sum),
        "a: $1,203.75"
    );
}

#[test]
fn rows_are_joined_pivoted_and_looked_up() {
    let prices =
        json!({ "data": { "values": [{ "k": "b", "w": 7 }] }, "key": "k", "fields": ["w"] });
    for (transforms, expected) in [
        (
            json!([{ "joinaggregate": [{ "op": "sum", "field": "v", "as": "w" }], "groupby": ["g"] }]),
            "a: 11 · 9; b: 11 · 9; c: 9",
        ),
        (
            json!([{ "pivot": "g", "value": "v", "groupby": ["k"] }, { "calculate": "datum.x - datum.y", "as": "w" }]),
            "a: -2; b: 8",
        ),
        (
            json!([{ "lookup": "k", "from": prices, "default": 0 }]),
            "a: 0 · 0; b: 7 · 7; c: 0",
        ),
    ] {
        assert_eq!(outcome(SALES, transforms), expected);
    }
}

#[test]
fn a_field_may_lie_inside_another() {
    let rows = json!([{ "shop": { "city": "Oslo" }, "v": [4, 1] }, { "shop": { "city": "Lima" }, "v": [9] }]);
    let encoding = json!({ "x": { "field": "shop.city" }, "y": { "field": "v[0]" } });
    let spec = bars(json!({ "data": { "values": rows }, "encoding": encoding }));
    assert_eq!(
        readouts(&Chart::read(spec.into(), None)),
        ["Lima: v.0 9", "Oslo: v.0 4"]
    );
}

#[test]
fn a_week_begins_on_sunday_also_across_the_new_year() {
    let encoding = json!({ "x": { "timeUnit": "yearweek" }, "y": { "aggregate": "sum" } });
    let weeks = chart(
        "k,v\n2025-12-28,1\n2026-01-03,2\n2026-01-04,4",
        bars(json!({ "encoding": encoding })),
    );
    assert_eq!(
        readouts(&weeks),
        ["2025-12-28: sum of v 3", "2026-01-04: sum of v 4"]
    );
}

#[test]
fn a_selection_is_in_its_initial_state() {
    let selected = |value: Value| {
        let params = json!([{ "name": "p", "select": "point", "value": value }]);
        let spec = bars(json!({ "params": params, "transform": [{ "filter": { "param": "p" } }] }));
        readouts(&chart(SALES, spec)).len()
    };
    assert_eq!(
        (selected(Value::Null), selected(json!([{ "k": "c" }]))),
        (3, 1)
    );
}

#[test]
fn a_constant_wins_over_the_field_that_its_layer_inherits() {
    let target = json!({ "mark": "point", "encoding": { "y": { "datum": 7 } } });
    let layers = json!({ "encoding": bars(json!({}))["encoding"], "layer": [target] });
    assert_eq!(
        axes(&chart("k,v\na,1", layers)).series[0].points[0].span,
        Some((0.0, 7.0))
    );
}

#[test]
fn each_facet_has_a_plot_with_every_category() {
    let facets = chart(
        SALES,
        bars(json!({ "encoding": { "column": { "field": "g" } } })),
    );
    assert_eq!(
        readouts(&facets),
        ["a: v 1", "b: v 10", "c: ∅", "a: v 3", "b: v 2", "c: v 4"]
    );
}

#[test]
fn a_box_plot_reads_out_its_five_numbers_and_its_outliers() {
    let boxes = chart(
        "k,v\na,1\na,2\na,3\na,4\na,50",
        bars(json!({ "mark": "boxplot" })),
    );
    assert_eq!(
        readouts(&boxes),
        ["a: outlier 50 · low 1 to 2 · high 4 to 4 · middle half 2 to 4 · median 3"]
    );
}
