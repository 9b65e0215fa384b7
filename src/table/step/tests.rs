//! Steps on small tables, and any run of steps against its own query in SQLite.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::table::{Column, Kind, sql as local_sql};

const ORDERS: &str = "region,day,amount\n\
                      West,2026-01-31,0.10\nEast,2026-02-01,90\nWest,2026-04-05,0.20\nNorth,,\n";

fn shaped(csv: &str, steps: Value) -> Pipeline {
    let steps: Vec<Step> = serde_json::from_str(&steps.to_string()).unwrap();
    Pipeline::new(Table::from_delimited(csv).unwrap().into()).through(&steps)
}

/// The header and the rows as the grid shows them.
fn lines(pipeline: &Pipeline) -> Vec<String> {
    let table = pipeline.to_table();
    let line = |row| table.columns().iter().map(|it| it.rounded(row)).join(" ");
    let rows = (0..table.len()).map(line);
    [table.names().join(" ")].into_iter().chain(rows).collect()
}

fn pivot(share_of: Option<&str>) -> Value {
    json!({ "step": "pivot", "rows": ["month"], "across": "origin", "with_total": false,
            "measure": { "of": ["sum", "flights"] }, "share_of": share_of })
}

const FLIGHTS: &str = "month,origin,flights\nFebruary,JFK,10\nJanuary,JFK,30\nJanuary,EWR,10\n\
                       February,EWR,90\nJanuary,EWR,60\n";

#[test]
fn saved_steps_fit_an_answer_whose_columns_have_moved() {
    let steps = json!([
        { "step": "filter", "column": "amount", "condition": "> 100" },
        { "step": "group", "by": ["region"], "measures": ["count", { "of": ["max", "amount"] }] },
    ]);
    for csv in [
        "region,amount\nWest,1200\nEast,90",
        "amount,region\n1200,West\n90,East",
    ] {
        let pipeline = shaped(csv, steps.clone());
        assert_eq!(
            lines(&pipeline),
            ["region count max_amount", "West 1 1,200"]
        );
    }
}

#[test]
fn a_step_that_no_longer_fits_is_named_wherever_the_table_goes_and_the_others_still_apply() {
    let pipeline = shaped(
        ORDERS,
        json!([
            { "step": "filter", "column": "total", "condition": "> 100" },
            { "step": "hide", "column": "day" },
        ]),
    );
    let table = pipeline.to_table();
    assert_eq!(table.names().join(" "), "region amount");
    let warning = "The step “total > 100” is left out: there is no column total.";
    assert_eq!(table.notes, [warning]);
    assert!(
        pipeline
            .to_sql("orders")
            .contains("-- Left out: total > 100")
    );
}

#[test]
fn a_step_of_a_later_version_is_left_out_and_saved_again_as_it_was() {
    let saved = json!([{ "step": "forecast", "months": 3, "damping": 0.5 }]);
    let pipeline = shaped(ORDERS, saved.clone());
    assert_eq!(pipeline.misfit(0), Some(&StepError::Unknown));
    assert_eq!(json!(pipeline.steps()), saved);
}

#[test]
fn columns_of_one_name_are_told_apart() {
    let pipeline = shaped("a,a\n1,2", json!([{ "step": "hide", "column": "a_2" }]));
    assert_eq!(lines(&pipeline), ["a", "1"]);
}

#[test]
fn a_pivot_of_shares_has_the_shares_of_all_rows_as_its_totals() {
    let pipeline = shaped(FLIGHTS, json!([pivot(Some("row")), { "step": "totals" }]));
    let expected = [
        "month EWR JFK",
        "January 70.0% 30.0%",
        "February 90.0% 10.0%",
        "Total 80.0% 20.0%",
    ];
    assert_eq!(lines(&pipeline), expected);

    let filter = json!({ "step": "filter", "column": "month", "condition": "jan" });
    let pipeline = shaped(
        FLIGHTS,
        json!([pivot(Some("row")), { "step": "totals" }, filter]),
    );
    assert_eq!(lines(&pipeline)[2], "Total ∅ ∅");
}

#[test]
fn the_rows_behind_a_cell_of_a_pivot_are_those_of_its_row_and_its_column() {
    let pipeline = shaped(FLIGHTS, json!([pivot(None)]));
    let mut steps = pipeline.steps().to_vec();
    steps.extend(pipeline.last().drill_into(0, 1));
    let behind = lines(&pipeline.through(&steps));
    assert_eq!(behind[1..], ["January EWR 10", "January EWR 60"]);
}

#[test]
fn a_pivot_into_thousands_of_columns_is_refused_by_name() {
    let rows = (0..2000).map(|id| format!("May,o{id},1")).join("\n");
    let pipeline = shaped(
        &format!("month,origin,flights\n{rows}"),
        json!([pivot(None)]),
    );
    let refusal = pipeline.misfit(0).unwrap().to_string();
    assert!(refusal.contains("origin has 2,000 values"), "{refusal}");
}

#[test]
fn sums_keep_every_digit() {
    let pipeline = shaped(
        "k,v\na,9007199254740993.01\na,0.02\nb,0.1",
        json!([
            { "step": "window", "function": "running_total", "column": "v", "within": [] },
            { "step": "window", "function": "change", "column": "v", "within": ["k"] },
            { "step": "totals" },
        ]),
    );
    let table = pipeline.to_table();
    let cell = |name, row| table.column(name).unwrap().cell(row).text();
    assert_eq!(cell("v_running_total", 1), "9007199254740993.03");
    assert_eq!(cell("v_change", 1), "-9007199254740992.99");
    assert_eq!(cell("v", 3), "9007199254740993.13");
}

#[test]
fn groups_and_computed_columns_are_whole_when_their_rows_are_shared_among_threads() {
    let rows = |count, row: &str| format!("{row}\n").repeat(count);
    let csv = [
        "k,v\n".into(),
        rows(60_000, "1,0.1"),
        rows(30_000, "2,3"),
        rows(30_000, "1.0,0.05"),
    ];
    let steps = json!([
        { "step": "compute", "name": "twice", "expression": "v * 2" },
        { "step": "group", "by": ["k"], "measures": ["count", { "of": ["sum", "twice"] }] },
    ]);
    let table = shaped(&csv.concat(), steps).to_table();
    assert_eq!(
        json!(table.rows()).to_string(),
        "[[1,90000,15000],[2,30000,180000]]"
    );
}

#[test]
fn a_mean_of_means_says_that_it_is_one_and_averages_have_no_total() {
    let pipeline = shaped(
        "origin,avg_delay\nJFK,10\nJFK,20\nEWR,5",
        json!([
            { "step": "rename", "column": "avg_delay", "name": "delay" },
            { "step": "group", "by": ["origin"], "measures": [{ "of": ["mean", "delay"] }] },
            { "step": "totals" },
        ]),
    );
    assert_eq!(lines(&pipeline)[1..], ["EWR 5", "JFK 15", "Total ∅"]);
    assert!(pipeline.to_table().notes[0].contains("mean of means"));
}

#[test]
fn the_rest_of_a_top_list_is_one_row() {
    let top = json!([{ "step": "top", "column": "amount", "count": 1, "with_rest": true }]);
    let expected = ["East 2026-02-01 90.00", "Other (3) ∅ 0.30"];
    assert_eq!(lines(&shaped(ORDERS, top))[1..], expected);
}

#[test]
fn an_agents_total_row_is_not_counted_again() {
    let pipeline = shaped(
        "region,amount\nWest,1\nEast,2\nNorth,5\nTotal,8",
        json!([
            { "step": "window", "function": "share", "column": "amount", "within": [] },
            { "step": "totals" },
        ]),
    );
    assert_eq!(lines(&pipeline)[3..], ["North 5 62.5%", "Total 8 100.0%"]);
}

#[test]
fn shares_add_up_to_a_whole() {
    let share = json!({ "step": "window", "function": "share", "column": "v", "within": [] });
    let table = shaped("v\n1\n1\n1", json!([share, { "step": "totals" }])).to_table();
    assert_eq!(table.columns()[1].cell(3).text(), "1");
}

#[test]
fn a_format_changes_how_a_value_shows_and_carries_into_its_sums() {
    let format =
        |column, format| json!({ "step": "format", "columns": [column], "format": format });
    let money = format("amount", json!({ "unit": "€", "scale": "thousands" }));
    let date = format("day", json!({ "date": "day_month_name" }));
    let csv = "day,amount\n2026-01-05,1250\n2026-01-05,2000";
    let pipeline = shaped(csv, json!([money, date]));
    assert_eq!(lines(&pipeline)[1], "5 Jan 2026 €1.3k");
    assert_eq!(pipeline.to_table().columns()[1].cell(0).text(), "1250");

    let group = json!({ "step": "group", "by": ["day"], "measures": [] });
    assert_eq!(
        lines(&shaped(csv, json!([money, date, group])))[1],
        "5 Jan 2026 2 €3.3k €1.6k"
    );
    let dollars = shaped("amount\n$5", json!([money]));
    assert!(
        dollars
            .misfit(0)
            .unwrap()
            .to_string()
            .contains("converts nothing")
    );
}

#[test]
fn a_type_can_be_corrected_and_cells_that_do_not_fit_it_are_named() {
    let read = |cells: &str, to| {
        let retype = json!([{ "step": "retype", "column": "c", "to": to }]);
        let pipeline = shaped(
            &format!("c\tother\n{}\tx", cells.replace(' ', "\tx\n")),
            retype,
        );
        let table = pipeline.to_table();
        let shown = (0..table.len()).map(|row| table.columns()[0].rounded(row));
        (shown.format(" ").to_string(), table.notes.join(" "))
    };
    assert_eq!(
        read("01/02/2026 03/04/2026", "day_first"),
        ("2026-02-01 2026-04-03".into(), "".into())
    );
    assert_eq!(read("01/02/2026", "month_first").0, "2026-01-02");
    assert_eq!(read("20260131", "year_first").0, "2026-01-31");
    assert_eq!(read("2026-03", "year_first").0, "2026-03-01");
    assert_eq!(read("1.200 3.450", "decimal_comma").0, "1,200 3,450");
    assert_eq!(read("74.6 5.0", "percent").0, "74.6% 5.0%");
    assert_eq!(read("10500 70", "label").0, "10500 70");
    let (shown, notes) = read("007 soon", "number");
    assert_eq!(shown, "7 ∅");
    assert!(notes.contains("1 cell such as “soon”"), "{notes}");
}

#[test]
fn an_expression_divides_exactly_and_can_be_nothing_but_an_expression() {
    let computed = |expression: &str| {
        let step = json!([{ "step": "compute", "name": "x", "expression": expression }]);
        let pipeline = shaped("a,b\n7,2\n1,0", step);
        match pipeline.misfit(0) {
            Some(misfit) => misfit.to_string(),
            None => pipeline.to_table().columns()[2]
                .cells()
                .map(|it| it.text())
                .join(","),
        }
    };
    for (expression, outcome) in [
        ("a / b -- half", "3.5,"),
        ("a * 0.1 + 0.2", "0.9,0.3"),
        ("rank() OVER (ORDER BY a)", "2,1"),
        ("a + c", "no such column: c"),
        ("sum(a)", "one value for all the rows"),
        ("a) FROM sqlite_master --", "no partner"),
        ("(SELECT 1)", "cannot hold a query"),
        ("date_trunc('x' || a, MONTH)", "x7"),
    ] {
        let computed = computed(expression);
        assert!(computed.contains(outcome), "{expression}: {computed}");
    }
}

#[test]
fn steps_share_the_cells_of_their_source() {
    let pipeline = shaped(
        ORDERS,
        json!([
            { "step": "filter", "column": "region", "condition": "st" },
            { "step": "sort", "keys": [{ "column": "day", "descending": true }] },
            { "step": "rename", "column": "amount", "name": "sales" },
            { "step": "period", "column": "day", "period": "quarter" },
            { "step": "totals" },
        ]),
    );
    assert_eq!(lines(&pipeline)[1], "West 2026-04-05 2026-Q2 0.20");
    let last = pipeline.last().view.table.columns();
    for (source, shaped) in pipeline.source().columns().iter().zip(last) {
        assert!(Arc::ptr_eq(&source.cells, &shaped.cells));
    }
}

/// A table with nulls, ties, names in two letter cases, months and dates.
fn any_table() -> impl Strategy<Value = Table> {
    let one_of = |values: Value| proptest::sample::select(values.as_array().unwrap().clone());
    let row = (
        one_of(json!(["West", "west", "East", "it's", null])),
        one_of(json!(["March", "January", "April"])),
        one_of(json!([
            "2025-12-31",
            "2026-01-04",
            "2026-01-05",
            "2026-05-17",
            null
        ])),
        // Quarters add up exactly as floats too, so SQLite finds the same ties.
        proptest::option::weighted(
            0.85,
            (-8..40).prop_map(|quarters| f64::from(quarters) / 4.0),
        ),
        1..4,
    );
    proptest::collection::vec(row, 1..14).prop_map(|rows| {
        let columns = ["region", "when", "sold on", "amount", "units"];
        let mut table =
            Table::from_json(&json!({ "columns": columns, "rows": rows }).to_string()).unwrap();
        table.possibly_cut = true;
        table
    })
}

/// One of each kind of step that SQL can say exactly, chosen by `dice` among the columns of a stage.
fn some_step(stage: &Stage, [kind, a, b, c]: [usize; 4]) -> Option<Step> {
    fn pick<T: Clone>(options: &[T], die: usize) -> Option<T> {
        options.get(die % options.len().max(1)).cloned()
    }
    let columns = stage.named_columns();
    let among = |suits: fn(&Column) -> bool, die| {
        let suiting = columns.iter().filter(|(_, column)| suits(column));
        pick(&suiting.map(|(name, _)| name.clone()).collect_vec(), die)
    };
    // Two floats that differ in their last bit would be two keys to SQLite.
    let is_exact = |column: &Column| column.cells().all(|cell| cell.text().len() <= 10);
    let key = |die| {
        among(|_| true, die).filter(|name| {
            columns
                .iter()
                .any(|(it, column)| it == name && is_exact(column))
        })
    };
    let label = |die| among(|column| !column.is_measure(), die);
    let amount = |die| {
        among(
            |column| column.is_measure() && column.cells().all(|cell| cell.text().len() <= 10),
            die,
        )
    };
    let date = |die| among(|column| matches!(column.kind(), Kind::Date(_)), die);
    let measure = |die: usize| match pick(&Aggregate::ALL, die / 7) {
        Some(aggregate) if !die.is_multiple_of(7) => Some(Measure::Of(aggregate, amount(die)?)),
        _ => Some(Measure::Count),
    };
    let filter = |column, conditions: &[&str]| {
        let condition = pick(conditions, b)?.to_owned();
        Some(Step::Filter { column, condition })
    };
    let sort_key = |die: usize| {
        let descending = die.is_multiple_of(3);
        Some(SortKey {
            column: key(die / 3)?,
            descending,
        })
    };
    Some(match kind % 17 {
        0 => Step::Sort {
            keys: vec![sort_key(a)?, sort_key(b)?],
        },
        1 => filter(amount(a)?, &["> 0.5", "<= 2", "!= 1", "= null"])?,
        2 => filter(
            date(a)?,
            &[
                "= 2026-01",
                "!= 2026",
                ">= 2026-01-05",
                "<= 2026-01",
                "> 2025",
            ],
        )?,
        3 => filter(
            "region".into(),
            &["st", "= WEST", "< j", "= it's", "!= null"],
        )?,
        4 => Step::Top {
            column: amount(a)?,
            count: b % 4 + 1,
            // Among dates or months, the word Other has no place in the order.
            with_rest: c.is_multiple_of(2) && label(0).as_deref() == Some("region"),
        },
        5 => Step::Hide { column: key(a)? },
        6 => Step::Move {
            column: key(a)?,
            position: b % 5,
        },
        7 => Step::Rename {
            column: key(a)?,
            name: stage.free_name("order"),
        },
        8 => Step::Compute {
            name: stage.free_name("x"),
            expression: pick(
                &["# / 2", "# * # - 1", "lag(#) OVER ()", "max(#) OVER ()"],
                b,
            )?
            .replace('#', &crate::text::sql::quote_name(&amount(a)?)),
        },
        9 | 10 => Step::Window {
            function: pick(&Window::ALL, b)?,
            column: amount(a)?,
            within: label(c / 2)
                .filter(|_| c.is_multiple_of(2))
                .into_iter()
                .collect(),
        },
        11 => Step::Period {
            column: date(a)?,
            period: pick(&Period::ALL, b)?,
        },
        12 => Step::Group {
            by: [label(a)?, label(a / 5)?].into_iter().unique().collect(),
            measures: if b.is_multiple_of(3) {
                Vec::new()
            } else {
                vec![measure(b)?, measure(c)?]
            },
        },
        13 => Step::Pivot(Pivot {
            rows: vec![label(a)?],
            across: label(a + 1)?,
            measure: measure(b)?,
            share_of: pick(
                &[
                    None,
                    Some(Whole::Row),
                    Some(Whole::Column),
                    Some(Whole::Table),
                ],
                c,
            )?,
            with_total: c.is_multiple_of(3),
        }),
        14 => {
            // Amounts in several units would keep their spellings, which SQL does not have.
            let unit = columns
                .iter()
                .find(|(name, _)| Some(name) == amount(a).as_ref())?
                .1
                .unit();
            let kept = columns
                .iter()
                .filter(|(_, it)| !it.is_measure() || it.unit() != unit);
            Step::Unpivot {
                keep: kept.map(|(name, _)| name.clone()).collect(),
            }
        }
        15 => stage.drill_into(a % 3, b % 4)?,
        _ => Step::Totals,
    })
}

/// Each row as a line, with its numbers to the digits on which floats and decimals agree.
fn comparable(rows: &Value) -> Vec<String> {
    let cell = |cell: &Value| match cell.as_f64() {
        Some(number) => format!("{:.6}", number + 1.234e-8),
        None => cell.to_string(),
    };
    let line = |row: &Value| row.as_array().unwrap().iter().map(cell).join(" ");
    rows.as_array().unwrap().iter().map(line).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_step_gives_what_its_query_gives_in_sqlite_and_keeps_the_cut_mark(
        table in any_table(),
        throws in proptest::collection::vec(proptest::array::uniform4(0..1000_usize), 1..7),
    ) {
        let tables = BTreeMap::from([("orders".to_owned(), Arc::new(table))]);
        let mut pipeline = Pipeline::new(tables["orders"].clone());
        for dice in throws {
            let mut steps = pipeline.steps().to_vec();
            steps.extend(some_step(pipeline.last(), dice));
            let saved = serde_json::to_string(&steps).unwrap();
            prop_assert_eq!(&serde_json::from_str::<Vec<Step>>(&saved).unwrap(), &steps);
            pipeline = pipeline.through(&steps);

            let query = pipeline.to_sql("orders");
            let answer = local_sql::run(&query, &tables, || false);
            let answer = answer.unwrap_or_else(|error| panic!("{error}\n{query}"));
            let theirs: Value = serde_json::from_str(&answer).unwrap();
            let table = pipeline.to_table();
            prop_assert!(table.possibly_cut);
            let columns = theirs["columns"].as_array().unwrap().iter();
            let names = columns.map(|column| column.get("name").unwrap_or(column)).collect_vec();
            prop_assert_eq!(json!(names), json!(table.names().collect_vec()), "{}", query);
            let mut rows = [comparable(&json!(table.rows())), comparable(&theirs["rows"])];
            // Otherwise the query leaves the order of ties open.
            if !query.contains("row_order") {
                for rows in &mut rows {
                    rows.sort();
                }
            }
            prop_assert_eq!(&rows[0], &rows[1], "{}", query);
        }
    }
}
