//! Stars, notes and the write-up, "copy as", and tidying the list, through the real loop.

use askgrid::app::message::Request;

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Home, Reply, Server};

fn echo() -> Server {
    Server::answering(|request| {
        let table = result(
            "counts",
            "| region | n |\n|---|---|\n| West | 1200 |\n| N | 7 |",
        );
        Reply::array([
            answer(&format!("About {}.", request.question())),
            table,
            completed(),
        ])
    })
}

fn asked(home: &Home, agent: &Server, questions: &[&str]) -> Live {
    let live = Live::open(home.path(), &agent.address(), None);
    for question in questions {
        live.enter(question).until("it is answered", |seen| {
            seen.is_at_rest && seen.screen.contains(&format!("About {question}."))
        });
    }
    live
}

#[test]
fn starred_turns_are_noted_ordered_previewed_and_found_again() {
    let (home, agent) = (Home::new(), echo());
    let live = asked(&home, &agent, &["alpha", "beta", "gamma"]);
    live.press("shift+tab *")
        .shows("★ This turn is in the write-up");
    live.press("[ [ #")
        .shows("Your note")
        .paste("First")
        .press("ctrl+j")
        .enter("line")
        .shows("▌ First");
    live.press("f9").shows("★ alpha");
    live.press("enter").enter("Monday").shows("Monday");
    live.press("down down down K h")
        .enter("Opening")
        .shows("★ Opening");
    live.press("x")
        .shows("Remove the star")
        .press("n")
        .shows("★ Opening");
    live.press("p")
        .shows("Preview of the write-up")
        .shows("asked as “alpha”");
    let file = home.path().join("w.md").display().to_string();
    live.press("e")
        .shows("monday.html")
        .press("ctrl+u")
        .enter(&file)
        .shows("Wrote");
    let markdown = home.read("w.md");
    let places = ["# Monday", "## Opening", "First\nline", "## gamma"]
        .map(|text| markdown.find(text).unwrap());
    assert!(
        places.is_sorted() && !markdown.contains("beta"),
        "{markdown}"
    );

    drop(live);
    let listed = home
        .run(&["contexts", "list", "--starred", "--json"])
        .json();
    Live::open(home.path(), "demo", listed[0]["id"].as_str())
        .shows("F9 write-up")
        .press("f9")
        .shows("★ Opening");
}

#[test]
fn a_table_is_copied_for_a_chat_and_an_answer_with_its_byline() {
    let (home, agent) = (Home::new(), echo());
    let live = asked(&home, &agent, &["alpha"]);
    let table = "```\nregion      n\n------  -----\nWest    1,200\nN           7\n```";
    live.press("tab @ enter")
        .until("the table is copied", |seen| {
            seen.requests.contains(&Request::Copy(table.into()))
        });
    live.press("@").enter("answer").until("the answer is copied", |seen| {
        matches!(seen.requests.last(), Some(Request::Copy(text)) if text.starts_with("Q: alpha\n\nAbout alpha.") && text.contains("```\n\n— "))
    });
}

#[test]
fn a_turn_and_then_the_marked_contexts_are_deleted() {
    let (home, agent) = (Home::new(), echo());
    home.run(&["ask", "--agent", &agent.address(), "older"])
        .exits(0);
    let live = asked(&home, &agent, &["alpha", "beta"]);
    live.press("shift+tab [ d")
        .shows("Delete turn 1, “alpha”")
        .press("y");
    live.until("only beta is left", |seen| {
        !seen.screen.contains("alpha") && seen.screen.contains("About beta.")
    });

    live.press("shift+tab f")
        .enter("starred")
        .shows("No context passes");
    live.press("f enter").shows("older");
    live.press("A d")
        .shows("Delete 2 contexts")
        .shows("• older")
        .press("y")
        .shows("New context");
    drop(live);
    assert_eq!(home.run(&["contexts", "list"]).exits(0).stdout, "");
}
