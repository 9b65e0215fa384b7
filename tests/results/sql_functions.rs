//! What local SQL adds to SQLite: values, notes wherever it would surprise, and BigQuery's functions.

use serde_json::json;

use crate::support::assert_mentions;
use crate::*;

fn context(markdown: &str) -> [Turn; 1] {
    [turn_of([text(markdown)])]
}

fn shops() -> [Turn; 1] {
    context(
        "|shop|revenue|orders|margin|day|month|code|open|\n|-|-|-|-|-|-|-|-|\n\
         |Ash|$955.50|980|82%|31/01/2026|March|007|true|\n\
         |Birch|$12,400.00|1,250|9.5%|None|January|12|false|\n\
         |Cedar|$3,100.25|10,400|n/a|15/03/2026|February|9|true|",
    )
}

#[track_caller]
fn notes(turns: &[Turn], sql: &str) -> String {
    only_table(&run_sql(turns, sql).unwrap()).notes.concat()
}

#[test]
fn a_query_sees_values() {
    for (sql, expected) in [
        (
            "SELECT sum(revenue), sum(orders) FROM result",
            "[[16455.75,12630]]",
        ),
        (
            "SELECT shop FROM result ORDER BY revenue DESC",
            r#"[["Birch"],["Cedar"],["Ash"]]"#,
        ),
        (
            "SELECT margin - 0.648 FROM result",
            "[[0.172],[-0.553],[null]]",
        ),
        (
            "SELECT max(day), count(day) FROM result",
            r#"[["2026-03-15",2]]"#,
        ),
        (
            "SELECT month FROM result ORDER BY month",
            r#"[["January"],["February"],["March"]]"#,
        ),
        (
            "SELECT max(a.month) FROM result a JOIN result b USING (shop)",
            r#"[["March"]]"#,
        ),
        (
            "SELECT rowid, shop FROM result WHERE code = '007'",
            r#"[[1,"Ash"]]"#,
        ),
    ] {
        assert_eq!(selected(&shops(), sql), expected, "{sql}");
        assert_eq!(notes(&shops(), sql), "", "{sql}");
    }
}

#[test]
fn times_with_different_offsets_compare_as_moments() {
    let turns = context("|at|\n|-|\n|2026-01-01T10:00:00+05:00|\n|2026-01-01T06:00:00Z|");
    assert_eq!(
        selected(&turns, "SELECT max(at) FROM result"),
        r#"[["2026-01-01T06:00:00Z"]]"#
    );
}

#[test]
fn a_column_keeps_its_unit_through_a_sum_but_not_through_arithmetic() {
    let sql = "SELECT revenue, round(avg(margin), 2) m, revenue * 2, count(revenue) FROM result";
    let turn = run_sql(&shops(), sql).unwrap();
    assert_eq!(
        printed(&turn)["results"][0]["types"],
        json!(["money", "percent", "number", "number"])
    );
}

#[test]
fn each_surprise_has_a_note_with_the_way_round() {
    for (sql, words) in [
        ("SELECT 7 / 2", "safe_divide"),
        (
            "SELECT shop FROM result WHERE orders / 1000 > 1",
            "dropped a remainder",
        ),
        ("SELECT sum(code) FROM result", "code holds text"),
        (
            "SELECT c + 1 FROM (SELECT code AS c FROM result)",
            "code holds text",
        ),
        (
            "SELECT shop FROM result r WHERE r.code > 10",
            "greater than any number",
        ),
        ("SELECT day - 1 FROM result", "date_diff"),
        ("SELECT shop FROM result WHERE open", "lower(open) = 'true'"),
        (
            "SELECT shop FROM result WHERE revenue > '1000'",
            "with no quotes",
        ),
        ("SELECT 1234567890123456.78 + 0.01", "15 digits"),
        ("SELECT 9223372036854775807 + 2", "15 digits"),
    ] {
        assert_mentions(&notes(&shops(), sql), &[words]);
    }
    assert_eq!(selected(&[], "SELECT 7 / 2"), "[[3]]");
    for sql in [
        "SELECT 6 / 2",
        "SELECT 7.0 / 2",
        "SELECT revenue / 3, '1/2' FROM result",
        "SELECT * FROM result",
    ] {
        assert_eq!(notes(&shops(), sql), "", "{sql}");
    }
}

#[test]
fn a_computed_number_never_borrows_the_digits_of_a_long_one() {
    let turns = context("|v|w|\n|-|-|\n|1.00000000000000000001|0.25|\n|3.5|0.75|");
    assert_eq!(
        selected(&turns, "SELECT sum(w), min(v) FROM result"),
        "[[1,1.00000000000000000001]]"
    );

    let turns = context("|v|\n|-|\n|1234567890123456.78|");
    assert_eq!(
        selected(&turns, "SELECT v + 0.01 FROM result"),
        "[[1234567890123460]]"
    );
    assert_mentions(
        &notes(&turns, "SELECT v + 0.01 FROM result"),
        &["more digits than the 15"],
    );
}

#[test]
fn an_amount_beyond_64_bits_compares_as_a_number() {
    let turns = context("|v|\n|-|\n|5|\n|-99999999999999999999|");
    for sql in [
        "SELECT min(v) FROM result",
        "SELECT v FROM result WHERE v < 0",
    ] {
        assert_eq!(selected(&turns, sql), "[[-99999999999999999999]]");
    }
}

#[test]
fn a_stray_word_is_no_number_in_a_sum_and_keeps_its_name_in_a_group() {
    let turns = context("|v|\n|-|\n|10|\n|pending|\n|2|");
    assert_eq!(
        selected(&turns, "SELECT max(v), avg(v) FROM result"),
        "[[10,6]]"
    );
    assert_mentions(&notes(&turns, "SELECT max(v) FROM result"), &["“pending”"]);
    assert_eq!(
        selected(&turns, "SELECT v FROM result GROUP BY v"),
        r#"[[2],[10],["pending"]]"#
    );
}

#[test]
fn adding_columns_in_two_currencies_is_noted() {
    let turns = context("|usd|eur|\n|-|-|\n|$1|€2|");
    assert_mentions(
        &notes(&turns, "SELECT usd + eur FROM result"),
        &["usd is in $ and eur is in €"],
    );
    assert_eq!(notes(&turns, "SELECT sum(usd), sum(eur) FROM result"), "");
}

#[test]
fn functions_of_one_row_mean_what_they_do_in_bigquery() {
    for (expression, expected) in [
        (
            "sqrt(16), pow(2, 10), round(ln(exp(2)), 9), log(8, 2), log10(1000)",
            "4,1024,2,3,3",
        ),
        (
            "floor(-1.5), ceil(1.2), trunc(0.299, 2), trunc(0.29, 2), mod(-7, 2), div(7, 2)",
            "-2,2,0.29,0.29,-1,3",
        ),
        (
            "safe_divide(7, 2), safe_divide(1, 0), sqrt(-1), sqrt(NULL)",
            "3.5,null,null,null",
        ),
        (
            "greatest(1, 2.5), least('b', 'a'), greatest(1, NULL)",
            r#"2.5,"a",null"#,
        ),
        (
            "date_trunc('2026-08-19 10:30:00', QUARTER), date_trunc('month', '2026-08-19')",
            r#""2026-07-01","2026-08-01""#,
        ),
        (
            "date_trunc('2026-08-19', WEEK), date_trunc('2026-08-19', WEEK(MONDAY))",
            r#""2026-08-16","2026-08-17""#,
        ),
        (
            "date_trunc('2026-08-19 10:30:00', 'hour')",
            r#""2026-08-19 10:00:00""#,
        ),
        (
            "date_diff('2026-03-01', '2026-01-31', DAY), date_diff('2026-02-01', '2026-01-31', MONTH)",
            "29,1",
        ),
        (
            "date_diff('2026-08-16', '2026-08-15', WEEK), date_diff('2025-12-31', '2026-01-01', YEAR)",
            "1,-1",
        ),
        (
            r"regexp_contains('a1', r'\d'), 'abc' REGEXP '^b', regexp_instr('éab', 'b')",
            "1,0,3",
        ),
        (
            r"regexp_extract('id-42', '-(\d+)'), regexp_extract_all('a1b2', '\d')",
            r#""42","[\"1\",\"2\"]""#,
        ),
        (r"regexp_replace('a b', '(\w) (\w)', '\2$\1')", r#""b$a""#),
    ] {
        assert_eq!(
            selected(&[], &format!("SELECT {expression}")),
            format!("[[{expected}]]"),
            "{expression}"
        );
    }
}

#[test]
fn statistics_work_over_groups_and_windows() {
    let turns = context(
        "|x|y|\n|-|-|\n|2|1|\n|4|2|\n|4|2|\n|4|2|\n|5|2.5|\n|5|2.5|\n|7|3.5|\n|9|4.5|\n||9|",
    );
    for (expression, expected) in [
        (
            "median(x), percentile_cont(x, 0.9), percentile_disc(x, 0.9)",
            "[[4.5,7.6,9]]",
        ),
        (
            "stddev_pop(x), var_pop(x), round(variance(x), 4), round(stddev(x), 4)",
            "[[2,4,4.5714,2.1381]]",
        ),
        (
            "round(corr(x, y), 9), covar_pop(x, y), countif(x > 4)",
            "[[1,2,4]]",
        ),
        (
            "median(x) OVER (ROWS 1 PRECEDING)",
            "[[2],[3],[4],[4],[4.5],[5],[6],[8],[9]]",
        ),
        (
            "round(var_pop(x) OVER (ROWS 1 PRECEDING), 9)",
            "[[0],[1],[0],[0],[0.25],[0],[1],[1],[0]]",
        ),
    ] {
        assert_eq!(
            selected(&turns, &format!("SELECT {expression} FROM result")),
            expected,
            "{expression}"
        );
    }
    assert_eq!(
        selected(
            &turns,
            "SELECT median(x), stddev(x), countif(x) FROM result WHERE 0"
        ),
        "[[null,null,0]]"
    );
}

#[test]
fn a_function_says_what_it_cannot_use() {
    for (sql, words) in [
        (
            "SELECT median(shop) FROM result",
            "median needs a number, and was given “Ash”",
        ),
        (
            "SELECT percentile_cont(orders, 90) FROM result",
            "from 0 to 1",
        ),
        ("SELECT date_trunc(shop, MONTH) FROM result", "needs a date"),
        (
            "SELECT date_trunc(day, 'decade') FROM result",
            "no part of a date",
        ),
        (
            "SELECT regexp_contains(shop, '(') FROM result",
            "regular expression cannot be read",
        ),
    ] {
        assert_mentions(&run_sql(&shops(), sql).unwrap_err(), &[words]);
    }
}
