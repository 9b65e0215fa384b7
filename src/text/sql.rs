//! Cutting SQL into tokens. The tokens' texts, put together, are exactly the SQL.

/// The two dialects differ in how they quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    BigQuery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Space,
    Comment,
    /// A keyword, or a name with no quotes.
    Word,
    QuotedName,
    String,
    Number,
    Symbol,
    /// A quotation that is never closed, with all that follows it.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl Token<'_> {
    /// Whether it is this symbol, or this word in any letter case.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Whether it means anything, as spaces and comments do not.
    pub fn is_significant(&self) -> bool {
        !matches!(self.kind, Kind::Space | Kind::Comment)
    }

    /// A name or a string without its quotes.
    pub fn unquoted(&self) -> String {
        if !matches!(self.kind, Kind::QuotedName | Kind::String) {
            return self.text.to_owned();
        }
        let quote = &self.text[..1];
        self.text[1..self.text.len() - 1].replace(&quote.repeat(2), quote)
    }
}

pub(crate) fn tokenize(mut sql: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while !sql.is_empty() {
        let (kind, length) = next_token(sql, dialect);
        let (text, rest) = sql.split_at(length);
        tokens.push(Token { kind, text });
        sql = rest;
    }
    tokens
}

/// Whether `text` begins as a query does, and not as a question in words.
pub(crate) fn is_query(text: &str) -> bool {
    let tokens = tokenize(text, Dialect::BigQuery);
    let mut words = tokens
        .iter()
        .filter(|token| token.is_significant() && !token.is("("));
    match words.next() {
        Some(first) if first.is("select") => true,
        Some(first) if first.is("with") => words.any(|token| token.is("select")),
        _ => false,
    }
}

/// Whether `text` begins as a statement does that reads or changes data.
pub(crate) fn is_statement(text: &str) -> bool {
    const VERBS: [&str; 10] = [
        "insert", "update", "delete", "merge", "create", "drop", "alter", "truncate", "show",
        "describe",
    ];
    let first = text.split_whitespace().next().unwrap_or_default();
    is_query(text)
        || (VERBS.contains(&first.to_lowercase().as_str()) && !first.contains(char::is_lowercase))
}

/// The last word of each item in a query's outer `SELECT`, which is its column's name if it has one.
pub(crate) fn selected_names(query: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut depth = 0;
    let mut is_in_list = false;
    let mut last_word = String::new();
    for token in tokenize(query, Dialect::BigQuery) {
        if token.is("(") {
            depth += 1;
        } else if token.is(")") {
            depth -= 1;
        } else if depth > 0 || !token.is_significant() {
            continue;
        } else if !is_in_list {
            is_in_list = token.is("select");
        } else if token.is("from") || token.is(";") {
            break;
        } else if token.is(",") {
            names.push(std::mem::take(&mut last_word));
        } else {
            last_word = token.unquoted();
        }
    }
    names.push(last_word);
    names
}

/// `name` as SQLite takes any text for a name.
pub(crate) fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\0', ""))
}

/// `name` as it is where SQLite would take it for one, and else in quotes.
pub(crate) fn name_as_needed(name: &str) -> String {
    /// The keywords that SQLite does not also take for a name.
    const RESERVED: &str = "add all alter and as autoincrement between case cast check collate \
        commit constraint create cross current_date current_time current_timestamp default \
        deferrable delete distinct drop else escape except exists false filter foreign from full \
        group groups having in index indexed inner insert intersect into is isnull join left limit \
        natural not nothing notnull null on or order outer over partition primary raise range \
        recursive references returning right rows select set table then to transaction true union \
        unique update using values when where window with";

    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word
        && !RESERVED
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(name))
    {
        name.to_owned()
    } else {
        quote_name(name)
    }
}

/// `text` as a string of SQLite's, on one line.
pub(crate) fn quote_text(text: &str) -> String {
    let quoted = format!("'{}'", text.replace('\'', "''").replace('\0', ""));
    if !quoted.contains(['\n', '\r']) {
        return quoted;
    }
    let joined = quoted.replace('\n', "' || char(10) || '");
    format!("({})", joined.replace('\r', "' || char(13) || '"))
}

/// The names that stand in a query where a table can, each once.
pub(crate) fn table_names(query: &str) -> Vec<String> {
    const CLAUSES: [&str; 6] = ["select", "where", "group", "order", "limit", "window"];

    let mut tokens = tokenize(query, Dialect::Sqlite);
    tokens.retain(Token::is_significant);
    let mut names = Vec::new();
    // For the query and each open bracket, whether it has come to its FROM clause.
    let mut is_in_from = vec![false];
    for [token, next] in tokens.array_windows() {
        if token.is("(") {
            is_in_from.push(false);
        } else if token.is(")") {
            is_in_from.pop();
        } else if let Some(is_in_from) = is_in_from.last_mut() {
            *is_in_from = token.is("from") || (*is_in_from && !token.is_any(&CLAUSES));
            let is_name = matches!(next.kind, Kind::Word | Kind::QuotedName);
            if *is_in_from && is_name && token.is_any(&["from", "join", ","]) {
                names.push(next.unquoted());
            }
        }
    }
    names.sort();
    names.dedup();
    names
}

fn next_token(sql: &str, dialect: Dialect) -> (Kind, usize) {
    const PAIRS: [&str; 9] = ["<=", ">=", "<>", "!=", "==", "||", "<<", ">>", "->"];

    let run = |belongs: fn(char) -> bool| sql.find(|c| !belongs(c)).unwrap_or(sql.len());
    let line_end = || sql.find('\n').unwrap_or(sql.len());
    let first = sql.chars().next().unwrap_or_default();
    let second = sql[first.len_utf8()..].chars().next().unwrap_or_default();
    match (first, dialect) {
        _ if first.is_whitespace() => (Kind::Space, run(char::is_whitespace)),
        ('-', _) if second == '-' => (Kind::Comment, line_end()),
        ('#', Dialect::BigQuery) => (Kind::Comment, line_end()),
        ('/', _) if second == '*' => {
            let end = sql[2..].find("*/").map_or(sql.len(), |at| at + 4);
            (Kind::Comment, end)
        }
        ('\'', _) | ('"', Dialect::BigQuery) => quotation(sql, Kind::String, dialect),
        ('"' | '`', _) => quotation(sql, Kind::QuotedName, dialect),
        ('[', Dialect::Sqlite) => match sql.find(']') {
            Some(at) => (Kind::QuotedName, at + 1),
            None => (Kind::Unclosed, sql.len()),
        },
        ('0'..='9', _) => (Kind::Number, number_length(sql)),
        ('.', _) if second.is_ascii_digit() => (Kind::Number, number_length(sql)),
        _ if super::is_word(first) => (Kind::Word, run(super::is_word)),
        _ if sql.starts_with("->>") => (Kind::Symbol, 3),
        _ if PAIRS.iter().any(|pair| sql.starts_with(pair)) => (Kind::Symbol, 2),
        _ => (Kind::Symbol, first.len_utf8()),
    }
}

/// SQLite doubles a quote to keep it, and BigQuery puts a backslash before it.
fn quotation(sql: &str, kind: Kind, dialect: Dialect) -> (Kind, usize) {
    let bytes = sql.as_bytes();
    let is_tripled = dialect == Dialect::BigQuery && bytes.starts_with(&[bytes[0]; 3]);
    let quote = &bytes[..if is_tripled { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() {
        let is_escape = match dialect {
            Dialect::BigQuery => bytes[at] == b'\\',
            Dialect::Sqlite => bytes[at..].starts_with(&[quote[0]; 2]),
        };
        if is_escape {
            at += 2;
        } else if bytes[at..].starts_with(quote) {
            return (kind, at + quote.len());
        } else {
            at += 1;
        }
    }
    (Kind::Unclosed, sql.len())
}

fn number_length(sql: &str) -> usize {
    let bytes = sql.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let is_exponent_sign = matches!(byte, b'+' | b'-') && matches!(bytes[at - 1], b'e' | b'E');
        if !(byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_') || is_exponent_sign) {
            break;
        }
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    fn significant(sql: &str, dialect: Dialect) -> Vec<&str> {
        let tokens = tokenize(sql, dialect).into_iter();
        tokens
            .filter(Token::is_significant)
            .map(|token| token.text)
            .collect()
    }

    #[test]
    fn each_dialect_has_its_own_quotes() {
        assert_eq!(
            significant(r"a<=1.5e-3/*x*/'it''s\'[b c] -- d", Dialect::Sqlite),
            ["a", "<=", "1.5e-3", r"'it''s\'", "[b c]"]
        );
        assert_eq!(
            significant(r"'it\'s' '''a'b''' x[0] # d", Dialect::BigQuery),
            [r"'it\'s'", "'''a'b'''", "x", "[", "0", "]"]
        );
    }
}
