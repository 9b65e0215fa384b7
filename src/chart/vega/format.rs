//! The formats of d3, in which a spec asks for its numbers and dates to be written.

use std::fmt::Write;

use super::time;
use crate::table::{Number, denoised};
use crate::text;

const MAX_WIDTH: usize = 40;
const MAX_PRECISION: usize = 20;

/// `[[fill]align][sign][$][0][width][,][.precision][~][type]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct NumberFormat {
    sign: char,
    is_money: bool,
    /// Zeros fill the number to this width.
    zero_width: usize,
    is_grouped: bool,
    precision: Option<usize>,
    trims_zeros: bool,
    kind: char,
}

impl NumberFormat {
    pub fn parse(pattern: &str) -> Option<Self> {
        let mut rest = match pattern.find(['<', '>', '^', '=']) {
            Some(at @ 0..=1) => &pattern[at + 1..],
            _ => pattern,
        };
        let sign = take(&mut rest, "+-( ").unwrap_or('-');
        let is_money = take(&mut rest, "$").is_some();
        let pads_with_zeros = take(&mut rest, "0").is_some();
        let width = take_number(&mut rest).unwrap_or(0).min(MAX_WIDTH);
        let is_grouped = take(&mut rest, ",").is_some();
        let precision = match take(&mut rest, ".") {
            Some(_) => Some(take_number(&mut rest)?.min(MAX_PRECISION)),
            None => None,
        };
        let trims_zeros = take(&mut rest, "~").is_some();
        let kind = take(&mut rest, "defgnprs%");
        rest.is_empty().then_some(Self {
            sign,
            is_money,
            zero_width: if pads_with_zeros { width } else { 0 },
            is_grouped: is_grouped || kind == Some('n'),
            precision,
            trims_zeros: trims_zeros || kind.is_none(),
            kind: kind.unwrap_or('g'),
        })
    }

    pub fn is_percent(self) -> bool {
        matches!(self.kind, '%' | 'p')
    }

    pub fn has_precision(self) -> bool {
        self.precision.is_some()
    }

    /// On a chart, a format with no precision writes no zeros that a number does not need.
    pub fn trimmed(mut self) -> Self {
        self.trims_zeros |= self.precision.is_none();
        self
    }

    pub fn apply(self, value: f64) -> String {
        if !value.is_finite() {
            return value.to_string();
        }
        let (mut digits, suffix) = self.digits(value.abs());
        if self.trims_zeros && digits.contains('.') {
            digits = digits.trim_end_matches('0').trim_end_matches('.').into();
        }
        let is_negative = value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
        if self.is_grouped {
            digits = text::group_digits(&digits);
        }
        let symbol = if self.is_money { "$" } else { "" };
        let width = self.zero_width;
        let number = format!("{symbol}{digits:0>width$}{suffix}");
        match (is_negative, self.sign) {
            (true, '(') => format!("({number})"),
            (true, _) => format!("-{number}"),
            (false, '+') => format!("+{number}"),
            (false, _) => number,
        }
    }

    /// The digits of a number that is not negative, and what follows them.
    fn digits(self, value: f64) -> (String, String) {
        let precision = self.precision.unwrap_or(6);
        match self.kind {
            'd' => (fixed(value, 0), String::new()),
            'f' => (fixed(value, precision), String::new()),
            '%' => (fixed(value * 100.0, precision), "%".into()),
            'p' => (significant(value * 100.0, precision), "%".into()),
            'e' => {
                let exponent = exponent(value, precision + 1);
                let digits = fixed(value / 10_f64.powi(exponent), precision);
                (digits, format!("e{exponent:+}"))
            }
            's' => {
                const PREFIXES: [&str; 11] = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];
                let thousands = exponent(value, precision).div_euclid(3).clamp(-4, 6);
                let digits = significant(value / 1000_f64.powi(thousands), precision);
                (digits, PREFIXES[(thousands + 4) as usize].into())
            }
            _ => {
                let precision = self.precision.unwrap_or(12);
                (significant(value, precision), String::new())
            }
        }
    }
}

fn take(rest: &mut &str, choices: &str) -> Option<char> {
    let first = rest.chars().next().filter(|next| choices.contains(*next))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

fn take_number(rest: &mut &str) -> Option<usize> {
    let after = rest.trim_start_matches(|next: char| next.is_ascii_digit());
    let number = rest[..rest.len() - after.len()].parse().ok();
    *rest = after;
    number
}

fn fixed(value: f64, decimals: usize) -> String {
    let number = Number::from_plain(denoised(value));
    number.rounded(decimals).as_str().to_owned()
}

/// The power of ten of the first digit, once the value is rounded to `digits`.
fn exponent(value: f64, digits: usize) -> i32 {
    let written = format!("{value:.*e}", digits.max(1) - 1);
    let exponent = written.split_once('e').map(|(_, exponent)| exponent);
    exponent.and_then(|text| text.parse().ok()).unwrap_or(0)
}

fn significant(value: f64, digits: usize) -> String {
    let decimals = digits.max(1) as i32 - 1 - exponent(value, digits);
    match usize::try_from(decimals) {
        Ok(decimals) => fixed(value, decimals),
        Err(_) => {
            let unit = 10_f64.powi(-decimals);
            fixed((value / unit).round() * unit, 0)
        }
    }
}

/// d3's patterns are `strftime`'s, but for a few letters. Nothing if the pattern is not one.
pub(super) fn moment(moment: f64, pattern: &str) -> Option<String> {
    let pattern = pattern.replace("%L", "%3f").replace("%Z", "+0000");
    let mut written = String::new();
    let moment = time::from_milliseconds(moment)?;
    write!(written, "{}", moment.format(&pattern)).ok()?;
    Some(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_d3_writes_them() {
        for (pattern, value, expected) in [
            ("$,.0f", 14_462_323.2, "$14,462,323"),
            (".1%", 0.1234, "12.3%"),
            ("~s", 1_500_000.0, "1.5M"),
            (".2s", 999_999.0, "1.0M"),
            ("+.2f", 1.0, "+1.00"),
            ("($.0f", -12.0, "($12)"),
            (".0f", -0.2, "0"),
            ("03d", 7.0, "007"),
            (".2e", 12_345.0, "1.23e+4"),
            (",.2r", 4223.0, "4,200"),
            (",", 1234.5, "1,234.5"),
        ] {
            assert_eq!(NumberFormat::parse(pattern).unwrap().apply(value), expected);
        }
        assert!(NumberFormat::parse("0.0 kg").is_none());
    }
}
