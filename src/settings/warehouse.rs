//! The settings for BigQuery. They stand under `[google]`, whose own struct cannot gain fields.

use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::net;

/// The names of the fields of [`Warehouse`].
pub(super) const KEYS: [&str; 3] = ["bigquery_endpoint", "bigquery_project", "max_bytes"];
const DEFAULT_CAP: ByteCount = ByteCount(10_000_000_000);
const UNITS: [&str; 6] = ["B", "KB", "MB", "GB", "TB", "PB"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Warehouse {
    /// Where BigQuery is, in place of Google's host.
    #[serde(deserialize_with = "address")]
    pub bigquery_endpoint: Option<Url>,
    /// The project that the user's own queries are billed to.
    pub bigquery_project: Option<String>,
    max_bytes: Option<ByteCount>,
}

impl Warehouse {
    /// The most that one query may bill.
    pub fn cap(&self) -> ByteCount {
        self.max_bytes.unwrap_or(DEFAULT_CAP)
    }
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Url>, D::Error> {
    let text = String::deserialize(deserializer)?;
    net::address(&text).map(Some).map_err(D::Error::custom)
}

/// Bytes that a query reads. A GB is 10⁹ of them, so that a cap is never more than it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ByteCount(pub u64);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a size above zero, such as 500MB, 10GB or 2TB")]
pub(crate) struct NotASize(String);

impl FromStr for ByteCount {
    type Err = NotASize;

    /// Zero is refused, since BigQuery could take it for no cap at all.
    fn from_str(text: &str) -> Result<Self, NotASize> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = text[digits.len()..].to_uppercase();
        let base: f64 = if unit.ends_with("IB") { 1024.0 } else { 1000.0 };
        let unit = unit.replace("IB", "B");
        let is_unit = |known: &&str| *known == unit || known.strip_suffix('B') == Some(&unit);
        let power = UNITS.iter().position(is_unit);
        let bytes = match (digits.trim().parse::<f64>(), power) {
            (Ok(amount), Some(power)) => (amount * base.powi(power as i32)).round(),
            _ => 0.0,
        };
        if (1.0..i64::MAX as f64).contains(&bytes) {
            Ok(Self(bytes as u64))
        } else {
            Err(NotASize(text.to_owned()))
        }
    }
}

impl<'de> Deserialize<'de> for ByteCount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(D::Error::custom)
    }
}

impl fmt::Display for ByteCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.checked_ilog(1000).unwrap_or(0) as usize).min(UNITS.len() - 1);
        let amount = format!("{:.2}", self.0 as f64 / 1000_f64.powi(power as i32));
        let amount = amount.trim_end_matches('0').trim_end_matches('.');
        write!(formatter, "{amount} {}", UNITS[power])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_in_any_usual_spelling() {
        for (text, shown) in [
            ("10GB", "10 GB"),
            ("1.5 gb", "1.5 GB"),
            ("2T", "2 TB"),
            ("1GiB", "1.07 GB"),
            ("100", "100 B"),
        ] {
            assert_eq!(text.parse::<ByteCount>().unwrap().to_string(), shown);
        }
        for text in ["", "0", "-1GB", "GB", "10XB", "inf", "1e30", "NaN"] {
            assert!(text.parse::<ByteCount>().is_err(), "{text}");
        }
    }
}
