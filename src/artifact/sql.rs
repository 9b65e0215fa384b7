//! Telling the parts of SQL apart for colouring. The text itself is never changed.

use sqlparser::dialect::BigQueryDialect;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Keyword,
    Function,
    Text,
    Number,
    Comment,
    Plain,
}

/// The tokenizer's own list has hundreds of words, `date` and `name` among them, that are usually columns.
const KEYWORDS: &str = "ALL AND AS ASC BETWEEN BY CASE CAST CREATE CROSS DELETE DESC DISTINCT ELSE END EXCEPT EXISTS \
    FALSE FROM FULL GROUP HAVING IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT NOT NULL NULLS OFFSET \
    ON OR ORDER OUTER OVER PARTITION QUALIFY RECURSIVE RIGHT SELECT SET TABLE THEN TRUE UNION UNNEST UPDATE USING \
    VALUES WHEN WHERE WINDOW WITH";

/// Slices that together are exactly `sql`. What follows a token that cannot be read is plain.
pub fn tokens(sql: &str) -> Vec<(&str, Role)> {
    let mut tokens = Vec::new();
    let _ = Tokenizer::new(&BigQueryDialect, sql)
        .with_unescape(false)
        .tokenize_with_location_into_buf(&mut tokens);
    let (mut rest, mut at) = (sql, (1, 1));
    let mut slices = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let mut chars = rest.chars();
        while at < (token.span.end.line, token.span.end.column)
            && let Some(c) = chars.next()
        {
            at = if c == '\n' {
                (at.0 + 1, 1)
            } else {
                (at.0, at.1 + 1)
            };
        }
        let slice;
        (slice, rest) = rest.split_at(rest.len() - chars.as_str().len());
        let is_called = tokens
            .get(index + 1)
            .is_some_and(|next| next.token == Token::LParen);
        let role = match &token.token {
            Token::Word(_)
                if KEYWORDS
                    .split(' ')
                    .any(|word| word.eq_ignore_ascii_case(slice)) =>
            {
                Role::Keyword
            }
            Token::Word(_) if is_called => Role::Function,
            Token::Word(_) => Role::Plain,
            Token::Number(..) => Role::Number,
            Token::Whitespace(
                Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
            ) => Role::Comment,
            _ if slice.ends_with(['\'', '"']) => Role::Text,
            _ => Role::Plain,
        };
        slices.push((slice, role));
    }
    slices.push((rest, Role::Plain));
    slices
}
