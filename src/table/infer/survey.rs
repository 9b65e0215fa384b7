//! One pass over a column's cells, counting what speaks for and against numbers.

use crate::table::cell::{Cells, is_missing};
use crate::table::decimal::{FLOAT_DIGITS, plain_fraction};
use crate::table::display::Decimals;
use crate::table::number::{self, DecimalMark, Evidence, Spelling};
use crate::table::unit::Currency;
use crate::table::{Cell, Unit, is_plain};

/// After this many cells that are no numbers, and fewer that are, the rest need not be read.
const ENOUGH_STRAYS: usize = 100;

/// Each `Option<usize>` is the first row of its kind, for a note to quote.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub numbers: usize,
    /// Cells that are neither a number nor a spelling of "no value".
    pub strays: usize,
    pub first_stray: Option<usize>,
    /// Some number came as text, and not with a type.
    pub has_text: bool,
    /// Every cell is spelt as JSON spells a number, or as a null that JSON can stand in for.
    pub is_all_json: bool,
    pub has_long_numbers: bool,

    /// A stray such as `A7` or `1.2.3`.
    first_stray_code: Option<usize>,
    /// A stray such as `00420`.
    pub has_padded_code: bool,
    /// A cell such as `12E3`, which is a number only among others with exponents.
    first_bare_exponent: Option<usize>,
    has_sure_exponent: bool,

    first_with_point: Option<usize>,
    first_with_comma: Option<usize>,
    /// A cell such as `1,200`, with the mark that it has.
    pub first_ambiguous: Option<(usize, DecimalMark)>,
    has_ambiguous_zero: bool,
    has_unmarked: bool,
    decimals_with_point: Decimals,
    decimals_with_comma: Decimals,

    pub currencies: Vec<Currency>,
    pub has_percent: bool,
    /// Some number other than zero has no unit.
    has_bare_amount: bool,
}

impl Survey {
    pub fn of(cells: &Cells, rows: impl Iterator<Item = usize>) -> Self {
        let mut survey = Self {
            is_all_json: true,
            ..Self::default()
        };
        for row in rows {
            match cells.get(row) {
                Cell::Null => {}
                Cell::Number(json) => survey.add_typed(json),
                Cell::Text(text) => survey.add_text(text, row),
                Cell::Boolean(_) | Cell::Json(_) => survey.add_stray("", row),
            }
            if survey.strays >= ENOUGH_STRAYS && survey.strays > survey.numbers {
                // The cells that go unread may be anything.
                survey.has_long_numbers = true;
                break;
            }
        }
        survey
    }

    fn add_typed(&mut self, json: &str) {
        self.numbers += 1;
        self.has_bare_amount = true;
        let (fraction, exponent) = match plain_fraction(json) {
            Some(fraction) => (fraction, 0),
            None => {
                self.has_long_numbers = true;
                let (mantissa, exponent) = json.split_once(['e', 'E']).unwrap_or((json, "0"));
                let fraction = plain_fraction(mantissa).unwrap_or_default();
                (fraction, exponent.parse().unwrap_or_default())
            }
        };
        self.has_long_numbers |= json.len() > FLOAT_DIGITS;
        self.decimals_with_point.include(fraction, exponent);
        self.decimals_with_comma.include(fraction, exponent);
    }

    #[inline]
    fn add_text(&mut self, text: &str, row: usize) {
        // Most cells are plain, and only `1.200` among those can mean two things.
        if let Some(fraction) = plain_fraction(text)
            && (fraction.len() != 3 || self.first_with_point.is_some())
        {
            self.numbers += 1;
            self.has_text = true;
            self.has_long_numbers |= text.len() > FLOAT_DIGITS;
            self.has_bare_amount = self.has_bare_amount || !is_zero(text);
            if fraction.is_empty() {
                self.has_unmarked = true;
            } else {
                self.first_with_point.get_or_insert(row);
                self.decimals_with_point.include(fraction, 0);
            }
        } else if let Some(spelling) = Spelling::parse(text) {
            self.add_spelling(&spelling, text, row);
        } else if is_missing(text) {
            self.is_all_json &= is_json_null(text);
        } else if number::infinity(text).is_none() {
            self.add_stray(text, row);
        }
    }

    fn add_spelling(&mut self, spelling: &Spelling<'_>, text: &str, row: usize) {
        self.numbers += 1;
        self.has_text = true;
        self.has_long_numbers |= text.len() > FLOAT_DIGITS || spelling.exponent != 0;
        self.is_all_json = self.is_all_json && is_plausible_number(text);
        if spelling.may_be_code {
            self.first_bare_exponent.get_or_insert(row);
        } else if spelling.exponent != 0 {
            self.has_sure_exponent = true;
        }

        match spelling.evidence() {
            Evidence::None => self.has_unmarked = true,
            Evidence::Only(DecimalMark::Point) => {
                self.first_with_point.get_or_insert(row);
            }
            Evidence::Only(DecimalMark::Comma) => {
                self.first_with_comma.get_or_insert(row);
            }
            Evidence::Ambiguous(mark) => {
                self.first_ambiguous.get_or_insert((row, mark));
                self.has_ambiguous_zero |= text.ends_with('0');
            }
        }
        let with_point = spelling.fraction(DecimalMark::Point).as_bytes();
        let with_comma = spelling.fraction(DecimalMark::Comma).as_bytes();
        self.decimals_with_point
            .include(with_point, spelling.exponent);
        self.decimals_with_comma
            .include(with_comma, spelling.exponent);

        match spelling.unit {
            Unit::Percent => self.has_percent = true,
            Unit::Money(currency) if self.currencies.contains(&currency) => {}
            Unit::Money(currency) => self.currencies.push(currency),
            _ => self.has_bare_amount |= !is_zero(text),
        }
    }

    fn add_stray(&mut self, text: &str, row: usize) {
        self.strays += 1;
        self.is_all_json = false;
        self.first_stray.get_or_insert(row);
        let is_code = text.bytes().any(|byte| byte.is_ascii_digit())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-_/:".contains(&byte));
        if is_code {
            self.first_stray_code.get_or_insert(row);
            self.has_padded_code |=
                text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
        }
    }

    /// A cell that shows the column to hold codes, of which some only look like numbers.
    pub fn first_code(&self) -> Option<usize> {
        if self.has_sure_exponent {
            self.first_stray_code
        } else {
            self.first_stray_code.or(self.first_bare_exponent)
        }
    }

    /// The decimal mark, if some cell can be read with only one and none with only the other.
    pub fn sure_mark(&self) -> Option<DecimalMark> {
        match (self.first_with_point, self.first_with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// A row that needs a decimal point, and one that needs a decimal comma.
    pub fn mixed_marks(&self) -> Option<(usize, usize)> {
        self.first_with_point.zip(self.first_with_comma)
    }

    pub fn has_marks(&self) -> bool {
        self.first_with_point.is_some()
            || self.first_with_comma.is_some()
            || self.first_ambiguous.is_some()
    }

    /// No program writes the decimals `950` and `1.200` in one column: it pads both or neither.
    pub fn may_group_with_points(&self) -> bool {
        self.has_unmarked && self.has_ambiguous_zero
    }

    pub fn decimals(&self, mark: DecimalMark) -> Decimals {
        match mark {
            DecimalMark::Point => self.decimals_with_point,
            DecimalMark::Comma => self.decimals_with_comma,
        }
    }

    /// The unit that the cells spell, if any does.
    pub fn unit(&self) -> Option<Unit> {
        match (self.currencies.as_slice(), self.has_percent) {
            ([], false) => None,
            ([_, _, ..], false) => Some(Unit::Currencies),
            ([currency], false) if !self.has_bare_amount => Some(Unit::Money(*currency)),
            ([], true) if !self.has_bare_amount => Some(Unit::Percent),
            _ => Some(Unit::Mixed),
        }
    }
}

impl Decimals {
    #[inline]
    fn include(&mut self, fraction: &[u8], exponent: i32) {
        let after_shift = |digits: usize| (digits as i64 - i64::from(exponent)).max(0) as usize;
        let significant = fraction
            .iter()
            .rposition(|&digit| digit != b'0')
            .map_or(0, |last| last + 1);
        self.written = self.written.max(after_shift(fraction.len()));
        self.significant = self.significant.max(after_shift(significant));
    }
}

fn is_zero(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b'1'..=b'9'))
}

/// The spellings of "no value" that become null in `rows`. The others keep their spelling there.
pub(super) fn is_json_null(text: &str) -> bool {
    matches!(text, "" | "NULL" | "None" | "nan" | "NaN")
}

/// A JSON number, unless its exponent is so large that the text is likelier a code.
pub(super) fn is_plausible_number(text: &str) -> bool {
    match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => is_plain(mantissa) && exponent.parse::<i16>().is_ok(),
        None => is_plain(text),
    }
}
