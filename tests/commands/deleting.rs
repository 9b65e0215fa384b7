//! `contexts delete`: what it leaves in the files, and what it does to other processes.

use std::fs;

use serde_json::json;

use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions, noise, wait_until};
use crate::{STORE, echo, finish};

#[test]
fn a_deleted_context_leaves_its_text_in_no_file() {
    let home = Home::new();
    let agent = echo();
    // While another process has the store open, its journal stays on the disk.
    let open = askgrid::store::Store::open(home.path()).unwrap();
    let kept = home.begin(&agent.address(), "Harmless");
    let id = home.begin(
        &agent.address(),
        &"Takeover of 株式会社 zqxjk. ".repeat(500),
    );
    assert!(!home.files_holding("zqxjk").is_empty());
    home.run(&["contexts", "delete", &id]).exits(0);
    for text in ["Takeover", "zqx", "qxj", "株式会"] {
        assert_eq!(home.files_holding(text), [""; 0], "{text}");
    }
    drop(open);
    assert_eq!(home.search("zqxjk"), [""; 0]);
    assert_eq!(home.search("harmless"), [kept]);
}

#[test]
fn the_compressed_bytes_of_a_deleted_answer_are_in_no_file_and_the_store_shrinks() {
    let home = Home::new();
    let agent = Server::agent(Reply::array([answer(&noise(6 << 20)), completed()]));
    let kept = home.begin("demo", "flights by origin");
    let size = || fs::metadata(home.path().join(STORE)).unwrap().len();
    let size_before = size();
    let id = home.begin(&agent.address(), "Large");
    assert!(size() > size_before + (3 << 20));

    let db = home.database();
    let sql = "SELECT substr(piece, 200, 32) FROM log WHERE turn = 2 AND length(piece) > 300
               UNION ALL SELECT substr(text, 200, 32) FROM search_texts WHERE turn = 2";
    let mut select = db.prepare(sql).unwrap();
    let samples = select
        .query_map([], |row| row.get::<_, Vec<u8>>(0))
        .unwrap();
    let samples: Vec<_> = samples.map(Result::unwrap).collect();
    assert!(!home.files_holding(&samples[0]).is_empty());

    home.run(&["contexts", "delete", &id]).exits(0);
    for sample in &samples {
        assert_eq!(home.files_holding(sample), [""; 0]);
    }
    assert!(size() <= size_before);
    assert_eq!(home.search("ewr"), [kept]);
    home.run(&["doctor"]).exits(0);
}

#[test]
fn an_answer_that_another_process_is_getting_outlives_the_rest_of_its_context() {
    let home = Home::new();
    let gate = Gate::default();
    let slow = Reply::array([answer("Begun.")]).wait(&gate);
    let agent = Server::in_turn([
        Reply::array([answer("An old secret"), completed()]),
        slow.events([answer("Ended."), completed()]),
    ]);
    let id = home.begin(&agent.address(), "Takeover plans");
    let asking = home.spawn(&["ask", "--context", &id, "Still running"]);
    wait_until("the answer has begun", || {
        home.show(&id)["turns"][1]["text"] == "Begun."
    });

    let deleted = home.run(&["contexts", "delete", &id]).exits(0);
    assert_mentions(&deleted.stderr, &["Deleted", "Another askgrid is asking"]);
    assert_eq!(home.files_holding("Takeover"), [""; 0]);
    gate.open();
    finish(asking).exits(0);

    let context = home.show(&id);
    assert_eq!(context["title"], "Still running");
    assert_eq!(context["turns"].as_array().unwrap().len(), 1);
    assert_eq!(context["turns"][0]["text"], "Begun.\n\nEnded.");
    assert_eq!(home.list().len(), 1);
    assert_eq!(home.list()[0]["state"], "completed");
    assert_eq!(home.search("secret"), [""; 0]);
}

#[test]
fn a_deletion_that_was_killed_stays_out_of_sight_and_is_finished_later() {
    let home = Home::new();
    let agent = echo();
    let id = home.begin(&agent.address(), "Takeover plans");
    let sql = "INSERT INTO hidden_contexts VALUES (?, 'process-that-died')";
    home.database().execute(sql, [&id]).unwrap();

    assert_eq!(json!(home.list()), json!([]));
    home.run(&["contexts", "show", &id]).exits(2);
    assert_eq!(home.search("takeover"), [""; 0]);
    assert_eq!(home.files_holding("Takeover"), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn deleting_makes_room_on_a_disk_that_has_none() {
    let Some(disk) = crate::support::SmallDisk::new(24) else {
        return;
    };
    let agent = Server::agent(Reply::array([answer(&noise(6 << 20)), completed()]));
    let ask = || disk.run(&["ask", "--agent", &agent.address(), "--format", "json", "Q"]);
    let turn = ask().exits(0).json();
    let id = turn["context"].as_str().unwrap();

    disk.fill(0);
    let refused = disk.run(&["ask", "flights"]).exits(0);
    assert_mentions(&refused.stderr, &["not saved"]);
    disk.run(&["contexts", "delete", id]).exits(0);

    assert!(fs::metadata(disk.path(STORE)).unwrap().len() < 200_000);
    assert!(disk.path("askgrid.reserve").exists());
    assert!(
        !disk
            .run(&["ask", "flights"])
            .exits(0)
            .stderr
            .contains("not saved")
    );
    disk.run(&["doctor"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn deleting_works_after_an_answer_that_had_room_in_the_journal_but_not_in_the_store() {
    let whole = Reply::array([answer(&noise(4 << 20)), completed()]);
    let chunks = (0..40).map(|_| append("a", [text(&noise(100 << 10))]));
    let in_chunks = Reply::array(chunks.chain([completed()]));
    for reply in [whole, in_chunks] {
        let Some(disk) = crate::support::SmallDisk::new(24) else {
            return;
        };
        let agent = Server::agent(reply);
        let ask = || disk.run(&["ask", "--agent", &agent.address(), "--format", "json", "Q"]);
        let turn = ask().exits(0).json();
        let answer_bytes = fs::metadata(disk.path(STORE)).unwrap().len();

        disk.fill(answer_bytes * 5 / 4);
        ask().exits(0);
        disk.fill(0);
        let id = turn["context"].as_str().unwrap();
        disk.run(&["contexts", "delete", id]).exits(0);
        disk.run(&["doctor"]).exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_year_of_annotations_on_other_turns_stops_no_deletion_on_a_full_disk() {
    let Some(disk) = crate::support::SmallDisk::new(24) else {
        return;
    };
    let home = Home::new();
    let agent = echo();
    let id = home.begin(&agent.address(), "Takeover plans");
    let kept = home.begin(&agent.address(), "Harmless");
    let sql = "WITH RECURSIVE keys (key) AS (SELECT 1 UNION ALL SELECT key + 1 FROM keys LIMIT 20000)
               INSERT INTO turn_annotations SELECT 2, key * 7919 % 20011, printf('%99d', key) FROM keys";
    home.database().execute_batch(sql).unwrap();
    fs::copy(home.path().join(STORE), disk.path(STORE)).unwrap();
    disk.run(&["contexts", "list"]).exits(0);

    disk.fill(0);
    disk.run(&["contexts", "delete", &id]).exits(0);
    let listed = disk.run(&["contexts", "list", "--json"]).exits(0).json();
    assert_eq!(listed[0]["id"], kept);
    let file = fs::read(disk.path(STORE)).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("Takeover"));
}
