//! Google's credentials and catalogue, with the real binary. One loopback server plays every
//! service of Google's.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{
    Gate, Home, Output, RESOURCE, Reply, Request, Server, assert_mentions, wait_until,
};

const USUAL_PLACE: &str = ".config/gcloud/application_default_credentials.json";

struct Cloud {
    server: Server,
    home: Home,
}

fn granted(token: &str) -> Reply {
    let kind = "urn:ietf:params:oauth:token-type:access_token";
    Reply::json(json!({
        "access_token": token,
        "token_type": "Bearer",
        "expires_in": 3600,
        "issued_token_type": kind,
    }))
}

fn page(request: &Request) -> Value {
    let listed = |name: &str| {
        json!([{
            "name": RESOURCE.replace("sales", name),
            "displayName": name.to_uppercase(),
        }])
    };
    match request.parameter("pageToken").as_deref() {
        None => json!({ "dataAgents": listed("sales"), "nextPageToken": "a+/=" }),
        Some("a+/=") => json!({ "nextPageToken": "last", "unreachable": ["europe-west9"] }),
        _ => json!({ "dataAgents": listed("finance") }),
    }
}

fn services(request: &Request) -> Reply {
    match request.path() {
        "/user" => granted("user-token"),
        "/revoked" => Reply::json(json!({ "error": "invalid_grant" })).status(400),
        "/workforce" if request.header("authorization") == Some("Basic aWQ6c2VjcmV0") => granted(
            &format!("for-{}", request.parameter("refresh_token").unwrap()),
        ),
        "/exchange" => granted(&format!(
            "exchanged-{}",
            request.parameter("subject_token").unwrap()
        )),
        path if path.starts_with("/computeMetadata") => granted("metadata-token"),
        path if path.ends_with(":generateAccessToken") => {
            let token = request
                .header("authorization")
                .unwrap()
                .replace("Bearer ", "robot-for-");
            Reply::json(json!({ "accessToken": token, "expireTime": "2100-01-01T00:00:00Z" }))
        }
        path if path.ends_with(":listAccessible") => Reply::json(page(request)),
        _ if request.question() == "expired" => Reply::error(401, "Expired"),
        _ => Reply::array([completed()]),
    }
}

impl Cloud {
    /// With a `gcloud` in which nobody has signed in, and no credentials.
    fn new() -> Self {
        let home = Home::new();
        home.script("gcloud", "echo 'no active account' >&2; exit 1");
        Self {
            server: Server::answering(services),
            home,
        }
    }

    fn user(&self, path: &str) -> Value {
        json!({
            "type": "authorized_user",
            "client_id": "id",
            "client_secret": "secret",
            "refresh_token": "refresh",
            "token_uri": self.server.origin() + path,
        })
    }

    fn workforce_user(&self, path: &str) -> Value {
        json!({
            "type": "external_account_authorized_user",
            "client_id": "id",
            "client_secret": "secret",
            "refresh_token": "badge",
            "token_url": self.server.origin() + path,
            "quota_project_id": "billed",
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.home.command(arguments);
        let origin = self.server.origin();
        command
            .args(["--endpoint", &origin])
            .env("GCE_METADATA_HOST", origin.trim_start_matches("http://"));
        command
    }

    fn ask(&self, question: &str) -> Command {
        self.command(&["ask", "--agent", RESOURCE, question])
    }

    /// The token and the quota project with which `command` asks.
    #[track_caller]
    fn signature(&self, command: &mut Command) -> Value {
        Output::of(command).exits(0);
        let request = self.server.questions().pop().unwrap();
        json!([
            request.header("authorization"),
            request.header("x-goog-user-project")
        ])
    }
}

#[test]
fn a_users_credentials_sign_in_with_their_quota_project() {
    let cloud = Cloud::new();
    cloud.home.write(
        USUAL_PLACE,
        with(cloud.user("/user"), json!({ "quota_project_id": "billed" })).to_string(),
    );
    assert_eq!(
        cloud.signature(&mut cloud.ask("q")),
        json!(["Bearer user-token", "billed"])
    );
    assert_eq!(
        cloud.signature(cloud.ask("q").env("GOOGLE_CLOUD_QUOTA_PROJECT", "other"))[1],
        "other"
    );
    cloud
        .home
        .write("config.toml", "google.quota_project = 'set'");
    assert_eq!(cloud.signature(&mut cloud.ask("q"))[1], "set");
}

#[test]
fn impersonated_and_external_accounts_sign_in() {
    let cloud = Cloud::new();
    let robot = cloud.server.origin()
        + "/v1/projects/-/serviceAccounts/robot@p.example:generateAccessToken";
    let impersonated = json!({
        "type": "impersonated_service_account", "service_account_impersonation_url": robot,
        "source_credentials": cloud.user("/user"),
    });
    let external = json!({
        "type": "external_account",
        "audience": "pool",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": cloud.server.origin() + "/exchange",
        "credential_source": { "file": cloud.home.write("subject", "badge") },
    });
    for (file, token) in [
        (impersonated, "Bearer robot-for-user-token"),
        (external, "Bearer exchanged-badge"),
    ] {
        let path = cloud.home.write("key.json", file.to_string());
        assert_eq!(
            cloud.signature(cloud.ask("q").env("GOOGLE_APPLICATION_CREDENTIALS", path))[0],
            token
        );
    }
}

#[test]
fn gcloud_stands_in_for_missing_or_revoked_credentials_but_not_for_named_ones() {
    let cloud = Cloud::new();
    cloud.home.script(
        "gcloud",
        r#"[ "$*" = "auth print-access-token" ] && echo gcloud-token"#,
    );
    assert_eq!(
        cloud.signature(&mut cloud.ask("q")),
        json!(["Bearer gcloud-token", null])
    );
    let path = cloud
        .home
        .write(USUAL_PLACE, cloud.user("/revoked").to_string());
    assert_eq!(
        cloud.signature(&mut cloud.ask("q"))[0],
        "Bearer gcloud-token"
    );
    let output = Output::of(cloud.ask("q").env("GOOGLE_APPLICATION_CREDENTIALS", path)).exits(3);
    assert_mentions(
        &output.stderr,
        &[
            "Cannot sign in to Google",
            "invalid_grant",
            "GOOGLE_APPLICATION_CREDENTIALS",
        ],
    );
}

#[test]
fn with_no_credentials_the_command_is_named_and_the_metadata_server_left_alone_unless_set() {
    let cloud = Cloud::new();
    assert_mentions(
        &Output::of(&mut cloud.ask("q")).exits(3).stderr,
        &["gcloud auth application-default login"],
    );
    assert!(cloud.server.requests().is_empty());
    cloud
        .home
        .write("config.toml", "google.metadata_server = true");
    assert_eq!(
        cloud.signature(&mut cloud.ask("q"))[0],
        "Bearer metadata-token"
    );
}

#[test]
fn a_401_fetches_one_new_token_and_then_asks_to_sign_in() {
    let cloud = Cloud::new();
    cloud
        .home
        .write(USUAL_PLACE, cloud.user("/user").to_string());
    assert_mentions(
        &Output::of(&mut cloud.ask("expired")).exits(3).stderr,
        &["401", "application-default login"],
    );
    let routes = Vec::from_iter(
        cloud
            .server
            .requests()
            .iter()
            .map(|sent| sent.path().rsplit('/').take(1).collect::<String>()),
    );
    assert_eq!(
        routes,
        ["user", "card", "message:stream", "user", "message:stream"]
    );
}

#[test]
fn another_address_gets_google_credentials_only_when_asked() {
    let cloud = Cloud::new();
    cloud
        .home
        .write(USUAL_PLACE, cloud.user("/user").to_string());
    let ask = || cloud.command(&["ask", "--agent", &cloud.server.address(), "q"]);
    assert_eq!(cloud.signature(&mut ask())[0], Value::Null);
    assert_eq!(
        cloud.signature(ask().args(["--auth", "google"]))[0],
        "Bearer user-token"
    );
}

#[test]
fn discovery_goes_through_every_page_of_the_credentials_project() {
    let cloud = Cloud::new();
    cloud
        .home
        .write(USUAL_PLACE, cloud.user("/user").to_string());
    let discover = || Output::of(&mut cloud.command(&["agents", "discover"]));
    assert_mentions(&discover().exits(2).stderr, &["--project"]);
    cloud.home.write(
        USUAL_PLACE,
        with(cloud.user("/user"), json!({ "quota_project_id": "mine" })).to_string(),
    );
    let output = discover().exits(0);
    assert_mentions(&output.stdout, &[RESOURCE, "SALES", "dataAgents/finance"]);
    assert_mentions(&output.stderr, &["europe-west9"]);
    assert_eq!(output.stdout.matches(RESOURCE).count(), 1);
    let requests = cloud.server.requests();
    let last = requests
        .iter()
        .rfind(|request| request.target.contains("/global/"))
        .unwrap();
    assert_eq!(
        last.target,
        "/v1beta/projects/mine/locations/global/dataAgents:listAccessible\
         ?pageSize=20&pageToken=last"
    );
    assert_eq!(
        requests
            .iter()
            .filter(|request| request.path() == "/user")
            .count(),
        1
    );
    assert_eq!(last.header("authorization"), Some("Bearer user-token"));
}

#[test]
fn login_runs_gcloud_only_when_the_credentials_do_not_work() {
    let cloud = Cloud::new();
    cloud.home.script(
        "gcloud",
        r#"[ "$2" = application-default ] && echo ran gcloud"#,
    );
    let login = || {
        Output::of(&mut cloud.command(&["agents", "login", RESOURCE]))
            .exits(0)
            .stdout
    };
    assert_eq!(login(), "ran gcloud\n");
    cloud
        .home
        .write(USUAL_PLACE, cloud.user("/user").to_string());
    assert_eq!(login(), "");
}

#[test]
fn a_workforce_user_signs_in() {
    let cloud = Cloud::new();
    cloud
        .home
        .write(USUAL_PLACE, cloud.workforce_user("/workforce").to_string());
    assert_eq!(
        cloud.signature(&mut cloud.ask("q")),
        json!(["Bearer for-badge", "billed"])
    );
}

#[test]
fn gcloud_never_stands_in_for_another_kind_of_account() {
    let cloud = Cloud::new();
    cloud.home.script("gcloud", "echo gcloud-token");
    let cases = [
        (cloud.workforce_user("/revoked"), "invalid_grant"),
        (json!({ "type": "novel" }), "novel"),
    ];
    for (file, cause) in cases {
        cloud.home.write(USUAL_PLACE, file.to_string());
        assert_mentions(&Output::of(&mut cloud.ask("q")).exits(3).stderr, &[cause]);
    }
    assert!(cloud.server.questions().is_empty());
}

#[test]
fn askgrid_token_goes_with_the_quota_project() {
    let cloud = Cloud::new();
    let ask = || cloud.signature(cloud.ask("q").env("ASKGRID_TOKEN", "given"));
    assert_eq!(ask(), json!(["Bearer given", null]));
    cloud
        .home
        .write("config.toml", "google.quota_project = 'set'");
    assert_eq!(ask(), json!(["Bearer given", "set"]));
}

fn discover(home: &Home, server: &Server) -> Command {
    let mut command = home.command(&[
        "agents",
        "discover",
        "--project",
        "p",
        "--endpoint",
        &server.origin(),
    ]);
    command.env("ASKGRID_TOKEN", "given");
    command
}

#[test]
fn discovery_asks_every_location_at_once_and_one_that_fails_hides_no_other() {
    let all_asked = Gate::default();
    let gate = all_asked.clone();
    let server = Server::new(move |request| {
        gate.wait();
        match request.path().split('/').nth(5).unwrap() {
            "global" => Reply::json(json!({})),
            "eu" => Reply::error(403, "Not in the EU"),
            "us-east4" => Reply::hang_up(),
            location => {
                Reply::json(json!({ "dataAgents": [{ "name": format!("in {location}.") }] }))
            }
        }
    });
    let home = Home::new();
    let child = discover(&home, &server)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    wait_until("every location is asked", || server.requests().len() == 7);
    all_asked.open();

    let output = Output::from(child.unwrap().wait_with_output().unwrap()).exits(0);
    assert_mentions(
        &output.stdout,
        &[
            "in us.",
            "in northamerica-northeast2.",
            "in asia-northeast1.",
        ],
    );
    assert_mentions(
        &output.stderr,
        &[
            "agents of eu, us-east4",
            "eu: The agent answered 403",
            "Not in the EU",
        ],
    );
}

#[test]
fn discovery_fails_when_every_location_does() {
    let server = Server::new(|_| Reply::error(403, "Not anywhere"));
    let output = Output::of(&mut discover(&Home::new(), &server)).exits(1);
    assert_eq!(output.stderr.matches("Not anywhere").count(), 1);
}

#[test]
fn a_page_of_agents_may_be_larger_than_a_card() {
    let agents = json!([{ "name": RESOURCE, "instructions": "x".repeat(5 << 20) }]);
    let server = Server::new(move |_| Reply::json(json!({ "dataAgents": agents })));
    let output = Output::of(discover(&Home::new(), &server).args(["--location", "us"])).exits(0);
    assert_mentions(&output.stdout, &[RESOURCE]);
    assert_eq!(server.requests().len(), 1);
}
