//! Signing in with the user at the keyboard, led by the card's security schemes.

use std::collections::HashMap;
use std::io;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use oauth2::basic::BasicTokenResponse;
use oauth2::{
    AuthUrl, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl, Scope,
    StandardDeviceAuthorizationResponse,
};
use url::Url;

use super::Signer;
use super::callback::{Callback, SIGN_IN_TIMEOUT};
use super::oauth::{OAuthClient, endpoint_url, offered_flows};
use super::schemes::{SchemeKind, SchemeRequirement, alternatives, basic_token};
use super::token_store::Token;
use crate::a2a::Card;
use crate::a2a::card::{Flow, Grant, Method};
use crate::conversation::Failure;
use crate::net;

/// The user's side of signing in.
pub struct Dialogue {
    pub tell: fn(&str),
    pub ask: fn(&str) -> io::Result<String>,
    pub ask_hidden: fn(&str) -> io::Result<String>,
    pub browse: fn(&Url),
}

impl Dialogue {
    fn ask_unless_set(&self, setting: Option<&str>, prompt: &str) -> io::Result<String> {
        match setting {
            Some(value) => Ok(value.into()),
            None => (self.ask)(prompt),
        }
    }
}

impl Signer {
    pub async fn login(&self, card: Option<&Card>, user: &Dialogue) -> anyhow::Result<()> {
        if let Some(google) = &self.google {
            return google.login().await;
        }
        ensure!(!self.origin.is_empty(), "the demo needs no signing in");
        self.check_token_file()?;
        for scheme in self.schemes_to_sign_in_to(card)? {
            if let Some(token) = self.obtain_token(scheme, user).await? {
                self.tokens
                    .put(scheme.name, token)
                    .await
                    .map_err(Failure::from)?;
            }
        }
        Ok(())
    }

    /// Forgets what signing in obtained, and says whether there was anything.
    pub fn logout(&self) -> anyhow::Result<bool> {
        ensure!(
            self.google.is_none(),
            "the credentials are gcloud's: run `gcloud auth application-default revoke`"
        );
        Ok(self.tokens.clear().map_err(Failure::from)?)
    }

    /// Whether signing out of one signs out of the other.
    pub fn shares_account(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }

    /// The card's first alternative in which nothing is missing that the user cannot type.
    fn schemes_to_sign_in_to<'a>(
        &self,
        card: Option<&'a Card>,
    ) -> anyhow::Result<Vec<SchemeRequirement<'a>>> {
        let alternatives = card.map(alternatives).unwrap_or_default();
        if alternatives.is_empty() {
            return Ok(vec![SchemeRequirement::unnamed_bearer()]);
        }
        let is_possible = |scheme: &SchemeRequirement<'_>| match scheme.kind {
            SchemeKind::MutualTls | SchemeKind::Unknown => self.can_satisfy(*scheme),
            _ => true,
        };
        alternatives
            .into_iter()
            .find(|schemes| schemes.iter().all(is_possible))
            .context("the agent needs a client certificate: set `client_cert` and `client_key`")
    }

    /// The token for a scheme, unless it is one that has none.
    async fn obtain_token(
        &self,
        scheme: SchemeRequirement<'_>,
        user: &Dialogue,
    ) -> anyhow::Result<Option<Token>> {
        let origin = &self.origin;
        let typed = match scheme.kind {
            SchemeKind::MutualTls | SchemeKind::Unknown => return Ok(None),
            SchemeKind::OAuth(method) => {
                return self.authorize(method, scheme.scopes, user).await.map(Some);
            }
            SchemeKind::ApiKey { name, .. } => {
                (user.ask_hidden)(&format!("API key ({name}) for {origin}: "))?
            }
            SchemeKind::Basic => {
                let prompt = format!("User name at {origin}: ");
                let username = user.ask_unless_set(self.profile.username.as_deref(), &prompt)?;
                basic_token(&username, &(user.ask_hidden)("Password: ")?)
            }
            SchemeKind::Token { .. } => (user.ask_hidden)(&format!("Bearer token for {origin}: "))?,
        };
        pasted_token(typed).map(Some)
    }

    async fn authorize(
        &self,
        method: &Method,
        required_scopes: &[String],
        user: &Dialogue,
    ) -> anyhow::Result<Token> {
        let profile = &self.profile;
        let first_offered = offered_flows(method).next().map(|(grant, _)| grant);
        let grant = profile
            .flow
            .or(self.unattended_grant(method))
            .or(first_offered)
            .unwrap_or(Grant::AuthorizationCode);
        let flow = self.endpoints(method, grant).await?;
        let scopes = self.scopes(method, required_scopes);
        let client_id = user.ask_unless_set(profile.client_id.as_deref(), "OAuth client id: ")?;

        let connect = async || {
            self.ask_consent(grant, &flow, user)?;
            self.oauth_client(&client_id, &flow.token_url).await
        };
        let response = match grant {
            Grant::Implicit => return implicit_flow(&flow, &client_id, &scopes, user),
            Grant::AuthorizationCode => {
                browser_flow(connect().await?, &flow, scopes, profile.redirect_port, user).await?
            }
            Grant::DeviceCode => device_flow(connect().await?, &flow, scopes, user).await?,
            Grant::Password => self.password_flow(connect().await?, scopes, user).await?,
            Grant::ClientCredentials => {
                let client = connect().await?;
                ensure!(
                    profile.client_secret.is_some(),
                    "this agent signs in with a client secret: set `client_secret`"
                );
                client.client_credentials(scopes).await?
            }
        };
        let renewal_url = if flow.refresh_url.is_empty() {
            &flow.token_url
        } else {
            &flow.refresh_url
        };
        Ok(Token::granted(&response, renewal_url, &client_id))
    }

    /// Asks before a secret goes to a server that only the card vouches for.
    fn ask_consent(&self, grant: Grant, flow: &Flow, user: &Dialogue) -> anyhow::Result<()> {
        let mut recipients = vec![&flow.token_url, &flow.refresh_url];
        if grant == Grant::DeviceCode {
            recipients.push(&flow.device_authorization_url);
        }
        let exempt = self.origin_seen_by_user(grant, flow);
        let untrusted = recipients
            .into_iter()
            .filter_map(|url| Url::parse(url).ok())
            .filter(|url| !self.trusts(url) && Some(url.origin()) != exempt)
            .map(|url| net::origin(&url))
            .unique();
        for origin in untrusted {
            let prompt =
                format!("The card says to sign in at {origin}. Send your secret there? [y/N] ");
            let answer = (user.ask)(&prompt)?;
            ensure!(answer.to_lowercase().starts_with('y'), "nothing was sent");
        }
        Ok(())
    }

    /// A code that the user obtains at a server which they see for themselves may go back to that
    /// server unasked. A secret of their own may not.
    fn origin_seen_by_user(&self, grant: Grant, flow: &Flow) -> Option<url::Origin> {
        if self.profile.client_secret.is_some() {
            return None;
        }
        let page = match grant {
            Grant::AuthorizationCode | Grant::Implicit => &flow.authorization_url,
            Grant::DeviceCode => &flow.device_authorization_url,
            Grant::ClientCredentials | Grant::Password => return None,
        };
        Url::parse(page).ok().map(|url| url.origin())
    }

    async fn password_flow(
        &self,
        client: OAuthClient,
        scopes: Vec<Scope>,
        user: &Dialogue,
    ) -> anyhow::Result<BasicTokenResponse> {
        let username = user.ask_unless_set(self.profile.username.as_deref(), "User name: ")?;
        let password = match &self.profile.password {
            Some(password) => self.reveal(password).await?,
            None => (user.ask_hidden)("Password: ")?,
        };
        client.password(username, password, scopes).await
    }
}

fn pasted_token(secret: String) -> anyhow::Result<Token> {
    ensure!(!secret.is_empty(), "nothing was entered");
    Ok(Token::pasted(secret))
}

/// The token of this flow ends up in the browser's address bar.
fn implicit_flow(
    flow: &Flow,
    client_id: &str,
    scopes: &[Scope],
    user: &Dialogue,
) -> anyhow::Result<Token> {
    let mut url = endpoint_url(&flow.authorization_url)?;
    url.query_pairs_mut()
        .append_pair("response_type", "token")
        .append_pair("client_id", client_id)
        .append_pair(
            "scope",
            &scopes.iter().map(|scope| scope.as_str()).join(" "),
        );
    (user.browse)(&url);

    let pasted = (user.ask_hidden)("Paste the token, or the address that the browser ended on: ")?;
    match Url::parse(&pasted) {
        Ok(url) if url.has_host() => pasted_token(token_in(&url)?),
        _ => pasted_token(pasted),
    }
}

fn token_in(url: &Url) -> anyhow::Result<String> {
    let fragment = url::form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes());
    let parameters: HashMap<_, _> = url.query_pairs().chain(fragment).collect();
    if let Some(token) = parameters.get("access_token") {
        return Ok(token.to_string());
    }
    match parameters.get("error") {
        Some(error) => bail!("that address holds no token: the server said {error}"),
        None => bail!("that address holds no token"),
    }
}

/// The authorization code flow, with PKCE.
async fn browser_flow(
    OAuthClient { client, transport }: OAuthClient,
    flow: &Flow,
    scopes: Vec<Scope>,
    redirect_port: u16,
    user: &Dialogue,
) -> anyhow::Result<BasicTokenResponse> {
    let callback = Callback::listen(redirect_port).await?;
    let client = client
        .set_auth_uri(AuthUrl::from_url(endpoint_url(&flow.authorization_url)?))
        .set_redirect_uri(RedirectUrl::new(callback.url()?)?);
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let (url, state) = client
        .authorize_url(CsrfToken::new_random)
        .add_scopes(scopes)
        .set_pkce_challenge(challenge)
        .url();

    (user.browse)(&url);
    let code = callback.receive(state).await?;
    let request = client.exchange_code(code).set_pkce_verifier(verifier);
    Ok(request.request_async(&transport).await?)
}

async fn device_flow(
    OAuthClient { client, transport }: OAuthClient,
    flow: &Flow,
    scopes: Vec<Scope>,
    user: &Dialogue,
) -> anyhow::Result<BasicTokenResponse> {
    let device_url =
        DeviceAuthorizationUrl::from_url(endpoint_url(&flow.device_authorization_url)?);
    let client = client.set_device_authorization_url(device_url);
    let code: StandardDeviceAuthorizationResponse = client
        .exchange_device_code()
        .add_scopes(scopes)
        .request_async(&transport)
        .await?;
    (user.tell)(&format!(
        "Open {} and enter the code {}",
        code.verification_uri().as_str(),
        code.user_code().secret()
    ));
    let request = client.exchange_device_access_token(&code);
    Ok(request
        .request_async(&transport, tokio::time::sleep, Some(SIGN_IN_TIMEOUT))
        .await?)
}
