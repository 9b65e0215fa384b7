//! The SVG of a chart.

use askgrid::chart::svg;

use super::*;
use crate::support::assert_mentions;

#[track_caller]
fn picture(csv: &str, spec: Value) -> String {
    svg::draw(&chart(csv, spec)).unwrap()
}

/// An attribute of each mark that has a tooltip.
fn lengths(svg: &str, attribute: &str) -> Vec<f64> {
    let marks = svg.lines().filter(|line| line.contains("<title>"));
    let values = marks.filter_map(|line| {
        line.split_once(&format!(" {attribute}=\""))?
            .1
            .split_once('"')
    });
    values.map(|(value, _)| value.parse().unwrap()).collect()
}

#[test]
fn a_log_scale_spaces_powers_evenly_and_a_reversed_one_turns_them_round() {
    for (reverse, rise) in [(false, 140.0), (true, -140.0)] {
        let scale = json!({ "type": "log", "reverse": reverse });
        let spec = bars(json!({ "mark": "point", "encoding": { "y": { "scale": scale } } }));
        let heights = lengths(&picture("k,v\na,1\nb,10\nc,100", spec), "cy");
        assert_eq!(
            [heights[0] - heights[1], heights[1] - heights[2]],
            [rise; 2]
        );
    }
}

#[test]
fn a_line_starts_from_zero_unless_its_scale_says_not() {
    let has_zero = |scale: Value| {
        let spec = bars(json!({ "mark": "line", "encoding": { "y": { "scale": scale } } }));
        picture("k,v\na,100\nb,110", spec).contains(">0<")
    };
    assert!(has_zero(json!({})) && !has_zero(json!({ "zero": false })));
}

#[test]
fn an_axis_has_its_format_and_years_are_not_thousands() {
    let money = bars(json!({ "encoding": { "y": { "axis": { "format": "$,.0f" } } } }));
    assert_mentions(
        &picture("k,v\na,14462323.2", money),
        &[">$14,462,323<", ">$10,000,000<"],
    );
    let years = picture(
        "k,v\n1990,1\n1991,2\n2010,3",
        bars(json!({ "mark": "line" })),
    );
    assert!(
        years.contains(">2000<") && !years.contains(">2k<"),
        "{years}"
    );
}

#[test]
fn a_condition_colours_its_marks_and_is_named_in_the_legend() {
    let colour = json!({ "condition": { "test": "datum.v > 4", "value": "red" }, "value": "grey" });
    let svg = picture(
        "k,v\na,3\nb,5",
        bars(json!({ "encoding": { "color": colour } })),
    );
    assert_mentions(
        &svg,
        &["#ff0000", "#808080", ">v &gt; 4<", "b, v &gt; 4: 5"],
    );
}

#[test]
fn a_colour_is_only_ever_a_colour() {
    let svg = picture(
        SALES,
        bars(json!({ "mark": { "type": "bar", "color": "red\" onload=\"x" } })),
    );
    assert!(!svg.contains("onload"), "{svg}");
}

#[test]
fn a_pie_is_round_and_has_a_repeated_category_once() {
    let spec =
        json!({ "mark": "arc", "encoding": { "theta": amount("v"), "color": { "field": "k" } } });
    let pie = chart("k,v\nA,3\nB,4\nA,3", spec);
    assert_eq!(
        readouts(&pie),
        ["A: share of v 6 (60.0%)", "B: share of v 4 (40.0%)"]
    );
    let svg = svg::draw(&pie).unwrap();
    assert_eq!(svg.matches("<path").count(), 2);
    assert_mentions(&svg, &[r#"data-turns="0.0000 0.6000""#, ">A: 60.0%<"]);
}

#[test]
fn one_field_in_two_layers_is_one_series_and_both_are_seen() {
    let layer = |mark, y| json!({ "mark": mark, "encoding": { "x": { "field": "k" }, "y": y } });
    let titled = with(amount("v"), json!({ "title": "Orders" }));
    let layers = chart(
        "k,v\na,3\nb,5",
        json!({ "layer": [layer("bar", titled), layer("line", amount("v"))] }),
    );
    assert_eq!(readouts(&layers), ["a: Orders 3", "b: Orders 5"]);
    let svg = svg::draw(&layers).unwrap();
    assert!(
        svg.contains(r#"class="line""#) && !svg.contains(r##"stroke="#3b75af""##),
        "{svg}"
    );
}

#[test]
fn a_chart_that_a_caller_put_together_is_drawn_from_its_spec() {
    let read = chart(SALES, bars(json!({})));
    let by_hand = Chart {
        spec: read.spec.value().into(),
        ..read.clone()
    };
    assert_eq!(svg::draw(&by_hand), svg::draw(&read));
}

#[test]
fn a_stack_of_shares_is_labelled_by_its_parts_and_not_by_its_whole() {
    let stacked = |y: Value| bars(json!({ "encoding": { "y": y, "color": { "field": "g" } } }));
    let shares = "k,g,v\na,x,0.360236949\na,y,0.639763051\nb,x,0.25\nb,y,0.75\n";
    let svg = picture(shares, stacked(json!({ "axis": { "format": "%" } })));
    assert_mentions(&svg, &[">36.0%<", ">64.0%<", ">25%<", ">75%<"]);
    // That of the axis.
    assert_eq!(svg.matches(">100%<").count(), 1);

    let normalised = picture(SALES, stacked(json!({ "stack": "normalize" })));
    assert_mentions(&normalised, &[">25.0%<", ">83.3%<"]);
}
