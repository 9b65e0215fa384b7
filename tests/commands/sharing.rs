//! Exporting part of a context, Parquet, filters on the list, `--no-save`, and deleting turns.

use calamine::{Reader, Xlsx, open_workbook};
use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

/// An agent that names its table after the question.
fn tabulating() -> Server {
    Server::answering(|request| {
        let question = request.question();
        Reply::array([
            sql("SELECT 1"),
            result(&question, "| region | n |\n|---|---|\n| =West | 7 |"),
            answer(&format!("About {question}.")),
            completed(),
        ])
    })
}

fn context_of(home: &Home, agent: &Server, questions: &[&str]) -> String {
    let id = home.begin(&agent.address(), questions[0]);
    for question in &questions[1..] {
        home.ask(&["--context", &id, question]).exits(0);
    }
    id
}

fn star(home: &Home, place: u32, words: Value) {
    let sql = "INSERT INTO turn_annotations SELECT id, 'star:', ? FROM turns WHERE place = ?";
    home.database()
        .execute(sql, (words.to_string(), place))
        .unwrap();
}

#[test]
fn a_write_up_has_the_starred_turns_in_their_order_and_its_words_stay_text() {
    let (home, agent) = (Home::new(), tabulating());
    let id = context_of(&home, &agent, &["alpha", "beta", "gamma"]);
    let export = |arguments: &[&str]| {
        home.run(&[&["contexts", "export", &id, "--output"], arguments].concat())
    };
    assert_mentions(
        &export(&["w.md", "--starred"]).exits(2).stderr,
        &["starred"],
    );
    star(
        &home,
        0,
        json!({ "rank": 2, "note": "**Mind** the <script>alert(1)</script> gap" }),
    );
    star(&home, 2, json!({ "rank": 1, "heading": "Growth <b>" }));

    export(&["w.md", "--starred"]).exits(0);
    let markdown = home.read("w.md");
    let places = ["## Growth", "## alpha", "## SQL and sources", "SELECT 1"]
        .map(|text| markdown.find(text).unwrap());
    assert!(
        places.is_sorted() && !markdown.contains("beta"),
        "{markdown}"
    );

    export(&["w.html", "--starred"]).exits(0);
    let page = home.read("w.html");
    assert_mentions(
        &page,
        &[
            "Growth &lt;b&gt;",
            "<strong>Mind</strong>",
            "&lt;script&gt;",
            "<details><summary>",
        ],
    );
    assert!(!page.contains("<script"));

    let imported = home.import(&home.export(&id));
    assert_eq!(home.search("mind gap").len(), 2);
    home.run(&[
        "contexts",
        "export",
        &imported,
        "--starred",
        "--turns",
        "3",
        "--output",
        "w.ipynb",
    ])
    .exits(0);
    assert!(home.read("w.ipynb").contains("Growth") && !home.read("w.ipynb").contains("Mind"));
}

#[test]
fn chosen_turns_make_a_workbook_whose_sheet_names_are_mended() {
    let (home, agent) = (Home::new(), tabulating());
    let id = context_of(&home, &agent, &["history", "skipped", "a", "b", "c"]);
    for place in [2, 3] {
        star(
            &home,
            place,
            json!({ "heading": "'Q1/Q2: what [really] happened to our revenue?" }),
        );
    }
    let export = |turns: &str, file: &str| {
        home.run(&[
            "contexts", "export", &id, "--turns", turns, "--output", file,
        ])
    };
    export("1,3-5", "w.xlsx").exits(0);
    let mut workbook: Xlsx<_> = open_workbook(home.path().join("w.xlsx")).unwrap();
    let names = [
        "Summary",
        "History (2)",
        "Q1 Q2 what really happened to…",
        "Q1 Q2 what really happened… (2)",
        "C",
        "SQL",
    ];
    assert_eq!(workbook.sheet_names(), names);
    assert_eq!(workbook.worksheet_range("C").unwrap()[(1, 0)], "=West");

    for (turns, file, cause) in [
        ("2-9", "x.md", "no turn 9"),
        ("0", "x.md", "count from 1"),
        ("3-2", "x.md", "backwards"),
        ("1", "x.json", "whole context"),
    ] {
        assert_mentions(&export(turns, file).exits(2).stderr, &[cause]);
        assert!(!home.path().join(file).exists());
    }
}

#[test]
fn parquet_keeps_every_value() {
    let home = Home::new();
    home.write("t.csv", "n,share,exact,day,at,ok,word\n1,0.5,12345678901234567890.12,2026-01-31,2026-01-31 08:30:00,true,é\n,,-0.01,,,,\n");
    home.run(&[
        "sql",
        "--load",
        "t.csv",
        "--output",
        "t.parquet",
        "--no-save",
    ])
    .exits(0);
    let comparison = home
        .run(&["compare", "t.csv", "t.parquet", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(comparison["rows"]["same"], 2);
    let loaded = home
        .run(&["sql", "--load", "t.parquet", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(
        loaded["results"][0]["types"],
        json!([
            "number", "number", "number", "date", "date", "boolean", "text"
        ])
    );
}

#[test]
fn no_save_leaves_nothing_and_still_reads_a_context() {
    let (home, agent) = (Home::new(), tabulating());
    let unsaved = home
        .ask(&["--agent", &agent.address(), "--no-save", "fleeting"])
        .exits(0)
        .json();
    assert_eq!(
        (&unsaved["context"], &unsaved["agent"]),
        (&Value::Null, &json!(agent.address()))
    );
    let id = context_of(&home, &agent, &["alpha"]);
    home.write("more.csv", "region,m\n=West,2\n");
    let query = "SELECT n * m AS fleeting FROM alpha JOIN more USING (region)";
    let joined = home.run(&[
        "sql",
        "--context",
        &id,
        "--load",
        "more.csv",
        "--no-save",
        "--format",
        "csv",
        query,
    ]);
    assert_mentions(&joined.exits(0).stdout, &["14"]);
    assert_eq!(
        (home.list().len(), home.questions(&id)),
        (1, vec![json!("alpha")])
    );
    assert_eq!(home.files_holding("fleeting"), [""; 0]);
}

#[test]
fn each_turn_keeps_its_own_agent_and_the_list_filters_by_it() {
    let (home, first, second) = (Home::new(), tabulating(), tabulating());
    home.run(&["agents", "add", "sales", &first.address()])
        .exits(0);
    let id = home.begin("sales", "alpha");
    home.ask(&["--context", &id, "--agent", &second.address(), "beta"])
        .exits(0);
    home.begin(&second.address(), "gamma");
    let turns = &home.show(&id)["turns"];
    assert_eq!(
        (&turns[0]["agent"], &turns[1]["agent"]),
        (&json!("sales"), &json!(second.address()))
    );

    let count = |filter: &[&str]| {
        home.run(&[&["contexts", "list", "--json"], filter].concat())
            .exits(0)
            .json()
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(count(&["--agent", "sales"]), 1);
    assert_eq!(count(&["--since", "yesterday", "--until", "2999/12"]), 2);
    assert_eq!(count(&["--until", "2020-12-31"]), 0);
    assert_eq!(count(&["--starred"]), 0);
    star(&home, 1, json!({}));
    assert_eq!(count(&["--starred"]), 1);
    assert_mentions(
        &home
            .run(&["contexts", "list", "--since", "01/02/2026"])
            .exits(2)
            .stderr,
        &["year first"],
    );
    assert_mentions(
        &home
            .run(&["contexts", "search", "about alpha"])
            .exits(0)
            .stdout,
        &["· sales"],
    );
}

#[test]
fn a_deleted_turn_leaves_no_words_and_its_neighbours_keep_their_stars() {
    let (home, agent) = (Home::new(), tabulating());
    let id = context_of(&home, &agent, &["blunder", "beta", "gamma"]);
    star(&home, 2, json!({ "heading": "Kept" }));
    home.run(&["contexts", "delete", &id, "--turn", "4"])
        .exits(2);
    home.run(&["contexts", "delete", &id, "--turn", "1"])
        .exits(0);
    assert_eq!(home.questions(&id), ["beta", "gamma"]);
    assert_eq!(home.files_holding("blunder"), [""; 0]);
    home.run(&["contexts", "export", &id, "--starred", "--output", "w.md"])
        .exits(0);
    assert_mentions(&home.read("w.md"), &["## Kept", "About gamma."]);
    home.ask(&["--context", &id, "delta"]).exits(0);
    assert_eq!(home.questions(&id), ["beta", "gamma", "delta"]);
}

#[test]
fn several_contexts_are_listed_before_they_are_deleted() {
    let (home, agent) = (Home::new(), tabulating());
    let ids = ["alpha", "beta", "gamma"].map(|question| home.begin(&agent.address(), question));
    home.run(&["contexts", "delete"]).exits(2);
    assert_mentions(
        &home
            .run(&["contexts", "delete", &ids[0], &ids[1]])
            .exits(2)
            .stdout,
        &["alpha", "beta"],
    );
    home.run(&["contexts", "delete", &ids[0], "nosuchid", "--yes"])
        .exits(2);
    assert_eq!(home.list().len(), 3);
    home.run(&["contexts", "delete", &ids[0], &ids[1], "--yes"])
        .exits(0);
    assert_eq!(home.list().len(), 1);
    home.run(&["contexts", "delete", "--since", "7d", "--yes"])
        .exits(0);
    assert!(home.list().is_empty());
}
