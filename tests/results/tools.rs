//! Calls of tools in shapes that no recording has, and Google's accounts of its own queries.

use askgrid::artifact::Block;
use serde_json::json;

use crate::support::assert_mentions;
use crate::support::events::{answer, result, status, tagged, tagged_value, thought, with};
use crate::*;

const QUERY: &str = "SELECT region, sum(x) AS total FROM sales GROUP BY 1";
const ROWS: &str = r#"region,total [["West",7],["East",5]]"#;

fn rows_json() -> Value {
    json!([{ "total": 7, "region": "West" }, { "total": 5, "region": "East" }])
}

/// A turn in which each of `parts` is the data of a working status.
fn worked(parts: impl IntoIterator<Item = Value>) -> Turn {
    let statuses = parts
        .into_iter()
        .map(|part| status("working", [data(part)]));
    turn(statuses.chain([answer("Done.")]))
}

fn call(id: &str, sql: &str) -> Value {
    json!({ "id": id, "name": "run", "args": { "q": sql } })
}

fn response(id: &str, response: Value) -> Value {
    json!({ "id": id, "name": "run", "response": response })
}

fn titles(turn: &Turn) -> Vec<&str> {
    turn.steps.iter().map(|step| step.title.as_str()).collect()
}

#[test]
fn calls_are_known_by_their_shape() {
    let arguments = json!({ "sql": QUERY });
    let rows = rows_json().to_string();
    let pairs = [
        [
            json!({ "tool_calls": [{ "id": "1", "function": { "name": "run", "arguments": arguments.to_string() } }] }),
            json!({ "role": "tool", "tool_call_id": "1", "content": rows }),
        ],
        [
            json!({ "type": "tool_use", "id": "1", "name": "run", "input": arguments }),
            json!({ "tool_use_id": "1", "content": [{ "type": "text", "text": rows }] }),
        ],
        [
            json!({ "toolUse": { "toolUseId": "1", "name": "run", "input": arguments } }),
            json!({ "toolResult": { "toolUseId": "1", "content": [{ "json": { "records": rows_json() } }] } }),
        ],
        [
            json!({ "tool": "run", "arguments": arguments }),
            json!({ "tool": "run", "output": "|region|total|\n|-|-|\n|West|7|\n|East|5|" }),
        ],
    ];
    for pair in pairs {
        let turn = worked(pair.clone());
        assert_eq!(only_result(&turn).sql.as_deref(), Some(QUERY), "{pair:?}");
        assert_eq!(contents(&only_table(&turn)), ROWS, "{pair:?}");
        assert_eq!(printed(&turn)["data"], json!(pair));
    }
}

#[test]
fn responses_find_their_own_calls_in_any_order() {
    let turn = worked([
        call("a", "SELECT 1 AS n"),
        call("b", "SELECT 2 AS n"),
        response("b", json!([{ "n": 2 }])),
        response("a", json!([{ "n": 1 }])),
        call("c", "SELECT 1 AS n"),
        response("c", json!([{ "n": 1 }])),
    ]);
    let described = |result: &Arc<QueryResult>| {
        format!(
            "{} {}",
            result.sql.as_deref().unwrap(),
            rows(result.table.as_ref().unwrap())
        )
    };
    assert_eq!(
        Vec::from_iter(turn.results().map(described)),
        [
            "SELECT 2 AS n [[2]]",
            "SELECT 1 AS n [[1]]",
            "SELECT 1 AS n [[1]]"
        ]
    );
}

#[test]
fn two_calls_without_ids_are_not_guessed_between() {
    let turn = worked([
        call("", "SELECT 1 AS n"),
        call("", "SELECT 2 AS n"),
        response("", json!({ "rows": [{ "n": 2 }] })),
    ]);
    assert_eq!(only_result(&turn).sql, None);
}

#[test]
fn what_is_no_query_shows_as_what_it_is() {
    let turn = worked([
        json!({ "id": "1", "name": "list_tables", "args": { "dataset": "shop" } }),
        json!({ "id": "1", "name": "list_tables", "response": [{ "table": "sales" }] }),
        call("2", QUERY),
    ]);
    assert_eq!(turn.results().count(), 0);
    assert_eq!(
        titles(&turn)[..2],
        [
            r#"list_tables: {"dataset":"shop"}"#,
            r#"list_tables answered: [{"table":"sales"}]"#
        ]
    );
    assert_eq!(titles(&turn)[2], format!("run: {QUERY}"));

    let odd = worked([call("1", QUERY), response("1", json!({ "rows": [1, 2] }))]);
    assert_eq!(odd.results().count(), 0);
    assert_mentions(&report(Report::Markdown, "", &[odd]), &["\"rows\""]);

    let record = turn_of([data(json!({ "id": 7, "name": "Ann", "content": "A note" }))]);
    assert!(record.steps.is_empty() && matches!(record.blocks[..], [Block::Data(_)]));
}

#[test]
fn rows_that_the_prose_repeats_keep_their_query_and_their_cut_mark() {
    let cut = json!({ "rows": rows_json(), "truncated": true });
    let turn = turn([
        status("working", [data(call("1", QUERY))]),
        status("working", [data(response("1", cut))]),
        answer("Here:\n\n|region|total|\n|-|-|\n|West|7|\n|East|5|\n"),
    ]);
    let result = only_result(&turn);
    assert_eq!(result.caption(), "result · 2 rows (possibly cut)");
    assert_eq!(result.sql.as_deref(), Some(QUERY));
}

#[test]
fn a_query_in_the_prose_joins_only_a_table_with_its_columns() {
    let table = "|Region|Total|\n|-|-|\n|West|7|\n";
    let with_query = |sql| turn_of([text(&format!("Here:\n\n{table}\n```sql\n{sql}\n```\n"))]);
    assert_eq!(only_result(&with_query(QUERY)).sql.as_deref(), Some(QUERY));
    assert_eq!(
        only_result(&with_query("SELECT region, n FROM t")).sql,
        None
    );
}

#[test]
fn structured_output_is_a_result_with_its_words() {
    let output =
        json!({ "result": { "summary": "West leads.", "sql": QUERY, "rows": rows_json() } });
    let turn = turn_of([data(output.clone())]);
    assert_eq!(contents(&only_table(&turn)), ROWS);
    assert_eq!(turn.text(), "West leads.");
    assert_eq!(printed(&turn)["data"], json!([output]));
}

#[test]
fn googles_count_of_rows_says_whether_a_table_is_cut() {
    let extent = |counted: usize, sent: usize| {
        let table = format!("|n|\n|-|\n{}", "|1|\n".repeat(sent));
        let counted = thought(
            "Query execution completed",
            &format!("Query returned {counted} rows in 1.2s."),
        );
        only_table(&turn([counted, result("r", &table)])).extent()
    };
    assert_eq!(extent(25_000, 700), "700 of 25,000 rows");
    assert_eq!(extent(700, 700), "700 rows");
    assert_eq!(extent(1000, 1000), "1,000 rows");
}

#[test]
fn only_what_the_data_engineering_agent_says_to_the_user_is_its_answer() {
    let said = |level: &str, words| {
        let key = "https://geminidataanalytics.googleapis.com/a2a/extensions/messagelevel/v1";
        let message = json!({ "message": { "metadata": { key: level } } });
        with(
            status("working", [text(words)]),
            json!({ "statusUpdate": { "status": message } }),
        )
    };
    let turn = turn([
        said("INFO", "Reading"),
        said("USER", "I built it."),
        said("DEBUG", "Compiling"),
    ]);
    assert_eq!(turn.text(), "I built it.");
    assert_eq!(titles(&turn), ["Reading", "Compiling"]);
}

#[test]
fn googles_other_sources_have_plain_names_and_its_progress_is_a_step() {
    let source = |reference| status("working", [tagged("query_datasource", data(reference))]);
    let turn = turn([
        status(
            "working",
            [tagged_value("progress", "Searching for values")],
        ),
        source(json!({ "projectId": "p", "datasetId": "d", "propertyGraphId": "g" })),
        source(
            json!({ "lookerInstanceUri": "https://x.example", "lookmlModel": "shop", "explore": "orders" }),
        ),
        result("r", "|n|\n|-|\n|1|\n"),
        answer("Done."),
    ]);
    assert_eq!(only_result(&turn).sources, ["p.d.g", "shop.orders"]);
    assert_eq!(
        (titles(&turn), turn.text().as_str()),
        (vec!["Searching for values"], "Done.")
    );
}

#[test]
fn columns_that_are_listed_keep_their_order() {
    let listed = json!({ "sql": "SELECT a, b FROM t", "columns": ["b", "a"], "rows": [[1, 2]] });
    assert_eq!(
        contents(&only_table(&turn_of([data(listed)]))),
        "b,a [[1,2]]"
    );
}

#[test]
fn only_a_plainly_open_question_takes_any_text() {
    let choices = |reason: &str| {
        let interrupts = json!({ "interrupts": [{ "interruptId": "1", "reason": reason }] });
        let asked = record(status("input_required", [data(interrupts)]));
        printed(&replay(Kind::Ask, [asked]))["choices"].take()
    };
    assert_eq!(choices("Which year?"), json!([]));
    assert_eq!(
        choices("Enter yes to confirm: DROP TABLE t"),
        json!(["yes", "no"])
    );
}
