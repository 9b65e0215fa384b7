//! Total rows: kept as they came, and counted by nothing.

use askgrid::table::query::{Query, Sort};
use askgrid::table::summary::Summary;

use crate::support::assert_mentions;
use crate::*;

/// Rows are parted by semicolons here.
fn table(header: &str, rows: &str) -> Arc<Table> {
    markdown_table(&format!(
        "|{header}|\n|-|-|\n|{}|\n",
        rows.replace(';', "|\n|")
    ))
}

fn sum(table: &Table, column: usize) -> String {
    let summary = Summary::of(&table.columns()[column], &Query::default().rows(table));
    summary.figure("sum").unwrap().to_owned()
}

#[test]
fn a_total_is_left_out_of_sorts_sums_charts_and_queries_but_stays_in_the_rows() {
    let turn = turn_of([text(
        "|Region|Orders|\n|-|-|\n|North|900|\n|South|1200|\n|East|80|\n|Total|2180|",
    )]);
    let table = only_table(&turn);
    let by_orders = Query {
        sort: Some(Sort {
            column: 1,
            descending: true,
        }),
        filters: Vec::new(),
    };
    assert_eq!(by_orders.rows(&table), [1, 0, 2]);
    assert_eq!(sum(&table, 1), "2,180");
    assert_eq!(table.grouped(0).len(), 3);
    assert_eq!(
        readouts(&Chart::of(table.clone(), 0, Some(1), None, &[])).len(),
        3
    );
    assert_eq!(
        selected(&[turn], "SELECT sum(orders), count(*) FROM result"),
        "[[2180,3]]"
    );

    assert_eq!(table.extent(), "3 rows and a total");
    assert!(rows(&table).ends_with(r#"["Total",2180]]"#));
    assert!(exported(&holding(table), Format::Csv).ends_with("Total,2180\n"));
}

#[test]
fn totals_are_found_in_their_usual_forms() {
    for (header, rows, extent) in [
        (
            "k|v",
            "a|$1.50;b|$2.25;**Grand Total**|**$3.75**",
            "2 rows and a total",
        ),
        ("k|v", "a|33%;b|33%;c|33%;TOTAL|100%", "3 rows and a total"),
        (
            "k|v",
            "a|$1.2M;b|$2.3M;Total (all regions)|$3.5M",
            "2 rows and a total",
        ),
        ("year|v", "2024|1;2025|2;Total|3", "2 rows and a total"),
        ("k|v", "Total|3;a|1;b|2", "2 rows and a total"),
        ("k|v", "a|1;b|2;All regions|3", "2 rows and a total"),
        ("k|v", "a|1;b|2;Gesamt|3", "2 rows and a total"),
        (
            "k|v|mean",
            "a|10|4.0;b|30|8.0;Total|40|7.0",
            "2 rows and a total",
        ),
        (
            "k|v",
            "a|1;b|2;North total|3;c|4;Subtotal|4;Total|7",
            "3 rows and 3 totals",
        ),
        (
            "k|city|v",
            "N|a|1;N|b|2;N|Total|3;S|c|4;S|d|5;S|Total|9;Total||12",
            "4 rows and 3 totals",
        ),
    ] {
        let table = table(header, rows);
        assert_eq!(table.extent(), extent, "{rows}");
        assert_eq!(table.notes, [""; 0], "{rows}");
    }
}

#[test]
fn the_label_of_a_total_does_not_spoil_its_column() {
    let table = table("day|v", "2026-01-31|1;2026-02-01|2;Total|3");
    assert!(matches!(
        table.columns()[0].kind(),
        askgrid::table::Kind::Date(_)
    ));
}

#[test]
fn a_row_that_is_merely_named_total_is_data() {
    let companies = table("company|v", "Shell|5;BP|3;Total Energies|4;Eni|2");
    assert_eq!(sum(&companies, 1), "14");
    assert_eq!(companies.notes, [""; 0]);

    for rows in ["Shell|5;Total|4;Eni|2", "a|1;b|2;Total|4"] {
        let table = table("k|v", rows);
        assert_eq!(table.extent(), "3 rows");
        assert_mentions(
            &table.notes.concat(),
            &["“Total” is not the sum", "sums include it"],
        );
    }
}

#[test]
fn a_doubt_about_a_total_is_noted_and_follows_into_queries() {
    let wrong = table("k|n|v", "a|1|10;b|2|20;Total|3|45");
    assert_eq!(sum(&wrong, 2), "30");
    assert_mentions(&wrong.notes.concat(), &["“Total”, v is not the sum"]);

    let rollup = turn_of([json_part(
        r#"{"columns":["k","v"],"rows":[[null,3],["a",1],["b",2]]}"#,
    )]);
    let summed = only_table(&run_sql(&[rollup], "SELECT sum(v) FROM result").unwrap());
    assert_mentions(&summed.notes.concat(), &["The first row has no label"]);
}
