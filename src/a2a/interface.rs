//! Where an agent's card is, and which of its interfaces to use.

use std::fmt;

use itertools::Itertools;
use serde::Deserialize;
use url::{Host, Url};

use super::card::Offer;
use super::{Card, Dialect};
use crate::net;

/// Where Google's service and A2A 0.3 over REST serve the card.
const REST_CARD_PATH: &str = "/v1/card";
const WELL_KNOWN_PATH: &str = "/.well-known/agent-card.json";

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub url: Url,
    pub dialect: Dialect,
    pub tenant: String,
    /// The address in the card, when it could not be meant and `url` stands in for it.
    pub advertised: Option<Url>,
}

/// How calls travel. The names are those of the `transport` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transport {
    JsonRpc,
    Rest,
    Grpc,
}

impl fmt::Display for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::JsonRpc => "JSON-RPC",
            Self::Rest => "REST",
            Self::Grpc => "gRPC",
        })
    }
}

impl From<Dialect> for Transport {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Rpc03 | Dialect::Rpc10 => Self::JsonRpc,
            Dialect::Google | Dialect::Rest03 | Dialect::Rest10 => Self::Rest,
        }
    }
}

/// An interface with its transport. Over gRPC the dialect is that of 1.0 over REST, which is the
/// JSON form of the same messages.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub interface: Interface,
    pub transport: Transport,
}

/// Why none of a card's interfaces can be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InterfaceError {
    #[error("The agent offers only {0}. askgrid speaks JSON-RPC and REST, and gRPC with A2A 1.0.")]
    UnknownTransports(String),
    #[error("The agent offers no {0} interface that askgrid speaks.")]
    NotOffered(Transport),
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
        net::below(url, WELL_KNOWN_PATH),
        net::below(url, ".well-known/agent.json"),
        net::below(url, REST_CARD_PATH),
    ];
    if url.path() != "/" {
        let mut at_root = url.clone();
        at_root.set_path(WELL_KNOWN_PATH);
        urls.extend([url.clone(), at_root]);
    }
    urls
}

impl Binding {
    /// The interface of `card` to use: the first of the `wanted` transport, or else the first over
    /// HTTP, or else the first over gRPC. `source` is the card's URL, unless it came from a file.
    pub fn choose(
        card: &Card,
        source: Option<&Url>,
        wanted: Option<Transport>,
    ) -> Result<Self, InterfaceError> {
        if let Some(url) = source.map(base_of).filter(is_google) {
            return Self::at_google(url, wanted);
        }
        let offers = offers(card, source);
        let chosen = offers
            .iter()
            .filter_map(|offer| Some((offer, protocol_of(offer)?)))
            .filter(|(_, (transport, _))| wanted.is_none_or(|wanted| wanted == *transport))
            .min_by_key(|(_, (transport, _))| *transport == Transport::Grpc);
        match (chosen, wanted) {
            (Some((offer, (transport, dialect))), _) => {
                Self::from_offer(offer, transport, dialect, source)
            }
            (None, Some(wanted)) => Err(InterfaceError::NotOffered(wanted)),
            (None, None) => {
                let transports = offers
                    .iter()
                    .map(|offer| &offer.transport)
                    .unique()
                    .join(" and ");
                Err(InterfaceError::UnknownTransports(transports))
            }
        }
    }

    /// Google's cards cannot be trusted for an address or a version, but its routes are fixed.
    fn at_google(url: Url, wanted: Option<Transport>) -> Result<Self, InterfaceError> {
        if let Some(wanted @ (Transport::JsonRpc | Transport::Grpc)) = wanted {
            return Err(InterfaceError::NotOffered(wanted));
        }
        let interface = Interface {
            url,
            dialect: Dialect::Google,
            tenant: String::new(),
            advertised: None,
        };
        Ok(Self {
            interface,
            transport: Transport::Rest,
        })
    }

    fn from_offer(
        offer: &Offer,
        transport: Transport,
        dialect: Dialect,
        source: Option<&Url>,
    ) -> Result<Self, InterfaceError> {
        let is_grpc = transport == Transport::Grpc;
        let url = if is_grpc {
            grpc_url(&offer.url, source)
        } else {
            http_url(&offer.url, source)
        };
        let url = url.ok_or_else(|| InterfaceError::NotHttp(offer.url.clone()))?;
        let mut interface = Interface {
            dialect: if is_google(&url) && !is_grpc {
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
            let url = if is_grpc {
                at_host_of(source, &interface.url)
            } else {
                at_origin_of(source, &interface.url)
            };
            interface.replace_url(url);
        }
        Ok(Self {
            interface,
            transport,
        })
    }

    /// The protocol in words, such as `A2A 1.0 over gRPC`.
    pub fn name(&self) -> &'static str {
        match self.transport {
            Transport::Grpc => "A2A 1.0 over gRPC",
            Transport::JsonRpc | Transport::Rest => self.interface.dialect.name(),
        }
    }
}

impl Interface {
    /// The first interface of `card` that [`Client::new`](super::Client::new) can call, or a
    /// sentence that says why there is none. `source` is the card's URL, unless it came from a
    /// file.
    pub fn choose(card: &Card, source: Option<&Url>) -> Result<Self, String> {
        let binding = Binding::choose(card, source, None).map_err(|error| error.to_string())?;
        if binding.transport == Transport::Grpc {
            return Err(
                "The agent offers only GRPC, and this client speaks JSON-RPC and REST.".into(),
            );
        }
        Ok(binding.interface)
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

/// The transport and dialect of an offer, if askgrid speaks them.
fn protocol_of(offer: &Offer) -> Option<(Transport, Dialect)> {
    // Google alone writes `HTTP+JSON`, `HTTP_JSON` and `INTERNAL_HTTP+JSON`.
    let mut letters = offer.transport.to_ascii_uppercase();
    letters.retain(|c| c.is_ascii_alphabetic());
    let is_old = offer.protocol_version.starts_with('0');
    let dialect = match letters.trim_start_matches("INTERNAL") {
        "" | "JSONRPC" if is_old => Dialect::Rpc03,
        "" | "JSONRPC" => Dialect::Rpc10,
        "HTTPJSON" | "REST" if is_old => Dialect::Rest03,
        "HTTPJSON" | "REST" => Dialect::Rest10,
        "GRPC" if !is_old => return Some((Transport::Grpc, Dialect::Rest10)),
        _ => return None,
    };
    Some((dialect.into(), dialect))
}

/// An address may be relative to that of its card.
fn http_url(address: &str, source: Option<&Url>) -> Option<Url> {
    let base = source.map(base_of);
    Url::options()
        .base_url(base.as_ref())
        .parse(address)
        .ok()
        .filter(net::is_http)
}

/// A gRPC address is usually a bare `host:port`, which does not say whether it has TLS. It is taken
/// to, unless its card came without TLS or is a file that names this machine.
fn grpc_url(address: &str, source: Option<&Url>) -> Option<Url> {
    let authority = match address.split_once("://") {
        Some(("http" | "https", _)) => return net::http_url(address),
        Some(("grpcs", authority)) => return net::http_url(&format!("https://{authority}")),
        Some(("grpc" | "dns", authority)) => authority,
        Some(_) => return None,
        None => address,
    };
    let secure = net::http_url(&format!("https://{authority}"))?;
    let is_plain = match source {
        Some(source) => source.scheme() == "http",
        None => net::is_loopback(&secure),
    };
    let has_tls_port = secure.port().is_none();
    if is_plain && !has_tls_port {
        net::http_url(&format!("http://{authority}"))
    } else {
        Some(secure)
    }
}

fn at_origin_of(source: &Url, advertised: &Url) -> Url {
    let mut url = source.clone();
    url.set_path(advertised.path());
    url.set_query(advertised.query());
    url
}

/// gRPC has a port of its own, so only the host is the card's.
fn at_host_of(source: &Url, advertised: &Url) -> Url {
    let mut url = advertised.clone();
    match url.set_host(source.host_str()) {
        Ok(()) => url,
        Err(_) => source.clone(),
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
