//! Agents built with real frameworks and a scripted model: results, approvals and choices.

use serde_json::{Value, json};

use crate::peer::{Peer, ask, reply};
use crate::support::{Home, assert_mentions};

const DELETE: &str = "DELETE FROM sales WHERE region = 'South'";

fn text(turn: &Value) -> &str {
    turn["text"].as_str().unwrap()
}

/// Asks for revenue, and checks that it is one table with its SQL, whose sum is right.
fn assert_gives_revenue(home: &Home, peer: &Peer) {
    let turn = ask(home, 0, &["--agent", &peer.url, "revenue as a table"]);
    let [result] = &turn["results"].as_array().unwrap()[..] else {
        panic!("not one result: {turn:#}");
    };
    assert_eq!(result["columns"], json!(["region", "orders", "revenue"]));
    assert_mentions(result["sql"].as_str().unwrap(), &["GROUP BY region"]);
    assert!(text(&turn).starts_with("## Revenue by region"), "{turn:#}");

    let context = turn["context"].as_str().unwrap();
    let query = format!("SELECT sum(revenue) AS total FROM {}", result["name"]);
    let output = home.run(&["sql", "--context", context, "--format", "csv", &query]);
    assert_eq!(output.exits(0).stdout, "total\n23810\n");
}

/// Asks for a delete, first answers with none of the choices, and returns the text after `choice`.
fn answer_to_delete(home: &Home, peer: &Peer, choice: &str) -> String {
    let turn = ask(home, 3, &["--agent", &peer.url, "delete South"]);
    assert_eq!(turn["choices"], json!(["yes", "no"]));
    assert_mentions(text(&turn), &[DELETE]);
    let context = turn["context"].as_str().unwrap();
    assert_eq!(ask(home, 3, &["--context", context, "what?"]), turn);
    text(&reply(home, &turn, choice)).to_owned()
}

#[test]
#[ignore = "needs Python"]
fn adk_gives_results_and_takes_approvals_and_choices() {
    let home = Home::new();
    let peer = Peer::framework("adk");
    assert_gives_revenue(&home, &peer);
    assert_mentions(
        &answer_to_delete(&home, &peer, "yes"),
        &[r#""deleted": 17"#],
    );
    assert_mentions(&answer_to_delete(&home, &peer, "no"), &["rejected"]);

    let turn = ask(&home, 3, &["--agent", &peer.url, "clarify revenue"]);
    assert_eq!(turn["choices"], json!(["Gross revenue", "Net revenue"]));
    let turn = reply(&home, &turn, "net revenue");
    assert_eq!(text(&turn), r#"You chose: {"result": "Net revenue"}"#);
}

#[test]
#[ignore = "needs Python"]
fn strands_gives_results_and_takes_approvals() {
    let home = Home::new();
    let peer = Peer::framework("strands");
    assert_gives_revenue(&home, &peer);
    assert_mentions(&answer_to_delete(&home, &peer, "Yes"), &["approval: yes"]);
    assert_mentions(&answer_to_delete(&home, &peer, "no"), &["approval: no"]);

    // Strands refuses a reply of another shape, and its task goes on waiting.
    let turn = ask(&home, 3, &["--agent", &peer.url, "delete South"]);
    let context = turn["context"].as_str().unwrap();
    let attachment = format!("data:{}", home.write("other.json", "{}").display());
    let refused = ask(
        &home,
        1,
        &["--context", context, "--attach", &attachment, "go"],
    );
    assert_mentions(refused["error"].as_str().unwrap(), &["still waits"]);
    assert_mentions(text(&reply(&home, &turn, "yes")), &["approval: yes"]);
}

#[test]
#[ignore = "needs Python"]
fn langgraph_gives_results_and_takes_approvals() {
    let home = Home::new();
    let peer = Peer::framework("langgraph");
    assert_gives_revenue(&home, &peer);
    assert_mentions(&answer_to_delete(&home, &peer, "yes"), &["approval: yes"]);
    assert_mentions(&answer_to_delete(&home, &peer, "no"), &["approval: no"]);
}
