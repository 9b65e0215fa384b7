//! Reading a question word by word. Whatever does not fit is refused, since a guess would answer
//! another question.

use chrono::Month;
use itertools::Itertools;

use super::question::{Aggregate, Question, Ranking, Subject};
use super::vocabulary::{self, Grouping};
use crate::text;

pub const HELP: &str = "Ask for the number or share of flights, or the average, total, maximum or \
    minimum arrival delay, departure delay or distance. Group it by carrier, airline, origin, \
    destination, route, month, day, weekday or hour. Filter with “from JFK”, “to LAX”, “in July” \
    or “for Delta”, and add “top 5”. A follow-up such as “by month” changes the last question. Or \
    send a SELECT on flights (date, carrier, origin, dest, hour, dep_delay, arr_delay, distance) \
    and airlines (carrier, name).";

const MAX_GROUPINGS: usize = 2;

/// What stood in the way of reading a question, in the demo's own voice.
#[derive(Debug, thiserror::Error)]
pub enum NotUnderstood {
    #[error("I see no question about flights in that.")]
    NoQuestion,
    #[error("I do not understand “{}”.", text::clip(.0, 40))]
    UnknownWord(String),
    #[error("Every flight in the sample left from JFK, LGA or EWR.")]
    UnknownOrigin,
    #[error("I can work out one measure at a time, and cannot count by delay or distance.")]
    SeveralSubjects,
    #[error("I can work out one measure at a time.")]
    SeveralAggregates,
    #[error(
        "I can take the {} of a delay or a distance, but not of a number of flights.",
        .0.word()
    )]
    AggregateOfCount(Aggregate),
    #[error("I can group by two things at most.")]
    TooManyGroupings,
    #[error("I need something to rank, such as “by carrier”.")]
    NothingToRank,
}

/// Reads `text` as a follow-up to the question in `token`.
pub fn read(text: &str, token: &str) -> Result<Question, NotUnderstood> {
    let question = parse(text)?;
    if question.is_empty() {
        return Err(NotUnderstood::NoQuestion);
    }
    let question = question.after(parse(token).unwrap_or_default());
    if let Some(aggregate) = question.aggregate
        && aggregate != Aggregate::Total
        && question.is_count()
    {
        return Err(NotUnderstood::AggregateOfCount(aggregate));
    }
    if question.asks_for_ranking() && question.groupings.is_empty() {
        return Err(NotUnderstood::NothingToRank);
    }
    Ok(question)
}

fn parse(text: &str) -> Result<Question, NotUnderstood> {
    let mut question = Question::default();
    let mut subjects = Vec::new();
    for word in words(text) {
        if let Some(subject) = vocabulary::subject(&word.text, &word.next) {
            subjects.push(subject);
        } else if vocabulary::means_flights(&word.text) {
            // This is the subject only if no other is named.
            question.subject = Some(Subject::Flights);
            if word.text == "busiest" {
                question.ranking.get_or_insert(Ranking::HighestFirst);
            }
        } else {
            add_word(&mut question, &word)?;
        }
    }

    // “Arrival delay” is two words for one subject.
    if subjects.iter().any(|subject| subject.is_specific_delay()) {
        subjects.retain(|subject| *subject != Subject::Delay);
    }
    if subjects.contains(&Subject::Late) {
        subjects.retain(|subject| *subject != Subject::Flights);
    }
    if !subjects.iter().all_equal() {
        return Err(NotUnderstood::SeveralSubjects);
    }
    if let Some(&subject) = subjects.first() {
        question.subject = Some(subject);
    }
    Ok(question)
}

/// A word and its neighbours, in lower case. The first and last word have an empty neighbour.
struct Word<'a> {
    typed: &'a str,
    text: String,
    previous: String,
    next: String,
}

fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let padded = [""].into_iter().chain(words).chain([""]);
    padded
        .tuple_windows()
        .map(|(previous, typed, next): (&str, &str, &str)| Word {
            typed,
            text: typed.to_lowercase(),
            previous: previous.to_lowercase(),
            next: next.to_lowercase(),
        })
}

impl Word<'_> {
    fn is_filler(&self) -> bool {
        match (self.text.as_str(), self.next.as_str()) {
            ("may", "i") | ("many", "miles") => true,
            // In capitals, these are carriers.
            _ if matches!(self.typed, "AS" | "US") => false,
            (word, _) => vocabulary::is_filler(word),
        }
    }

    fn could_be_airport(&self) -> bool {
        self.text.len() == 3 && self.text.bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    /// Whether it follows “to”, or goes on with a list of destinations, as in “to LAX and SFO”.
    fn is_destination(&self, question: &Question) -> bool {
        let continues_list = !question.destinations.is_empty()
            && self.typed == self.typed.to_uppercase()
            && !vocabulary::is_origin(&self.text);
        self.could_be_airport() && (self.previous == "to" || continues_list)
    }

    /// The number in “top 5”, “5 busiest” or “the 5”.
    fn top_count(&self) -> Option<u32> {
        let count = self.text.parse().ok()?;
        let is_beside_ranking = self.previous == "the"
            || vocabulary::ranking(&self.previous).is_some()
            || vocabulary::ranking(&self.next).is_some();
        (is_beside_ranking && count > 0).then_some(count)
    }

    fn singular(&self) -> &str {
        self.text.strip_suffix('s').unwrap_or(&self.text)
    }

    fn grouping(&self) -> Option<&'static Grouping> {
        if self.previous == "over" && self.text == "time" {
            return vocabulary::grouping("month");
        }
        vocabulary::grouping(self.singular())
    }

    /// “Delta airlines” and “JFK airport” name one, and ask for no grouping.
    fn completes_a_name(&self) -> bool {
        let follows_carrier =
            self.previous != "us" && vocabulary::carrier(&self.previous).is_some();
        let follows_name = follows_carrier || vocabulary::is_origin(&self.previous);
        follows_name && matches!(self.singular(), "airline" | "airport")
    }
}

/// Adds a word that is not a subject. Many words have two meanings, so the order matters.
fn add_word(question: &mut Question, word: &Word<'_>) -> Result<(), NotUnderstood> {
    let text = word.text.as_str();
    if let Some(aggregate) = vocabulary::aggregate(text) {
        if question
            .aggregate
            .is_some_and(|earlier| earlier != aggregate)
        {
            return Err(NotUnderstood::SeveralAggregates);
        }
        question.aggregate = Some(aggregate);
    } else if let Some(ranking) = vocabulary::ranking(text) {
        question.ranking = Some(ranking);
    } else if vocabulary::refers_back(text) {
        question.refers_back = true;
    } else if word.is_filler() || word.completes_a_name() {
        return Ok(());
    } else if let Ok(month) = text.parse() {
        let ends_range = matches!(word.previous.as_str(), "to" | "through");
        add_month(&mut question.months, month, ends_range);
    } else if word.is_destination(question) {
        question.destinations.push(text.to_uppercase());
    } else if vocabulary::is_origin(text) {
        question.origins.push(text.to_uppercase());
    } else if let Some(count) = word.top_count() {
        question.top = Some(count);
    } else if let Some(grouping) = word.grouping() {
        add_grouping(question, grouping)?;
    } else if let Some(code) = vocabulary::carrier(text) {
        question.carriers.push(code.into());
    } else if word.could_be_airport() && word.previous == "from" {
        return Err(NotUnderstood::UnknownOrigin);
    } else {
        return Err(NotUnderstood::UnknownWord(word.typed.into()));
    }
    Ok(())
}

fn add_month(months: &mut Vec<Month>, month: Month, ends_range: bool) {
    if ends_range && let Some(mut between) = months.pop() {
        while between != month {
            months.push(between);
            between = between.succ();
        }
    }
    months.push(month);
}

fn add_grouping(question: &mut Question, grouping: &'static Grouping) -> Result<(), NotUnderstood> {
    if question.groupings.contains(&grouping) {
        return Ok(());
    }
    if question.groupings.len() == MAX_GROUPINGS {
        return Err(NotUnderstood::TooManyGroupings);
    }
    question.groupings.push(grouping);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_reads_as_what_it_says_and_so_does_its_token() {
        let earlier = "maximum arrival delay by carrier from JFK (top 3)";
        for (typed, meaning) in [
            ("by month", "maximum arrival delay by month from JFK"),
            (
                "only from lga",
                "maximum arrival delay by carrier from LGA (top 3)",
            ),
            (
                "what about departure delay?",
                "maximum departure delay by carrier from JFK (top 3)",
            ),
            (
                "count instead",
                "number of flights by carrier from JFK (top 3)",
            ),
            (
                "How many flights went to LAX and SFO?",
                "number of flights to LAX or SFO",
            ),
            (
                "flights from JFK and LGA to DAY",
                "number of flights from JFK or LGA to DAY",
            ),
            (
                "flights from November to Jan",
                "number of flights in November or December or January",
            ),
            ("May I see flights in may?", "number of flights in May"),
            (
                "number of departures by origin",
                "number of flights by origin",
            ),
            ("5 busiest routes", "number of flights by route (top 5)"),
            (
                "Which month had the fewest flights?",
                "number of flights by month (lowest first)",
            ),
            (
                "distance of Delta airlines and US flights",
                "average distance for DL or US",
            ),
            ("delays by carrier", "average delay by carrier"),
            ("flights over time", "number of flights by month"),
        ] {
            assert_eq!(
                read(typed, earlier).unwrap().to_string(),
                meaning,
                "{typed}"
            );
            assert_eq!(read(meaning, "").unwrap().to_string(), meaning);
        }
    }

    #[test]
    fn what_would_be_a_guess_is_refused_with_the_reason() {
        for (typed, reason) in [
            ("median arrival delay", "“median”"),
            ("flights not from JFK", "“not”"),
            ("flights in 2014", "“2014”"),
            ("top 0 carriers", "“0”"),
            ("flights from ORD", "JFK, LGA or EWR"),
            ("arrival and departure delay", "one measure"),
            ("min and max distance", "one measure"),
            ("number of delayed flights", "cannot count"),
            ("average flights per day", "not of a number"),
            ("flights by carrier, origin and month", "two things"),
            ("top 5 flights", "something to rank"),
            ("hello", "no question"),
        ] {
            assert!(
                read(typed, "").is_err_and(|error| error.to_string().contains(reason)),
                "{typed}: {:?}",
                read(typed, "")
            );
        }
    }
}
