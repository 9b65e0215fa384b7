//! The stores and archives of every format, and the upgrade from one to the next.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::STORE;
use crate::support::{Home, assert_mentions, noise};

const STORE_1: &[u8] = include_bytes!("../fixtures/store-1.db");
const ARCHIVE_1: &str = include_str!("../fixtures/context-1.json");
const STORE_2: &[u8] = include_bytes!("../fixtures/store-2.db");
const ARCHIVE_2: &str = include_str!("../fixtures/context-2.json");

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
    let stored = Home::new();
    stored.write(STORE, STORE_2);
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

#[test]
fn a_store_of_format_1_that_cannot_be_written_is_read_searched_and_left_as_it_is() {
    let home = Home::new();
    let path = home.write(STORE, STORE_1);
    home.write("locks", "");
    let [id] = &home.search("south")[..] else {
        panic!("one context holds it");
    };
    let query = "SELECT SUM(target) AS total FROM targets";
    let output = home.run(&["sql", "--context", id, "--format", "csv", query]);
    assert_eq!(output.exits(0).stdout, "total\n2500\n");
    assert_mentions(&home.export(id), &["Revenue by region"]);
    assert_eq!(fs::read(path).unwrap(), STORE_1);
}

const COPIES: usize = 300;

/// A store of format 1 with many more contexts, which are copies of the fixture's first turn. The
/// searchable text of each has a word of its own.
fn large_store_1() -> Home {
    let home = Home::new();
    home.write(STORE, STORE_1);
    let db = home.database();
    let padding = json!({ "stopped": noise(30_000) }).to_string() + "\n";
    db.execute_batch("BEGIN").unwrap();
    for copy in 0..COPIES {
        db.execute_batch(&format!(
            "INSERT INTO contexts (id, title, agent, created_at, updated_at, turns)
                 SELECT 'copy{copy}', 'Copy', agent, 0, 0, 1 FROM contexts LIMIT 1;
             INSERT INTO turns (context, place, question, indexed)
                 SELECT 'copy{copy}', 0, question, 1 FROM turns WHERE id = 1;
             INSERT INTO log (turn, piece)
                 SELECT (SELECT max(id) FROM turns), piece FROM log WHERE turn = 1 ORDER BY id;
             INSERT INTO log (turn, piece) SELECT max(id), CAST('{padding}' AS BLOB) FROM turns;
             INSERT INTO search (rowid, text) SELECT max(id), 'a copy, word{copy}x' FROM turns;"
        ))
        .unwrap();
    }
    db.execute_batch("COMMIT").unwrap();
    home
}

/// Fails unless the first and the last copy are whole, and every copy is found.
fn assert_has_all_copies(run: impl Fn(&[&str]) -> Value) {
    for copy in [0, COPIES - 1] {
        let id = format!("copy{copy}");
        let found = run(&["contexts", "search", "--json", &format!("word{copy}x")]);
        assert_eq!(found[0]["id"], id);
        let context = run(&["contexts", "show", "--json", &id]);
        assert_eq!(
            context["turns"][0]["results"][0]["rows"][0],
            json!(["West", 1730])
        );
    }
    let found = run(&["contexts", "search", "--json", "copy word"]);
    assert_eq!(found.as_array().unwrap().len(), COPIES);
}

#[test]
fn a_long_upgrade_shows_its_progress_and_goes_on_after_a_kill() {
    let home = large_store_1();
    let mut upgrading = home.spawn(&["contexts", "list"]);
    let stderr = BufReader::new(upgrading.stderr.as_mut().unwrap());
    let mut lines = stderr.lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "Upgrading the store: 10%"));
    upgrading.kill().unwrap();
    upgrading.wait().unwrap();

    assert_has_all_copies(|arguments| home.run(arguments).exits(0).json());
    assert_eq!(home.run(&["contexts", "list"]).exits(0).stderr, "");
    home.run(&["doctor"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn an_upgrade_that_fills_the_disk_loses_nothing_and_goes_on_when_there_is_room() {
    let original = large_store_1();
    // With no room the upgrade cannot begin, with a little it stops half-way, and with some more it
    // cannot compact the file.
    for spare_bytes in [0, 1 << 20, 6 << 20] {
        let Some(disk) = crate::support::SmallDisk::new(48) else {
            return;
        };
        fs::copy(original.path().join(STORE), disk.path(STORE)).unwrap();
        disk.fill(spare_bytes);
        assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());

        disk.make_room();
        assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());
        let size = || fs::metadata(disk.path(STORE)).unwrap().len();
        let size_before = size();
        disk.run(&["contexts", "delete", "copy7"]).exits(0);
        assert!(size() < size_before, "with {spare_bytes} bytes to spare");
        disk.run(&["doctor"]).exits(0);
    }
}
