//! HTTP as every part of askgrid uses it: quick to give up connecting, and never leaving an origin
//! on its own.

mod credentials;
mod route;

use std::error::Error;
use std::io;
use std::time::Duration;

pub use credentials::{RequestCredentials, SECRET_PLACEHOLDER, is_secret_header, names_secret};
use reqwest::Response;
use reqwest::header::{AsHeaderName, HeaderMap, LOCATION};
pub use route::Route;
use url::{Host, Url};

use crate::limits::Limit;

/// For a request that is not a question, such as one for a card, a token or a list.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// The [`cause`] of a request that ran out of time.
pub const TIMED_OUT: &str = "no answer in time";
/// The [`cause`] of a connection that ended before its response did.
pub const CLOSED_BY_PEER: &str = "the other side closed it";

#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("{0:?} is not an http or https URL")]
    NotHttp(String),
    #[error("an address holds no password: set `username` and `password` on a saved agent")]
    HoldsPassword,
    #[error("an address holds no secret such as `{0}`: set `api_key` on a saved agent")]
    HoldsSecret(String),
}

/// Reads an HTTP URL that holds no secret, and so can be stored and exported.
pub fn address(text: &str) -> Result<Url, AddressError> {
    let url = http_url(text).ok_or_else(|| AddressError::NotHttp(text.into()))?;
    if has_user(&url) {
        return Err(AddressError::HoldsPassword);
    }
    if let Some((name, _)) = url.query_pairs().find(|(name, _)| names_secret(name)) {
        return Err(AddressError::HoldsSecret(name.into()));
    }
    Ok(url)
}

pub fn http_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_http)
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub fn has_user(url: &Url) -> bool {
    url.password().is_some() || !url.username().is_empty()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        None => false,
    }
}

/// Whether a secret may be sent to `url` without being readable on the way.
pub fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || is_loopback(url)
}

pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// `url` with `path` added to its own, keeping its query.
pub fn below(url: &Url, path: &str) -> Url {
    let parent = url.path().trim_end_matches('/');
    let mut joined = url.clone();
    joined.set_path(&format!("{parent}/{}", path.trim_start_matches('/')));
    joined
}

/// The value of a header, or the empty string if it is missing or not text.
pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

/// Where a redirect that was not followed points to.
pub fn redirection(response: &Response) -> Option<Url> {
    if !response.status().is_redirection() {
        return None;
    }
    let target = response.headers().get(LOCATION)?.to_str().ok()?;
    response.url().join(target).ok()
}

/// The innermost cause of a failed request. The outer ones repeat the URL, which may hold an API
/// key.
pub fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return TIMED_OUT.into();
    }
    let error = error.without_url();
    let mut root: &dyn Error = &error;
    while let Some(source) = root.source() {
        root = source;
    }
    match root.downcast_ref::<io::Error>() {
        Some(error) if error.kind() == io::ErrorKind::UnexpectedEof => CLOSED_BY_PEER.into(),
        _ => root.to_string(),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    /// Holds the [`cause`].
    #[error("{0}")]
    Cut(String),
    #[error(transparent)]
    TooBig(#[from] Limit),
}

/// A whole body as text, refused as soon as it has decompressed to more than `limit`.
pub async fn body(mut response: Response, limit: Limit) -> Result<String, BodyError> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| BodyError::Cut(cause(error)))?
    {
        bytes.extend_from_slice(&chunk);
        limit.check(bytes.len())?;
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}
