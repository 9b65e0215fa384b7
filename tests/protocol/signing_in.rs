//! Each scheme that needs no authorization server, renewal after a 401, and where credentials may
//! go.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use askgrid::conversation::{Fault, State};
use serde_json::{Value, json};

use crate::chat::{Chat, error, home_with};
use crate::support::events::*;
use crate::support::{Home, Output, Reply, Request, Server, assert_mentions};

const TOKEN: &str = "token = { command = 'echo a-long-secret' }";

fn done() -> Reply {
    Reply::sse([completed()])
}

fn secured(schemes: Value, security: Value) -> Server {
    Server::with_card(
        with(
            card(),
            json!({ "securitySchemes": schemes, "security": security }),
        ),
        |_| done(),
    )
}

/// Every part of a request that could carry a credential.
fn credentials(request: &Request) -> String {
    let mut found = Vec::new();
    for name in ["authorization", "x-key", "cookie"] {
        if let Some(value) = request.header(name) {
            found.push(format!("{name}: {value}"));
        }
    }
    if let Some(key) = request.parameter("k") {
        found.push(format!("?k={key}"));
    }
    found.join("; ")
}

/// The bearer token of each question that `agent` has had.
fn bearer_tokens(agent: &Server) -> Vec<String> {
    let token = |request: &Request| credentials(request).replace("authorization: Bearer ", "");
    agent.questions().iter().map(token).collect()
}

fn log_in(home: &Home, agent: &str, typed: &str) -> Output {
    let typed = std::fs::File::open(home.write("typed", typed)).unwrap();
    Output::of(home.command(&["agents", "login", agent]).stdin(typed))
}

fn api_key(location: &str, name: &str) -> Value {
    json!({ "type": "apiKey", "in": location, "name": name })
}

#[test]
fn each_scheme_puts_its_secret_where_the_card_says() {
    let key = "api_key = { command = 'echo a&b' }";
    let basic = "username = 'u'\npassword = { command = 'echo p' }";
    let cases = [
        (api_key("header", "X-Key"), key, "x-key: a&b"),
        (api_key("query", "k"), key, "?k=a&b"),
        (
            json!({ "apiKeySecurityScheme": { "location": "cookie", "name": "k" } }),
            key,
            "cookie: k=a&b",
        ),
        (
            json!({ "httpAuthSecurityScheme": { "scheme": "Bearer" } }),
            TOKEN,
            "authorization: Bearer a-long-secret",
        ),
        (
            json!({ "type": "http", "scheme": "Token" }),
            TOKEN,
            "authorization: token a-long-secret",
        ),
        (
            json!({ "type": "http", "scheme": "basic" }),
            basic,
            "authorization: Basic dTpw",
        ),
        (
            json!({ "type": "oauth2", "flows": {} }),
            TOKEN,
            "authorization: Bearer a-long-secret",
        ),
    ];
    for (scheme, options, expected) in cases {
        let agent = secured(json!({ "s": scheme }), json!([{ "s": [] }]));
        assert_eq!(
            Chat::saved(&agent.origin(), options).ask("q").state,
            State::Completed
        );
        assert_eq!(credentials(&agent.questions()[0]), expected);
    }
}

#[test]
fn the_first_requirement_that_can_be_met_is_met_whole() {
    let schemes = json!({
        "tls": { "type": "mutualTLS" },
        "key": api_key("header", "X-Key"),
        "jwt": { "type": "http", "scheme": "bearer" },
    });
    let agent = secured(schemes, json!([{ "tls": [] }, { "key": [], "jwt": [] }]));
    Chat::saved(
        &agent.origin(),
        &format!("{TOKEN}\napi_key = {{ command = 'echo k' }}"),
    )
    .ask("q");
    assert_eq!(
        credentials(&agent.questions()[0]),
        "authorization: Bearer a-long-secret; x-key: k"
    );
}

#[test]
fn a_secret_comes_from_the_environment_and_askgrid_token_wins() {
    let agent = Server::agent(done());
    let home = home_with(&agent.address(), "token = { env = 'SALES_TOKEN' }");
    assert_mentions(
        &home.run(&["ask", "q"]).exits(2).stderr,
        &["SALES_TOKEN is not set"],
    );
    Output::of(home.command(&["ask", "q"]).env("SALES_TOKEN", "saved\n")).exits(0);
    Output::of(
        home.command(&["ask", "q"])
            .env("SALES_TOKEN", "saved")
            .env("ASKGRID_TOKEN", "given"),
    )
    .exits(0);
    let sent = Vec::from_iter(agent.questions().iter().map(credentials));
    assert_eq!(
        sent,
        ["authorization: Bearer saved", "authorization: Bearer given"]
    );
}

// Only here can the browser be replaced by a script on the PATH.
#[cfg(target_os = "linux")]
#[test]
fn a_pasted_secret_is_kept_in_an_owner_only_file() {
    use std::os::unix::fs::PermissionsExt;
    let implicit = json!({
        "type": "oauth2",
        "flows": { "implicit": { "authorizationUrl": "https://id.example/a" } },
    });
    let cases = [
        (api_key("header", "X-Key"), "k\n", "x-key: k"),
        (
            json!({ "type": "http", "scheme": "basic" }),
            "u\r\np\r\n",
            "authorization: Basic dTpw",
        ),
        (
            implicit,
            "client\nhttps://app.example/#state=1&access_token=t\n",
            "authorization: Bearer t",
        ),
    ];
    for (scheme, typed, expected) in cases {
        let agent = secured(json!({ "s": scheme }), json!([]));
        let home = home_with(&agent.origin(), "");
        home.script("xdg-open", "");
        log_in(&home, "sales", typed).exits(0);
        home.run(&["ask", "q"]).exits(0);
        assert_eq!(credentials(&agent.questions()[0]), expected);
        assert_eq!(
            home.path()
                .join("tokens.json")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
}

/// A chat whose token command prints `t1`, then `t2`, and so on.
fn with_counting_token(agent: &Server) -> Chat {
    let mut chat = Chat::with(&agent.address());
    let script = chat.home.script(
        "mint",
        "echo >> \"$0.count\"; echo t$(($(wc -l < \"$0.count\")))",
    );
    let settings = format!(
        "{}token = {{ command = '{}' }}",
        chat.home.read("config.toml"),
        script.display()
    );
    chat.home.write("config.toml", settings);
    chat.restart();
    chat
}

#[test]
fn a_token_that_expires_between_turns_is_renewed_once() {
    let expired = Reply::error(401, "Expired");
    let agent = Server::in_turn([done(), expired.clone(), done(), expired]);
    let chat = with_counting_token(&agent);
    let states = ["one", "two", "three"].map(|text| chat.ask(text).state);
    assert_eq!(
        states,
        [State::Completed, State::Completed, State::AuthRequired]
    );
    let sent = bearer_tokens(&agent);
    assert_eq!(sent, ["t1", "t1", "t2", "t2", "t3"]);
    assert_eq!(chat.turns()[2].question.text, "three");
    assert_mentions(
        &error(&chat.turns()[2]),
        &["`token`", "askgrid agents login sales"],
    );
}

#[test]
fn a_401_inside_an_answer_does_not_send_the_question_again() {
    let agent = Server::agent(Reply::array([json!({ "error": { "code": 401 } })]));
    assert_eq!(
        (
            with_counting_token(&agent).ask("q").state,
            agent.questions().len()
        ),
        (State::AuthRequired, 1)
    );
}

/// A server that grants `t1`, `t2` and so on for `seconds` each, and an agent whose card names it.
fn with_issuer(seconds: u32) -> (Server, Server) {
    let minted = AtomicUsize::new(1);
    let issuer = Server::new(move |_| {
        let token = format!("t{}", minted.fetch_add(1, SeqCst));
        Reply::json(json!({ "access_token": token, "token_type": "Bearer", "expires_in": seconds }))
    });
    let scheme = json!({
        "type": "oauth2",
        "flows": { "clientCredentials": { "tokenUrl": issuer.origin() } },
    });
    (
        issuer,
        secured(json!({ "s": scheme }), json!([{ "s": ["read"] }])),
    )
}

#[test]
fn a_token_is_renewed_before_it_expires_and_once_for_turns_that_run_together() {
    for (seconds, expected) in [(10, ["t1", "t2"]), (3600, ["t1", "t1"])] {
        let (issuer, agent) = with_issuer(seconds);
        let options = format!(
            "client_secret = {{ command = 'echo s' }}\ntrust = ['{}']",
            issuer.origin()
        );
        let chat = Chat::saved(&agent.origin(), &options);
        let ours = chat.workspace.agent(&chat.context.agent).unwrap();
        let connection = chat.runtime.block_on(ours.connect()).unwrap();
        let signed = chat.runtime.block_on(futures_util::future::join_all([
            ours.credentials(&connection),
            ours.credentials(&connection),
        ]));
        assert_eq!(
            Vec::from_iter(
                signed
                    .into_iter()
                    .flat_map(|credentials| credentials.unwrap().secrets)
            ),
            expected
        );
    }
}

#[test]
fn a_client_secret_goes_only_to_a_trusted_server_and_each_client_has_its_own_token() {
    let (issuer, agent) = with_issuer(3600);
    let client = |id| format!("client_id = '{id}'\nclient_secret = {{ command = 'echo s' }}\n");
    let other = format!(
        "[agents.other]\naddress = '{}'\n{}",
        agent.origin(),
        client("b")
    );
    let home = home_with(&agent.origin(), &(client("a") + &other));
    assert_mentions(
        &home.run(&["ask", "q"]).exits(2).stderr,
        &[&format!("--trust {}", issuer.origin())],
    );
    assert!(issuer.requests().is_empty());
    for name in ["sales", "other", "sales"] {
        home.run(&["ask", "--agent", name, "--trust", &issuer.origin(), "q"])
            .exits(0);
    }
    assert_eq!(bearer_tokens(&agent), ["t1", "t2", "t1"]);
    assert_eq!(issuer.requests()[0].parameter("scope").unwrap(), "read");
}

#[test]
fn a_sign_in_server_that_is_down_is_no_reason_to_sign_in_again() {
    let issuer = Server::new(|_| Reply::hang_up());
    let scheme = json!({
        "type": "oauth2",
        "flows": { "clientCredentials": { "tokenUrl": issuer.origin() } },
    });
    let agent = secured(json!({ "s": scheme }), json!([]));
    let options = format!(
        "client_secret = {{ command = 'echo s' }}\ntrust = ['{}']",
        issuer.origin()
    );
    let turn = Chat::saved(&agent.origin(), &options).ask("q");
    assert_eq!(turn.state, State::Failed);
    assert_mentions(&error(&turn), &["Check your network"]);
}

#[test]
fn a_spent_token_gives_way_to_a_scheme_that_works() {
    let schemes =
        json!({ "sso": { "type": "oauth2", "flows": {} }, "key": api_key("header", "X-Key") });
    let agent = secured(schemes, json!([{ "sso": [] }, { "key": [] }]));
    let chat = Chat::saved(&agent.origin(), "api_key = { command = 'echo k' }");
    chat.home.write(
        "tokens.json",
        json!({ agent.origin(): { "sso": { "secret": "old", "expires_at": 1 } } }).to_string(),
    );
    chat.ask("q");
    assert_eq!(credentials(&agent.questions()[0]), "x-key: k");
}

#[test]
fn a_code_from_one_server_goes_to_another_only_with_consent() {
    let shown = Server::agent(done());
    let other = Server::agent(done());
    let flows = json!({
        "deviceCode": { "deviceAuthorizationUrl": shown.origin(), "tokenUrl": other.origin() },
    });
    let agent = secured(
        json!({ "s": { "type": "oauth2", "flows": flows } }),
        json!([]),
    );
    let output = home_with(&agent.origin(), "client_id = 'c'")
        .run(&["agents", "login", "sales"])
        .exits(1);
    assert_mentions(&output.stderr, &[&other.origin(), "Nothing was sent"]);
    assert!(shown.requests().is_empty() && other.requests().is_empty());
}

#[test]
fn credentials_follow_a_card_to_another_origin_only_with_consent() {
    let other = Server::new(|_| done());
    let agent = Server::with_card(with(card(), json!({ "url": other.origin() })), |_| done());
    let turn = Chat::saved(&agent.origin(), TOKEN).ask("q");
    assert_eq!(
        (
            &turn.failure.as_ref().unwrap().fault,
            other.requests().len()
        ),
        (&Fault::Consent(other.origin()), 0)
    );
    Chat::with(&agent.origin()).ask("q");
    Chat::saved(
        &agent.origin(),
        &format!("{TOKEN}\ntrust = ['{}']", other.origin()),
    )
    .ask("q");
    assert_eq!(
        Vec::from_iter(other.requests().iter().map(credentials)),
        ["", "authorization: Bearer a-long-secret"]
    );
}

#[test]
fn a_redirect_takes_credentials_along_only_within_the_origin() {
    let options = format!("{TOKEN}\nheaders = {{ X-Key = {{ command = 'echo k' }} }}");
    let other = Server::agent(done());
    let questions = other.origin() + "/ask";
    let cards = other.origin() + "/v1/card";
    let agent = Server::agent(Reply::redirect(&questions));
    assert_mentions(
        &error(&Chat::saved(&agent.address(), &options).ask("q")),
        &[&questions, "another origin"],
    );
    assert!(other.requests().is_empty());

    let moved = Server::new(move |_| Reply::redirect(&cards));
    assert_mentions(
        &error(&Chat::saved(&moved.origin(), &options).ask("q")),
        &["--trust"],
    );
    assert_eq!(
        Vec::from_iter(other.requests().iter().map(credentials)),
        [""]
    );

    let agent = Server::in_turn([Reply::redirect("/moved"), done()]);
    assert_eq!(
        Chat::saved(&agent.address(), &options).ask("q").state,
        State::Completed
    );
    assert_eq!(
        credentials(&agent.questions()[1]),
        "authorization: Bearer a-long-secret; x-key: k"
    );
}

#[test]
fn a_linked_file_gets_credentials_only_at_the_agents_origin() {
    let agent = Server::agent(done());
    let other = Server::agent(done());
    let chat = Chat::saved(&agent.address(), TOKEN);
    let ours = chat.workspace.agent(&chat.context.agent).unwrap();
    for (server, expected) in [
        (&agent, "authorization: Bearer a-long-secret"),
        (&other, ""),
    ] {
        chat.runtime
            .block_on(ours.download(&format!("{}/a.csv", server.origin())))
            .unwrap();
        assert_eq!(credentials(&server.requests().pop().unwrap()), expected);
    }
}

#[test]
fn a_download_that_is_handed_on_to_another_origin_goes_without_credentials() {
    let store = Server::new(|_| Reply::new(200, "text/csv").bytes("a"));
    let agent = Server::agent(Reply::redirect(&format!(
        "{}/a.csv?signature=s",
        store.origin()
    )));
    let chat = Chat::saved(&agent.address(), TOKEN);
    let ours = chat.workspace.agent(&chat.context.agent).unwrap();
    chat.runtime
        .block_on(ours.download(&format!("{}/a.csv", agent.origin())))
        .unwrap();
    let request = store.requests().remove(0);
    assert_eq!(
        (credentials(&request), request.target),
        (String::new(), "/a.csv?signature=s".into())
    );
}

#[test]
fn a_proxy_is_used_and_credentials_never_cross_it_as_plain_http() {
    let proxy = Server::agent(done());
    // Not loopback to askgrid, yet it leads nowhere but to this test's own server.
    let remote = proxy.origin().replace("127.0.0.1", "agent.localhost");
    let setting = format!("proxy = '{}'", proxy.origin());
    let turn = Chat::saved(&remote, &format!("{setting}\n{TOKEN}")).ask("q");
    assert_mentions(&error(&turn), &["not sent over plain HTTP"]);
    assert!(proxy.requests().is_empty());

    assert_eq!(
        Chat::saved(&remote, &setting).ask("q").state,
        State::Completed
    );
    Output::of(
        Home::new()
            .command(&["ask", "--agent", &remote, "q"])
            .env("HTTP_PROXY", proxy.origin()),
    )
    .exits(0);
    assert_eq!(
        proxy
            .requests()
            .iter()
            .filter(|request| request.target.starts_with(&remote))
            .count(),
        4
    );

    let local = Server::agent(done());
    let before = proxy.requests().len();
    Chat::saved(&local.address(), &format!("{setting}\n{TOKEN}")).ask("q");
    assert_eq!(
        (local.questions().len(), proxy.requests().len()),
        (1, before)
    );
}

#[test]
fn a_secret_that_the_agent_echoes_is_not_saved() {
    let agent = Server::answering(|request| match request.question().as_str() {
        "answer" => Reply::sse([answer(&credentials(request)), completed()]),
        _ => Reply::error(403, &credentials(request)),
    });
    let chat = Chat::saved(&agent.address(), TOKEN);
    chat.ask("answer");
    chat.ask("refuse");
    assert_mentions(&chat.turns()[0].text(), &["Bearer [secret]"]);
    assert_mentions(&error(&chat.turns()[1]), &["Bearer [secret]"]);
}

#[test]
fn a_header_changes_the_data_only_if_it_is_a_secret_and_then_a_note_says_so() {
    let cases = [
        ("X-Environment", "production", false),
        ("X-Tenant-Id", "0f8fad5b-d9cb-469f-a165-70867728950e", false),
        ("X-Api-Key", "production", true),
        ("X-Auth-Code", "production", true),
        ("X-Magic", "9b1deb4d3b7d4bad9bdd2b0d7b3dcb6d", true),
    ];
    for (name, value, is_secret) in cases {
        let table = result("stages", &format!("|stage|\n|-|\n|{value}|"));
        let agent = Server::agent(Reply::sse([table, completed()]));
        let home = home_with(&agent.address(), &format!("headers.{name}.env = 'VALUE'"));
        let mut ask = home.command(&["ask", "--format", "json", "q"]);
        let turn = Output::of(ask.env("VALUE", value)).exits(0).json();

        let result = &turn["results"][0];
        let cell = if is_secret { "[secret]" } else { value };
        assert_eq!(result["rows"], json!([[cell]]), "{name}");
        let context = turn["context"].as_str().unwrap();
        let reopened = home.run(&["contexts", "show", context]).exits(0).stdout;
        for shown in [
            turn["text"].to_string(),
            result["notes"].to_string(),
            reopened,
        ] {
            assert_eq!(shown.contains("askgrid replaced"), is_secret, "{shown}");
        }
    }
}

#[test]
fn an_agents_own_placeholder_gets_no_note() {
    let agent = Server::agent(Reply::sse([answer("[secret]"), completed()]));
    assert_eq!(
        Chat::saved(&agent.address(), TOKEN).ask("q").text(),
        "[secret]"
    );
}

#[test]
fn a_wrong_token_is_caught_at_once_where_there_is_an_extended_card() {
    let card = with(
        card(),
        json!({ "preferredTransport": "JSONRPC", "supportsAuthenticatedExtendedCard": true }),
    );
    let agent = Server::with_card(card, |_| Reply::error(401, "Wrong token"));
    let home = home_with(&agent.origin(), "");
    assert_mentions(&log_in(&home, "sales", "wrong\n").exits(3).stderr, &["401"]);
    assert_mentions(
        &home.run(&["doctor"]).exits(3).stdout,
        &["✗ credentials", "401"],
    );
    assert_mentions(
        &home.run(&["agents", "remove", "sales"]).exits(0).stderr,
        &["signed out"],
    );
    assert!(agent.questions().is_empty() && !home.read("tokens.json").contains("wrong"));
}

#[test]
fn removing_an_agent_keeps_the_token_that_another_uses() {
    let agent = Server::agent(done());
    let home = home_with(&agent.origin(), "");
    home.run(&["agents", "add", "stock", &agent.address()])
        .exits(0);
    log_in(&home, "stock", "shared-token\n").exits(0);

    home.run(&["agents", "remove", "sales"]).exits(0);
    home.run(&["ask", "--agent", "stock", "q"]).exits(0);
    assert_mentions(
        &credentials(&agent.questions()[0]),
        &["Bearer shared-token"],
    );
    assert_mentions(
        &home.run(&["agents", "remove", "stock"]).exits(0).stderr,
        &["signed out"],
    );
}
