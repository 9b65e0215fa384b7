//! The credentials that `gcloud` writes for a user of a workforce identity pool, whose type is
//! `external_account_authorized_user`. Google's library does not read them.

use serde::Deserialize;
use serde_json::Value;

use crate::auth::oauth::{OAuthClient, endpoint_url};
use crate::auth::token_store::Token;
use crate::net::Route;

#[derive(Deserialize)]
struct CredentialsFile {
    client_id: String,
    client_secret: String,
    refresh_token: String,
    token_url: String,
}

pub struct WorkforceUser {
    client: OAuthClient,
    file: CredentialsFile,
    token: Option<Token>,
}

impl WorkforceUser {
    pub fn new(json: Value) -> anyhow::Result<Self> {
        let file: CredentialsFile = serde_json::from_value(json)?;
        let url = endpoint_url(&file.token_url)?;
        let http = Route::default().client(&url)?;
        let client = OAuthClient::new(http, url, &file.client_id, Some(file.client_secret.clone()));
        Ok(Self {
            client,
            file,
            token: None,
        })
    }

    pub async fn token(&mut self) -> anyhow::Result<String> {
        if let Some(token) = &self.token
            && token.is_fresh()
        {
            return Ok(token.secret.clone());
        }
        let file = &mut self.file;
        let response = self.client.refresh(&file.refresh_token).await?;
        let token = Token::granted(&response, &file.token_url, &file.client_id);
        if let Some(rotated) = &token.refresh_token {
            file.refresh_token.clone_from(rotated);
        }
        let secret = token.secret.clone();
        self.token = Some(token);
        Ok(secret)
    }
}
