//! Living in several contexts through the real loop: switching, finding, managing and coming back.

use std::process::Stdio;

use askgrid::app::message::Request;
use serde_json::Value;

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, wait_until};

/// Answers with thirty numbered lines about the question.
fn talker() -> Server {
    Server::answering(|request| {
        let lines: String = (1..=30)
            .map(|number| format!("{} line {number}\n", request.question()))
            .collect();
        Reply::array([answer(&lines), completed()])
    })
}

fn saved(home: &Home) -> Vec<Value> {
    home.run(&["contexts", "list", "--json"])
        .json()
        .as_array()
        .unwrap()
        .clone()
}

fn id(home: &Home) -> String {
    saved(home)[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_turn_that_ends_out_of_sight_rings_and_is_marked_unread() {
    let home = Home::new();
    let gate = Gate::default();
    let slow = Reply::array([thought("Counting", "")])
        .wait(&gate)
        .events([answer("Slow answer"), completed()]);
    let agent = Server::in_turn([
        slow,
        Reply::array([status("input_required", [text("Which year?")])]),
    ]);
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Churn")
        .shows("Counting")
        .press("ctrl+n")
        .enter("Forecast")
        .shows("? Forecast")
        .shows("◐ Churn");
    live.press("ctrl+q")
        .shows("Stop 1 running turn and quit?")
        .press("n");
    gate.open();
    live.shows("• Churn").until("a bell", |seen| {
        seen.requests == [Request::Notify("Churn: completed".into())]
    });
    live.press("ctrl+o")
        .enter("chur")
        .shows("Slow answer")
        .until("no mark", |seen| !seen.screen.contains("• Churn"));
}

#[test]
fn the_draft_and_the_place_are_kept_across_a_switch_and_a_restart() {
    let home = Home::new();
    let agent = talker();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Alpha")
        .shows("✓ completed")
        .enter("Bravo")
        .shows("Bravo line 30")
        .shows("✓ completed");
    live.press("pageup pageup")
        .paste("half a thought")
        .shows("Alpha line 2 ");
    live.press("ctrl+n")
        .shows("New context")
        .press("ctrl+o enter")
        .shows("half a thought")
        .shows("Alpha line 2 ");
    drop(live);
    assert_eq!(saved(&home).len(), 1, "the empty context is not kept");
    Live::open(home.path(), "demo", Some(&id(&home)))
        .shows("half a thought")
        .shows("Alpha line 2 ");
}

#[test]
fn a_found_text_lands_on_its_turn_however_far_back() {
    let home = Home::new();
    let agent = talker();
    let live = Live::open(home.path(), &agent.address(), None);
    for number in 0..50 {
        let question = if number == 3 {
            "売上(\"Q3".into()
        } else {
            format!("Topic{number}")
        };
        live.enter(&question).shows(&format!("{question} line 30"));
    }
    drop(live);
    let live = Live::open(home.path(), "demo", None);
    live.press("ctrl+o")
        .paste("売上(\"")
        .shows("turn 4")
        .press("enter")
        .shows("売上(\"Q3 line 1 ");
    live.press("ctrl+f")
        .paste("topic41")
        .shows("turn 42")
        .press("enter")
        .shows("Topic41 line 1 ");
    live.press("g")
        .shows("Topic0 line 1 ")
        .press("G")
        .shows("Topic49 line 30");
}

#[test]
fn a_search_that_fails_says_so_and_the_next_one_works() {
    let home = Home::new();
    let agent = talker();
    home.run(&["ask", "--agent", &agent.address(), "Alpha"])
        .exits(0);
    let live = Live::open(home.path(), "demo", None);
    live.press("ctrl+o").shows("Alpha");
    let db = home.database();
    db.execute_batch("ALTER TABLE search_filters RENAME COLUMN bits TO other")
        .unwrap();
    live.paste("line 2")
        .shows("The search failed")
        .shows("The store failed: no such column");

    db.execute_batch("ALTER TABLE search_filters RENAME COLUMN other TO bits")
        .unwrap();
    live.paste("9")
        .shows("Alpha line 29")
        .until("no warning", |seen| !seen.screen.contains("search failed"));
}

#[test]
fn contexts_are_renamed_pinned_and_deleted_from_the_list() {
    let home = Home::new();
    let agent = talker();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Alpha")
        .shows("✓ completed")
        .press("ctrl+n")
        .enter("Bravo")
        .shows("Bravo line 30");
    live.press("shift+tab shift+tab j r ctrl+u")
        .enter("Kept")
        .press("p")
        .shows("⚑");
    live.press("j d").shows("Delete “Bravo”").press("y");
    wait_until("one context is left", || saved(&home).len() == 1);
    assert_eq!(
        (&saved(&home)[0]["title"], &saved(&home)[0]["pinned"]),
        (&"Kept".into(), &true.into())
    );
}

#[test]
fn a_turn_of_another_process_is_followed_to_its_end() {
    let home = Home::new();
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::array([answer("Begun")])
            .wait(&gate)
            .events([answer("Ended"), completed()]),
    );
    let mut other = home.command(&["ask", "--agent", &agent.address(), "Slow"]);
    let other = other
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the question is saved", || !saved(&home).is_empty());
    let live = Live::open(home.path(), "demo", Some(&id(&home)));
    live.shows("working in another askgrid");
    gate.open();
    live.shows("Ended").shows("✓ completed");
    assert!(other.wait_with_output().unwrap().status.success());
}

#[test]
fn an_answer_that_cannot_be_saved_stays_on_screen_and_can_be_exported() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let not_a_folder = home.write("file", "").join("askgrid");
    let live = Live::open(&not_a_folder, &agent.address(), None);
    live.enter("Revenue?")
        .shows("Not saved")
        .shows("West leads")
        .shows("✓ completed");
    live.press("ctrl+s ctrl+u")
        .enter(&format!("{}/kept.md", home.path().display()))
        .shows("Wrote");
    assert!(home.read("kept.md").contains("West leads"));
}

#[test]
fn an_answer_that_could_not_be_saved_is_saved_once_it_can_be() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let obstacle = home.write("locks", "");
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Revenue?")
        .shows("Not saved")
        .shows("✓ completed");
    std::fs::remove_file(obstacle).unwrap();
    live.until("the warning has gone", |seen| {
        !seen.screen.contains("Not saved")
    });
    let shown = home.run(&["contexts", "show", &id(&home)]).exits(0);
    assert!(shown.stdout.contains("West leads"));
}

#[test]
fn what_was_typed_into_a_new_context_waits_for_the_next_new_one() {
    let home = Home::new();
    let agent = talker();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Alpha")
        .shows("✓ completed")
        .press("ctrl+n")
        .paste("Unasked")
        .shows("› Unasked");
    live.press("ctrl+o enter")
        .shows("Alpha line 30")
        .shows("› Ask a question")
        .press("ctrl+n")
        .shows("› Unasked");
}

#[test]
fn keys_act_on_the_turn_that_fills_the_view() {
    let home = Home::new();
    let agent = talker();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Alpha")
        .shows("✓ completed")
        .enter("Bravo")
        .shows("Bravo line 30")
        .shows("✓ completed");
    live.press("shift+tab home j j j j j")
        .shows("› Bravo")
        .press("y");
    live.until(
        "a copy",
        |seen| matches!(&seen.requests[..], [Request::Copy(text)] if text.starts_with("Alpha")),
    );
}

#[test]
fn a_turn_of_another_process_is_followed_to_its_end_though_ours_comes_after_it() {
    let home = Home::new();
    let gate = Gate::default();
    let said = |words| Reply::array([answer(words), completed()]);
    let slow = Reply::array([answer("Begun")])
        .wait(&gate)
        .events([answer("Ended"), completed()]);
    let agent = Server::in_turn([said("First answer"), slow, said("Our answer")]);
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("First").shows("✓ completed");

    let mut other = home.command(&["ask", "--context", &id(&home), "Slow"]);
    let other = other.stdout(Stdio::piped()).stderr(Stdio::piped());
    let other = other.spawn().unwrap();
    wait_until("the other has asked", || agent.questions().len() == 2);
    live.enter("Ours")
        .shows("Our answer")
        .shows("working in another askgrid");
    gate.open();
    live.shows("Ended").until("rest", |seen| seen.is_at_rest);
    assert!(other.wait_with_output().unwrap().status.success());
}
