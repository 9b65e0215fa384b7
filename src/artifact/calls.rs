//! Pairing the calls of tools with their responses, which may come in any later output.

use std::collections::HashSet;
use std::sync::Arc;

use super::piece::{Call, Form, Outcome, Piece, Response, Sql};
use crate::text;

#[derive(Default)]
pub(super) struct Calls {
    /// Those that have had no response yet, the oldest first.
    unanswered: Vec<Arc<Call>>,
    /// The id and fingerprint of each call and response, since a snapshot of the task repeats them.
    seen: HashSet<(String, u64)>,
}

impl Calls {
    /// What a call comes to.
    pub fn call(&mut self, call: &Arc<Call>) -> Vec<Piece> {
        if !self.is_new(&call.id, call.fingerprint) {
            return Vec::new();
        }
        self.unanswered.push(call.clone());
        vec![Piece::Aside(call.step.clone())]
    }

    /// What a response comes to, given its call.
    pub fn response(&mut self, response: &Response) -> Vec<Piece> {
        if !self.is_new(&response.id, response.fingerprint) {
            return Vec::new();
        }
        let call = self.take_call(response);
        match &response.outcome {
            Outcome::Step(step) => vec![Piece::Aside(step.clone())],
            Outcome::Pieces(pieces) => pieces.clone(),
            Outcome::Rows {
                table,
                sql,
                is_bare,
                otherwise,
            } => {
                let sql = sql.clone().or_else(|| call.as_ref()?.sql.clone());
                let name = match &call {
                    Some(call) if response.name.is_empty() => &call.name,
                    _ => &response.name,
                };
                // Many tools answer with a list of objects, and few of those are results.
                let is_named_for_queries = ["sql", "query"]
                    .iter()
                    .any(|word| name.to_lowercase().contains(word));
                if *is_bare && sql.is_none() && !is_named_for_queries {
                    return vec![Piece::Aside(otherwise.clone())];
                }
                let mut pieces = vec![Piece::ToolName(name.clone())];
                pieces.extend(sql.map(Sql::of_tool).map(Piece::Sql));
                pieces.push(Piece::Table(table.clone(), Form::Tool));
                pieces
            }
        }
    }

    /// The queries that were run and whose rows never came, unless they are in the prose.
    pub fn unanswered_queries(&self) -> impl Iterator<Item = Arc<str>> {
        let statements = self.unanswered.iter().filter_map(|call| call.sql.clone());
        statements.filter(|sql| text::sql::is_query(sql))
    }

    /// Without an id, a repeat cannot be told from a second use.
    fn is_new(&mut self, id: &str, fingerprint: u64) -> bool {
        id.is_empty() || self.seen.insert((id.to_owned(), fingerprint))
    }

    /// The call with the response's id. Where either has none, it is the call of that tool, if only
    /// one is under way: a guess could put one query beside another's rows.
    fn take_call(&mut self, response: &Response) -> Option<Arc<Call>> {
        let is_its = |call: &Call| {
            if call.id.is_empty() || response.id.is_empty() {
                call.name == response.name
            } else {
                call.id == response.id
            }
        };
        let (mut candidates, others): (Vec<_>, Vec<_>) = std::mem::take(&mut self.unanswered)
            .into_iter()
            .partition(|call| is_its(call));
        self.unanswered = others;
        candidates.pop().filter(|_| candidates.is_empty())
    }
}
