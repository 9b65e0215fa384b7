//! HTTP as every part of askgrid uses it: short to connect, and never leaving an origin on its own.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Certificate, Client, ClientBuilder, Identity, Proxy, RequestBuilder, Response};
use url::{Host, Url};

use crate::limits::Limit;

const CONNECT: Duration = Duration::from_secs(10);
/// For a request that is not a question: a card, a token, a list.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// What a private network adds to a connection.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub ca: Option<PathBuf>,
    /// PEM files that together hold a client certificate and its key.
    pub identity: Vec<PathBuf>,
    pub proxy: Option<String>,
}

impl Route {
    /// A client for the origin of `url`, which follows redirects only within it.
    pub fn client(&self, url: &Url) -> anyhow::Result<Client> {
        let origin = url.origin();
        let within_origin = Policy::custom(move |attempt| {
            let allowed = attempt.url().origin() == origin && attempt.previous().len() < 10;
            if allowed {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let mut builder = self.builder(url)?.redirect(within_origin);
        if !self.identity.is_empty() {
            let pem = self
                .identity
                .iter()
                .map(read)
                .collect::<anyhow::Result<Vec<_>>>()?
                .join(&b'\n');
            builder = builder.identity(
                Identity::from_pem(&pem)
                    .context("the client certificate or key is missing or not PEM")?,
            );
        }
        if url.scheme() == "http" && is_loopback(url) {
            // Loading the system's roots would be most of the start-up time.
            builder = builder.tls_certs_only([]);
        }
        Ok(builder.build()?)
    }

    /// A client that carries no credentials, and so may follow redirects anywhere.
    pub fn anonymous_client(&self, url: &Url) -> anyhow::Result<Client> {
        Ok(self.builder(url)?.build()?)
    }

    fn builder(&self, url: &Url) -> anyhow::Result<ClientBuilder> {
        // No idle connections: one that died while the laptop slept would fail a question that we may not resend.
        let mut builder = Client::builder()
            .user_agent(concat!("askgrid/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT)
            .pool_max_idle_per_host(0);
        if let Some(path) = &self.ca {
            let roots = Certificate::from_pem_bundle(&read(path)?)
                .ok()
                .filter(|roots| !roots.is_empty());
            let roots =
                roots.with_context(|| format!("{} holds no PEM certificate", path.display()))?;
            builder = builder.tls_certs_merge(roots);
        }
        Ok(match &self.proxy {
            // Loopback may be sent secrets in plain HTTP, which a proxy would read.
            _ if is_loopback(url) => builder.no_proxy(),
            Some(proxy) => {
                builder.proxy(Proxy::all(proxy).context("the `proxy` setting is not a URL")?)
            }
            None => builder,
        })
    }
}

fn read(path: &PathBuf) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether a header or query parameter of this name holds a secret.
pub fn names_secret(name: &str) -> bool {
    ["authorization", "cookie", "key", "token", "secret"]
        .iter()
        .any(|ending| name.to_lowercase().ends_with(ending))
}

/// An HTTP URL that holds no secret, and so can be stored and exported.
pub fn address(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text)
        .ok()
        .filter(is_http)
        .with_context(|| format!("{text:?} is not an http or https URL"))?;
    ensure!(
        !has_user(&url),
        "an address holds no password: set `username` and `password` on a saved agent"
    );
    if let Some((key, _)) = url.query_pairs().find(|(key, _)| names_secret(key)) {
        bail!("an address holds no secret such as `{key}`: set `api_key` on a saved agent");
    }
    Ok(url)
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
    let mut joined = url.clone();
    joined.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
    joined
}

/// Where a response that was not followed points to.
pub fn redirection(response: &Response) -> Option<Url> {
    let target = response
        .headers()
        .get(LOCATION)
        .filter(|_| response.status().is_redirection())?;
    response.url().join(target.to_str().ok()?).ok()
}

/// The innermost cause of a failed request. The outer ones repeat the URL, which may hold an API key.
pub fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "no answer in time".into();
    }
    let error = anyhow::Error::new(error.without_url());
    match error
        .root_cause()
        .downcast_ref::<io::Error>()
        .map(io::Error::kind)
    {
        Some(io::ErrorKind::UnexpectedEof) => "the other side closed it".into(),
        _ => error.root_cause().to_string(),
    }
}

/// A whole body, refused as soon as it has decompressed to more than `limit`.
pub async fn body(
    mut response: Response,
    limit: Limit,
) -> Result<Result<String, Limit>, reqwest::Error> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit.most() {
            return Ok(Err(limit));
        }
    }
    Ok(Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// What one request carries to say who sends it.
#[derive(Clone, Default)]
pub struct Proof {
    pub headers: HeaderMap,
    pub query: Vec<(String, String)>,
    pub secrets: Vec<String>,
}

impl Proof {
    pub fn header(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        let name =
            HeaderName::try_from(name).with_context(|| format!("{name:?} is not a header name"))?;
        let mut value = HeaderValue::try_from(value)
            .with_context(|| format!("the value of {name} cannot be sent"))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(())
    }

    pub fn authorization(&mut self, scheme: &str, secret: &str) -> anyhow::Result<()> {
        self.secrets.push(secret.to_owned());
        self.header("authorization", &format!("{scheme} {secret}"))
    }

    pub fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        request.headers(self.headers.clone()).query(&self.query)
    }

    /// `text` without our secrets, for agents that echo them. Short ones stay: they would match data.
    pub fn scrub(&self, text: String) -> String {
        let long = self.secrets.iter().filter(|secret| secret.len() >= 8);
        long.fold(text, |text, secret| {
            if text.contains(secret) {
                text.replace(secret, "[secret]")
            } else {
                text
            }
        })
    }
}
