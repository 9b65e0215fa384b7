//! Turns that cannot be read, because they are damaged or from a newer askgrid.

use serde_json::{Value, json};

use crate::echo;
use crate::support::{Home, assert_mentions};

/// A context of three turns, whose rows in the store are 1, 2 and 3.
fn three_turns() -> (Home, String) {
    let home = Home::new();
    let agent = echo();
    let id = home.begin(&agent.address(), "Alpha");
    for question in ["Bravo", "Charlie"] {
        home.ask(&["--context", &id, question]).exits(0);
    }
    (home, id)
}

fn states(context: &Value) -> Value {
    let turns = context["turns"].as_array().unwrap().iter();
    turns.map(|turn| turn["state"].clone()).collect()
}

#[test]
fn a_turn_that_cannot_be_read_is_named_and_the_rest_opens() {
    for damage in [
        "UPDATE log SET piece = substr(piece, 1, 40) WHERE turn = 2",
        "UPDATE log SET piece = x'00ff' WHERE turn = 2",
        "UPDATE log SET piece = 7 WHERE turn = 2",
        "UPDATE log SET piece = '9 999999999999\n\"resumed\"' WHERE turn = 2",
        "UPDATE turns SET question = '{' WHERE id = 2",
    ] {
        let (home, id) = three_turns();
        let db = home.database();
        db.execute_batch(damage).unwrap();
        db.execute_batch("UPDATE turns SET indexed = 0 WHERE id = 2")
            .unwrap();

        let context = home.show(&id);
        assert_eq!(
            states(&context),
            json!(["completed", "failed", "completed"]),
            "{damage}"
        );
        let error = context["turns"][1]["error"].as_str().unwrap();
        assert_mentions(error, &["This turn cannot be read"]);
        assert_eq!(home.search("charlie"), [&*id], "{damage}");
        home.run(&["sql", "--context", &id, "SELECT 1"]).exits(0);
        home.run(&["contexts", "export", &id, "--output", "a.json"])
            .exits(0);
        home.run(&["contexts", "delete", &id]).exits(0);
    }
}

#[test]
fn a_damaged_search_entry_stops_no_search() {
    let (home, id) = three_turns();
    let damage = "UPDATE search_texts SET text = substr(text, 1, 9) WHERE turn = 3;
                  UPDATE search_filters SET bits = x'ff' WHERE turn = 3";
    home.database().execute_batch(damage).unwrap();
    assert_eq!(home.search("bravo"), [id]);
}

#[test]
fn records_and_annotations_of_a_newer_askgrid_are_kept_through_export_and_import() {
    let (home, id) = three_turns();
    let unknown_kind = r#"{"pivot":{"rows":[1.10]}}"#;
    let unknown_dialect = r#"{"event":{"dialect":"2.0-grpc","text":""}}"#;
    let piece = format!(
        "{} 0\n{unknown_kind}{} 5\n{unknown_dialect}hello",
        unknown_kind.len(),
        unknown_dialect.len()
    );
    let db = home.database();
    db.execute(
        "INSERT INTO log (turn, piece) VALUES (2, ?)",
        [piece.as_bytes()],
    )
    .unwrap();
    db.execute(
        "INSERT INTO turn_annotations VALUES (3, 'star', 'true')",
        [],
    )
    .unwrap();
    db.execute(
        "INSERT INTO context_annotations VALUES (?, 'summary', '[1.50]')",
        [&id],
    )
    .unwrap();

    let context = home.show(&id);
    assert_eq!(
        states(&context),
        json!(["completed", "failed", "completed"])
    );
    assert_eq!(context["turns"][1]["text"], "Bravo");
    assert_mentions(
        context["turns"][1]["error"].as_str().unwrap(),
        &["newer askgrid"],
    );

    let archive = home.export(&id);
    assert_mentions(
        &archive,
        &[unknown_kind, r#""2.0-grpc","text":"hello""#, "[1.50]"],
    );
    let parsed: Value = serde_json::from_str(&archive).unwrap();
    assert_eq!(parsed["turns"][2]["annotations"], json!({ "star": true }));
    let elsewhere = Home::new();
    elsewhere.import(&archive);
    assert_eq!(elsewhere.export(&id), archive);
}
