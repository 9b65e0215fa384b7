//! `compare` and `again`.

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

/// An answer that counts the orders of a week, with `rows` as Markdown.
pub fn orders(measure: &str, week: &str, rows: &str) -> Reply {
    let name = measure.rsplit(' ').next().unwrap();
    Reply::array([
        sql(&format!(
            "SELECT region, {measure} FROM orders WHERE week = '{week}' GROUP BY region"
        )),
        result(
            "orders_by_region",
            &format!("| region | {name} |\n|---|---|\n{rows}"),
        ),
        completed(),
    ])
}

/// Its data and then its definition change from one answer to the next.
pub fn drifting() -> Server {
    let rows = "| North | 80 |\n| West | 126 |\n| East | 7 |";
    Server::in_turn([
        orders(
            "COUNT(shipped) AS orders",
            "2026-12-07",
            "| West | 120 |\n| North | 80 |\n| South | 45 |",
        ),
        orders("count(shipped) as order_count", "2026-12-14", rows),
        orders("COUNT(*) AS order_count", "2026-12-14", rows),
    ])
}

#[test]
fn asking_again_tells_a_change_of_data_from_a_change_of_logic() {
    let (home, agent) = (Home::new(), drifting());
    let id = home.begin(&agent.address(), "Orders?");

    let turn = home
        .run(&["again", "--context", &id, "--format", "json"])
        .exits(4)
        .json();
    assert_eq!(turn["turn"], 2);
    assert_eq!(turn["results"].as_array().unwrap().len(), 1);
    let comparison = &turn["comparison"];
    assert_eq!(comparison["sql"], "literals");
    assert_eq!(
        comparison["columns"]["renamed"],
        json!({ "orders": "order_count" })
    );
    assert_eq!(
        comparison["rows"],
        json!({ "same": 1, "changed": 1, "added": 1, "removed": 1 })
    );

    let agreeing = home.run(&["again", "--context", &id]).exits(0);
    assert_mentions(
        &agreeing.stdout,
        &["logic changed, though the values agree: count(shipped) → COUNT(*)"],
    );
    assert!(
        agent
            .questions()
            .iter()
            .all(|asked| asked.message()["contextId"].is_null())
    );

    let imported = home.import(&home.export(&id));
    assert_eq!(home.show(&imported)["turns"][1]["comparison"], *comparison);
    home.run(&["contexts", "export", &id, "--output", "out.md"])
        .exits(0);
    assert_mentions(
        &home.read("out.md"),
        &[
            "logic changed",
            "| changed | West | 120 | 126 | +6 | +5.00 |",
        ],
    );
}

#[test]
fn earlier_questions_are_replayed_only_when_asked_and_replies_never() {
    let home = Home::new();
    let agent = Server::answering(|request| match request.question().as_str() {
        "Purge" => Reply::array([status("input_required", [text("Sure?")])]),
        _ => orders("COUNT(*) AS n", "1", "| West | 1 |"),
    });
    let id = home.begin(&agent.address(), "Orders?");
    for question in ["By week?", "Purge", "yes"] {
        home.ask(&["--context", &id, question]);
    }
    let sent_since = |count: usize| {
        Vec::from_iter(
            agent.questions()[count..]
                .iter()
                .map(|asked| asked.question()),
        )
    };

    let alone = home
        .run(&["again", "--context", &id, "--turn", "2"])
        .exits(0);
    assert_mentions(&alone.stderr, &["--replay", "1 question"]);
    assert_eq!(sent_since(4), ["By week?"]);
    home.run(&["again", "--context", &id, "--turn", "4", "--replay"])
        .exits(3);
    assert_eq!(sent_since(5), ["Orders?", "By week?", "Purge"]);
    home.run(&["again", "--context", &id, "--turn", "99"])
        .exits(2);
}

#[test]
fn files_and_turns_are_compared_whatever_their_order_and_spelling() {
    let (home, agent) = (Home::new(), drifting());
    let id = home.begin(&agent.address(), "Orders?");
    home.write(
        "same.csv",
        "Weekly orders\r\n\r\nAnzahl;Region\r\n45,0;South\r\n120,0;West\r\n80,0;North\r\n",
    );
    home.write(
        "near.csv",
        "region,orders\nWest,120.5\nNorth,80\nSouth,45\n",
    );
    let compare = |arguments: &[&str]| home.run(&[&["compare"], arguments].concat());

    assert_eq!(
        compare(&["same.csv", &id, "--format", "json"])
            .exits(0)
            .json()["sql"],
        Value::Null
    );
    compare(&[&format!("{id}:1:1"), "near.csv", "--tolerance", "0.5%"]).exits(0);
    let changes = compare(&[
        &id,
        "near.csv",
        "--format",
        "csv",
        "--output",
        "changes.csv",
    ])
    .exits(4);
    assert_mentions(
        &changes.stdout,
        &[
            "row,region,before,after,change,percent",
            "changed,West,120,120.5,0.5,0.42",
        ],
    );
    assert_eq!(home.read("changes.csv"), changes.stdout);
    assert_eq!(home.list().len(), 1);

    for (arguments, cause) in [
        (["missing.csv", "near.csv", "--key=region"], "missing.csv"),
        (
            [&format!("{id}:2"), "near.csv", "--key=region"],
            "has no turn 2",
        ),
        ([&id, "near.csv", "--key=city"], "share: region, orders"),
        ([&id, "near.csv", "--tolerance=lots"], "such as 0.01"),
    ] {
        assert_mentions(&compare(&arguments).exits(2).stderr, &[cause]);
    }
}
