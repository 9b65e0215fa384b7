//! Upgrading large stores of the earlier formats, through kills and full disks.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::STORE;
use crate::formats::{STORE_1, STORE_2, STORE_3};
use crate::support::{Home, noise};

const COPIES: usize = 300;

/// A store with many more contexts than its fixture, which are copies of the fixture's first turn.
/// The searchable text of each has a word of its own.
struct LargeStore {
    home: Home,
    first_row: Value,
    /// A line that its upgrade prints early on.
    progress: &'static str,
}

/// Adds the copies, with whatever else `finish_copy` inserts for the newest turn.
fn with_copies(fixture: &[u8], finish_copy: impl Fn(&str) -> String) -> Home {
    let home = Home::new();
    home.write(STORE, fixture);
    let db = home.database();
    db.execute_batch("BEGIN").unwrap();
    for copy in 0..COPIES {
        db.execute_batch(&format!(
            "INSERT INTO contexts (id, title, agent, created_at, updated_at, turns)
                 SELECT 'copy{copy}', 'Title{copy}t', agent, 0, 0, 1 FROM contexts LIMIT 1;
             INSERT INTO turns (context, place, question, indexed)
                 SELECT 'copy{copy}', 0, question, 1 FROM turns WHERE id = 1;
             INSERT INTO log (turn, piece)
                 SELECT (SELECT max(id) FROM turns), piece FROM log WHERE turn = 1 ORDER BY id;"
        ))
        .unwrap();
        db.execute_batch(&finish_copy(&format!("a copy, word{copy}x")))
            .unwrap();
    }
    db.execute_batch("COMMIT").unwrap();
    home
}

/// Adds a record of several pages to the newest turn.
fn padding_sql() -> String {
    let record = json!({ "stopped": noise(30_000) }).to_string() + "\n";
    format!("INSERT INTO log (turn, piece) SELECT max(id), CAST('{record}' AS BLOB) FROM turns;")
}

fn of_format_1() -> LargeStore {
    let padding = padding_sql();
    let home = with_copies(STORE_1, |text| {
        format!(
            "{padding}
             INSERT INTO search (rowid, text) SELECT max(id), '{text}' FROM turns;"
        )
    });
    LargeStore {
        home,
        first_row: json!(["West", 1730]),
        progress: "Upgrading the store: 10%",
    }
}

fn of_format_2() -> LargeStore {
    let padding = padding_sql();
    let filter = "ff".repeat(30_720);
    let home = with_copies(STORE_2, |text| {
        format!(
            "{padding}
             INSERT INTO search_filters SELECT max(id), x'{filter}' FROM turns;
             INSERT INTO search_texts SELECT max(id), 0, '{text}' FROM turns;"
        )
    });
    LargeStore {
        home,
        first_row: json!(["EWR", 11915]),
        progress: "Indexing the store: 20%",
    }
}

/// Its filters are in blocks, with no bit set, so a search that trusted them would find nothing.
fn of_format_3() -> LargeStore {
    let padding = padding_sql();
    let home = with_copies(STORE_3, |text| {
        format!(
            "{padding}
             INSERT OR IGNORE INTO search_blocks SELECT 100 + max(id) / 72, 3840, 9, 1000 FROM turns;
             WITH RECURSIVE stripes (place) AS (SELECT 0 UNION SELECT place + 1 FROM stripes LIMIT 68)
                 INSERT OR IGNORE INTO search_stripes
                 SELECT (SELECT max(id) FROM search_blocks) * 65536 + place, zeroblob(4050) FROM stripes;
             INSERT INTO search_lanes SELECT max(id), 100 + max(id) / 72, max(id) % 72 FROM turns;
             UPDATE contexts SET title_turn = (SELECT max(id) FROM turns)
                 WHERE rowid = (SELECT max(rowid) FROM contexts);
             INSERT INTO search_texts SELECT max(id), 0, '{text}' FROM turns;"
        )
    });
    LargeStore {
        home,
        first_row: json!(["EWR", 11915]),
        progress: "Indexing the store: 10%",
    }
}

impl LargeStore {
    fn kill_its_upgrade(&self) {
        let mut upgrading = self.home.spawn(&["contexts", "list"]);
        let stderr = BufReader::new(upgrading.stderr.as_mut().unwrap());
        let mut lines = stderr.lines().map(Result::unwrap);
        assert!(lines.any(|line| line == self.progress));
        upgrading.kill().unwrap();
        upgrading.wait().unwrap();
    }

    /// Fails unless the first and the last copy are whole, and every copy is found.
    fn assert_has_all_copies(&self, run: impl Fn(&[&str]) -> Value) {
        for copy in [0, COPIES - 1] {
            let id = format!("copy{copy}");
            for text in [format!("word{copy}x"), format!("title{copy}t")] {
                let found = run(&["contexts", "search", "--json", &text]);
                assert_eq!(found[0]["id"], id);
            }
            let context = run(&["contexts", "show", "--json", &id]);
            assert_eq!(context["turns"][0]["results"][0]["rows"][0], self.first_row);
        }
        let found = run(&["contexts", "search", "--json", "copy word"]);
        assert_eq!(found.as_array().unwrap().len(), COPIES);
    }
}

#[test]
fn a_long_upgrade_shows_its_progress_and_goes_on_after_a_kill() {
    for store in [of_format_1(), of_format_2(), of_format_3()] {
        let home = &store.home;
        store.kill_its_upgrade();
        store.assert_has_all_copies(|arguments| home.run(arguments).exits(0).json());
        assert_eq!(home.run(&["contexts", "list"]).exits(0).stderr, "");
        let sql = "SELECT count(*) FROM search_lanes";
        let gathered: u32 = home
            .database()
            .query_row(sql, [], |row| row.get(0))
            .unwrap();
        assert!(gathered > 200);
        home.run(&["doctor"]).exits(0);
    }
}

#[test]
fn the_words_that_format_2_indexed_are_found_from_a_block() {
    let home = with_copies(STORE_2, |_| {
        "INSERT INTO search_filters
             SELECT (SELECT max(id) FROM turns), filter FROM search_filters WHERE turn = 1;
         INSERT INTO search_texts
             SELECT (SELECT max(id) FROM turns), dictionary, text FROM search_texts WHERE turn = 1"
            .into()
    });
    assert_eq!(home.search("EWR 11915").len(), COPIES + 1);
    assert_eq!(home.search("title17t"), ["copy17"]);
}

#[test]
fn a_page_that_is_damaged_keeps_no_store_of_format_2_from_opening() {
    const PAGE: usize = 4096;

    for table in ["search_filters", "context_annotations"] {
        let home = Home::new();
        home.write(STORE, STORE_2);
        let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
        let page: u32 = home
            .database()
            .query_row(sql, [table], |row| row.get(0))
            .unwrap();
        let mut damaged = STORE_2.to_vec();
        damaged[(page as usize - 1) * PAGE..][..PAGE].fill(0);
        home.write(STORE, damaged);
        assert_eq!(home.list().len(), 1, "{table}");
    }
}

#[cfg(target_os = "linux")]
mod on_a_full_disk {
    use super::*;
    use crate::support::SmallDisk;

    fn copy_to_disk(home: &Home) -> Option<SmallDisk> {
        let disk = SmallDisk::new(48)?;
        fs::copy(home.path().join(STORE), disk.path(STORE)).unwrap();
        Some(disk)
    }

    #[test]
    fn an_upgrade_loses_nothing_and_goes_on_when_there_is_room() {
        // With no room the upgrade cannot begin. With a little, that of format 1 stops half-way, and
        // with some more it cannot compact the file. The others wait for room in both cases.
        let stores = [of_format_1(), of_format_2(), of_format_3()];
        for (store, spare_bytes) in itertools::iproduct!(&stores, [0, 1 << 20, 6 << 20]) {
            let Some(disk) = copy_to_disk(&store.home) else {
                return;
            };
            disk.fill(spare_bytes);
            store.assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());

            disk.make_room();
            store.assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());
            let size = || fs::metadata(disk.path(STORE)).unwrap().len();
            let size_before = size();
            disk.run(&["contexts", "delete", "copy7"]).exits(0);
            assert!(size() < size_before, "with {spare_bytes} bytes to spare");
            disk.run(&["doctor"]).exits(0);
        }
    }

    #[test]
    fn a_store_whose_filters_are_partly_in_blocks_is_whole() {
        let store = of_format_2();
        store.kill_its_upgrade();
        let db = store.home.database();
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        let Some(disk) = copy_to_disk(&store.home) else {
            return;
        };
        disk.fill(0);
        store.assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());

        disk.make_room();
        store.assert_has_all_copies(|arguments| disk.run(arguments).exits(0).json());
        disk.run(&["doctor"]).exits(0);
    }

    #[test]
    fn the_upgrade_does_not_take_the_room_that_deleting_needs() {
        let home = with_copies(STORE_2, |text| {
            format!(
                "INSERT INTO search_filters SELECT max(id), randomblob(480) FROM turns;
                 INSERT INTO search_texts SELECT max(id), 0, '{text}' FROM turns;"
            )
        });
        for spare_bytes in (0..100 << 10).step_by(16 << 10) {
            let Some(disk) = copy_to_disk(&home) else {
                return;
            };
            fs::write(disk.path("askgrid.reserve"), vec![0; 512 << 10]).unwrap();
            disk.fill(spare_bytes);
            for id in ["copy7", "copy8"] {
                disk.run(&["contexts", "delete", id]).exits(0);
            }
        }
    }

    #[test]
    fn a_context_can_be_deleted_before_and_after_its_filter_is_in_a_block() {
        let stores = [of_format_2(), of_format_3()];
        for (store, is_upgraded) in itertools::iproduct!(&stores, [false, true]) {
            let Some(disk) = copy_to_disk(&store.home) else {
                return;
            };
            if is_upgraded {
                disk.run(&["contexts", "list"]).exits(0);
            } else {
                fs::write(disk.path("askgrid.reserve"), vec![0; 512 << 10]).unwrap();
            }
            disk.fill(0);
            disk.run(&["contexts", "delete", "copy7"]).exits(0);
            let found = disk.run(&["contexts", "search", "--json", "copy word"]);
            assert_eq!(found.exits(0).json().as_array().unwrap().len(), COPIES - 1);
        }
    }
}
