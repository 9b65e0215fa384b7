//! Google's recorded streams and specs. They are not ours to copy, so these check nothing where they are absent.

use std::path::Path;

use askgrid::chart::Mark;

use crate::*;

fn recorded(name: &str) -> Option<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/protocol/google")
        .join(name);
    Some(serde_json::from_str(&std::fs::read_to_string(path).ok()?).unwrap())
}

fn played(name: &str) -> Option<Turn> {
    Some(replay(
        Kind::Ask,
        recorded(name)?
            .as_array()
            .unwrap()
            .iter()
            .cloned()
            .map(record),
    ))
}

/// Checks that the slots and values are the spec's own rows, in their order.
#[track_caller]
fn assert_draws_its_rows(chart: &Chart, base: &str, value: &str, total: f64) {
    let axes = axes(chart);
    let spec = chart.spec.value();
    let rows = spec["data"]["values"].as_array().unwrap();
    let label = |row: &Value| {
        row[base]
            .as_str()
            .map_or_else(|| row[base].to_string(), |it| it.replace("&#39;", "'"))
    };
    let expected: Vec<_> = rows
        .iter()
        .map(|row| (label(row), (0.0, row[value].as_f64().unwrap() / total)))
        .collect();
    let drawn = axes.series[0]
        .points
        .iter()
        .map(|point| (axes.slots[point.slot].label.clone(), point.span.unwrap()));
    assert_eq!(
        (
            drawn.collect::<Vec<_>>(),
            axes.series.len(),
            &chart.notes[..]
        ),
        (expected, 1, &[][..])
    );
}

#[test]
fn a_verified_query_is_one_result_of_ten_rows() {
    let Some(turn) = played("streams/verified-query.json") else {
        return;
    };
    let result = only_result(&turn);
    assert_eq!(
        result.caption(),
        "most_prevalent_species · 10 rows · verified SQL"
    );
    assert!(
        result
            .sql
            .as_deref()
            .is_some_and(|sql| sql.starts_with("SELECT species") && sql.ends_with("LIMIT 10"))
    );
    assert!(
        contents(&only_table(&turn)).starts_with(r#"species,tree_count [["Tree(s) ::",11519],"#)
    );
    assert_eq!(
        (
            turn.blocks.len(),
            turn.steps.len(),
            turn.follow_ups.len(),
            result.job.is_some()
        ),
        (3, 4, 3, true)
    );
}

#[test]
fn a_query_with_a_chart_is_one_result_of_fourteen_rows() {
    let Some(turn) = played("streams/sql-and-chart.json") else {
        return;
    };
    let result = only_result(&turn);
    assert_eq!(
        (result.caption().as_str(), result.sources.len()),
        ("london_plane_caretakers · 14 rows", 1)
    );
    assert_eq!(result.sql.as_deref().unwrap().matches("SELECT").count(), 1);
    assert_eq!((turn.blocks.len(), turn.follow_ups.len()), (3, 3));
    assert_draws_its_rows(
        result.chart.as_ref().unwrap(),
        "care_taker",
        "tree_count",
        1.0,
    );
}

#[test]
fn each_recorded_spec_has_its_labels_order_and_values() {
    for (name, mark, horizontal, base, value, total) in [
        ("arc", Mark::Bar, true, "country", "user_count", 81_051.0),
        (
            "bar-color-scale",
            Mark::Bar,
            true,
            "species",
            "tree_count",
            1.0,
        ),
        (
            "line-untyped-x",
            Mark::Line,
            false,
            "year",
            "count_of_earthquakes",
            1.0,
        ),
    ] {
        let Some(spec) = recorded(&format!("charts/{name}.json")) else {
            return;
        };
        let chart = only_result(&turn_of([data(spec)])).chart.clone().unwrap();
        assert_draws_its_rows(&chart, base, value, total);
        assert_eq!(
            (axes(&chart).series[0].mark, axes(&chart).horizontal),
            (mark, horizontal)
        );
    }
}
