//! Where an agent's card is, and which of its interfaces to use.

use itertools::Itertools;
use url::{Host, Url};

use super::card::Offer;
use super::{Card, Dialect};
use crate::net;

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub url: Url,
    pub dialect: Dialect,
    pub tenant: String,
    /// The address in the card, when it could not be meant and `url` stands in for it.
    pub advertised: Option<Url>,
}

/// Whether `url` has the shape of Google's routes, at whichever host.
pub fn is_google(url: &Url) -> bool {
    url.path().contains("/a2a/projects/")
}

/// The places to look for the card of the agent at `url`, in order.
pub fn card_urls(url: &Url) -> Vec<Url> {
    if url.path().ends_with(".json") || url.path().ends_with("/v1/card") {
        vec![url.clone()]
    } else if is_google(url) {
        vec![net::below(url, "v1/card")]
    } else {
        let usual = [
            ".well-known/agent-card.json",
            ".well-known/agent.json",
            "v1/card",
        ];
        let itself = (url.path() != "/").then(|| url.clone());
        usual
            .into_iter()
            .map(|path| net::below(url, path))
            .chain(itself)
            .collect()
    }
}

impl Interface {
    /// The first interface of `card` that askgrid speaks. `source` is the card's URL, unless it came from a file.
    pub fn choose(card: &Card, source: Option<&Url>) -> Result<Self, String> {
        let base = source.map(base_of);
        if let Some(url) = base.clone().filter(is_google) {
            return Ok(Self {
                url,
                dialect: Dialect::Google,
                tenant: String::new(),
                advertised: None,
            });
        }
        let offers = offers(card, source);
        let spoken = offers
            .iter()
            .find_map(|offer| Some((offer, dialect(offer)?)));
        let Some((offer, dialect)) = spoken else {
            let transports = offers
                .iter()
                .map(|offer| &offer.transport)
                .unique()
                .join(" and ");
            return Err(format!(
                "The agent offers only {transports}, and askgrid speaks JSON-RPC and REST."
            ));
        };
        let url = Url::options()
            .base_url(base.as_ref())
            .parse(&offer.url)
            .ok();
        let url = url.filter(net::is_http);
        let url =
            url.ok_or_else(|| format!("The card's address {:?} is not an HTTP URL.", offer.url))?;
        let dialect = if is_google(&url) {
            Dialect::Google
        } else {
            dialect
        };
        let (url, advertised) = match source.and_then(|source| repair(&url, source)) {
            Some(repaired) => (repaired, Some(url)),
            None => (url, None),
        };
        Ok(Self {
            url,
            dialect,
            tenant: offer.tenant.clone(),
            advertised,
        })
    }
}

fn base_of(card_url: &Url) -> Url {
    let path = card_url.path();
    let mut base = card_url.clone();
    base.set_path(
        path.strip_suffix("/v1/card")
            .or_else(|| path.split("/.well-known/").next())
            .unwrap_or(path),
    );
    base
}

fn offers(card: &Card, source: Option<&Url>) -> Vec<Offer> {
    let with_version = |offer: &Offer, fallback: &str| Offer {
        protocol_version: if offer.protocol_version.is_empty() {
            fallback
        } else {
            &offer.protocol_version
        }
        .to_owned(),
        ..offer.clone()
    };
    let transport = match card.preferred_transport.as_str() {
        "" if source.is_some_and(|url| url.path().ends_with("/v1/card")) => "HTTP+JSON",
        named => named,
    };
    let preferred = Offer {
        url: card.url.clone(),
        transport: transport.to_owned(),
        ..Offer::default()
    };
    let has_preferred = !card.url.is_empty()
        || card.supported_interfaces.len() + card.additional_interfaces.len() == 0;
    // Only 1.0 has `supportedInterfaces`, and a card's own `protocolVersion` is too often wrong to go by.
    let new = card
        .supported_interfaces
        .iter()
        .map(|offer| with_version(offer, "1.0"));
    let old = has_preferred
        .then_some(&preferred)
        .into_iter()
        .chain(&card.additional_interfaces);
    new.chain(old.map(|offer| with_version(offer, "0.3")))
        .collect()
}

fn dialect(offer: &Offer) -> Option<Dialect> {
    let transport: String = offer
        .transport
        .to_ascii_uppercase()
        .chars()
        .filter(char::is_ascii_alphabetic)
        .collect();
    let is_old = offer.protocol_version.starts_with('0');
    match transport.trim_start_matches("INTERNAL") {
        "" | "JSONRPC" => Some(if is_old {
            Dialect::Rpc03
        } else {
            Dialect::Rpc10
        }),
        "HTTPJSON" | "REST" => Some(if is_old {
            Dialect::Rest03
        } else {
            Dialect::Rest10
        }),
        _ => None,
    }
}

/// Servers often advertise the address that they bind to, which means nothing from elsewhere.
fn repair(advertised: &Url, source: &Url) -> Option<Url> {
    let is_wildcard = match advertised.host()? {
        Host::Ipv4(ip) => ip.is_unspecified(),
        Host::Ipv6(ip) => ip.is_unspecified(),
        Host::Domain(_) => false,
    };
    (is_wildcard || (net::is_loopback(advertised) && !net::is_loopback(source))).then(|| {
        let mut url = source.clone();
        url.set_path(advertised.path());
        url.set_query(advertised.query());
        url
    })
}
