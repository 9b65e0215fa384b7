//! How one query differs from another: not at all, in its literals, or in its logic.

mod terms;

use std::ops::Range;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use self::terms::{Role, Term};
use crate::text;

/// After this long, the changed words of two huge queries are marked more coarsely.
const DIFF_TIME: Duration = Duration::from_secs(1);
/// The most terms of a call that are quoted around a change inside it.
const MAX_CALL_TERMS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SqlChange {
    /// The same but for layout, comments, letter case and aliases.
    Same,
    Literals,
    Logic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SqlDiff {
    pub change: SqlChange,
    pub old: MarkedSql,
    pub new: MarkedSql,
    /// Each change in a few words, those of logic first.
    pub edits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MarkedSql {
    pub text: String,
    /// The bytes of the changed words, in order.
    changed: Vec<Range<usize>>,
}

impl MarkedSql {
    /// The whole text in pieces, each with whether it changed.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for range in &self.changed {
            let start = range.start.max(done);
            if let Some(before) = self.text.get(done..start)
                && let Some(changed) = self.text.get(start..range.end)
            {
                pieces.extend([(before, false), (changed, true)]);
                done = range.end;
            }
        }
        pieces.push((&self.text[done..], false));
        pieces.retain(|(piece, _)| !piece.is_empty());
        pieces
    }
}

/// A run of terms that was replaced by another. Either may be empty.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
    is_logic: bool,
}

pub(crate) fn diff(old_sql: &str, new_sql: &str) -> SqlDiff {
    let (old, new) = (terms::of(old_sql), terms::of(new_sql));
    let mut edits = edits(&old, &new);
    // A use of an alias changes with what the alias names, which is the change worth showing.
    let only_aliases = |edit: &Edit| {
        let mut terms = old[edit.old.clone()].iter().chain(&new[edit.new.clone()]);
        edit.old.len() == edit.new.len() && terms.all(|term| term.role == Role::Alias)
    };
    if edits
        .iter()
        .any(|edit| edit.is_logic && !only_aliases(edit))
    {
        edits.retain(|edit| !only_aliases(edit));
    }

    let change = if edits.iter().any(|edit| edit.is_logic) {
        SqlChange::Logic
    } else if edits.is_empty() {
        SqlChange::Same
    } else {
        SqlChange::Literals
    };
    let marked = |sql: &str, terms: &[Term], side: fn(&Edit) -> &Range<usize>| MarkedSql {
        text: sql.to_owned(),
        changed: edits
            .iter()
            .filter_map(|edit| span(&terms[side(edit).clone()]))
            .collect(),
    };
    let headline = edits
        .iter()
        .filter(|edit| edit.is_logic == (change == SqlChange::Logic));
    SqlDiff {
        change,
        old: marked(old_sql, &old, |edit| &edit.old),
        new: marked(new_sql, &new, |edit| &edit.new),
        edits: headline
            .map(|edit| describe(edit, (old_sql, &old), (new_sql, &new)))
            .unique()
            .collect(),
    }
}

fn edits(old: &[Term], new: &[Term]) -> Vec<Edit> {
    let old_shape: Vec<&str> = old.iter().map(Term::shape).collect();
    let new_shape: Vec<&str> = new.iter().map(Term::shape).collect();
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut edits = Vec::new();
    for operation in
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old_shape, &new_shape, deadline)
    {
        let (tag, old_run, new_run) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            edits.push(Edit {
                old: old_run,
                new: new_run,
                is_logic: true,
            });
            continue;
        }
        for (at_old, at_new) in old_run.zip(new_run) {
            if old[at_old].meaning != new[at_new].meaning {
                edits.push(Edit {
                    old: at_old..at_old + 1,
                    new: at_new..at_new + 1,
                    is_logic: false,
                });
            }
        }
    }
    edits
}

fn span(terms: &[Term]) -> Option<Range<usize>> {
    Some(terms.first()?.span.start..terms.last()?.span.end)
}

/// `COUNT(shipped) → COUNT(*)`, `added AND paid` or `removed DISTINCT`.
fn describe(edit: &Edit, old: (&str, &[Term]), new: (&str, &[Term])) -> String {
    let quote = |(sql, terms): (&str, &[Term]), run: Range<usize>| {
        let words = span(&terms[run]).map_or("", |span| &sql[span]);
        text::line(&words.split_whitespace().join(" ")).to_string()
    };
    let calls = call_around(old.1, &edit.old).zip(call_around(new.1, &edit.new));
    let (old_run, new_run) = match calls {
        Some(calls) if edit.is_logic => calls,
        _ => (edit.old.clone(), edit.new.clone()),
    };
    match (quote(old, old_run), quote(new, new_run)) {
        (before, after) if before.is_empty() => format!("added {after}"),
        (before, after) if after.is_empty() => format!("removed {before}"),
        (before, after) => format!("{before} → {after}"),
    }
}

/// The short call, such as `COUNT(*)`, whose name or arguments are `run`.
fn call_around(terms: &[Term], run: &Range<usize>) -> Option<Range<usize>> {
    let is_bracket = |index: &usize| matches!(terms[*index].meaning.as_str(), "(" | ")");
    let is_name_of_call =
        run.len() == 1 && terms.get(run.end).is_some_and(|term| term.meaning == "(");
    let open = if is_name_of_call {
        run.end
    } else {
        (0..run.start).rev().take(MAX_CALL_TERMS).find(is_bracket)?
    };
    let close = (open + 1..terms.len())
        .take(MAX_CALL_TERMS)
        .find(is_bracket)?;
    let name = open.checked_sub(1)?;
    let is_call = terms[open].meaning == "("
        && terms[close].meaning == ")"
        && terms[name].role == Role::Name
        && terms[name].span.end == terms[open].span.start;
    (is_call && run.end <= close).then_some(name..close + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_change(old: &str, new: &str, expected: SqlChange) {
        assert_eq!(
            diff(old, new).change,
            expected,
            "{:?}",
            diff(old, new).edits
        );
        assert_eq!(diff(new, old).change, expected);
    }

    #[test]
    fn layout_comments_case_and_aliases_are_no_change() {
        for (old, new) in [
            ("SELECT a FROM t;", "select\n  a -- why\nfrom /* x */ T"),
            (
                "SELECT region, COUNT(x) AS orders FROM `p.d.t` GROUP BY region ORDER BY orders DESC",
                "select region, count(x) n from `p`.`d`.`t` group by region order by n desc",
            ),
            (
                "SELECT o.a FROM t AS o WHERE o.b <> 1",
                "SELECT a FROM t WHERE b != 1",
            ),
            (
                "SELECT SUM(amount) AS amount FROM t WHERE amount > 0",
                "SELECT SUM(amount) AS total FROM t WHERE amount > 0",
            ),
            (
                "SELECT a.x, b.y FROM t a JOIN u b ON a.id = b.id",
                "SELECT l.x, r.y FROM t AS l JOIN u AS r ON l.id = r.id",
            ),
            (
                "WITH s AS (SELECT SUM(x) AS v FROM t) SELECT v FROM s",
                "WITH sums AS (SELECT SUM(x) AS total FROM t) SELECT total FROM sums",
            ),
        ] {
            assert_change(old, new, SqlChange::Same);
        }
    }

    #[test]
    fn other_values_are_a_change_of_literals() {
        for (old, new) in [
            (
                "SELECT a FROM t WHERE d = '2026-12-07'",
                "SELECT a FROM t WHERE d = '2026-12-14'",
            ),
            (
                "SELECT a FROM t WHERE r = 'West'",
                "SELECT a FROM t WHERE r = 'west'",
            ),
            (
                "SELECT a FROM t WHERE r IN (1, 2)",
                "SELECT a FROM t WHERE r IN (1, 2, 3)",
            ),
            ("SELECT a FROM t LIMIT 10", "SELECT a FROM t LIMIT 20"),
        ] {
            assert_change(old, new, SqlChange::Literals);
        }
    }

    #[test]
    fn nothing_that_changes_a_result_passes_for_an_alias_or_a_literal() {
        for (old, new) in [
            (
                "SELECT CAST(a AS INT64) FROM t",
                "SELECT CAST(a AS FLOAT64) FROM t",
            ),
            (
                "SELECT d + INTERVAL 1 DAY FROM t",
                "SELECT d + INTERVAL 1 MONTH FROM t",
            ),
            (
                "SELECT a, b FROM t ORDER BY 1",
                "SELECT a, b FROM t ORDER BY 2",
            ),
            (
                "SELECT a AS x, b AS y FROM t ORDER BY x",
                "SELECT a AS y, b AS x FROM t ORDER BY x",
            ),
            ("SELECT COUNT(\"a\") FROM t", "SELECT COUNT(\"b\") FROM t"),
            (
                "SELECT a.x FROM t a JOIN t b ON a.p = b.id",
                "SELECT b.x FROM t a JOIN t b ON a.p = b.id",
            ),
            (
                "SELECT x FROM t JOIN u USING (id)",
                "SELECT x FROM t LEFT JOIN u USING (id)",
            ),
            ("SELECT a FROM `p.d.t`", "SELECT a FROM `p.d.u`"),
            ("SELECT a IS NULL FROM t", "SELECT a IS TRUE FROM t"),
        ] {
            assert_change(old, new, SqlChange::Logic);
        }
    }

    #[test]
    fn a_change_of_logic_is_quoted_with_its_call_and_marked() {
        let diff = diff(
            "SELECT COUNT(shipped) AS orders FROM t WHERE d = '7' ORDER BY orders",
            "SELECT COUNT(*) AS n FROM t WHERE d = '14' AND paid ORDER BY n",
        );
        assert_eq!(diff.edits, ["COUNT(shipped) → COUNT(*)", "added AND paid"]);
        let changed = diff
            .new
            .pieces()
            .into_iter()
            .filter(|(_, is_changed)| *is_changed);
        assert_eq!(
            changed.map(|(piece, _)| piece).collect_vec(),
            ["*", "'14'", "AND paid"]
        );
    }
}
