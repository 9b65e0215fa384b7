//! Querying a context's tables on this machine.

use crate::support::assert_mentions;
use crate::support::events::result;
use crate::*;

fn context() -> Vec<Turn> {
    vec![
        turn([result(
            "sales",
            "|region|total|\n|-|-|\n|West|1730.0|\n|North|1200.0|\n|South||",
        )]),
        turn([result(
            "Staff",
            "|region|people|\n|-|-|\n|West|10|\n|North|8|",
        )]),
    ]
}

/// A context whose table `result` has these rows in its column `v`.
fn holding_values(values: &str) -> [Turn; 1] {
    [turn_of([json_part(&format!(
        r#"{{"columns":["v"],"rows":{values}}}"#
    ))])]
}

#[test]
fn tables_of_different_answers_join_into_a_result_like_any_other() {
    let sql =
        "SELECT region, total / people AS each FROM sales JOIN staff USING (region) ORDER BY 2;";
    let mut turns = context();
    turns.push(run_sql(&turns, sql).unwrap());
    assert_eq!(
        contents(&only_table(&turns[2])),
        r#"region,each [["North",150],["West",173]]"#
    );
    assert_eq!(
        (
            only_result(&turns[2]).sql.as_deref(),
            only_result(&turns[2]).name.as_str()
        ),
        (Some(sql), "local")
    );
    assert_eq!(selected(&turns, "SELECT max(each) FROM local"), "[[173]]");
    assert_eq!(
        contents(&only_table(
            &run_sql(&turns, "SELECT region FROM `sales` WHERE 0").unwrap()
        )),
        "region []"
    );
}

#[test]
fn a_name_means_its_newest_table_and_a_turn_number_reaches_an_older_one() {
    let turns = ["1", "2"].map(|value| turn([result("t", &format!("|v|\n|-|\n|{value}|"))]));
    assert_eq!(
        selected(&turns, "SELECT t.v, t_t1.v FROM t, t_t1"),
        "[[2,1]]"
    );
}

#[test]
fn values_that_pass_through_keep_their_digits() {
    for values in [
        "[[9007199254740993],[9007199254740992],[100000000000000000001],[0.123456789012345678901]]",
        "[[0.1],[0.10000000000000000001],[0.10000000000000000002],[0.30000000000000004]]",
        "[[1.10],[2.0],[-0.5],[1e+400],[1.5e-7]]",
        r#"[["00420"],["1e3"],["1.10"],[null],[""],["NULL"]]"#,
    ] {
        assert_eq!(
            selected(&holding_values(values), "SELECT * FROM result"),
            values
        );
    }
}

#[test]
fn long_decimals_compare_as_numbers_and_sums_have_no_float_noise() {
    let turns = holding_values("[[12345678.123456789012],[9.5],[0.123456789012345678901]]");
    let below = "SELECT v AS renamed FROM result WHERE v < 100 ORDER BY v";
    assert_eq!(selected(&turns, below), "[[0.123456789012345678901],[9.5]]");
    assert_eq!(
        selected(
            &holding_values("[[0.1],[0.2]]"),
            "SELECT sum(v) FROM result"
        ),
        "[[0.3]]"
    );
}

#[test]
fn ids_beyond_64_bits_join_only_to_themselves() {
    let turns = holding_values("[[100000000000000000001],[100000000000000000002]]");
    assert_eq!(
        selected(
            &turns,
            "SELECT count(*) FROM result a JOIN result b USING (v)"
        ),
        "[[2]]"
    );
}

#[test]
fn names_from_an_agent_stay_names() {
    let turns = [turn([result(
        "my \"t\"",
        "|a\"); DROP TABLE x; --|a|A|\n|-|-|-|\n|1|2|3|",
    )])];
    let table = only_table(&run_sql(&turns, "SELECT * FROM [my \"t\"]").unwrap());
    assert_eq!(contents(&table), "a\"); DROP TABLE x; --,a,A_2 [[1,2,3]]");
}

#[test]
fn nothing_but_reading_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.db").display().to_string();
    let attach = format!("ATTACH '{path}' AS a");
    let vacuum = format!("VACUUM INTO '{path}'");
    let writes = [
        "DELETE FROM sales RETURNING *",
        "DROP TABLE sales",
        "CREATE TABLE t (a)",
        "PRAGMA page_size",
    ];
    for sql in writes.into_iter().chain([attach.as_str(), &vacuum]) {
        assert_eq!(
            run_sql(&context(), sql).unwrap_err(),
            "only a SELECT can run here",
            "{sql}"
        );
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_error_is_in_sqlites_words_with_what_there_is() {
    for (sql, words) in [
        (
            "SELECT * FROM sale",
            "no such table: sale. This context has Staff, sales.",
        ),
        ("SELECT totl FROM sales", "no such column: totl"),
        ("SELECT \"totl\" FROM sales", "no such column: \"totl\""),
        ("SELEC 1", "near \"SELEC\": syntax error"),
        ("SELECT 1; SELECT 2", "only one statement"),
        ("SELECT abs(-9223372036854775807 - 1)", "integer overflow"),
    ] {
        assert_mentions(&run_sql(&context(), sql).unwrap_err(), &[words]);
    }
    assert_mentions(
        &run_sql(&[], "SELECT * FROM t").unwrap_err(),
        &["no tables yet"],
    );
}

#[test]
fn an_endless_query_can_be_stopped_and_an_endless_result_is_refused() {
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    let mut asked = 0..50;
    let stopped = local::query(
        [].into_iter(),
        &format!("{endless} count(*) FROM n"),
        move || asked.next().is_none(),
    );
    assert_eq!(stopped.unwrap_err().to_string(), "interrupted");
    assert_mentions(
        &run_sql(
            &[],
            &format!("{endless} printf('%.*c', 4000000, 'x') FROM n"),
        )
        .unwrap_err(),
        &["64 MB", "LIMIT"],
    );
}

#[test]
fn a_query_of_a_cut_table_is_possibly_cut() {
    let turns = [turn([result(
        "big",
        &format!("|v|\n|-|\n{}", "|1|\n".repeat(1000)),
    )])];
    assert_eq!(
        only_table(&run_sql(&turns, "SELECT sum(v) FROM big").unwrap()).extent(),
        "1 row (possibly cut)"
    );
    assert_eq!(
        only_table(&run_sql(&turns, "SELECT 1").unwrap()).extent(),
        "1 row"
    );
}

#[test]
fn a_loaded_file_joins_an_answer() {
    let mut turns = context();
    turns.push(replay(
        Kind::Load,
        [local::file("My Targets.csv", b"Region;Target\nWest;1.500,50\n").unwrap()],
    ));
    assert_eq!(
        selected(
            &turns,
            "SELECT total - target FROM sales JOIN my_targets USING (region)"
        ),
        "[[229.5]]"
    );
}
