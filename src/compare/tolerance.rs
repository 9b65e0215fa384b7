//! How far two numbers may lie apart and still count as the same.

use std::fmt;
use std::str::FromStr;

use bigdecimal::BigDecimal;

use crate::table::{self, Number};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Tolerance {
    Absolute(BigDecimal),
    /// In percent of the old number.
    Percent(BigDecimal),
}

#[derive(Debug, thiserror::Error)]
#[error("a tolerance is a number such as 0.01, or a percentage such as 0.5%")]
pub(crate) struct BadTolerance;

impl Tolerance {
    pub fn allows(&self, old: &Number<'_>, new: &Number<'_>) -> bool {
        let (Some(old), Some(new)) = (old.exact(), new.exact()) else {
            return false;
        };
        let distance = (new - &old).abs();
        match self {
            Self::Absolute(most) => distance <= *most,
            Self::Percent(most) => distance * BigDecimal::from(100) <= most * old.abs(),
        }
    }
}

impl FromStr for Tolerance {
    type Err = BadTolerance;

    fn from_str(typed: &str) -> Result<Self, BadTolerance> {
        let typed = typed.trim();
        let digits = typed.strip_suffix('%').unwrap_or(typed).trim_end();
        let padded = if digits.starts_with('.') {
            format!("0{digits}")
        } else {
            digits.to_owned()
        };
        let number = Number::from_json(&padded);
        let amount = number
            .exact()
            .filter(|_| table::is_plain(number.as_str()) && !number.is_negative());
        let amount = amount.ok_or(BadTolerance)?;
        Ok(if typed.ends_with('%') {
            Self::Percent(amount)
        } else {
            Self::Absolute(amount)
        })
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absolute(amount) => formatter.write_str(&amount.to_plain_string()),
            Self::Percent(amount) => write!(formatter, "{}%", amount.to_plain_string()),
        }
    }
}
