use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::table::read::{FileFormat, LoadOptions};

fn csv(text: &str) -> Table {
    FileFormat::Delimited
        .read(text.as_bytes(), &LoadOptions::default())
        .unwrap()
}

fn side(table: &Table) -> Side<'_> {
    Side {
        name: "result",
        label: "side".into(),
        is_agent: false,
        reference: Reference::default(),
        table,
        sql: None,
    }
}

fn outcome(old: &Table, new: &Table, options: &Options) -> Value {
    let comparison = compare(side(old), side(new), options).unwrap();
    serde_json::from_str(&serde_json::to_string(&comparison.json(usize::MAX)).unwrap()).unwrap()
}

fn of(old: &str, new: &str) -> Value {
    outcome(&csv(old), &csv(new), &Options::default())
}

fn within(tolerance: &str, old: &str, new: &str) -> Value {
    let options = Options {
        key: Vec::new(),
        tolerance: Some(tolerance.parse().unwrap()),
    };
    outcome(&csv(old), &csv(new), &options)
}

#[test]
fn a_renamed_column_and_changed_added_and_gone_rows_are_told_apart() {
    let found = of(
        "region,orders\nWest,120\nNorth,80\nSouth,45",
        "order_count,Region\n80,North\n126,West\n7,East",
    );
    assert_eq!(found["key"], json!(["Region"]));
    assert_eq!(
        found["columns"]["renamed"],
        json!({"orders": "order_count", "region": "Region"})
    );
    assert_eq!(
        found["rows"],
        json!({"same": 1, "changed": 1, "added": 1, "removed": 1})
    );
    assert_eq!(
        found["changes"],
        json!([{"key": ["West"], "column": "order_count", "old": 120, "new": 126, "delta": 6}])
    );
    assert_eq!(found["removed_rows"], json!([["South"]]));
}

#[test]
fn spelling_does_not_count_but_every_digit_and_a_currency_do() {
    assert_eq!(
        of("k,v\na,\"$1,200.50\"\nb,$3", "k;v\na;1200,5\nb;3,00")["same"],
        true
    );
    assert_eq!(
        of(
            "day,v\n2026-12-25,1\n2026-12-26,2",
            "day,v\n25/12/2026,1\n26/12/2026,2"
        )["same"],
        true
    );
    assert_eq!(
        of("k,v\na,$5\nb,$6", "k,v\na,€5\nb,€6")["changes"][0]["delta"],
        Value::Null
    );
    assert_eq!(
        of("k,v\nSüd,1\nb,2", "k,v\nSu\u{308}d,1\nb,2")["same"],
        true
    );
    let long = of(
        "k,v\na,12345678901234567890.1\nb,1",
        "k,v\na,12345678901234567890.2\nb,1",
    );
    assert_eq!(long["changes"][0]["delta"].to_string(), "0.1");
}

#[test]
fn null_is_not_zero_and_a_word_among_numbers_is_not_null() {
    assert_eq!(
        of("k,v\na,\nb,1\nc,2", "k,v\na,0\nb,1\nc,2")["rows"]["changed"],
        1
    );
    assert_eq!(
        within("5", "k,v\na,\nb,1\nc,2", "k,v\na,0\nb,1\nc,2")["rows"]["changed"],
        1
    );
    assert_eq!(
        of("k,v\na,\nb,1\nc,2", "k,v\na,pending\nb,1\nc,2")["rows"]["changed"],
        1
    );
    assert_eq!(
        of("k,v\na,3\nb,4\nc,1.0", "k,v\na,x\nb,y\nc,1")["rows"]["changed"],
        2
    );
}

#[test]
fn a_key_can_have_several_columns_and_a_rank_is_not_one() {
    let found = of(
        "r,m,v\nW,Jan,1\nW,Feb,2\nN,Jan,3\nN,Feb,4",
        "r,m,v\nN,Feb,9\nW,Jan,1\nW,Feb,2\nN,Jan,3",
    );
    assert_eq!(found["key"], json!(["r", "m"]));
    assert_eq!(found["changes"][0]["key"], json!(["N", "Feb"]));
    assert_eq!(
        of("rank,city,v\n1,A,9\n2,B,8", "rank,city,v\n1,B,10\n2,C,9")["key"],
        json!(["city"])
    );
}

#[test]
fn with_no_key_repeats_count() {
    let found = of("k,v\na,1.5\na,1.5\nb,2.5", "k,v\na,1.5\nb,2.5\nb,2.5");
    assert_eq!(found["key"], json!([]));
    assert_eq!(
        found["rows"],
        json!({"same": 2, "changed": 0, "added": 1, "removed": 1})
    );
}

#[test]
fn a_single_number_is_one_changed_row() {
    let found = of("total\n120", "n\n126");
    assert_eq!(
        found["rows"],
        json!({"same": 0, "changed": 1, "added": 0, "removed": 0})
    );
    assert_eq!(found["changes"][0]["delta"], 6);
}

#[test]
fn a_tolerance_holds_to_its_edge_with_or_without_a_key() {
    assert_eq!(
        within("0.5%", "k,v\na,200\nb,1", "k,v\na,201\nb,1")["same"],
        true
    );
    assert_eq!(
        within("0.5%", "k,v\na,200\nb,1", "k,v\na,201.01\nb,1")["same"],
        false
    );
    assert_eq!(
        within("0.01", "k,v\na,1.10\na,2.20", "k,v\na,2.21\na,1.09")["same"],
        true
    );
    assert_eq!(
        within("1%", "k,year\na,2025\nb,2025", "k,year\na,2026\nb,2025")["same"],
        false
    );
    for wrong in ["", "%", "-1", "0,5", "abc", "1e99999"] {
        assert!(wrong.parse::<Tolerance>().is_err(), "{wrong}");
    }
}

#[test]
fn swapped_measures_other_days_and_other_totals_are_not_the_same() {
    assert_eq!(
        of("orders,refunds\n100,5", "order_count,refund_count\n5,100")["same"],
        false
    );
    assert_eq!(
        of("orders,refunds\n100,5", "refund_count,order_count\n5,100")["same"],
        true
    );
    assert_eq!(
        within(
            "0.5%",
            "day,n\n20260101,1\n20260102,2",
            "day,n\n20260301,1\n20260302,2"
        )["same"],
        false
    );
    let stores = within("1%", "k,store\na,1001\nb,7", "k,store\na,1003\nb,7");
    assert_eq!(
        stores["notes"],
        json!(["The tolerance covers differences in store."])
    );
    let rows = "r,v,avg_price\nA,1,5\nB,2,7\n";
    assert_eq!(
        of(&format!("{rows}Total,3,6"), &format!("{rows}Total,3,99"))["same"],
        false
    );
    let lone = of(&format!("{rows}Total,3,6"), rows);
    assert_eq!(
        (&lone["same"], &lone["notes"]),
        (&json!(true), &json!(["The old side's total is left out."]))
    );
    assert_eq!(
        of("r,v\nA,1\nA,2\nB,3", "r,v\nA,2\nA,5\nB,3")["key"],
        json!([])
    );
}

#[test]
fn a_chosen_key_must_exist_and_be_unique() {
    let table = csv("k,v\na,1\na,2");
    let refusal = |name: &str| {
        let options = Options {
            key: vec![name.into()],
            tolerance: None,
        };
        compare(side(&table), side(&table), &options)
            .err()
            .unwrap()
            .to_string()
    };
    assert!(refusal("K").contains("a stands in more than one row"));
    assert!(refusal("x").ends_with("share: k, v"));
}

#[test]
fn a_cut_side_and_tables_with_nothing_in_common_say_so() {
    let whole = csv("k,v\na,1\nb,2");
    let mut cut = csv("k,v\na,1");
    cut.possibly_cut = true;
    let note = outcome(&whole, &cut, &Options::default())["notes"][0].to_string();
    assert!(note.contains("new side is cut") && note.contains("may only be unseen"));
    assert!(
        of("a,b\nx,1\ny,2", "c,d\np,7\nq,8")["notes"][0]
            .to_string()
            .contains("nothing in common")
    );
}

#[test]
fn the_largest_change_comes_first_and_a_saved_comparison_reads_back() {
    let (old, new) = (
        csv("k,v\na,$10\nb,$200\nc,$5"),
        csv("k,v\na,$11\nb,$150\nd,$1"),
    );
    let saved = compare(side(&old), side(&new), &Options::default())
        .unwrap()
        .save()
        .unwrap();
    let saved: SavedComparison =
        serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
    let changes = saved.changes();
    let line = |row| {
        changes
            .columns()
            .iter()
            .map(|column| column.rounded(row))
            .join("|")
    };
    assert_eq!(line(0), "changed|b|$200|$150|-$50|-25.00");
    assert_eq!(line(1), "changed|a|$10|$11|+$1|+10.00");
    assert_eq!(line(2), "added|d|∅|$1|∅|∅");
    assert_eq!(
        saved.side_by_side().names().join("|"),
        "row|k|v before|v after"
    );
}

/// Rows of small numbers, so that many columns hold the same values, and an order for rows and columns.
fn shuffled_grid() -> impl Strategy<Value = (Vec<Vec<u8>>, Vec<usize>, Vec<usize>)> {
    (2..12_usize, 1..7_usize).prop_flat_map(|(rows, columns)| {
        (
            prop::collection::vec(prop::collection::vec(0..3_u8, columns), rows),
            Just((0..rows).collect_vec()).prop_shuffle(),
            Just((0..=columns).collect_vec()).prop_shuffle(),
        )
    })
}

/// Column 0 names the rows.
fn table_of(grid: &[Vec<u8>], rows: &[usize], columns: &[usize], prefix: &str) -> Table {
    let cell = |row: usize, column: usize| match column {
        0 => json!(format!("item {row}")),
        _ => json!(grid[row][column - 1]),
    };
    let names = columns
        .iter()
        .map(|column| format!("{prefix}{column}"))
        .collect_vec();
    let rows = rows.iter().map(|&row| {
        columns
            .iter()
            .map(|&column| cell(row, column))
            .collect_vec()
    });
    Table::from_json(&json!({"columns": names, "rows": rows.collect_vec()}).to_string()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_shuffled_and_renamed_table_is_the_same((grid, rows, columns) in shuffled_grid()) {
        let old = table_of(&grid, &rows.iter().copied().sorted().collect_vec(), &(0..columns.len()).collect_vec(), "a");
        let new = table_of(&grid, &rows, &columns, "b");
        prop_assert_eq!(&outcome(&old, &new, &Options::default())["same"], true);
    }

    #[test]
    fn one_changed_cell_is_found_and_only_it((mut grid, rows, columns) in shuffled_grid(), renames: bool) {
        let old = table_of(&grid, &rows.iter().copied().sorted().collect_vec(), &(0..columns.len()).collect_vec(), "a");
        let row = rows[0];
        grid[row][0] = 9;
        let prefix = if renames { "b" } else { "a" };
        let found = outcome(&old, &table_of(&grid, &rows, &columns, prefix), &Options::default());
        prop_assert_eq!(found["changes"].as_array().unwrap().len(), 1);
        prop_assert_eq!(&found["changes"][0]["key"], &json!([format!("item {row}")]));
        prop_assert_eq!(&found["changes"][0]["column"], &json!(format!("{prefix}1")));
        prop_assert_eq!(&found["rows"]["same"], &json!(grid.len() - 1));
    }
}
