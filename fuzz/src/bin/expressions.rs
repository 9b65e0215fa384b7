//! An expression, as the field that a chart's bars are named by.
#![no_main]

use askgrid::chart::Chart;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let spec = json!({
        "data": { "values": [
            { "k": "a", "d": "2026-01-31", "v": 1, "w": 0.5 },
            { "k": "é東", "d": "2027-02-01T10:30:00+09:00", "v": -2, "w": null },
        ] },
        "transform": [{ "calculate": expression, "as": "outcome" }],
        "mark": "bar",
        "encoding": { "x": { "field": "outcome", "type": "nominal" }, "y": { "aggregate": "count" } },
    });
    askgrid_fuzz::check_chart(&Chart::read(spec.into(), None));
});
