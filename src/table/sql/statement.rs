//! What the tokens of a local query say about it, and the few changes made to it before it runs.

use super::dates;
use crate::text;
use crate::text::sql::{Dialect, Kind, Token, tokenize};

const ARITHMETIC: [&str; 5] = ["+", "-", "*", "/", "%"];
const ORDERINGS: [&str; 5] = ["<", ">", "<=", ">=", "between"];
const EQUALITIES: [&str; 4] = ["=", "==", "!=", "<>"];
/// Functions that take their argument for a number, whatever it is.
const NUMERIC_FUNCTIONS: [&str; 5] = ["sum", "avg", "total", "round", "abs"];
/// Functions whose result is in the unit of their first argument.
const UNIT_KEEPING: [&str; 8] = [
    "sum", "avg", "total", "round", "abs", "min", "max", "median",
];

pub(super) struct Statement<'a> {
    sql: &'a str,
    /// Every token, so that the text can be put together again.
    all: Vec<Token<'a>>,
    /// Without spaces and comments.
    tokens: Vec<Token<'a>>,
}

/// How a query uses a column at one place where it names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    /// Beside `+`, `-`, `*`, `/` or `%`, or as the argument of a function such as `sum`.
    Arithmetic,
    ComparedWithNumber,
    ComparedWithString,
    /// As a whole condition, or compared with `TRUE` or `FALSE`.
    Condition,
    /// As the argument of another function, in an ordering comparison, or to sort by.
    Value,
    Other,
}

/// An item of the outermost SELECT list that is a column, or a function such as `max` of one.
pub(super) struct Derived {
    pub column: String,
    /// Its value is always one of the column's own.
    pub is_verbatim: bool,
}

impl<'a> Statement<'a> {
    pub fn new(sql: &'a str) -> Self {
        let all = tokenize(sql, Dialect::Sqlite);
        let tokens = all.iter().copied().filter(Token::is_significant).collect();
        Self { sql, all, tokens }
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.tokens.iter().any(|token| token.is_any(words))
    }

    pub fn numbers(&self) -> impl Iterator<Item = &'a str> {
        let numbers = self
            .tokens
            .iter()
            .filter(|token| token.kind == Kind::Number);
        numbers.map(|token| token.text)
    }

    /// Whether its rows come from more than one SELECT.
    pub fn is_compound(&self) -> bool {
        self.has(&["union", "intersect", "except", "values"])
    }

    /// Whether it uses columns that it does not name.
    pub fn takes_every_column(&self) -> bool {
        self.has(&["natural"]) || (0..self.tokens.len()).any(|at| self.is_wildcard(at))
    }

    fn is_wildcard(&self, at: usize) -> bool {
        self.tokens[at].is("*")
            && self
                .before(at)
                .is_any(&["select", "distinct", "all", ",", "."])
    }

    /// Whether it goes through one table from top to bottom, and so has no use for an index.
    pub fn reads_rows_once(&self) -> bool {
        let selects = self
            .tokens
            .iter()
            .filter(|token| token.is("select"))
            .count();
        let mut from_clause = self
            .tokens
            .iter()
            .skip_while(|token| !token.is("from"))
            .take_while(|token| !token.is_any(&["where", "group", "order", "limit"]));
        selects == 1
            && !self.has(&["join", "rowid", "_rowid_", "oid"])
            && !from_clause.any(|token| token.is(","))
    }

    /// SQLite also takes a string for a name where nothing else would fit.
    pub fn mentions(&self, name: &str) -> bool {
        // To SQLite, `€` and `$` can be part of a name, and so a name can be several of our tokens.
        let is_several_tokens =
            !name.chars().all(text::is_word) && text::find(self.sql, name).is_some();
        is_several_tokens
            || self
                .tokens
                .iter()
                .any(|token| token.unquoted().eq_ignore_ascii_case(name))
    }

    fn before(&self, at: usize) -> Token<'a> {
        self.token(at.wrapping_sub(1))
    }

    /// Past either end there is only space.
    fn token(&self, at: usize) -> Token<'a> {
        self.tokens.get(at).copied().unwrap_or(Token {
            kind: Kind::Space,
            text: "",
        })
    }

    fn name_at(&self, at: usize) -> Option<String> {
        let token = self.token(at);
        let is_name = matches!(token.kind, Kind::Word | Kind::QuotedName)
            && !self.token(at + 1).is_any(&["(", "."]);
        is_name.then(|| token.unquoted())
    }

    /// Each use of a column, under its own name or under an alias given to it.
    pub fn usages(&self, column: &str) -> Vec<Usage> {
        let mut names = vec![column.to_owned()];
        let mut usages = Vec::new();
        let places_of = |name: &str| -> Vec<usize> {
            (0..self.tokens.len())
                .filter(|&at| {
                    self.name_at(at)
                        .is_some_and(|it| it.eq_ignore_ascii_case(name))
                })
                .filter(|&at| !self.before(at).is("as"))
                .collect()
        };
        let mut next = 0;
        while let Some(name) = names.get(next) {
            for at in places_of(name) {
                let start = if self.before(at).is(".") {
                    at.saturating_sub(2)
                } else {
                    at
                };
                usages.push(self.usage(start, at));
                let is_whole_item = self.before(start).is_any(&["select", "distinct", ","]);
                if is_whole_item
                    && self.token(at + 1).is("as")
                    && let Some(alias) = self.name_at(at + 2)
                    && !names.contains(&alias)
                {
                    names.push(alias);
                }
            }
            next += 1;
        }
        usages
    }

    /// The use of the name that spans the tokens from `start` to `end`.
    fn usage(&self, start: usize, end: usize) -> Usage {
        let before = self.before(start);
        let after = self.token(end + 1);
        let compared_with =
            if after.is_any(&ORDERINGS) || after.is_any(&EQUALITIES) || after.is("is") {
                Some(self.token(end + 2))
            } else if after.is("in") {
                Some(self.token(end + 3))
            } else if before.is_any(&ORDERINGS) || before.is_any(&EQUALITIES) {
                Some(self.token(start.wrapping_sub(2)))
            } else {
                None
            };
        let function = self.token(start.wrapping_sub(2));
        let is_argument =
            before.is("(") && after.is_any(&[")", ","]) && function.kind == Kind::Word;
        let is_condition = before.is_any(&["where", "and", "or", "not", "when"])
            && (after.is_any(&["and", "or", "then", ")", ";", "group", "order", "limit"])
                || after.kind == Kind::Space);
        let is_sort_key = self.tokens[..start]
            .iter()
            .rfind(|token| token.is_any(&["order", "group", "select", "from", "partition"]))
            .is_some_and(|clause| clause.is("order"));

        if before.is_any(&ARITHMETIC) || after.is_any(&ARITHMETIC) {
            return Usage::Arithmetic;
        }
        match compared_with {
            _ if is_argument && function.is_any(&NUMERIC_FUNCTIONS) => Usage::Arithmetic,
            Some(other) if other.kind == Kind::Number => Usage::ComparedWithNumber,
            Some(other) if other.kind == Kind::String => Usage::ComparedWithString,
            Some(other) if other.is_any(&["true", "false"]) => Usage::Condition,
            _ if is_condition => Usage::Condition,
            _ if is_argument && !function.is_any(&["count", "using"]) => Usage::Value,
            _ if is_sort_key || before.is_any(&ORDERINGS) || after.is_any(&ORDERINGS) => {
                Usage::Value
            }
            _ => Usage::Other,
        }
    }

    /// For each item of the SELECT list before any `*`, the one column that it is made from.
    /// Nothing is known where a name could be another SELECT's alias.
    pub fn derived_items(&self) -> Vec<Option<Derived>> {
        let mut selects = (0..self.tokens.len()).filter(|&at| self.tokens[at].is("select"));
        let (Some(select), None) = (selects.next(), selects.next()) else {
            return Vec::new();
        };
        let mut items = Vec::new();
        let first = select + 1 + usize::from(self.token(select + 1).is("distinct"));
        let mut start = first;
        let mut depth = 0;
        for at in first..=self.tokens.len() {
            let token = self.token(at);
            if token.is("(") {
                depth += 1;
            } else if token.is(")") {
                depth -= 1;
            } else if at < self.tokens.len() && self.is_wildcard(at) {
                break;
            } else if depth == 0 && (token.is_any(&[",", "from"]) || at == self.tokens.len()) {
                items.push(derived(&self.tokens[start.min(at)..at]));
                start = at + 1;
                if !token.is(",") {
                    break;
                }
            }
        }
        items
    }

    /// The query with BigQuery's `date_trunc(day, MONTH)` and `r'\d'` spelt as SQLite can read them.
    pub fn runnable(&self) -> String {
        self.rewritten("/")
    }

    /// The query as it would be if no division dropped its remainder, if it has a division.
    pub fn with_exact_division(&self) -> Option<String> {
        self.has(&["/"]).then(|| self.rewritten("* 1.0 /"))
    }

    fn rewritten(&self, division: &str) -> String {
        let mut sql = String::new();
        // For each open bracket, the function that it belongs to.
        let mut calls: Vec<Token<'_>> = Vec::new();
        let mut at = 0;
        let mut skipped_until = 0;
        for (index, token) in self.all.iter().enumerate() {
            if !token.is_significant() {
                sql.push_str(token.text);
                continue;
            }
            let function = calls
                .last()
                .map_or(String::new(), |call| call.text.to_lowercase());
            let is_raw_prefix = token.is("r")
                && self
                    .all
                    .get(index + 1)
                    .is_some_and(|next| next.kind == Kind::String)
                && (function.starts_with("regexp_") || self.before(at).is("regexp"));
            if at < skipped_until || is_raw_prefix {
                // It is part of what has been written already, or has no counterpart.
            } else if let Some((part, length)) = self.date_part(at, &function) {
                sql.push_str(&format!("'{part}'"));
                skipped_until = at + length;
            } else if token.is("/") {
                sql.push_str(division);
            } else {
                sql.push_str(token.text);
            }
            if token.is("(") {
                calls.push(self.before(at));
            } else if token.is(")") {
                calls.pop();
            }
            at += 1;
        }
        sql
    }

    /// A bare `MONTH` or `WEEK(MONDAY)` as the last argument of a date function, with its tokens.
    fn date_part(&self, at: usize, function: &str) -> Option<(String, usize)> {
        if !dates::FUNCTIONS.contains(&function) || !self.before(at).is(",") {
            return None;
        }
        // In `date_trunc('month', day)` the last argument is a column, whatever its name.
        let first = self.token(at.wrapping_sub(2));
        if first.kind == Kind::String && dates::is_part(&first.unquoted()) {
            return None;
        }
        let length = if self.token(at + 1).is("(") { 4 } else { 1 };
        let part: String = (at..at + length).map(|at| self.token(at).text).collect();
        (self.token(at + length).is(")") && dates::is_part(&part)).then_some((part, length))
    }
}

/// Looks through calls such as `round(sum(t.revenue), 2) AS total` for the one column inside.
fn derived(mut item: &[Token<'_>]) -> Option<Derived> {
    match item {
        [expression @ .., keyword, _] if keyword.is("as") => item = expression,
        [expression @ .., close, alias] if close.is(")") && alias.kind == Kind::Word => {
            item = &item[..=expression.len()];
        }
        _ => {}
    }
    let mut is_verbatim = true;
    while let [function, open, inner @ .., close] = item
        && function.is_any(&UNIT_KEEPING)
        && open.is("(")
        && close.is(")")
    {
        is_verbatim &= function.is_any(&["min", "max"]);
        item = match inner {
            [value @ .., comma, _] if function.is("round") && comma.is(",") => value,
            _ => inner,
        };
    }
    let name = match item {
        [name] => name,
        [_, dot, name] if dot.is(".") => name,
        _ => return None,
    };
    matches!(name.kind, Kind::Word | Kind::QuotedName).then(|| Derived {
        column: name.unquoted(),
        is_verbatim,
    })
}
