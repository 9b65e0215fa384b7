//! Large input under `ulimit -v 1000000`: it works or is refused by name, and never aborts.

use std::fs::File;
use std::io::Write;

use itertools::Itertools;

use crate::support::events::*;
use crate::support::{Home, Output, Reply, Server, assert_mentions};

fn run_capped(home: &Home, arguments: &[&str]) -> Output {
    Output::of(&mut home.command_after("ulimit -v 1000000", arguments))
}

/// An agent that answers with this data part. Its JSON is spliced in as text, since a tree of it
/// would be slow to build.
fn agent_with_data(json: &str) -> Server {
    let event = artifact("a", [data("DATA".into())]).to_string();
    let body = format!("[{},{}]", event.replace("\"DATA\"", json), completed());
    Server::agent(Reply::new(200, "application/json").bytes(body))
}

#[test]
fn a_chart_of_too_many_points_names_the_limit_and_stops_no_later_command() {
    let points = (0..600_000).map(|x| format!(r#"{{"x":{x},"y":{}}}"#, x % 977));
    let encoding = r#"{"x":{"field":"x"},"y":{"field":"y","type":"quantitative"}}"#;
    let agent = agent_with_data(&format!(
        r#"{{"mark":"line","encoding":{encoding},"data":{{"values":[{}]}}}}"#,
        points.format(",")
    ));
    let home = Home::new();
    let ask = [
        "ask",
        "--agent",
        &agent.address(),
        "--output",
        "a.svg",
        "--format",
        "csv",
        "Plot",
    ];
    let output = run_capped(&home, &ask).exits(1);
    assert_mentions(&output.stderr, &["limit of 1,500,000 values"]);
    assert_eq!(output.stdout.lines().count(), 600_001);

    // This is how a turn is left when its process dies before indexing it.
    home.database()
        .execute_batch("UPDATE turns SET indexed = 0")
        .unwrap();
    let found = run_capped(&home, &["contexts", "search", "976"]).exits(0);
    assert_mentions(&found.stdout, &["Plot"]);
}

#[test]
fn a_large_data_part_is_printed_and_goes_into_a_report() {
    let items = (0..1_000_000).map(|index| format!(r#""k{index}":{{"a":[1]}}"#));
    let agent = agent_with_data(&format!("{{{}}}", items.format(",")));
    let home = Home::new();
    let output = run_capped(&home, &["ask", "--agent", &agent.address(), "Q"]).exits(0);
    assert!(
        output
            .stdout
            .ends_with("\"k999999\": {\n    \"a\": [\n      1\n    ]\n  }\n}\n")
    );
    let contexts = home.list();
    let id = contexts[0]["id"].as_str().unwrap();
    run_capped(&home, &["contexts", "export", id, "--output", "a.md"]).exits(0);
    assert_mentions(&home.read("a.md"), &["k999999"]);
}

#[test]
fn an_archive_past_a_limit_is_refused_by_name() {
    let home = Home::new();
    let mut file = File::create(home.path().join("in.json")).unwrap();
    file.write_all(br#"{"format": "askgrid-context", "version": 2, "turns": [{"records": [""#)
        .unwrap();
    for _ in 0..281 {
        file.write_all(&vec![b'a'; 1 << 20]).unwrap();
    }
    let import = || run_capped(&home, &["contexts", "import", "in.json"]).exits(2);
    assert_mentions(&import().stderr, &["limit of 280 MB for one record"]);

    file.set_len(1_100_000_000).unwrap();
    assert_mentions(
        &import().stderr,
        &["limit of 1024 MB for an imported context"],
    );
    assert!(home.list().is_empty());
}
