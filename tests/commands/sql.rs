//! `sql`: local queries over a context's tables and the user's own files.

use serde_json::json;

use crate::analyst;
use crate::support::{Home, assert_mentions};

#[test]
fn a_result_joins_a_loaded_file_without_asking_the_agent_and_is_saved() {
    let (home, agent) = (Home::new(), analyst());
    let id = home.begin(&agent.address(), "Revenue?");
    home.write(
        "targets.csv",
        "\u{feff}region;target\r\nWest;1500\r\nSouth;1000\r\n",
    );
    let query =
        "-- gaps\nSELECT region, total_revenue - target AS gap FROM revenue_by_region JOIN targets USING (region)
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
    assert_eq!(
        (questions.len(), &questions[1].message()["contextId"]),
        (2, &json!("c1"))
    );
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
    let (home, agent) = (Home::new(), analyst());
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
