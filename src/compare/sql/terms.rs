//! A query reduced to the terms that decide its result: no layout, comments, letter case or aliases.
//!
//! This reads tokens and does not parse. Whatever it cannot place stays as it was written, so a doubt counts
//! as a change of logic and never hides one.

use std::ops::Range;

use itertools::Itertools;

use crate::table::Number;
use crate::text::sql::{Dialect, Kind, tokenize};

/// Words that cannot be an alias without `AS`, or that need something after them.
const RESERVED: &str = "all and any as asc at between by case collate cross desc distinct else end escape \
    except exists false for from full group having ilike in inner intersect interval is join lateral left \
    like limit natural not null offset on or order outer over pivot qualify right select struct tablesample \
    then true union unpivot using value when where window with \
    year quarter month week day hour minute second millisecond microsecond";

/// Stands for every literal in the shape of a query.
const ANY_LITERAL: &str = "?";

#[derive(Clone, Debug)]
pub(super) struct Term {
    /// Where it is in the query's text.
    pub span: Range<usize>,
    /// The same for two terms that mean the same.
    pub meaning: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    /// A use of an alias. Its meaning is the shape of what the alias names.
    Alias,
    Literal,
    Symbol,
}

impl Term {
    /// The same for two terms that mean the same but for the value of a literal.
    pub fn shape(&self) -> &str {
        match self.role {
            Role::Literal => ANY_LITERAL,
            _ => &self.meaning,
        }
    }

    fn is(&self, word: &str) -> bool {
        self.role != Role::Literal && self.meaning == word
    }

    fn is_free_name(&self) -> bool {
        self.role == Role::Name && !RESERVED.split_whitespace().contains(self.meaning.as_str())
    }

    /// Whether an expression or a table may end with it.
    fn can_end_a_value(&self) -> bool {
        self.role == Role::Literal || self.is_free_name() || self.is(")") || self.is("end")
    }
}

pub(super) fn of(sql: &str) -> Vec<Term> {
    let mut terms = read(sql);
    while terms.last().is_some_and(|term| term.is(";")) {
        terms.pop();
    }
    let places = places(&terms);
    for (term, place) in terms.iter_mut().zip(&places) {
        // The 2 of `GROUP BY 2` names a column.
        if place.is_position && term.role == Role::Literal {
            term.role = Role::Symbol;
        }
    }
    let aliases = aliases(&terms, &places);
    join_lists(without_aliases(&terms, &places, &aliases))
}

fn read(sql: &str) -> Vec<Term> {
    // Double quotes hold text in BigQuery and names elsewhere.
    let dialect = if sql.contains('`') {
        Dialect::BigQuery
    } else {
        Dialect::Sqlite
    };
    let mut terms = Vec::new();
    let mut end = 0;
    for token in tokenize(sql, dialect) {
        let span = end..end + token.text.len();
        end = span.end;
        let mut push = |meaning: String, role: Role| {
            let span = span.clone();
            terms.push(Term {
                span,
                meaning,
                role,
            });
        };
        match token.kind {
            Kind::Space | Kind::Comment => {}
            Kind::Word => push(token.text.to_lowercase(), Role::Name),
            Kind::QuotedName => {
                for (index, part) in token.unquoted().split('.').enumerate() {
                    if index > 0 {
                        push(".".to_owned(), Role::Symbol);
                    }
                    push(part.to_lowercase(), Role::Name);
                }
            }
            Kind::String => push(token.text.replace('"', "'"), Role::Literal),
            Kind::Number => {
                let number = Number::from_json(token.text);
                // `x / 2` and `x / 2.0` differ in most databases.
                let point = if number.decimals() > 0 { "." } else { "" };
                push(format!("{}{point}", number.normalized()), Role::Literal);
            }
            Kind::Symbol if token.text == "<>" => push("!=".to_owned(), Role::Symbol),
            Kind::Symbol | Kind::Unclosed => push(token.text.to_owned(), Role::Symbol),
        }
    }
    terms
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Clause {
    #[default]
    With,
    Select,
    From,
    /// `WHERE` and `ON`, which cannot use the aliases of their own `SELECT`.
    Filter,
    /// `GROUP BY` and `ORDER BY`.
    By,
    Other,
}

/// Where in a query a term stands.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// The index of the `SELECT` that it belongs to.
    select: Option<usize>,
    clause: Clause,
    /// It is in brackets of a function or an expression.
    is_nested: bool,
    /// The index of the first term of its item in the clause's list.
    item: usize,
    /// It is the first term of an item of `GROUP BY` or `ORDER BY`.
    is_position: bool,
}

fn places(terms: &[Term]) -> Vec<Place> {
    let mut places = Vec::with_capacity(terms.len());
    let mut outer = Vec::new();
    let mut here = Place::default();
    for (index, term) in terms.iter().enumerate() {
        if term.is(")") {
            here = outer.pop().unwrap_or(here);
        }
        here.is_position = here.clause == Clause::By && !here.is_nested && here.item == index;
        places.push(here);
        if term.is("(") {
            outer.push(here);
            here.is_nested = true;
        } else if term.is("select") {
            here = Place {
                select: Some(index),
                clause: Clause::Select,
                item: index + 1,
                ..Place::default()
            };
        } else if !here.is_nested && term.role != Role::Literal {
            here.clause = match term.meaning.as_str() {
                "from" | "join" => Clause::From,
                "where" | "on" | "using" => Clause::Filter,
                "by" => Clause::By,
                "having" | "qualify" | "limit" | "window" | "union" => Clause::Other,
                "," | "distinct" => here.clause,
                _ => continue,
            };
            here.item = index + 1;
        }
    }
    places
}

#[derive(Debug)]
struct Alias {
    /// The terms that give the name: `AS name`, or the name alone.
    naming: Range<usize>,
    /// The terms that it names. A `WITH` query has none here, since they follow the name.
    named: Range<usize>,
    place: Place,
}

impl Alias {
    fn name<'a>(&self, terms: &'a [Term]) -> &'a str {
        &terms[self.naming.end - 1].meaning
    }
}

fn aliases(terms: &[Term], places: &[Place]) -> Vec<Alias> {
    let is = |index: usize, word: &str| terms.get(index).is_some_and(|term| term.is(word));
    let mut aliases = Vec::new();
    for (index, &place) in places.iter().enumerate().skip(1) {
        let (before, term) = (&terms[index - 1], &terms[index]);
        if term.role != Role::Name {
            continue;
        }
        if is(index + 1, "as") && is(index + 2, "(") && place.clause != Clause::Other {
            let (naming, named) = (index..index + 1, index..index);
            let place = Place {
                clause: Clause::With,
                ..place
            };
            aliases.push(Alias {
                naming,
                named,
                place,
            });
            continue;
        }
        let ends_item = match place.clause {
            Clause::Select => {
                index + 1 == terms.len()
                    || [",", ")", "from", "union"]
                        .iter()
                        .any(|word| is(index + 1, word))
            }
            Clause::From => !is(index + 1, ".") && !is(index + 1, "("),
            _ => false,
        };
        let start = if before.is("as") {
            index - 1
        } else if term.is_free_name() && before.can_end_a_value() {
            index
        } else {
            continue;
        };
        if ends_item && !place.is_nested && place.item < start {
            let (naming, named) = (start..index + 1, place.item..start);
            aliases.push(Alias {
                naming,
                named,
                place,
            });
        }
    }
    aliases
}

/// Whether the name at `index` can be a use of `alias`.
fn can_use(alias: &Alias, index: usize, terms: &[Term], places: &[Place]) -> bool {
    let is_followed_by = |word: &str| terms.get(index + 1).is_some_and(|term| term.is(word));
    let is_qualified = index > 0 && terms[index - 1].is(".");
    let place = places[index];
    if is_followed_by("(") || alias.named.contains(&index) {
        return false;
    }
    match alias.place.clause {
        Clause::With => !is_qualified && (place.clause == Clause::From || is_followed_by(".")),
        Clause::From => !is_qualified && is_followed_by("."),
        _ if is_followed_by(".") || place.clause == Clause::From => false,
        _ if place.select == alias.place.select => {
            !is_qualified && !place.is_nested && matches!(place.clause, Clause::By | Clause::Other)
        }
        // Only a query in brackets gives its columns to another.
        _ => alias
            .place
            .select
            .is_some_and(|select| select > 0 && terms[select - 1].is("(")),
    }
}

/// Drops the giving of names, and gives each use of one the meaning of what it names.
fn without_aliases(terms: &[Term], places: &[Place], aliases: &[Alias]) -> Vec<Term> {
    let has_one_table = {
        let tables = terms.iter().zip(places).filter(|(term, place)| {
            let starts_table = term.is("from")
                || term.is("join")
                || (term.is(",") && place.clause == Clause::From);
            starts_table && !place.is_nested
        });
        tables.count() == 1
    };
    let by_name = (0..aliases.len()).into_group_map_by(|&number| aliases[number].name(terms));
    let used: Vec<Option<usize>> = (0..terms.len())
        .map(|index| {
            let candidates = by_name.get(terms[index].meaning.as_str())?;
            let usable = candidates.iter().copied().filter(|&number| {
                terms[index].role == Role::Name && can_use(&aliases[number], index, terms, places)
            });
            usable.min_by_key(|&number| aliases[number].place.select != places[index].select)
        })
        .collect();

    let mut is_dropped = vec![false; terms.len()];
    for alias in aliases {
        is_dropped[alias.naming.clone()].fill(true);
    }
    for (index, number) in used.iter().enumerate() {
        if has_one_table
            && number.is_some_and(|number| aliases[number].place.clause == Clause::From)
        {
            is_dropped[index..index + 2].fill(true);
        }
    }

    let mut meanings: Vec<String> = Vec::with_capacity(aliases.len());
    for (number, alias) in aliases.iter().enumerate() {
        let clause = alias.place.clause;
        let meaning = if clause == Clause::Select {
            let named = alias.named.clone().filter(|&index| !is_dropped[index]);
            let mut parts = named.map(|index| match used[index] {
                Some(other) if aliases[other].place.clause != Clause::Select => {
                    table_meaning(aliases, other)
                }
                Some(other) if other < number => format!("alias {other}"),
                _ => terms[index].shape().to_owned(),
            });
            parts.join(" ")
        } else {
            table_meaning(aliases, number)
        };
        // Two sums that differ only in a literal are still two columns.
        let is_taken = alias.named.len() > 1 && meanings.contains(&meaning);
        meanings.push(if is_taken {
            format!("{meaning} {number}")
        } else {
            meaning
        });
    }

    let kept = (0..terms.len()).filter(|&index| !is_dropped[index]);
    kept.map(|index| match used[index] {
        Some(number) => Term {
            span: terms[index].span.clone(),
            meaning: meanings[number].clone(),
            role: Role::Alias,
        },
        None => terms[index].clone(),
    })
    .collect()
}

/// Tables are told apart by their order in the query.
fn table_meaning(aliases: &[Alias], number: usize) -> String {
    let clause = aliases[number].place.clause;
    let earlier = aliases[..number]
        .iter()
        .filter(|alias| alias.place.clause == clause);
    format!("{clause:?} {}", earlier.count())
}

/// Makes the values of `IN (…)` one literal, so that a longer list is not another logic.
fn join_lists(terms: Vec<Term>) -> Vec<Term> {
    let mut joined: Vec<Term> = Vec::with_capacity(terms.len());
    for term in terms {
        if term.role == Role::Literal
            && let [.., keyword, bracket, list, comma] = joined.as_mut_slice()
            && keyword.is("in")
            && bracket.is("(")
            && list.role == Role::Literal
            && comma.is(",")
        {
            list.span.end = term.span.end;
            list.meaning.push(',');
            list.meaning.push_str(&term.meaning);
            joined.pop();
        } else {
            joined.push(term);
        }
    }
    joined
}
