//! Where an agent's card is, and which of its interfaces to use.

use itertools::Itertools;
use url::{Host, Url};

use super::card::Offer;
use super::{Card, Dialect};
use crate::net;

/// Where Google's service and A2A 0.3 over REST serve the card.
const REST_CARD_PATH: &str = "/v1/card";

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub url: Url,
    pub dialect: Dialect,
    pub tenant: String,
    /// The address in the card, when it could not be meant and `url` stands in for it.
    pub advertised: Option<Url>,
}

/// Why none of a card's interfaces can be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InterfaceError {
    #[error("The agent offers only {0}, and askgrid speaks JSON-RPC and REST.")]
    UnknownTransports(String),
    #[error("The card's address {0:?} is not an HTTP URL.")]
    NotHttp(String),
}

/// Whether `url` has the shape of Google's routes, at whichever host.
pub fn is_google(url: &Url) -> bool {
    url.path().contains("/a2a/projects/")
}

/// The URLs to try for the card of the agent at `url`, in order.
pub fn card_urls(url: &Url) -> Vec<Url> {
    if url.path().ends_with(".json") || url.path().ends_with(REST_CARD_PATH) {
        return vec![url.clone()];
    }
    if is_google(url) {
        return vec![net::below(url, REST_CARD_PATH)];
    }
    let mut urls = vec![
        net::below(url, ".well-known/agent-card.json"),
        net::below(url, ".well-known/agent.json"),
        net::below(url, REST_CARD_PATH),
    ];
    if url.path() != "/" {
        urls.push(url.clone());
    }
    urls
}

impl Interface {
    /// The first interface of `card` that askgrid speaks, or a sentence that says why there is
    /// none. `source` is the card's URL, unless it came from a file.
    pub fn choose(card: &Card, source: Option<&Url>) -> Result<Self, String> {
        Self::select(card, source).map_err(|error| error.to_string())
    }

    pub(crate) fn select(card: &Card, source: Option<&Url>) -> Result<Self, InterfaceError> {
        if let Some(url) = source.map(base_of).filter(is_google) {
            return Ok(Self {
                url,
                dialect: Dialect::Google,
                tenant: String::new(),
                advertised: None,
            });
        }
        let offers = offers(card, source);
        for offer in &offers {
            if let Some(dialect) = dialect_of(offer) {
                return Self::from_offer(offer, dialect, source);
            }
        }
        let transports = offers
            .iter()
            .map(|offer| &offer.transport)
            .unique()
            .join(" and ");
        Err(InterfaceError::UnknownTransports(transports))
    }

    fn from_offer(
        offer: &Offer,
        dialect: Dialect,
        source: Option<&Url>,
    ) -> Result<Self, InterfaceError> {
        let base = source.map(base_of);
        let url = match Url::options().base_url(base.as_ref()).parse(&offer.url) {
            Ok(url) if net::is_http(&url) => url,
            _ => return Err(InterfaceError::NotHttp(offer.url.clone())),
        };
        let mut interface = Self {
            dialect: if is_google(&url) {
                Dialect::Google
            } else {
                dialect
            },
            url,
            tenant: offer.tenant.clone(),
            advertised: None,
        };
        if let Some(source) = source
            && is_bind_address(&interface.url, source)
        {
            let mut url = source.clone();
            url.set_path(interface.url.path());
            url.set_query(interface.url.query());
            interface.replace_url(url);
        }
        Ok(interface)
    }

    /// Uses `url` in place of the address that the card gives.
    pub(crate) fn replace_url(&mut self, url: Url) {
        self.advertised = Some(std::mem::replace(&mut self.url, url));
    }
}

/// The address of the agent whose card is at `card_url`.
fn base_of(card_url: &Url) -> Url {
    let path = card_url.path();
    let mut base = card_url.clone();
    if let Some(parent) = path.strip_suffix(REST_CARD_PATH) {
        base.set_path(parent);
    } else if let Some((parent, _)) = path.split_once("/.well-known/") {
        base.set_path(parent);
    }
    base
}

/// Every interface of a card in its order of preference, each with a protocol version.
fn offers(card: &Card, source: Option<&Url>) -> Vec<Offer> {
    // Only 1.0 has `supportedInterfaces`, and a card's own `protocolVersion` is too often wrong to
    // go by.
    let mut offers = Vec::new();
    for offer in &card.supported_interfaces {
        offers.push(with_default_version(offer.clone(), "1.0"));
    }
    let lists_none = card.supported_interfaces.is_empty() && card.additional_interfaces.is_empty();
    if !card.url.is_empty() || lists_none {
        offers.push(with_default_version(preferred_offer(card, source), "0.3"));
    }
    for offer in &card.additional_interfaces {
        offers.push(with_default_version(offer.clone(), "0.3"));
    }
    offers
}

fn with_default_version(mut offer: Offer, version: &str) -> Offer {
    if offer.protocol_version.is_empty() {
        offer.protocol_version = version.into();
    }
    offer
}

/// The interface that a 0.3 card gives in its own `url` and `preferredTransport`.
fn preferred_offer(card: &Card, source: Option<&Url>) -> Offer {
    let came_over_rest = source.is_some_and(|url| url.path().ends_with(REST_CARD_PATH));
    let transport = match card.preferred_transport.as_str() {
        "" if came_over_rest => "HTTP+JSON",
        named => named,
    };
    Offer {
        url: card.url.clone(),
        transport: transport.to_owned(),
        ..Offer::default()
    }
}

fn dialect_of(offer: &Offer) -> Option<Dialect> {
    // Google alone writes `HTTP+JSON`, `HTTP_JSON` and `INTERNAL_HTTP+JSON`.
    let mut letters = offer.transport.to_ascii_uppercase();
    letters.retain(|c| c.is_ascii_alphabetic());
    let is_old = offer.protocol_version.starts_with('0');
    match letters.trim_start_matches("INTERNAL") {
        "" | "JSONRPC" if is_old => Some(Dialect::Rpc03),
        "" | "JSONRPC" => Some(Dialect::Rpc10),
        "HTTPJSON" | "REST" if is_old => Some(Dialect::Rest03),
        "HTTPJSON" | "REST" => Some(Dialect::Rest10),
        _ => None,
    }
}

/// Servers often advertise the address that they bind to, which means nothing from elsewhere.
fn is_bind_address(advertised: &Url, source: &Url) -> bool {
    let is_wildcard = match advertised.host() {
        Some(Host::Ipv4(ip)) => ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.is_unspecified(),
        Some(Host::Domain(_)) | None => false,
    };
    is_wildcard || (net::is_loopback(advertised) && !net::is_loopback(source))
}
