//! Talking to an OAuth 2 server: finding its endpoints, and the grants that need no browser.

use std::pin::Pin;

use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, ClientId, ClientSecret, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, RefreshToken, ResourceOwnerPassword, ResourceOwnerUsername, Scope, TokenResponse,
    TokenUrl,
};
use serde_json::Value;
use url::Url;

use super::Signer;
use super::token_store::Token;
use crate::a2a::card::{Flow, Grant, Method};
use crate::a2a::get_json;
use crate::limits;
use crate::net::{self, RequestCredentials};

#[derive(Debug, thiserror::Error)]
pub(super) enum EndpointError {
    #[error("the sign-in address {0:?} is not a URL")]
    NotAUrl(String, #[source] url::ParseError),
    #[error("the sign-in address {0} does not use https")]
    NotConfidential(Url),
}

/// Reads the address of an endpoint, which will be sent secrets.
pub(super) fn endpoint_url(address: &str) -> Result<Url, EndpointError> {
    let url = Url::parse(address).map_err(|error| EndpointError::NotAUrl(address.into(), error))?;
    if !url.has_host() || !net::is_confidential(&url) {
        return Err(EndpointError::NotConfidential(url));
    }
    Ok(url)
}

/// A request that got no answer, and so was not refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum TransportError {
    #[error("{0}")]
    Unsent(String),
    #[error(transparent)]
    Unread(#[from] net::BodyError),
}

impl From<reqwest::Error> for TransportError {
    fn from(error: reqwest::Error) -> Self {
        Self::Unsent(net::cause(error))
    }
}

/// The HTTP side of the `oauth2` crate, on our own client and within our own limits.
pub(super) struct Transport(reqwest::Client);

impl Transport {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, TransportError> {
        let request = reqwest::RequestBuilder::from_parts(self.0.clone(), request.try_into()?);
        let response = request.timeout(net::REQUEST_TIMEOUT).send().await?;
        let mut reply = HttpResponse::default();
        *reply.status_mut() = response.status();
        *reply.headers_mut() = response.headers().clone();
        *reply.body_mut() = net::body(response, limits::CREDENTIALS).await?.into();
        Ok(reply)
    }
}

impl<'c> AsyncHttpClient<'c> for Transport {
    type Error = TransportError;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, TransportError>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

/// One client at one token endpoint.
pub(super) struct OAuthClient {
    pub client:
        BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>,
    pub transport: Transport,
}

impl OAuthClient {
    pub fn new(http: reqwest::Client, token_url: Url, id: &str, secret: Option<String>) -> Self {
        let mut client = BasicClient::new(ClientId::new(id.to_owned()))
            .set_token_uri(TokenUrl::from_url(token_url));
        if let Some(secret) = secret {
            client = client.set_client_secret(ClientSecret::new(secret));
        }
        Self {
            client,
            transport: Transport(http),
        }
    }

    pub async fn client_credentials(
        &self,
        scopes: Vec<Scope>,
    ) -> anyhow::Result<BasicTokenResponse> {
        let request = self.client.exchange_client_credentials().add_scopes(scopes);
        Ok(request.request_async(&self.transport).await?)
    }

    pub async fn password(
        &self,
        username: String,
        password: String,
        scopes: Vec<Scope>,
    ) -> anyhow::Result<BasicTokenResponse> {
        let username = ResourceOwnerUsername::new(username);
        let password = ResourceOwnerPassword::new(password);
        let request = self
            .client
            .exchange_password(&username, &password)
            .add_scopes(scopes);
        Ok(request.request_async(&self.transport).await?)
    }

    pub async fn refresh(&self, refresh_token: &str) -> anyhow::Result<BasicTokenResponse> {
        let refresh_token = RefreshToken::new(refresh_token.to_owned());
        let request = self.client.exchange_refresh_token(&refresh_token);
        Ok(request.request_async(&self.transport).await?)
    }
}

impl Token {
    /// What a server granted, to be renewed by `client_id` at `token_url`.
    pub(super) fn granted(response: &BasicTokenResponse, token_url: &str, client_id: &str) -> Self {
        let now = chrono::Utc::now().timestamp();
        let lifetime = response
            .expires_in()
            .and_then(|lifetime| i64::try_from(lifetime.as_secs()).ok());
        Self {
            secret: response.access_token().secret().clone(),
            expires_at: lifetime.map(|seconds| now.saturating_add(seconds)),
            refresh_token: response.refresh_token().map(|token| token.secret().clone()),
            token_url: token_url.into(),
            client_id: client_id.into(),
        }
    }
}

impl Signer {
    /// The grant that the settings are enough for, with nobody at the keyboard.
    pub(super) fn unattended_grant(&self, method: &Method) -> Option<Grant> {
        if self.profile.password.is_some() && self.may_use(Grant::Password, method) {
            Some(Grant::Password)
        } else if self.profile.client_secret.is_some()
            && self.may_use(Grant::ClientCredentials, method)
        {
            Some(Grant::ClientCredentials)
        } else {
            None
        }
    }

    fn may_use(&self, grant: Grant, method: &Method) -> bool {
        if let Some(chosen) = self.profile.flow {
            return chosen == grant;
        }
        let offered: Vec<Grant> = offered_flows(method).map(|(grant, _)| grant).collect();
        if offered.is_empty() {
            // A client secret alone may be meant for a flow with a browser, but a password is not.
            return grant == Grant::Password;
        }
        offered.contains(&grant)
    }

    /// The endpoints of a grant: those in the card, completed from the server's own metadata.
    pub(super) async fn endpoints(&self, method: &Method, grant: Grant) -> anyhow::Result<Flow> {
        let mut flow = offered_flows(method)
            .find(|(offered, _)| *offered == grant)
            .or_else(|| offered_flows(method).next())
            .map(|(_, flow)| flow.clone())
            .unwrap_or_default();
        let metadata_url = match method {
            Method::OAuth {
                metadata_url: url, ..
            }
            | Method::OpenId { url }
                if !url.is_empty() =>
            {
                endpoint_url(url)?
            }
            _ => return Ok(flow),
        };

        let http = self.http_client(&metadata_url)?;
        let text = get_json(&http, &metadata_url, &RequestCredentials::default()).await?;
        let metadata: Value = serde_json::from_str(&text)?;
        for (endpoint, key) in [
            (&mut flow.authorization_url, "authorization_endpoint"),
            (
                &mut flow.device_authorization_url,
                "device_authorization_endpoint",
            ),
            (&mut flow.token_url, "token_endpoint"),
        ] {
            if endpoint.is_empty() {
                *endpoint = metadata[key].as_str().unwrap_or_default().into();
            }
        }
        Ok(flow)
    }

    /// The scopes from the settings, or else those that the card `requires`.
    pub(super) fn scopes(&self, method: &Method, required: &[String]) -> Vec<Scope> {
        let mut scopes = self.profile.scopes.clone();
        if scopes.is_empty() {
            scopes = required.to_vec();
        }
        if matches!(method, Method::OpenId { .. }) && !scopes.iter().any(|scope| scope == "openid")
        {
            scopes.insert(0, "openid".into());
        }
        scopes.into_iter().map(Scope::new).collect()
    }

    pub(super) async fn oauth_client(
        &self,
        client_id: &str,
        token_url: &str,
    ) -> anyhow::Result<OAuthClient> {
        let url = endpoint_url(token_url)?;
        let http = self.http_client(&url)?;
        let secret = match &self.profile.client_secret {
            Some(secret) => Some(self.reveal(secret).await?),
            None => None,
        };
        Ok(OAuthClient::new(http, url, client_id, secret))
    }
}

pub(super) fn offered_flows(method: &Method) -> impl Iterator<Item = (Grant, &Flow)> {
    let flows = match method {
        Method::OAuth { flows, .. } => Some(flows),
        _ => None,
    };
    flows.into_iter().flat_map(|flows| flows.offered())
}
