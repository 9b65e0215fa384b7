//! What real frameworks sent, with a scripted model. The bodies are in `frameworks/`.

use std::path::Path;

use askgrid::artifact::Block;
use askgrid::conversation::State;
use serde_json::json;

use crate::support::assert_mentions;
use crate::*;

const REVENUE: &str = r#"region,orders,revenue [["West",52,10091.0],["East",34,6859.5],["North",17,3515.25],["South",17,3344.25]]"#;
const ANSWER: &str = "## Revenue by region\n\n**West** leads with 10,091.00.\n\n\
                      - Four regions have orders.\n- This is question 1 of our conversation.";
const DELETE: &str = "DELETE FROM sales WHERE region = 'South'";

fn records(name: &str) -> Vec<Record> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/results/frameworks");
    let body = std::fs::read_to_string(folder.join(name)).unwrap();
    let dialect = if body.contains("TASK_STATE_") {
        Dialect::Rpc10
    } else {
        Dialect::Rpc03
    };
    let events: Vec<&str> = if name.ends_with(".sse") {
        body.lines()
            .filter_map(|line| line.strip_prefix("data:"))
            .collect()
    } else {
        vec![&body]
    };
    let record = |text: &str| Record::Event {
        dialect,
        text: text.trim().to_owned().into(),
    };
    events.into_iter().map(record).collect()
}

fn played(names: &[&str]) -> Turn {
    replay(Kind::Ask, names.iter().flat_map(|name| records(name)))
}

fn steps(turn: &Turn) -> Vec<&str> {
    turn.steps.iter().map(|step| step.title.as_str()).collect()
}

fn total(turn: &Turn) -> String {
    let query = format!("SELECT sum(revenue) FROM {}", only_result(turn).name);
    selected(std::slice::from_ref(turn), &query)
}

#[test]
fn a_call_and_its_response_are_one_result() {
    let turn = played(&["adk-sql.sse"]);
    let result = only_result(&turn);
    assert_eq!(result.name, "execute_sql");
    assert_mentions(result.sql.as_deref().unwrap(), &["GROUP BY region"]);
    assert_eq!(contents(&only_table(&turn)), REVENUE);
    assert_eq!(turn.text(), ANSWER);

    let steps = steps(&turn);
    assert_eq!(steps.len(), 4, "{steps:?}");
    assert_eq!(
        steps[..2],
        ["Planning the query", "Let me query the sales table."]
    );
    assert!(steps[2].starts_with("execute_sql: SELECT region, COUNT(*)"));
    assert_eq!(steps[3], "Reading the rows");

    let data = printed(&turn)["data"].take();
    assert_eq!(data[0]["args"]["project_id"], "demo");
    assert_eq!(data[1]["response"]["status"], "SUCCESS");
}

#[test]
fn every_recording_with_rows_has_them_once() {
    for name in [
        "adk-sql.sse",
        "adk-sql-table.sse",
        "adk-partial.sse",
        "adk-insights.sse",
        "js-sql.sse",
        "langgraph-sql.sse",
    ] {
        let turn = played(&[name]);
        assert_eq!(total(&turn), "[[23810]]", "{name}");
        let table = only_table(&turn);
        assert_eq!(
            Vec::from_iter(table.names()),
            ["region", "orders", "revenue"],
            "{name}"
        );
        assert!(
            !table.possibly_cut && table.notes.is_empty(),
            "{name}: {:?}",
            table.notes
        );
        // LangGraph sends no call.
        assert_eq!(
            only_result(&turn).sql.is_some(),
            name != "langgraph-sql.sse",
            "{name}"
        );
        assert_eq!(turn.text().matches("leads with").count(), 1, "{name}");
    }
}

#[test]
fn an_answer_in_tokens_shows_once_and_its_tokens_are_no_steps() {
    for name in [
        "strands-sql.sse",
        "langgraph-sql.sse",
        "agno-sql.sse",
        "pydantic-text.sse",
    ] {
        let turn = played(&[name]);
        assert_eq!(turn.text(), ANSWER, "{name}");
        assert!(turn.steps.len() <= 2, "{name}: {:?}", steps(&turn));
    }
    assert_eq!(played(&["adk-partial.sse"]).steps.len(), 4);
    assert!(steps(&played(&["agno-sql.sse"]))[1].starts_with("run_sql: SELECT"));
}

#[test]
fn a_cut_keeps_the_draft() {
    for name in ["strands-sql.sse", "langgraph-sql.sse", "agno-sql.sse"] {
        let mut records = records(name);
        records.truncate(records.len() - 10);
        let turn = replay(Kind::Ask, records);
        assert_eq!(turn.state, State::Interrupted, "{name}");
        assert!(
            turn.text().contains("Four regions") && ANSWER.starts_with(&turn.text()),
            "{name}: {}",
            turn.text()
        );
        assert_eq!(steps(&turn)[0], "Let me query the sales table.", "{name}");
    }
}

#[test]
fn a_snapshot_after_a_cut_or_a_cancel_repeats_nothing() {
    let turn = played(&["langgraph-cut.sse", "langgraph-cut-task.json"]);
    assert_eq!(turn.text(), ANSWER);
    assert_eq!(total(&turn), "[[23810]]");
    assert_eq!(steps(&turn), ["Let me query the sales table."]);

    let turn = played(&["adk-cancel.sse", "adk-cancel-task.json"]);
    assert_eq!(contents(&only_table(&turn)), REVENUE);
    assert_eq!(turn.steps.len(), 3);
    assert_eq!(printed(&turn)["data"].as_array().unwrap().len(), 2);
}

#[test]
fn a_tools_cut_mark_is_ours_and_its_columns_take_the_querys_order() {
    let table = only_table(&played(&["adk-truncated.sse"]));
    assert_eq!(table.extent(), "50 rows (possibly cut)");
    assert_eq!(
        Vec::from_iter(table.names()),
        ["order_id", "region", "amount"]
    );
}

#[test]
fn a_failed_query_is_a_step_with_its_error() {
    let turn = played(&["adk-badsql.sse"]);
    assert_eq!(turn.results().count(), 0);
    assert!(steps(&turn).contains(&"execute_sql failed: no such column: regoin"));
    assert_eq!(turn.text(), "The query failed, sorry.");
}

#[test]
fn code_and_its_output_are_steps_and_its_picture_has_a_name() {
    for name in ["adk-plot.sse", "adk-plot-artifacts.sse"] {
        let turn = played(&[name]);
        assert_eq!(steps(&turn)[2..4], ["Ran python code", "The code's output"]);
        assert_mentions(&turn.steps[2].body.to_string(), &["df.plot.bar"]);
    }
    let turn = played(&["adk-plot-artifacts.sse"]);
    let is_picture =
        |block: &Block| matches!(block, Block::File(file) if file.name == "revenue.png");
    assert!(turn.blocks.iter().any(is_picture));
}

#[test]
fn an_approval_shows_its_statement_once_with_its_choices() {
    for name in [
        "adk-confirm.sse",
        "adk1-confirm.json",
        "strands-confirm.sse",
        "langgraph-confirm.sse",
    ] {
        let turn = played(&[name]);
        assert_eq!(turn.state, State::InputRequired, "{name}");
        assert_eq!(
            turn.text().matches(DELETE).count(),
            1,
            "{name}: {}",
            turn.text()
        );
        assert_eq!(printed(&turn)["choices"], json!(["yes", "no"]), "{name}");
        assert!(!steps(&turn).concat().contains("failed"), "{name}");
    }
    for name in ["adk-confirm-answered.sse", "strands-confirm-answered.sse"] {
        let turn = played(&[name]);
        assert!(turn.text().starts_with("The tool said"), "{name}");
        assert_eq!(printed(&turn)["choices"], json!([]), "{name}");
    }
}

#[test]
fn adk_lists_its_choices_and_its_sign_in_address() {
    let choices = printed(&played(&["adk-choice.sse"]))["choices"].take();
    assert_eq!(choices, json!(["Gross revenue", "Net revenue"]));

    let turn = played(&["adk-oauth.sse"]);
    assert_eq!(turn.state, State::AuthRequired);
    let address = "https://accounts.google.com/o/oauth2/auth?response_type=code&client_id=demo";
    assert_eq!(turn.text().matches(address).count(), 1);
}
