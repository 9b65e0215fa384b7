//! What a question carries: ids, attachments, a saved agent's options, and the inputs of
//! extensions.

use askgrid::a2a::TOKEN_EXTENSION;
use askgrid::agent::attachment;
use askgrid::conversation::{Question, State};
use askgrid::workspace::Start;
use serde_json::{Value, json};

use crate::chat::{Chat, error, home_with};
use crate::support::events::*;
use crate::support::{Reply, Request, Server, assert_mentions};

const ANALYTICS: &str = "https://docs.cloud.google.com/gemini/docs/conversational-analytics-api/reference/a2a/extensions";

fn agent_with(changes: Value) -> Server {
    Server::with_card(with(card(), changes), |_| Reply::array([completed()]))
}

fn built_in(agent: &Server, name: &str) -> String {
    agent
        .address()
        .replace("dataAgents/sales", &format!("agents/{name}"))
}

/// The request that a first question makes.
#[track_caller]
fn sent(agent: &Server, chat: &Chat) -> Request {
    assert_eq!(error(&chat.ask("q")), "");
    agent.questions().pop().unwrap()
}

#[test]
fn a_question_holds_only_what_the_proto_has() {
    let agent =
        agent_with(json!({ "protocolVersion": "1.0", "url": "https://example.invalid/elsewhere" }));
    let request = sent(&agent, &Chat::with(&agent.address()));
    let message = json!({
        "messageId": request.message()["messageId"],
        "role": "ROLE_USER",
        "content": [text("q")],
    });
    assert_eq!(request.json(), json!({ "message": message }));
    let targets = Vec::from_iter(
        agent
            .requests()
            .iter()
            .map(|request| agent.origin() + &request.target),
    );
    assert_eq!(
        targets,
        ["/v1/card", "/v1/message:stream"].map(|route| agent.address() + route)
    );
}

#[test]
fn without_streaming_the_question_blocks() {
    for (offered, wanted) in [(false, true), (true, false)] {
        let card = with(card(), json!({ "capabilities": { "streaming": offered } }));
        let agent = Server::with_card(card, |_| Reply::json(task("completed", [answer("42")])));
        let chat = Chat {
            streaming: wanted,
            ..Chat::with(&agent.address())
        };
        assert_eq!(chat.ask("q").text(), "42");
        let request = &agent.questions()[0];
        assert!(request.target.ends_with("/v1/message:send"));
        assert_eq!(request.json()["configuration"], json!({ "blocking": true }));
    }
}

#[test]
fn only_a_reply_to_a_waiting_task_carries_its_id_even_after_a_restart() {
    for state in [
        "completed",
        "failed",
        "cancelled",
        "rejected",
        "working",
        "input_required",
        "auth_required",
    ] {
        let opening =
            json!({ "task": { "id": "t1", "status": { "state": "TASK_STATE_SUBMITTED" } } });
        let agent = Server::agent(Reply::array([
            opening,
            status(state, [text("Which year?")]),
        ]));
        let mut chat = Chat::with(&agent.address());
        let first = chat.ask("q");
        chat.restart();
        chat.ask("2024");
        let message = agent.questions()[1].message();
        let waits = state.ends_with("required");
        assert_eq!(
            (&message["contextId"], &message["taskId"]),
            (&json!("c1"), &json!(waits.then_some("t1")))
        );
        assert!(!waits || first.text() == "Which year?");
    }
}

#[test]
fn a_guide_that_spells_content_as_parts_is_tried_once() {
    let agent = Server::in_turn([
        Reply::error(400, "Unknown name \"content\""),
        Reply::array([completed()]),
    ]);
    assert_eq!(
        sent(&agent, &Chat::with(&agent.address())).message()["parts"],
        json!([text("q")])
    );
}

#[test]
fn files_links_and_data_are_attached_if_the_agent_takes_them() {
    let ask = |agent: &Server| {
        let chat = Chat::with(&agent.address());
        let csv = chat.home.write("a.csv", "a\n1\n");
        let json = chat.home.write("b.json", r#"{"year": 2024}"#);
        let typed = [
            csv.display().to_string(),
            "gs://bucket/c.pdf".into(),
            format!("data:{}", json.display()),
        ];
        let attachments = typed.map(|typed| attachment(&typed).unwrap()).into();
        chat.run(
            Start::New(Question {
                attachments,
                ..chat.question("q")
            }),
            |_, _| {},
        )
    };
    let agent = agent_with(json!({}));
    assert_eq!(ask(&agent).state, State::Completed);
    let files = [
        file("a.csv", "text/csv", "a\n1\n"),
        link("c.pdf", "application/pdf", "gs://bucket/c.pdf"),
    ];
    let content = json!([text("q"), files[0], files[1], data(json!({ "year": 2024 }))]);
    assert_eq!(agent.questions()[0].message()["content"], content);

    let choosy = agent_with(json!({ "defaultInputModes": ["text/*"] }));
    assert_mentions(&error(&ask(&choosy)), &["c.pdf", "does not take", "text/*"]);
    assert!(choosy.questions().is_empty());
}

#[cfg(unix)]
#[test]
fn a_saved_agents_options_are_sent_and_its_webhook_only_where_push_is_offered() {
    let options = "output_modes = ['text/csv']
        history_length = 5
        headers = { X-Team = 'finance' }
        metadata = { cost_centre = 7, since = 2026-01-31 }
        extensions = { 'urn:locale' = { language = 'pt' } }
        [agents.sales.push]
        url = 'https://hooks.example/a2a'
        id = 'hook'
        token = { command = 'echo hook-token' }
        schemes = ['Bearer']
        credentials = { command = 'echo hook-secret' }";
    let authentication = json!({ "schemes": ["Bearer"], "credentials": "hook-secret" });
    let webhook = json!({
        "id": "hook",
        "url": "https://hooks.example/a2a",
        "token": "hook-token",
        "authentication": authentication,
    });
    for offered in [true, false] {
        let agent = agent_with(json!({ "capabilities": { "pushNotifications": offered } }));
        let request = sent(&agent, &Chat::saved(&agent.address(), options));
        let Value::Object(body) = request.json() else {
            panic!()
        };
        let metadata =
            json!({ "cost_centre": 7, "since": "2026-01-31", "urn:locale": { "language": "pt" } });
        assert_eq!(body["metadata"], metadata);
        assert_eq!(
            body["configuration"]["acceptedOutputModes"],
            json!(["text/csv"])
        );
        assert_eq!(body["configuration"]["historyLength"], 5);
        assert_eq!(
            body["configuration"].get("pushNotification"),
            offered.then_some(&webhook)
        );
        let headers = ["x-team", "x-a2a-extensions", "a2a-extensions"]
            .map(|name| request.header(name).unwrap());
        assert_eq!(headers, ["finance", "urn:locale", "urn:locale"]);
    }
}

#[test]
fn a_missing_input_is_named_before_anything_is_sent() {
    let agent = agent_with(
        json!({ "capabilities": { "extensions": [{ "uri": "urn:region", "required": true }] } }),
    );
    let cases = [
        (agent.address(), ["urn:region", "`extensions`"]),
        (
            built_in(&agent, "bigquery-ca"),
            ["bigquery_context/v1", "--table"],
        ),
        (
            built_in(&agent, "looker-ca"),
            ["looker_context/v1", "`looker`"],
        ),
        (
            built_in(&agent, "dataengineeringagent"),
            ["gcpresource/v1", "`resource`"],
        ),
    ];
    for (address, words) in cases {
        assert_mentions(&error(&Chat::with(&address).ask("q")), &words);
    }
    assert!(agent.questions().is_empty());
    sent(
        &agent,
        &Chat::saved(&agent.address(), "extensions = { 'urn:region' = {} }"),
    );
}

#[test]
fn the_bigquery_agent_gets_its_tables_however_they_are_spelt() {
    let agent = agent_with(json!({}));
    let tables = "tables = [
        'p.shop.orders', '`p.shop.orders`', 'p:shop.orders', 'example.com:p.shop.orders',
    ]";
    let request = sent(
        &agent,
        &Chat::saved(&built_in(&agent, "bigquery-ca"), tables),
    );
    let table = |project| json!({ "projectId": project, "datasetId": "shop", "tableId": "orders" });
    let references = ["p", "p", "p", "example.com:p"].map(table);
    let input = json!({ "datasource_references": { "bq": { "tableReferences": references } } });
    assert_eq!(
        request.json()["metadata"],
        json!({ format!("{ANALYTICS}/bigquery_context/v1"): input })
    );
    let turn = Chat::saved(&built_in(&agent, "bigquery-ca"), "tables = ['shop.orders']").ask("q");
    assert_mentions(&error(&turn), &["shop.orders", "PROJECT.DATASET.TABLE"]);
}

#[cfg(unix)]
#[test]
fn the_looker_agent_gets_its_explore_and_a_token_that_is_never_saved() {
    let agent = Server::answering(|request| Reply::array([answer(&request.body), completed()]));
    let looker = "[agents.sales.looker]
        instance = 'https://looker.example'
        model = 'shop'
        explore = 'orders'
        token = { command = 'echo looker-token' }";
    let chat = Chat::saved(&built_in(&agent, "looker-ca"), looker);
    let explore = json!({
        "lookerInstanceUri": "https://looker.example",
        "lookmlModel": "shop",
        "explore": "orders",
    });
    let explores =
        json!({ "datasource_references": { "looker": { "exploreReferences": [explore] } } });
    let metadata = json!({
        format!("{ANALYTICS}/looker_context/v1"): explores,
        "https://www.googleapis.com/gemini-enterprise/a2a/extensions/authorizations/v1":
            { "looker_auth": { "access_token": "looker-token" } },
    });
    assert_eq!(sent(&agent, &chat).json()["metadata"], metadata);
    assert_mentions(&chat.turns()[0].text(), &[r#""access_token":"[secret]""#]);
}

#[test]
fn the_data_engineering_agent_gets_its_resource_and_the_latest_token() {
    let handing = |token| {
        with(
            completed(),
            json!({ "statusUpdate": { "metadata": { TOKEN_EXTENSION: token } } }),
        )
    };
    let replies = [
        handing(json!("one")),
        handing(json!({ "conversationToken": "two" })),
        completed(),
    ];
    let agent = Server::in_turn(replies.map(|event| Reply::array([event])));
    let mut chat = Chat::saved(
        &built_in(&agent, "dataengineeringagent"),
        "resource = 'projects/p/repositories/r'",
    );
    for token in [None, Some("one"), Some("two"), Some("two")] {
        chat.restart();
        let metadata = &sent(&agent, &chat).json()["metadata"];
        let resource =
            &metadata["https://geminidataanalytics.googleapis.com/a2a/extensions/gcpresource/v1"];
        assert_eq!(resource["gcpResourceId"], "projects/p/repositories/r");
        assert_eq!(metadata[TOKEN_EXTENSION].as_str(), token);
    }
}

#[test]
fn a_tables_catalogue_is_part_of_its_dataset() {
    let agent = agent_with(json!({}));
    for (name, project) in [
        ("p.catalog.ns.t", "p"),
        ("example.com:p.catalog.ns.t", "example.com:p"),
    ] {
        let chat = Chat::saved(
            &built_in(&agent, "bigquery-ca"),
            &format!("tables = ['{name}']"),
        );
        let input =
            &sent(&agent, &chat).json()["metadata"][format!("{ANALYTICS}/bigquery_context/v1")];
        assert_eq!(
            input["datasource_references"]["bq"]["tableReferences"],
            json!([{ "projectId": project, "datasetId": "catalog.ns", "tableId": "t" }])
        );
    }
}

#[cfg(unix)]
#[test]
fn a_saved_data_agent_may_have_a_looker_token_alone_but_not_half_an_explore() {
    let agent = agent_with(json!({}));
    let chat = Chat::saved(
        &agent.address(),
        "looker.token.command = 'echo looker-token'",
    );
    let uri = "https://www.googleapis.com/gemini-enterprise/a2a/extensions/authorizations/v1";
    assert_eq!(
        sent(&agent, &chat).json()["metadata"],
        json!({ uri: { "looker_auth": { "access_token": "looker-token" } } })
    );

    let home = home_with(&agent.address(), "looker.model = 'shop'");
    assert_mentions(
        &home.run(&["ask", "q"]).exits(2).stderr,
        &["line 4", "`explore`"],
    );
}
