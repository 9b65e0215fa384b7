//! What a draft asks for: a question to the agent, or one of the composer's slash commands.

use crate::conversation::{Kind, Question};

const NAMES: [&str; 6] = ["sql", "load", "fetch", "bigquery", "attach", "compare"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Ask(&'a str),
    Sql(&'a str),
    Load(&'a str),
    Fetch(&'a str),
    BigQuery(&'a str),
    Attach(&'a str),
    Compare(&'a str),
    /// A slash and a word that is no command. It must not reach the agent, which may bill for it.
    Unknown,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let argument = argument.trim();
        let Some(name) = word.strip_prefix('/') else {
            return Self::Ask(text);
        };
        // One slash more makes a command's name the start of a question.
        if begins_like_command(&text[1..]) {
            return Self::Ask(&text[1..]);
        }
        match name.to_ascii_lowercase().as_str() {
            "sql" => Self::Sql(argument),
            "load" => Self::Load(argument),
            "compare" => Self::Compare(argument),
            "fetch" => Self::Fetch(argument),
            "bigquery" => Self::BigQuery(argument),
            "attach" => Self::Attach(argument),
            _ if name.chars().all(char::is_alphabetic) => Self::Unknown,
            // A path has more slashes, or a dot.
            _ => Self::Ask(text),
        }
    }
}

/// The text that would ask `question` again from the composer.
pub fn spelling(question: &Question) -> String {
    let text = question.text.trim_start();
    if question.kind == Kind::Ask && begins_like_command(text) {
        format!("/{text}")
    } else {
        question.typed()
    }
}

/// Whether the first word is a command's name after one slash or more.
fn begins_like_command(text: &str) -> bool {
    let word = text.split(char::is_whitespace).next().unwrap_or_default();
    let name = word.trim_start_matches('/');
    name != word && NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}
