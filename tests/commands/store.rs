//! Losing nothing: killed processes, many writers and bad disks.

use std::fs;

use itertools::Itertools;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions, noise, wait_until};
use crate::{STORE, analyst, echo, finish};

#[test]
fn a_killed_process_leaves_its_turn_interrupted_and_a_live_one_does_not() {
    let home = Home::new();
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::array([answer("Thus far")])
            .wait(&gate)
            .events([completed()]),
    );
    let [mut doomed, survivor] =
        ["Doomed", "Survivor"].map(|title| home.spawn(&["ask", "-a", &agent.address(), title]));
    let turn = |title: &str| {
        let context = home
            .list()
            .into_iter()
            .find(|context| context["title"] == title)?;
        let turn = &home.show(context["id"].as_str()?)["turns"][0];
        Some(json!([context["state"], turn["state"], turn["text"]]))
    };
    let working = Some(json!(["working", "working", "Thus far"]));
    wait_until("both answers are saved", || {
        turn("Doomed") == working && turn("Survivor") == working
    });
    let store = askgrid::store::Store::open(home.path()).unwrap();
    assert!(
        store
            .search("viv", None, 9)
            .unwrap()
            .iter()
            .any(|hit| hit.turn.is_some()),
        "a running question is found"
    );

    doomed.kill().unwrap();
    doomed.wait().unwrap();
    assert_eq!(
        turn("Doomed"),
        Some(json!(["interrupted", "interrupted", "Thus far"]))
    );
    assert_eq!(turn("Survivor"), working);
    assert_eq!(
        home.search("thus far").len(),
        1,
        "what the dead process could not index is found"
    );
    gate.open();
    finish(survivor).exits(0);
    assert_eq!(
        turn("Survivor"),
        Some(json!(["completed", "completed", "Thus far"]))
    );
}

#[test]
fn a_dozen_writers_share_a_new_store_and_then_one_context() {
    let home = Home::new();
    let agent = echo();
    let questions = (10..22)
        .map(|number| format!("Question {number}"))
        .collect_vec();
    let all_at_once = |flag: &str, value: &str| {
        let writers = questions
            .iter()
            .map(|question| home.spawn(&["ask", flag, value, question]))
            .collect_vec();
        for writer in writers {
            assert_eq!(finish(writer).exits(0).stderr.lines().count(), 1);
        }
    };
    let sorted = |all: &[Value], key: &str| {
        all.iter()
            .map(|one| one[key].as_str().unwrap().to_owned())
            .sorted()
    };
    all_at_once("--agent", &agent.address());
    assert_eq!(sorted(&home.list(), "title").collect_vec(), questions);

    let id = home.list()[0]["id"].as_str().unwrap().to_owned();
    all_at_once("--context", &id);
    assert_eq!(
        sorted(&home.show(&id)["turns"].as_array().unwrap()[1..], "text").collect_vec(),
        questions
    );
}

#[test]
fn a_damaged_foreign_or_newer_store_is_named_and_left_as_it_is() {
    let fixture = include_bytes!("../fixtures/store-1.db");
    for (bytes, change, words) in [
        (
            &b"not a database, though it is somebody's file"[..],
            "",
            "move it away",
        ),
        (&fixture[..5000], "", "move it away"),
        (b"", "CREATE TABLE recipes (name)", "other database"),
        (fixture, "PRAGMA user_version = 99", "upgrade askgrid"),
    ] {
        let home = Home::new();
        let path = home.write(STORE, bytes);
        Connection::open(&path)
            .unwrap()
            .execute_batch(change)
            .unwrap();
        let before = fs::read(&path).unwrap();
        for arguments in [&["ask", "flights"][..], &["contexts", "list"], &["doctor"]] {
            let output = home.run(arguments).exits(1);
            assert_mentions(
                &(output.stdout + &output.stderr),
                &[path.to_str().unwrap(), words],
            );
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_store_that_cannot_be_written_is_still_read_and_the_answer_still_comes() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Saved");
    // Permissions would not hold back a test that runs as root; a file in a folder's place does.
    fs::remove_dir_all(home.path().join("locks")).unwrap();
    home.write("locks", "");
    let output = home
        .ask(&["--context", &id, "--output", "a.csv", "Unsaved"])
        .exits(0);
    assert_mentions(&output.stderr, &["not saved", "cannot be written"]);
    assert_mentions(&home.read("a.csv"), &["West,1730"]);
    assert_eq!(home.list()[0]["turn_count"], json!(1));
    assert_eq!(home.search("west"), vec![id.clone()]);
    assert_mentions(
        &home.run(&["contexts", "delete", &id]).exits(1).stderr,
        &["cannot be written"],
    );
    assert_mentions(&home.run(&["doctor"]).exits(1).stdout, &["✗ store"]);
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_up_is_reported_and_the_answer_is_whole() {
    let long = noise(1 << 20) + "The end.";
    let home = Home::new();
    let agent = Server::agent(Reply::array([answer(&long), completed()]));
    let earlier = home.begin("demo", "flights");
    let ask = ["ask", "--agent", &agent.address(), "Long"];
    let mut command = home.command_after("trap '' XFSZ; ulimit -f 600", &ask);
    let output = crate::Output::of(&mut command).exits(0);
    assert_eq!(output.stdout.trim_end(), long);
    assert_eq!(
        output.stderr.matches("not saved").count(),
        1,
        "{}",
        output.stderr
    );
    assert_eq!(home.list()[0]["state"], "interrupted");
    assert_eq!(home.show(&earlier)["turns"][0]["state"], "completed");
    home.run(&["doctor"]).exits(0);
}

#[cfg(unix)]
#[test]
fn every_file_and_folder_is_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let agent = Server::agent(Reply::array([answer("Thus far")]).stall());
    let folder = home.path().join("new");
    let command = |arguments: &[&str]| {
        let mut command = home.command(&[&["--debug-log", "new/debug.log"], arguments].concat());
        command
            .env("ASKGRID_HOME", &folder)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null());
        command
    };
    crate::Output::of(
        home.command(&["agents", "add", "a", &agent.address()])
            .env("ASKGRID_HOME", &folder),
    )
    .exits(0);
    let mut running = command(&["ask", "--agent", "a", "Q"]).spawn().unwrap();
    wait_until("the question is sent", || !agent.questions().is_empty());
    running.kill().unwrap();
    running.wait().unwrap();

    let entries = [folder.clone(), folder.join("locks")]
        .into_iter()
        .flat_map(|folder| folder.read_dir().unwrap());
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .chain([folder.clone()])
        .collect_vec();
    assert_mentions(
        &format!("{paths:?}"),
        &["config.toml", "askgrid.db-wal", "debug.log", "process-"],
    );
    for path in paths {
        let mode = path.metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{path:?}");
    }
}

#[test]
fn an_answer_that_came_slowly_is_packed_as_tightly_as_one_that_came_at_once() {
    let home = Home::new();
    let gate = Gate::default();
    let reply = Reply::array([answer("Begun.")]).wait(&gate);
    let agent = Server::agent(reply.events([answer("Ended."), completed()]));
    let asking = home.spawn(&["ask", "--agent", &agent.address(), "Q"]);
    wait_until("the first piece is saved", || {
        home.list()
            .iter()
            .any(|context| context["state"] == "working")
    });
    gate.open();
    finish(asking).exits(0);

    let sql = "SELECT count(*) FROM log";
    let pieces: i64 = home
        .database()
        .query_row(sql, [], |row| row.get(0))
        .unwrap();
    assert_eq!(pieces, 1);
    assert_eq!(home.search("begun ended").len(), 1);
}
