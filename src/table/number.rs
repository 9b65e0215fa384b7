//! Reading a number as people write it: `$1,200.50`, `1.200,50 €`, `82%`, `(3)` or `1.2e+08`.

use std::borrow::Cow;

use super::unit::Currency;
use super::{Number, Unit, is_plain};

/// The most bytes that a sign, a bracket and a currency can take on one side of the digits.
const MAX_AFFIX: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum DecimalMark {
    #[default]
    Point,
    Comma,
}

impl DecimalMark {
    fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// What one spelling says about its column's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// It has neither a point nor a comma.
    None,
    /// It can be read with this mark only.
    Only(DecimalMark),
    /// It has this mark before three digits, as `1,200` has, so it can be read in both ways.
    Ambiguous(DecimalMark),
}

/// A number taken apart. Its value still depends on which mark is the decimal one.
#[derive(Debug)]
pub(super) struct Spelling<'a> {
    /// The digits, with their marks and separators.
    digits: &'a str,
    layout: Layout,
    is_negative: bool,
    /// From an exponent, or from a letter such as the M of `$1.2M`.
    pub exponent: i32,
    pub unit: Unit,
    /// It has an exponent with no sign and no point, as the code `12E3` has.
    pub may_be_code: bool,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    evidence: Evidence,
    /// Where the last point or comma is, if that can be a decimal mark.
    mark_at: Option<(usize, DecimalMark)>,
}

/// The value of `text`, if it is a number with this decimal mark.
pub(super) fn read(text: &str, mark: DecimalMark) -> Option<Number<'_>> {
    if mark == DecimalMark::Point && is_plain(text) {
        return Some(Number::from_plain(text));
    }
    match Spelling::parse(text) {
        Some(spelling) => spelling.value(mark),
        None => infinity(text),
    }
}

/// The value of digits in running text, where a comma is a decimal mark only if it can be no other.
pub(crate) fn written_number(digits: &str) -> Option<Number<'_>> {
    read(digits, DecimalMark::Point).or_else(|| read(digits, DecimalMark::Comma))
}

pub(super) fn infinity(text: &str) -> Option<Number<'static>> {
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let is_infinite = ["inf", "infinity", "∞"]
        .iter()
        .any(|word| unsigned.eq_ignore_ascii_case(word));
    is_infinite.then(|| Number::infinity(text.starts_with(['-', '−'])))
}

impl<'a> Spelling<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let Some(mut start) = bytes.iter().take(MAX_AFFIX).position(u8::is_ascii_digit) else {
            return Self::accounting_zero(text);
        };
        let end = bytes.iter().rposition(u8::is_ascii_digit)? + 1;
        if bytes.len() - end > MAX_AFFIX {
            return None;
        }
        // The point of `.5` is part of the number, and that of `Rs.5` is not.
        if start > 0 && bytes[start - 1] == b'.' {
            let follows_word = start > 1 && bytes[start - 2].is_ascii_alphabetic();
            if !follows_word {
                start -= 1;
            }
        }

        let mut affixes = Affixes::default();
        affixes.read_prefix(&text[..start])?;
        affixes.read_suffix(&text[end..])?;
        if affixes.is_bracket_open {
            return None;
        }

        let mut digits = &text[start..end];
        let mut exponent = affixes.scale;
        let mut may_be_code = false;
        if let Some(at) = digits.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
            let power = &digits[at + 1..];
            digits = &digits[..at];
            exponent += i32::from(power.parse::<i16>().ok()?);
            may_be_code = !power.starts_with(['+', '-']) && !digits.contains(['.', ',']);
        }
        let mut layout = Layout::of(digits)?;
        // Nobody writes thousands before an exponent.
        if let Evidence::Ambiguous(mark) = layout.evidence
            && digits.len() < end - start
        {
            layout.evidence = Evidence::Only(mark);
        }

        let unit = affixes.unit()?;
        let is_phone_number = affixes.has_plus
            && unit == Unit::Plain
            && layout.evidence == Evidence::None
            && digits.len() >= 10;
        if is_phone_number {
            return None;
        }
        Some(Self {
            digits,
            layout,
            is_negative: affixes.is_negative,
            exponent,
            unit,
            may_be_code,
        })
    }

    /// Excel's accounting format writes zero as `$ -` or `- €`.
    fn accounting_zero(text: &str) -> Option<Self> {
        if text.len() > MAX_AFFIX {
            return None;
        }
        let text = text.trim();
        let symbol = text
            .strip_suffix('-')
            .or_else(|| text.strip_prefix('-'))?
            .trim();
        let unit @ Unit::Money(_) = Unit::from_symbol(symbol) else {
            return None;
        };
        Some(Self {
            digits: "0",
            layout: Layout::of("0")?,
            is_negative: false,
            exponent: 0,
            unit,
            may_be_code: false,
        })
    }

    pub fn evidence(&self) -> Evidence {
        self.layout.evidence
    }

    /// The digits before and after `mark`, if it can be the decimal mark.
    fn split(&self, mark: DecimalMark) -> Option<(&'a str, &'a str)> {
        if self.evidence() == Evidence::Only(mark.other()) {
            return None;
        }
        match self.layout.mark_at {
            Some((at, found)) if found == mark => {
                Some((&self.digits[..at], &self.digits[at + 1..]))
            }
            _ => Some((self.digits, "")),
        }
    }

    /// The digits after the decimal mark, as they were written.
    pub fn fraction(&self, mark: DecimalMark) -> &'a str {
        self.split(mark).map_or("", |(_, fraction)| fraction)
    }

    /// The power of ten by which the written digits become the value.
    pub fn shift(&self) -> i32 {
        if self.unit == Unit::Percent {
            self.exponent - 2
        } else {
            self.exponent
        }
    }

    pub fn value(&self, mark: DecimalMark) -> Option<Number<'a>> {
        let (whole, fraction) = self.split(mark)?;
        let mut plain = String::with_capacity(self.digits.len() + 2);
        if self.is_negative {
            plain.push('-');
        }
        if whole.is_empty() {
            plain.push('0');
        }
        plain.extend(whole.bytes().filter(u8::is_ascii_digit).map(char::from));
        if !fraction.is_empty() {
            plain.push('.');
            plain.push_str(fraction);
        }
        Some(Number::from_plain(Cow::Owned(plain)).shifted(self.shift()))
    }
}

impl Layout {
    /// Nothing if `digits` is no number with either mark.
    fn of(digits: &str) -> Option<Self> {
        let bytes = digits.as_bytes();
        let tail = bytes
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let last_mark = match bytes[..bytes.len() - tail].last() {
            _ if tail == 0 => return None,
            Some(b'.') => DecimalMark::Point,
            Some(b',') => DecimalMark::Comma,
            _ => {
                return is_whole_number(digits, None).then_some(Self {
                    evidence: Evidence::None,
                    mark_at: None,
                });
            }
        };
        let at = bytes.len() - tail - 1;
        let is_decimal = at == 0 || is_whole_number(&digits[..at], Some(last_mark.other()));
        let is_grouped = tail == 3 && is_whole_number(digits, Some(last_mark));
        let evidence = match (is_decimal, is_grouped) {
            (true, true) => Evidence::Ambiguous(last_mark),
            (true, false) => Evidence::Only(last_mark),
            (false, true) if !is_ip_address(digits) => Evidence::Only(last_mark.other()),
            (false, _) => return None,
        };
        Some(Self {
            evidence,
            mark_at: is_decimal.then_some((at, last_mark)),
        })
    }
}

/// Whether `digits` is a whole number with no padding zero, plain or in groups. The groups can
/// be parted by `separator`, by spaces or by apostrophes, but only by one of those.
fn is_whole_number(digits: &str, separator: Option<DecimalMark>) -> bool {
    let first = digits.bytes().take_while(u8::is_ascii_digit).count();
    if first == 0 || (digits.starts_with('0') && digits.len() > 1) {
        return false;
    }
    let mut rest = &digits[first..];
    let Some(parting) = rest.chars().next() else {
        return true;
    };
    let is_separator = separator.is_some_and(|mark| parting == char::from(mark.byte()))
        || matches!(
            parting,
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’'
        );
    if first > 3 || !is_separator {
        return false;
    }
    // India groups by two before the last three digits, as in 12,34,567.
    let mut may_be_indian = parting == ',' && first < 3;
    while let Some(after) = rest.strip_prefix(parting) {
        let length = after.bytes().take_while(u8::is_ascii_digit).count();
        rest = &after[length..];
        match length {
            3 => may_be_indian = false,
            2 if may_be_indian && !rest.is_empty() => {}
            _ => return false,
        }
    }
    rest.is_empty()
}

fn is_ip_address(digits: &str) -> bool {
    digits.parse::<std::net::Ipv4Addr>().is_ok()
}

/// What stands before and after a number's digits.
#[derive(Default)]
struct Affixes {
    is_negative: bool,
    has_plus: bool,
    is_bracket_open: bool,
    is_percent: bool,
    currency: Option<Currency>,
    scale: i32,
}

impl Affixes {
    fn read_prefix(&mut self, mut prefix: &str) -> Option<()> {
        while let Some(first) = prefix.chars().next() {
            let mut length = first.len_utf8();
            match first {
                '(' | '-' | '−' | '–' | '+' if self.is_negative || self.has_plus => {
                    return None;
                }
                '(' => {
                    self.is_negative = true;
                    self.is_bracket_open = true;
                }
                '-' | '−' | '–' => self.is_negative = true,
                '+' => self.has_plus = true,
                _ if first.is_whitespace() => {}
                _ => {
                    length = word_length(prefix)?;
                    self.read_currency(&prefix[..length])?;
                    // In CAD-101 the hyphen joins a code.
                    if first.is_ascii_alphabetic() && prefix[length..].starts_with('-') {
                        return None;
                    }
                }
            }
            prefix = &prefix[length..];
        }
        Some(())
    }

    fn read_suffix(&mut self, mut suffix: &str) -> Option<()> {
        while let Some(first) = suffix.chars().next() {
            let mut length = first.len_utf8();
            match first {
                ')' if self.is_bracket_open => self.is_bracket_open = false,
                '-' if !self.is_negative && !self.has_plus => self.is_negative = true,
                '%' | '％' if !self.is_percent => self.is_percent = true,
                _ if first.is_whitespace() => {}
                _ => {
                    length = word_length(suffix)?;
                    match scale_of(&suffix[..length]) {
                        Some(scale) if self.scale == 0 => self.scale = scale,
                        _ => self.read_currency(&suffix[..length])?,
                    }
                }
            }
            suffix = &suffix[length..];
        }
        Some(())
    }

    /// In `$5 CAD` the code says which dollar is meant.
    fn read_currency(&mut self, spelling: &str) -> Option<()> {
        let currency = Currency::from_spelling(spelling)?;
        if self
            .currency
            .is_some_and(|earlier| earlier != Currency::DOLLAR && earlier != currency)
        {
            return None;
        }
        self.currency = Some(currency);
        Some(())
    }

    /// Nothing where the affixes do not go together. Without a currency, the M of `5M` may be
    /// metres or minutes.
    fn unit(&self) -> Option<Unit> {
        match (self.currency, self.is_percent) {
            (Some(currency), false) => Some(Unit::Money(currency)),
            (None, true) if self.scale == 0 => Some(Unit::Percent),
            (None, false) if self.scale == 0 => Some(Unit::Plain),
            _ => None,
        }
    }
}

/// The bytes up to the next space, sign or bracket, if there are any.
fn word_length(affix: &str) -> Option<usize> {
    let length = affix
        .find(|c: char| c.is_whitespace() || matches!(c, '(' | ')' | '+' | '-' | '−' | '–' | '%'))
        .unwrap_or(affix.len());
    (length > 0).then_some(length)
}

fn scale_of(word: &str) -> Option<i32> {
    match word {
        "k" | "K" => Some(3),
        "M" | "m" | "MM" | "million" => Some(6),
        "B" | "bn" | "billion" => Some(9),
        "T" | "trillion" => Some(12),
        _ => None,
    }
}
