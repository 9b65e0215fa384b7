//! The loopback page that a browser comes back to with an authorization code.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use oauth2::{AuthorizationCode, CsrfToken};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// How long the user has to sign in.
pub(super) const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(600);
/// How long the browser has to fetch its last page.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);
const PATH: &str = "/callback";

type Parameters = HashMap<String, String>;

#[derive(Debug, thiserror::Error)]
pub(super) enum CallbackError {
    #[error("cannot listen for the browser")]
    Listen(#[from] io::Error),
    #[error("the browser did not come back within ten minutes")]
    TimedOut,
    #[error("the server refused: {0}")]
    Refused(String),
}

pub(super) struct Callback {
    listener: TcpListener,
}

impl Callback {
    /// Listens on `port`, or on any free one if that is zero.
    pub async fn listen(port: u16) -> Result<Self, CallbackError> {
        Ok(Self {
            listener: TcpListener::bind(("127.0.0.1", port)).await?,
        })
    }

    pub fn url(&self) -> Result<String, CallbackError> {
        Ok(format!("http://{}{PATH}", self.listener.local_addr()?))
    }

    /// Waits for the visit that carries `state`, and returns its code.
    pub async fn receive(self, state: CsrfToken) -> Result<AuthorizationCode, CallbackError> {
        let (sender, mut visits) = mpsc::unbounded_channel();
        let page = move |Query(parameters): Query<Parameters>| async move {
            if parameters.get("state") != Some(state.secret()) {
                return "This is not the sign-in that askgrid began.";
            }
            // Nobody listens to a visit that comes after the first, or too late.
            sender.send(parameters).ok();
            "You can close this tab and return to askgrid."
        };
        let shutdown = CancellationToken::new();
        let server = axum::serve(self.listener, Router::new().route(PATH, get(page)))
            .with_graceful_shutdown(shutdown.clone().cancelled_owned());
        let shutdown = shutdown.drop_guard();
        let server = tokio::spawn(server.into_future());

        let visit = timeout(SIGN_IN_TIMEOUT, visits.recv()).await;
        drop(shutdown);
        // A refusal ends the process at once, which must not be before the browser has its page.
        timeout(SHUTDOWN_TIMEOUT, server).await.ok();

        let Ok(Some(mut parameters)) = visit else {
            return Err(CallbackError::TimedOut);
        };
        match parameters.remove("code") {
            Some(code) => Ok(AuthorizationCode::new(code)),
            None => Err(CallbackError::Refused(
                parameters.remove("error").unwrap_or_default(),
            )),
        }
    }
}
