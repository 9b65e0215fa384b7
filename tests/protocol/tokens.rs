//! The file of tokens, which several processes share: one renewal, a full disk, and damage.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::chat::home_with;
use crate::support::events::*;
use crate::support::{Gate, Home, Output, Reply, Server, assert_mentions, wait_until};

const PROCESSES: usize = 4;

/// A server whose every refresh token works once, and which answers when `gate` is open.
fn rotating_issuer(gate: &Gate) -> Server {
    let gate = gate.clone();
    let spent = Mutex::new(HashSet::new());
    Server::new(move |request| {
        let is_first_use = spent
            .lock()
            .unwrap()
            .insert(request.parameter("refresh_token"));
        if !is_first_use {
            return Reply::json(json!({ "error": "invalid_grant" })).status(400);
        }
        gate.wait();
        Reply::json(json!({
            "access_token": "new",
            "refresh_token": "second",
            "token_type": "Bearer",
            "expires_in": 3600,
        }))
    })
}

fn open_gate() -> Gate {
    let gate = Gate::default();
    gate.open();
    gate
}

fn oauth_card() -> Value {
    let schemes = json!({ "sso": { "type": "oauth2", "flows": {} } });
    with(
        card(),
        json!({ "securitySchemes": schemes, "security": [{ "sso": [] }] }),
    )
}

/// An agent that takes only the renewed token, and refuses any other when `gate` is open.
fn strict_agent(gate: &Gate) -> Server {
    let gate = gate.clone();
    Server::with_card(oauth_card(), move |request| {
        if request.header("authorization") == Some("Bearer new") {
            return Reply::sse([completed()]);
        }
        gate.wait();
        Reply::error(401, "Expired")
    })
}

fn signed_in(agent: &Server, issuer: &Server, expires_at: Option<i64>) -> Home {
    let token = json!({
        "secret": "old",
        "expires_at": expires_at,
        "refresh_token": "first",
        "token_url": issuer.origin(),
    });
    let home = home_with(&agent.origin(), "");
    home.write(
        "tokens.json",
        json!({ agent.origin(): { "sso": token } }).to_string(),
    );
    home
}

/// Asks in several processes, and opens `gate` once they `are_all_under_way`.
fn ask_at_once(home: &Home, gate: &Gate, are_all_under_way: impl FnMut() -> bool) {
    let children = [(); PROCESSES].map(|()| {
        let mut ask = home.command(&["ask", "q"]);
        ask.stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    });
    wait_until("every process is under way", are_all_under_way);
    gate.open();
    for child in children {
        Output::from(child.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn an_expired_token_is_renewed_once_for_all_processes() {
    let renewal = Gate::default();
    let issuer = rotating_issuer(&renewal);
    let agent = strict_agent(&open_gate());
    let home = signed_in(&agent, &issuer, Some(1));
    ask_at_once(&home, &renewal, || agent.requests().len() == PROCESSES);
    assert_eq!(issuer.requests().len(), 1);
    assert_mentions(&home.read("tokens.json"), &["new", "second"]);
}

#[test]
fn a_refused_token_is_renewed_once_for_all_processes() {
    let refusal = Gate::default();
    let issuer = rotating_issuer(&open_gate());
    let agent = strict_agent(&refusal);
    let home = signed_in(&agent, &issuer, None);
    ask_at_once(&home, &refusal, || agent.questions().len() == PROCESSES);
    assert_eq!(issuer.requests().len(), 1);
}

#[test]
fn a_refresh_token_is_not_spent_while_the_new_one_cannot_be_kept() {
    let issuer = rotating_issuer(&open_gate());
    let agent = strict_agent(&open_gate());
    let home = signed_in(&agent, &issuer, Some(1));
    let before = home.read("tokens.json");

    // No file may grow past one block, and a write that tries to fails as on a full disk.
    let mut doctor = Command::new("sh");
    doctor
        .args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 1; exec "$0" doctor"#,
            env!("CARGO_BIN_EXE_askgrid"),
        ])
        .env_clear()
        .envs(home.environment());
    assert_mentions(
        &Output::of(&mut doctor).stdout,
        &["✗ credentials", "cannot be saved", "tokens.json"],
    );
    assert!(issuer.requests().is_empty());
    assert_eq!(home.read("tokens.json"), before);

    home.run(&["ask", "q"]).exits(0);
}

#[test]
fn a_damaged_file_is_named_and_left_as_it_is() {
    let agent = strict_agent(&open_gate());
    let home = home_with(&agent.origin(), "");
    for damaged in [
        "{\n\"https://a.example\": {",
        r#"{"https://a.example": "a-long-secret"}"#,
    ] {
        home.write("tokens.json", damaged);
        for command in [
            &["ask", "q"][..],
            &["doctor"],
            &["agents", "login", "sales"],
            &["agents", "logout", "sales"],
        ] {
            let output = home.run(command).exits(2);
            let printed = output.stdout + &output.stderr;
            assert_mentions(&printed, &["tokens.json is damaged at line"]);
            assert!(!printed.contains("a-long-secret"), "{printed}");
            assert_eq!(home.read("tokens.json"), damaged);
        }
    }
    assert!(agent.questions().is_empty());
}

#[test]
fn a_damaged_file_stops_no_agent_that_needs_no_token() {
    let agent = Server::in_turn([Reply::sse([completed()]), Reply::error(401, "Who?")]);
    let home = home_with(&agent.origin(), "");
    home.write("tokens.json", "{");
    home.run(&["ask", "q"]).exits(0);
    assert_mentions(
        &home.run(&["ask", "q"]).exits(3).stderr,
        &["401", "tokens.json is damaged"],
    );
}
