//! Downloading a file that an answer links to.

use anyhow::{Context, anyhow, ensure};
use reqwest::{RequestBuilder, Response};
use tokio::time::timeout;
use url::Url;

use super::Agent;
use crate::net;

impl Agent {
    /// Starts to download a linked file. Only the agent's own origin is shown its credentials.
    pub async fn download(&self, address: &str) -> anyhow::Result<Response> {
        let url = net::http_url(address)
            .with_context(|| format!("only http and https links can be fetched, not {address}"))?;
        let response = if self.signer.trusts(&url) {
            self.get_with_credentials(url).await?
        } else {
            self.get_anonymously(url).await?
        };
        let status = response.status();
        ensure!(status.is_success(), "the server answered {status}");
        Ok(response)
    }

    async fn get_with_credentials(&self, url: Url) -> anyhow::Result<Response> {
        let connection = self.connect().await.ok();
        let card = connection.as_ref().map(|connection| &*connection.card);
        let credentials = self.signer.credentials(&url, card).await?;
        let request = self.signer.http_client(&url)?.get(url);
        let response = send(credentials.sign(request)).await?;
        // An agent often hands a download on to a store, with an address that is its own
        // permission.
        match net::redirection(&response) {
            Some(target) => self.get_anonymously(target).await,
            None => Ok(response),
        }
    }

    async fn get_anonymously(&self, url: Url) -> anyhow::Result<Response> {
        let http = self.signer.route(&url).anonymous_client(&url)?;
        send(http.get(url)).await
    }
}

async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let response = timeout(net::REQUEST_TIMEOUT, request.send()).await?;
    response.map_err(|error| anyhow!(net::cause(error)))
}
