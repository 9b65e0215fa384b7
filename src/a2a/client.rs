//! Making one call to an agent, and handing back the texts of the events that answer it.

use std::sync::Mutex;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use itertools::Itertools;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::error::describe;
use super::framing::{Framing, check_shape};
use super::{Call, Dialect, Error, Event, Interface, Refusal};
use crate::limits;
use crate::net::{self, Proof};

/// The text of each event, exactly as the agent sent it.
pub type Events = BoxStream<'static, Result<String, Error>>;

pub struct Client {
    http: reqwest::Client,
    interface: Interface,
    /// The interface's dialect, until the agent shows that its card misleads.
    dialect: Mutex<Dialect>,
    idle: Duration,
}

impl Client {
    /// `idle` is the longest silence to wait through. Nothing limits the total time of a call.
    pub fn new(http: reqwest::Client, interface: Interface, idle: Duration) -> Self {
        Self {
            http,
            dialect: Mutex::new(interface.dialect),
            interface,
            idle,
        }
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
            .lock()
            .map_or(self.interface.dialect, |dialect| *dialect)
    }

    /// Calls the agent. A second spelling is tried only after a refusal which proves that no work began.
    pub async fn call(&self, call: Call<'_>, proof: &Proof) -> Result<(Dialect, Events), Error> {
        let dialect = self.dialect();
        let write =
            |dialect: Dialect| dialect.write(call, &self.interface.url, &self.interface.tenant);
        let error = match self.attempt(dialect, call, write(dialect), proof).await {
            Ok(events) => return Ok((dialect, events)),
            Err(error) => error,
        };
        let Some(refusal) = error.refusal() else {
            return Err(error);
        };
        if let Some(other) = dialect
            .other_version()
            .filter(|_| refusal.is_wrong_version())
        {
            let events = self.attempt(other, call, write(other), proof).await?;
            if let Ok(mut dialect) = self.dialect.lock() {
                *dialect = other;
            }
            return Ok((other, events));
        }
        if error.has_status(&[400]) && refusal.message.contains("Unknown name \"content\"") {
            let (url, body) = write(dialect);
            return Ok((
                dialect,
                self.attempt(dialect, call, (url, body.map(content_as_parts)), proof)
                    .await?,
            ));
        }
        Err(error)
    }

    pub async fn extended_card(&self, proof: &Proof) -> Result<String, Error> {
        let (_, mut events) = self.call(Call::ExtendedCard, proof).await?;
        let text = events.try_next().await?.unwrap_or_default();
        limits::CARD.check(text.len())?;
        let wrapped = serde_json::from_str::<Value>(&text)
            .ok()
            .and_then(|json| json.get("result").cloned());
        Ok(wrapped.map_or(text, |card| card.to_string()))
    }

    async fn attempt(
        &self,
        dialect: Dialect,
        call: Call<'_>,
        (url, body): (Url, Option<Value>),
        proof: &Proof,
    ) -> Result<Events, Error> {
        let mut request = match body {
            Some(body) => self.http.post(url.clone()).json(&body),
            None => self.http.get(url.clone()),
        };
        let streams = matches!(call, Call::Stream(_) | Call::Subscribe(_));
        request = request.header(
            ACCEPT,
            if streams {
                "text/event-stream, application/json"
            } else {
                "application/json"
            },
        );
        if dialect.has_task_routes() {
            request = request.header("A2A-Version", if dialect.is_v1() { "1.0" } else { "0.3" });
        }
        if let Call::Send(question) | Call::Stream(question) = call
            && !question.message.extensions.is_empty()
        {
            let uris = question.message.extensions.iter().join(", ");
            request = request
                .header("X-A2A-Extensions", &uris)
                .header("A2A-Extensions", uris);
        }
        let idle = self.idle;
        let response = timeout(idle, respond(request, &url, proof))
            .await
            .map_err(|_| Error::Silent(idle))??;
        let is_sse = header(&response, CONTENT_TYPE)
            .to_ascii_lowercase()
            .starts_with("text/event-stream");
        let body = stream::try_unfold((response, 0), move |(mut response, received)| async move {
            let chunk = timeout(idle, response.chunk())
                .await
                .map_err(|_| Error::Silent(idle))?;
            let Some(chunk) = chunk.map_err(|error| Error::Cut(net::cause(error)))? else {
                return Ok(None);
            };
            let received = received + chunk.len();
            limits::TURN.check(received)?;
            Ok(Some((chunk, (response, received))))
        });
        let proof = proof.clone();
        let framing = if is_sse {
            Framing::ServerSentEvents
        } else {
            Framing::Json
        };
        let mut events = framing.events(body).map_ok(move |text| proof.scrub(text));

        // JSON-RPC refuses inside a 200, so an error in first place counts as the call's own.
        let first = events
            .try_next()
            .await?
            .ok_or_else(|| Error::Cut("the agent sent nothing".into()))?;
        if first.contains("\"error\"")
            && let Ok(Event::Error(refusal)) = dialect.read(&first)
        {
            return Err(Error::Refused(refusal.into()));
        }
        Ok(stream::iter([Ok(first)]).chain(events).boxed())
    }
}

/// One of Google's guides spells a message's `content` as `parts`.
fn content_as_parts(mut body: Value) -> Value {
    if let Some(message) = body["message"].as_object_mut()
        && let Some(content) = message.shift_remove("content")
    {
        message.insert("parts".into(), content);
    }
    body
}

/// Fetches a small JSON document, such as a card, as its text.
pub async fn get_json(http: &reqwest::Client, url: &Url, proof: &Proof) -> Result<String, Error> {
    let request = http
        .get(url.clone())
        .header(ACCEPT, "application/json")
        .timeout(net::PATIENCE);
    // No work begins on the way to a document, so a cut is only a failure to reach it.
    let unreachable = |cause| Error::Unreachable {
        origin: net::origin(url),
        cause,
    };
    let response = respond(request, url, proof)
        .await
        .map_err(|error| match error {
            Error::Cut(cause) => unreachable(cause),
            other => other,
        })?;
    let text = net::body(response, limits::CARD)
        .await
        .map_err(|error| unreachable(net::cause(error)))??;
    check_shape(&text)?;
    if text.trim_start().starts_with('{') {
        Ok(proof.scrub(text))
    } else {
        Err(Error::Foreign(describe(&text)))
    }
}

async fn respond(request: RequestBuilder, url: &Url, proof: &Proof) -> Result<Response, Error> {
    let response = proof.sign(request).send().await.map_err(|error| {
        match error.is_connect() || error.is_builder() {
            true => Error::Unreachable {
                origin: net::origin(url),
                cause: net::cause(error),
            },
            false => Error::Cut(net::cause(error)),
        }
    })?;
    let status = response.status();
    tracing::debug!(origin = net::origin(url), path = url.path(), %status, "response");
    if status.is_success() {
        return Ok(response);
    }
    if let Some(mut target) = net::redirection(&response) {
        target.set_query(None);
        return Err(Error::Redirected(target.into()));
    }
    let retry_after = retry_after(header(&response, RETRY_AFTER));
    let body = net::body(response, limits::CARD)
        .await
        .ok()
        .and_then(Result::ok)
        .unwrap_or_default();
    Err(Error::Refused(
        Refusal {
            retry_after,
            ..Refusal::from_body(status.as_u16(), &proof.scrub(body))
        }
        .into(),
    ))
}

fn header(response: &Response, name: HeaderName) -> &str {
    response
        .headers()
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || {
        (DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now())
            .to_std()
            .ok()
    };
    value
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}
