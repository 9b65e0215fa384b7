//! Mistakes in `config.toml`, and the lines that they are on.

use std::ops::Range;

use toml_edit::Document;

use crate::net::AddressError;

use crate::text::line_number;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {mistake}")]
pub(super) struct SettingsError {
    line: usize,
    mistake: Mistake,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Mistake {
    /// Holds the parser's message. Its whole report is not used, because that quotes the line,
    /// which may hold a secret.
    #[error("{0}")]
    Toml(String),
    #[error("a saved agent needs an `address`")]
    NoAddress,
    #[error("the header {0} is a secret: write it as {{ env = \"NAME\" }}")]
    SecretHeader(String),
    #[error("settings hold no secret: name a proxy with a password in HTTPS_PROXY")]
    ProxyPassword,
    #[error("`looker` needs all of `instance`, `model` and `explore`, or only a `token`")]
    IncompleteLooker,
    #[error("{error}")]
    Url {
        key: &'static str,
        error: AddressError,
    },
}

impl SettingsError {
    pub fn from_parser(source: &str, span: Option<Range<usize>>, message: &str) -> Self {
        let offset = span.map_or(0, |span| span.start);
        Self {
            line: line_number(source, offset),
            mistake: Mistake::Toml(message.trim().into()),
        }
    }

    pub fn in_agent(source: &str, agent: &str, mistake: Mistake) -> Self {
        let path = match &mistake {
            Mistake::Toml(_) => vec!["agents", agent],
            Mistake::NoAddress => vec!["agents", agent, "address"],
            Mistake::SecretHeader(_) => vec!["agents", agent, "headers"],
            Mistake::ProxyPassword => vec!["agents", agent, "proxy"],
            Mistake::IncompleteLooker => vec!["agents", agent, "looker"],
            Mistake::Url { key, .. } => vec!["agents", agent, key],
        };
        Self {
            line: line_of_key(source, &path),
            mistake,
        }
    }
}

/// The line of the last key of `path` that is there.
pub(super) fn line_of_key(source: &str, path: &[&str]) -> usize {
    let Ok(document) = Document::parse(source) else {
        return 1;
    };
    let mut item = document.as_item();
    let mut offset = 0;
    for name in path {
        let Some((key, child)) = item
            .as_table_like()
            .and_then(|table| table.get_key_value(name))
        else {
            break;
        };
        offset = key.span().map_or(offset, |span| span.start);
        item = child;
    }
    line_number(source, offset)
}
