//! Reading Vega-Lite into the chart model.

use askgrid::chart::{Mark, Scale, short};
use serde_json::json;

use crate::support::events::with;
use crate::*;

const SALES: &str = "k,g,v\nb,x,10\na,x,1\na,y,3\nb,y,-2\nc,y,4\n";

fn field(name: &str, kind: &str) -> Value {
    json!({ "field": name, "type": kind })
}

/// `mark` with `k` across and `v` up, and the changes in `encoding`.
fn spec(mark: &str, encoding: Value) -> Value {
    let usual = json!({ "x": field("k", "nominal"), "y": field("v", "quantitative") });
    json!({ "mark": mark, "encoding": with(usual, encoding) })
}

/// Each series with its lane, then the span of each of its points.
fn spans(chart: &Chart) -> Vec<String> {
    let axes = axes(chart);
    let mut all_series = Vec::new();
    for series in &axes.series {
        let mut text = format!("{}/{}", series.name, series.lane);
        for point in &series.points {
            let label = &axes.slots[point.slot].label;
            text += &match point.span {
                Some((from, to)) => format!(" {label}={from}..{to}"),
                None => format!(" {label}=gap"),
            };
        }
        all_series.push(text);
    }
    all_series
}

fn labels(chart: &Chart) -> String {
    axes(chart)
        .slots
        .iter()
        .map(|slot| slot.label.as_str())
        .collect::<Vec<_>>()
        .join(";")
}

#[test]
fn bars_stand_or_lie_as_their_amounts_do() {
    let standing = chart(
        "k,v\nb,1200\na,0.50",
        with(
            spec("bar", json!({})),
            json!({ "title": { "text": ["Q&amp;A", "2"] } }),
        ),
    );
    assert_eq!(
        (readouts(&standing), axes(&standing).horizontal),
        (vec!["a: v 0.50".into(), "b: v 1,200".into()], false)
    );
    assert_eq!(
        (standing.title.as_str(), axes(&standing).extent()),
        (
            "Q&A 2",
            Scale {
                low: 0.0,
                high: 1200.0
            }
        )
    );

    let encoding = json!({ "y": { "field": "k" }, "x": { "field": "v", "title": "Sold" } });
    let lying = json!({ "mark": { "type": "bar" }, "encoding": encoding });
    let lying = chart("k,v\nO&#39;Hare,5", lying);
    assert_eq!(
        (readouts(&lying), axes(&lying).horizontal),
        (vec!["O'Hare: Sold 5".into()], true)
    );
}

#[test]
fn bars_stack_unless_they_are_grouped() {
    let colour = json!({ "color": { "field": "g" } });
    let apart = ["x/0 a=0..1 b=0..10", "y/1 a=0..3 b=0..-2 c=0..4"];
    for (more, expected) in [
        (
            json!({}),
            ["x/0 a=3..4 b=0..10", "y/0 a=0..3 b=0..-2 c=0..4"],
        ),
        (json!({ "xOffset": { "field": "g" } }), apart),
        (json!({ "y": { "stack": null } }), apart),
    ] {
        assert_eq!(
            spans(&chart(SALES, spec("bar", with(colour.clone(), more)))),
            expected
        );
    }
    let shares = chart(
        SALES,
        spec(
            "bar",
            with(colour, json!({ "y": { "stack": "normalize" } })),
        ),
    );
    assert_eq!(
        (
            readouts(&shares)[0].as_str(),
            axes(&shares).tick_label(0.25).as_str()
        ),
        ("a: x 1 (25.0%) · y 3 (75.0%)", "25%")
    );
}

#[test]
fn lines_part_by_any_colour_and_only_areas_stack_unasked() {
    let by_year = "k,g,v\na,2025,1\nb,2025,2\nc,2025,1\na,2026,3\nb,2026,4";
    let apart = ["2025/0 a=0..1 b=0..2 c=0..1", "2026/0 a=0..3 b=0..4"];
    let stacked = ["2025/0 a=3..4 b=4..6 c=0..1", "2026/0 a=0..3 b=0..4 c=0..0"];
    for (mark, encoding, expected) in [
        (
            "line",
            json!({ "color": field("g", "quantitative") }),
            apart,
        ),
        (
            "line",
            json!({ "color": { "condition": { "param": "p", "field": "g" }, "value": "grey" } }),
            apart,
        ),
        (
            "line",
            json!({ "detail": { "field": "g" }, "y": { "stack": "zero" } }),
            stacked,
        ),
        ("area", json!({ "color": { "field": "g" } }), stacked),
    ] {
        assert_eq!(spans(&chart(by_year, spec(mark, encoding))), expected);
    }
}

#[test]
fn null_is_a_gap_and_not_zero() {
    let line = chart("k,v\na,5\nb,\nc,7", spec("line", json!({})));
    assert_eq!(
        (spans(&line)[0].as_str(), readouts(&line)[1].as_str()),
        ("/0 a=0..5 b=gap c=0..7", "b: v ∅")
    );
    assert_eq!(
        axes(&line).extent(),
        Scale {
            low: 5.0,
            high: 7.0
        }
    );
}

#[test]
fn a_time_axis_places_each_moment_at_its_distance() {
    for (cells, expected) in [
        (
            ["2026-01-05", "2026-01-01", "2026-01-02"],
            "2026-01-01;2026-01-02;2026-01-05",
        ),
        (
            ["1767571200000", "1767225600000", "1767312000000"],
            "2026-01-01;2026-01-02;2026-01-05",
        ),
        (
            [
                "2026-01-01T04:00:00Z",
                "2026-01-01T00:00:00Z",
                "2026-01-01T02:00:00+01:00",
            ],
            "2026-01-01;2026-01-01 01:00:00;2026-01-01 04:00:00",
        ),
        (["2020", "2016", "2017"], "2016;2017;2020"),
    ] {
        let line = chart(
            &format!("k,v\n{},1", cells.join(",1\n")),
            spec("line", json!({ "x": { "type": "temporal" } })),
        );
        let ticks = axes(&line).base_ticks();
        assert_eq!(
            (labels(&line).as_str(), (ticks[1].0 * 100.0).round()),
            (expected, 25.0)
        );
    }
}

#[test]
fn a_time_unit_gathers_moments_into_periods() {
    let days = "k,v\n2026-04-06,1\n2025-12-31,2\n2026-04-30,4\n2025-04-01,8";
    for (unit, expected) in [
        ("year", "2025=0..10 2026=0..5"),
        ("yearquarter", "2025 Q2=0..8 2025 Q4=0..2 2026 Q2=0..5"),
        ("utcyearmonth", "2025-04=0..8 2025-12=0..2 2026-04=0..5"),
        ("month", "Apr=0..13 Dec=0..2"),
        ("day", "Mon=0..1 Tue=0..8 Wed=0..2 Thu=0..4"),
    ] {
        let encoding =
            json!({ "x": { "type": "temporal", "timeUnit": unit }, "y": { "aggregate": "sum" } });
        assert_eq!(
            spans(&chart(days, spec("bar", encoding))),
            [format!("/0 {expected}")]
        );
    }
}

#[test]
fn aggregates_leave_nulls_out_and_sums_are_exact() {
    for (operation, expected) in [
        ("count", "count 4"),
        ("valid", "valid of v 3"),
        ("distinct", "distinct of v 2"),
        ("sum", "sum of v 0.6"),
        ("mean", "mean of v 0.2"),
        ("median", "median of v 0.1"),
        ("min", "min of v 0.1"),
        ("max", "max of v 0.4"),
    ] {
        let bars = chart(
            "k,v\na,0.1\na,0.4\na,\na,0.1",
            spec("bar", json!({ "y": { "aggregate": operation } })),
        );
        assert_eq!(readouts(&bars), [format!("a: {expected}")]);
    }
}

#[test]
fn bins_have_round_edges_however_narrow() {
    let histogram = |csv, bin| {
        let encoding = json!({ "x": { "field": "v", "bin": bin }, "y": { "aggregate": "count" } });
        readouts(&chart(csv, json!({ "mark": "bar", "encoding": encoding })))
    };
    assert_eq!(
        histogram("v\n-3\n1\n9\n10\n85", json!(true)),
        [
            "-10 to 0: count 1",
            "0 to 10: count 2",
            "10 to 20: count 1",
            "80 to 90: count 1"
        ]
    );
    assert_eq!(
        histogram("v\n1000.0015\n1000.0025", json!({ "step": 0.001 })),
        [
            "1000.001 to 1000.002: count 1",
            "1000.002 to 1000.003: count 1"
        ]
    );
}

#[test]
fn slots_come_in_the_order_that_sort_asks_for() {
    for (sort, expected) in [
        (json!("ascending"), "a;b;c"),
        (json!("descending"), "c;b;a"),
        (json!("-x"), "c;b;a"),
        (json!(null), "b;a;c"),
        (json!("-y"), "b;a;c"),
        (json!({ "encoding": "y" }), "a;c;b"),
        (json!(["c", "a"]), "c;a;b"),
        (
            json!({ "field": "v", "op": "min", "order": "descending" }),
            "c;a;b",
        ),
        (json!({ "op": "count" }), "c;b;a"),
    ] {
        assert_eq!(
            labels(&chart(SALES, spec("bar", json!({ "x": { "sort": sort } })))),
            expected,
            "{sort}"
        );
    }
}

#[test]
fn numbers_with_no_type_are_categories_under_bars_and_a_number_line_under_a_line() {
    let encoding = json!({ "x": { "field": "k" }, "y": field("v", "quantitative") });
    for (mark, places) in [("bar", [0.0, 1.0, 2.0]), ("line", [2.0, 10.0, 900.0])] {
        let chart = chart(
            "k,v\n900,1\n10,1\n2,1",
            json!({ "mark": mark, "encoding": encoding }),
        );
        assert!(
            axes(&chart).slots.iter().map(|slot| slot.at).eq(places)
                && labels(&chart) == "2;10;900"
        );
    }
}

#[test]
fn a_lone_bar_stands_in_the_middle() {
    assert_eq!(
        axes(&chart("k,v\na,1", spec("bar", json!({})))).base_ticks(),
        [(0.5, "a".into())]
    );
}

#[test]
fn points_keep_every_row_and_read_out_their_sizes() {
    let encoding = json!({ "x": { "type": "quantitative" }, "size": field("w", "quantitative") });
    let points = chart("k,v,w\n2.5,1,9\n1,4,9\n2.5,3,8", spec("circle", encoding));
    assert_eq!(
        readouts(&points),
        ["1: v 4 (w 9)", "2.5: v 1 (w 9) · v 3 (w 8)"]
    );
    assert!(axes(&points).numeric_base && axes(&points).has(Mark::Point));
    assert!(points.notes.is_empty());
}

#[test]
fn a_pie_is_its_shares_largest_first() {
    let encoding =
        json!({ "theta": { "field": "v", "aggregate": "sum" }, "color": { "field": "k" } });
    let pie = chart(
        "k,v\na,1\nb,2000\nb,997\na,998",
        json!({ "mark": "arc", "encoding": encoding }),
    );
    assert_eq!(
        readouts(&pie),
        [
            "b: share of sum of v 2,997 (75.0%)",
            "a: share of sum of v 999 (25.0%)"
        ]
    );
    assert_eq!(spans(&pie), ["/0 b=0..0.75 a=0..0.25"]);
}

#[test]
fn a_heatmap_has_a_cell_for_each_pair() {
    let heat = chart(
        SALES,
        spec(
            "rect",
            json!({ "y": field("g", "nominal"), "color": field("v", "quantitative") }),
        ),
    );
    assert_eq!(
        readouts(&heat),
        [
            "x, a: v 1",
            "x, b: v 10",
            "x, c: v ∅",
            "y, a: v 3",
            "y, b: v -2",
            "y, c: v 4"
        ]
    );
}

#[test]
fn layers_share_axes_unless_their_scales_are_independent() {
    let layer = |mark, y: Value| json!({ "mark": mark, "encoding": { "y": y } });
    let layers = json!({
        "encoding": { "x": { "field": "k" } },
        "layer": [
            layer("bar", json!({ "field": "v" })),
            layer("line", json!({ "field": "w" })),
            layer("point", json!({ "field": "w" })),
            { "mark": "text", "transform": [{ "calculate": "1", "as": "one" }] },
        ],
    });
    let csv = "k,v,w\na,1,50\nb,2,60";
    let shared = chart(csv, layers.clone());
    assert_eq!(readouts(&shared), ["a: v 1 · w 50", "b: v 2 · w 60"]);
    assert_eq!(axes(&shared).value_title, "v, w");

    let apart = chart(
        csv,
        with(
            layers,
            json!({ "resolve": { "scale": { "y": "independent" } } }),
        ),
    );
    assert_eq!(readouts(&apart), ["a: v 1", "b: v 2", "a: w 50", "b: w 60"]);
}

#[test]
fn a_rule_marks_a_mean_or_a_target() {
    let rule = |y| json!({ "mark": "rule", "encoding": { "y": y } });
    let layers = [
        rule(json!({ "datum": 9 })),
        spec("bar", json!({})),
        rule(json!({ "field": "v", "aggregate": "mean" })),
    ];
    let chart = chart("k,v\na,1\nb,2", json!({ "layer": layers }));
    assert_eq!(
        axes(&chart).rules,
        [(9.0, "9".into()), (1.5, "mean of v 1.5".into())]
    );
    assert_eq!(axes(&chart).extent().high, 9.0);
}

#[test]
fn rows_can_be_inline_named_or_folded() {
    let rows = json!([{ "k": "a", "v": 1 }]);
    for data in [
        json!({ "data": { "values": rows } }),
        json!({ "data": { "name": "d" }, "datasets": { "d": rows } }),
        json!({
            "data": { "values": [{ "a": 1 }] },
            "transform": [{ "fold": ["a"], "as": ["k", "v"] }],
        }),
    ] {
        assert_eq!(
            readouts(&Chart::read(
                with(spec("bar", json!({})), data).into(),
                None
            )),
            ["a: v 1"]
        );
    }
}

#[test]
fn any_table_is_charted_from_the_columns_chosen() {
    let table = markdown_table(
        "|k.x|day|v|w|\n|-|-|-|-|\n|b|2026-01-02|1|5|\n|a|2026-01-01|2|6|\n|b|2026-01-03|4|7|",
    );
    for (base, value, split, mark, title, first) in [
        (
            0,
            Some(2),
            None,
            Mark::Bar,
            "sum of v by k.x",
            "b: sum of v 5",
        ),
        (0, None, None, Mark::Bar, "Rows by k.x", "b: count 2"),
        (
            1,
            Some(2),
            Some(0),
            Mark::Line,
            "v by day",
            "2026-01-01: a 2",
        ),
        (2, Some(3), None, Mark::Point, "w by v", "1: w 5"),
        (2, None, None, Mark::Bar, "Rows by v", "1 to 1.5: count 1"),
    ] {
        let chart = Chart::of(table.clone(), base, value, split, &[]);
        assert_eq!(
            (
                axes(&chart).series[0].mark,
                chart.title.as_str(),
                readouts(&chart)[0].as_str()
            ),
            (mark, title, first)
        );
    }
}

#[test]
fn ticks_are_round_and_lose_no_digit() {
    let ticks = |low, high| {
        Scale { low, high }
            .rounded(5)
            .1
            .into_iter()
            .map(short)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(ticks(-0.1, 0.35), "-0.1 0 0.1 0.2 0.3 0.4");
    assert_eq!(ticks(0.0, 1_730_000.0), "0 500k 1M 1.5M 2M");
    assert_eq!(
        ticks(1000.001, 1000.0055),
        "1,000.001 1,000.002 1,000.003 1,000.004 1,000.005 1,000.006"
    );
}

#[test]
fn a_chart_of_chosen_rows_says_so_and_does_not_add_up_averages() {
    let table = Table::from_delimited("k,avg_delay\na,1\na,3").unwrap();
    let chart = Chart::of(table.into(), 0, Some(1), None, &["avg_delay > 0".into()]);
    assert_eq!(chart.title, "mean of avg_delay by k, where avg_delay > 0");
    assert_eq!(chart.plots.unwrap()[0].readout(0), "a: mean of avg_delay 2");
}
