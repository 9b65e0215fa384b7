//! The demo's little language: a measure, groupings, filters and a top N, and the SQL that they mean.

use std::fmt;

use itertools::Itertools;

use super::flights::AIRLINES;

pub const HELP: &str = "Ask for the number or share of flights, or the average, total, maximum or minimum arrival delay, \
    departure delay or distance. Group it by carrier, airline, origin, destination, route, month, day, weekday or hour. \
    Filter with “from JFK”, “to LAX”, “in July” or “for Delta”, and add “top 5”. A follow-up such as “by month” changes \
    the last question. Or send a SELECT on flights (date, carrier, origin, dest, hour, dep_delay, arr_delay, distance) \
    and airlines (carrier, name).";

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

const FILLER: &str = "a about across all an and are as at be break breakdown by can chart compare did do does down each \
    for from get give had has have how i in instead is it list me much now of on only over per please plot s same show \
    split that the them then there time to us was were what whats which with";

#[derive(Debug, PartialEq)]
pub struct Group {
    pub word: &'static str,
    also: &'static str,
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
    Group { word, also, column, expression, order }
}

const GROUPS: [Group; 9] = [
    group("carrier", "", "carrier", "carrier", None),
    group("airline", "", "airline", "(SELECT name FROM airlines WHERE carrier = flights.carrier)", None),
    group("origin", "airport", "origin", "origin", None),
    group("destination", "dest", "dest", "dest", None),
    group("route", "", "route", "origin || '-' || dest", None),
    group("month", "monthly", "month", "substr(date, 1, 7)", Some("month")),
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub subject: Option<Subject>,
    /// Its word and its SQL function.
    aggregate: Option<(&'static str, &'static str)>,
    pub groups: Vec<&'static Group>,
    pub origin: Option<String>,
    dest: Option<String>,
    carrier: Option<&'static str>,
    month: Option<usize>,
    pub top: Option<u32>,
    lowest_first: Option<bool>,
}

fn carrier(word: &str) -> Option<&'static str> {
    let is_named = |(code, name): &(&str, &str)| {
        [*code, name.split(' ').next().unwrap_or_default()].iter().any(|known| known.eq_ignore_ascii_case(word))
    };
    AIRLINES.lines().skip(1).filter_map(|line| line.split_once(',')).find(is_named).map(|(code, _)| code)
}

impl Question {
    /// Reads `text`. The error is a word that is not in the language: guessing would answer another question.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut question = Self::default();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        for (before, typed) in [""].into_iter().chain(words).tuple_windows() {
            question.take(&before.to_lowercase(), typed).ok_or(typed)?;
        }
        Ok(question)
    }

    fn take(&mut self, before: &str, typed: &str) -> Option<()> {
        let word = typed.to_lowercase();
        let singular = word.strip_suffix('s').unwrap_or(&word);
        let is_airport = word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_filler = FILLER.split(' ').any(|filler| filler == word) && !matches!(typed, "AS" | "US");
        let month = MONTHS.iter().position(|month| word.len() >= 3 && month.to_lowercase().starts_with(&word));
        match singular {
            "average" | "avg" | "mean" => self.aggregate = Some(("average", "AVG")),
            "total" | "sum" => self.aggregate = Some(("total", "SUM")),
            "max" | "maximum" | "longest" => self.aggregate = Some(("maximum", "MAX")),
            "min" | "minimum" | "shortest" => self.aggregate = Some(("minimum", "MIN")),
            "arrival" | "arr" => self.subject = Some(Subject::Arrival),
            "departure" | "dep" => self.subject = Some(Subject::Departure),
            "distance" | "mile" => self.subject = Some(Subject::Distance),
            "share" => self.subject = Some(Subject::Share),
            "delay" | "delayed" | "late" => {
                self.subject = self.subject.filter(|known| *known != Subject::Flights).or(Some(Subject::Delay))
            }
            "flight" | "number" | "count" | "many" | "busiest" => {
                self.subject = self.subject.or(Some(Subject::Flights))
            }
            "top" | "most" | "highest" | "worst" => self.lowest_first = Some(false),
            "bottom" | "least" | "lowest" | "fewest" | "best" => self.lowest_first = Some(true),
            "2013" => {}
            "jfk" | "lga" | "ewr" if before != "to" => self.origin = Some(typed.to_uppercase()),
            _ if is_filler => {}
            _ if before == "to" && is_airport => self.dest = Some(typed.to_uppercase()),
            _ if month.is_some() => self.month = month,
            _ if matches!(before, "top" | "bottom" | "the") && word.parse::<u32>().is_ok() => {
                self.top = word.parse().ok()
            }
            _ => match GROUPS
                .iter()
                .find(|group| group.word == singular || group.also.split(' ').any(|also| also == singular))
            {
                // “Delta airlines” and “JFK airport” name one, and ask for no grouping.
                Some(_) if carrier(before).is_some() && before != "us" || matches!(before, "jfk" | "lga" | "ewr") => {}
                Some(group) if self.groups.contains(&group) => {}
                Some(group) if self.groups.len() < 2 => self.groups.push(group),
                _ => self.carrier = Some(carrier(&word)?),
            },
        }
        Some(())
    }

    /// This question as a follow-up to `earlier`. One that names its own measure and grouping stands alone.
    pub fn after(self, earlier: Self) -> Self {
        let is_reply = earlier.subject == Some(Subject::Delay)
            && matches!(self.subject, Some(Subject::Arrival | Subject::Departure));
        if self.subject.is_some() && !(is_reply && self.groups.is_empty()) {
            return self;
        }
        let regroups = !self.groups.is_empty();
        Self {
            subject: self.subject.or(earlier.subject),
            aggregate: self.aggregate.or(earlier.aggregate),
            origin: self.origin.or(earlier.origin),
            dest: self.dest.or(earlier.dest),
            carrier: self.carrier.or(earlier.carrier),
            month: self.month.or(earlier.month),
            top: self.top.or(earlier.top.filter(|_| !regroups)),
            lowest_first: self.lowest_first.or(earlier.lowest_first.filter(|_| !regroups)),
            groups: if regroups { self.groups } else { earlier.groups },
        }
    }

    /// The measure in words, as a column name, and in SQL.
    pub fn measure(&self) -> (String, String, String) {
        let (word, function) = self.aggregate.unwrap_or(("average", "AVG"));
        let (noun, column) = match self.subject {
            None | Some(Subject::Flights) => return ("number of flights".into(), "flights".into(), "COUNT(*)".into()),
            Some(Subject::Share) => return ("share of flights".into(), "flights".into(), "COUNT(*)".into()),
            Some(Subject::Distance) => ("distance", "distance"),
            Some(Subject::Arrival) => ("arrival delay", "arr_delay"),
            Some(Subject::Departure) => ("departure delay", "dep_delay"),
            Some(Subject::Delay) => ("delay", ""),
        };
        let sql = if function == "AVG" { format!("ROUND(AVG({column}), 1)") } else { format!("{function}({column})") };
        (format!("{word} {noun}"), format!("{}_{column}", function.to_lowercase()), sql)
    }

    /// Whether the rows come in the order of their measure, and not of time.
    pub fn is_ranked(&self) -> bool {
        self.top.is_some() || self.lowest_first.is_some() || self.groups.iter().all(|group| group.order.is_none())
    }

    /// Every value in it was checked against the language, so none needs escaping.
    pub fn sql(&self) -> String {
        let (_, name, measure) = self.measure();
        let named = |group: &&Group| {
            if group.expression == group.column {
                group.column.into()
            } else {
                format!("{} AS {}", group.expression, group.column)
            }
        };
        let filters = [
            self.origin.as_ref().map(|code| format!("origin = '{code}'")),
            self.dest.as_ref().map(|code| format!("dest = '{code}'")),
            self.carrier.map(|code| format!("carrier = '{code}'")),
            self.month.map(|month| format!("date LIKE '2013-{:02}-%'", month + 1)),
        ];
        let order = match self.is_ranked() {
            true if self.lowest_first == Some(true) => format!("{name} NULLS LAST"),
            true => format!("{name} DESC"),
            false => self.groups.iter().map(|group| group.order.unwrap_or(group.column)).join(", "),
        };
        let clauses = [
            ("SELECT", self.groups.iter().map(named).chain([format!("{measure} AS {name}")]).join(",\n       ")),
            ("FROM", "flights".into()),
            ("WHERE", filters.into_iter().flatten().join(" AND ")),
            ("GROUP BY", self.groups.iter().map(|group| group.column).join(", ")),
            ("ORDER BY", if self.groups.is_empty() { String::new() } else { order }),
            ("LIMIT", self.top.map(|top| top.to_string()).unwrap_or_default()),
        ];
        clauses
            .iter()
            .filter(|(_, body)| !body.is_empty())
            .map(|(keyword, body)| format!("{keyword} {body}"))
            .join("\n")
    }
}

/// The question in its own language, which is also its conversation token.
impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = if self.lowest_first == Some(true) { "bottom" } else { "top" };
        let phrases = [
            Some(self.measure().0),
            (!self.groups.is_empty())
                .then(|| format!("by {}", self.groups.iter().map(|group| group.word).join(" and "))),
            self.origin.as_ref().map(|code| format!("from {code}")),
            self.dest.as_ref().map(|code| format!("to {code}")),
            self.carrier.map(|code| format!("for {code}")),
            self.month.map(|month| format!("in {}", MONTHS[month])),
            self.top.map(|top| format!("({end} {top})")),
        ];
        formatter.write_str(&phrases.into_iter().flatten().join(" "))
    }
}
