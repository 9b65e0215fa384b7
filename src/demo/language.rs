//! Reading a question word by word. Whatever does not fit is refused, since a guess would answer another question.

use std::iter::successors;

use chrono::Month;
use itertools::Itertools;

use super::flights::AIRLINES;
use super::question::{GROUPS, Question, Subject};
use crate::text;

pub const HELP: &str = "Ask for the number or share of flights, or the average, total, maximum or minimum arrival \
    delay, departure delay or distance. Group it by carrier, airline, origin, destination, route, month, day, weekday \
    or hour. Filter with “from JFK”, “to LAX”, “in July” or “for Delta”, and add “top 5”. A follow-up such as “by \
    month” changes the last question. Or send a SELECT on flights (date, carrier, origin, dest, hour, dep_delay, \
    arr_delay, distance) and airlines (carrier, name).";

const FILLER: &str = "a across all an and are as at be break breakdown by can chart compare create did do does down \
    during each first flew fly flown for from get give go had has have hello help hi how i in is it leave left list \
    me much of on only or over per please plot s see show split that the them then there through to us was went \
    were what whats which with you 2013";

/// Reads `text` as a follow-up to the question in `token`. The error is a sentence that says what stood in the way.
pub fn read(text: &str, token: &str) -> Result<Question, String> {
    let question = parse(text)?;
    if question
        == (Question {
            refers_back: question.refers_back,
            ..Question::default()
        })
    {
        return Err("I see no question about flights in that.".into());
    }
    let question = question.after(parse(token).unwrap_or_default());
    match question.aggregate {
        Some((word, function))
            if function != "SUM" && question.subject.is_none_or(Subject::is_count) =>
        {
            Err(format!(
                "I can take the {word} of a delay or a distance, but not of a number of flights."
            ))
        }
        _ if question.groups.is_empty()
            && (question.top.is_some() || question.lowest_first.is_some()) =>
        {
            Err("I need something to rank, such as “by carrier”.".into())
        }
        _ => Ok(question),
    }
}

fn parse(text: &str) -> Result<Question, String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let (mut question, mut measures) = (Question::default(), Vec::new());
    for (before, typed, after) in [""].into_iter().chain(words).chain([""]).tuple_windows() {
        let (before, word, after) = (
            before.to_lowercase(),
            typed.to_lowercase(),
            after.to_lowercase(),
        );
        match measure(&word, &after) {
            Some(subject) => measures.push(subject),
            // A noun, as in “delay of flights”, and the measure only if there is no other.
            None if matches!(
                &*word,
                "flight" | "flights" | "departures" | "arrivals" | "busiest"
            ) =>
            {
                question.subject = Some(Subject::Flights);
                question.lowest_first = question
                    .lowest_first
                    .or((word == "busiest").then_some(false));
            }
            None => take(&mut question, &before, typed, &after)?,
        }
    }
    let is_specific = measures
        .iter()
        .any(|measure| matches!(measure, Subject::Arrival | Subject::Departure));
    measures.retain(|measure| !is_specific || *measure != Subject::Delay);
    if !measures.iter().all_equal() {
        return Err(
            "I can work out one measure at a time, and cannot count by delay or distance.".into(),
        );
    }
    Ok(Question {
        subject: measures.pop().or(question.subject),
        ..question
    })
}

fn measure(word: &str, after: &str) -> Option<Subject> {
    Some(match word {
        "arrival" | "arr" => Subject::Arrival,
        "departure" | "dep" => Subject::Departure,
        "delay" | "delays" | "delayed" | "late" => Subject::Delay,
        "distance" | "distances" | "miles" => Subject::Distance,
        "share" | "shares" | "percent" | "percentage" => Subject::Share,
        "number" | "count" | "many" if after != "miles" => Subject::Flights,
        _ => return None,
    })
}

fn ranks_lowest_first(word: &str) -> Option<bool> {
    match word {
        "top" | "most" | "highest" | "worst" | "busiest" => Some(false),
        "bottom" | "least" | "lowest" | "fewest" | "best" => Some(true),
        _ => None,
    }
}

fn aggregate(word: &str) -> Option<(&'static str, &'static str)> {
    match word {
        "average" | "avg" | "mean" => Some(("average", "AVG")),
        "total" | "sum" => Some(("total", "SUM")),
        "max" | "maximum" | "longest" => Some(("maximum", "MAX")),
        "min" | "minimum" | "shortest" => Some(("minimum", "MIN")),
        _ => None,
    }
}

fn carrier(word: &str) -> Option<&'static str> {
    let is_named = |(code, name): &(&str, &str)| {
        [*code, name.split(' ').next().unwrap_or_default()]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
    };
    AIRLINES
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(','))
        .find(is_named)
        .map(|(code, _)| code)
}

fn is_origin(word: &str) -> bool {
    matches!(word, "jfk" | "lga" | "ewr")
}

/// Takes in one word that is not a measure. Its neighbours are in lower case.
fn take(question: &mut Question, before: &str, typed: &str, after: &str) -> Result<(), String> {
    let (word, code) = (typed.to_lowercase(), typed.to_uppercase());
    let singular = if (before, &*word) == ("over", "time") {
        "month"
    } else {
        word.strip_suffix('s').unwrap_or(&word)
    };
    let is_airport = word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_dest = is_airport
        && (before == "to" || (typed == code && !question.dests.is_empty() && !is_origin(&word)));
    let is_filler = FILLER.split(' ').any(|filler| filler == word) && !matches!(typed, "AS" | "US");
    let is_beside_rank = ranks_lowest_first(before)
        .or(ranks_lowest_first(after))
        .is_some()
        || before == "the";
    let group = GROUPS.iter().find(|group| {
        group
            .also
            .split(' ')
            .chain([group.word])
            .any(|name| name == singular)
    });

    if let Some(new) = aggregate(&word) {
        if question
            .aggregate
            .replace(new)
            .is_some_and(|old| old != new)
        {
            return Err("I can work out one measure at a time.".into());
        }
    } else if let Some(lowest_first) = ranks_lowest_first(&word) {
        question.lowest_first = Some(lowest_first);
    } else if matches!(&*word, "instead" | "same" | "about" | "now") {
        question.refers_back = true;
    } else if is_filler || matches!((&*word, after), ("may", "i") | ("many", "miles")) {
    } else if let Ok(month) = word.parse::<Month>() {
        let first = question
            .months
            .pop_if(|_| matches!(before, "to" | "through"))
            .unwrap_or(month);
        question.months.extend(successors(Some(first), |passed| {
            (*passed != month).then(|| passed.succ())
        }));
    } else if is_dest {
        question.dests.push(code);
    } else if is_origin(&word) {
        question.origins.push(code);
    } else if let Some(top) = word.parse().ok().filter(|top| is_beside_rank && *top > 0) {
        question.top = Some(top);
    } else if let Some(group) = group {
        // “Delta airlines” and “JFK airport” name one, and ask for no grouping.
        let names_one = (carrier(before).is_some() && before != "us") || is_origin(before);
        let is_named = names_one && matches!(singular, "airline" | "airport");
        if !is_named && !question.groups.contains(&group) {
            question.groups.push(group);
        }
        if question.groups.len() > 2 {
            return Err("I can group by two things at most.".into());
        }
    } else if let Some(code) = carrier(&word) {
        question.carriers.push(code.into());
    } else if is_airport && before == "from" {
        return Err("Every flight in the sample left from JFK, LGA or EWR.".into());
    } else {
        return Err(format!("I do not understand “{}”.", text::clip(typed, 40)));
    }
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
                read(typed, "").is_err_and(|error| error.contains(reason)),
                "{typed}: {:?}",
                read(typed, "")
            );
        }
    }
}
