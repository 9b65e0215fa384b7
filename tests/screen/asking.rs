//! A turn through the real loop: watching it, queueing behind it, stopping it and trying again.

use askgrid::app::message::Request;

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server};

fn open(home: &Home, agent: &Server) -> Live {
    Live::open(home.path(), &agent.address(), None)
}

fn asked(agent: &Server) -> Vec<String> {
    agent
        .questions()
        .iter()
        .map(|request| request.question())
        .collect()
}

#[test]
fn the_demo_answers_its_first_example_and_then_nothing_runs() {
    let home = Home::new();
    let live = Live::open(home.path(), "demo", None);
    live.shows("1 Average arrival delay")
        .press("alt+1")
        .shows("✓ completed")
        .shows("10 rows")
        .shows("18.8");
    live.until("rest", |seen| seen.is_at_rest);
}

#[test]
fn each_event_shows_as_it_arrives_in_either_framing() {
    for framing in [Reply::array, Reply::sse] {
        let home = Home::new();
        let gate = Gate::default();
        let first = vec![
            thought("Reading the tables", ""),
            append("a", [text("West ")]),
        ];
        let agent = Server::agent(
            framing(first)
                .wait(&gate)
                .events([append("a", [text("leads")]), completed()]),
        );
        let live = open(&home, &agent);
        live.enter("Who leads?")
            .shows("working")
            .shows("Reading the tables")
            .shows("West");
        gate.open();
        live.shows("West leads")
            .shows("▸ 1 step")
            .shows("✓ completed");
    }
}

#[test]
fn a_question_sent_during_a_turn_goes_out_only_if_that_completes() {
    for (end, expected) in [
        ("completed", &["First", "Second"][..]),
        ("failed", &["First"]),
    ] {
        let home = Home::new();
        let gate = Gate::default();
        let first = Reply::array([thought("Counting", "")])
            .wait(&gate)
            .events([status(end, [])]);
        let agent = Server::in_turn([first, Reply::array([answer("Both done"), completed()])]);
        let live = open(&home, &agent);
        live.enter("First")
            .shows("Counting")
            .enter("Second")
            .shows("waits");
        gate.open();
        live.shows(if end == "completed" {
            "Both done"
        } else {
            "back in the composer"
        })
        .shows("› Second");
        assert_eq!(asked(&agent), expected);
    }
}

#[test]
fn a_stopped_turn_keeps_its_start_and_is_sent_again_only_when_asked() {
    let home = Home::new();
    let agent = Server::in_turn([
        Reply::array([answer("The start")]).stall(),
        Reply::array(revenue()),
    ]);
    let live = open(&home, &agent);
    live.enter("Revenue?")
        .shows("The start")
        .press("ctrl+c")
        .shows("■ Stopped")
        .shows("Ctrl+R sends it again");
    assert_eq!(asked(&agent), ["Revenue?"]);
    live.press("ctrl+r").shows("West leads").shows("The start");
    assert_eq!(asked(&agent), ["Revenue?"; 2]);
}

#[test]
fn bad_answers_become_entries_that_say_what_to_do() {
    let cases = [
        (Reply::error(403, "No access"), "dataAgentUser"),
        (Reply::error(404, "No agent"), "Check the project"),
        (
            Reply::error(429, "Slow down").header("Retry-After", "9999"),
            "quota is used up",
        ),
        (
            Reply::sse([answer("Part")])
                .bytes("data: {broken\n\n")
                .events([completed()]),
            "malformed",
        ),
        (Reply::array([answer("Part")]).cut(), "✗ Interrupted"),
    ];
    for (reply, words) in cases {
        let home = Home::new();
        let agent = Server::agent(reply);
        open(&home, &agent)
            .enter("Revenue?")
            .shows(words)
            .shows("› Revenue?")
            .shows("Ctrl+R retry");
    }
}

#[test]
fn a_refused_sign_in_is_offered_and_keeps_the_question() {
    let home = Home::new();
    let agent = Server::agent(Reply::error(401, "Who are you?"));
    let live = open(&home, &agent);
    live.enter("Revenue?")
        .shows("Ctrl+R signs in and sends it again")
        .press("ctrl+r");
    live.until("signing in", |seen| {
        matches!(seen.requests[..], [Request::SignIn(_)])
    });
}

#[test]
fn the_wait_for_a_busy_agent_is_on_screen() {
    let home = Home::new();
    let agent = Server::agent(Reply::error(429, "Busy").header("Retry-After", "100"));
    open(&home, &agent)
        .enter("Revenue?")
        .shows("busy (429); trying again in");
}

#[test]
fn a_forgotten_context_goes_on_in_a_fresh_one_with_its_history_here() {
    let home = Home::new();
    let said = |words| Reply::array([answer(words), completed()]);
    let agent = Server::in_turn([
        said("Old answer"),
        Reply::error(404, "Context c1 not found"),
        said("New answer"),
    ]);
    let live = open(&home, &agent);
    live.enter("First")
        .shows("✓ completed")
        .enter("Second")
        .shows("Ctrl+R sends it in a fresh context");
    live.press("ctrl+r").shows("New answer").shows("Old answer");
    let carried: Vec<_> = agent
        .questions()
        .iter()
        .map(|request| request.message()["contextId"] == "c1")
        .collect();
    assert_eq!(carried, [false, true, false]);
}

#[test]
fn a_file_is_attached_by_a_completed_path() {
    let home = Home::new();
    let agent = Server::agent(Reply::array([answer("Got it"), completed()]));
    home.write("notes/targets.csv", "a,b\n1,2\n");
    let live = open(&home, &agent);
    live.press("f5")
        .paste(&format!("{}/notes/tar", home.path().display()))
        .press("tab")
        .shows("targets.csv");
    live.press("enter")
        .shows("+ targets.csv")
        .enter("Compare")
        .shows("Got it");
    assert_eq!(
        agent.questions()[0].message()["content"][1]["file"]["mimeType"],
        "text/csv"
    );
}

#[test]
fn an_agent_pasted_into_the_picker_is_saved_and_opened() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let live = Live::open(home.path(), "demo", None);
    live.press("f3")
        .enter(&agent.address())
        .shows("Save the agent as")
        .press("enter")
        .shows("Sales analyst");
    assert!(home.read("config.toml").contains("[agents.sales]"));
}

#[test]
fn a_question_that_begins_like_a_command_stays_a_question_however_it_is_asked_again() {
    const QUESTION: &str = "/sql is what I typed";
    let home = Home::new();
    let refusal = |number| Reply::error(400, &format!("Refusal {number}"));
    let agent = Server::in_turn((1..=4).map(refusal));
    home.run(&["ask", "--agent", &agent.address(), QUESTION])
        .exits(1);
    let listed = home.run(&["contexts", "list", "--json"]).json();
    let live = Live::open(home.path(), "demo", listed[0]["id"].as_str());
    for (count, keys) in [(2, "ctrl+r"), (3, "up enter"), (4, "shift+tab e enter")] {
        live.shows("Ctrl+R retry")
            .press(keys)
            .shows(&format!("Refusal {count}"));
    }
    assert_eq!(asked(&agent), [QUESTION; 4]);
}

#[test]
fn a_local_query_that_failed_comes_back_to_be_corrected() {
    let home = Home::new();
    let live = Live::open(home.path(), "demo", None);
    live.enter("/sql select 6 *")
        .shows("Ctrl+R brings it back")
        .press("ctrl+r")
        .enter(" 707 as product")
        .shows("4,242");
}
