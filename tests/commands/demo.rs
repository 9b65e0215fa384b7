//! The embedded agent, with its numbers checked against the sample without SQL.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Home, assert_mentions};

#[derive(serde::Deserialize)]
struct Flight {
    date: String,
    carrier: String,
    origin: String,
    arr_delay: Option<f64>,
}

fn flights() -> impl Iterator<Item = Flight> {
    let sample = flate2::read::GzDecoder::new(&include_bytes!("../../assets/flights.csv.gz")[..]);
    csv::Reader::from_reader(sample)
        .into_deserialize()
        .map(Result::unwrap)
}

/// Checks a turn's table against the mean arrival delay from JFK for each `key`.
#[track_caller]
fn assert_mean_delays(turn: &Value, key: fn(&Flight) -> &str) {
    let from_jfk = flights().filter(|flight| flight.origin == "JFK");
    let delays = from_jfk
        .filter_map(|flight| Some((key(&flight).to_owned(), flight.arr_delay?)))
        .into_group_map();
    let rows: Vec<(String, f64)> =
        serde_json::from_value(turn["results"][0]["rows"].clone()).unwrap();
    assert_eq!(rows.len(), delays.len());
    for (key, rounded) in rows {
        let mean = delays[&key].iter().sum::<f64>() / delays[&key].len() as f64;
        assert!(
            (mean - rounded).abs() < 0.051,
            "{key}: {rounded} for {mean}"
        );
    }
}

#[test]
fn every_example_on_the_card_gives_the_same_table_streamed_or_not() {
    let home = Home::new();
    let card = home.run(&["card", "--json"]).exits(0).json();
    assert_mentions(
        card["description"].as_str().unwrap(),
        &["no language model"],
    );
    let examples: Vec<String> =
        serde_json::from_value(card["skills"][0]["examples"].clone()).unwrap();
    assert!(examples.len() >= 5);
    for example in examples {
        let [streamed, whole] =
            [&[&*example][..], &["--no-stream", &example]].map(|ask| home.ask(ask).exits(0).json());
        let result = &streamed["results"][0];
        assert!(
            result["rows"].as_array().unwrap().len() > 1 && result["sql"].is_string(),
            "{example}"
        );
        assert_eq!(
            result["chart"].is_null(),
            example.starts_with("SELECT"),
            "{example}"
        );
        assert_eq!(
            streamed,
            crate::events::with(
                whole,
                json!({ "context": streamed["context"], "asked_at": streamed["asked_at"] })
            )
        );
    }
}

#[test]
fn it_asks_which_delay_and_follows_up_in_later_processes() {
    let home = Home::new();
    let asked = home.ask(&["Delays by carrier from JFK"]).exits(3).json();
    assert_mentions(asked["text"].as_str().unwrap(), &["departure", "arrival"]);
    let ask = |question| {
        home.ask(&["--context", asked["context"].as_str().unwrap(), question])
            .exits(0)
            .json()
    };
    assert_mean_delays(&ask("arrival"), |flight| &flight.carrier);
    assert_mentions(
        ask("why so?")["text"].as_str().unwrap(),
        &["“why”", "no language model", "SELECT"],
    );
    assert_mean_delays(&ask("by month"), |flight| &flight.date[..7]);
}

#[test]
fn counts_and_shares_match_the_sample() {
    let home = Home::new();
    let rows = |question| home.ask(&[question]).exits(0).json()["results"][0]["rows"].take();
    let is_wanted = |flight: &Flight| {
        flight.origin != "EWR" && flight.carrier == "DL" && *flight.date < *"2013-04"
    };
    let wanted = flights().filter(is_wanted).count();
    assert_eq!(
        rows("How many Delta flights from JFK or LGA, January to March?"),
        json!([[wanted]])
    );
    assert_eq!(
        rows("/* all */ select count(*) from flights;"),
        json!([[flights().count()]])
    );
    assert_eq!(
        rows("Share of flights by origin"),
        json!([["EWR", 35.4], ["JFK", 33.4], ["LGA", 31.3]])
    );
}

#[test]
fn sql_may_only_read_and_gets_a_thousand_rows() {
    let home = Home::new();
    for (sql, words) in [
        ("DROP TABLE flights", "only a SELECT"),
        ("SELECT * FROM planes", "no such table"),
    ] {
        assert_mentions(&home.ask(&[sql]).exits(1).stderr, &[words]);
    }
    let result = home.ask(&["SELECT * FROM flights"]).exits(0).json()["results"][0].take();
    assert_eq!(result["rows"].as_array().unwrap().len(), 1000);
    assert_eq!(result["possibly_cut"], json!(true));
}
