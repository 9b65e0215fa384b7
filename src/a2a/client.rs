//! Making one call to an agent, and handing back the texts of the events that answer it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::RequestBuilder;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use serde_json::Value;

use super::dialect::HttpCall;
use super::framing::Framing;
use super::redaction::redact;
use super::{Call, Dialect, Error, Event, Interface, http};
use crate::limits;
use crate::net::{self, RequestCredentials};

/// The text of each event, exactly as the agent sent it unless it held one of our secrets.
pub type Events = BoxStream<'static, Result<String, Error>>;

pub struct Client {
    http: reqwest::Client,
    interface: Interface,
    /// The interface's dialect, until the agent shows that its card misleads.
    dialect: Mutex<Dialect>,
    idle_timeout: Duration,
}

impl Client {
    /// `idle_timeout` is the longest silence to wait through. Nothing limits the total time of a
    /// call.
    pub fn new(http: reqwest::Client, interface: Interface, idle_timeout: Duration) -> Self {
        Self {
            http,
            dialect: Mutex::new(interface.dialect),
            interface,
            idle_timeout,
        }
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    pub fn dialect(&self) -> Dialect {
        *self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls the agent. A second spelling of the call is tried only after a refusal which proves
    /// that no work began.
    pub async fn call(
        &self,
        call: Call<'_>,
        credentials: &RequestCredentials,
    ) -> Result<(Dialect, Events), Error> {
        let dialect = self.dialect();
        let error = match self
            .send(dialect, call, self.write(dialect, call), credentials)
            .await
        {
            Ok(events) => return Ok((dialect, events)),
            Err(error) => error,
        };
        let Some((dialect, respelt)) = self.respell(dialect, call, &error) else {
            return Err(error);
        };
        let events = self.send(dialect, call, respelt, credentials).await?;
        *self.dialect.lock().unwrap_or_else(PoisonError::into_inner) = dialect;
        Ok((dialect, events))
    }

    pub async fn extended_card(&self, credentials: &RequestCredentials) -> Result<String, Error> {
        let (_, mut events) = self.call(Call::ExtendedCard, credentials).await?;
        let text = events.try_next().await?.unwrap_or_default();
        limits::CARD.check(text.len())?;
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        match json.get("result") {
            Some(card) => Ok(card.to_string()),
            None => Ok(text),
        }
    }

    fn write(&self, dialect: Dialect, call: Call<'_>) -> HttpCall {
        dialect.write(call, &self.interface.url, &self.interface.tenant)
    }

    /// Another way to make a call that `error` refused for its spelling.
    fn respell(
        &self,
        dialect: Dialect,
        call: Call<'_>,
        error: &Error,
    ) -> Option<(Dialect, HttpCall)> {
        let refusal = error.refusal()?;
        if refusal.is_wrong_version()
            && let Some(other) = dialect.other_version()
        {
            return Some((other, self.write(other, call)));
        }
        let mut respelt = self.write(dialect, call);
        if error.has_status(&[400]) && refusal.message.contains("Unknown name \"content\"") {
            respelt.body = respelt.body.map(content_as_parts);
            return Some((dialect, respelt));
        }
        None
    }

    async fn send(
        &self,
        dialect: Dialect,
        call: Call<'_>,
        HttpCall { method, url, body }: HttpCall,
        credentials: &RequestCredentials,
    ) -> Result<Events, Error> {
        let accepted = if call.is_streaming() {
            "text/event-stream, application/json"
        } else {
            "application/json"
        };
        let mut request = self
            .http
            .request(method, url.clone())
            .header(ACCEPT, accepted);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let request = with_protocol_headers(request, dialect, call);
        let response =
            http::unless_silent(self.idle_timeout, http::send(request, &url, credentials))
                .await??;

        let framing = Framing::of_content_type(net::header(response.headers(), CONTENT_TYPE));
        let events = framing.events(http::chunks(response, self.idle_timeout));
        let credentials = credentials.clone();
        let events = events.map_ok(move |text| redact(text, &credentials));
        check_first_event(dialect, events.boxed()).await
    }
}

fn with_protocol_headers(
    mut request: RequestBuilder,
    dialect: Dialect,
    call: Call<'_>,
) -> RequestBuilder {
    if let Some(version) = dialect.version() {
        request = request.header("A2A-Version", version);
    }
    if let Some(question) = call.request()
        && !question.message.extensions.is_empty()
    {
        let uris = question.message.extensions.join(", ");
        request = request
            .header("X-A2A-Extensions", &uris)
            .header("A2A-Extensions", uris);
    }
    request
}

/// JSON-RPC refuses a call inside a 200, so an error as the first event is the call's own.
async fn check_first_event(dialect: Dialect, mut events: Events) -> Result<Events, Error> {
    let Some(first) = events.try_next().await? else {
        return Err(Error::Cut("the agent sent nothing".into()));
    };
    // The search spares a large answer from being parsed twice.
    if first.contains("\"error\"")
        && let Ok(Event::Error(refusal)) = dialect.read(&first)
    {
        return Err(refusal.into());
    }
    Ok(stream::iter([Ok(first)]).chain(events).boxed())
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
