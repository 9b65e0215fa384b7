//! OAuth 2 without the user: finding the server's endpoints, the unattended grants, and renewal.

use anyhow::Context;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    ClientId, ClientSecret, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, RefreshToken,
    ResourceOwnerPassword, ResourceOwnerUsername, Scope, TokenResponse, TokenUrl,
};
use serde_json::Value;
use url::Url;

use super::vault::Token;
use super::{Demand, OFFLINE, Signer};
use crate::a2a::card::{Flow, Grant, Method};
use crate::a2a::{self, get_json};
use crate::conversation::{Failure, Fault};
use crate::limits;
use crate::net::{self, Proof};

pub(super) type Client =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Unsent(String);

pub(super) fn confidential(address: &str) -> anyhow::Result<Url> {
    let url = Url::parse(address)
        .with_context(|| format!("the sign-in address {address:?} is not a URL"))?;
    anyhow::ensure!(
        url.has_host() && net::is_confidential(&url),
        "the sign-in address {url} does not use https"
    );
    Ok(url)
}

/// The HTTP side of the `oauth2` crate, on our own client and limits.
pub(super) async fn send(
    http: reqwest::Client,
    request: HttpRequest,
) -> Result<HttpResponse, Unsent> {
    let unsent = |error| Unsent(net::cause(error));
    let request = reqwest::RequestBuilder::from_parts(http, request.try_into().map_err(unsent)?);
    let response = request
        .timeout(net::PATIENCE)
        .send()
        .await
        .map_err(unsent)?;
    let mut reply = HttpResponse::default();
    (*reply.status_mut(), *reply.headers_mut()) = (response.status(), response.headers().clone());
    *reply.body_mut() = net::body(response, limits::CREDENTIALS)
        .await
        .map_err(unsent)?
        .map_err(|limit| Unsent(limit.to_string()))?
        .into();
    Ok(reply)
}

/// A server that cannot be reached has refused nothing, so signing in again would not help.
fn explain(error: anyhow::Error) -> Failure {
    let message = format!("Cannot sign in: {error:#}.");
    match error.chain().any(|cause| {
        cause.is::<Unsent>() || matches!(cause.downcast_ref(), Some(a2a::Error::Unreachable { .. }))
    }) {
        true => Failure::new(Fault::Other, message, OFFLINE),
        false => Failure::new(Fault::SignIn, message, ""),
    }
}

impl Signer {
    /// The flow that the settings are enough for, with nobody at the keyboard.
    pub(super) fn unattended_flow(&self, method: &Method) -> Option<Grant> {
        let is_offered = |grant| match (self.profile.flow, method) {
            (Some(chosen), _) => chosen == grant,
            (None, Method::OAuth { flows, .. }) if flows.offered().next().is_some() => {
                flows.offered().any(|(offered, _)| offered == grant)
            }
            _ => grant == Grant::Password,
        };
        let secrets = [
            (Grant::Password, &self.profile.password),
            (Grant::ClientCredentials, &self.profile.client_secret),
        ];
        secrets
            .into_iter()
            .find_map(|(grant, secret)| (secret.is_some() && is_offered(grant)).then_some(grant))
    }

    /// The endpoints of a flow: those in the card, completed from the server's own metadata.
    pub(super) async fn endpoints(&self, method: &Method, grant: Grant) -> anyhow::Result<Flow> {
        let (mut flow, metadata_url) = match method {
            Method::OAuth {
                flows,
                metadata_url,
            } => {
                let named = flows
                    .offered()
                    .find(|(offered, _)| *offered == grant)
                    .or_else(|| flows.offered().next());
                (
                    named.map(|(_, flow)| flow.clone()).unwrap_or_default(),
                    metadata_url.as_str(),
                )
            }
            Method::OpenId { url } => (Flow::default(), url.as_str()),
            _ => (Flow::default(), ""),
        };
        if !metadata_url.is_empty() {
            let url = confidential(metadata_url)?;
            let metadata: Value = serde_json::from_str(
                &get_json(&self.client(&url)?, &url, &Proof::default()).await?,
            )?;
            for (field, key) in [
                (&mut flow.authorization_url, "authorization_endpoint"),
                (
                    &mut flow.device_authorization_url,
                    "device_authorization_endpoint",
                ),
                (&mut flow.token_url, "token_endpoint"),
            ] {
                if field.is_empty() {
                    metadata[key].as_str().unwrap_or_default().clone_into(field);
                }
            }
        }
        Ok(flow)
    }

    pub(super) fn scopes(&self, demand: Demand<'_>) -> Vec<Scope> {
        let asked = if self.profile.scopes.is_empty() {
            demand.scopes
        } else {
            &self.profile.scopes
        };
        let openid = matches!(demand.method, Method::OpenId { .. })
            && !asked.iter().any(|scope| scope == "openid");
        openid
            .then(|| "openid".to_owned())
            .into_iter()
            .chain(asked.iter().cloned())
            .map(Scope::new)
            .collect()
    }

    pub(super) async fn oauth_client(
        &self,
        client_id: &str,
        token_url: &str,
    ) -> anyhow::Result<(Client, reqwest::Client)> {
        let url = confidential(token_url)?;
        let http = self.client(&url)?;
        let mut client = BasicClient::new(ClientId::new(client_id.to_owned()))
            .set_token_uri(TokenUrl::from_url(url));
        if let Some(secret) = &self.profile.client_secret {
            client = client.set_client_secret(ClientSecret::new(self.secret(secret).await?));
        }
        Ok((client, http))
    }

    /// Runs the client credentials grant, or the password grant if there is a user name and password.
    pub(super) async fn grant(
        &self,
        demand: Demand<'_>,
        renewal: &Token,
        user: Option<(String, String)>,
    ) -> anyhow::Result<BasicTokenResponse> {
        let (client, http) = self
            .oauth_client(&renewal.client_id, &renewal.token_url)
            .await?;
        let http = |request| send(http.clone(), request);
        let scopes = self.scopes(demand);
        let Some((name, password)) = user else {
            return Ok(client
                .exchange_client_credentials()
                .add_scopes(scopes)
                .request_async(&http)
                .await?);
        };
        let (name, password) = (
            ResourceOwnerUsername::new(name),
            ResourceOwnerPassword::new(password),
        );
        Ok(client
            .exchange_password(&name, &password)
            .add_scopes(scopes)
            .request_async(&http)
            .await?)
    }

    /// Keeps what the server granted, with what `renewal` says about renewing it.
    pub(super) fn keep(
        &self,
        scheme: &str,
        granted: &BasicTokenResponse,
        renewal: Token,
    ) -> anyhow::Result<String> {
        let lifetime = granted
            .expires_in()
            .and_then(|lifetime| i64::try_from(lifetime.as_secs()).ok());
        let token = Token {
            secret: granted.access_token().secret().clone(),
            expires_at: lifetime
                .map(|seconds| chrono::Utc::now().timestamp().saturating_add(seconds)),
            refresh_token: granted
                .refresh_token()
                .map(|token| token.secret().clone())
                .or(renewal.refresh_token),
            ..renewal
        };
        self.vault.put(scheme, token.clone()).map(|()| token.secret)
    }

    /// The kept token for a scheme, renewed if it has expired.
    pub(super) async fn fresh_token(&self, demand: Demand<'_>) -> Result<String, Failure> {
        let _alone = self.renewing.lock().await;
        let renewed = match self.vault.get(demand.name) {
            Some(token) if token.is_fresh() => return Ok(token.secret),
            Some(token) if token.refresh_token.is_some() => {
                match self.refreshed(demand, token.clone()).await {
                    Err(_) if self.unattended_flow(demand.method).is_some() => {
                        self.granted_anew(demand, Some(token)).await
                    }
                    outcome => outcome,
                }
            }
            kept => self.granted_anew(demand, kept).await,
        };
        renewed.map_err(|error| error.downcast().unwrap_or_else(explain))
    }

    async fn refreshed(&self, demand: Demand<'_>, token: Token) -> anyhow::Result<String> {
        let (client, http) = self
            .oauth_client(&token.client_id, &token.token_url)
            .await?;
        let refresh_token = RefreshToken::new(token.refresh_token.clone().unwrap_or_default());
        let granted = client
            .exchange_refresh_token(&refresh_token)
            .request_async(&|request| send(http.clone(), request))
            .await?;
        self.keep(demand.name, &granted, token)
    }

    async fn granted_anew(
        &self,
        demand: Demand<'_>,
        kept: Option<Token>,
    ) -> anyhow::Result<String> {
        let grant = self
            .unattended_flow(demand.method)
            .context("the token has expired")?;
        let flow = self.endpoints(demand.method, grant).await?;
        // Having signed in at a server once is consent to send it the same secret again.
        if kept
            .as_ref()
            .is_none_or(|kept| kept.token_url != flow.token_url)
        {
            self.guard(&confidential(&flow.token_url)?)?;
        }
        let user = match self
            .profile
            .password
            .as_ref()
            .filter(|_| grant == Grant::Password)
        {
            Some(password) => Some((
                self.profile.username.clone().unwrap_or_default(),
                self.secret(password).await?,
            )),
            None => None,
        };
        let renewal = Token {
            token_url: flow.token_url,
            client_id: self
                .profile
                .client_id
                .clone()
                .or(kept.map(|kept| kept.client_id))
                .unwrap_or_default(),
            ..Token::default()
        };
        self.keep(
            demand.name,
            &self.grant(demand, &renewal, user).await?,
            renewal,
        )
    }
}
