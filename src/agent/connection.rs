//! Connecting to an agent: finding its card, and choosing the interface to call.

use std::sync::Arc;

use itertools::Itertools;
use tokio::time::timeout;
use url::Url;

use super::address::{self, Address, read_card_file};
use super::{Agent, CallError, setup_failure};
use crate::a2a::{self, Binding, Call, Card, Client, Dialect, Transport};
use crate::conversation::{Failure, Fault};
use crate::demo;
use crate::limits::Limit;
use crate::net::{self, RequestCredentials};

const MAX_REDIRECTS: usize = 5;

/// An agent whose card has been read.
pub struct Connection {
    pub card: Arc<Card>,
    pub client: Client,
}

impl Connection {
    pub(super) fn url(&self) -> &Url {
        &self.client.interface().url
    }

    pub(super) fn offers_extended_card(&self) -> bool {
        self.card.has_extended_card()
            && self.client.dialect().has_task_routes()
            && !self.client.uses_grpc()
    }
}

#[derive(Clone, Copy)]
pub(super) enum DocumentKind {
    Card,
    /// Any other JSON, up to this size.
    Other(Limit),
}

/// A JSON document, and the URL that served it after any redirects.
pub(super) struct Document {
    pub text: String,
    pub url: Url,
}

impl Agent {
    /// Fetches the card and chooses an interface, once. A failure is tried again next time.
    pub async fn connect(&self) -> Result<Arc<Connection>, CallError> {
        let mut cached = self.connection.lock().await;
        if let Some(connection) = &*cached {
            return Ok(connection.clone());
        }

        let (card, source) = self.find_card().await?;
        let binding = self.choose_binding(&card, source.as_ref())?;
        let url = &binding.interface.url;
        tracing::debug!(
            dialect = binding.name(),
            origin = net::origin(url),
            "chose an interface"
        );
        let http = match binding.transport {
            Transport::Grpc => self.signer.grpc_client(url)?,
            Transport::JsonRpc | Transport::Rest => self.signer.http_client(url)?,
        };
        let client = Client::with_binding(http, binding, self.idle_timeout);
        let mut connection = Connection {
            card: card.into(),
            client,
        };
        if let Some(extended) = self.extended_card(&connection).await {
            connection.card = extended.into();
        }

        let connection = Arc::new(connection);
        *cached = Some(connection.clone());
        Ok(connection)
    }

    /// Checks that the interface answers at all, since a card can come from a file or name another
    /// host than its own.
    pub async fn check_reach(&self, connection: &Connection) -> Result<(), Failure> {
        let url = connection.url();
        let error = if connection.client.uses_grpc() {
            probe_grpc(connection).await
        } else {
            let http = self.signer.http_client(url)?;
            a2a::get_json(&http, url, &RequestCredentials::default())
                .await
                .err()
        };
        match error {
            Some(error @ a2a::Error::Unreachable { .. }) => Err(self.explain(error.into())),
            _ => Ok(()),
        }
    }

    fn choose_binding(&self, card: &Card, source: Option<&Url>) -> Result<Binding, Failure> {
        let wanted = self.options.transport;
        let mut binding = Binding::choose(card, source, wanted).map_err(|error| match wanted {
            Some(_) => Failure::new(
                Fault::Setup,
                error,
                "Change or remove the saved agent's `transport`.",
            ),
            None => Failure::new(Fault::Other, error, "Ask its owner for an HTTP interface."),
        })?;
        let interface = &mut binding.interface;
        // At Google, the endpoint is part of the address already.
        if let Some(endpoint) = &self.profile.endpoint
            && !address::is_at_google(&self.profile.address)
        {
            let mut url = net::address(endpoint).map_err(setup_failure)?;
            if url.path() == "/" || interface.dialect == Dialect::Google {
                url = net::below(&url, interface.url.path());
            }
            interface.replace_url(url);
        }
        Ok(binding)
    }

    /// The card, and its URL unless it is a file.
    async fn find_card(&self) -> Result<(Card, Option<Url>), CallError> {
        let base = match &self.address {
            Address::CardFile(path) => return Ok((read_card_file(path)?, None)),
            Address::Url(url) => url,
            Address::Demo => self.start_demo().await?,
        };
        let (card, source) = self.search_for_card(&a2a::card_urls(base)).await?;
        Ok((card, Some(source)))
    }

    async fn start_demo(&self) -> Result<&Url, Failure> {
        let started = self.demo_url.get_or_try_init(demo::serve).await;
        started.map_err(|error| setup_failure(format!("The demo cannot start: {error}.")))
    }

    /// The first card at any of `urls`. If there is none, the error is the one that says the most.
    async fn search_for_card(&self, urls: &[Url]) -> Result<(Card, Url), CallError> {
        let is_guessing = urls.len() > 1;
        let mut best_error = None;
        for url in urls {
            let document = match self.fetch(url.clone(), DocumentKind::Card).await {
                Ok(document) => document,
                Err(CallError::Theirs(error)) if is_guessing && is_absent(&error) => continue,
                Err(CallError::Theirs(error)) if is_obstructed(&error) => {
                    best_error.get_or_insert(error);
                    continue;
                }
                Err(error) => return Err(error),
            };
            match Card::parse(document.text) {
                // Any JSON object parses as a card, so a guess needs some sign of being one.
                Ok(card) if is_guessing && card.name.is_empty() && card.skills.is_empty() => {}
                Ok(card) => return Ok((card, document.url)),
                Err(error) => {
                    best_error = Some(a2a::Error::Foreign(format!("a malformed card ({error})")));
                }
            }
        }

        if let Some(error) = best_error {
            return Err(error.into());
        }
        let message = format!("There is no agent card at {}.", urls.iter().join(", "));
        let advice = "Check the address, or give the card's own URL.";
        Err(Failure::new(Fault::Other, message, advice).into())
    }

    /// Fetches a JSON document. A redirect to another origin is followed with only the credentials
    /// that its target may have.
    pub(super) async fn fetch(
        &self,
        mut url: Url,
        kind: DocumentKind,
    ) -> Result<Document, CallError> {
        let mut redirects = 0;
        let mut has_renewed = false;
        loop {
            let http = self.signer.http_client(&url)?;
            let credentials = self.signer.credentials(&url, None).await?;
            let fetched = match kind {
                DocumentKind::Card => a2a::get_card(&http, &url, &credentials).await,
                DocumentKind::Other(limit) => {
                    a2a::get_json_within(http.get(url.clone()), &url, &credentials, limit).await
                }
            };
            match fetched {
                Ok(text) => return Ok(Document { text, url }),
                Err(a2a::Error::Redirected(target)) if redirects < MAX_REDIRECTS => {
                    url = net::address(&target).map_err(setup_failure)?;
                    redirects += 1;
                }
                Err(error) if error.has_code(&[401]) && !has_renewed => {
                    let can_renew = self.signer.discard_tokens(&credentials).await;
                    if !can_renew {
                        return Err(error.into());
                    }
                    has_renewed = true;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// The card that signed-in users get, if there is one and nothing goes wrong on the way to it.
    async fn extended_card(&self, connection: &Connection) -> Option<Card> {
        let public = &*connection.card;
        if !connection.offers_extended_card() || self.signer.source(Some(public)).is_none() {
            return None;
        }
        let credentials = self
            .signer
            .credentials(connection.url(), Some(public))
            .await
            .ok()?;
        let request = connection.client.extended_card(&credentials);
        let Ok(Ok(text)) = timeout(net::REQUEST_TIMEOUT, request).await else {
            return None;
        };
        let extended = Card::parse(text).ok()?;
        // An extended card that leaves out how to sign in would leave us signed out.
        let keeps_schemes = extended.security_schemes.len() >= public.security_schemes.len();
        (keeps_schemes && !extended.name.is_empty()).then_some(extended)
    }
}

/// A gRPC server hangs up on anything but a call, so this asks for a task that it will not have.
async fn probe_grpc(connection: &Connection) -> Option<a2a::Error> {
    let unsigned = RequestCredentials::default();
    let call = connection
        .client
        .call(Call::Get("askgrid-doctor"), &unsigned);
    let cause = match timeout(net::REQUEST_TIMEOUT, call).await {
        Ok(Err(a2a::Error::Cut(cause))) => cause,
        Ok(answer) => return answer.err(),
        Err(_) => net::TIMED_OUT.into(),
    };
    Some(a2a::Error::Unreachable {
        origin: net::origin(connection.url()),
        cause,
    })
}

/// Whether the server says that it has no document at a URL, as it also does of an endpoint that
/// takes only calls.
fn is_absent(error: &a2a::Error) -> bool {
    error.has_code(&[400, 404, 405, 406, 415, 501])
}

/// Whether something stands in front of a URL, such as a sign-in page.
fn is_obstructed(error: &a2a::Error) -> bool {
    error.has_code(&[401, 403]) || matches!(error, a2a::Error::Foreign(_))
}
