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
        (json!({ "mark": "image" }), "the mark “image”"),
        (json!({ "mark": 7 }), "a spec with no mark"),
        (
            json!({ "mark": { "type": "line", "interpolate": "bundle" } }),
            "the interpolation “bundle”",
        ),
        (
            json!({ "transform": [{ "as": ["a", "b"], "density": "v" }] }),
            "the transform “density”",
        ),
        (
            json!({ "transform": [{ "fold": ["v"], "keep": true }] }),
            "the transform “fold” with “keep”",
        ),
        (
            json!({ "transform": [{ "as": "w", "calculate": "random()" }] }),
            "the expression “random()”, as it calls the function “random”",
        ),
        (
            json!({ "transform": [{ "filter": { "field": "v", "gt": 0, "lt": 5 } }] }),
            r#"the test {"field":"v","gt":0,"lt":5}"#,
        ),
        (marked("bar", json!({ "depth": v })), "the depth channel"),
        (
            marked("bar", json!({ "xOffset": v })),
            "an offset by an amount",
        ),
        (
            marked("arc", json!({ "theta": v })),
            "a pie of negative values, or of nothing",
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
        (
            x(json!({ "timeUnit": "decade" })),
            "the time unit \"decade\"",
        ),
        (
            x(json!({ "sort": { "field": "v", "op": "mode" } })),
            "the aggregate \"mode\"",
        ),
        (y(json!({ "field": "k" })), "“a” in k as a number"),
        (
            y(json!({ "aggregate": "exponential" })),
            "the aggregate \"exponential\"",
        ),
        (
            y(json!({ "scale": { "type": "log" } })),
            "a log scale that reaches zero",
        ),
        (
            y(json!({ "scale": { "type": "quantile" } })),
            "a quantile scale",
        ),
        (
            y(json!({ "scale": { "domain": "unaggregated" } })),
            "the domain \"unaggregated\"",
        ),
        (y(json!({ "stack": "wiggle" })), "the stack \"wiggle\""),
        (y(json!({ "impute": { "value": 0 } })), "imputed values"),
    ] {
        assert_eq!(
            rows(&only_table(&assert_refused(with(bars(), change), part))),
            r#"[["a",1],["a",-2]]"#
        );
    }
}

#[test]
fn several_charts_in_one_are_known_as_a_chart_and_give_their_rows() {
    for spec in [
        json!({ "hconcat": [bars(), bars()] }),
        json!({ "facet": {}, "spec": bars() }),
    ] {
        assert!(Chart::is_spec(&spec.clone().into()));
        assert_eq!(only_table(&turn([events::chart(spec)])).len(), 2);
    }
}

#[test]
fn what_multiplies_without_bound_is_refused_by_name() {
    let counting = |stop: u64, rest: Value| {
        let data = json!({ "sequence": { "start": 0, "stop": stop, "as": "v" } });
        let encoding = json!({ "y": { "aggregate": "count" } });
        with(
            json!({ "data": data, "mark": "bar", "encoding": encoding }),
            rest,
        )
    };
    let doubling = vec![json!({ "calculate": "datum.v + '' + datum.v", "as": "v" }); 40];
    let long = json!({ "calculate": format!("[{}]", vec!["1"; 5000].join(",")), "as": "w" });
    for (spec, part) in [
        (
            counting(5000, json!({ "encoding": { "row": { "field": "v" } } })),
            "a “facet” of more than 200 plots",
        ),
        (
            json!({ "repeat": { "row": vec!["v"; 50], "column": vec!["v"; 50] }, "spec": bars() }),
            "a “repeat” of more than 200 plots",
        ),
        (
            counting(
                10,
                json!({ "transform": vec![json!({ "fold": vec!["v"; 500] }); 9] }),
            ),
            "a “fold” into more than 2,000,000 rows",
        ),
        (
            counting(u64::MAX, json!({})),
            "a chart whose transforms take more than 400 MB",
        ),
        (
            counting(20_000, json!({ "transform": [long] })),
            "a chart whose transforms take more than 100 million steps",
        ),
        (
            counting(1, json!({ "transform": doubling })),
            "the expression “datum.v + '' + datum.v”, as one of its values is over 100 KB",
        ),
    ] {
        let chart = Chart::read(spec.into(), None);
        assert_eq!(chart.plots, Err(format!("askgrid cannot draw {part}.")));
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
