//! What was typed is kept, however askgrid ends and whichever screen ends last.

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Home, Reply, Server};

/// Saves a context of one turn, and returns its id.
fn saved_context(home: &Home, agent: &Server) -> String {
    home.run(&["ask", "--agent", &agent.address(), "Revenue?"])
        .exits(0);
    let listed = home.run(&["contexts", "list", "--json"]).json();
    listed[0]["id"].as_str().unwrap().to_owned()
}

fn open(home: &Home, id: &str) -> Live {
    let live = Live::open(home.path(), "demo", Some(id));
    live.shows("West leads");
    live
}

#[test]
fn a_screen_that_typed_nothing_leaves_the_draft_of_another() {
    let home = Home::new();
    let id = saved_context(&home, &Server::agent(Reply::array(revenue())));
    let typist = open(&home, &id);
    let reader = open(&home, &id);
    typist.paste("half a thought").shows("› half a thought");
    drop(typist);
    reader.press("tab").shows("s sort");
    drop(reader);
    open(&home, &id).shows("› half a thought");
}

#[test]
fn two_screens_that_both_typed_keep_both_drafts() {
    let home = Home::new();
    let id = saved_context(&home, &Server::agent(Reply::array(revenue())));
    let screens = [open(&home, &id), open(&home, &id)];
    for (screen, draft) in screens.into_iter().zip(["one thought", "another idea"]) {
        screen.paste(draft).shows(draft);
    }
    open(&home, &id)
        .shows("› one thought")
        .shows("another idea");
}

#[test]
fn the_draft_of_a_new_context_outlives_askgrid_until_it_is_sent() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let id = saved_context(&home, &agent);
    let start_new = || Live::open(home.path(), &agent.address(), None);
    let bystander = start_new();
    bystander.shows("› Ask a question");
    start_new().paste("Unasked").shows("› Unasked");
    drop(bystander);

    open(&home, &id)
        .shows("Ctrl+N returns to your unsent question")
        .press("ctrl+n")
        .shows("› Unasked");
    start_new()
        .shows("› Unasked")
        .press("enter")
        .shows("✓ completed");
    start_new().shows("› Ask a question");
}
