//! Real keys: mutual TLS under a private authority, cards signed by the SDK, and a service account.

use crate::chat::{Chat, home_with};
use crate::peer::{Peer, ask, python};
use crate::support::events::completed;
use crate::support::{Home, Output, RESOURCE, Reply, Server, assert_mentions};

#[test]
#[ignore = "needs Python"]
fn mutual_tls_works_under_a_private_authority() {
    let files = Home::new();
    let folder = files.path().to_str().unwrap();
    Output::of(python("tools", "certificates.py").arg(folder)).exits(0);
    let agent = Peer::sdk("v10", "jsonrpc", &["--tls", folder]);
    let home = |settings: &[(&str, &str)]| {
        let lines = settings
            .iter()
            .map(|(key, file)| format!("{key} = '{folder}/{file}'\n"));
        home_with(&agent.url, &String::from_iter(lines))
    };
    let ca = ("ca", "ca.pem");
    let certificate = ("client_cert", "client.pem");
    let key = ("client_key", "client.key");
    for settings in [
        &[ca, certificate, key][..],
        &[ca, ("client_cert", "both.pem")],
    ] {
        assert_eq!(ask(&home(settings), 0, &["chunks 2"])["text"], "w0 w1");
        home(settings).run(&["doctor"]).exits(0);
    }
    let refusals = [
        (&[certificate, key][..], 1, "`ca`"),
        (&[ca], 1, "`client_cert`"),
        (&[ca, certificate], 2, "certificate or key"),
        (
            &[("ca", "client.key")],
            2,
            "client.key holds no PEM certificate",
        ),
    ];
    for (settings, code, advice) in refusals {
        assert_mentions(
            &home(settings).run(&["ask", "hello"]).exits(code).stderr,
            &[advice],
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn signatures_made_by_the_sdk_are_valid_until_the_card_changes() {
    for version in ["v03", "v10"] {
        let files = Home::new();
        let key_set = files.path().join("keys.json").display().to_string();
        let served = key_set.clone();
        let owner = Server::new(move |_| Reply::array([]).bytes(std::fs::read(&served).unwrap()));
        let agent = Peer::sdk(
            version,
            "jsonrpc",
            &["--bearer", "t", "--sign", &key_set, &owner.origin()],
        );
        let count = |address: &str, options: &str, verdict: &str| {
            let shown = Chat::saved(address, options).card();
            assert_eq!(shown.matches(verdict).count(), 3, "{shown}");
        };
        count(&agent.url, "", "✓ valid");
        count(&agent.url, "", &format!("of {}", owner.origin()));
        count(&agent.url, "token = { command = 'echo t' }", "✓ valid");
        count(
            &agent.url,
            &format!("signing_keys = '{key_set}'"),
            &format!("of {key_set}"),
        );
        count(
            &agent.url,
            &format!(
                "signing_keys = '{}'",
                files.write("none.json", "{}").display()
            ),
            "not checkable",
        );

        let changed = Chat::with(&agent.url)
            .details()
            .unwrap()
            .card
            .text()
            .replace("scripted", "trusted");
        count(
            files.write("card.json", changed).to_str().unwrap(),
            "",
            "✗ invalid",
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_service_account_signs_its_own_token() {
    let home = Home::new();
    let agent = Server::agent(Reply::array([completed()]));
    let key = home.path().join("key.json");
    Output::of(python("tools", "service_account.py").arg(&key)).exits(0);
    let mut command = home.command(&[
        "ask",
        "--agent",
        RESOURCE,
        "--endpoint",
        &agent.origin(),
        "q",
    ]);
    Output::of(command.env("GOOGLE_APPLICATION_CREDENTIALS", &key)).exits(0);
    let token = agent.questions()[0]
        .header("authorization")
        .unwrap()
        .replace("Bearer ", "");
    let claims = Output::of(python("tools", "service_account.py").arg(key).arg(token))
        .exits(0)
        .json();
    assert_eq!(claims["iss"], "robot@p.example");
    assert_eq!(
        claims["scope"],
        "https://www.googleapis.com/auth/cloud-platform"
    );
}
