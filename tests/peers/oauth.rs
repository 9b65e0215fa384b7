//! Each OAuth flow against Authlib's authorization server, with the test in the browser's place.

// Only here can the browser be replaced by a script on the PATH.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use reqwest::redirect::Policy;
use serde_json::{Value, json};

use crate::peer::{Peer, ask, python};
use crate::support::{Home, Output, assert_mentions};

const PUBLIC: &str = "client_id = 'public'\n";
const CONFIDENTIAL: &str =
    "client_id = 'robot'\nclient_secret = { command = 'echo client-secret' }\n";

struct Setup {
    server: Peer,
    home: Home,
}

/// Opens `url` as a browser would, and returns the address that it ends on.
fn visit(url: &str) -> String {
    // The client drops a fragment when it follows, so it stops short of the implicit flow's last
    // page.
    let keep_fragment = Policy::custom(|next| {
        if next.url().path() == "/done" {
            next.stop()
        } else {
            next.follow()
        }
    });
    let client = reqwest::Client::builder()
        .no_proxy()
        .redirect(keep_fragment)
        .build()
        .unwrap();
    let response = tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(async { client.get(url).send().await })
        .unwrap();
    match response.headers().get("location") {
        Some(target) => target.to_str().unwrap().into(),
        None => response.url().to_string(),
    }
}

fn flow(name: &str) -> Value {
    let urls = json!({
        "authorizationUrl": "~/authorize",
        "tokenUrl": "~/token",
        "deviceAuthorizationUrl": "~/device",
    });
    json!({ "type": "oauth2", "flows": { name: urls } })
}

/// The next line with an address in it that a running `login` prints, from that address on.
fn next_address(login: &mut Child) -> String {
    let mut lines = BufReader::new(login.stderr.as_mut().unwrap())
        .lines()
        .map(Result::unwrap);
    lines
        .find_map(|line| Some(line[line.find("http://")?..].to_owned()))
        .unwrap()
}

impl Setup {
    /// An agent whose card has `scheme`, in which `~` stands for the server.
    fn new(scheme: Value, options: &str) -> Self {
        let server = Peer::start(&mut python("tools", "authorization.py"));
        let home = Home::new();
        let card = json!({
            "url": "~/agent",
            "securitySchemes": { "s": scheme },
            "security": [{ "s": ["read"] }],
        });
        let elsewhere = server.url.replace("127.0.0.1", "localhost");
        home.write(
            "card.json",
            card.to_string()
                .replace("~~", &elsewhere)
                .replace('~', &server.url),
        );
        home.write(
            "config.toml",
            format!("default_agent = 'a'\n[agents.a]\naddress = 'card.json'\n{options}"),
        );
        home.script("xdg-open", "");
        Self { server, home }
    }

    fn login(&self, typed: &str) -> Child {
        let mut command = self.home.command(&["agents", "login", "a"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(typed.as_bytes())
            .unwrap();
        child
    }

    /// The grant, user and scope of the token with which a question arrives.
    #[track_caller]
    fn token(&self) -> Value {
        ask(&self.home, 0, &["who"])["text"].take()
    }

    fn make_tokens(&self, state: &str) {
        visit(&format!("{}/all/{state}", self.server.url));
    }
}

fn end(login: Child) -> Output {
    login.wait_with_output().unwrap().into()
}

#[test]
#[ignore = "needs Python"]
fn an_authorization_code_with_pkce_is_refreshed_until_it_is_revoked() {
    let setup = Setup::new(flow("authorizationCode"), PUBLIC);
    assert_mentions(
        &setup.home.run(&["ask", "who"]).exits(3).stderr,
        &["askgrid agents login a"],
    );
    let mut login = setup.login("");
    visit(&(next_address(&mut login) + "&deny"));
    assert_mentions(&end(login).exits(1).stderr, &["access_denied"]);

    let mut login = setup.login("");
    visit(&next_address(&mut login));
    end(login).exits(0);
    assert_eq!(setup.token(), "authorization_code analyst read");
    for _ in 0..2 {
        setup.make_tokens("expired");
        assert_eq!(setup.token(), "refresh_token analyst read");
    }
    setup.make_tokens("revoked");
    assert_mentions(
        &setup.home.run(&["ask", "who"]).exits(3).stderr,
        &["invalid_grant", "askgrid agents login a"],
    );
}

#[test]
#[ignore = "needs Python"]
fn openid_connect_discovery_leads_to_the_code_flow() {
    let scheme = json!({
        "type": "openIdConnect",
        "openIdConnectUrl": "~/.well-known/openid-configuration",
    });
    let setup = Setup::new(scheme, CONFIDENTIAL);
    let mut login = setup.login("");
    visit(&next_address(&mut login));
    end(login).exits(0);
    assert_eq!(setup.token(), "authorization_code analyst openid read");
}

#[test]
#[ignore = "needs Python"]
fn client_credentials_need_nobody_at_the_keyboard() {
    let metadata = json!({
        "type": "oauth2",
        "oauth2MetadataUrl": "~/.well-known/oauth-authorization-server",
    });
    for (scheme, options) in [
        (flow("clientCredentials"), ""),
        (metadata, "flow = 'client_credentials'"),
    ] {
        let setup = Setup::new(scheme, &format!("{CONFIDENTIAL}{options}"));
        assert_eq!(setup.token(), "client_credentials None read");
        setup.make_tokens("revoked");
        assert_eq!(setup.token(), "client_credentials None read");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_password_comes_from_the_settings_or_goes_to_another_origin_after_consent() {
    let options =
        format!("{PUBLIC}username = 'analyst'\npassword = {{ command = 'echo \"pass word&\"' }}");
    assert_eq!(
        Setup::new(flow("password"), &options).token(),
        "password analyst read"
    );

    let setup = Setup::new(
        json!({ "type": "oauth2", "flows": { "password": { "tokenUrl": "~~/token" } } }),
        PUBLIC,
    );
    assert_mentions(
        &end(setup.login("n\n")).exits(1).stderr,
        &["Send your secret there?", "othing was sent"],
    );
    assert_mentions(
        &end(setup.login("y\nanalyst\nwrong\n")).exits(1).stderr,
        &["invalid_"],
    );
    end(setup.login("y\nanalyst\npass word&\n")).exits(0);
    assert_eq!(setup.token(), "password analyst read");
}

#[test]
#[ignore = "needs Python"]
fn a_device_code_is_entered_elsewhere() {
    let setup = Setup::new(flow("deviceCode"), PUBLIC);
    let mut login = setup.login("");
    visit(&next_address(&mut login).replace(" and enter the code ", "?code="));
    end(login).exits(0);
    assert_eq!(setup.token(), "device_code analyst read");
}

#[test]
#[ignore = "needs Python"]
fn the_implicit_flow_takes_the_address_that_the_browser_ended_on() {
    let setup = Setup::new(flow("implicit"), PUBLIC);
    let paste = |choice: &str| {
        let mut login = setup.login("");
        let ended_on = visit(&(next_address(&mut login) + choice));
        writeln!(login.stdin.as_mut().unwrap(), "{ended_on}").unwrap();
        end(login)
    };
    assert_mentions(
        &paste("&deny").exits(1).stderr,
        &["holds no token", "access_denied"],
    );
    paste("").exits(0);
    assert_eq!(setup.token(), "implicit analyst read");
}
