//! What `ask` prints as text and CSV, and writes with `--output`.

use std::io::{BufRead, BufReader, Read};

use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions};
use crate::{analyst, echo, finish};

#[test]
fn a_pipe_gets_plain_text_with_the_table_and_its_sql() {
    let agent = analyst();
    let expected = "\
revenue_by_region · 3 rows
region  total_revenue
------  -------------
West             1730
North            1200
South             950

SELECT region, SUM(amount) AS total_revenue FROM orders GROUP BY region

West leads with 1,730.

You could ask next:
  How did West change by month?
";
    assert_eq!(
        Home::new()
            .run(&["ask", "--agent", &agent.address(), "Q"])
            .exits(0)
            .stdout,
        expected
    );
}

/// What is printed of an answer that stops after `first`, until its first line has been read.
fn printed_in_two_goes(first: &str, rest: Value) -> String {
    let home = Home::new();
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::array([artifact("a", [text(first)])])
            .wait(&gate)
            .events([rest, completed()]),
    );
    let mut child = home.spawn(&["ask", "--agent", &agent.address(), "Q"]);
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut printed = String::new();
    stdout.read_line(&mut printed).unwrap();
    assert_eq!(
        agent.open_replies(),
        1,
        "the first line came only at the end"
    );
    gate.open();
    stdout.read_to_string(&mut printed).unwrap();
    finish(child).exits(0);
    printed
}

#[test]
fn text_is_printed_as_it_arrives_and_only_once() {
    assert_eq!(
        printed_in_two_goes("One\nTw", append("a", [text("o")])),
        "One\nTwo\n"
    );
    assert_eq!(
        printed_in_two_goes("One\nDraft", artifact("a", [text("One\nFinal")])),
        "One\nFinal\n"
    );
    assert_eq!(
        printed_in_two_goes(
            "Look:\n\n| k | v |\n",
            append("a", [text("|-|-|\n| a | 1 |\n\nEnd")])
        ),
        "Look:\n\nresult · 1 row\nk  v\n-  -\na  1\n\nEnd\n"
    );
}

#[test]
fn a_revision_of_what_was_printed_is_announced() {
    let printed = printed_in_two_goes("It is 4.\n", artifact("a", [text("It is 5.")]));
    assert_eq!(
        printed,
        "It is 4.\n\n(The agent revised its answer. This is the final one.)\n\nIt is 5.\n"
    );
}

#[test]
fn a_closed_pipe_stops_the_turn_quietly() {
    let home = Home::new();
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::array([])
            .wait(&gate)
            .events([answer("One\nTwo\n")])
            .stall(),
    );
    let mut child = home.spawn(&["ask", "--agent", &agent.address(), "Q"]);
    drop(child.stdout.take());
    gate.open();
    assert_eq!(
        finish(child).exits(0).stderr.lines().count(),
        1,
        "only the context's id"
    );
    assert_eq!(home.list()[0]["state"], "cancelled");
}

#[test]
fn a_closed_pipe_does_not_cost_the_output_file() {
    let home = Home::new();
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::array([])
            .wait(&gate)
            .events([answer("One\nTwo\n")])
            .events(revenue()),
    );
    let mut child = home.spawn(&["ask", "--agent", &agent.address(), "--output", "a.csv", "Q"]);
    drop(child.stdout.take());
    gate.open();
    finish(child).exits(0);
    assert_mentions(&home.read("a.csv"), &["West,1730"]);
}

#[test]
fn no_control_character_from_an_agent_is_printed() {
    let odd = "a\x1b[31m\x07\u{9b}b";
    let table = result(odd, &format!("| {odd} |\n|-|\n| {odd} |\n"));
    let parts = artifact("a", [file(odd, odd, "x"), data(json!({ odd: odd }))]);
    let events = [
        thought(odd, odd),
        answer(odd),
        sql(odd),
        table,
        parts,
        follow_ups(&[odd]),
    ];
    let reply = Reply::array(events).events([status("failed", [text(odd)])]);
    let agent = Server::with_card(
        with(card(), json!({ "name": odd, "description": odd })),
        move |_| reply.clone(),
    );
    let home = Home::new();
    let address = agent.address();
    let id = home.begin(&address, odd);
    for arguments in [
        &["ask", "--agent", &address, odd][..],
        &["card", "--agent", &address],
        &["doctor", "--agent", &address],
        &["contexts", "list"],
        &["contexts", "show", &id],
        &["contexts", "search", "31m"],
    ] {
        let output = home.run(arguments);
        assert_mentions(&output.stdout, &["a␛[31m"]);
        assert!(
            !(output.stdout + &output.stderr).contains(|c: char| c.is_control() && c != '\n'),
            "{arguments:?}"
        );
    }
}

#[test]
fn csv_is_the_last_table_with_formulas_guarded_unless_raw() {
    let last = result(
        "last",
        "| name | change |\n|-|-|\n| =1+2 | -7.5 |\n| a, b | NULL |\n",
    );
    let agent = Server::agent(Reply::array([
        result("first", "| a |\n|-|\n| 1 |\n"),
        last,
        answer("So."),
        completed(),
    ]));
    let home = Home::new();
    let address = agent.address();
    let csv = |more: &[&str]| {
        home.run(&[&["ask", "--agent", &address, "--format", "csv", "Q"], more].concat())
    };
    assert_eq!(
        csv(&[]).exits(0).stdout,
        "name,change\n'=1+2,-7.5\n\"a, b\",\n"
    );
    assert_eq!(
        csv(&["--raw"]).exits(0).stdout,
        "name,change\n=1+2,-7.5\n\"a, b\",\n"
    );
}

#[test]
fn output_takes_its_format_from_the_extension() {
    let home = Home::new();
    let agent = analyst();
    let write = |name| {
        home.run(&["ask", "--agent", &agent.address(), "--output", name, "Q"])
            .exits(0)
    };
    for (name, content) in [
        ("a.CSV", "West,1730\n"),
        ("a.tsv", "West\t1730\n"),
        ("a.json", r#""total_revenue": 1730"#),
        ("a.md", "| West | 1730 |"),
        ("a.svg", "<svg"),
        ("a.vl.json", r#""mark": "bar""#),
        ("a.sql", "GROUP BY region"),
    ] {
        assert_mentions(&write(name).stderr, &[name]);
        assert_mentions(&home.read(name), &[content]);
    }
    write("a.png");
    let picture = image::open(home.path().join("a.png")).unwrap().into_luma8();
    assert_eq!(picture.width(), 2280);
    // The title of the value axis is all that there is in the top left corner.
    let corner = image::imageops::crop_imm(&picture, 0, 0, 400, 80).to_image();
    assert!(corner.pixels().any(|pixel| pixel.0[0] < 128));
    write("a.xlsx");
    let mut workbook: Xlsx<_> = calamine::open_workbook(home.path().join("a.xlsx")).unwrap();
    assert_eq!(
        workbook.worksheet_range_at(0).unwrap().unwrap()[(1, 1)],
        Data::Float(1730.0)
    );
}

#[test]
fn an_answer_that_has_no_table_or_was_cut_off_overwrites_no_file() {
    let home = Home::new();
    let cut = Server::agent(Reply::array([result("half", "| a |\n|-|\n| 1 |\n")]).cut());
    home.write("a.csv", "yesterday's");
    for agent in [echo(), cut] {
        let output = home
            .run(&["ask", "--agent", &agent.address(), "--output", "a.csv", "Q"])
            .exits(1);
        assert_mentions(&output.stderr, &["a.csv was not written"]);
        assert_eq!(home.read("a.csv"), "yesterday's");
    }
}

#[test]
fn a_text_too_long_to_follow_as_it_comes_is_still_printed_whole() {
    let half = "a line of words\n".repeat(100_000);
    assert!(printed_in_two_goes(&half, append("a", [text(&half)])) == half.repeat(2));
}

#[test]
fn a_data_part_is_indented_with_its_digits_and_letters_as_they_are_meant() {
    let json = r#"{"a": [1.10, -2e+3, null, [], {}], "b\"{": {"c": "caf\u00e9, \\"}, "d": true}"#;
    let event = artifact("a", [data("DATA".into())]).to_string();
    let body = format!("[{},{}]", event.replace("\"DATA\"", json), completed());
    let agent = Server::agent(Reply::new(200, "application/json").bytes(body));
    let output = Home::new().run(&["ask", "--agent", &agent.address(), "Q"]);
    let parsed: Value = serde_json::from_str(json).unwrap();
    assert_eq!(output.exits(0).stdout, format!("{parsed:#}\n"));
}
