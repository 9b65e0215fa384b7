//! Showing a value as a person would write it. Rounding happens here and nowhere else.

use std::borrow::Cow;

use super::number::DecimalMark;
use super::{Cell, Column, Number, Unit, Value, is_plain};
use crate::text;

/// Rows measured for a column's width and precision, besides its longest.
const SAMPLE: usize = 500;
/// The most screen cells that one value can ask for.
const MAX_WIDTH: usize = 200;
const NULL: &str = "∅";

/// How many digits all the amounts of a column show, so that their decimal marks line up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Decimals(usize),
    /// For amounts that are too small to write out.
    Scientific,
}

impl Default for Precision {
    fn default() -> Self {
        Self::Decimals(0)
    }
}

/// The most decimals in any cell of a column, counted in its own unit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decimals {
    pub written: usize,
    /// Without the zeros at the end.
    pub significant: usize,
}

impl Precision {
    /// Keeps a few decimals as they were written, and rounds more to what a typical value needs.
    pub(super) fn choose(decimals: Decimals, unit: Unit, typical: f64) -> Self {
        let is_money = matches!(unit, Unit::Money(_));
        let kept = if typical < 10.0 { 4 } else { 3 };
        let shown = if decimals.significant == 0 && decimals.written < 2 {
            0
        } else if decimals.significant <= kept && decimals.written <= kept {
            decimals.written
        } else if decimals.significant <= kept {
            decimals.significant
        } else if typical >= 1.0 || typical == 0.0 {
            2
        } else if typical >= 1e-6 {
            let three_digits = (2.0 - typical.log10().floor()) as usize;
            three_digits.min(decimals.significant)
        } else {
            return Self::Scientific;
        };
        if is_money && shown == 1 {
            Self::Decimals(2)
        } else {
            Self::Decimals(shown)
        }
    }
}

impl Column {
    /// A cell with every digit that it has, as the record view shows it. Null is unlike any text.
    pub fn show<'a>(&self, cell: Cell<'a>) -> Cow<'a, str> {
        match cell {
            Cell::Null => NULL.into(),
            _ if self.is_measure() && is_plain(cell.text()) && self.uses_point() => {
                text::group_digits(cell.text()).into()
            }
            _ => cell.text().into(),
        }
    }

    pub fn shown(&self, row: usize) -> Cow<'_, str> {
        self.show(self.cell(row))
    }

    fn uses_point(&self) -> bool {
        self.reading.decimal_mark == DecimalMark::Point
    }

    pub(crate) fn precision(&self) -> Precision {
        self.reading.precision
    }

    /// Whether [`Self::rounded`] leaves out digits of some cell.
    pub(crate) fn hides_digits(&self) -> bool {
        self.reading.hides_digits
    }

    /// The cell's amount, if the column shows all of its amounts in one form.
    fn amount(&self, row: usize) -> Option<Number<'_>> {
        let has_one_unit = !matches!(self.unit(), Unit::Currencies | Unit::Mixed);
        if self.is_measure() && has_one_unit {
            self.number(row)
        } else {
            None
        }
    }

    /// A cell at the column's precision, as grids, previews and reports show it.
    pub(crate) fn rounded(&self, row: usize) -> Cow<'_, str> {
        if let Some(form) = self.format().date
            && let Value::Date(moment) = self.value(row)
        {
            return moment.format(form.patterns().strftime).to_string().into();
        }
        match self.amount(row) {
            Some(amount) => self.round(&amount).into(),
            None => self.shown(row),
        }
    }

    /// Any amount in the column's unit and at its precision.
    pub(crate) fn round(&self, amount: &Number<'_>) -> String {
        let written = match self.format().scale {
            Some(scale) => {
                let scaled = amount.clone().shifted(-(scale.places() as i32));
                let digits = write(&scaled, self.unit(), self.precision());
                format!("{digits}{}", scale.letter())
            }
            None => write(amount, self.unit(), self.precision()),
        };
        let is_rise = self.reading.is_difference && !amount.is_negative() && !amount.is_zero();
        if is_rise && !written.starts_with('<') {
            format!("+{written}")
        } else {
            written
        }
    }

    /// Any amount in the column's unit, with every digit that it has.
    pub(crate) fn spell(&self, amount: &Number<'_>) -> String {
        if !self.is_measure() || !amount.is_plain() {
            return amount.normalized().replace("inf", "∞");
        }
        let in_unit = in_unit(amount, self.unit());
        let mut decimals = Number::from_plain(in_unit.normalized()).decimals();
        if let (Unit::Money(_), Precision::Decimals(cents)) = (self.unit(), self.precision())
            && (decimals > 0 || cents > 0)
        {
            decimals = decimals.max(2);
        }
        let digits = text::group_digits(in_unit.rounded(decimals).as_str());
        with_unit(&digits, self.unit())
    }

    /// A cell with every digit, in the same form as the sums and means that stand beside it.
    pub(crate) fn exact(&self, row: usize) -> String {
        let is_plain_already =
            self.unit() == Unit::Plain && self.uses_point() && is_plain(self.cell(row).text());
        match self.amount(row) {
            Some(amount) if !is_plain_already => self.spell(&amount),
            _ => self.shown(row).into_owned(),
        }
    }

    /// [`Self::rounded`] in at most `cells`. Text is cut, but a number is only ever shortened.
    pub(crate) fn fitted(&self, row: usize, cells: usize) -> String {
        let rounded = self.rounded(row);
        let is_number = matches!(self.value(row), Value::Number(_));
        if !is_number || text::width(&rounded) <= cells {
            return text::clip(&rounded, cells);
        }
        let forms = self
            .amount(row)
            .map(|amount| short_forms(&amount, self.unit()));
        let fitting = forms
            .into_iter()
            .flatten()
            .find(|form| text::width(form) <= cells);
        // As in a spreadsheet, these marks say that the column is too narrow.
        fitting.unwrap_or_else(|| "#".repeat(cells))
    }

    pub(super) fn measure_width(&mut self) {
        let rows = (0..self.cells.len().min(SAMPLE)).chain(self.cells.longest());
        let widths = rows.map(|row| text::width(&text::clip(&self.rounded(row), MAX_WIDTH)));
        self.width = widths.max().unwrap_or(0);
    }

    /// The size of its middle amount other than zero, in its own unit.
    pub(super) fn typical_size(&self) -> f64 {
        let mut sizes: Vec<f64> = (0..self.cells.len())
            .filter_map(|row| self.number(row))
            .filter(|number| !number.is_zero())
            .take(SAMPLE)
            .map(|number| in_unit(&number, self.unit()).float().abs())
            .collect();
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
    }
}

/// An amount as it is written in its unit: a share of 0.82 is 82 percent.
fn in_unit<'a>(amount: &Number<'a>, unit: Unit) -> Number<'a> {
    let places = if unit == Unit::Percent { 2 } else { 0 };
    amount.clone().shifted(places)
}

fn with_unit(digits: &str, unit: Unit) -> String {
    match (unit, digits.strip_prefix('-')) {
        (Unit::Percent, _) => format!("{digits}%"),
        (Unit::Money(currency), Some(unsigned)) => format!("-{}{unsigned}", currency.prefix()),
        (Unit::Money(currency), None) => format!("{}{digits}", currency.prefix()),
        (Unit::Plain | Unit::Currencies | Unit::Mixed, _) => digits.to_owned(),
    }
}

pub(super) fn write(amount: &Number<'_>, unit: Unit, precision: Precision) -> String {
    /// Past this many digits, a number that only has zeros to add is easier to read with an exponent.
    const MAX_WHOLE_DIGITS: usize = 40;

    let amount = in_unit(amount, unit);
    if !amount.is_plain() {
        return amount.as_str().replace("inf", "∞");
    }
    let whole_digits = amount.as_str().find('.').unwrap_or(amount.as_str().len());
    let decimals = match precision {
        Precision::Decimals(decimals) if whole_digits <= MAX_WHOLE_DIGITS => decimals,
        _ if amount.is_zero() => 0,
        _ if amount.float().is_normal() => {
            return with_unit(&format!("{:.2e}", amount.float()), unit);
        }
        _ => amount.decimals(),
    };
    let rounded = amount.rounded(decimals);
    if rounded.is_zero() && !amount.is_zero() {
        let least = Number::from_plain("1").shifted(-(decimals as i32));
        return if amount.is_negative() {
            format!(">{}", with_unit(&format!("-{}", least.as_str()), unit))
        } else {
            format!("<{}", with_unit(least.as_str(), unit))
        };
    }
    with_unit(&text::group_digits(rounded.as_str()), unit)
}

/// Ever shorter ways to write an amount, such as `8,613,919`, `8.6M` and `9M`.
fn short_forms(amount: &Number<'_>, unit: Unit) -> Vec<String> {
    const SCALES: [(i32, &str); 4] = [(3, "k"), (6, "M"), (9, "B"), (12, "T")];

    let mut forms = vec![
        write(amount, unit, Precision::Decimals(2)),
        write(amount, unit, Precision::Decimals(0)),
    ];
    let amount = in_unit(amount, unit);
    let size = amount.float().abs();
    let scale = SCALES
        .into_iter()
        .find(|&(power, _)| (0.9995..999.5).contains(&(size / 10_f64.powi(power))));
    if let Some((power, letter)) = scale {
        for decimals in [1, 0] {
            let scaled = amount.clone().shifted(-power).rounded(decimals);
            forms.push(with_unit(&format!("{}{letter}", scaled.as_str()), unit));
        }
    }
    for decimals in [1, 0] {
        forms.push(with_unit(&format!("{:.decimals$e}", amount.float()), unit));
    }
    forms
}
