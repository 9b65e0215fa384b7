//! What the demo can be asked: a measure, groupings, filters and a top N.

use std::fmt;

use chrono::Month;
use itertools::Itertools;

use super::vocabulary::Grouping;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub subject: Option<Subject>,
    pub aggregate: Option<Aggregate>,
    pub groupings: Vec<&'static Grouping>,
    pub origins: Vec<String>,
    pub destinations: Vec<String>,
    pub carriers: Vec<String>,
    pub months: Vec<Month>,
    pub top: Option<u32>,
    pub ranking: Option<Ranking>,
    /// It says “instead”, or the like.
    pub refers_back: bool,
    /// A flight is late if it left late, and not if it arrived late.
    pub is_late_by_departure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Flights,
    Share,
    /// The number of late flights, which the demo is in two minds about.
    Late,
    Distance,
    Arrival,
    Departure,
    /// The arrival or the departure delay: the user has yet to say which.
    Delay,
}

impl Subject {
    pub fn is_count(self) -> bool {
        matches!(self, Self::Flights | Self::Share | Self::Late)
    }

    pub fn is_specific_delay(self) -> bool {
        matches!(self, Self::Arrival | Self::Departure)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    Average,
    Total,
    Maximum,
    Minimum,
}

impl Aggregate {
    pub fn word(self) -> &'static str {
        match self {
            Self::Average => "average",
            Self::Total => "total",
            Self::Maximum => "maximum",
            Self::Minimum => "minimum",
        }
    }

    fn sql_function(self) -> &'static str {
        match self {
            Self::Average => "AVG",
            Self::Total => "SUM",
            Self::Maximum => "MAX",
            Self::Minimum => "MIN",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ranking {
    HighestFirst,
    LowestFirst,
}

/// What a question works out for each group.
pub struct Measure {
    pub words: String,
    /// Its column's name in the result.
    pub column: String,
    pub sql: String,
}

impl Measure {
    fn count() -> Self {
        Self {
            words: "number of flights".into(),
            column: "flights".into(),
            sql: "COUNT(*)".into(),
        }
    }

    fn late(by_departure: bool) -> Self {
        let delay = if by_departure {
            "dep_delay"
        } else {
            "arr_delay"
        };
        Self {
            words: "number of late flights".into(),
            column: "late_flights".into(),
            sql: format!("SUM({delay} > 15)"),
        }
    }

    fn share(is_grouped: bool) -> Self {
        let all = if is_grouped {
            "SUM(COUNT(*)) OVER ()"
        } else {
            "(SELECT COUNT(*) FROM flights)"
        };
        Self {
            words: "share of flights".into(),
            column: "percent".into(),
            sql: format!("ROUND(100.0 * COUNT(*) / {all}, 1)"),
        }
    }

    fn of_column(aggregate: Aggregate, noun: &str, column: &str) -> Self {
        let function = aggregate.sql_function();
        let mut sql = format!("{function}({column})");
        if aggregate == Aggregate::Average {
            sql = format!("ROUND({sql}, 1)");
        }
        Self {
            words: format!("{} {noun}", aggregate.word()),
            column: format!("{}_{column}", function.to_lowercase()),
            sql,
        }
    }
}

impl Question {
    /// Whether it names no measure, grouping, filter or ranking.
    pub fn is_empty(&self) -> bool {
        *self
            == Self {
                refers_back: self.refers_back,
                ..Self::default()
            }
    }

    /// This question as a follow-up to `earlier`. One that names its own measure stands alone,
    /// unless it refers back.
    pub fn after(mut self, earlier: Self) -> Self {
        let says_which_delay = earlier.subject == Some(Subject::Delay)
            && self.subject.is_some_and(Subject::is_specific_delay);
        if self.subject.is_some() && !says_which_delay && !self.refers_back {
            return self;
        }

        self.refers_back = false;
        self.subject = self.subject.or(earlier.subject);
        if !self.subject.is_some_and(Subject::is_count) {
            self.aggregate = self.aggregate.or(earlier.aggregate);
        }
        // A ranking belongs to the groups that it ranks.
        if self.groupings.is_empty() {
            self.groupings = earlier.groupings;
            self.top = self.top.or(earlier.top);
            self.ranking = self.ranking.or(earlier.ranking);
        }
        inherit(&mut self.origins, earlier.origins);
        inherit(&mut self.destinations, earlier.destinations);
        inherit(&mut self.carriers, earlier.carriers);
        inherit(&mut self.months, earlier.months);
        self
    }

    pub fn measure(&self) -> Measure {
        let aggregate = self.aggregate.unwrap_or(Aggregate::Average);
        match self.subject.unwrap_or(Subject::Flights) {
            Subject::Flights => Measure::count(),
            Subject::Share => Measure::share(!self.groupings.is_empty()),
            Subject::Late => Measure::late(self.is_late_by_departure),
            Subject::Distance => Measure::of_column(aggregate, "distance", "distance"),
            Subject::Arrival => Measure::of_column(aggregate, "arrival delay", "arr_delay"),
            Subject::Departure => Measure::of_column(aggregate, "departure delay", "dep_delay"),
            // It is only ever put into words, since the demo asks back before it runs anything.
            Subject::Delay => Measure::of_column(aggregate, "delay", ""),
        }
    }

    /// Whether it counts flights, which is also what a question with no subject does.
    pub fn is_count(&self) -> bool {
        self.subject.is_none_or(Subject::is_count)
    }

    pub fn is_grouped_by(&self, word: &str) -> bool {
        self.groupings.iter().any(|grouping| grouping.word == word)
    }

    pub fn asks_for_ranking(&self) -> bool {
        self.top.is_some() || self.ranking.is_some()
    }

    /// Whether the rows come in the order of their measure, and not of time.
    pub fn is_ranked(&self) -> bool {
        self.asks_for_ranking()
            || self
                .groupings
                .iter()
                .all(|grouping| grouping.order.is_none())
    }
}

fn inherit<T>(own: &mut Vec<T>, earlier: Vec<T>) {
    if own.is_empty() {
        *own = earlier;
    }
}

/// The question in its own language, which is also its conversation token.
impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.measure().words)?;
        for (preposition, values) in [
            (
                "by",
                self.groupings
                    .iter()
                    .map(|grouping| grouping.word)
                    .join(" and "),
            ),
            ("from", self.origins.join(" or ")),
            ("to", self.destinations.join(" or ")),
            ("for", self.carriers.join(" or ")),
            ("in", self.months.iter().map(Month::name).join(" or ")),
        ] {
            if !values.is_empty() {
                write!(formatter, " {preposition} {values}")?;
            }
        }
        match (self.top, self.ranking) {
            (Some(count), Some(Ranking::LowestFirst)) => write!(formatter, " (bottom {count})"),
            (Some(count), _) => write!(formatter, " (top {count})"),
            (None, Some(Ranking::LowestFirst)) => formatter.write_str(" (lowest first)"),
            (None, Some(Ranking::HighestFirst)) => formatter.write_str(" (highest first)"),
            (None, None) => Ok(()),
        }
    }
}
