//! Where BigQuery is for an agent, and one signed call to it that is retried while that is safe.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Error;
use crate::a2a;
use crate::auth::Signer;
use crate::conversation::{Failure, Fault};
use crate::limits::Limit;
use crate::net::{self, BodyError};

const GOOGLE_ROOT: &str = "https://bigquery.googleapis.com";
/// BigQuery ends a page at about 20 MB, unless one row is larger.
const RESPONSE_LIMIT: Limit = Limit::Bytes("one response of BigQuery", 128 << 20);
const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A longer `Retry-After` is not waited for.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// The address of BigQuery for the agent at `agent`. Only Google's own host or the user's settings
/// decide it, and never a context, which may have been imported.
pub fn root_for(
    agent: Option<&Url>,
    is_at_google: bool,
    setting: Option<&Url>,
) -> Result<Url, Failure> {
    match (agent, setting) {
        (Some(agent), Some(root)) if a2a::is_google(agent) || agent.origin() == root.origin() => {
            Ok(root.clone())
        }
        (Some(_), None) if is_at_google => {
            net::address(GOOGLE_ROOT).map_err(|error| Failure::new(Fault::Setup, error, ""))
        }
        _ => Err(Failure::new(
            Fault::Setup,
            "This context's agent is not at Google, so BigQuery is not called for it.",
            "For a stand-in or a private endpoint, set `bigquery_endpoint` under `[google]` in \
             config.toml.",
        )),
    }
}

pub struct Client<'a> {
    signer: &'a Signer,
    http: reqwest::Client,
    root: Url,
}

/// A call below `projects/`. Making it twice must do no more than making it once.
pub(super) struct Call<'a> {
    pub method: Method,
    pub path: &'a [&'a str],
    pub query: Vec<(&'static str, &'a str)>,
    pub body: Option<Value>,
}

impl<'a> Call<'a> {
    pub fn get(path: &'a [&'a str], query: Vec<(&'static str, &'a str)>) -> Self {
        Self {
            method: Method::GET,
            path,
            query,
            body: None,
        }
    }

    pub fn post(path: &'a [&'a str], body: Value) -> Self {
        Self {
            method: Method::POST,
            path,
            query: Vec::new(),
            body: Some(body),
        }
    }
}

impl<'a> Client<'a> {
    pub fn new(signer: &'a Signer, root: Url) -> Result<Self, Failure> {
        let http = signer.http_client(&root)?;
        Ok(Self { signer, http, root })
    }

    /// A table's `schema`, with the descriptions of its columns.
    pub async fn table_schema(&self, [project, dataset, table]: [&str; 3]) -> Result<Value, Error> {
        let path = [project, "datasets", dataset, "tables", table];
        let mut table: Value = self.json(&Call::get(&path, Vec::new())).await?;
        Ok(table.get_mut("schema").map(Value::take).unwrap_or_default())
    }

    pub(super) async fn json<T: DeserializeOwned>(&self, call: &Call<'_>) -> Result<T, Error> {
        Ok(serde_json::from_str(&self.text(call).await?)?)
    }

    pub(super) async fn text(&self, call: &Call<'_>) -> Result<String, Error> {
        for retries in 0..MAX_RETRIES {
            let backoff = FIRST_BACKOFF * (1 << retries);
            let wait = match self.send(call).await {
                Err(Error::Connection(_)) => backoff,
                Err(Error::Refused(refusal))
                    if refusal.is_temporary() && refusal.retry_after <= Some(MAX_WAIT) =>
                {
                    refusal.retry_after.unwrap_or(backoff)
                }
                // The token that it refused has been dropped, so one more try gets a fresh one.
                Err(error) if error.has_status(StatusCode::UNAUTHORIZED) && retries == 0 => {
                    Duration::ZERO
                }
                outcome => return outcome,
            };
            tokio::time::sleep(wait).await;
        }
        self.send(call).await
    }

    /// Names come from an agent or an archive, so each stays one segment whatever it holds.
    fn url(&self, path: &[&str]) -> Result<Url, Error> {
        if let Some(name) = path
            .iter()
            .find(|name| name.trim_matches(['.', '\t', '\n', '\r']).is_empty())
        {
            return Err(Error::Malformed(format!(
                "{name:?} is no name of BigQuery's"
            )));
        }
        let mut url = net::below(&self.root, "bigquery/v2/projects");
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(path);
        }
        Ok(url)
    }

    async fn send(&self, call: &Call<'_>) -> Result<String, Error> {
        let url = self.url(call.path)?;
        let credentials = self.signer.google_credentials(&url).await?;
        let mut request = self.http.request(call.method.clone(), url);
        if let Some(body) = &call.body {
            request = request.json(body);
        }
        let request = credentials.sign(request.query(&call.query).timeout(TIMEOUT));
        let response = request.send().await;
        let response = response.map_err(|error| Error::Connection(net::cause(error)))?;

        let status = response.status();
        tracing::debug!(path = response.url().path(), %status, "BigQuery's response");
        let retry_after = a2a::retry_after(net::header(response.headers(), RETRY_AFTER));
        let body = match net::body(response, RESPONSE_LIMIT).await {
            Ok(body) => body,
            Err(BodyError::Cut(cause)) => return Err(Error::Connection(cause)),
            Err(BodyError::TooBig(limit)) => {
                return Err(Error::Malformed(format!("it is {limit}")));
            }
        };
        if status.is_success() {
            return Ok(body);
        }
        if status == StatusCode::UNAUTHORIZED {
            self.signer.discard_tokens(&credentials).await;
        }
        Err(Error::refused(
            status,
            &credentials.scrub(body),
            retry_after,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_googles_host_or_the_setting_leads_to_bigquery() {
        let url = |text| Url::parse(text).unwrap();
        let agent = url("https://agent.test/v1beta/a2a/projects/p/locations/us/dataAgents/a");
        let setting = url("https://warehouse.test");
        assert_eq!(root_for(Some(&agent), true, None), Ok(url(GOOGLE_ROOT)));
        assert_eq!(
            root_for(Some(&agent), false, Some(&setting)),
            Ok(setting.clone())
        );
        assert!(root_for(Some(&agent), false, None).is_err());
        assert!(root_for(Some(&url("https://other.test")), false, Some(&setting)).is_err());
        assert!(root_for(None, false, Some(&setting)).is_err());
    }
}
