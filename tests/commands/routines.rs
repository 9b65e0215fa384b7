//! `run`.

use serde_json::{Value, json};

use crate::comparing::{drifting, orders};
use crate::support::events::*;
use crate::support::{Gate, Home, Output, Reply, Server, assert_mentions, wait_until};

fn west(count: u32) -> Reply {
    orders(
        "COUNT(*) AS n",
        "1",
        &format!("| West | {count} |\n| North | 2 |"),
    )
}

fn run(home: &Home, file: &str, agent: &Server, more: &[&str]) -> Output {
    home.run(&[&["run", file, "--agent", &agent.address()], more].concat())
}

#[test]
fn the_example_passes_on_the_demo_and_shows_what_another_month_changes() {
    let home = Home::new();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/weekly.toml");
    assert_mentions(
        &home
            .run(&["run", example, "--output", "a.html"])
            .exits(0)
            .stdout,
        &["weekly: 3 passed"],
    );
    assert_mentions(&home.read("a.html"), &["flights by origin in July"]);
    let august = home.run(&["run", example, "--set", "month=August", "--against", "last"]);
    assert_mentions(
        &august.exits(4).stdout,
        &[
            "weekly: 2 changed · 1 passed",
            "only literals and data changed",
        ],
    );
}

#[test]
fn a_routine_saved_on_windows_is_held_to_each_expectation() {
    let (home, agent) = (Home::new(), Server::agent(west(1)));
    home.write("r/expected/west.csv", "count,area\r\n2,North\r\n5,West\r\n");
    let routine = r#"
        [parameters]
        week = 2026-12-07
        [[question]]
        name = "good"
        ask = "Orders of {week}?"
        expect = { rows = 2, row = { Region = "West", total = 1.0 }, sql_contains = ["count(*)"], seconds = 600 }
        [[question]]
        name = "bad <&>"
        ask = "Orders?"
        [question.expect]
        rows = 3
        table = 'expected\west.csv'
        row = { region = "West", n = 2 }
        text_contains = ["leads"]
    "#;
    home.write(
        "r/weekly.toml",
        format!("\u{feff}{}", routine.replace('\n', "\r\n")),
    );
    let outcome = run(
        &home,
        "r/weekly.toml",
        &agent,
        &["--format", "json", "--junit", "r.xml"],
    )
    .exits(4)
    .json();
    assert_eq!(outcome["questions"][0]["failures"], json!([]));
    let failures = json!([
        "rows: expected 3, got 2",
        "table: differs from west.csv: 1 changed · 1 the same",
        "row: none of 2 rows has n = 2 and region = West",
        "text_contains: “leads” is not in the prose",
    ]);
    assert_eq!(outcome["questions"][1]["failures"], failures);
    assert_eq!(
        home.questions(outcome["context"].as_str().unwrap()),
        ["Orders of 2026-12-07?", "Orders?"]
    );
    assert_mentions(
        &home.read("r.xml"),
        &[r#"tests="2" failures="1""#, r#"name="bad &lt;&amp;&gt;""#],
    );
}

#[test]
fn a_faulty_routine_names_its_line_and_asks_nothing() {
    let (home, agent) = (Home::new(), Server::agent(west(1)));
    for (fault, cause) in [
        (
            "ask = 'b'\nexpected = 1",
            "line 5: unknown field `expected`",
        ),
        ("ask = 'in {moth}'", "line 4: there is no parameter moth"),
        (
            "ask = 'b'\nexpect.table = 'gone.csv'",
            "line 5: cannot read",
        ),
        ("ask = 'b'\ntolerance = 'some'", "line 5: a tolerance"),
        ("ask = ' '", "line 4: the question is empty"),
    ] {
        home.write(
            "r.toml",
            format!("[[question]]\nask = 'a'\n[[question]]\n{fault}\n"),
        );
        assert_mentions(&run(&home, "r.toml", &agent, &[]).exits(2).stderr, &[cause]);
    }
    home.write("r.txt", "a\n");
    assert_mentions(
        &run(&home, "r.txt", &agent, &["--set", "x=1"])
            .exits(2)
            .stderr,
        &["no parameter"],
    );
    run(&home, "r.txt", &agent, &["--output", "r.pdf"]).exits(2);
    run(&home, "r.txt", &agent, &["--against", "nosuchid"]).exits(2);
    assert!(agent.questions().is_empty());
}

#[test]
fn a_failure_stops_no_other_question_and_nothing_is_approved() {
    let home = Home::new();
    let agent = Server::answering(|request| match request.question().as_str() {
        "Fail" => Reply::error(400, "no"),
        "Purge" => Reply::array([status("input_required", [text("Sure?")])]),
        _ => west(1),
    });
    let waiting =
        "[[question]]\nask = 'Purge'\nfollow_ups = ['yes']\n[[question]]\nask = 'Orders'\n";
    home.write("waits.toml", waiting);
    home.write(
        "fails.toml",
        format!("[[question]]\nask = 'Fail'\n{waiting}"),
    );
    run(&home, "waits.toml", &agent, &[]).exits(3);
    let summary = run(
        &home,
        "fails.toml",
        &agent,
        &["--no-save", "--output", "r.md"],
    )
    .exits(1)
    .stdout;
    assert!(
        summary.starts_with("fails: 1 failed · 1 waiting · 1 passed\n✗ Fail"),
        "{summary}"
    );
    assert!(
        agent
            .questions()
            .iter()
            .all(|asked| asked.question() != "yes")
    );
    assert_mentions(&home.read("r.md"), &["| West | 1 |"]);
    assert_eq!(home.list().len(), 1);
}

#[test]
fn repeats_are_held_against_the_first_and_a_run_against_the_last() {
    let home = Home::new();
    home.write("r.txt", "# Mondays\r\nOrders?\r\n\r\n");
    let fickle = Server::in_turn([west(1), west(9), west(1)]);
    let repeated = run(
        &home,
        "r.txt",
        &fickle,
        &["--repeat", "3", "--jobs", "1", "--no-save"],
    )
    .exits(4);
    assert_mentions(
        &repeated.stdout,
        &["2 of 3 answers agree", "~ Orders? · repeat 2"],
    );

    let agent = drifting();
    let weekly = || {
        run(
            &home,
            "r.txt",
            &agent,
            &["--against", "last", "--format", "json"],
        )
    };
    assert_eq!(
        weekly().exits(0).json()["questions"][0]["comparison"],
        Value::Null
    );
    assert_eq!(
        weekly().exits(4).json()["questions"][0]["comparison"]["sql"],
        "literals"
    );
    assert_eq!(
        weekly().exits(0).json()["questions"][0]["comparison"]["sql"],
        "logic"
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_has_finished_in_the_routines_order() {
    let (home, gate) = (Home::new(), Gate::default());
    let held = gate.clone();
    let agent = Server::answering(move |request| match request.question().as_str() {
        "Quick" => west(1),
        _ => Reply::new(200, "application/json").wait(&held),
    });
    home.write("r.txt", "Slow\nQuick\nSlower\nNever\n");
    let child = home.spawn(&[
        "run",
        "r.txt",
        "--agent",
        &agent.address(),
        "--jobs",
        "2",
        "--format",
        "json",
    ]);
    wait_until("the third question is asked", || {
        agent.questions().len() == 3
    });
    let killed = std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status();
    assert!(killed.unwrap().success());
    let outcome = crate::finish(child).exits(1).json();
    gate.open();
    assert_eq!(outcome["questions"][1]["state"], "completed");
    assert_eq!(outcome["questions"][3]["turn"], Value::Null);
    assert_eq!(
        home.questions(outcome["context"].as_str().unwrap()),
        ["Slow", "Quick", "Slower"]
    );
}
