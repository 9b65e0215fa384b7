//! Exact numbers: comparing, adding and rounding decimals without passing them through a float.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use bigdecimal::{BigDecimal, RoundingMode};

use super::Cell;

/// A larger exponent is not written out as zeros, so that a short cell cannot fill the memory.
const MAX_EXPONENT: i32 = 1000;
/// The digits that a float is sure to give back.
pub(super) const FLOAT_DIGITS: usize = 15;

/// A number with all of its digits, as a plain decimal such as `-1200.50`.
///
/// The exceptions are `inf`, `-inf`, and numbers with an exponent too large to write out.
#[derive(Clone, Debug)]
pub(crate) struct Number<'a>(Cow<'a, str>);

impl<'a> Number<'a> {
    #[inline]
    pub fn from_json(json: &'a str) -> Self {
        let Some(at) = json.bytes().position(|byte| matches!(byte, b'e' | b'E')) else {
            return Self(json.into());
        };
        match json[at + 1..].parse() {
            Ok(exponent) => Self(json[..at].into()).shifted(exponent),
            Err(_) => Self(json.into()),
        }
    }

    pub fn from_plain(plain: impl Into<Cow<'a, str>>) -> Self {
        Self(plain.into())
    }

    pub fn infinity(is_negative: bool) -> Self {
        Self(if is_negative { "-inf" } else { "inf" }.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// JSON has no number for infinity, so that is text.
    pub fn to_cell(&self) -> Cell<'_> {
        if self.is_plain() {
            Cell::Number(&self.0)
        } else {
            Cell::Text(&self.0)
        }
    }

    pub fn negated(&self) -> Number<'static> {
        match self.0.strip_prefix('-') {
            Some(unsigned) => Number(unsigned.to_owned().into()),
            None => Number(format!("-{}", self.0).into()),
        }
    }

    /// The nearest float, for drawing and for SQLite.
    pub fn float(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// Whether it is written out in full, so that it can be added exactly.
    pub fn is_plain(&self) -> bool {
        !self.0.bytes().any(|byte| byte.is_ascii_alphabetic())
    }

    pub fn is_negative(&self) -> bool {
        self.0.starts_with('-') && !self.is_zero()
    }

    pub fn is_zero(&self) -> bool {
        self.0.bytes().all(|byte| b"-0.".contains(&byte))
    }

    /// How many digits follow its point.
    pub fn decimals(&self) -> usize {
        self.0
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len())
    }

    /// The number times ten to the power of `places`.
    pub fn shifted(self, places: i32) -> Self {
        if places == 0 || !self.is_plain() {
            return self;
        }
        if !(-MAX_EXPONENT..=MAX_EXPONENT).contains(&places) {
            return Self(format!("{}e{places}", self.0).into());
        }
        let unsigned = self.0.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let point = whole.len() as isize + places as isize;
        let zeros_before = (1 - point).max(0) as usize;
        let point = point.max(1) as usize;

        let mut digits = String::with_capacity(unsigned.len() + 4);
        digits.extend(std::iter::repeat_n('0', zeros_before));
        digits.push_str(whole);
        digits.push_str(fraction);
        if point < digits.len() {
            digits.insert(point, '.');
        } else {
            digits.extend(std::iter::repeat_n('0', point - digits.len()));
        }
        let padding = digits[..point - 1]
            .bytes()
            .take_while(|&digit| digit == b'0')
            .count();
        let sign = &self.0[..self.0.len() - unsigned.len()];
        digits.replace_range(..padding, sign);
        Self(digits.into())
    }

    /// The number with exactly `decimals` digits after its point. A half rounds away from zero.
    pub fn rounded(&self, decimals: usize) -> Number<'static> {
        let Some(exact) = self.exact() else {
            return Number(self.0.to_string().into());
        };
        let rounded = exact.with_scale_round(decimals as i64, RoundingMode::HalfUp);
        Number(rounded.to_plain_string().into())
    }

    /// The number for exact arithmetic, if it is written out in full.
    pub fn exact(&self) -> Option<BigDecimal> {
        if self.is_plain() {
            self.0.parse().ok()
        } else {
            None
        }
    }

    /// The one spelling that all equal numbers share: `1.50` and `1.5` are both `1.5`.
    pub fn normalized(&self) -> &str {
        if self.is_zero() {
            "0"
        } else if self.0.contains('.') && self.is_plain() {
            self.0.trim_end_matches('0').trim_end_matches('.')
        } else {
            &self.0
        }
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.normalized() == other.normalized()
    }
}

impl Eq for Number<'_> {}

impl Hash for Number<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.normalized().hash(state);
    }
}

impl PartialOrd for Number<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Number<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        // Adding zero makes -0 equal to 0.
        let by_float = (self.float() + 0.0).total_cmp(&(other.float() + 0.0));
        if by_float.is_ne() || self == other {
            return by_float;
        }
        let ours = Scientific::of(&self.0);
        let theirs = Scientific::of(&other.0);
        let by_size = (ours.power, &ours.digits).cmp(&(theirs.power, &theirs.digits));
        match ours.sign.cmp(&theirs.sign) {
            Ordering::Equal if ours.sign < 0 => by_size.reverse(),
            Ordering::Equal => by_size,
            by_sign => by_sign,
        }
    }
}

/// A number as its sign, its power of ten and its significant digits.
#[derive(Default)]
struct Scientific {
    sign: i8,
    power: i64,
    digits: String,
}

impl Scientific {
    fn of(number: &str) -> Self {
        let sign = if number.starts_with('-') { -1 } else { 1 };
        if number.ends_with("inf") {
            return Self {
                sign,
                power: i64::MAX,
                digits: String::new(),
            };
        }
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_start_matches('0');
        if significant.is_empty() {
            return Self::default();
        }
        let exponent: i64 = exponent.parse().unwrap_or_default();
        Self {
            sign,
            power: exponent.saturating_add(significant.len() as i64 - fraction.len() as i64),
            digits: significant.trim_end_matches('0').to_owned(),
        }
    }
}

/// Whether `text` is a decimal such as `-0.5`, with no padding zero, plus sign or exponent.
#[inline]
pub fn is_plain(text: &str) -> bool {
    plain_fraction(text).is_some()
}

/// The digits after the point of a plain decimal, which are none if it is whole.
#[inline]
pub(super) fn plain_fraction(text: &str) -> Option<&[u8]> {
    let bytes = text.as_bytes();
    let bytes = bytes.strip_prefix(b"-").unwrap_or(bytes);
    let whole = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    if whole == 0 || (whole > 1 && bytes[0] == b'0') {
        return None;
    }
    match &bytes[whole..] {
        [] => Some(&[]),
        [b'.', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
            Some(digits)
        }
        _ => None,
    }
}

/// How many digits a float must hold to give `number` back.
pub fn significant_digits(number: &str) -> usize {
    Scientific::of(number).digits.len()
}

/// Whether a float gives `number` back with the same value.
pub fn fits_float(number: &str) -> bool {
    number.parse::<f64>().is_ok_and(|float| {
        float.is_finite() && Number::from_json(number) == Number::from_plain(float.to_string())
    })
}

/// A computed float to the 15 digits that are sure, so that `0.1 + 0.2` is `0.3`.
pub fn denoised(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    (rounded + 0.0).to_string()
}

/// A computed float, with enough digits to read: two decimals, or four digits if that is more.
pub fn approximate(number: f64) -> String {
    if number == 0.0 {
        return "0".into();
    }
    let decimals = (3.0 - number.abs().log10().floor()).clamp(2.0, 20.0);
    let text = format!("{number:.*}", decimals as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A running sum that keeps every digit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sum {
    /// The digits of what fits a machine integer, and how many of them follow the point.
    digits: i128,
    decimals: u32,
    /// What did not fit, which is slower to add to.
    overflow: Option<Box<BigDecimal>>,
    /// The sum of the numbers that cannot be written out, such as infinity.
    inexact: Option<f64>,
    count: usize,
}

impl Sum {
    pub fn add(&mut self, number: &Number<'_>) {
        if self.add_small(number.as_str()).is_some() {
            return;
        }
        self.count += 1;
        match number.exact() {
            Some(exact) => **self.overflow.get_or_insert_default() += exact,
            None => *self.inexact.get_or_insert_default() += number.float(),
        }
    }

    /// Adds all that another sum has.
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        if let Some(inexact) = other.inexact {
            *self.inexact.get_or_insert_default() += inexact;
        }
        if other.overflow.is_some() || self.add_digits(other.digits, other.decimals).is_none() {
            **self.overflow.get_or_insert_default() += other.exact();
        }
    }

    /// Adds `number` if it and the sum fit a machine integer, and otherwise changes nothing.
    #[inline]
    pub(super) fn add_small(&mut self, number: &str) -> Option<()> {
        const MAX_LENGTH: usize = 18;
        if number.len() > MAX_LENGTH {
            return None;
        }
        let mut digits: i64 = 0;
        let mut decimals = 0;
        for (index, byte) in number.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
                b'.' => decimals = (number.len() - index - 1) as u32,
                b'-' if index == 0 => {}
                _ => return None,
            }
        }
        if number.starts_with('-') {
            digits = -digits;
        }
        self.add_digits(digits.into(), decimals)?;
        self.count += 1;
        Some(())
    }

    /// Changes nothing unless the sum fits a machine integer.
    #[inline]
    fn add_digits(&mut self, digits: i128, decimals: u32) -> Option<()> {
        if decimals == self.decimals {
            self.digits = self.digits.checked_add(digits)?;
            return Some(());
        }
        let common = decimals.max(self.decimals);
        let ours = self
            .digits
            .checked_mul(10_i128.pow(common - self.decimals))?;
        let theirs = digits.checked_mul(10_i128.pow(common - decimals))?;
        self.digits = ours.checked_add(theirs)?;
        self.decimals = common;
        Some(())
    }

    pub fn is_exact(&self) -> bool {
        self.inexact.is_none()
    }

    fn exact(&self) -> BigDecimal {
        let small = BigDecimal::new(self.digits.into(), self.decimals.into());
        match &self.overflow {
            Some(overflow) => small + &**overflow,
            None => small,
        }
    }

    /// Nothing if no number was added, or if infinities of both signs were.
    pub fn total(&self) -> Option<Number<'static>> {
        match self.inexact {
            _ if self.count == 0 => None,
            Some(float) if float.is_nan() => None,
            Some(float) if float.is_infinite() => Some(Number::infinity(float < 0.0)),
            _ => Some(Number::from_plain(self.exact().to_plain_string())),
        }
    }

    /// Exact where the division comes out even, and otherwise to at least 15 digits.
    pub fn mean(&self) -> Option<Number<'static>> {
        let total = self.total()?;
        if !total.is_plain() {
            return Some(total);
        }
        let exact = self.exact();
        let decimals = exact.fractional_digit_count().max(0);
        let mean = exact / BigDecimal::from(self.count as u64);
        let whole_digits = mean.digits() as i64 - mean.fractional_digit_count();
        let decimals = (decimals + 6).max(FLOAT_DIGITS as i64 - whole_digits);
        let mean = mean.with_scale_round(decimals, RoundingMode::HalfUp);
        let mean = Number::from_plain(mean.to_plain_string());
        Some(Number::from_plain(mean.normalized().to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponent_is_written_out() {
        for (json, plain) in [
            ("1.2e+08", "120000000"),
            ("-1.0E-4", "-0.00010"),
            ("0.05e1", "0.5"),
            ("0e3", "0"),
            ("123.456e1", "1234.56"),
            ("1e999999999", "1e999999999"),
        ] {
            assert_eq!(Number::from_json(json).as_str(), plain);
        }
    }

    #[test]
    fn rounding_keeps_its_zeros_and_takes_a_half_away_from_zero() {
        for (plain, rounded) in [("1.005", "1.01"), ("-2.5", "-2.50"), ("0", "0.00")] {
            assert_eq!(Number::from_plain(plain).rounded(2).as_str(), rounded);
        }
    }
}
