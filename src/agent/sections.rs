//! An agent's details, laid out for a person to read.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::AgentDetails;
use crate::a2a::card::{Extension, Flows, Method, Requirement, Scheme, Skill};
use crate::a2a::signature::Verdict;
use crate::a2a::{Binding, Card, TOKEN_EXTENSION};
use crate::text;

/// A heading, and labelled lines under it. A line with no label is running text.
pub type Section = (String, Vec<(&'static str, String)>);

/// The card's fields that have lines of their own, in lower case and without underscores.
const KNOWN_FIELDS: [&str; 20] = [
    "protocolversion",
    "name",
    "description",
    "url",
    "preferredtransport",
    "additionalinterfaces",
    "supportedinterfaces",
    "provider",
    "version",
    "documentationurl",
    "capabilities",
    "securityschemes",
    "security",
    "securityrequirements",
    "defaultinputmodes",
    "defaultoutputmodes",
    "skills",
    "supportsauthenticatedextendedcard",
    "signatures",
    "iconurl",
];

/// The lines of one section.
#[derive(Default)]
pub(super) struct Lines(pub Vec<(&'static str, String)>);

impl Lines {
    pub fn describing(description: &str) -> Self {
        let mut lines = Self::default();
        lines.add("", description);
        lines
    }

    /// Adds a line, unless it would say nothing.
    pub fn add(&mut self, label: &'static str, text: impl Into<String>) {
        let text = text.into();
        if !text.trim().is_empty() {
            self.0.push((label, text));
        }
    }

    fn add_each(&mut self, label: &'static str, texts: &[String]) {
        for text in texts {
            self.add(label, text);
        }
    }
}

impl AgentDetails {
    /// Every field of the card that holds something, with what the analyst wants first.
    pub fn sections(&self) -> Vec<Section> {
        let card = &*self.card;
        // The agent and its skills are worth naming even with nothing more to say of them.
        let mut sections = vec![(card.name.clone(), Lines::describing(&card.description).0)];
        for skill in &card.skills {
            let name = if skill.name.is_empty() {
                &skill.id
            } else {
                &skill.name
            };
            sections.push((format!("Skill: {name}"), skill_lines(skill).0));
        }

        let mut add = |heading: &str, Lines(lines)| {
            if !lines.is_empty() {
                sections.push((heading.to_owned(), lines));
            }
        };
        add("Data", data_lines(card));
        add("Connection", self.connection_lines());
        add("About", about_lines(card));
        for (name, scheme) in &card.security_schemes {
            add(&format!("Sign-in scheme: {name}"), scheme_lines(scheme));
        }
        add("Extensions", self.extension_lines());
        add("Signatures", self.signature_lines());
        sections
    }

    fn connection_lines(&self) -> Lines {
        let card = &*self.card;
        let mut lines = match &self.binding {
            Some(binding) => self.interface_lines(binding),
            None => Lines::describing("This is the card as it was last seen."),
        };
        lines.add("needs", describe_requirements(&card.security));
        lines.add(
            "offers",
            join_filled(&[&card.url, &card.preferred_transport], " · "),
        );
        for offer in card
            .supported_interfaces
            .iter()
            .chain(&card.additional_interfaces)
        {
            let facts = [
                &offer.url,
                &offer.transport,
                &offer.protocol_version,
                &offer.tenant,
            ];
            lines.add("offers", join_filled(&facts, " · "));
        }
        lines.add("protocol", &card.protocol_version);
        lines.add("streaming", yes_or_no(card.capabilities.streaming));
        lines.add("push", yes_or_no(card.capabilities.push_notifications));
        lines.add("extended card", yes_or_no(card.has_extended_card()));
        lines.add("takes", card.default_input_modes.join(", "));
        lines.add("gives", card.default_output_modes.join(", "));
        lines
    }

    fn interface_lines(&self, binding: &Binding) -> Lines {
        let interface = &binding.interface;
        let mut lines = Lines::default();
        lines.add("in use", format!("{} at {}", binding.name(), interface.url));
        lines.add("tenant", &interface.tenant);
        if let Some(advertised) = &interface.advertised {
            lines.add("in place of", advertised.as_str());
        }
        match &self.credential_source {
            Some(source) => lines.add("signed in", format!("with {source}")),
            None => lines.add("signed in", "no"),
        }
        lines
    }

    fn extension_lines(&self) -> Lines {
        let mut lines = Lines::default();
        for uri in &self.active_extensions {
            if !self.card.lists_extension(uri) {
                lines.add("active", uri);
            }
        }
        for extension in &self.card.capabilities.extensions {
            let facts = [
                &extension.uri,
                &extension.description,
                &json_or_empty(&extension.params),
            ];
            lines.add(self.extension_label(extension), join_filled(&facts, "\n"));
        }
        lines
    }

    fn extension_label(&self, extension: &Extension) -> &'static str {
        let is_active =
            extension.uri == TOKEN_EXTENSION || self.active_extensions.contains(&extension.uri);
        if is_active && extension.required {
            "active, needed"
        } else if is_active {
            "active"
        } else if extension.required {
            "needed"
        } else {
            "optional"
        }
    }

    fn signature_lines(&self) -> Lines {
        let mut lines = Lines::default();
        for (index, signature) in self.card.signatures.iter().enumerate() {
            let headers = format!(
                "{} {}",
                signature.claims(),
                json_or_empty(&signature.header)
            );
            match self.verdicts.get(index) {
                Some(Verdict::Valid(key)) => {
                    lines.add("✓ valid", format!("made with {key}\n{headers}"))
                }
                Some(Verdict::Invalid) => {
                    lines.add(
                        "✗ invalid",
                        format!("the card is not what was signed\n{headers}"),
                    );
                }
                Some(Verdict::NotCheckable(reason)) => {
                    lines.add("not checkable", format!("{reason}\n{headers}"));
                }
                None => lines.add("not checked", headers),
            }
        }
        lines
    }
}

fn skill_lines(skill: &Skill) -> Lines {
    let mut lines = Lines::describing(&skill.description);
    lines.add_each("example", &skill.examples);
    lines.add("id", &skill.id);
    lines.add("tags", skill.tags.join(", "));
    lines.add("takes", skill.input_modes.join(", "));
    lines.add("gives", skill.output_modes.join(", "));
    lines.add("needs", describe_requirements(&skill.security));
    lines
}

fn data_lines(card: &Card) -> Lines {
    let dataset = card.dataset();
    let mut lines = Lines::default();
    lines.add_each("table", &dataset.tables);
    lines.add("instructions", dataset.instructions);
    lines.add_each("example", &dataset.questions);
    lines
}

fn about_lines(card: &Card) -> Lines {
    let mut lines = Lines::default();
    lines.add("version", &card.version);
    lines.add(
        "provider",
        format!("{} {}", card.provider.organization, card.provider.url).trim(),
    );
    lines.add("documentation", &card.documentation_url);
    if card.icon_url.starts_with("data:") {
        lines.add("icon", text::clip(&card.icon_url, 40));
    } else {
        lines.add("icon", &card.icon_url);
    }

    let fields: Map<String, Value> = serde_json::from_str(card.text()).unwrap_or_default();
    for (key, value) in fields {
        if !KNOWN_FIELDS.contains(&key.replace('_', "").to_lowercase().as_str()) {
            lines.add("other field", format!("{key}: {value}"));
        }
    }
    lines
}

fn scheme_lines(scheme: &Scheme) -> Lines {
    let mut lines = Lines::describing(&scheme.description);
    match &scheme.method {
        Method::ApiKey { location, name } => {
            lines.add("kind", format!("API key, as {name} in the {location}"));
        }
        Method::Http {
            scheme,
            bearer_format,
        } => {
            lines.add("kind", format!("HTTP {scheme}"));
            lines.add("format", bearer_format);
        }
        Method::OAuth {
            flows,
            metadata_url,
        } => {
            lines.add("kind", "OAuth 2");
            lines.add("metadata", metadata_url);
            add_flows(&mut lines, flows);
        }
        Method::OpenId { url } => {
            lines.add("kind", "OpenID Connect");
            lines.add("discovery", url);
        }
        Method::MutualTls => lines.add("kind", "mutual TLS"),
        Method::Unknown(kind) => lines.add("kind", format!("{kind} (unknown to askgrid)")),
    }
    lines
}

fn add_flows(lines: &mut Lines, flows: &Flows) {
    for (grant, flow) in flows.offered() {
        lines.add("flow", grant.name());
        lines.add("authorize at", &flow.authorization_url);
        lines.add("device at", &flow.device_authorization_url);
        lines.add("token at", &flow.token_url);
        lines.add("refresh at", &flow.refresh_url);
        for (scope, meaning) in &flow.scopes {
            lines.add("scope", format!("{scope}: {meaning}"));
        }
    }
}

/// `oauth (read, write) and key, or nothing`.
fn describe_requirements(alternatives: &[Requirement]) -> String {
    alternatives.iter().map(describe_requirement).join(", or ")
}

fn describe_requirement(Requirement(schemes): &Requirement) -> String {
    if schemes.is_empty() {
        return "nothing".into();
    }
    let with_scopes = |(name, scopes): &(String, Vec<String>)| {
        if scopes.is_empty() {
            name.clone()
        } else {
            format!("{name} ({})", scopes.join(", "))
        }
    };
    schemes.iter().map(with_scopes).join(" and ")
}

pub(super) fn join_filled(texts: &[&String], separator: &str) -> String {
    texts.iter().filter(|text| !text.is_empty()).join(separator)
}

fn json_or_empty(members: &Map<String, Value>) -> String {
    if members.is_empty() {
        String::new()
    } else {
        Value::from(members.clone()).to_string()
    }
}

fn yes_or_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}
