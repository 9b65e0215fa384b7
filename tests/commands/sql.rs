//! `sql`: local queries over a context's tables and the user's own files.

use askgrid::conversation::{Kind, Question, Thread};
use askgrid::workspace::Start;
use serde_json::json;

use crate::analyst;
use crate::chat::{Chat, printed};
use crate::support::{Home, assert_mentions};

#[test]
fn a_result_joins_a_loaded_file_without_asking_the_agent_and_is_saved() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Revenue?");
    home.write(
        "targets.csv",
        "\u{feff}region;target\r\nWest;1500\r\nSouth;1000\r\n",
    );
    let query = "-- gaps
                 SELECT region, total_revenue - target AS gap
                 FROM revenue_by_region JOIN targets USING (region)
                 ORDER BY gap";
    let output = home
        .run(&[
            "sql",
            "--context",
            &id,
            "--load",
            "targets.csv",
            "--format",
            "csv",
            query,
        ])
        .exits(0);
    assert_eq!(output.stdout, "region,gap\nSouth,-50\nWest,230\n");
    assert_eq!(
        home.show(&id)["turns"][2]["results"][0]["rows"],
        json!([["South", -50], ["West", 230]])
    );

    home.ask(&["--context", &id, "More?"]).exits(0);
    let questions = agent.questions();
    assert_eq!(questions.len(), 2);
    assert_eq!(questions[1].message()["contextId"], json!("c1"));
}

#[test]
fn loading_a_file_can_begin_a_context() {
    let home = Home::new();
    home.write("codes.csv", "code\n00420\n");
    let turn = home
        .run(&["sql", "--load", "codes.csv", "--format", "json"])
        .exits(0)
        .json();
    let id = turn["context"].as_str().unwrap();
    let output = home.pipe(
        "SELECT * FROM codes;\r\n",
        &["sql", "--context", id, "--format", "csv", "-"],
    );
    assert_eq!(output.exits(0).stdout, "code\n00420\n");
}

#[test]
fn a_query_that_cannot_run_says_why() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Revenue?");
    for (arguments, words) in [
        (&["SELECT * FROM revenue"][..], "revenue_by_region"),
        (
            &["SELECT regoin FROM revenue_by_region"],
            "such column: regoin",
        ),
        (&["DELETE FROM revenue_by_region"], "SELECT"),
        (&["--load", "gone.csv", "SELECT 1"], "gone.csv"),
    ] {
        let output = home
            .run(&[&["sql", "--context", &id], arguments].concat())
            .exits(1);
        assert_mentions(&output.stderr, &[words]);
        assert_eq!(output.stdout, "");
    }
    home.run(&["sql", "SELECT 1"]).exits(2);
}

/// Destroys the records of the store's first turn, so that a test can tell whether they are read.
const DESTROY_FIRST_TURN: &str = "UPDATE log SET piece = x'00' WHERE turn = 1";

#[test]
fn the_names_of_tables_are_known_without_reading_their_turns() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Revenue?");
    home.database().execute_batch(DESTROY_FIRST_TURN).unwrap();
    let output = home.run(&["sql", "--context", &id, "SELECT * FROM nothing_here"]);
    assert_mentions(
        &output.exits(1).stderr,
        &["This context has revenue_by_region"],
    );
}

#[test]
fn a_turn_that_an_earlier_reader_catalogued_is_read_again_once() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Revenue?");
    let db = home.database();
    db.execute_batch("UPDATE catalogue SET reader = reader - 1, names = '[]'")
        .unwrap();
    home.run(&["sql", "--context", &id, "SELECT * FROM revenue_by_region"])
        .exits(0);

    let sql = "SELECT names FROM catalogue WHERE turn = 1";
    let names: String = db.query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(names, r#"["revenue_by_region"]"#);
}

#[test]
fn a_second_query_in_one_process_reads_nothing_again() {
    let agent = analyst();
    let mut chat = Chat::with(&agent.address());
    chat.ask("Revenue?");
    chat.restart();
    let total = || {
        let sql = "SELECT SUM(total_revenue) FROM revenue_by_region";
        let question = Question::new(Kind::Sql, sql, Thread::default());
        printed(&chat.run(Start::New(question), |_, _| {}))["results"][0]["rows"].take()
    };
    assert_eq!(total(), json!([[3880]]));
    chat.home
        .database()
        .execute_batch(DESTROY_FIRST_TURN)
        .unwrap();
    assert_eq!(total(), json!([[3880]]));
}

#[test]
fn a_workbook_of_targets_joins_an_answer_in_one_command() {
    let home = Home::new();
    let agent = analyst();
    let id = home.begin(&agent.address(), "Revenue?");
    home.write(
        "targets.xlsx",
        include_bytes!("../results/files/targets.xlsx"),
    );
    let query = "SELECT region, total_revenue - target AS gap FROM revenue_by_region \
                 JOIN targets USING (region) ORDER BY gap";
    let output = home.run(&[
        "sql",
        "-c",
        &id,
        "--load",
        "targets.xlsx",
        "-f",
        "csv",
        query,
    ]);
    assert_eq!(
        output.exits(0).stdout,
        "region,gap\nSouth,-50\nWest,229.5\n"
    );
}

#[test]
fn a_sheet_is_chosen_by_its_name_or_number() {
    let home = Home::new();
    home.write(
        "targets.xlsx",
        include_bytes!("../results/files/targets.xlsx"),
    );
    let load = |sheet| {
        home.run(&[
            "sql",
            "--load",
            "targets.xlsx",
            "--sheet",
            sheet,
            "-f",
            "csv",
        ])
    };
    for sheet in ["next year", "3"] {
        let output = load(sheet).exits(0);
        assert_eq!(output.stdout, "region,target\nWest,\n");
        assert_mentions(
            &output.stderr,
            &["formulas were saved without their values"],
        );
    }
    assert_mentions(
        &load("Q9").exits(1).stderr,
        &["no sheet “Q9”, only Cover, Targets, Next year"],
    );
}

#[test]
fn a_named_encoding_is_read_and_excel_gets_its_mark() {
    let home = Home::new();
    home.write("t.csv", b"citt\xe0;importo\nForl\xec;1.200,50\n");
    let load = |more: &[&str]| home.run(&[&["sql", "--load", "t.csv", "-f", "csv"], more].concat());
    assert_mentions(&load(&[]).exits(1).stderr, &["--encoding windows-1252"]);
    assert_mentions(
        &load(&["--encoding", "klingon"]).exits(1).stderr,
        &["no known encoding"],
    );

    let output = load(&[
        "--encoding",
        "windows-1252",
        "--bom",
        "-o",
        "out.csv",
        "SELECT * FROM t",
    ]);
    assert_eq!(
        output.exits(0).stdout,
        "\u{feff}città,importo\nForlì,1200.50\n"
    );
    assert_eq!(
        home.read("out.csv"),
        "\u{feff}città,importo\nForlì,1200.50\n"
    );
}
