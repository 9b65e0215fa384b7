//! Telling the parts of an agent's SQL apart for colouring. The text itself is never changed.

use crate::text::sql::{Dialect, Kind, tokenize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Keyword,
    Function,
    Text,
    Number,
    Comment,
    Plain,
}

/// SQL reserves hundreds more, but those, such as `date` and `name`, are usually columns.
const KEYWORDS: &str = "ALL AND AS ASC BETWEEN BY CASE CAST CREATE CROSS DELETE DESC DISTINCT ELSE \
    END EXCEPT EXISTS FALSE FROM FULL GROUP HAVING IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN \
    LEFT LIKE LIMIT NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PARTITION QUALIFY RECURSIVE RIGHT \
    SELECT SET TABLE THEN TRUE UNION UNNEST UPDATE USING VALUES WHEN WHERE WINDOW WITH";

/// Slices that together are exactly `sql`.
pub fn tokens(sql: &str) -> Vec<(&str, Role)> {
    let tokens = tokenize(sql, Dialect::BigQuery);
    let mut slices = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let is_called = tokens.get(index + 1).is_some_and(|next| next.is("("));
        let role = match token.kind {
            Kind::Word if KEYWORDS.split(' ').any(|keyword| token.is(keyword)) => Role::Keyword,
            Kind::Word if is_called => Role::Function,
            Kind::Number => Role::Number,
            Kind::Comment => Role::Comment,
            Kind::String => Role::Text,
            _ => Role::Plain,
        };
        slices.push((token.text, role));
    }
    slices
}
