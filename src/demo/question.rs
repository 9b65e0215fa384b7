//! What the demo can be asked: a measure, groupings, filters and a top N, and the SQL that they mean.

use std::fmt;

use chrono::Month;
use itertools::Itertools;

#[derive(Debug, PartialEq)]
pub struct Group {
    pub word: &'static str,
    pub also: &'static str,
    pub column: &'static str,
    expression: &'static str,
    /// What to order by, for a grouping with an order of its own.
    order: Option<&'static str>,
}

const fn group(
    word: &'static str,
    also: &'static str,
    column: &'static str,
    expression: &'static str,
    order: Option<&'static str>,
) -> Group {
    Group {
        word,
        also,
        column,
        expression,
        order,
    }
}

pub const GROUPS: [Group; 9] = [
    group("carrier", "", "carrier", "carrier", None),
    group(
        "airline",
        "",
        "airline",
        "(SELECT name FROM airlines WHERE carrier = flights.carrier)",
        None,
    ),
    group("origin", "airport", "origin", "origin", None),
    group("destination", "dest", "dest", "dest", None),
    group("route", "", "route", "origin || '-' || dest", None),
    group(
        "month",
        "monthly",
        "month",
        "substr(date, 1, 7)",
        Some("month"),
    ),
    group("day", "date daily", "date", "date", Some("date")),
    group(
        "weekday",
        "",
        "weekday",
        "substr('MonTueWedThuFriSatSun', strftime('%u', date) * 3 - 2, 3)",
        Some("strftime('%u', date)"),
    ),
    group("hour", "hourly", "hour", "hour", Some("hour")),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Flights,
    Share,
    Distance,
    Arrival,
    Departure,
    /// Arrival or departure: the user has to say.
    Delay,
}

impl Subject {
    pub fn is_count(self) -> bool {
        matches!(self, Self::Flights | Self::Share)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub subject: Option<Subject>,
    /// Its word and its SQL function.
    pub aggregate: Option<(&'static str, &'static str)>,
    pub groups: Vec<&'static Group>,
    pub origins: Vec<String>,
    pub dests: Vec<String>,
    pub carriers: Vec<String>,
    pub months: Vec<Month>,
    pub top: Option<u32>,
    pub lowest_first: Option<bool>,
    /// It says “instead”, or the like.
    pub refers_back: bool,
}

fn or<T>(own: Vec<T>, earlier: Vec<T>) -> Vec<T> {
    if own.is_empty() { earlier } else { own }
}

impl Question {
    /// This question as a follow-up to `earlier`. One that names its own measure stands alone, unless it refers back.
    pub fn after(self, earlier: Self) -> Self {
        let is_reply = earlier.subject == Some(Subject::Delay)
            && matches!(self.subject, Some(Subject::Arrival | Subject::Departure));
        if self.subject.is_some() && !is_reply && !self.refers_back {
            return self;
        }
        let (regroups, subject) = (!self.groups.is_empty(), self.subject.or(earlier.subject));
        Self {
            subject,
            aggregate: self.aggregate.or(earlier
                .aggregate
                .filter(|_| !subject.is_some_and(Subject::is_count))),
            groups: or(self.groups, earlier.groups),
            origins: or(self.origins, earlier.origins),
            dests: or(self.dests, earlier.dests),
            carriers: or(self.carriers, earlier.carriers),
            months: or(self.months, earlier.months),
            top: self.top.or(earlier.top.filter(|_| !regroups)),
            lowest_first: self
                .lowest_first
                .or(earlier.lowest_first.filter(|_| !regroups)),
            refers_back: false,
        }
    }

    /// The measure in words, as a column name, and in SQL.
    pub fn measure(&self) -> (String, String, String) {
        let (word, function) = self.aggregate.unwrap_or(("average", "AVG"));
        let (noun, column) = match self.subject {
            None | Some(Subject::Flights) => {
                return (
                    "number of flights".into(),
                    "flights".into(),
                    "COUNT(*)".into(),
                );
            }
            Some(Subject::Share) => {
                let all = if self.groups.is_empty() {
                    "(SELECT COUNT(*) FROM flights)"
                } else {
                    "SUM(COUNT(*)) OVER ()"
                };
                return (
                    "share of flights".into(),
                    "percent".into(),
                    format!("ROUND(100.0 * COUNT(*) / {all}, 1)"),
                );
            }
            Some(Subject::Distance) => ("distance", "distance"),
            Some(Subject::Arrival) => ("arrival delay", "arr_delay"),
            Some(Subject::Departure) => ("departure delay", "dep_delay"),
            Some(Subject::Delay) => ("delay", ""),
        };
        let sql = if function == "AVG" {
            format!("ROUND(AVG({column}), 1)")
        } else {
            format!("{function}({column})")
        };
        (
            format!("{word} {noun}"),
            format!("{}_{column}", function.to_lowercase()),
            sql,
        )
    }

    /// Whether the rows come in the order of their measure, and not of time.
    pub fn is_ranked(&self) -> bool {
        self.top.is_some()
            || self.lowest_first.is_some()
            || self.groups.iter().all(|group| group.order.is_none())
    }

    /// Every value in it was checked against the language, so none needs escaping.
    pub fn sql(&self) -> String {
        let (_, name, measure) = self.measure();
        let named = |group: &&Group| match group.expression == group.column {
            true => group.column.into(),
            false => format!("{} AS {}", group.expression, group.column),
        };
        let among = |column: &str, values: &[String]| match values {
            [] => None,
            [value] => Some(format!("{column} = '{value}'")),
            _ => Some(format!("{column} IN ('{}')", values.join("', '"))),
        };
        let months = self
            .months
            .iter()
            .map(|month| format!("2013-{:02}", month.number_from_month()))
            .collect_vec();
        let filters = [
            among("origin", &self.origins),
            among("dest", &self.dests),
            among("carrier", &self.carriers),
            among("substr(date, 1, 7)", &months),
        ];
        let columns = self.groups.iter().map(|group| group.column).join(", ");
        let order = match self.is_ranked() {
            _ if self.groups.is_empty() => String::new(),
            true if self.lowest_first == Some(true) => format!("{name} NULLS LAST, {columns}"),
            true => format!("{name} DESC, {columns}"),
            false => self
                .groups
                .iter()
                .map(|group| group.order.unwrap_or(group.column))
                .join(", "),
        };
        let clauses = [
            (
                "SELECT",
                self.groups
                    .iter()
                    .map(named)
                    .chain([format!("{measure} AS {name}")])
                    .join(",\n       "),
            ),
            ("FROM", "flights".into()),
            ("WHERE", filters.into_iter().flatten().join(" AND ")),
            ("GROUP BY", columns),
            ("ORDER BY", order),
            (
                "LIMIT",
                self.top.map(|top| top.to_string()).unwrap_or_default(),
            ),
        ];
        let filled = clauses.iter().filter(|(_, body)| !body.is_empty());
        filled
            .map(|(keyword, body)| format!("{keyword} {body}"))
            .join("\n")
    }
}

/// The question in its own language, which is also its conversation token.
impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranking = match (self.top, self.lowest_first) {
            (Some(top), Some(true)) => format!(" (bottom {top})"),
            (Some(top), _) => format!(" (top {top})"),
            (None, Some(true)) => " (lowest first)".into(),
            (None, Some(false)) => " (highest first)".into(),
            (None, None) => String::new(),
        };
        let phrases = [
            (
                "by",
                self.groups.iter().map(|group| group.word).join(" and "),
            ),
            ("from", self.origins.join(" or ")),
            ("to", self.dests.join(" or ")),
            ("for", self.carriers.join(" or ")),
            ("in", self.months.iter().map(Month::name).join(" or ")),
        ];
        let phrases = phrases.iter().filter(|(_, values)| !values.is_empty());
        let phrases = phrases.map(|(word, values)| format!(" {word} {values}"));
        write!(
            formatter,
            "{}{}{ranking}",
            self.measure().0,
            phrases.format("")
        )
    }
}
