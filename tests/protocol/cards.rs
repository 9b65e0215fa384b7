//! From what the user names to a card and an interface.

use askgrid::a2a::{Card, Dialect, Interface};
use askgrid::agent::address::{Address, is_google_host};
use askgrid::conversation::State;
use askgrid::settings::Profile;
use serde_json::{Value, json};
use url::Url;

use crate::chat::{Chat, error, home_with};
use crate::dialects::card_for;
use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions, wait_until};

fn choose(card: Value, source: &str) -> Interface {
    Interface::choose(
        &Card::parse(card.to_string()).unwrap(),
        Some(&source.parse().unwrap()),
    )
    .unwrap()
}

fn serving_only(path: &'static str) -> Server {
    Server::new(move |request| {
        if request.target == path {
            Reply::json(card())
        } else {
            Reply::error(404, "")
        }
    })
}

#[test]
fn a_resource_name_picks_its_regional_host() {
    let parse = |address: &str| {
        Address::parse(&Profile {
            address: address.into(),
            ..Profile::default()
        })
    };
    let hosts = [
        ("global", ""),
        ("us", ".us.rep"),
        ("eu", ".eu.rep"),
        ("us-east4", "-us-east4"),
    ];
    for ((location, host), kind) in hosts.into_iter().zip(["agents", "dataAgents"].repeat(2)) {
        let name = format!("projects/p/locations/{location}/{kind}/a");
        let url: Url =
            format!("https://geminidataanalytics{host}.googleapis.com/v1beta/a2a/{name}")
                .parse()
                .unwrap();
        assert!(is_google_host(&url));
        assert_eq!(parse(&name).unwrap(), Address::Url(url));
    }
    for wrong in [
        "projects/p",
        "projects/p/locations/a.b/agents/a",
        "projects/../locations/us/agents/a",
        "nobody",
    ] {
        assert_mentions(&parse(wrong).unwrap_err().to_string(), &["is not a"]);
    }
    for host in [
        "geminidataanalytics-x.storage.googleapis.com",
        "geminidataanalytics.googleapis.com.example",
    ] {
        assert!(!is_google_host(&format!("https://{host}").parse().unwrap()));
    }
}

#[test]
fn a_card_is_found_below_a_base_or_at_its_own_url() {
    let cases = [
        ("/sales", "/sales/.well-known/agent-card.json"),
        ("/sales/", "/sales/.well-known/agent.json"),
        ("", "/v1/card"),
        ("/cards/sales.json", "/cards/sales.json"),
        ("/cards/sales", "/cards/sales"),
        ("/a2a/sales", "/.well-known/agent-card.json"),
    ];
    for (typed, path) in cases {
        let agent = serving_only(path);
        assert_eq!(
            Chat::with(&(agent.origin() + typed))
                .details()
                .unwrap()
                .card
                .name,
            "Sales analyst"
        );
    }
}

#[test]
fn a_missing_card_lists_what_was_tried() {
    let agent = serving_only("/elsewhere");
    let turn = Chat::with(&format!("{}/sales", agent.origin())).ask("q");
    assert_mentions(
        &error(&turn),
        &[
            "/sales/.well-known/agent-card.json",
            "/sales/.well-known/agent.json",
            "/v1/card",
        ],
    );
}

#[test]
fn a_card_file_works_as_editors_save_it() {
    let agent = Server::new(|_| Reply::sse([completed()]));
    let card = format!("{:#}", with(card(), json!({ "url": agent.origin() })));
    let files = Home::new();
    for text in [
        card.clone(),
        format!("\u{feff}{}\r\n", card.replace('\n', "\r\n")),
    ] {
        assert_eq!(
            Chat::with(files.write("card.json", text).to_str().unwrap())
                .ask("q")
                .state,
            State::Completed
        );
    }
    let turn = Chat::with(files.write("card.json", "name: sales").to_str().unwrap()).ask("q");
    assert_mentions(&error(&turn), &["card.json", "not an agent card"]);
}

#[test]
fn the_dialect_follows_the_interface_and_never_the_cards_own_version() {
    let offers = |key: &str, offers: Value| json!({ "protocolVersion": "0.3.0", key: offers });
    let grpc = json!({ "protocolBinding": "GRPC" });
    let rest = json!({ "protocolBinding": "HTTP+JSON" });
    let cases = [
        (
            json!({ "url": "/", "protocolVersion": "1.0" }),
            Dialect::Rpc03,
        ),
        (
            json!({ "preferredTransport": "HTTP_JSON" }),
            Dialect::Rest03,
        ),
        (
            json!({ "preferredTransport": "INTERNAL_HTTP+JSON" }),
            Dialect::Rest03,
        ),
        (
            offers("additionalInterfaces", json!([grpc, rest])),
            Dialect::Rest03,
        ),
        (
            offers("supportedInterfaces", json!([grpc, rest])),
            Dialect::Rest10,
        ),
        (
            offers(
                "supportedInterfaces",
                json!([{ "protocolBinding": "JSONRPC" }]),
            ),
            Dialect::Rpc10,
        ),
        (
            offers("supportedInterfaces", json!([{ "protocolVersion": "0.3" }])),
            Dialect::Rpc03,
        ),
        (
            json!({ "url": "/v1/a2a/projects/p/locations/us/agents/a" }),
            Dialect::Google,
        ),
    ];
    for (card, dialect) in cases {
        assert_eq!(
            choose(card.clone(), "https://a.example/card.json").dialect,
            dialect,
            "{card}"
        );
    }
}

#[test]
fn an_address_that_means_nothing_from_here_gives_way_to_the_cards_origin() {
    let cases = [
        (
            "http://127.0.0.1:9101",
            "http://0.0.0.0:8000/rpc",
            "http://127.0.0.1:9101/rpc",
        ),
        (
            "http://127.0.0.1:9101",
            "http://[::]:8000/rpc",
            "http://127.0.0.1:9101/rpc",
        ),
        (
            "http://127.0.0.1:9101",
            "http://localhost:8000/rpc",
            "http://localhost:8000/rpc",
        ),
        (
            "https://a.example",
            "http://localhost:8000/rpc",
            "https://a.example/rpc",
        ),
    ];
    for (origin, advertised, used) in cases {
        let interface = choose(
            json!({ "url": advertised }),
            &format!("{origin}/.well-known/agent.json"),
        );
        assert_eq!(
            (interface.url.as_str(), interface.advertised.is_some()),
            (used, used != advertised)
        );
    }
}

#[test]
fn an_endpoint_replaces_the_cards_origin_or_its_whole_address() {
    let named = Server::agent(Reply::hang_up());
    let real = Server::new(|_| Reply::sse([completed()]));
    let card = with(
        card_for("0.3", "JSONRPC"),
        json!({ "url": named.origin() + "/a2a" }),
    );
    let host = Server::with_card(card, |_| Reply::hang_up());
    for (path, target) in [("", "/a2a"), ("/rpc", "/rpc")] {
        let chat = Chat::saved(
            &host.origin(),
            &format!("endpoint = '{}{path}'", real.origin()),
        );
        assert_eq!(
            (chat.ask("q").state, real.requests().pop().unwrap().target),
            (State::Completed, target.into())
        );
        assert_mentions(
            &chat.card(),
            &[&format!("in place of: {}/a2a", named.origin())],
        );
    }
}

#[test]
fn a_card_is_fetched_once_and_kept_for_when_the_agent_is_away() {
    let agent = Server::agent(Reply::array([completed()]));
    let mut chat = Chat::with(&agent.address());
    chat.ask("one");
    chat.ask("two");
    chat.restart();
    let cached = || {
        chat.runtime
            .block_on(chat.workspace.cached_card(&chat.context.agent))
    };
    wait_until("the card is cached", || cached().is_some());
    assert_eq!(
        (cached().unwrap().text(), agent.requests().len()),
        (card().to_string().as_str(), 3)
    );
}

#[cfg(unix)]
#[test]
fn the_extended_card_is_fetched_only_when_signed_in_and_may_fail() {
    let public = with(
        card_for("1.0", "JSONRPC"),
        json!({ "capabilities": { "extendedAgentCard": true } }),
    );
    let extended = json!({ "result": with(public.clone(), json!({ "name": "Extended" })) });
    let agent = Server::with_card(public, move |request| {
        match request.header("authorization").unwrap() {
            "Bearer good" => Reply::json(extended.clone()),
            _ => Reply::error(403, ""),
        }
    });
    let name = |options| {
        Chat::saved(&agent.origin(), options)
            .details()
            .unwrap()
            .card
            .name
            .clone()
    };
    assert_eq!(
        (name("").as_str(), agent.requests().len()),
        ("Sales analyst", 1)
    );
    assert_eq!(name("token = { command = 'echo good' }"), "Extended");
    assert_eq!(name("token = { command = 'echo bad' }"), "Sales analyst");
}

#[test]
fn the_card_at_the_root_is_tried_last() {
    let agent = serving_only("/elsewhere");
    Chat::with(&format!("{}/sales", agent.origin())).ask("q");
    let targets = Vec::from_iter(agent.requests().into_iter().map(|request| request.target));
    assert_eq!(targets[3..], ["/sales", "/.well-known/agent-card.json"]);
}

#[test]
fn a_card_is_asked_for_in_version_1_0_unless_the_server_refuses_that() {
    let upgraded = Server::new(|request| {
        Reply::json(card_for(
            request.header("a2a-version").unwrap_or("0.3"),
            "JSONRPC",
        ))
    });
    assert_mentions(&Chat::with(&upgraded.origin()).card(), &["in use: A2A 1.0"]);

    let strict = Server::new(|request| match request.header("a2a-version") {
        Some(_) => Reply::json(json!({ "error": { "code": -32009 } })).status(400),
        None => Reply::json(card_for("0.3", "JSONRPC")),
    });
    assert_mentions(&Chat::with(&strict.origin()).card(), &["in use: A2A 0.3"]);

    let google = Server::agent(Reply::hang_up());
    Chat::with(&google.address()).card();
    assert_eq!(google.requests()[0].header("a2a-version"), None);
}

#[test]
fn the_data_engineering_agent_is_at_the_global_host_whatever_its_location() {
    let name = "projects/p/locations/us-central1/agents/dataengineeringagent";
    let address = Address::parse(&Profile {
        address: name.into(),
        ..Profile::default()
    });
    let url = format!("https://geminidataanalytics.googleapis.com/v1/a2a/{name}");
    assert_eq!(address.unwrap(), Address::Url(url.parse().unwrap()));
}

fn offering(interfaces: &[(&str, &str)]) -> Value {
    let interfaces = interfaces
        .iter()
        .map(|(binding, url)| json!({ "protocolBinding": binding, "url": url }));
    with(
        card(),
        json!({ "supportedInterfaces": Value::from_iter(interfaces) }),
    )
}

#[test]
fn grpc_is_chosen_when_there_is_nothing_else_or_the_user_asks() {
    let grpc = ("GRPC", "127.0.0.1:50051");
    let all = [grpc, ("JSONRPC", "/rpc"), ("HTTP+JSON", "/rest")];
    let cases = [
        (&[grpc][..], "", "gRPC"),
        (&all, "", "JSON-RPC"),
        (&all, "transport = 'grpc'", "gRPC"),
        (&all, "transport = 'rest'", "REST"),
    ];
    for (interfaces, options, transport) in cases {
        let agent = Server::with_card(offering(interfaces), |_| Reply::hang_up());
        let shown = Chat::saved(&agent.origin(), options).card();
        assert_mentions(&shown, &[&format!("in use: A2A 1.0 over {transport}")]);
    }
}

#[test]
fn a_transport_that_is_unknown_or_not_offered_is_named() {
    let agent = Server::with_card(offering(&[("JSONRPC", "/rpc")]), |_| Reply::hang_up());
    for (transport, words) in [
        ("grpc", ["no gRPC interface", "`transport`"]),
        ("soap", ["line 4", "`grpc`"]),
    ] {
        let home = home_with(&agent.origin(), &format!("transport = '{transport}'"));
        assert_mentions(&home.run(&["ask", "q"]).exits(2).stderr, &words);
    }
    assert!(agent.questions().is_empty());
}

#[test]
fn a_grpc_address_has_tls_unless_its_card_has_none() {
    let from_server = [
        ("localhost:50051", "http://localhost:50051/"),
        ("0.0.0.0:50051", "http://127.0.0.1:50051/"),
        ("grpc.example:443", "https://grpc.example/"),
        ("https://localhost:50051", "https://localhost:50051/"),
    ];
    for (address, used) in from_server {
        let agent = Server::with_card(offering(&[("GRPC", address)]), |_| Reply::hang_up());
        assert_mentions(
            &Chat::with(&agent.origin()).card(),
            &[&format!("gRPC at {used}\n")],
        );
    }

    let from_file = [
        ("grpc.example:50051", "https://grpc.example:50051/"),
        ("grpc://127.0.0.1:50051", "http://127.0.0.1:50051/"),
    ];
    let files = Home::new();
    for (address, used) in from_file {
        let path = files.write("card.json", offering(&[("GRPC", address)]).to_string());
        assert_mentions(
            &Chat::with(path.to_str().unwrap()).card(),
            &[&format!("gRPC at {used}\n")],
        );
    }
}
