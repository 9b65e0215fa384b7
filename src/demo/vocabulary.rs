//! The words that the demo knows. Every function here takes them in lower case.

use super::flights::AIRLINES;
use super::question::{Aggregate, Ranking, Subject};

/// Words that change nothing about a question.
const FILLER: &str = "a across all an and are as at be break breakdown by can chart compare create \
    did do does down during each first flew fly flown for from get give go had has have hello help \
    hi how i in is it leave left list me much of on only or over per please plot s see show split \
    that the them then there through to us was went were what whats which with you 2013";

/// Something that flights can be grouped by.
#[derive(Debug, PartialEq)]
pub struct Grouping {
    pub word: &'static str,
    synonyms: &'static [&'static str],
    /// Its column's name in the result.
    pub column: &'static str,
    pub expression: &'static str,
    /// What to order by, for a grouping with an order of its own.
    pub order: Option<&'static str>,
}

static GROUPINGS: [Grouping; 9] = [
    Grouping {
        word: "carrier",
        synonyms: &[],
        column: "carrier",
        expression: "carrier",
        order: None,
    },
    Grouping {
        word: "airline",
        synonyms: &[],
        column: "airline",
        expression: "(SELECT name FROM airlines WHERE carrier = flights.carrier)",
        order: None,
    },
    Grouping {
        word: "origin",
        synonyms: &["airport"],
        column: "origin",
        expression: "origin",
        order: None,
    },
    Grouping {
        word: "destination",
        synonyms: &["dest"],
        column: "dest",
        expression: "dest",
        order: None,
    },
    Grouping {
        word: "route",
        synonyms: &[],
        column: "route",
        expression: "origin || '-' || dest",
        order: None,
    },
    Grouping {
        word: "month",
        synonyms: &["monthly"],
        column: "month",
        expression: "substr(date, 1, 7)",
        order: Some("month"),
    },
    Grouping {
        word: "day",
        synonyms: &["date", "daily"],
        column: "date",
        expression: "date",
        order: Some("date"),
    },
    Grouping {
        word: "weekday",
        synonyms: &[],
        column: "weekday",
        expression: "substr('MonTueWedThuFriSatSun', strftime('%u', date) * 3 - 2, 3)",
        order: Some("strftime('%u', date)"),
    },
    Grouping {
        word: "hour",
        synonyms: &["hourly"],
        column: "hour",
        expression: "hour",
        order: Some("hour"),
    },
];

pub fn grouping(singular: &str) -> Option<&'static Grouping> {
    GROUPINGS
        .iter()
        .find(|grouping| grouping.word == singular || grouping.synonyms.contains(&singular))
}

pub fn subject(word: &str, next_word: &str) -> Option<Subject> {
    match word {
        "arrival" | "arr" => Some(Subject::Arrival),
        "departure" | "dep" => Some(Subject::Departure),
        "late" if next_word == "flights" => Some(Subject::Late),
        "delay" | "delays" | "delayed" | "late" => Some(Subject::Delay),
        "distance" | "distances" | "miles" => Some(Subject::Distance),
        "share" | "shares" | "percent" | "percentage" => Some(Subject::Share),
        "number" | "count" | "many" if next_word != "miles" => Some(Subject::Flights),
        _ => None,
    }
}

/// Whether it speaks of flights without asking for their number, as in “delay of flights”.
pub fn means_flights(word: &str) -> bool {
    matches!(
        word,
        "flight" | "flights" | "departures" | "arrivals" | "busiest"
    )
}

pub fn aggregate(word: &str) -> Option<Aggregate> {
    match word {
        "average" | "avg" | "mean" => Some(Aggregate::Average),
        "total" | "sum" => Some(Aggregate::Total),
        "max" | "maximum" | "longest" => Some(Aggregate::Maximum),
        "min" | "minimum" | "shortest" => Some(Aggregate::Minimum),
        _ => None,
    }
}

pub fn ranking(word: &str) -> Option<Ranking> {
    match word {
        "top" | "most" | "highest" | "worst" | "busiest" => Some(Ranking::HighestFirst),
        "bottom" | "least" | "lowest" | "fewest" | "best" => Some(Ranking::LowestFirst),
        _ => None,
    }
}

/// The code of the carrier that has this code, or whose name begins with this word.
pub fn carrier(word: &str) -> Option<&'static str> {
    for line in AIRLINES.lines().skip(1) {
        let (code, name) = line.split_once(',')?;
        let first_word = name.split(' ').next().unwrap_or_default();
        if word.eq_ignore_ascii_case(code) || word.eq_ignore_ascii_case(first_word) {
            return Some(code);
        }
    }
    None
}

pub fn is_origin(word: &str) -> bool {
    matches!(word, "jfk" | "lga" | "ewr")
}

pub fn refers_back(word: &str) -> bool {
    matches!(word, "instead" | "same" | "about" | "now")
}

pub fn is_filler(word: &str) -> bool {
    FILLER.split(' ').any(|filler| filler == word)
}
