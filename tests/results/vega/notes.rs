//! Whatever is not drawn as the spec asks is said.

use super::*;

#[track_caller]
fn notes(csv: &str, changes: Value) -> Vec<String> {
    let chart = chart(csv, bars(changes));
    assert_eq!(chart.plots.err(), None);
    chart.notes
}

#[test]
fn a_property_that_does_not_exist_yet_is_named_wherever_it_is() {
    let new = json!({ "warp": 2 });
    let y = |y: Value| json!({ "encoding": { "y": y } });
    for (changes, place) in [
        (new.clone(), "the spec"),
        (json!({ "mark": { "type": "bar", "warp": 2 } }), "the mark"),
        (json!({ "config": new }), "the config"),
        (json!({ "config": { "bar": new } }), "the mark"),
        (json!({ "data": new }), "the data"),
        (y(new.clone()), "the y channel"),
        (y(json!({ "scale": new })), "the y scale"),
        (y(json!({ "axis": new })), "the y axis"),
        (y(json!({ "bin": new })), "a bin"),
        (
            json!({ "encoding": { "x": { "sort": new } } }),
            "the sort of x",
        ),
    ] {
        assert_eq!(
            notes(SALES, changes),
            [format!("“warp” in {place} is not applied.")]
        );
    }
}

#[test]
fn a_known_property_with_a_value_that_cannot_be_used_is_named() {
    for (changes, expected) in [
        (
            json!({ "encoding": { "y": { "scale": { "zero": "no" } } } }),
            "“zero” in the y scale",
        ),
        (
            json!({ "encoding": { "y": { "axis": { "format": "0 kg" } } } }),
            "“format” in the y channel",
        ),
        (
            json!({ "mark": { "type": "bar", "color": { "expr": "datum.g" } } }),
            "“color” in the mark",
        ),
    ] {
        assert_eq!(
            notes(SALES, changes),
            [format!("{expected} is not applied.")]
        );
    }
}

#[test]
fn matters_of_looks_pass_without_a_word() {
    let looks = json!({
        "width": 600,
        "mark": { "type": "bar", "cornerRadiusEnd": 4, "tooltip": true },
        "encoding": { "x": { "axis": { "labelAngle": -45, "grid": false } }, "tooltip": [{ "field": "g" }] },
        "config": { "view": { "stroke": null }, "axisY": { "titleFontSize": 14 } },
    });
    assert_eq!(notes(SALES, looks), [""; 0]);
}

#[test]
fn what_the_data_makes_different_is_said() {
    let x = |x: Value| json!({ "encoding": { "x": x } });
    for (csv, changes, expected) in [
        (
            "k,v\na,1\nb,\nc,",
            json!({}),
            "Left out for having no v: 2 rows.",
        ),
        (
            "k,v\na,1\nb,",
            json!({ "transform": [{ "calculate": "datum.v * 2", "as": "v" }] }),
            "A null counts as 0 in “datum.v * 2”.",
        ),
        (
            "k,v\n2026-03-01T01:00:00+09:00,1",
            x(json!({ "timeUnit": "yearmonthdate" })),
            "The times in k are shown in UTC.",
        ),
        (
            "k,v\nJanuary,1\nFebruary,2\nMarch,3",
            json!({}),
            "The values of k are in their own order, where Vega-Lite would go by the alphabet.",
        ),
        (
            SALES,
            json!({ "encoding": { "y": { "scale": { "domain": [0, 5] } } } }),
            "Some marks lie beyond the axis of v, and are cut off.",
        ),
        (
            SALES,
            x(json!({ "scale": { "domain": ["a", "b"] } })),
            "Marks whose category is not in the domain of its scale are left out.",
        ),
        (
            "k,v\n13/02/2026,1",
            x(json!({ "type": "temporal" })),
            "The dates in k are read day first.",
        ),
        (
            "a.b,v\nx,1",
            x(json!({ "field": "a.b" })),
            "“a.b” is read as the name of a column, where Vega-Lite takes it for a path.",
        ),
        (
            "k,v\n2026-01-01,1\n2026-03-01,2",
            with(
                x(json!({ "type": "temporal" })),
                json!({ "transform": [{ "filter": "datum.k > '2026-02-01'" }] }),
            ),
            "The field k is used both as text and as a date, which Vega-Lite does not allow.",
        ),
    ] {
        assert_eq!(notes(csv, changes), [expected]);
    }
}

#[test]
fn null_beside_empty_text_is_said() {
    let rows = json!([{ "k": null, "v": 1 }, { "k": "", "v": 2 }, { "k": "a", "v": 3 }]);
    let notes = notes(SALES, json!({ "data": { "values": rows } })).join(" ");
    assert!(
        notes.contains("Null and empty text are two values of k"),
        "{notes}"
    );
}

#[test]
fn a_field_that_is_drawn_as_time_and_used_as_text_is_said() {
    let months = "k,v\n2026-01,1\n2026-02,2\n2026-03,3";
    let filtered = |kind: &str, test: &str| {
        let x = json!({ "type": kind });
        notes(
            months,
            json!({ "transform": [{ "filter": test }], "encoding": { "x": x } }),
        )
    };
    let note = "The field k is used both as text and as a date, which Vega-Lite does not allow.";
    for test in [
        "datum.k != '2026-02'",
        "datum.k >= '2026-02-01'",
        "slice(datum.k, 5, 7) == '02'",
        "indexof(['2026-02', '2026-03'], datum.k) >= 0",
    ] {
        assert_eq!(filtered("temporal", test), [note], "{test}");
        assert_eq!(filtered("nominal", test), [""; 0], "{test}");
    }
    assert_eq!(filtered("temporal", "month(datum.k) > 0"), [""; 0]);
}

#[test]
fn a_lone_bar_with_no_value_reads_as_null() {
    let bar = json!({ "mark": "bar", "encoding": { "y": { "field": "v", "aggregate": "sum" } } });
    let spec = json!({ "facet": { "field": "k" }, "spec": bar });
    let plots = chart("k,v\na,1\nb,\n", spec).plots.unwrap();
    assert_eq!(plots[1].readout(0), "∅");
}
