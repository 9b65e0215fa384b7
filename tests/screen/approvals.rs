//! Approving on the screen, through the real loop.

use serde_json::json;

use crate::live::Live;
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server};

#[test]
fn nothing_but_a_choice_answers_an_approval() {
    let interrupt = json!({ "interruptId": "a", "name": "approve", "reason": "Run DELETE 2*3*4?" });
    let waiting = status(
        "input_required",
        [data(json!({ "interrupts": [interrupt] }))],
    );
    let gate = Gate::default();
    let agent = Server::in_turn([
        Reply::sse([thought("Planning it", "")])
            .wait(&gate)
            .events([waiting]),
        Reply::sse([answer("Nothing was deleted."), completed()]),
    ]);
    let home = Home::new();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Delete South").shows("Planning it");
    live.enter("Then show the rest").shows("waits");
    gate.open();

    live.shows("Run DELETE 2*3*4?").shows("Alt+2  no");
    live.press("enter").shows("none of the choices");
    assert_eq!(agent.questions().len(), 1);

    live.press("alt+2").shows("Nothing was deleted.");
    let content = agent.questions()[1].message()["content"].take();
    assert_eq!(
        content[0]["data"]["data"]["interruptResponse"]["response"],
        "no"
    );
}
