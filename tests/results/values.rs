//! One reading of a cell, however it was spelt and whichever way it came.

use askgrid::table::query::{Filter, Query, Sort};
use askgrid::table::summary::Summary;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::events::file;
use crate::support::{assert_mentions, seeded};
use crate::*;

fn figure(table: &Table, column: usize, label: &str) -> String {
    let summary = Summary::of(&table.columns()[column], &Query::default().rows(table));
    summary.figure(label).unwrap_or_default().to_owned()
}

fn sorted(table: &Table, column: usize) -> String {
    let query = Query {
        sort: Some(Sort {
            column,
            descending: false,
        }),
        filters: Vec::new(),
    };
    first_cells(table, &query)
}

fn filtered(table: &Table, typed: &str) -> Result<String, String> {
    let query = Query {
        sort: None,
        filters: vec![Filter::parse(table, 0, typed)?],
    };
    Ok(first_cells(table, &query))
}

fn first_cells(table: &Table, query: &Query) -> String {
    let rows = query.rows(table).into_iter();
    let cells: Vec<&str> = rows
        .map(|row| table.columns()[0].cell(row as usize).text())
        .collect();
    cells.join(";")
}

fn column_type(name: &str, cells: &str) -> Value {
    let turn = turn_of([text(&one_column(name, cells))]);
    printed(&turn)["results"][0]["types"][0].clone()
}

/// The cells of a table's only column, as a report shows them.
fn shown(name: &str, cells: &str) -> String {
    let page = report(
        Report::Html,
        "",
        &[turn_of([text(&one_column(name, cells))])],
    );
    let cells = page.split("<td").skip(1).map(|cell| {
        let content = &cell[cell.find('>').unwrap() + 1..cell.find("</td>").unwrap()];
        content.replace("&lt;", "<").replace("&gt;", ">")
    });
    cells.collect::<Vec<_>>().join(";")
}

#[test]
fn numbers_add_up_however_they_are_written() {
    for (cells, sum, kind) in [
        (
            "8.1035e+07;950000.0;1.2e+08;20500.5",
            "202,005,500.5",
            "number",
        ),
        ("8511.0;1.2345678E7;1.0E-4", "12,354,189.0001", "number"),
        ("$955.50;$12,400.00;$3,100.25", "$16,455.75", "money"),
        ("1.200,50 €;-80,00 €;EUR 3", "€1,123.50", "money"),
        ("($1,200.50);$(3);-$1;$-1;$10", "-$1,195.50", "money"),
        ("$1.2M;$1,850K", "$3,050,000", "money"),
        ("82%;+0.5%;(2.5%)", "80%", "percent"),
        ("12,5 %;7 %", "19.5%", "percent"),
        ("1 200,5;1\u{a0}000;−0,5", "2,200", "number"),
        ("1'200.25;.75;3-", "1,198", "number"),
        ("12,34,567;1,000", "1,235,567", "number"),
        ("1;N/A;-;—;NaN;null;;2", "3", "number"),
        ("1;inf", "≈∞", "number"),
    ] {
        let table = column("v", cells);
        assert_eq!(figure(&table, 0, "sum"), sum, "{cells}");
        assert_eq!(column_type("v", cells), kind, "{cells}");
        assert_eq!(table.notes, [""; 0], "{cells}");
    }
}

#[test]
fn a_cell_reads_the_same_as_markdown_json_or_csv() {
    let parts = [
        text("|v|\n|-|\n|$1,200.50|\n|n/a|\n|($0.50)|"),
        json_part(r#"[{"v":"$1,200.50"},{"v":"n/a"},{"v":"($0.50)"}]"#),
        file("t.csv", "text/csv", "v\n\"$1,200.50\"\nn/a\n($0.50)"),
    ];
    for part in parts {
        let table = only_table(&turn_of([part]));
        assert_eq!(figure(&table, 0, "sum"), "$1,200.00");
        assert_eq!(figure(&table, 0, "nulls"), "1");
        assert_eq!(rows(&table), r#"[["$1,200.50"],["n/a"],["($0.50)"]]"#);
    }
}

#[test]
fn exponents_and_nan_leave_a_column_one_of_numbers() {
    let table = column("v", "1.2e+08;950000.5;NaN;-inf");
    assert_eq!(rows(&table), r#"[[1.2e+08],[950000.5],[null],["-inf"]]"#);
    assert_eq!(sorted(&table, 0), "-inf;950000.5;1.2e+08;");
    assert_eq!(filtered(&table, "> 1000").unwrap(), "1.2e+08;950000.5");

    let from_python = text("```json\n[{\"v\": 2}, {\"v\": NaN}, {\"v\": -Infinity}]\n```");
    assert_eq!(
        sorted(&only_table(&turn_of([from_python])), 0),
        "-Infinity;2;NaN"
    );
}

#[test]
fn what_only_looks_like_a_number_stays_text() {
    for (name, cells) in [
        ("part", "12E3;400"),
        ("v", "00420;10001"),
        ("v", "1.2.3;1.2;2.0"),
        ("v", "192.168.100.200;172.160.100.200"),
        ("v", "+14155550123;+442079460958"),
        ("v", "CAD-101;CAD-102"),
        ("v", "5M;10M"),
        ("app_version", "1.9;1.10"),
        ("zip", "10001;94105"),
        ("product_ids", "1,2;3,4"),
    ] {
        assert_eq!(column_type(name, cells), "text", "{cells}");
    }
    assert_eq!(
        rows(&column("version", "1.9;1.10")),
        r#"[["1.9"],["1.10"]]"#
    );
    assert_eq!(rows(&column("zip", "10001;94105")), "[[10001],[94105]]");
}

#[test]
fn every_type_has_its_word() {
    let turn = turn_of([json_part(
        r#"{"rows":[[1,"5%","£2","2026-01-31",true,{"a":1},"x"]]}"#,
    )]);
    assert_eq!(
        printed(&turn)["results"][0]["types"],
        json!([
            "number", "percent", "money", "date", "boolean", "json", "text"
        ])
    );
}

#[test]
fn a_mark_that_could_mean_two_things_gets_the_likelier_reading_and_a_note() {
    for (cells, sum, words) in [
        (
            "1,200;950",
            "2,150",
            "1,200 could have a mark for thousands or decimals, and is read as thousands",
        ),
        ("€1.200;€950", "€2,150", "is read as thousands"),
        ("1.200;950", "951.2", "is read as a decimal"),
    ] {
        let table = column("v", cells);
        assert_eq!(figure(&table, 0, "sum"), sum);
        assert_mentions(&table.notes.concat(), &[words]);
    }
    for cells in ["1.234;2.345", "$1,200;$950", "1,200;1,200,000", "1,200;0,5"] {
        assert_eq!(column("v", cells).notes, [""; 0], "{cells}");
    }
    let beside_commas = markdown_table("|price|units|\n|-|-|\n|3,25|1,200|\n|1,5|2|");
    assert_eq!(figure(&beside_commas, 1, "sum"), "3.2");
}

#[test]
fn a_stray_word_is_named_and_left_out() {
    let table = column("v", "10;pending;2");
    assert_eq!(figure(&table, 0, "sum"), "12");
    assert_eq!(sorted(&table, 0), "2;10;pending");
    assert_eq!(
        table.notes,
        ["In v, “pending” is not a number, so sums leave it out."]
    );
    assert_mentions(
        &column("v", "1.5;2,5").notes.concat(),
        &["different decimal marks"],
    );
    assert_mentions(&column("v", "1;2;A7").notes.concat(), &["“A7”", "is text"]);
}

#[test]
fn two_currencies_are_never_added_in_silence() {
    let table = markdown_table("|k|v|\n|-|-|\n|a|$10|\n|a|€5.50|\n|a|$1|");
    assert_eq!(figure(&table, 1, "sum"), "$11 + €5.50");
    let chart = Chart::of(table.clone(), 0, Some(1), None, &[]);
    for notes in [&table.notes, &table.grouped(0).notes, &chart.notes] {
        assert_mentions(&notes.concat(), &["$ and €"]);
    }
    let by_column = markdown_table("|currency|v|\n|-|-|\n|USD|10|\n|EUR|5|");
    assert_mentions(&by_column.notes.concat(), &["USD and EUR"]);
}

#[test]
fn filters_take_amounts_as_they_are_shown() {
    let money = column("v", "$955.50;$12,400.00");
    assert_eq!(filtered(&money, "> $1,000").unwrap(), "$12,400.00");
    let shares = column("v", "82%;9%");
    assert_eq!(filtered(&shares, "> 50%").unwrap(), "82%");
    assert_eq!(filtered(&shares, "< 0.5").unwrap(), "9%");
    assert_mentions(&filtered(&shares, "> 50").unwrap_err(), &["> 50%"]);
    assert_eq!(
        filtered(&column("v", "Apr;Jan;Dec"), ">= March").unwrap(),
        "Apr;Dec"
    );
}

#[test]
fn markup_in_a_cell_is_the_text_that_it_means() {
    let table = markdown_table(
        "|**team**|R&amp;D `cost`|\n|-|-|\n\
         |late trucks<br>fuel|**1,200.5**|\n\
         |hiring<br/>[plan](https://example.com/plan)|<b>2</b>|\n\
         |3*4*5 and COUNT(*), COUNT(*)|_3_|\n\
         |ARRAY<STRING> __TABLES__ a_b_c AT&T [1]|4|",
    );
    let cells: Vec<&str> = table.columns()[0].cells().map(|cell| cell.text()).collect();
    assert_eq!(
        cells,
        [
            "late trucks\nfuel",
            "hiring\nplan (https://example.com/plan)",
            "3*4*5 and COUNT(*), COUNT(*)",
            "ARRAY<STRING> __TABLES__ a_b_c AT&T [1]",
        ]
    );
    assert_eq!(table.names().collect::<Vec<_>>(), ["team", "R&D cost"]);
    assert_eq!(figure(&table, 1, "sum"), "1,209.5");
}

#[test]
fn prose_keeps_its_operators_and_is_bold_in_any_script() {
    let prose = "price*qty*fx, **COUNT(*)** and 3*4*5, *really*. 売上は**12.5%**増加。`a*b`";
    let page = report(Report::Html, "", &[turn_of([text(prose)])]);
    assert_mentions(
        &page,
        &[
            "price*qty*fx, <strong>COUNT(*)</strong> and 3*4*5, <em>really</em>. \
           売上は<strong>12.5%</strong>増加。<code>a*b</code>",
        ],
    );
}

#[test]
fn months_weekdays_and_quarters_order_by_the_calendar() {
    for (cells, order) in [
        ("April;February;January", "January;February;April"),
        ("Sun;Fri;Mon", "Mon;Fri;Sun"),
        ("Jan 2026;Dec 2025;Sept 2025", "Sept 2025;Dec 2025;Jan 2026"),
        ("Q1 2026;Q4 2025", "Q4 2025;Q1 2026"),
        ("May;April;Bob", "April;Bob;May"),
    ] {
        assert_eq!(sorted(&column("v", cells), 0), order);
    }
    let encoding = json!({ "x": { "field": "m", "type": "ordinal" }, "y": { "field": "v" } });
    let chart = chart(
        "m,v\nFebruary,2\nApril,4\nJanuary,1",
        json!({ "mark": "line", "encoding": encoding }),
    );
    assert_eq!(
        readouts(&chart),
        ["January: v 1", "February: v 2", "April: v 4"]
    );
}

#[test]
fn times_order_to_their_last_digit() {
    let table = column(
        "at",
        "2026-01-01 10:00:00.000002;2026-01-01 10:00:00.0000011;2026-01-01 10:00:00.000001",
    );
    assert_eq!(
        sorted(&table, 0),
        "2026-01-01 10:00:00.000001;2026-01-01 10:00:00.0000011;2026-01-01 10:00:00.000002"
    );
}

#[test]
fn amounts_that_look_like_years_are_amounts() {
    assert!(column("orders", "1950;2010;2075").columns()[0].is_measure());
    assert!(!column("x", "2023;2024;2025").columns()[0].is_measure());
}

#[test]
fn grouping_keeps_every_digit() {
    let large = "99999999999999999999999999999999999999";
    let table = markdown_table(&format!("|k|v|\n|-|-|\n|a|{large}|\n|a|{large}|\n|a|0.03|"));
    assert_eq!(
        rows(&table.grouped(0)),
        r#"[["a",3,199999999999999999999999999999999999998.03,66666666666666666666666666666666666666.01]]"#
    );
    let by_value = column("v", "1.5;1.50;2").grouped(0);
    assert_eq!(rows(&by_value), "[[1.5,2],[2,1]]");
}

#[test]
fn a_column_is_shown_at_one_precision() {
    for (name, cells, expected) in [
        ("v", "14.333333333333334;2;1200.5", "14.33;2.00;1,200.50"),
        ("v", "0.012345678;0.0456789", "0.0123;0.0457"),
        (
            "v",
            "1200.123456;900.5;0.0001;-0.0001;0",
            "1,200.12;900.50;<0.01;>-0.01;0.00",
        ),
        ("v", "1.5e-9;2.25e-9", "1.50e-9;2.25e-9"),
        ("v", "1.5;2", "1.5;2.0"),
        ("v", "$1200.5;($3)", "$1,200.50;-$3.00"),
        ("v", "82%;9.5%", "82.0%;9.5%"),
        ("order_id", "123456;7", "123456;7"),
    ] {
        assert_eq!(shown(name, cells), expected);
    }
    let exact = holding(column("v", "14.333333333333334"));
    for format in [Format::Csv, Format::Json, Format::Markdown] {
        assert_mentions(&exported(&exact, format), &["14.333333333333334"]);
    }
}

#[test]
fn bigquery_rows_get_their_types() {
    let fields = json!([
        { "name": "id", "type": "INTEGER" },
        { "name": "at", "type": "TIMESTAMP" },
        { "name": "paid", "type": "BOOL" },
        { "name": "tags", "type": "STRING", "mode": "REPEATED" },
        { "name": "shop", "type": "RECORD", "fields": [{ "name": "floors", "type": "INT64" }] },
    ]);
    let row = |cells: Value| json!({ "f": cells.as_array().unwrap().iter().map(|v| json!({ "v": v })).collect::<Value>() });
    let sent = [
        row(json!(["1", "1.7672256E9", "true", [{ "v": "a" }], { "f": [{ "v": "2" }] }])),
        row(json!([null, "1767225600000001", "FALSE", [], null])),
    ];
    let table = only_table(&turn_of([data(
        json!({ "schema": { "fields": fields }, "rows": sent }),
    )]));
    assert_eq!(
        rows(&table),
        r#"[[1,"2026-01-01T00:00:00Z",true,["a"],{"floors":2}],[null,"2026-01-01T00:00:00.000001Z",false,[],null]]"#
    );
}

#[test]
fn nested_values_are_compact() {
    let table = Table::from_json("[{\"v\": {\n  \"a b\": [1.50, \"x y\"]\n}}]").unwrap();
    assert_eq!(table.columns()[0].cell(0).text(), r#"{"a b":[1.50,"x y"]}"#);
}

#[test]
fn nothing_beside_the_rows_is_dropped() {
    let sent = json!({
        "rows": [{ "v": 1 }], "truncated": true, "totalRows": 90000,
        "warning": "Stale data.", "sql": "SELECT v FROM t", "engine": "duckdb",
    });
    let result = &printed(&turn_of([data(sent)]))["results"][0];
    assert_eq!(result["sql"], "SELECT v FROM t");
    assert_eq!(result["possibly_cut"], true);
    assert_eq!(result["total_rows"], 90000);
    assert_eq!(
        result["notes"],
        json!(["Stale data.", "Sent with the rows: engine: \"duckdb\"."])
    );

    let sent = json!({ "rows": [{ "v": 1 }], "analysis": "word ".repeat(100) });
    assert_eq!(
        printed(&turn_of([data(sent.clone())]))["data"],
        json!([sent])
    );
}

#[test]
fn two_tables_with_equal_values_are_two_results() {
    let table = "|region|orders|\n|-|-|\n|West|0|\n";
    let prose = text(&format!("May:\n\n{table}\nJune:\n\n{table}"));
    assert_eq!(turn_of([prose.clone()]).results().count(), 2);
    let as_data = json_part(r#"[{"region":"West","orders":0}]"#);
    assert_eq!(
        turn_of([as_data.clone(), as_data, prose]).results().count(),
        2
    );
}

/// Writes `digits` with `decimals` of them after the decimal mark, and groups the others.
fn write(digits: u64, decimals: usize, (group, mark): (&str, &str)) -> String {
    let padded = format!("{digits:0>width$}", width = decimals + 1);
    let (whole, fraction) = padded.split_at(padded.len() - decimals);
    let whole = askgrid::text::group_digits(whole).replace(',', group);
    if decimals == 0 {
        whole
    } else {
        format!("{whole}{mark}{fraction}")
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_number_in_any_style_reads_back_as_itself(
        digits in prop_oneof![1..10_000_u64, 1..1_000_000_000_000_u64],
        decimals in 0..4_usize,
        marks in select(&[("", "."), (",", "."), (".", ","), (" ", ","), ("\u{202f}", ","), ("'", "."), ("", ",")][..]),
        sign in select(&["{}", "+{}", "-{}", "−{}", "({})", "{}-"][..]),
        unit in select(&["{}", "${}", "{} €", "CHF {}", "{}%", "{} %", "{}e+2"][..]),
    ) {
        let spell = |digits, decimals, sign: &str| sign.replace("{}", &unit.replace("{}", &write(digits, decimals, marks)));
        let cell = spell(digits, decimals, sign);
        // A plus before ten digits is a telephone number, and no mantissa has thousands.
        prop_assume!(!(sign == "+{}" && write(digits, decimals, marks).len() >= 10 && decimals == 0));
        prop_assume!(!(unit.contains('e') && decimals == 0 && !marks.0.is_empty()));
        // The second cell shows which mark the column uses, as a real column's other cells do.
        let turn = turn_of([data(json!({ "columns": ["v"], "rows": [[cell], [spell(25, 2, "{}")]] }))]);

        let shift = if unit.contains('%') { -2 } else if unit.contains('e') { 2 } else { 0 };
        let minus = if matches!(sign, "{}" | "+{}") { "" } else { "-" };
        let expected: f64 = format!("{minus}{digits}e{}", shift - decimals as i32).parse().unwrap();
        let read = only_table(&run_sql(&[turn], "SELECT v FROM result LIMIT 1").unwrap());
        prop_assert_eq!(read.columns()[0].cell(0).float(), Some(expected), "{}", cell);
    }
}

#[test]
fn a_dash_beside_a_currency_is_zero() {
    let turns = [turn_of([text(&one_column("cost", "$ 3.00;$ -;$-"))])];
    assert!(only_table(&turns[0]).notes.is_empty());
    assert_eq!(
        selected(&turns, "SELECT count(cost), avg(cost) FROM result"),
        "[[3,1]]"
    );
}
