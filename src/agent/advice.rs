//! What to tell the user when a call goes wrong, and what they can do about it.

use super::address::Address;
use super::{Agent, Trouble};
use crate::a2a::{self, Error, Refusal};
use crate::auth::google::{self, LOGIN};
use crate::conversation::{Failure, Fault, Thread};
use crate::settings::Profile;
use crate::{net, text};

const STILL_RUNNING: &str =
    "What arrived is kept. The query may still be running, so the question was not sent again.";
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

impl Agent {
    pub fn explain(&self, trouble: Trouble) -> Failure {
        let error = match trouble {
            Trouble::Ours(failure)
                if failure.fault == Fault::SignIn && failure.advice.is_empty() =>
            {
                return Failure {
                    advice: self.sign_in_advice(),
                    ..failure
                };
            }
            Trouble::Ours(failure) => return failure,
            Trouble::Theirs(error) => error,
        };
        let (fault, advice) = match &error {
            Error::Unreachable { origin, cause } => {
                (Fault::Other, self.unreachable_advice(origin, cause))
            }
            Error::Redirected(_) => (
                Fault::Other,
                "Nothing was sent there. If you trust it, name it with --endpoint URL.".into(),
            ),
            Error::Foreign(_) => (
                Fault::Other,
                "A proxy or a sign-in page may be in the way. Check the address.".into(),
            ),
            Error::Cut(_) => (Fault::Cut, STILL_RUNNING.into()),
            Error::Silent(_) => (
                Fault::Cut,
                format!("{STILL_RUNNING} `idle_timeout` in config.toml sets the wait."),
            ),
            Error::TooBig(_) => (
                Fault::Other,
                "What came before it is kept. Ask for less at a time.".into(),
            ),
            Error::Refused(refusal) if refusal.code == 401 => {
                (Fault::SignIn, self.sign_in_advice())
            }
            Error::Refused(refusal) => (Fault::Other, self.refusal_advice(refusal)),
        };
        Failure::new(fault, error, advice)
    }

    /// Like [`Self::explain`], for a question that carried `thread` and may have been refused for that.
    pub fn explain_question(&self, trouble: Trouble, thread: &Thread) -> Failure {
        let Trouble::Theirs(error @ Error::Refused(refusal)) = &trouble else {
            return self.explain(trouble);
        };
        let says = |phrases: &[&str]| {
            phrases
                .iter()
                .any(|phrase| text::mentions(&refusal.message, phrase))
        };
        let is_gone =
            refusal.code == 404 || says(&["not found", "unknown", "expired", "does not exist"]);
        let names_context = !thread.context_id.is_empty()
            && says(&[
                &thread.context_id,
                "context",
                "contextId",
                "context_id",
                "conversation",
            ]);
        if names_context && is_gone && !error.has_code(&[401, 403]) {
            let advice = "The agent has forgotten this context. Its history is safe here; \
                          `ask --fresh` goes on in a new one on the server.";
            Failure::new(Fault::ForgottenContext, error, advice)
        } else if !thread.task_id.is_empty()
            && error.has_code(&[400, 404, 409, 422, -32001, -32004, -32600, -32602])
        {
            Failure::new(
                Fault::ForgottenTask,
                error,
                "The task no longer waits for a reply. The next question starts a new one.",
            )
        } else {
            self.explain(trouble)
        }
    }

    fn unreachable_advice(&self, origin: &str, cause: &str) -> String {
        let is_from_card = match &self.address {
            Address::Url(named) => net::origin(named) != origin,
            other => *other != Address::Demo,
        };
        // A server that wants a client certificate often just hangs up.
        let hung_up = origin.starts_with("https")
            && ["closed", "reset", "pipe"]
                .iter()
                .any(|word| cause.contains(word));
        if cause.to_lowercase().contains("certificate")
            || (hung_up && self.signer.google().is_none())
        {
            "A private authority goes in the saved agent's `ca`, and a client certificate in `client_cert`.".into()
        } else if self.profile.proxy.is_some() {
            "Check the address and the saved agent's `proxy`.".into()
        } else if is_from_card && self.profile.endpoint.is_none() {
            let named = &self.profile.address;
            format!(
                "The card of {named} gives that address. If it is wrong, name the right one with --endpoint URL."
            )
        } else {
            "Check the address and your network.".into()
        }
    }

    pub(super) fn sign_in_advice(&self) -> String {
        let Profile {
            token,
            api_key,
            password,
            address,
            ..
        } = &self.profile;
        let login = format!(
            "`askgrid agents login {}`",
            self.choice.name.as_ref().unwrap_or(address)
        );
        let secrets = [
            ("token", token),
            ("api_key", api_key),
            ("password", password),
        ];
        if self.signer.in_use(None).as_deref() == Some("ASKGRID_TOKEN") {
            "The agent refused ASKGRID_TOKEN. Set a fresh one, or unset it.".into()
        } else if self.signer.google().is_some() {
            google::advice()
        } else if let Some((key, _)) = secrets.iter().find(|(_, secret)| secret.is_some()) {
            format!(
                "Check the secret that the saved agent's `{key}` gives. For any other scheme, run {login}."
            )
        } else {
            let google = if self.is_google_shaped() {
                ", or add --auth google"
            } else {
                ""
            };
            format!("Sign in with {login}, or set ASKGRID_TOKEN{google}.")
        }
    }

    fn is_google_shaped(&self) -> bool {
        matches!(&self.address, Address::Url(url) if a2a::is_google(url))
    }

    fn refusal_advice(&self, refusal: &Refusal) -> String {
        let detail = |key: &str, otherwise: &'static str| {
            refusal.metadata[key]
                .as_str()
                .unwrap_or(otherwise)
                .trim_start_matches("projects/")
                .to_owned()
        };
        let says = |words: &str| refusal.message.contains(words);
        let role = |role: &str| format!("Ask an administrator for the role {role}.");
        match (refusal.code, refusal.reason.as_str()) {
            (_, "ACCESS_TOKEN_SCOPE_INSUFFICIENT") => {
                format!("The token lacks the cloud-platform scope. Run `{LOGIN} --scopes {SCOPE}`.")
            }
            (403, reason) if reason == "USER_PROJECT_DENIED" || says("quota project") => {
                "Run `gcloud auth application-default set-quota-project PROJECT` \
                 for a project where you have roles/serviceusage.serviceUsageConsumer."
                    .into()
            }
            (_, "SERVICE_DISABLED") => {
                let service = detail("service", "geminidataanalytics.googleapis.com");
                let project = detail("consumer", "PROJECT");
                format!("Enable the API: `gcloud services enable {service} --project {project}`.")
            }
            (_, "SECURITY_POLICY_VIOLATED") => {
                let service = detail("service", "the service");
                format!(
                    "An organisation policy blocks it. Ask an administrator to allow {service}."
                )
            }
            (403, _) if says("cloudaicompanion") => role("roles/cloudaicompanion.user"),
            (403, _) if says("bigquery.jobs") => role("roles/bigquery.jobUser"),
            (403, _) if says("bigquery.") => role("roles/bigquery.dataViewer on the data"),
            (403, _) if says("geminidataanalytics") || self.is_google_shaped() => {
                role("roles/geminidataanalytics.dataAgentUser")
            }
            (403, _) => {
                "You are signed in, but not allowed. Ask the agent's owner for access.".into()
            }
            (404, _) if self.is_google_shaped() => {
                "Check the project, location and name; `askgrid agents discover` lists the agents."
                    .into()
            }
            (404, _) => "Check the agent's address.".into(),
            (429, _) => {
                "The agent's quota is used up for now. Wait a minute, then send the question again."
                    .into()
            }
            (500.., _) => "The fault is on the agent's side. Try again later.".into(),
            _ => "The question is kept. `askgrid doctor` checks the agent's set-up.".into(),
        }
    }
}
