//! Signing in to an agent and out of it, and checking that it takes the credentials.

use tokio::time::timeout;

use super::{Agent, Connection};
use crate::a2a::Card;
use crate::auth::Dialogue;
use crate::conversation::{Failure, Fault};
use crate::net;

/// What is known of credentials that the agent has not refused.
enum Trial {
    Accepted,
    Inconclusive,
}

impl Agent {
    pub async fn login(&self, user: &Dialogue) -> anyhow::Result<()> {
        // Google's card cannot be read before signing in, and says nothing about how to.
        if !self.signer.uses_google()
            && let Err(error) = self.connect().await
        {
            let failure = self.explain(error);
            if failure.fault != Fault::SignIn {
                return Err(failure.into());
            }
        }

        let connection = self.connection.lock().await.clone();
        let card = connection.as_ref().map(|connection| &*connection.card);
        self.signer.login(card, user).await?;
        if let Some(connection) = &connection {
            self.try_credentials(connection).await?;
        }
        Ok(())
    }

    /// Forgets what signing in obtained, and says whether there was anything.
    pub fn logout(&self) -> anyhow::Result<bool> {
        self.signer.logout()
    }

    /// Whether signing out of one signs out of the other.
    pub fn shares_account(&self, other: &Self) -> bool {
        self.signer.shares_account(&other.signer)
    }

    /// Checks that the credentials can be had, and that the agent takes them if it can be asked.
    /// Returns which they are, in words.
    pub async fn check_credentials(
        &self,
        connection: Option<&Connection>,
    ) -> Result<String, Failure> {
        let card = connection.map(|connection| &*connection.card);
        if let Some(url) = self.address.credentials_url(self.options.transport)? {
            self.signer.check_token_file()?;
            self.signer.credentials(&url, card).await?;
        }

        let Some(source) = self.signer.source(card) else {
            if card.is_some_and(Card::requires_credentials) {
                let message = "The card asks for credentials, and there are none.";
                return Err(Failure::new(Fault::SignIn, message, self.sign_in_advice()));
            }
            return Ok("none".into());
        };
        let trial = match connection {
            Some(connection) => self.try_credentials(connection).await?,
            None => Trial::Inconclusive,
        };
        Ok(match trial {
            Trial::Accepted => source.to_string(),
            Trial::Inconclusive => {
                format!("{source} (only a question can show that the agent takes them)")
            }
        })
    }

    /// Tries the credentials on the extended card, which is the one call that needs them and starts
    /// no work.
    async fn try_credentials(&self, connection: &Connection) -> Result<Trial, Failure> {
        if !connection.offers_extended_card() {
            return Ok(Trial::Inconclusive);
        }
        let credentials = self.credentials(connection).await?;
        match timeout(
            net::REQUEST_TIMEOUT,
            connection.client.extended_card(&credentials),
        )
        .await
        {
            Ok(Ok(_)) => Ok(Trial::Accepted),
            Ok(Err(error)) if error.has_code(&[401]) => Err(self.explain(error.into())),
            _ => Ok(Trial::Inconclusive),
        }
    }
}
