//! Comparing and adding decimals without passing them through a float.

use std::cmp::Ordering;
use std::fmt;

/// Whether `text` is a decimal such as `-0.5`, with no padding zero, plus sign or exponent.
pub fn is_plain(text: &str) -> bool {
    let bytes = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let has_fraction = |rest: &[u8]| matches!(rest, [b'.', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit));
    (whole == 1 || (whole > 1 && bytes[0] != b'0')) && (whole == bytes.len() || has_fraction(&bytes[whole..]))
}

/// Orders two numbers exactly, however many digits they have.
pub fn compare(left: &str, right: &str) -> Ordering {
    fn magnitude(text: &str) -> (usize, &str, &str) {
        let unsigned = text.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        (whole.len(), whole, fraction.trim_end_matches('0'))
    }
    let float = |text: &str| text.parse::<f64>().unwrap_or_default();
    match float(left).partial_cmp(&float(right)).unwrap_or(Ordering::Equal) {
        Ordering::Equal if is_plain(left) && is_plain(right) => {
            let order = magnitude(left).cmp(&magnitude(right));
            if left.starts_with('-') { order.reverse() } else { order }
        }
        order => order,
    }
}

/// A computed float, with enough digits to read and none of a float's noise.
pub fn approximate(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { (3.0 - number.abs().log10().floor()).clamp(2.0, 20.0) };
    let text = format!("{number:.*}", decimals as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A running sum: exact while it fits 38 digits, and a float after that.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    /// The digits, and how many of them follow the point.
    exact: Option<(i128, u32)>,
    float: f64,
    count: usize,
}

impl Default for Sum {
    fn default() -> Self {
        Self { exact: Some((0, 0)), float: 0.0, count: 0 }
    }
}

impl Sum {
    pub fn add(&mut self, number: &str) {
        let Ok(float) = number.parse::<f64>() else { return };
        self.float += float;
        self.count += 1;
        self.exact = self.exact.and_then(|(total, scale)| {
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            let (digits, own) = ([whole, fraction].concat().parse::<i128>().ok()?, u32::try_from(fraction.len()).ok()?);
            let common = scale.max(own);
            let widen = |digits: i128, scale| digits.checked_mul(10_i128.checked_pow(common - scale)?);
            Some((widen(total, scale)?.checked_add(widen(digits, own)?)?, common))
        });
    }

    pub fn is_exact(&self) -> bool {
        self.exact.is_some()
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.float / self.count as f64).filter(|mean| mean.is_finite())
    }

    pub fn halved(self) -> Self {
        let exact = self.exact.and_then(|(total, scale)| match total % 2 {
            0 => Some((total / 2, scale)),
            _ => Some((total.checked_mul(5)?, scale + 1)),
        });
        Self { exact, float: self.float / 2.0, ..self }
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((total, scale)) = self.exact else { return write!(formatter, "{}", self.float) };
        let digits = format!("{:0>1$}", total.unsigned_abs(), scale as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
        write!(formatter, "{}{whole}{}{fraction}", if total < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
    }
}
