//! Asking again, comparing and routines, through the real loop.

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

fn counted(measure: &str, west: u32) -> Reply {
    Reply::array([
        sql(&format!(
            "SELECT region, {measure} FROM orders GROUP BY region"
        )),
        result(
            "orders",
            &format!("| region | n |\n|---|---|\n| West | {west} |\n| North | 80 |"),
        ),
        completed(),
    ])
}

#[test]
fn a_key_asks_again_and_opens_the_comparison() {
    let home = Home::new();
    let agent = Server::in_turn([counted("COUNT(shipped)", 120), counted("COUNT(*)", 126)]);
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders?").shows("✓ completed");
    live.press("f8").shows("1 question");
    assert_eq!(agent.questions().len(), 1);
    live.press("enter")
        .shows("s sort")
        .shows("[Changes]")
        .shows("⚠ The query's logic changed")
        .shows("+6");
    live.press("t").shows("[Side by side]").shows("n before");
    live.press("t")
        .shows("[SQL]")
        .shows("~ SELECT region, COUNT(*)");
    live.press("1 =").shows("Match rows on n");
    live.press("enter")
        .shows("/compare 1 2 --key=n")
        .shows("matched on n");
}

#[test]
fn a_follow_up_is_replayed_only_if_that_is_chosen() {
    let home = Home::new();
    let agent = Server::agent(counted("COUNT(*)", 1));
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders?").shows("✓ completed");
    live.enter("By week?").until("both are answered", |seen| {
        seen.is_at_rest && agent.questions().len() == 2
    });
    live.press("f8").shows("2 questions");
    live.press("down enter")
        .shows("The query and the values are the same.");
    let sent = Vec::from_iter(
        agent
            .questions()
            .iter()
            .map(|asked| (asked.question(), asked.message()["contextId"].is_null())),
    );
    assert_eq!(
        sent[2..],
        [("Orders?".into(), true), ("By week?".into(), false)]
    );
}

#[test]
fn a_context_is_saved_as_a_routine_and_run() {
    let home = Home::new();
    let agent = Server::in_turn([counted("COUNT(*)", 1), counted("COUNT(*)", 2)]);
    let file = home.path().join("weekly.toml").display().to_string();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders in {braces}?").shows("✓ completed");
    live.press("ctrl+p")
        .enter("as a routine")
        .shows("expect today's tables");
    live.press("down enter")
        .shows("Save the routine as")
        .press("ctrl+u")
        .enter(&file)
        .shows("Wrote");
    assert_mentions(
        &home.read("weekly.toml"),
        &["Orders in {{braces}}?", "weekly-expected/"],
    );

    live.press("ctrl+p")
        .enter("Run a routine")
        .shows("Run the routine")
        .enter(&file)
        .shows("Ask 1 question");
    assert_eq!(agent.questions().len(), 1);
    live.press("y")
        .shows("weekly: 1 failed")
        .shows("so the data changed");
    assert_eq!(agent.questions()[1].question(), "Orders in {braces}?");
}
