//! Renewing a token without the user.

use anyhow::bail;

use super::oauth::{TransportError, endpoint_url};
use super::schemes::{SchemeKind, SchemeRequirement};
use super::token_store::Token;
use super::{OFFLINE_ADVICE, Signer};
use crate::a2a;
use crate::a2a::card::{Grant, Method};
use crate::conversation::{Failure, Fault};

impl Signer {
    /// The kept token for a scheme, renewed if it has expired.
    ///
    /// A refresh token may work only once, and a server that sees it twice signs the user out. So
    /// it is spent under the lock on the file, and only when the new token is sure to fit there.
    pub(super) async fn fresh_token(
        &self,
        scheme: SchemeRequirement<'_>,
    ) -> Result<String, Failure> {
        if let Some(token) = self.tokens.get(scheme.name)
            && token.is_fresh()
        {
            return Ok(token.secret);
        }

        let mut transaction = self.tokens.begin().await?;
        let kept = transaction.tokens().get(scheme.name).cloned();
        // Whoever had the lock before us may have renewed it.
        if let Some(token) = &kept
            && token.is_fresh()
        {
            return Ok(token.secret.clone());
        }
        transaction.reserve_room()?;
        let renewed = self.renew(scheme, kept.as_ref()).await.map_err(explain)?;
        transaction
            .tokens()
            .insert(scheme.name.into(), renewed.clone());
        transaction.commit()?;
        Ok(renewed.secret)
    }

    /// Uses the refresh token if there is one that works, and else the secrets in the settings.
    async fn renew(
        &self,
        scheme: SchemeRequirement<'_>,
        kept: Option<&Token>,
    ) -> anyhow::Result<Token> {
        let unattended = match scheme.kind {
            SchemeKind::OAuth(method) => self.unattended_grant(method).map(|grant| (method, grant)),
            _ => None,
        };
        if let Some(token) = kept
            && let Some(refresh_token) = &token.refresh_token
        {
            let refreshed = self.refresh(token, refresh_token).await;
            if refreshed.is_ok() || unattended.is_none() {
                return refreshed;
            }
        }
        let Some((method, grant)) = unattended else {
            bail!("the token has expired");
        };
        self.run_unattended_grant(method, grant, scheme.scopes, kept)
            .await
    }

    async fn refresh(&self, token: &Token, refresh_token: &str) -> anyhow::Result<Token> {
        let client = self
            .oauth_client(&token.client_id, &token.token_url)
            .await?;
        let response = client.refresh(refresh_token).await?;
        let mut renewed = Token::granted(&response, &token.token_url, &token.client_id);
        // A server that does not rotate its refresh tokens sends none.
        renewed
            .refresh_token
            .get_or_insert_with(|| refresh_token.into());
        Ok(renewed)
    }

    async fn run_unattended_grant(
        &self,
        method: &Method,
        grant: Grant,
        required_scopes: &[String],
        kept: Option<&Token>,
    ) -> anyhow::Result<Token> {
        let profile = &self.profile;
        let token_url = self.endpoints(method, grant).await?.token_url;
        // Having signed in at a server once is consent to send it the same secret again.
        let has_consent = kept.is_some_and(|token| token.token_url == token_url);
        if !has_consent {
            self.check_destination(&endpoint_url(&token_url)?)?;
        }

        let kept_client_id = kept.map(|token| token.client_id.as_str());
        let client_id = profile
            .client_id
            .as_deref()
            .or(kept_client_id)
            .unwrap_or_default();
        let client = self.oauth_client(client_id, &token_url).await?;
        let scopes = self.scopes(method, required_scopes);
        let response = match (grant, &profile.password) {
            (Grant::Password, Some(password)) => {
                let username = profile.username.clone().unwrap_or_default();
                client
                    .password(username, self.reveal(password).await?, scopes)
                    .await?
            }
            _ => client.client_credentials(scopes).await?,
        };
        Ok(Token::granted(&response, &token_url, client_id))
    }
}

fn explain(error: anyhow::Error) -> Failure {
    let error = match error.downcast::<Failure>() {
        Ok(failure) => return failure,
        Err(error) => error,
    };
    let message = format!("Cannot sign in: {error:#}.");
    // A server that cannot be reached has refused nothing, so signing in again would not help.
    if is_unreachable(&error) {
        Failure::new(Fault::Other, message, OFFLINE_ADVICE)
    } else {
        Failure::new(Fault::SignIn, message, "")
    }
}

fn is_unreachable(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        cause.is::<TransportError>()
            || matches!(cause.downcast_ref(), Some(a2a::Error::Unreachable { .. }))
    })
}
