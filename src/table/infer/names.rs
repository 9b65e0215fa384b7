//! What a column's name says about numbers that only name things: ids, years and codes.

use itertools::Itertools;

use crate::text;

const AMOUNTS: [&str; 9] = [
    "count", "total", "sum", "mean", "revenue", "amount", "sales", "per", "of",
];
const LABELS: [&str; 9] = [
    "ids", "key", "code", "sku", "no", "number", "isbn", "account", "yyyymm",
];
const PERIODS: [&str; 7] = ["year", "yr", "fy", "quarter", "month", "week", "hour"];
/// Words that make a column of numbers between 1900 and 2100 one of years.
const YEARLY: [&str; 22] = [
    "year",
    "years",
    "yr",
    "fy",
    "founded",
    "established",
    "born",
    "birth",
    "built",
    "opened",
    "since",
    "cohort",
    "season",
    "vintage",
    "released",
    "period",
    "date",
    "jahr",
    "año",
    "ano",
    "année",
    "年",
];

/// A column's name, as words in lower case.
pub(super) struct Name {
    words: Vec<String>,
    /// It ends as `orderId` does.
    has_id_suffix: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        Self {
            words: text::identifier(name)
                .split('_')
                .map(str::to_owned)
                .collect(),
            has_id_suffix: name.ends_with("Id") || name.ends_with("ID"),
        }
    }

    fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    fn ends_in(&self, words: &[&str]) -> bool {
        self.words
            .last()
            .is_some_and(|last| words.contains(&last.as_str()))
    }

    fn is_amount(&self) -> bool {
        self.has_any(&AMOUNTS)
    }

    fn is_id(&self) -> bool {
        self.has_id_suffix || self.ends_in(&["id"]) || self.words[0] == "id"
    }

    /// Whether it names ids or codes, whatever they look like.
    pub fn is_label(&self) -> bool {
        self.is_id() || (self.ends_in(&LABELS) && !self.is_amount() && self.words != ["number"])
    }

    pub fn is_version(&self) -> bool {
        self.ends_in(&["version", "ver", "release", "build"]) && !self.is_amount()
    }

    pub fn is_postcode_or_phone(&self) -> bool {
        const ENDINGS: [&str; 8] = [
            "zip",
            "zipcode",
            "postcode",
            "postalcode",
            "plz",
            "phone",
            "telephone",
            "fax",
        ];
        let is_code_of_place = self.has_any(&["zip", "postal", "post", "phone"])
            && self.ends_in(&["code", "number", "no"]);
        (self.ends_in(&ENDINGS) || is_code_of_place) && !self.is_amount()
    }

    pub fn is_currency(&self) -> bool {
        self.has_any(&["currency", "ccy"])
    }

    /// Whether a column of these whole numbers names things instead of measuring them.
    pub fn names_things<'a>(&self, cells: impl Iterator<Item = &'a str> + Clone) -> bool {
        if self.is_label() || self.is_postcode_or_phone() || self.is_version() {
            return true;
        }
        let is_period = self.ends_in(&PERIODS);
        if is_period && !self.is_amount() {
            return true;
        }
        let years = cells.filter(|text| !super::is_missing(text)).map(year_of);
        if !years.clone().all(|year| year.is_some()) {
            return false;
        }
        if self.is_amount() {
            return is_period;
        }
        self.has_any(&YEARLY) || are_consecutive(years.flatten())
    }
}

fn year_of(text: &str) -> Option<u16> {
    let year = text.strip_suffix(".0").unwrap_or(text).parse().ok()?;
    (1900..=2100).contains(&year).then_some(year)
}

/// Amounts seldom make an unbroken run such as 2023, 2024, 2025.
fn are_consecutive(years: impl Iterator<Item = u16>) -> bool {
    let years: Vec<u16> = years.unique().sorted().collect();
    years.len() >= 2 && years.windows(2).all(|pair| pair[1] == pair[0] + 1)
}
