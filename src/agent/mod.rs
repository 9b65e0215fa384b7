//! An agent as the user has set it up: its card, its credentials, and the calls that need both.

pub mod address;
mod advice;
pub mod catalogue;
mod dossier;
mod request;
mod sections;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use address::Address;
use anyhow::{Context, anyhow};
pub use dossier::Dossier;
use itertools::Itertools;
pub use request::{DATA, attachment, check_attachment};
use tokio::sync::{Mutex, OnceCell};
use url::Url;

use crate::a2a::{self, Call, Card, Client, Dialect, Events, Interface};
use crate::auth::google::Google;
use crate::auth::{Dialogue, Signer};
use crate::conversation::{Failure, Fault};
use crate::net::{self, Proof};
use crate::settings::{AgentChoice, Auth, Profile, Settings};
use crate::{demo, files, limits, text};

pub struct Agent {
    choice: AgentChoice,
    profile: Profile,
    address: Address,
    signer: Signer,
    idle: Duration,
    demo: OnceCell<Url>,
    link: Mutex<Option<Arc<Link>>>,
}

/// An agent whose card has been read.
pub struct Link {
    pub card: Arc<Card>,
    pub client: Client,
}

/// A call that went wrong before or after it left.
#[derive(Debug)]
pub enum Trouble {
    Ours(Failure),
    Theirs(a2a::Error),
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        Self::Ours(failure)
    }
}

impl From<a2a::Error> for Trouble {
    fn from(error: a2a::Error) -> Self {
        Self::Theirs(error)
    }
}

fn setup(cause: impl std::fmt::Display) -> Failure {
    Failure::new(Fault::Setup, text::sentence(&cause), "")
}

fn read_card_file(path: &Path) -> Result<Card, Failure> {
    let text = files::read_text(path, limits::CARD).map_err(setup)?;
    Card::parse(text)
        .map_err(|error| setup(format!("{} is not an agent card: {error}.", path.display())))
}

fn offers_extended_card(card: &Card, client: &Client) -> bool {
    card.has_extended_card() && client.dialect().has_task_routes()
}

/// The origin that an agent's credentials are for. The demo has none, and gets none.
fn origin(address: &Address) -> Result<Option<Url>, Failure> {
    Ok(match address {
        Address::Demo => None,
        Address::Url(url) => Some(url.clone()),
        Address::CardFile(path) => Some(
            Interface::choose(&read_card_file(path)?, None)
                .map_err(setup)?
                .url,
        ),
    })
}

/// Pairs `token` with the origin of the agent that the user named. An imported context names none.
pub fn entrusted(
    token: Option<String>,
    named: &AgentChoice,
    settings: &Settings,
) -> Option<(Url, String)> {
    let token = token.filter(|_| !named.imported)?;
    let address = Address::parse(&settings.profile(named)).ok()?;
    Some((origin(&address).ok()??, token))
}

/// `choice` once it is known to make sense, with a card file's path made to work from any folder.
pub fn checked(mut choice: AgentChoice, settings: &Settings) -> Result<AgentChoice, Failure> {
    let profile = settings.profile(&choice);
    request::table_references(&profile.tables)?;
    profile
        .trust
        .iter()
        .try_for_each(|origin| net::address(origin).map(drop))
        .map_err(setup)?;
    if let Address::CardFile(path) = Address::parse(&profile).map_err(setup)? {
        choice.address = path.to_string_lossy().into_owned();
    }
    Ok(choice)
}

impl Agent {
    /// Sets an agent up, with no network. `token` is `ASKGRID_TOKEN` with the origin that it is for.
    pub fn new(
        choice: AgentChoice,
        settings: &Settings,
        data: &Path,
        token: Option<&(Url, String)>,
    ) -> Result<Self, Failure> {
        let mut profile = settings.profile(&choice);
        let address = Address::parse(&profile).map_err(setup)?;
        profile.trust.extend(profile.endpoint.clone());
        let origin = origin(&address)?;
        let is_google = |url: &Url| {
            profile.auth == Some(Auth::Google)
                || address::is_at_google(&profile.address)
                || address::is_google_host(url)
        };
        let google = origin
            .as_ref()
            .is_some_and(is_google)
            .then(|| Google::new(settings.google.clone()));
        let token = token.filter(|(named, _)| {
            origin
                .as_ref()
                .is_some_and(|url| url.origin() == named.origin())
        });
        let signer = Signer::new(
            profile.clone(),
            origin.as_ref(),
            token.map(|(_, token)| token.clone()),
            google,
            data,
        );
        Ok(Self {
            choice,
            profile,
            address,
            signer,
            idle: settings.idle_timeout(),
            demo: OnceCell::new(),
            link: Mutex::default(),
        })
    }

    /// Fetches the card and chooses an interface, once. A failure is tried again next time.
    pub async fn link(&self) -> Result<Arc<Link>, Trouble> {
        let mut kept = self.link.lock().await;
        if let Some(link) = &*kept {
            return Ok(link.clone());
        }
        let (card, source) = self.find_card().await?;
        let mut interface = Interface::choose(&card, source.as_ref()).map_err(|cause| {
            Failure::new(Fault::Other, cause, "Ask its owner for an HTTP interface.")
        })?;
        if let Some(endpoint) = self
            .profile
            .endpoint
            .as_deref()
            .filter(|_| !address::is_at_google(&self.profile.address))
        {
            let mut url = net::address(endpoint).map_err(setup)?;
            if url.path() == "/" || interface.dialect == Dialect::Google {
                url = net::below(&url, interface.url.path().trim_start_matches('/'));
            }
            interface.advertised = Some(std::mem::replace(&mut interface.url, url));
        }
        tracing::debug!(
            dialect = interface.dialect.name(),
            origin = net::origin(&interface.url),
            "chose an interface"
        );
        let client = Client::new(self.signer.client(&interface.url)?, interface, self.idle);
        let card = self.extended_card(&card, &client).await.unwrap_or(card);
        Ok(kept
            .insert(Arc::new(Link {
                card: card.into(),
                client,
            }))
            .clone())
    }

    async fn find_card(&self) -> Result<(Card, Option<Url>), Trouble> {
        let base = match &self.address {
            Address::CardFile(path) => return Ok((read_card_file(path)?, None)),
            Address::Url(url) => url,
            Address::Demo => self
                .demo
                .get_or_try_init(demo::serve)
                .await
                .map_err(|error| setup(format!("The demo cannot start: {error}.")))?,
        };
        let places = a2a::card_urls(base);
        let mut telling = None;
        for place in &places {
            match self.fetch(place.clone()).await {
                Ok((text, source)) => match Card::parse(text) {
                    Ok(card)
                        if !card.name.is_empty()
                            || !card.skills.is_empty()
                            || places.len() == 1 =>
                    {
                        return Ok((card, Some(source)));
                    }
                    Ok(_) => {}
                    Err(error) => {
                        telling = Some(a2a::Error::Foreign(format!("a malformed card ({error})")))
                    }
                },
                Err(Trouble::Theirs(error))
                    if places.len() > 1 && error.has_code(&[400, 404, 405]) => {}
                Err(Trouble::Theirs(error))
                    if error.has_code(&[401, 403]) || matches!(error, a2a::Error::Foreign(_)) =>
                {
                    telling = telling.or(Some(error))
                }
                Err(trouble) => return Err(trouble),
            }
        }
        let message = format!("There is no agent card at {}.", places.iter().join(", "));
        Err(telling.map_or_else(
            || {
                Failure::new(
                    Fault::Other,
                    message,
                    "Check the address, or give the card's own URL.",
                )
                .into()
            },
            Trouble::Theirs,
        ))
    }

    /// A JSON document, and where it was in the end. A redirect is followed with only what its target may have.
    async fn fetch(&self, mut url: Url) -> Result<(String, Url), Trouble> {
        let (mut hops, mut refreshed) = (0, false);
        loop {
            match a2a::get_json(
                &self.signer.client(&url)?,
                &url,
                &self.signer.proof(&url, None).await?,
            )
            .await
            {
                Ok(text) => return Ok((text, url)),
                Err(a2a::Error::Redirected(target)) if hops < 5 => {
                    (url, hops) = (net::address(&target).map_err(setup)?, hops + 1)
                }
                Err(error)
                    if error.has_code(&[401]) && !refreshed && self.signer.refresh().await =>
                {
                    refreshed = true
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn extended_card(&self, card: &Card, client: &Client) -> Option<Card> {
        if !offers_extended_card(card, client) || self.signer.in_use(Some(card)).is_none() {
            return None;
        }
        let proof = self
            .signer
            .proof(&client.interface().url, Some(card))
            .await
            .ok()?;
        let text = tokio::time::timeout(net::PATIENCE, client.extended_card(&proof))
            .await
            .ok()?
            .ok()?;
        // An extended card that leaves out how to sign in would leave us signed out.
        Card::parse(text).ok().filter(|extended| {
            !extended.name.is_empty()
                && extended.security_schemes.len() >= card.security_schemes.len()
        })
    }

    /// Signs and makes a call. After a 401, which means that no work began, it tries once more with fresh tokens.
    pub async fn call(&self, link: &Link, call: Call<'_>) -> Result<(Dialect, Events), Trouble> {
        match link.client.call(call, &self.proof(link).await?).await {
            Err(error) if error.has_status(&[401]) && self.signer.refresh().await => {
                Ok(link.client.call(call, &self.proof(link).await?).await?)
            }
            outcome => Ok(outcome?),
        }
    }

    pub async fn proof(&self, link: &Link) -> Result<Proof, Failure> {
        let mut proof = self
            .signer
            .proof(&link.client.interface().url, Some(&link.card))
            .await?;
        for secret in self.profile.body_secrets() {
            proof.secrets.extend(self.signer.secret(secret).await.ok());
        }
        Ok(proof)
    }

    /// Starts to download a linked file. Only the agent's own origin is shown its credentials.
    pub async fn download(&self, address: &str) -> anyhow::Result<reqwest::Response> {
        let url = Url::parse(address).ok().filter(net::is_http);
        let mut url = url
            .with_context(|| format!("only http and https links can be fetched, not {address}"))?;
        let send = async |request: reqwest::RequestBuilder| {
            tokio::time::timeout(net::PATIENCE, request.send())
                .await?
                .map_err(|error| anyhow!(net::cause(error)))
        };
        let response = 'response: {
            if self.signer.trusts(&url) {
                let card = self.link().await.ok().map(|link| link.card.clone());
                let proof = self.signer.proof(&url, card.as_deref()).await?;
                let response = send(proof.sign(self.signer.client(&url)?.get(url.clone()))).await?;
                // An agent often hands a download on to a store, with an address that is its own permission.
                let Some(target) = net::redirection(&response) else {
                    break 'response response;
                };
                url = target;
            }
            send(self.signer.route(&url).anonymous_client(&url)?.get(url)).await?
        };
        anyhow::ensure!(
            response.status().is_success(),
            "the server answered {}",
            response.status()
        );
        Ok(response)
    }

    pub async fn login(&self, user: &Dialogue) -> anyhow::Result<()> {
        let card = match self.signer.google() {
            Some(_) => None,
            None => match self.link().await.map_err(|trouble| self.explain(trouble)) {
                Ok(link) => Some(link.card.clone()),
                Err(Failure {
                    fault: Fault::SignIn,
                    ..
                }) => None,
                Err(failure) => return Err(failure.into()),
            },
        };
        self.signer.login(card.as_deref(), user).await?;
        match self.link.lock().await.clone() {
            Some(link) => Ok(self.try_credentials(&link).await.map(drop)?),
            None => Ok(()),
        }
    }

    pub fn logout(&self) -> anyhow::Result<bool> {
        self.signer.logout()
    }

    pub fn shares_account(&self, other: &Self) -> bool {
        self.signer.shares_account(&other.signer)
    }

    /// Checks that the credentials can be had, and that the agent takes them if it can be asked, and says which they are.
    pub async fn check_credentials(&self, link: Option<&Link>) -> Result<String, Failure> {
        let card = link.map(|link| &*link.card);
        if let Some(origin) = origin(&self.address)? {
            self.signer.proof(&origin, card).await?;
        }
        match (self.signer.in_use(card), link) {
            (None, _) if card.is_some_and(Card::requires_credentials) => Err(Failure::new(
                Fault::SignIn,
                "The card asks for credentials, and there are none.",
                self.sign_in_advice(),
            )),
            (None, _) => Ok("none".into()),
            (Some(name), Some(link)) if self.try_credentials(link).await? => Ok(name),
            (Some(name), _) => Ok(format!(
                "{name} (only a question can show that the agent takes them)"
            )),
        }
    }

    /// Tries the credentials on the extended card, the one call that needs them and starts no work, if there is one.
    async fn try_credentials(&self, link: &Link) -> Result<bool, Failure> {
        if !offers_extended_card(&link.card, &link.client) {
            return Ok(false);
        }
        match tokio::time::timeout(
            net::PATIENCE,
            link.client.extended_card(&self.proof(link).await?),
        )
        .await
        {
            Ok(Err(error)) if error.has_code(&[401]) => Err(self.explain(error.into())),
            outcome => Ok(matches!(outcome, Ok(Ok(_)))),
        }
    }

    /// A card can come from a file, or name another host than its own. Any answer to a bare request will do.
    pub async fn check_reach(&self, link: &Link) -> Result<(), Failure> {
        let url = &link.client.interface().url;
        match a2a::get_json(&self.signer.client(url)?, url, &Proof::default()).await {
            Err(error @ a2a::Error::Unreachable { .. }) => Err(self.explain(error.into())),
            _ => Ok(()),
        }
    }
}
