//! Refusals, broken answers and busy agents: each says what happened and what to do, and harms only
//! its own turn.

use askgrid::conversation::{Fault, State};
use askgrid::workspace::{Progress, Start};
use serde_json::json;

use crate::chat::{Chat, error};
use crate::dialects::card_for;
use crate::support::events::*;
use crate::support::{Home, Reply, Request, Server, assert_mentions};

fn fine() -> Reply {
    Reply::array([answer("42"), completed()])
}

/// Checks that `reply` ends its turn as described, is not asked for twice, and leaves the next turn
/// unharmed.
#[track_caller]
fn assert_ends(reply: Reply, state: State, kept: &str, words: &[&str]) {
    let agent = Server::in_turn([reply, fine()]);
    let chat = Chat::with(&agent.address());
    let turn = chat.ask("first");
    assert_mentions(&error(&turn), words);
    assert_eq!(
        (turn.state, turn.text().as_str(), agent.questions().len()),
        (state, kept, 1),
        "{words:?}"
    );
    assert_eq!(chat.ask("second").state, State::Completed);
    let saved = &chat.turns()[0];
    assert_eq!(
        (saved.question.text.as_str(), saved.text(), error(saved)),
        ("first", turn.text(), error(&turn))
    );
}

#[test]
fn an_http_refusal_comes_with_advice() {
    assert_ends(
        Reply::error(401, "Who?"),
        State::AuthRequired,
        "",
        &["401", "Who?", "agents login sales", "--auth google"],
    );
    assert_ends(
        Reply::error(404, "No such agent"),
        State::Failed,
        "",
        &["404", "agents discover"],
    );
    assert_ends(
        Reply::error(429, "Quota").header("Retry-After", "3600"),
        State::Failed,
        "",
        &["429", "Wait a minute"],
    );
    assert_ends(
        Reply::error(500, "Oops"),
        State::Failed,
        "",
        &["500", "Oops", "agent's side"],
    );
}

#[test]
fn googles_errors_name_the_missing_role_api_scope_or_quota_project() {
    let cases = [
        (
            "Insufficient scopes",
            "ACCESS_TOKEN_SCOPE_INSUFFICIENT",
            "--scopes https://www.googleapis.com/auth/cloud-pl",
        ),
        (
            "Not enabled",
            "SERVICE_DISABLED",
            "gcloud services enable bigquery.googleapis.com --project 123",
        ),
        (
            "The API requires a quota project",
            "SERVICE_DISABLED",
            "set-quota-project",
        ),
        (
            "Caller may not use it",
            "USER_PROJECT_DENIED",
            "roles/serviceusage.serviceUsageConsumer",
        ),
        (
            "Disallowed",
            "SECURITY_POLICY_VIOLATED",
            "allow bigquery.googleapis.com",
        ),
        (
            "Lacks 'geminidataanalytics.dataAgents.chat'",
            "",
            "roles/geminidataanalytics.dataAgentUser",
        ),
        (
            "Lacks 'cloudaicompanion.topics.create'",
            "",
            "roles/cloudaicompanion.user",
        ),
        ("Lacks bigquery.jobs.create", "", "roles/bigquery.jobUser"),
        (
            "Lacks bigquery.tables.getData",
            "",
            "roles/bigquery.dataViewer",
        ),
    ];
    for (message, reason, advice) in cases {
        let metadata = json!({ "service": "bigquery.googleapis.com", "consumer": "projects/123" });
        let status = json!({
            "code": 403,
            "message": message,
            "details": [{ "reason": reason, "metadata": metadata }],
        });
        assert_ends(
            Reply::json(json!([{ "error": status }])).status(403),
            State::Failed,
            "",
            &[message, advice],
        );
    }
}

#[test]
fn an_error_inside_a_200_is_an_error() {
    let rpc = json!({
        "jsonrpc": "2.0",
        "id": 1,
        "error": { "code": -32603, "message": "no warehouse" },
    });
    assert_ends(
        Reply::json(rpc.clone()),
        State::Failed,
        "",
        &["-32603", "no warehouse"],
    );
    assert_ends(
        Reply::sse([answer("So far"), rpc]),
        State::Failed,
        "So far",
        &["-32603", "no warehouse"],
    );
    let busy = json!({ "error": { "code": 503, "message": "Gone away" } });
    assert_ends(
        Reply::array([busy.clone()]),
        State::Failed,
        "",
        &["503", "Gone away"],
    );
    assert_ends(
        Reply::array([answer("So far"), busy]),
        State::Failed,
        "So far",
        &["503", "kept"],
    );
    for empty in [Reply::array([]), Reply::sse([]), Reply::json(json!([]))] {
        assert_ends(empty, State::Interrupted, "", &["sent nothing"]);
    }
}

#[test]
fn a_task_that_ends_badly_gives_the_agents_reason() {
    for (name, state) in [
        ("failed", State::Failed),
        ("rejected", State::Rejected),
        ("cancelled", State::Cancelled),
    ] {
        assert_ends(
            Reply::array([answer("So far"), status(name, [text("No table")])]),
            state,
            "So far",
            &["No table"],
        );
    }
    assert_ends(
        Reply::array([status("failed", [])]),
        State::Failed,
        "",
        &["gave no reason"],
    );
}

#[test]
fn a_cut_stream_is_never_taken_as_finished() {
    let advice = ["may still be running", "not sent again"];
    for begun in [
        Reply::array([answer("So far")]),
        Reply::sse([answer("So far")]),
    ] {
        assert_ends(begun.clone(), State::Interrupted, "So far", &advice);
        assert_ends(
            begun.cut(),
            State::Interrupted,
            "So far",
            &["the other side closed it", advice[0], advice[1]],
        );
    }
    assert_ends(
        Reply::array([answer("So far")]).bytes(",{\"statusUp").cut(),
        State::Interrupted,
        "So far",
        &advice,
    );
    assert_ends(Reply::hang_up(), State::Interrupted, "", &advice);
    let opening = json!({ "message": with(message([text("On it")]), json!({ "taskId": "t1" })) });
    assert_ends(
        Reply::sse([opening]).cut(),
        State::Interrupted,
        "On it",
        &advice,
    );
}

#[test]
fn a_malformed_event_is_named_and_the_rest_is_kept() {
    let words = ["Event 2", "malformed"];
    let rest = [answer("Two"), completed()];
    assert_ends(
        Reply::sse([answer("One")])
            .bytes("data: {oops\n\n")
            .events(rest.clone()),
        State::Failed,
        "One\n\nTwo",
        &words,
    );
    assert_ends(
        Reply::array([answer("One"), json!({ "task": 7 })]).events(rest),
        State::Failed,
        "One\n\nTwo",
        &words,
    );
}

#[test]
fn a_proxys_page_is_named_by_its_title() {
    let page = |status| {
        Reply::new(status, "text/html").bytes("<html><title>Sign in to the VPN</title></html>")
    };
    assert_ends(
        page(200),
        State::Failed,
        "",
        &["not A2A", "Sign in to the VPN", "proxy"],
    );
    assert_ends(page(502), State::Failed, "", &["502", "Sign in to the VPN"]);
    let portal = Server::new(move |_| page(200));
    assert_mentions(
        &error(&Chat::with(&portal.origin()).ask("q")),
        &["Sign in to the VPN", "proxy"],
    );
}

#[test]
fn invalid_utf8_spoils_only_its_own_letters() {
    for (reply, before, after) in [
        (Reply::sse([]), "data: ", "\n\ndata: "),
        (Reply::array([]), "[", ","),
    ] {
        let body = format!("{before}{}{after}{}", answer("caf~ noir"), completed());
        let agent = Server::agent(reply.bytes(Vec::from_iter(
            body.bytes().map(|b| if b == b'~' { 0xe9 } else { b }),
        )));
        let turn = Chat::with(&agent.address()).ask("q");
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, "caf\u{fffd} noir")
        );
    }
}

#[test]
fn a_stalled_agent_is_given_up_after_the_idle_timeout() {
    let agent = Server::in_turn([Reply::sse([answer("So far")]).stall(), fine()]);
    let home = Home::new();
    home.write(
        "config.toml",
        format!("idle_timeout = 2\ndefault_agent = '{}'", agent.address()),
    );
    let turn = Chat::at(home).ask("q");
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Interrupted, "So far")
    );
    assert_mentions(&error(&turn), &["silent for 2 s", "idle_timeout"]);
}

#[test]
fn an_unreachable_agent_is_named_and_the_question_kept() {
    // Bound but not listening, so it refuses, and no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let origin = format!("http://{}", socket.local_addr().unwrap());
    let chat = Chat::with(&origin);
    assert_mentions(
        &error(&chat.ask("q")),
        &["Cannot reach", &origin, "your network"],
    );
    assert_eq!(
        (
            chat.turns()[0].state,
            chat.turns()[0].question.text.as_str()
        ),
        (State::Failed, "q")
    );

    let agent = Server::with_card(with(card(), json!({ "url": origin })), |_| fine());
    assert_mentions(
        &error(&Chat::with(&agent.origin()).ask("q")),
        &[&origin, &agent.origin(), "--endpoint"],
    );
}

#[test]
fn doctor_finds_a_grpc_port_that_does_not_speak_grpc() {
    let port = Server::new(|_| Reply::hang_up());
    let interfaces = json!([{ "protocolBinding": "GRPC", "url": port.origin() }]);
    let card = with(card(), json!({ "supportedInterfaces": interfaces }));
    let agent = Server::with_card(card, |_| Reply::hang_up());
    let checked = Home::new()
        .run(&["doctor", "--agent", &agent.origin()])
        .exits(1);
    assert_mentions(&checked.stdout, &["✗ reachable", &port.origin()]);
}

#[test]
fn a_busy_agent_is_waited_for_in_plain_view() {
    let busy = |status, wait| Reply::error(status, "Later").header("Retry-After", wait);
    let agent = Server::in_turn([busy(429, "1"), busy(503, "0"), fine()]);
    let chat = Chat::with(&agent.address());
    let mut waits = Vec::new();
    let turn = chat.run(Start::New(chat.question("q")), |progress, _| {
        if let Progress::Waiting(Some(reason)) = progress {
            waits.push(reason);
        }
    });
    assert_eq!((turn.state, agent.questions().len()), (State::Completed, 3));
    assert_eq!(waits, ["The agent is busy (429); trying again in 1 s"]);

    let agent = Server::agent(busy(429, "0"));
    assert_eq!(
        (
            Chat::with(&agent.address()).ask("q").state,
            agent.questions().len()
        ),
        (State::Failed, 5)
    );
}

#[test]
fn a_wait_until_a_date_can_be_stopped() {
    let date = (chrono::Utc::now() + chrono::TimeDelta::seconds(100))
        .format("%a, %d %b %Y %T GMT")
        .to_string();
    let agent = Server::agent(Reply::error(503, "Later").header("Retry-After", &date));
    let chat = Chat::with(&agent.address());
    let mut seconds = 0;
    let turn = chat.run(Start::New(chat.question("q")), |progress, stop| {
        if let Progress::Waiting(Some(reason)) = progress {
            seconds = reason.rsplit(' ').nth(1).unwrap().parse().unwrap();
            stop.cancel();
        }
    });
    assert!((40..=100).contains(&seconds), "{seconds}");
    assert_mentions(&error(&turn), &["Stopped", "not sent"]);
}

#[test]
fn a_forgotten_context_or_task_is_told_apart() {
    let asks = Reply::array([status("input_required", [text("Which year?")])]);
    let refusals = [
        Reply::error(404, "Resource 'c1' was not found."),
        Reply::error(400, "Task t1 is over."),
    ];
    let agent = Server::in_turn([asks].into_iter().chain(refusals).chain([fine()]));
    let chat = Chat::with(&agent.address());
    let faults = ["q", "2024", "2024", "q"].map(|text| Some(chat.ask(text).failure.clone()?.fault));
    assert_eq!(
        faults,
        [
            None,
            Some(Fault::ForgottenContext),
            Some(Fault::ForgottenTask),
            None
        ]
    );
    assert!(agent.questions()[3].message()["taskId"].is_null());
}

#[test]
fn a_refusal_that_only_sounds_like_it_is_no_forgotten_context() {
    for refusal in [
        Reply::error(403, "Conversation c1: role not found"),
        Reply::error(404, "No contextual help"),
    ] {
        let agent = Server::in_turn([fine(), refusal]);
        let chat = Chat::with(&agent.address());
        chat.ask("q");
        assert_eq!(chat.ask("q").failure.as_ref().unwrap().fault, Fault::Other);
    }
}

#[test]
fn a_question_that_is_not_streamed_is_never_sent_again_to_a_busy_agent() {
    let unstreamed = with(
        card_for("1.0", "JSONRPC"),
        json!({ "capabilities": { "streaming": false } }),
    );
    for status in [429, 503] {
        let busy = move |_: &Request| Reply::error(status, "Later").header("Retry-After", "0");
        let google = Server::answering(busy);
        let polled = Server::with_card(unstreamed.clone(), busy);
        let blocking = Chat {
            streaming: false,
            ..Chat::with(&google.address())
        };
        for (agent, chat) in [(&google, blocking), (&polled, Chat::with(&polled.origin()))] {
            assert_mentions(&error(&chat.ask("q")), &["may have run", "not sent again"]);
            assert_eq!(agent.questions().len(), 1);
        }
    }
}

#[test]
fn a_busy_stream_is_waited_for_as_long_as_its_retry_info_says() {
    let details =
        json!([{ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41.5s" }]);
    let busy = Reply::json(json!([{ "error": { "code": 429, "details": details } }])).status(429);
    let agent = Server::agent(busy);
    let chat = Chat::with(&agent.address());
    let mut waits = Vec::new();
    chat.run(Start::New(chat.question("q")), |progress, stop| {
        if let Progress::Waiting(Some(reason)) = progress {
            waits.push(reason);
            stop.cancel();
        }
    });
    assert_eq!(waits[0], "The agent is busy (429); trying again in 42 s");
}

#[test]
fn the_fields_at_fault_are_named() {
    let violations = json!([
        { "field": "message.parts", "description": "At least one part is required" },
        { "field": "tenant", "description": "Unknown" },
    ]);
    let details = json!([{ "fieldViolations": violations }]);
    let rpc =
        json!({ "error": { "code": -32602, "message": "Invalid parameters", "data": details } });
    let rest =
        json!({ "error": { "code": 400, "message": "Invalid parameters", "details": details } });
    let words =
        "Invalid parameters (message.parts: At least one part is required; tenant: Unknown)";
    for reply in [Reply::json(rpc), Reply::json(rest).status(400)] {
        assert_ends(reply, State::Failed, "", &[words]);
    }
}

#[test]
fn a_denial_inside_a_stream_gets_the_same_advice_as_one_before_it() {
    let cases = [
        (
            "Access Denied: User does not have bigquery.jobs.create permission",
            "roles/bigquery.jobUser",
        ),
        (
            "Access Denied: Table p:shop.orders: User does not have permission",
            "roles/bigquery.dataViewer",
        ),
    ];
    for (reason, role) in cases {
        let as_error = json!({ "error": { "code": 403, "message": reason } });
        for last in [status("failed", [text(reason)]), as_error] {
            assert_ends(
                Reply::array([answer("So far"), last]),
                State::Failed,
                "So far",
                &[reason, role],
            );
        }
    }

    let reason = "Syntax error in a query for bigquery.jobs";
    let agent = Server::agent(Reply::array([status("failed", [text(reason)])]));
    assert_eq!(error(&Chat::with(&agent.address()).ask("q")), reason);
}

#[test]
fn a_built_in_agent_needs_the_stateless_role() {
    let agent = Server::agent(Reply::error(
        403,
        "Lacks 'geminidataanalytics.locations.chat'",
    ));
    let address = agent
        .address()
        .replace("dataAgents/sales", "agents/bigquery-ca");
    let turn = Chat::saved(&address, "tables = ['p.d.t']").ask("q");
    assert_mentions(
        &error(&turn),
        &["roles/geminidataanalytics.dataAgentStatelessUser"],
    );
}
