//! A dossier laid out for a person to read.

use itertools::Itertools;
use serde_json::Value;

use super::Dossier;
use crate::a2a::card::{Method, Requirement, Scheme, Signature, Skill};
use crate::a2a::signature::Verdict;
use crate::a2a::{Interface, TOKEN_EXTENSION};
use crate::text;

/// A heading, and labelled lines under it. A line with no label is running text.
pub type Section = (String, Vec<(&'static str, String)>);

const KNOWN_FIELDS: &str = "protocolversion name description url preferredtransport additionalinterfaces \
    supportedinterfaces provider version documentationurl capabilities securityschemes security securityrequirements \
    defaultinputmodes defaultoutputmodes skills supportsauthenticatedextendedcard signatures iconurl";

fn requirements(all: &[Requirement]) -> String {
    let scheme = |(name, scopes): &(String, Vec<String>)| {
        if scopes.is_empty() {
            name.clone()
        } else {
            format!("{name} ({})", scopes.join(", "))
        }
    };
    all.iter()
        .map(|Requirement(set)| {
            if set.is_empty() {
                "nothing".into()
            } else {
                set.iter().map(scheme).join(" and ")
            }
        })
        .join(", or ")
}

fn skill(skill: &Skill) -> Section {
    let mut lines = vec![("", skill.description.clone())];
    lines.extend(
        skill
            .examples
            .iter()
            .map(|example| ("example", example.clone())),
    );
    lines.extend([
        ("id", skill.id.clone()),
        ("tags", skill.tags.join(", ")),
        ("takes", skill.input_modes.join(", ")),
        ("gives", skill.output_modes.join(", ")),
        ("needs", requirements(&skill.security)),
    ]);
    (
        format!(
            "Skill: {}",
            if skill.name.is_empty() {
                &skill.id
            } else {
                &skill.name
            }
        ),
        lines,
    )
}

fn scheme((name, scheme): (&String, &Scheme)) -> Section {
    let mut lines = vec![("", scheme.description.clone())];
    match &scheme.method {
        Method::ApiKey { location, name } => {
            lines.push(("kind", format!("API key, as {name} in the {location}")))
        }
        Method::Http {
            scheme,
            bearer_format,
        } => lines.extend([
            ("kind", format!("HTTP {scheme}")),
            ("format", bearer_format.clone()),
        ]),
        Method::OpenId { url } => lines.extend([
            ("kind", "OpenID Connect".into()),
            ("discovery", url.clone()),
        ]),
        Method::MutualTls => lines.push(("kind", "mutual TLS".into())),
        Method::Unknown(kind) => lines.push(("kind", format!("{kind} (unknown to askgrid)"))),
        Method::OAuth {
            flows,
            metadata_url,
        } => {
            lines.extend([
                ("kind", "OAuth 2".into()),
                ("metadata", metadata_url.clone()),
            ]);
            for (grant, flow) in flows.offered() {
                lines.extend([
                    ("flow", grant.name().into()),
                    ("authorize at", flow.authorization_url.clone()),
                    ("device at", flow.device_authorization_url.clone()),
                    ("token at", flow.token_url.clone()),
                    ("refresh at", flow.refresh_url.clone()),
                ]);
                lines.extend(
                    flow.scopes
                        .iter()
                        .map(|(scope, meaning)| ("scope", format!("{scope}: {meaning}"))),
                );
            }
        }
    }
    (format!("Sign-in scheme: {name}"), lines)
}

impl Dossier {
    /// Every field of the card that holds something, with what the analyst wants first.
    pub fn sections(&self) -> Vec<Section> {
        let (card, dataset) = (&*self.card, self.card.dataset());
        let mut data: Vec<_> = dataset
            .tables
            .into_iter()
            .map(|table| ("table", table))
            .collect();
        data.push(("instructions", dataset.instructions));
        data.extend(
            dataset
                .questions
                .into_iter()
                .map(|question| ("example", question)),
        );

        let mut sections = vec![(card.name.clone(), vec![("", card.description.clone())])];
        sections.extend(card.skills.iter().map(skill));
        sections.extend([
            ("Data".into(), data),
            ("Connection".into(), self.connection()),
            ("About".into(), self.about()),
        ]);
        sections.extend(card.security_schemes.iter().map(scheme));
        sections.extend([
            ("Extensions".into(), self.extensions()),
            ("Signatures".into(), self.signatures()),
        ]);
        sections
            .iter_mut()
            .for_each(|(_, lines)| lines.retain(|(_, text)| !text.trim().is_empty()));
        let is_named = |title: &String| *title == card.name || title.starts_with("Skill");
        sections.retain(|(title, lines)| !lines.is_empty() || is_named(title));
        sections
    }

    fn connection(&self) -> Vec<(&'static str, String)> {
        let card = &*self.card;
        let mut lines = Vec::new();
        match &self.interface {
            Some(Interface {
                url,
                dialect,
                tenant,
                advertised,
            }) => {
                lines.extend([
                    ("in use", format!("{} at {url}", dialect.name())),
                    ("tenant", tenant.clone()),
                ]);
                lines.extend(
                    advertised
                        .iter()
                        .map(|advertised| ("in place of", advertised.to_string())),
                );
                lines.push((
                    "signed in",
                    self.signed_in_with
                        .as_ref()
                        .map_or("no".into(), |with| format!("with {with}")),
                ));
            }
            None => lines.push(("", "This is the card as it was last seen.".into())),
        }
        let words = |words: [&str; 4]| {
            words
                .into_iter()
                .filter(|word| !word.is_empty())
                .join(" · ")
        };
        lines.extend([
            ("needs", requirements(&card.security)),
            (
                "offers",
                words([&card.url, &card.preferred_transport, "", ""]),
            ),
        ]);
        let offers = card
            .supported_interfaces
            .iter()
            .chain(&card.additional_interfaces);
        lines.extend(offers.map(|offer| {
            (
                "offers",
                words([
                    &offer.url,
                    &offer.transport,
                    &offer.protocol_version,
                    &offer.tenant,
                ]),
            )
        }));
        let yes = |flag| if flag { "yes" } else { "no" }.to_owned();
        lines.extend([
            ("protocol", card.protocol_version.clone()),
            ("streaming", yes(card.capabilities.streaming)),
            ("push", yes(card.capabilities.push_notifications)),
            ("extended card", yes(card.has_extended_card())),
            ("takes", card.default_input_modes.join(", ")),
            ("gives", card.default_output_modes.join(", ")),
        ]);
        lines
    }

    fn about(&self) -> Vec<(&'static str, String)> {
        let card = &*self.card;
        let mut lines = vec![
            ("version", card.version.clone()),
            (
                "provider",
                format!("{} {}", card.provider.organization, card.provider.url)
                    .trim()
                    .to_owned(),
            ),
            ("documentation", card.documentation_url.clone()),
            (
                "icon",
                if card.icon_url.starts_with("data:") {
                    text::clip(&card.icon_url, 40)
                } else {
                    card.icon_url.clone()
                },
            ),
        ];
        let all: serde_json::Map<String, Value> =
            serde_json::from_str(card.text()).unwrap_or_default();
        let is_known = |key: &str| {
            KNOWN_FIELDS
                .split(' ')
                .any(|known| known == key.replace('_', "").to_lowercase())
        };
        lines.extend(
            all.iter()
                .filter(|(key, _)| !is_known(key))
                .map(|(key, value)| ("other field", format!("{key}: {value}"))),
        );
        lines
    }

    fn extensions(&self) -> Vec<(&'static str, String)> {
        let listed = &self.card.capabilities.extensions;
        let unlisted = self
            .active_extensions
            .iter()
            .filter(|uri| !listed.iter().any(|extension| extension.uri == **uri));
        let mut lines: Vec<_> = unlisted.map(|uri| ("active", uri.clone())).collect();
        for extension in listed {
            let is_active =
                self.active_extensions.contains(&extension.uri) || extension.uri == TOKEN_EXTENSION;
            let label = match (is_active, extension.required) {
                (true, true) => "active, needed",
                (true, false) => "active",
                (false, true) => "needed",
                (false, false) => "optional",
            };
            let params = (!extension.params.is_empty())
                .then(|| Value::from(extension.params.clone()).to_string());
            let details = [extension.uri.clone(), extension.description.clone()]
                .into_iter()
                .chain(params);
            lines.push((
                label,
                details.filter(|detail| !detail.is_empty()).join("\n"),
            ));
        }
        lines
    }

    fn signatures(&self) -> Vec<(&'static str, String)> {
        let line = |(index, signature): (usize, &Signature)| {
            let unprotected = if signature.header.is_empty() {
                String::new()
            } else {
                Value::from(signature.header.clone()).to_string()
            };
            let header = format!("{} {unprotected}", signature.claims());
            match self.verdicts.get(index) {
                Some(Verdict::Valid(whose)) => ("✓ valid", format!("made with {whose}\n{header}")),
                Some(Verdict::Invalid) => (
                    "✗ invalid",
                    format!("the card is not what was signed\n{header}"),
                ),
                Some(Verdict::NotCheckable(reason)) => {
                    ("not checkable", format!("{reason}\n{header}"))
                }
                None => ("not checked", header),
            }
        };
        self.card.signatures.iter().enumerate().map(line).collect()
    }
}
