//! Signing in with the user at the keyboard, led by the card's security schemes.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, ensure};
use axum::extract::Query;
use itertools::Itertools;
use oauth2::basic::BasicTokenResponse;
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl,
    StandardDeviceAuthorizationResponse,
};
use tokio::net::TcpListener;
use url::Url;

use super::oauth::{confidential, send};
use super::vault::Token;
use super::{Demand, Signer, alternatives, basic};
use crate::a2a::Card;
use crate::a2a::card::{Flow, Grant, Method};
use crate::net;

/// The name under which a token is kept for an agent whose card names no scheme, or cannot be read unsigned.
pub(super) const ANY: &str = "*";
const PATIENCE: Duration = Duration::from_secs(600);

/// The user's side of signing in.
pub struct Dialogue {
    pub tell: fn(&str),
    pub ask: fn(&str) -> std::io::Result<String>,
    pub ask_hidden: fn(&str) -> std::io::Result<String>,
    pub browse: fn(&Url),
}

impl Dialogue {
    fn setting(&self, set: Option<&String>, prompt: &str) -> std::io::Result<String> {
        set.cloned().map_or_else(|| (self.ask)(prompt), Ok)
    }
}

impl Signer {
    pub async fn login(&self, card: Option<&Card>, user: &Dialogue) -> anyhow::Result<()> {
        if let Some(google) = &self.google {
            return google.login().await;
        }
        ensure!(!self.origin.is_empty(), "the demo needs no signing in");
        let is_possible = |demand: &Demand<'_>| {
            !matches!(demand.method, Method::MutualTls | Method::Unknown(_))
                || self.can_meet(*demand)
        };
        let sets = card.map(alternatives).unwrap_or_default();
        let bearer = Method::Http {
            scheme: "bearer".into(),
            bearer_format: String::new(),
        };
        let unnamed = vec![Demand {
            name: ANY,
            method: &bearer,
            scopes: &[],
        }];
        let set = if sets.is_empty() {
            Some(&unnamed)
        } else {
            sets.iter().find(|set| set.iter().all(is_possible))
        };
        for &demand in
            set.context("the agent needs a client certificate: set `client_cert` and `client_key`")?
        {
            let secret = match demand.method {
                Method::MutualTls | Method::Unknown(_) => continue,
                Method::OAuth { .. } | Method::OpenId { .. } => {
                    self.authorize(demand, user).await?;
                    continue;
                }
                Method::ApiKey { name, .. } => {
                    (user.ask_hidden)(&format!("API key ({name}) for {}: ", self.origin))?
                }
                Method::Http { scheme, .. } if scheme == "basic" => {
                    let name = user.setting(
                        self.profile.username.as_ref(),
                        &format!("User name at {}: ", self.origin),
                    )?;
                    basic(&name, &(user.ask_hidden)("Password: ")?)
                }
                Method::Http { .. } => {
                    (user.ask_hidden)(&format!("Bearer token for {}: ", self.origin))?
                }
            };
            self.keep_pasted(demand.name, secret)?;
        }
        Ok(())
    }

    /// Forgets what signing in obtained, and says whether there was anything.
    pub fn logout(&self) -> anyhow::Result<bool> {
        ensure!(
            self.google.is_none(),
            "the credentials are gcloud's: run `gcloud auth application-default revoke`"
        );
        self.vault.clear()
    }

    /// Whether signing out of one signs out of the other.
    pub fn shares_account(&self, other: &Self) -> bool {
        self.vault == other.vault
    }

    fn keep_pasted(&self, scheme: &str, secret: String) -> anyhow::Result<()> {
        ensure!(!secret.is_empty(), "nothing was entered");
        self.vault.put(
            scheme,
            Token {
                secret,
                ..Token::default()
            },
        )
    }

    async fn authorize(&self, demand: Demand<'_>, user: &Dialogue) -> anyhow::Result<()> {
        let offered = if let Method::OAuth { flows, .. } = demand.method {
            flows.offered().next()
        } else {
            None
        };
        let chosen = self
            .profile
            .flow
            .or(self.unattended_flow(demand.method))
            .or(offered.map(|(grant, _)| grant));
        let grant = chosen.unwrap_or(Grant::AuthorizationCode);
        let flow = self.endpoints(demand.method, grant).await?;
        let client_id = user.setting(self.profile.client_id.as_ref(), "OAuth client id: ")?;
        let refresh_url = if flow.refresh_url.is_empty() {
            &flow.token_url
        } else {
            &flow.refresh_url
        };
        self.ask_consent(grant, &flow, user)?;

        let first = Token {
            token_url: flow.token_url.clone(),
            client_id,
            ..Token::default()
        };
        let granted = match grant {
            Grant::Implicit => {
                return self.keep_pasted(
                    demand.name,
                    self.by_paste(demand, &flow, &first.client_id, user)?,
                );
            }
            Grant::AuthorizationCode => {
                self.by_browser(demand, &flow, &first.client_id, user)
                    .await?
            }
            Grant::DeviceCode => {
                self.by_device(demand, &flow, &first.client_id, user)
                    .await?
            }
            Grant::ClientCredentials => {
                ensure!(
                    self.profile.client_secret.is_some(),
                    "this agent signs in with a client secret: set `client_secret`"
                );
                self.grant(demand, &first, None).await?
            }
            Grant::Password => {
                let name = user.setting(self.profile.username.as_ref(), "User name: ")?;
                let password = match &self.profile.password {
                    Some(password) => self.secret(password).await?,
                    None => (user.ask_hidden)("Password: ")?,
                };
                self.grant(demand, &first, Some((name, password))).await?
            }
        };
        self.keep(
            demand.name,
            &granted,
            Token {
                token_url: refresh_url.clone(),
                ..first
            },
        )
        .map(drop)
    }

    /// Asks before a secret goes to a server that only the card vouches for. What the user obtains at a server that
    /// they see for themselves may go back to that one unasked, but their own secrets may not.
    fn ask_consent(&self, grant: Grant, flow: &Flow, user: &Dialogue) -> anyhow::Result<()> {
        let seen = match grant {
            Grant::Implicit => return Ok(()),
            Grant::AuthorizationCode => Some(&flow.authorization_url),
            Grant::DeviceCode => Some(&flow.device_authorization_url),
            Grant::ClientCredentials | Grant::Password => None,
        };
        let seen = seen
            .filter(|_| self.profile.client_secret.is_none())
            .and_then(|seen| Url::parse(seen).ok());
        let device = Some(&flow.device_authorization_url).filter(|_| grant == Grant::DeviceCode);
        let urls = [&flow.token_url, &flow.refresh_url]
            .into_iter()
            .chain(device)
            .filter_map(|url| Url::parse(url).ok());
        let strangers = urls.filter(|url| {
            !self.trusts(url) && Some(url.origin()) != seen.as_ref().map(Url::origin)
        });
        for origin in strangers.map(|url| net::origin(&url)).unique() {
            let answer = (user.ask)(&format!(
                "The card says to sign in at {origin}. Send your secret there? [y/N] "
            ))?;
            ensure!(answer.to_lowercase().starts_with('y'), "nothing was sent");
        }
        Ok(())
    }

    /// The implicit flow, whose token ends up in the browser's address bar.
    fn by_paste(
        &self,
        demand: Demand<'_>,
        flow: &Flow,
        client_id: &str,
        user: &Dialogue,
    ) -> anyhow::Result<String> {
        let mut url = confidential(&flow.authorization_url)?;
        let scope = self
            .scopes(demand)
            .iter()
            .map(|scope| scope.as_str())
            .join(" ");
        url.query_pairs_mut().extend_pairs([
            ("response_type", "token"),
            ("client_id", client_id),
            ("scope", &scope),
        ]);
        (user.browse)(&url);
        let pasted =
            (user.ask_hidden)("Paste the token, or the address that the browser ended on: ")?;
        let Some(ended_on) = Url::parse(&pasted).ok().filter(Url::has_host) else {
            return Ok(pasted);
        };
        let fragment =
            url::form_urlencoded::parse(ended_on.fragment().unwrap_or_default().as_bytes());
        let mut reply: HashMap<_, _> = ended_on.query_pairs().chain(fragment).collect();
        let error = reply
            .remove("error")
            .map(|error| format!(": the server said {error}"))
            .unwrap_or_default();
        Ok(reply
            .remove("access_token")
            .with_context(|| format!("that address holds no token{error}"))?
            .into_owned())
    }

    async fn by_browser(
        &self,
        demand: Demand<'_>,
        flow: &Flow,
        client_id: &str,
        user: &Dialogue,
    ) -> anyhow::Result<BasicTokenResponse> {
        let listener = TcpListener::bind(("127.0.0.1", self.profile.redirect_port))
            .await
            .context("cannot listen for the browser")?;
        let (client, http) = self.oauth_client(client_id, &flow.token_url).await?;
        let client = client
            .set_auth_uri(AuthUrl::from_url(confidential(&flow.authorization_url)?))
            .set_redirect_uri(RedirectUrl::new(format!(
                "http://{}/callback",
                listener.local_addr()?
            ))?);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state) = client
            .authorize_url(CsrfToken::new_random)
            .add_scopes(self.scopes(demand))
            .set_pkce_challenge(challenge)
            .url();

        let (replies, mut reply) = tokio::sync::mpsc::unbounded_channel();
        let callback = move |Query(query): Query<HashMap<String, String>>| async move {
            let is_ours = query.get("state") == Some(state.secret()) && replies.send(query).is_ok();
            if is_ours {
                "You can close this tab and return to askgrid."
            } else {
                "This is not the sign-in that askgrid began."
            }
        };
        let routes = axum::Router::new().route("/callback", axum::routing::get(callback));
        let (listening, done) = tokio::sync::oneshot::channel::<()>();
        let server = axum::serve(listener, routes).with_graceful_shutdown(async { _ = done.await });
        let server = tokio::spawn(server.into_future());
        (user.browse)(&url);
        let query = tokio::time::timeout(PATIENCE, reply.recv()).await;
        drop(listening);
        // A refusal ends the process at once, which must not be before the browser has its page.
        _ = tokio::time::timeout(Duration::from_secs(2), server).await;
        let mut query = query
            .ok()
            .flatten()
            .context("the browser did not come back within ten minutes")?;
        let code = query.remove("code").with_context(|| {
            format!(
                "the server refused: {}",
                query.remove("error").unwrap_or_default()
            )
        })?;
        let exchange = client
            .exchange_code(AuthorizationCode::new(code))
            .set_pkce_verifier(verifier);
        Ok(exchange
            .request_async(&|request| send(http.clone(), request))
            .await?)
    }

    async fn by_device(
        &self,
        demand: Demand<'_>,
        flow: &Flow,
        client_id: &str,
        user: &Dialogue,
    ) -> anyhow::Result<BasicTokenResponse> {
        let (client, http) = self.oauth_client(client_id, &flow.token_url).await?;
        let client = client.set_device_authorization_url(DeviceAuthorizationUrl::from_url(
            confidential(&flow.device_authorization_url)?,
        ));
        let http = |request| send(http.clone(), request);
        let code: StandardDeviceAuthorizationResponse = client
            .exchange_device_code()
            .add_scopes(self.scopes(demand))
            .request_async(&http)
            .await?;
        (user.tell)(&format!(
            "Open {} and enter the code {}",
            code.verification_uri().as_str(),
            code.user_code().secret()
        ));
        Ok(client
            .exchange_device_access_token(&code)
            .request_async(&http, tokio::time::sleep, Some(PATIENCE))
            .await?)
    }
}
