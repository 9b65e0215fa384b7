//! The stores and archives of every format.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::STORE;
use crate::support::{Home, assert_mentions};

pub const STORE_1: &[u8] = include_bytes!("../fixtures/store-1.db");
const ARCHIVE_1: &str = include_str!("../fixtures/context-1.json");
pub const STORE_2: &[u8] = include_bytes!("../fixtures/store-2.db");
const ARCHIVE_2: &str = include_str!("../fixtures/context-2.json");
pub const STORE_3: &[u8] = include_bytes!("../fixtures/store-3.db");
const STORE_4: &[u8] = include_bytes!("../fixtures/store-4.db");

/// Each turn's question, state and first row.
fn summary(context: &Value) -> Value {
    let turns = context["turns"].as_array().unwrap().iter();
    let summaries = turns.map(|turn| {
        json!([
            turn["question"],
            turn["state"],
            turn["results"][0]["rows"][0]
        ])
    });
    summaries.collect()
}

#[test]
fn a_store_and_an_export_of_format_1_open_whole() {
    let stored = Home::new();
    stored.write(STORE, STORE_1);
    let imported = Home::new();
    let id = imported.import(ARCHIVE_1);

    let context = stored.show(&id);
    assert_eq!(context, imported.show(&id));
    let expected = json!([
        ["Revenue by region", "completed", ["West", 1730]],
        ["attach", "completed", null],
        ["/load targets.csv", "completed", ["West", 1500]],
        ["/sql SELECT SUM(target) FROM targets", "completed", [2500]],
        ["cut", "interrupted", null],
        ["slow 30", "cancelled", null],
        ["deny", "failed", null],
        ["ask", "input_required", null],
    ]);
    assert_eq!(summary(&context), expected);
    assert_eq!(context["title"], "Revenue · 売上");
    assert_eq!(stored.search("south"), [&*id]);
    let query = "SELECT * FROM revenue_by_region JOIN targets USING (region)";
    stored.run(&["sql", "--context", &id, query]).exits(0);
}

#[test]
fn the_upgrade_keeps_every_byte_that_the_agent_sent() {
    let home = Home::new();
    home.write(STORE, STORE_1);
    let released: Value = serde_json::from_str(ARCHIVE_1).unwrap();
    let id = released["context"]["id"].as_str().unwrap();
    let upgraded: Value = serde_json::from_str(&home.export(id)).unwrap();
    assert_eq!(upgraded["turns"], released["turns"]);
    assert_eq!(upgraded["context"], released["context"]);
}

#[test]
fn a_store_and_an_export_of_format_2_open_whole() {
    assert_holds_archive_2(STORE_2);
}

#[test]
fn a_store_of_format_3_or_4_opens_whole() {
    for store in [STORE_3, STORE_4] {
        assert_holds_archive_2(store);
        let home = Home::new();
        home.write(STORE, store);
        assert_holds_fleet(&home);
    }
}

/// Most of this context is in a block of the search index, which has one free lane.
fn assert_holds_fleet(home: &Home) {
    let [id] = &home.search("fleet")[..] else {
        panic!("one context has that title");
    };
    for text in ["ship101", "ship137", "ship170"] {
        assert_eq!(home.search(text), [&**id], "{text}");
    }
    assert_eq!(home.search("ship105"), [""; 0]);
    assert_eq!(home.show(id)["turns"].as_array().unwrap().len(), 69);
}

#[test]
fn a_large_filter_of_format_4_finds_its_names_and_numbers() {
    let home = Home::new();
    home.write(STORE, STORE_4);
    for text in ["harbour", "Kestrel-Q", "7,919.31", "919.3", "北海"] {
        assert_eq!(home.search(text).len(), 1, "{text}");
    }
}

fn assert_holds_archive_2(store: &[u8]) {
    let stored = Home::new();
    stored.write(STORE, store);
    let imported = Home::new();
    let id = imported.import(ARCHIVE_2);

    let context = stored.show(&id);
    assert_eq!(context, imported.show(&id));
    let expected = json!([
        ["flights by origin", "completed", ["EWR", 11915]],
        ["/load targets.csv", "completed", ["EWR", 12000, "Zürich"]],
        ["/sql SELECT SUM(target) FROM targets", "completed", [23000]],
        ["/sql SELECT nothing", "failed", null],
        ["Delays by carrier", "input_required", null],
    ]);
    assert_eq!(summary(&context), expected);
    for text in ["zürich", "12000", "売"] {
        assert_eq!(stored.search(text), [&*id], "{text}");
    }
    assert_eq!(stored.export(&id), ARCHIVE_2);
    assert_eq!(imported.export(&id), ARCHIVE_2);
    let query = "SELECT * FROM flights_by_origin JOIN targets USING (origin)";
    stored.run(&["sql", "--context", &id, query]).exits(0);
}

/// A home with a store that cannot be written, because a file is in the place of its locks.
fn unwritable(store: &[u8]) -> (Home, PathBuf) {
    let home = Home::new();
    let path = home.write(STORE, store);
    home.write("locks", "");
    (home, path)
}

#[test]
fn a_store_of_format_1_that_cannot_be_written_is_read_searched_and_left_as_it_is() {
    let (home, path) = unwritable(STORE_1);
    let [id] = &home.search("south")[..] else {
        panic!("one context holds it");
    };
    let query = "SELECT SUM(target) AS total FROM targets";
    let output = home.run(&["sql", "--context", id, "--format", "csv", query]);
    assert_eq!(output.exits(0).stdout, "total\n2500\n");
    assert_mentions(&home.export(id), &["Revenue by region"]);
    assert_eq!(fs::read(path).unwrap(), STORE_1);
}

#[test]
fn a_store_of_format_2_that_cannot_be_written_is_read_searched_and_left_as_it_is() {
    let (home, path) = unwritable(STORE_2);
    let [id] = &home.search("zürich")[..] else {
        panic!("one context holds it");
    };
    assert_eq!(home.search("by origin"), [&**id]);
    assert_eq!(home.list().len(), 1);
    assert_eq!(home.export(id), ARCHIVE_2);
    assert_eq!(fs::read(path).unwrap(), STORE_2);
}

#[test]
fn a_store_of_format_3_that_cannot_be_written_is_read_searched_and_left_as_it_is() {
    let (home, path) = unwritable(STORE_3);
    assert_holds_fleet(&home);
    assert_eq!(fs::read(path).unwrap(), STORE_3);
}
