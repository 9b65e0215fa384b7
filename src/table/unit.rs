//! What a column's numbers are counted in: nothing, percent or a currency.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unit {
    #[default]
    Plain,
    /// The value is the share: 82% is 0.82.
    Percent,
    Money(Currency),
    /// Amounts in more than one currency.
    Currencies,
    /// Percentages among other amounts, as in a table of key figures.
    Mixed,
}

impl Unit {
    /// The unit as it is saved with a local result.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Percent => "%",
            Self::Money(Currency(symbol)) => symbol,
            Self::Plain | Self::Currencies | Self::Mixed => "",
        }
    }

    pub fn from_symbol(symbol: &str) -> Self {
        if symbol == "%" {
            return Self::Percent;
        }
        Currency::from_spelling(symbol).map_or(Self::Plain, Self::Money)
    }
}

/// A currency, by the one symbol that stands for all of its spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Currency(&'static str);

/// The spellings of each currency, its usual symbol first. Codes that are also common words or
/// names of products, such as ALL, PHP and TRY, are left out.
const CURRENCIES: [&[&str]; 33] = [
    &["$", "USD", "US$"],
    &["€", "EUR"],
    &["£", "GBP"],
    &["¥", "￥", "円", "JPY"],
    &["₹", "INR", "Rs", "Rs."],
    &["CN¥", "CNY", "RMB", "元"],
    &["₩", "KRW", "원"],
    &["₽", "RUB"],
    &["₺"],
    &["₪", "ILS"],
    &["₫", "VND"],
    &["฿", "THB"],
    &["₦", "NGN"],
    &["₱"],
    &["₴", "UAH"],
    &["R$", "BRL"],
    &["A$", "AU$", "AUD"],
    &["C$", "CA$", "CAD"],
    &["NZ$", "NZD"],
    &["HK$", "HKD"],
    &["S$", "SGD"],
    &["MX$", "MXN"],
    &["NT$", "TWD"],
    &["CHF"],
    &["kr", "kr."],
    &["SEK"],
    &["NOK"],
    &["DKK"],
    &["zł", "PLN"],
    &["Kč", "CZK"],
    &["ZAR"],
    &["AED"],
    &["IDR", "Rp"],
];

impl Currency {
    pub const DOLLAR: Self = Self("$");
    pub const EURO: Self = Self("€");

    pub fn from_spelling(spelling: &str) -> Option<Self> {
        // The commonest by far, and a million of them are read while the user waits.
        if spelling == "$" {
            return Some(Self::DOLLAR);
        }
        CURRENCIES
            .iter()
            .find(|spellings| spellings.contains(&spelling))
            .map(|spellings| Self(spellings[0]))
    }

    /// What stands before the digits: `$`, or `CHF` and a space.
    pub fn prefix(self) -> String {
        if self.0.ends_with(char::is_alphabetic) {
            format!("{} ", self.0)
        } else {
            self.0.to_owned()
        }
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}
