//! Completing a name in a query or a question, and a path wherever one is typed.

use itertools::Itertools;

use crate::agent::Definition;
use crate::app::open_context::Context;
use crate::table::{self, Column};
use crate::text;

pub const NO_CANDIDATES: &str = "No name starts with that.";
const MAX_LISTED: usize = 30;

/// What Tab makes of a word and the candidates that start with it.
pub struct Completion {
    /// As much more as all of the candidates agree on.
    pub addition: String,
    /// A line that lists them, if there are several.
    pub choices: Option<String>,
}

impl Completion {
    /// Returns `None` if there are no candidates.
    pub fn new(typed: &str, candidates: &[String]) -> Option<Self> {
        let (first, others) = candidates.split_first()?;
        let mut shared = first.as_str();
        for other in others {
            shared = common_prefix(shared, other);
        }
        let folder = typed.rfind('/').map_or(0, |slash| slash + 1);
        let listed = candidates.iter().take(MAX_LISTED);
        let mut names = listed.map(|candidate| &candidate[folder..]);
        Some(Self {
            addition: shared.strip_prefix(typed).unwrap_or_default().to_owned(),
            choices: (!others.is_empty()).then(|| names.join("  ")),
        })
    }
}

fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    let same_bytes = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    &a[..a.floor_char_boundary(same_bytes)]
}

/// The word at the end of `query`, and the names that start with it: those of tables and columns,
/// or else those of functions, in the letter case that is being typed.
pub fn sql_names<'a>(query: &'a str, context: &Context) -> Option<(&'a str, Vec<String>)> {
    let mut words = query.rsplit(|character| !text::is_word(character));
    let typed = words.next().filter(|word| !word.is_empty())?;
    let before = words.find(|word| !word.is_empty()).unwrap_or_default();
    let wants_table = before.eq_ignore_ascii_case("from") || before.eq_ignore_ascii_case("join");

    let mut names = Vec::new();
    for result in context.turns.values().flat_map(|turn| turn.results()) {
        let Some(table) = &result.table else {
            continue;
        };
        names.push(result.name.as_str());
        if !wants_table {
            names.extend(table.names());
        }
    }
    for shaping in context.benches.values().map(|pane| &pane.shaping) {
        let Some(name) = &shaping.shape().name else {
            continue;
        };
        names.push(name);
        if let Some(pipeline) = shaping.shown().filter(|_| !wants_table) {
            names.extend(pipeline.last().view.shown_columns().map(Column::name));
        }
    }
    names.retain(|name| name.starts_with(typed));
    let mut names: Vec<String> = names.into_iter().map(str::to_owned).collect();
    if names.is_empty() && !wants_table {
        names = functions_starting_with(typed);
    }
    names.sort();
    names.dedup();
    Some((typed, names))
}

/// The word at the end of `draft`, and the longer names of the agent's columns that start with it.
pub fn column_names<'a>(draft: &'a str, definition: Option<&Definition>) -> (&'a str, Vec<String>) {
    /// After a shorter word, Tab more likely means the next pane.
    const MIN_TYPED: usize = 2;

    let typed = &draft[draft.trim_end_matches(text::is_word).len()..];
    let names = definition.into_iter().flat_map(Definition::column_names);
    let longer = names.filter(|name| {
        typed.len() >= MIN_TYPED && name.starts_with(typed) && name.len() > typed.len()
    });
    (typed, longer.sorted().dedup().map(str::to_owned).collect())
}

fn functions_starting_with(typed: &str) -> Vec<String> {
    let start = typed.to_lowercase();
    let is_upper_case = !typed.contains(char::is_lowercase);
    let mut functions = Vec::new();
    for name in table::sql::function_names() {
        match name.strip_prefix(&start) {
            Some(rest) if is_upper_case => {
                functions.push(format!("{typed}{}(", rest.to_uppercase()))
            }
            Some(rest) => functions.push(format!("{typed}{rest}(")),
            None => {}
        }
    }
    functions
}
