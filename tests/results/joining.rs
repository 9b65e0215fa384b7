//! Joining SQL, job, table and chart into results, each shown once.

use askgrid::artifact::sql::{self, Role};
use askgrid::artifact::{Block, job_link};
use serde_json::json;

use crate::support::events::{self, answer, result, status, tagged, tagged_value, thought, with};
use crate::*;

const TABLE: &str = "|k|v|\n|-|-|\n|a|1|\n";
const OTHER: &str = "|k|v|\n|-|-|\n|b|2|\n";

fn spec() -> Value {
    json!({ "mark": "bar", "encoding": { "x": { "field": "k" }, "y": { "field": "v" } } })
}

fn job(id: &str, job: &str) -> Value {
    artifact(
        id,
        [tagged(
            "big_query_job",
            data(json!({ "projectId": "p", "jobId": job, "location": "EU" })),
        )],
    )
}

fn source() -> Value {
    status(
        "working",
        [tagged(
            "query_datasource",
            data(json!({ "projectId": "p", "datasetId": "d", "tableId": "t" })),
        )],
    )
}

/// Each block: prose as its text, and a result as its name with what it has.
fn outline(turn: &Turn) -> Vec<String> {
    let describe = |block: &Block| match block {
        Block::Prose(passages) => passages[0].text.trim().to_owned(),
        Block::Result(result) => {
            let table = result.table.as_deref().map(rows);
            let chart = result.chart.as_ref().map(|chart| {
                if chart.plots.is_ok() {
                    "chart"
                } else {
                    "refusal"
                }
            });
            let parts = [
                Some(result.name.as_str()),
                result.sql.as_deref(),
                table.as_deref(),
                chart,
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        }
        Block::File(file) => file.caption(),
        Block::Data(json) => json.text().to_owned(),
    };
    turn.blocks.iter().map(describe).collect()
}

#[test]
fn what_google_sends_again_before_a_chart_shows_once() {
    let query = |id| artifact(id, [tagged_value("generated_sql", "SELECT\t1")]);
    let turn = turn([
        thought("Looking", "At the orders."),
        answer("Before."),
        source(),
        query("s1"),
        job("j1", "job_1"),
        result("sales", TABLE),
        with(
            source(),
            json!({ "statusUpdate": { "status": { "message": { "messageId": "again" } } } }),
        ),
        query("s2"),
        job("j2", "job_1"),
        status("working", [tagged_value("query_data_result_name", "sales")]),
        events::chart(spec()),
        answer("After."),
        events::follow_ups(&["And next?", "And next?"]),
    ]);
    assert_eq!(
        outline(&turn),
        [
            "Before.",
            "sales · SELECT\t1 · [[\"a\",1]] · chart",
            "After."
        ]
    );
    let result = only_result(&turn);
    assert_eq!(
        (&result.sources[..], result.verified),
        (&["p.d.t".to_owned()][..], false)
    );
    assert_eq!(
        job_link(result.job.as_ref().unwrap()).unwrap(),
        "https://console.cloud.google.com/bigquery?project=p&j=bq%3AEU%3Ajob_1&page=queryresults"
    );
    assert_eq!(
        (turn.steps[0].title.as_str(), turn.steps[0].body.head()),
        ("Looking", "At the orders.")
    );
    assert_eq!(turn.follow_ups, ["And next?"]);
}

#[test]
fn a_matched_query_is_verified_and_names_its_question() {
    let matched = [
        ("matched_query_question", "Top sales?"),
        ("matched_query_sql", "\n```sql\nSELECT 1\n```\n"),
    ];
    let named = [
        tagged("result_name", text("top")),
        tagged("result_data", text(TABLE)),
    ];
    let turn = turn([
        status(
            "working",
            matched.map(|(tag, words)| tagged(tag, text(words))),
        ),
        artifact("r", named),
    ]);
    let result = only_result(&turn);
    assert_eq!(
        (result.sql.as_deref(), result.matched_question.as_deref()),
        (Some("SELECT 1"), Some("Top sales?"))
    );
    assert_eq!(result.caption(), "top · 1 row · verified SQL");
}

#[test]
fn each_query_is_a_result_and_a_chart_joins_the_table_that_it_names() {
    let first = with(
        spec(),
        json!({ "usermeta": { "data_result_name": "first" } }),
    );
    let turn = turn([
        events::sql("SELECT broken"),
        events::sql("SELECT 1"),
        result("first", TABLE),
        events::sql("SELECT 2"),
        result("second", OTHER),
        result("copy", OTHER),
        events::chart(first),
    ]);
    assert_eq!(
        outline(&turn),
        [
            "result · SELECT broken",
            r#"first · SELECT 1 · [["a",1]] · chart"#,
            r#"second · SELECT 2 · [["b",2]]"#,
            r#"copy · [["b",2]]"#
        ]
    );
}

#[test]
fn a_second_chart_of_a_table_is_a_result_of_its_own() {
    let of = |mark| {
        events::chart(with(
            spec(),
            json!({ "mark": mark, "data": { "name": "t" } }),
        ))
    };
    let turn = turn([result("t", TABLE), of("bar"), of("point")]);
    assert_eq!(
        outline(&turn),
        [r#"t · [["a",1]] · chart"#, r#"t_2 · [["a",1]] · chart"#]
    );
}

#[test]
fn an_unknown_tag_is_shown_by_its_content() {
    let parts = [
        tagged("new_words", text("Hello.")),
        tagged_value("new_value", "There."),
        tagged("new", data(json!({ "a": 1 }))),
    ];
    assert_eq!(outline(&turn_of(parts)), ["Hello.", "There.", r#"{"a":1}"#]);
}

#[test]
fn follow_ups_also_come_as_data() {
    let questions =
        data(json!({ "recommendedQuestionsResponse": { "questions": ["One?", "Two?"] } }));
    let turn = turn([status("working", [tagged("followup_questions", questions)])]);
    assert_eq!(
        (turn.follow_ups, turn.blocks.len()),
        (vec!["One?".to_owned(), "Two?".to_owned()], 0)
    );
}

#[test]
fn without_tags_neighbouring_sql_table_and_chart_form_one_result() {
    let fenced = text("```SQL\nSELECT 1\n```");
    let typed = with(text("SELECT 1"), json!({ "mediaType": "text/x-sql" }));
    let table = json_part(r#"[{"k":"a","v":1}]"#);
    let chart = data(spec());
    for parts in [
        [&fenced, &table, &chart],
        [&table, &typed, &chart],
        [&chart, &text(TABLE), &fenced],
    ] {
        let parts = parts.map(Value::clone);
        for turn in [turn_of(parts.clone()), turn([artifact("a", parts)])] {
            assert_eq!(outline(&turn), [r#"result · SELECT 1 · [["a",1]] · chart"#]);
        }
    }
}

#[test]
fn without_tags_a_chart_finds_its_table_across_prose() {
    for chart in [
        spec(),
        with(
            spec(),
            json!({ "data": { "values": [{ "v": 1, "k": "a" }] } }),
        ),
    ] {
        let turn = turn_of([text(TABLE), text("As a chart:"), data(chart)]);
        assert_eq!(
            outline(&turn),
            [r#"result · [["a",1]] · chart"#, "As a chart:"]
        );
    }
}

#[test]
fn a_table_that_the_prose_repeats_shows_once_and_others_get_numbers() {
    let turn = turn_of([
        json_part(r#"[{"k":"a","v":1}]"#),
        text(&format!("So:\n\n{TABLE}\nAnd:\n\n{OTHER}")),
    ]);
    assert_eq!(
        outline(&turn),
        [
            r#"result · [["a",1]]"#,
            "So:",
            "And:",
            r#"result_2 · [["b",2]]"#
        ]
    );
}

#[test]
fn a_file_of_the_same_rows_is_listed_but_is_no_second_result() {
    let turn = turn_of([
        text(TABLE),
        events::file("sales.csv", "text/csv", "k,v\na,1"),
    ]);
    assert_eq!(
        outline(&turn),
        [r#"result · [["a",1]]"#, "sales.csv · text/csv · 7 B"]
    );
}

#[test]
fn a_result_is_named_after_its_artifact_or_file() {
    let named = with(
        artifact("a", [text(TABLE)]),
        json!({ "artifactUpdate": { "artifact": { "name": "Q1 Sales", "description": "Net." } } }),
    );
    let turn = turn([
        named,
        artifact("b", [events::file("2026 targets.csv", "text/csv", "k\nx")]),
    ]);
    let expected = [
        r#"q1_sales · [["a",1]]"#,
        r#"t_2026_targets · [["x"]]"#,
        "2026 targets.csv · text/csv · 3 B",
    ];
    assert_eq!(outline(&turn), expected);
    assert_eq!(turn.results().next().unwrap().description, "Net.");
}

#[test]
fn with_no_artifact_the_last_words_are_the_answer_even_after_a_tool_call() {
    let call = status("working", [data(json!({ "name": "run_sql" }))]);
    let turn = turn([
        status("working", [text("Thinking")]),
        call,
        status("working", [text("12 rows")]),
    ]);
    assert_eq!((turn.text().as_str(), turn.steps.len()), ("12 rows", 1));
}

#[test]
fn colouring_sql_changes_none_of_it() {
    let query = "SELECT\tCOUNT(*), 'it''s 売', 1.5 -- why\r\nFROM `a-b.c` WHERE x = 'never closed";
    let tokens = sql::tokens(query);
    assert_eq!(
        tokens.iter().map(|token| token.0).collect::<String>(),
        query
    );
    for token in [
        ("SELECT", Role::Keyword),
        ("COUNT", Role::Function),
        ("1.5", Role::Number),
        ("`a-b.c`", Role::Plain),
    ] {
        assert!(tokens.contains(&token), "{token:?} is not in {tokens:?}");
    }
}
