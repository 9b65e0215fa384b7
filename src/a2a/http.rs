//! Sending one HTTP request to an agent, and telling what its failure means.

use std::time::Duration;

use bytes::Bytes;
use chrono::{DateTime, Utc};
use futures_util::{Stream, stream};
use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use url::Url;

use super::error::describe_body;
use super::framing::check_shape;
use super::{Error, Refusal, is_google};
use crate::limits::{self, Limit};
use crate::net::{self, BodyError, RequestCredentials};

pub(super) const VERSION_HEADER: &str = "A2A-Version";

/// Fetches a small JSON document, such as a card, as its text.
pub async fn get_json(
    http: &reqwest::Client,
    url: &Url,
    credentials: &RequestCredentials,
) -> Result<String, Error> {
    get_json_within(http.get(url.clone()), url, credentials, limits::CARD).await
}

/// Fetches a card. Some servers offer their 1.0 interfaces only to a client that asks for them.
pub(crate) async fn get_card(
    http: &reqwest::Client,
    url: &Url,
    credentials: &RequestCredentials,
) -> Result<String, Error> {
    if is_google(url) {
        return get_json(http, url, credentials).await;
    }
    let request = http.get(url.clone()).header(VERSION_HEADER, "1.0");
    match get_json_within(request, url, credentials, limits::CARD).await {
        Err(Error::Refused(refusal)) if refusal.is_wrong_version() => {
            get_json(http, url, credentials).await
        }
        card => card,
    }
}

/// Sends `request` for the JSON document at `url`, which may be as large as `limit`.
pub(crate) async fn get_json_within(
    request: RequestBuilder,
    url: &Url,
    credentials: &RequestCredentials,
    limit: Limit,
) -> Result<String, Error> {
    let request = request
        .header(ACCEPT, "application/json")
        .timeout(net::REQUEST_TIMEOUT);
    // No work begins on the way to a document, so a cut is only a failure to reach it.
    let response = match send(request, url, credentials).await {
        Err(Error::Cut(cause)) => return Err(unreachable(url, cause)),
        response => response?,
    };
    let text = match net::body(response, limit).await {
        Ok(text) => text,
        Err(BodyError::Cut(cause)) => return Err(unreachable(url, cause)),
        Err(BodyError::TooBig(limit)) => return Err(limit.into()),
    };
    check_shape(&text)?;
    if !text.trim_start().starts_with('{') {
        return Err(Error::Foreign(describe_body(&text)));
    }
    Ok(credentials.scrub(text))
}

/// Signs and sends a request to the origin of `url`, and returns the response if its status is a
/// success.
pub(super) async fn send(
    request: RequestBuilder,
    url: &Url,
    credentials: &RequestCredentials,
) -> Result<Response, Error> {
    let response = match credentials.sign(request).send().await {
        Ok(response) => response,
        Err(error) if error.is_connect() || error.is_builder() => {
            return Err(unreachable(url, net::cause(error)));
        }
        Err(error) => return Err(Error::Cut(net::cause(error))),
    };
    let status = response.status();
    tracing::debug!(origin = net::origin(url), path = response.url().path(), %status, "response");
    if status.is_success() {
        return Ok(response);
    }
    if let Some(mut target) = net::redirection(&response) {
        // The query may repeat an API key.
        target.set_query(None);
        return Err(Error::Redirected(target.into()));
    }

    let retry_after = retry_after(net::header(response.headers(), RETRY_AFTER));
    let body = net::body(response, limits::CARD).await.unwrap_or_default();
    let mut refusal = Refusal::from_body(status, &credentials.scrub(body));
    refusal.retry_after = retry_after.or(refusal.retry_after);
    Err(refusal.into())
}

/// A response's body as it arrives, within the limit for a turn.
pub(super) fn chunks(
    response: Response,
    idle_timeout: Duration,
) -> impl Stream<Item = Result<Bytes, Error>> {
    stream::try_unfold((response, 0), move |(mut response, received)| async move {
        let chunk = unless_silent(idle_timeout, response.chunk()).await?;
        let Some(chunk) = chunk.map_err(|error| Error::Cut(net::cause(error)))? else {
            return Ok(None);
        };
        let received = received + chunk.len();
        limits::TURN.check(received)?;
        Ok(Some((chunk, (response, received))))
    })
}

pub(super) async fn unless_silent<T>(
    idle_timeout: Duration,
    next: impl Future<Output = T>,
) -> Result<T, Error> {
    tokio::time::timeout(idle_timeout, next)
        .await
        .map_err(|_| Error::Silent(idle_timeout))
}

fn unreachable(url: &Url, cause: String) -> Error {
    Error::Unreachable {
        origin: net::origin(url),
        cause,
    }
}

/// The header holds a number of seconds or a date.
pub(crate) fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTime::parse_from_rfc2822(value).ok()?;
    (date.to_utc() - Utc::now()).to_std().ok()
}
