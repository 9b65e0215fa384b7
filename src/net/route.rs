//! Building HTTP clients, with what a private network adds to a connection.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Certificate, Client, ClientBuilder, Identity, Proxy};
use url::Url;

use super::is_loopback;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// A PEM file of authorities to trust beside the system's.
    pub ca: Option<PathBuf>,
    /// PEM files that together hold a client certificate and its key.
    pub identity: Vec<PathBuf>,
    pub proxy: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RouteError {
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    #[error("{} holds no PEM certificate", .0.display())]
    NoAuthority(PathBuf),
    #[error("the client certificate or key is missing or not PEM")]
    Identity(#[source] reqwest::Error),
    #[error("the `proxy` setting is not a URL")]
    Proxy(#[source] reqwest::Error),
    #[error(transparent)]
    Client(#[from] reqwest::Error),
}

impl Route {
    /// A client for the origin of `url`, which follows redirects only within it.
    pub fn client(&self, url: &Url) -> Result<Client, RouteError> {
        Ok(self.origin_builder(url)?.build()?)
    }

    /// Like [`Self::client`], but it speaks only HTTP/2, with or without TLS.
    pub fn grpc_client(&self, url: &Url) -> Result<Client, RouteError> {
        Ok(self.origin_builder(url)?.http2_prior_knowledge().build()?)
    }

    /// A client that carries no credentials, and so may follow redirects anywhere.
    pub fn anonymous_client(&self, url: &Url) -> Result<Client, RouteError> {
        Ok(self.builder(url)?.build()?)
    }

    fn origin_builder(&self, url: &Url) -> Result<ClientBuilder, RouteError> {
        let mut builder = self.builder(url)?.redirect(within_origin(url));
        if !self.identity.is_empty() {
            builder = builder.identity(read_identity(&self.identity)?);
        }
        if url.scheme() == "http" && is_loopback(url) {
            // Loading the system's roots would be most of the start-up time.
            builder = builder.tls_certs_only([]);
        }
        Ok(builder)
    }

    fn builder(&self, url: &Url) -> Result<ClientBuilder, RouteError> {
        let mut builder = Client::builder()
            .user_agent(concat!("askgrid/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            // An idle connection that died while the laptop slept would fail a question that we
            // may not send again.
            .pool_max_idle_per_host(0);
        if let Some(path) = &self.ca {
            builder = builder.tls_certs_merge(read_authorities(path)?);
        }
        if is_loopback(url) {
            // Loopback may be sent secrets in plain HTTP, which a proxy would read.
            builder = builder.no_proxy();
        } else if let Some(proxy) = &self.proxy {
            builder = builder.proxy(Proxy::all(proxy).map_err(RouteError::Proxy)?);
        }
        Ok(builder)
    }
}

fn within_origin(url: &Url) -> Policy {
    let origin = url.origin();
    Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() < MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    })
}

fn read_authorities(path: &Path) -> Result<Vec<Certificate>, RouteError> {
    match Certificate::from_pem_bundle(&read(path)?) {
        Ok(authorities) if !authorities.is_empty() => Ok(authorities),
        _ => Err(RouteError::NoAuthority(path.into())),
    }
}

fn read_identity(paths: &[PathBuf]) -> Result<Identity, RouteError> {
    let mut pem = Vec::new();
    for path in paths {
        pem.extend(read(path)?);
        pem.push(b'\n');
    }
    Identity::from_pem(&pem).map_err(RouteError::Identity)
}

fn read(path: &Path) -> Result<Vec<u8>, RouteError> {
    std::fs::read(path).map_err(|error| RouteError::Unreadable(path.into(), error))
}
