//! Specs that cannot be drawn truthfully: each is refused by the name of the part, and its rows are
//! still shown.

use serde_json::json;

use crate::support::events::{self, with};
use crate::*;

fn bars() -> Value {
    json!({
        "data": { "values": [{ "k": "a", "v": 1 }, { "k": "a", "v": -2 }] },
        "mark": "bar",
        "encoding": { "x": { "field": "k" }, "y": { "field": "v", "type": "quantitative" } },
    })
}

#[track_caller]
fn assert_refused(spec: Value, part: &str) -> Turn {
    let turn = turn([events::chart(spec)]);
    assert_eq!(
        only_result(&turn).chart.as_ref().unwrap().plots,
        Err(format!("askgrid cannot draw {part}."))
    );
    turn
}

#[test]
fn a_refusal_names_the_part_and_keeps_the_rows_as_a_table() {
    let x = |x| json!({ "encoding": { "x": x } });
    let y = |y| json!({ "encoding": { "y": y } });
    let marked = |mark, encoding| json!({ "mark": mark, "encoding": encoding });
    let v = json!({ "field": "v", "type": "quantitative" });
    for (change, part) in [
        (json!({ "mark": "geoshape" }), "a map"),
        (json!({ "projection": { "type": "albersUsa" } }), "a map"),
        (marked("circle", json!({ "latitude": v })), "a map"),
        (json!({ "mark": "boxplot" }), "the mark “boxplot”"),
        (json!({ "mark": 7 }), "a spec with no mark"),
        (
            json!({ "mark": { "type": "line", "interpolate": "step-after" } }),
            "a stepped line",
        ),
        (
            json!({ "transform": [{ "filter": "datum.v > 0" }] }),
            "the transform “filter”",
        ),
        (
            json!({ "transform": [{ "as": "w", "calculate": "2" }] }),
            "the transform “calculate”",
        ),
        (
            marked("bar", json!({ "column": { "field": "k" } })),
            "the column channel",
        ),
        (marked("bar", json!({ "y2": v })), "the y2 channel"),
        (
            marked("line", json!({ "order": v })),
            "the order channel of a line",
        ),
        (
            marked("arc", json!({ "theta": v })),
            "a pie of negative values, or of nothing",
        ),
        (
            marked(
                "point",
                json!({ "x": { "field": "v", "aggregate": "sum" }, "y": { "aggregate": "max" } }),
            ),
            "an aggregate on two channels",
        ),
        (
            marked(
                "rect",
                json!({ "y": { "field": "k", "type": "nominal" }, "color": v }),
            ),
            "a heatmap with several values for one cell and no aggregate",
        ),
        (
            x(json!({ "field": "nope" })),
            "the field “nope”, which its data lacks",
        ),
        (x(json!({ "type": "temporal" })), "“a” in k as a date"),
        (x(json!({ "timeUnit": "week" })), "the time unit \"week\""),
        (x(json!({ "bin": "binned" })), "the binning \"binned\""),
        (
            x(json!({ "sort": { "field": "v", "op": "q3" } })),
            "the aggregate \"q3\"",
        ),
        (y(json!({ "field": "k" })), "“a” in k as a number"),
        (
            y(json!({ "type": "nominal" })),
            "a chart with no quantitative axis",
        ),
        (
            y(json!({ "aggregate": "stdev" })),
            "the aggregate \"stdev\"",
        ),
        (y(json!({ "scale": { "type": "log" } })), "a log scale"),
        (y(json!({ "stack": "center" })), "a centred stack"),
        (y(json!({ "impute": { "value": 0 } })), "imputed values"),
    ] {
        assert_eq!(
            rows(&only_table(&assert_refused(with(bars(), change), part))),
            r#"[["a",1],["a",-2]]"#
        );
    }
}

#[test]
fn several_charts_in_one_are_refused_but_known_as_a_chart() {
    for (spec, name) in [
        (json!({ "hconcat": [bars(), bars()] }), "hconcat"),
        (json!({ "facet": {}, "spec": bars() }), "facet"),
    ] {
        assert!(Chart::is_spec(&spec.clone().into()));
        assert_eq!(
            only_table(&assert_refused(
                spec,
                &format!("several charts in one (“{name}”)")
            ))
            .len(),
            2
        );
    }
}

#[test]
fn a_spec_whose_own_rows_are_unusable_never_draws_another_table() {
    for (data, part) in [
        (
            json!({ "url": "sales.json" }),
            "data at a URL, which it never fetches",
        ),
        (json!({ "values": [] }), "a chart with no rows"),
        (
            json!({ "values": "k,v\na,5" }),
            "data that is not a list of rows",
        ),
    ] {
        let mut spec = bars();
        spec["data"] = data;
        assert_eq!(
            chart("k,v\nb,1", spec).plots,
            Err(format!("askgrid cannot draw {part}."))
        );
    }
}

#[test]
fn a_spec_that_is_no_object_is_kept_as_it_came() {
    let turn = assert_refused(json!(["bar"]), "a chart with no rows");
    assert_eq!(
        only_result(&turn).chart.as_ref().unwrap().spec.text(),
        r#"["bar"]"#
    );
}

#[test]
fn too_many_series_are_refused() {
    let csv: String = (0..61).map(|series| format!("a,s{series},1\n")).collect();
    let encoding =
        json!({ "x": { "field": "k" }, "y": { "field": "v" }, "color": { "field": "g" } });
    let lines = chart(
        &format!("k,g,v\n{csv}"),
        json!({ "mark": "line", "encoding": encoding }),
    );
    assert_eq!(lines.plots, Err("askgrid cannot draw 61 series.".into()));
}
