//! Whatever a table holds, sorting and exporting keep every value; whatever a spec asks, its picture is sound.

use std::io::Cursor;

use askgrid::chart::svg;
use askgrid::table::query::{Query, Sort};
use calamine::{Data, Reader, Xlsx};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use crate::support::events::with;
use crate::support::seeded;
use crate::*;

fn number() -> impl Strategy<Value = Value> {
    r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{0,20}[1-9])?".prop_filter_map("zero has no sign", |digits| {
        serde_json::from_str(&digits)
            .ok()
            .filter(|_| digits != "-0")
    })
}

fn value() -> impl Strategy<Value = Value> {
    let text = r#"[-=+@a-c0-9 ,;|"'\\*_<\t\r\né東]{0,12}"#.prop_map(Value::from);
    prop_oneof![Just(Value::Null), number(), text]
}

/// Two columns: numbers, and anything.
fn table() -> impl Strategy<Value = Arc<Table>> {
    vec((number(), value()), 1..20)
        .prop_map(|rows| json_table(&json!({ "columns": ["n", "v"], "rows": rows }).to_string()))
}

fn texts(table: &Table) -> Vec<Vec<&str>> {
    (0..table.len())
        .map(|row| table.row(row).map(|cell| cell.text()).collect())
        .collect()
}

/// A field of [`AWKWARD`], with a few properties that may or may not suit it.
fn channel() -> impl Strategy<Value = Value> {
    let properties = json!([
        { "type": "quantitative" }, { "type": "ordinal" }, { "aggregate": "sum" }, { "aggregate": "count" },
        { "bin": true }, { "timeUnit": "yearmonth" }, { "sort": "-y" }, { "stack": "normalize" }, { "stack": null },
        { "stack": "center" }, { "scale": { "type": "log" } }, { "scale": { "type": "symlog", "reverse": true } },
    ]);
    let fields = select(&["k", "day", "v", "v", "close", "huge", "zero"][..]);
    (
        fields,
        subsequence(properties.as_array().unwrap().clone(), 0..2),
    )
        .prop_map(|(field, properties)| {
            properties.into_iter().fold(json!({ "field": field }), with)
        })
}

const AWKWARD: &str = "k,day,v,close,huge,zero\n\
    a,2026-01-31,1,9007199254740992,-99999999999999999999999999999,0\n\
    a,2026-02-01,-2.5,9007199254740993,0.00000000000000000000001,0\n\
    b,,,9007199254740994,,0\n";

fn layer() -> impl Strategy<Value = Value> {
    let marks = select(
        &[
            "bar",
            "bar",
            "line",
            "area",
            "point",
            "rect",
            "arc",
            "tick",
            "rule",
            "boxplot",
            "errorband",
        ][..],
    );
    let others = select(&["color", "xOffset", "size", "tooltip", "y2", "opacity"][..]);
    (marks, channel(), channel(), others, channel()).prop_map(
        |(mark, x, y, other, split)| json!({ "mark": mark, "encoding": { "x": x, "y": y, "theta": y, other: split } }),
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_spec_is_refused_or_drawn_at_real_places(layers in vec(layer(), 1..3)) {
        let chart = chart(AWKWARD, json!({ "layer": layers }));
        if let Ok(svg) = svg::draw(&chart) {
            prop_assert!(!svg.contains("NaN") && !svg.contains("inf") && !svg.contains("=\"-"), "{svg}");
            prop_assert!(!readouts(&chart).is_empty());
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn sorting_keeps_every_row(table in table(), column in 0..2_usize, descending: bool) {
        let order = Query { sort: Some(Sort { column, descending }), filters: vec![] }.rows(&table);
        let sorted = table.select(order.iter().map(|&row| row as usize), &[0, 1]);
        let mut before = texts(&table);
let mut after = texts(&sorted);
        before.sort();
        after.sort();
        prop_assert_eq!(before, after);
    }

    #[test]
    fn numbers_too_close_for_a_float_still_sort_exactly(offsets in vec(-999..999_i128, 1..40), sign in -1..2_i128) {
        let mut numbers: Vec<_> = offsets.iter().map(|offset| sign * 10_i128.pow(25) + offset).collect();
        let table = column("v", &numbers.iter().map(i128::to_string).collect::<Vec<_>>().join(";"));
        let order = Query { sort: Some(Sort { column: 0, descending: false }), filters: vec![] }.rows(&table);
        let sorted: Vec<_> = order.into_iter().map(|row| numbers[row as usize]).collect();
        numbers.sort();
        prop_assert_eq!(sorted, numbers);
    }

    #[test]
    fn json_and_raw_csv_read_back_the_same(table in table()) {
        let result = holding(table.clone());
        prop_assert_eq!(rows(&Table::from_json(&exported(&result, Format::Json)).unwrap()), rows(&table));
        for (format, separator) in [(Format::Csv, b','), (Format::Tsv, b'\t')] {
            let bytes = exported_bytes(&result, format, Formulas::Raw);
            let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(&bytes[..]);
            prop_assert_eq!(reader.records().map(Result::unwrap).collect::<Vec<_>>(), texts(&table));
        }
    }

    #[test]
    fn a_workbook_reads_back_the_same(table in table()) {
        let bytes = exported_bytes(&holding(table.clone()), Format::Xlsx, Formulas::Guarded);
        let sheet = Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range("Data").unwrap();
        let cells: Vec<Vec<_>> = sheet.rows().skip(1).map(|row| row.iter().map(Data::to_string).collect()).collect();
        prop_assert_eq!(cells, texts(&table));
    }

    #[test]
    fn local_sql_gives_every_value_back(rows in vec((number(), value()), 1..20)) {
        let turn = turn_of([data(json!({ "rows": rows }))]);
        let record = local::query([turn.clone()].into_iter(), "SELECT * FROM result", || false).unwrap();
        let before = only_table(&turn);
let after = only_table(&replay(Kind::Sql, [record]));
        prop_assert_eq!(texts(&after), texts(&before));
    }
}
