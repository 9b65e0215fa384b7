//! Making one call to an agent, and handing back the texts of the events that answer it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::dialect::HttpCall;
use super::framing::Framing;
use super::redaction::redact;
use super::{Binding, Call, Dialect, Error, Event, Interface, Refusal, Transport, grpc, http};
use crate::limits;
use crate::net::{self, RequestCredentials};

/// The text of each event, exactly as the agent sent it unless it held one of our secrets.
pub type Events = BoxStream<'static, Result<String, Error>>;

pub struct Client {
    http: reqwest::Client,
    binding: Binding,
    /// The interface's dialect, until the agent shows that its card misleads.
    dialect: Mutex<Dialect>,
    idle_timeout: Duration,
}

impl Client {
    /// `idle_timeout` is the longest silence to wait through. Nothing limits the total time of a
    /// call.
    pub fn new(http: reqwest::Client, interface: Interface, idle_timeout: Duration) -> Self {
        let transport = interface.dialect.into();
        Self::with_binding(
            http,
            Binding {
                interface,
                transport,
            },
            idle_timeout,
        )
    }

    /// For gRPC, `http` must speak only HTTP/2.
    pub(crate) fn with_binding(
        http: reqwest::Client,
        binding: Binding,
        idle_timeout: Duration,
    ) -> Self {
        Self {
            http,
            dialect: Mutex::new(binding.interface.dialect),
            binding,
            idle_timeout,
        }
    }

    pub fn interface(&self) -> &Interface {
        &self.binding.interface
    }

    /// The interface as it is now called, which may be in another dialect than its card says.
    pub(crate) fn binding(&self) -> Binding {
        let mut binding = self.binding.clone();
        binding.interface.dialect = self.dialect();
        binding
    }

    pub(crate) fn uses_grpc(&self) -> bool {
        self.binding.transport == Transport::Grpc
    }

    pub(crate) fn idle_timeout(&self) -> Duration {
        self.idle_timeout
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
        if self.uses_grpc() {
            return Ok((dialect, self.send_grpc(call, credentials).await?));
        }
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
        let interface = self.interface();
        dialect.write(call, &interface.url, &interface.tenant)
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
        // The proto subscribes with GET and the specification's prose with POST. Servers have
        // either.
        let is_subscribing_by_get =
            matches!(call, Call::Subscribe(_)) && respelt.method == Method::GET;
        if is_subscribing_by_get && error.has_status(&[404, 405, 501]) {
            respelt.method = Method::POST;
            respelt.body = Some(json!({}));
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
        let mut request = self.http.request(method, url).header(ACCEPT, accepted);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = self.start(request, dialect, call, credentials).await?;
        let framing = Framing::of_content_type(net::header(response.headers(), CONTENT_TYPE));
        let events = framing.events(http::chunks(response, self.idle_timeout));
        check_first_event(dialect, redacted(events, credentials)).await
    }

    async fn send_grpc(
        &self,
        call: Call<'_>,
        credentials: &RequestCredentials,
    ) -> Result<Events, Error> {
        let Interface {
            url,
            dialect,
            tenant,
            ..
        } = self.interface();
        let Some(method) = grpc::Method::of(call) else {
            return Err(Refusal {
                code: 501,
                ..Refusal::default()
            }
            .into());
        };
        let request = method.request(&self.http, url, tenant);
        let response = self.start(request, *dialect, call, credentials).await?;
        let events = method.events(response, self.idle_timeout)?;
        match check_first_event(*dialect, redacted(events, credentials)).await {
            // gRPC sends every status inside a 200. Only this one is sure to come before any work.
            Err(Error::Refused(refusal)) if refusal.code == 401 => Err(Refusal {
                is_status: true,
                ..*refusal
            }
            .into()),
            events => events,
        }
    }

    /// Sends a request, and waits for the head of its response.
    async fn start(
        &self,
        request: RequestBuilder,
        dialect: Dialect,
        call: Call<'_>,
        credentials: &RequestCredentials,
    ) -> Result<Response, Error> {
        let request = with_protocol_headers(request, dialect, call);
        let response = http::send(request, &self.interface().url, credentials);
        http::unless_silent(self.idle_timeout, response).await?
    }
}

fn redacted(events: Events, credentials: &RequestCredentials) -> Events {
    let credentials = credentials.clone();
    events
        .map_ok(move |event| redact(event, &credentials))
        .boxed()
}

fn with_protocol_headers(
    mut request: RequestBuilder,
    dialect: Dialect,
    call: Call<'_>,
) -> RequestBuilder {
    if let Some(version) = dialect.version() {
        request = request.header(http::VERSION_HEADER, version);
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
