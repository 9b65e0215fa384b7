//! What to tell the user when a call goes wrong, and what they can do about it.

use super::address::Address;
use super::{Agent, CallError};
use crate::a2a::{self, Error, Refusal, rpc_code};
use crate::auth::CredentialSource;
use crate::auth::google::{self, LOGIN_COMMAND};
use crate::conversation::{Failure, Fault, Thread};
use crate::settings::BuiltInAgent;
use crate::{net, text};

const STILL_RUNNING: &str =
    "What arrived is kept. The query may still be running, so the question was not sent again.";
const CLOUD_SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// The codes with which servers refuse a reply to a task that has ended or that they do not know.
const STALE_TASK_CODES: [i64; 8] = [
    400,
    404,
    409,
    422,
    rpc_code::TASK_NOT_FOUND,
    rpc_code::UNSUPPORTED_OPERATION,
    rpc_code::INVALID_REQUEST,
    rpc_code::INVALID_PARAMS,
];

impl Agent {
    pub fn explain(&self, error: CallError) -> Failure {
        match error {
            CallError::Ours(mut failure) => {
                if failure.fault == Fault::SignIn && failure.advice.is_empty() {
                    failure.advice = self.sign_in_advice();
                }
                failure
            }
            CallError::Theirs(error) => Failure::new(fault_of(&error), &error, self.advice(&error)),
        }
    }

    /// Like [`Self::explain`], for a question that carried `thread` and may have been refused for
    /// that.
    pub fn explain_question(&self, error: CallError, thread: &Thread) -> Failure {
        let CallError::Theirs(Error::Refused(refusal)) = &error else {
            return self.explain(error);
        };
        if has_forgotten_context(refusal, &thread.context_id) {
            let advice = "The agent has forgotten this context. Its history is safe here; \
                          `ask --fresh` goes on in a new one on the server.";
            return Failure::new(Fault::ForgottenContext, refusal, advice);
        }
        if !thread.task_id.is_empty() && STALE_TASK_CODES.contains(&refusal.code) {
            let advice =
                "The task no longer waits for a reply. The next question starts a new one.";
            return Failure::new(Fault::ForgottenTask, refusal, advice);
        }
        self.explain(error)
    }

    /// What to do about a task that has failed for this `reason`, if that is a lack of access.
    pub(crate) fn advice_for_failed_task(&self, reason: &str) -> Option<String> {
        // Any other agent queries under an account of its own, which is not the user's to mend.
        if !self.has_google_routes() || !is_denial(reason) {
            return None;
        }
        self.role_for_denial(reason).map(ask_for_role)
    }

    /// What to do about an error inside a stream, if it is one that the user can mend.
    pub(crate) fn advice_for_late_refusal(&self, refusal: &Refusal) -> Option<String> {
        match refusal.code {
            403 | 429 => Some(self.refusal_advice(refusal)),
            _ => cloud_setup_advice(refusal)
                .or_else(|| self.advice_for_failed_task(&refusal.message)),
        }
    }

    fn advice(&self, error: &Error) -> String {
        match error {
            Error::Unreachable { origin, cause } => self.unreachable_advice(origin, cause),
            Error::Redirected(_) => {
                "Nothing was sent there. If you trust it, name it with --endpoint URL.".into()
            }
            Error::Foreign(_) => {
                "A proxy or a sign-in page may be in the way. Check the address.".into()
            }
            Error::Cut(_) => STILL_RUNNING.into(),
            Error::Silent(_) => {
                format!("{STILL_RUNNING} `idle_timeout` in config.toml sets the wait.")
            }
            Error::TooBig(_) => "What came before it is kept. Ask for less at a time.".into(),
            Error::Refused(refusal) if refusal.code == 401 => self.sign_in_advice(),
            Error::Refused(refusal) => self.refusal_advice(refusal),
        }
    }

    fn unreachable_advice(&self, origin: &str, cause: &str) -> String {
        // A server that wants a client certificate often just hangs up. Google's wants none.
        let may_want_certificate =
            origin.starts_with("https") && is_hang_up(cause) && !self.signer.uses_google();
        if may_want_certificate || cause.to_lowercase().contains("certificate") {
            return "A private authority goes in the saved agent's `ca`, and a client certificate \
                    in `client_cert`."
                .into();
        }
        if self.profile.proxy.is_some() {
            return "Check the address and the saved agent's `proxy`.".into();
        }
        let is_from_card = match &self.address {
            Address::Url(named) => net::origin(named) != origin,
            Address::CardFile(_) => true,
            Address::Demo => false,
        };
        if is_from_card && self.profile.endpoint.is_none() {
            return format!(
                "The card of {} gives that address. If it is wrong, name the right one with \
                 --endpoint URL.",
                self.profile.address
            );
        }
        "Check the address and your network.".into()
    }

    pub(super) fn sign_in_advice(&self) -> String {
        if self.signer.source(None) == Some(CredentialSource::EnvironmentToken) {
            return "The agent refused ASKGRID_TOKEN. Set a fresh one, or unset it.".into();
        }
        if self.signer.uses_google() {
            return google::sign_in_advice();
        }
        if let Err(damage) = self.signer.check_token_file() {
            return damage.to_string();
        }

        let profile = &self.profile;
        let name = self.choice.name.as_ref().unwrap_or(&profile.address);
        let login = format!("`askgrid agents login {name}`");
        let secrets = [
            ("token", &profile.token),
            ("api_key", &profile.api_key),
            ("password", &profile.password),
        ];
        if let Some((key, _)) = secrets.iter().find(|(_, secret)| secret.is_some()) {
            format!(
                "Check the secret that the saved agent's `{key}` gives. For any other scheme, run \
                 {login}."
            )
        } else if self.has_google_routes() {
            format!("Sign in with {login}, or set ASKGRID_TOKEN, or add --auth google.")
        } else {
            format!("Sign in with {login}, or set ASKGRID_TOKEN.")
        }
    }

    fn refusal_advice(&self, refusal: &Refusal) -> String {
        if let Some(advice) = cloud_setup_advice(refusal) {
            return advice;
        }
        if refusal.code == 403 {
            if let Some(role) = self.role_for_denial(&refusal.message) {
                return ask_for_role(role);
            }
            if self.has_google_routes() {
                return ask_for_role(self.role_to_ask_agent());
            }
        }
        let advice = match refusal.code {
            403 => "You are signed in, but not allowed. Ask the agent's owner for access.",
            404 if self.has_google_routes() => {
                "Check the project, location and name; `askgrid agents discover` lists the agents."
            }
            404 => "Check the agent's address.",
            429 => {
                "The agent's quota is used up for now. Wait a minute, then send the question again."
            }
            500.. => "The fault is on the agent's side. Try again later.",
            _ => "The question is kept. `askgrid doctor` checks the agent's set-up.",
        };
        advice.into()
    }

    /// The Google Cloud role that grants the permission which `denial` names.
    fn role_for_denial(&self, denial: &str) -> Option<&'static str> {
        if denial.contains("cloudaicompanion") {
            Some("roles/cloudaicompanion.user")
        } else if denial.contains("bigquery.jobs") {
            Some("roles/bigquery.jobUser")
        } else if [
            "bigquery.",
            "Access Denied: Table",
            "Access Denied: Dataset",
        ]
        .iter()
        .any(|sign| denial.contains(sign))
        {
            Some("roles/bigquery.dataViewer on the data")
        } else if denial.contains("geminidataanalytics") {
            Some(self.role_to_ask_agent())
        } else {
            None
        }
    }

    fn role_to_ask_agent(&self) -> &'static str {
        match BuiltInAgent::at(&self.profile.address) {
            Some(_) => "roles/geminidataanalytics.dataAgentStatelessUser",
            None => "roles/geminidataanalytics.dataAgentUser",
        }
    }

    fn has_google_routes(&self) -> bool {
        matches!(&self.address, Address::Url(url) if a2a::is_google(url))
    }
}

fn ask_for_role(role: &str) -> String {
    format!("Ask an administrator for the role {role}.")
}

/// Whether Google's words are about access, and not about a query that only names a service.
fn is_denial(reason: &str) -> bool {
    let reason = reason.to_lowercase();
    reason.contains("denied") || reason.contains("permission")
}

fn fault_of(error: &Error) -> Fault {
    match error {
        Error::Cut(_) | Error::Silent(_) => Fault::Cut,
        Error::Refused(refusal) if refusal.code == 401 => Fault::SignIn,
        _ => Fault::Other,
    }
}

/// [`Error::Unreachable`] has its cause only as text, most often the operating system's.
fn is_hang_up(cause: &str) -> bool {
    cause == net::CLOSED_BY_PEER
        || ["closed", "reset", "pipe"]
            .iter()
            .any(|word| cause.contains(word))
}

/// A2A has no code for an unknown context, so only the agent's own words can tell.
fn has_forgotten_context(refusal: &Refusal, context_id: &str) -> bool {
    if context_id.is_empty() || matches!(refusal.code, 401 | 403) {
        return false;
    }
    let mentions = |phrase| text::mentions(&refusal.message, phrase);
    let names_context = [
        context_id,
        "context",
        "contextId",
        "context_id",
        "conversation",
    ]
    .into_iter()
    .any(mentions);
    let says_gone = ["not found", "unknown", "expired", "does not exist"]
        .into_iter()
        .any(mentions);
    names_context && (says_gone || refusal.code == 404)
}

/// Advice for the refusals of Google Cloud that are about a project's set-up and not about a role.
fn cloud_setup_advice(refusal: &Refusal) -> Option<String> {
    let metadata = |key: &str| {
        let value = refusal.metadata[key].as_str()?;
        Some(value.trim_start_matches("projects/"))
    };
    let reason = refusal.reason.as_str();
    let lacks_quota_project = refusal.code == 403
        && (reason == "USER_PROJECT_DENIED" || refusal.message.contains("quota project"));
    let advice = match reason {
        "ACCESS_TOKEN_SCOPE_INSUFFICIENT" => format!(
            "The token lacks the cloud-platform scope. \
             Run `{LOGIN_COMMAND} --scopes {CLOUD_SCOPE}`."
        ),
        _ if lacks_quota_project => "Run `gcloud auth application-default set-quota-project \
            PROJECT` for a project where you have roles/serviceusage.serviceUsageConsumer."
            .into(),
        "SERVICE_DISABLED" => {
            let service = metadata("service").unwrap_or("geminidataanalytics.googleapis.com");
            let project = metadata("consumer").unwrap_or("PROJECT");
            format!("Enable the API: `gcloud services enable {service} --project {project}`.")
        }
        "SECURITY_POLICY_VIOLATED" => {
            let service = metadata("service").unwrap_or("the service");
            format!("An organisation policy blocks it. Ask an administrator to allow {service}.")
        }
        _ => return None,
    };
    Some(advice)
}
