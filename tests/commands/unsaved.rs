//! Turns that the store refuses: they keep their order, and are saved once there is room.

use std::fs;
use std::sync::Arc;

use askgrid::artifact::Turn;
use askgrid::conversation::{Kind, Question, Thread};
use askgrid::workspace::Start;
use serde_json::{Value, json};

use crate::chat::{Chat, printed};
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions, wait_until};
use crate::{echo, finish};

/// Permissions would not hold back a test that runs as root, but a file in a folder's place does.
fn refuse_writes(home: &Home) {
    fs::remove_dir_all(home.path().join("locks")).unwrap();
    home.write("locks", "");
}

fn allow_writes(home: &Home) {
    fs::remove_file(home.path().join("locks")).unwrap();
}

/// An agent whose answer is a table `t` that holds the question.
fn tabulator() -> Server {
    Server::answering(|request| {
        let table = format!("| said |\n|-|\n| {} |\n", request.question());
        Reply::array([result("t", &table), completed()])
    })
}

fn query(chat: &Chat, sql: &str) -> Arc<Turn> {
    let question = Question::new(Kind::Sql, sql, Thread::default());
    chat.run(Start::New(question), |_, _| {})
}

fn questions(context: &Value) -> Vec<&str> {
    let turns = context["turns"].as_array().unwrap().iter();
    turns
        .map(|turn| turn["question"].as_str().unwrap())
        .collect()
}

#[test]
fn turns_that_were_refused_are_saved_before_the_next_one() {
    let agent = tabulator();
    let mut chat = Chat::with(&agent.address());
    chat.ask("first");
    refuse_writes(&chat.home);
    chat.restart();
    chat.ask("second");
    let while_refused = query(&chat, "SELECT said FROM t");
    assert_eq!(
        printed(&while_refused)["results"][0]["rows"],
        json!([["second"]])
    );
    assert_eq!(questions(&chat.home.show(&chat.context.id)), ["first"]);

    allow_writes(&chat.home);
    chat.ask("third");
    let newest = query(&chat, "SELECT t.said, t_t2.said FROM t, t_t2");
    assert_eq!(
        printed(&newest)["results"][0]["rows"],
        json!([["third", "second"]])
    );
    let saved = chat.home.show(&chat.context.id);
    assert_eq!(
        questions(&saved)[..4],
        ["first", "second", "/sql SELECT said FROM t", "third"]
    );
}

#[test]
fn a_refused_turn_is_saved_and_found_once_there_is_room_with_nothing_more_asked() {
    let agent = tabulator();
    let mut chat = Chat::with(&agent.address());
    refuse_writes(&chat.home);
    chat.restart();
    chat.ask("patience");

    let archive = chat.home.path().join("unsaved.json");
    let export = chat.workspace.export(chat.context.clone(), &archive);
    chat.runtime.block_on(export).unwrap();
    assert_mentions(&chat.home.read("unsaved.json"), &["| patience |"]);

    allow_writes(&chat.home);
    wait_until("the turn is saved", || {
        let contexts = chat.home.list();
        contexts
            .iter()
            .any(|context| context["state"] == "completed")
    });
    assert_eq!(chat.home.search("said patience"), [&*chat.context.id]);
    assert_eq!(chat.turns().len(), 1);
}

#[test]
fn a_command_says_when_its_turn_is_saved_after_all() {
    let home = Home::new();
    let gate = Gate::default();
    let reply = Reply::array([answer("Begun.")]).wait(&gate);
    let agent = Server::agent(reply.events([answer("Ended."), completed()]));
    home.write("locks", "");
    let asking = home.spawn(&["ask", "--agent", &agent.address(), "Q"]);
    wait_until("the question is sent", || !agent.questions().is_empty());
    allow_writes(&home);
    gate.open();

    let output = finish(asking).exits(0);
    assert_mentions(
        &output.stderr,
        &["not saved", "saved after all", "context: "],
    );
    let contexts = home.list();
    let context = home.show(contexts[0]["id"].as_str().unwrap());
    assert_eq!(context["turns"][0]["text"], "Begun.\n\nEnded.");
}

#[test]
fn a_store_that_refuses_to_resume_a_turn_says_why() {
    let agent = Server::answering(|request| {
        if request.path().ends_with("message:stream") {
            Reply::sse([artifact("a", [text("par")])])
        } else {
            Reply::error(403, "Not now")
        }
    });
    let home = Home::new();
    let id = home.begin(&agent.origin(), "Q");
    refuse_writes(&home);
    let output = home.run(&["contexts", "resume", &id]).exits(1);
    assert_mentions(&output.stderr, &["The store cannot be written"]);
}

#[test]
fn exporting_a_context_that_another_process_has_deleted_says_so() {
    let agent = echo();
    let chat = Chat::with(&agent.address());
    chat.ask("Q");
    chat.home
        .run(&["contexts", "delete", &chat.context.id])
        .exits(0);
    for name in ["out.md", "out.json"] {
        let path = chat.home.path().join(name);
        let export = chat.workspace.export(chat.context.clone(), &path);
        let error = chat.runtime.block_on(export).unwrap_err();
        assert_mentions(&error.to_string(), &["There is no context"]);
        assert!(!path.exists());
    }
}
