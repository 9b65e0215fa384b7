//! Sorting, filtering, statistics and grouping.

use askgrid::table::Kind;
use askgrid::table::query::{Filter, Query, Sort};
use askgrid::table::summary::Summary;

use crate::*;

/// The first column's values in the rows that `query` gives.
fn shown(table: &Table, query: Query) -> String {
    let cells = query
        .rows(table)
        .into_iter()
        .map(|row| table.columns()[0].cell(row as usize).text());
    cells.collect::<Vec<_>>().join(";")
}

fn sorted(table: &Table, descending: bool) -> String {
    shown(
        table,
        Query {
            sort: Some(Sort {
                column: 0,
                descending,
            }),
            filters: vec![],
        },
    )
}

fn filtered(table: &Table, typed: &str) -> Result<String, String> {
    Ok(shown(
        table,
        Query {
            sort: None,
            filters: vec![Filter::parse(table, 0, typed)?],
        },
    ))
}

fn summary(table: &Table) -> Summary {
    Summary::of(&table.columns()[0], &Query::default().rows(table))
}

fn figures(table: &Table) -> String {
    summary(table)
        .figures
        .iter()
        .map(|(name, value)| format!("{name} {value}"))
        .collect::<Vec<_>>()
        .join(" · ")
}

#[test]
fn each_kind_sorts_in_its_own_order_with_missing_values_last() {
    for (cells, up, down) in [
        ("10;;-2;9.5", "-2;9.5;10;", "10;9.5;-2;"),
        (
            "9007199254740993;9007199254740992",
            "9007199254740992;9007199254740993",
            "9007199254740993;9007199254740992",
        ),
        (
            "pear;Apple;Émile;banana",
            "Apple;banana;pear;Émile",
            "Émile;pear;banana;Apple",
        ),
        (
            "customer b;Customer C;customer a",
            "customer a;customer b;Customer C",
            "Customer C;customer b;customer a",
        ),
        (
            "31/01/2026;;01/02/2025",
            "01/02/2025;31/01/2026;",
            "31/01/2026;01/02/2025;",
        ),
        (
            "Mar 1, 2026;Apr 1, 2026",
            "Mar 1, 2026;Apr 1, 2026",
            "Apr 1, 2026;Mar 1, 2026",
        ),
        ("true;None;False", "False;true;None", "true;False;None"),
    ] {
        let table = column("v", cells);
        assert_eq!([sorted(&table, false), sorted(&table, true)], [up, down]);
    }
}

#[test]
fn numbers_that_share_a_float_sort_by_their_digits() {
    let table = json_table(
        r#"{"rows":[[100000000000000000001],[1e+20],[99999999999999999999],[-0.10000000000000000001],[-0.1]]}"#,
    );
    assert_eq!(
        sorted(&table, false),
        "-0.10000000000000000001;-0.1;99999999999999999999;1e+20;100000000000000000001"
    );
}

#[test]
fn equal_values_keep_their_order_either_way() {
    let table = markdown_table("|k|v|\n|-|-|\n|a|1|\n|b|2|\n|c|1|\n|d|2|");
    let by_value = |descending| {
        shown(
            &table,
            Query {
                sort: Some(Sort {
                    column: 1,
                    descending,
                }),
                filters: vec![],
            },
        )
    };
    assert_eq!([by_value(false), by_value(true)], ["a;c;b;d", "b;d;a;c"]);
}

#[test]
fn a_filter_is_text_to_find_or_a_comparison() {
    let numbers = "50;100;1200.5;;9007199254740993";
    let words = "West;Northwest;east;NULL";
    let dates = "2025-12-31;2026-01-01 09:30:00;2026-01-31;2026-02-01;None";
    for (cells, typed, kept) in [
        (numbers, "> 100", "1200.5;9007199254740993"),
        (numbers, "<=100.0", "50;100"),
        (numbers, "= 1,200.50", "1200.5"),
        (numbers, "> 9007199254740992", "9007199254740993"),
        (numbers, "< 1e2", "50"),
        (numbers, "1,2", "1200.5"),
        ("1;;2", "!= null", "1;2"),
        ("1;;2", "<> 1", "2"),
        (words, "WEST", "West;Northwest"),
        (words, "= west", "West"),
        (words, "= 'null'", "NULL"),
        (dates, "= 2026-01-01", "2026-01-01 09:30:00"),
        (
            dates,
            "<= 2026-01",
            "2025-12-31;2026-01-01 09:30:00;2026-01-31",
        ),
        (dates, "> 2025", "2026-01-01 09:30:00;2026-01-31;2026-02-01"),
        (dates, "= NULL", "None"),
    ] {
        assert_eq!(
            filtered(&column("v", cells), typed).as_deref(),
            Ok(kept),
            "{typed}"
        );
    }
}

#[test]
fn a_comparison_that_cannot_be_read_says_how_to_write_it() {
    for typed in ["> many", "> 1,5", ">", "> inf"] {
        assert_eq!(
            filtered(&column("v", "1"), typed).unwrap_err(),
            "v holds numbers: write one as in > 1200.5"
        );
    }
    let dates = column("day", "2026-01-31");
    assert_eq!(
        filtered(&dates, "< 1/2/26").unwrap_err(),
        "day holds dates: write one as in < 2026-01-31"
    );
}

#[test]
fn statistics_are_exact() {
    assert_eq!(
        figures(&column("v", "1730;1200;950;;950")),
        "count 4 · nulls 1 · distinct 3 · min 950 · max 1,730 · sum 4,830 · mean 1,207.5 · median 1,075"
    );
    assert_eq!(summary(&column("v", "0.1;0.2")).figure("sum"), Some("0.3"));
    assert_eq!(
        summary(&column("v", "0.1;0.2")).figure("median"),
        Some("0.15")
    );
    assert_eq!(
        summary(&column("v", "9007199254740993;2")).figure("sum"),
        Some("9,007,199,254,740,995")
    );
    assert_eq!(
        summary(&json_table(r#"{"rows":[[1e3],[1]]}"#)).figure("sum"),
        Some("1,001")
    );
    assert_eq!(
        figures(&column("v", "2026-03-01;;2025-01-31")),
        "count 2 · nulls 1 · distinct 2 · min 2025-01-31 · max 2026-03-01"
    );
    assert_eq!(
        figures(&markdown_table("|v|\n|-|")),
        "count 0 · nulls 0 · distinct 0"
    );
}

#[test]
fn few_values_are_counted_and_many_numbers_make_a_histogram() {
    assert_eq!(
        summary(&column("v", "b;a;b")).bars,
        [("b".into(), 2), ("a".into(), 1)]
    );
    let hundredths: Vec<_> = (0..100).map(|number| format!("0.{number:02}")).collect();
    let Summary {
        bars, is_histogram, ..
    } = summary(&column("v", &hundredths.join(";")));
    assert!(
        is_histogram && bars.len() == 10 && bars.iter().all(|bar| bar.1 == 10),
        "{bars:?}"
    );
    assert_eq!(bars[2].0, "0.2 to 0.3");
}

#[test]
fn grouping_counts_rows_and_adds_up_amounts_but_not_years() {
    let table = markdown_table(
        "|k|year|v|\n|-|-|-|\n|a|2025|0.1|\n|b|2025||\n|c|2025|1|\n|c|2026|2.5|\n|a|2026|0.2|",
    );
    assert_eq!(
        contents(&table.grouped(0)),
        r#"k,count,sum_v,mean_v [["a",2,0.3,0.15],["c",2,3.5,1.75],["b",1,null,null]]"#
    );
}

#[test]
fn some_rows_of_a_column_keep_its_kind_and_spelling() {
    let selected = json_table(r#"{"rows":[["10001",2.0],["00420",0.5]]}"#).select(0..1, &[0, 1]);
    assert_eq!(
        (rows(&selected).as_str(), selected.columns()[0].kind()),
        (r#"[["10001",2.0]]"#, Kind::Text)
    );
}
