//! Checking an answer on the screen, through the real loop.

use crate::live::Live;
use crate::support::events::*;
use crate::support::warehouse::{self, starts};
use crate::support::{Home, Reply, Server};

#[test]
fn a_key_steps_through_the_figures_to_their_cells() {
    let mut events = revenue();
    events[4] = answer("South had **950**, and North had **1,250**.");
    let agent = Server::agent(Reply::array(events));
    let home = Home::new();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Revenue?")
        .shows("1 of 2 figures is in the tables")
        .shows("South had 950, and North had 1,250[?].");

    live.press("tab F")
        .shows("950 was found as total_revenue of South.");
    live.press("F")
        .shows("“…950, and North had 1,250.”")
        .shows("1,250 was not found in the tables.");
    live.press("F").shows("1 of 2: ");
    live.press("I")
        .shows(r#"Where region is "South" (total_revenue is 950):"#);
}

#[test]
fn a_cut_result_is_fetched_whole_and_its_job_tells_its_cost() {
    let home = Home::new();
    let server = warehouse::server(&home, |_| None);
    let live = Live::open(home.path(), &server.address(), None);
    live.enter("Orders?")
        .shows("2 of 25 rows")
        .shows("completed");
    live.press("tab W")
        .shows("orders · 25 rows")
        .shows("completed");
    live.press("tab 4")
        .shows("asks BigQuery what the job billed");
    live.press("enter")
        .shows("1.5 GB")
        .shows("From the cache  no");
    assert_eq!(starts(&server).len(), 0);
}

#[test]
fn edited_sql_runs_only_after_its_cost_and_a_yes() {
    let home = Home::new();
    let server = warehouse::server(&home, |_| None);
    let live = Live::open(home.path(), &server.address(), None);
    live.enter("Orders?")
        .shows("2 of 25 rows")
        .shows("completed");
    live.press("tab Q").shows("/bigquery SELECT id, region");
    live.enter(" LIMIT 99").shows("It reads 1.5 GB in p");
    live.press("n").until("the question to go", |seen| {
        !seen.screen.contains("It reads")
    });
    assert_eq!(starts(&server).len(), 0);

    live.enter(" ").shows("It reads 1.5 GB in p");
    live.press("y")
        .shows("my_query · 25 rows")
        .shows("your own query");
    live.enter("/bigquery SELECT * FROM events")
        .shows("over the cap of 10 GB");
    let starts = starts(&server);
    assert_eq!(starts.len(), 1);
    let sql = format!("{} LIMIT 99", warehouse::SQL);
    assert_eq!(starts[0]["configuration"]["query"]["query"], sql);
}

#[test]
fn the_cursor_goes_to_a_mistake() {
    let home = Home::new();
    let server = warehouse::server(&home, |request| {
        let is_dry_run = request.path().ends_with("/jobs");
        is_dry_run.then(|| Reply::error(400, "Unrecognized name: mount at [1:8]"))
    });
    let live = Live::open(home.path(), &server.address(), None);
    live.enter("/bigquery SELECT mount")
        .shows("line 1, column 8");
    live.paste("a").shows("/bigquery SELECT amount");
}

#[test]
fn the_definition_is_searched_and_its_columns_complete() {
    let home = Home::new();
    let server = warehouse::server(&home, |_| None);
    let live = Live::open(home.path(), &server.address(), None);
    live.press("f2 /").shows("Search the card");
    live.enter("euros").shows("net_amount · NUMERIC · In euros");
    live.until("only matches", |seen| !seen.screen.contains("Glossary"));
    live.press("esc")
        .paste("Sum of net")
        .press("tab")
        .shows("Sum of net_amount");
}
