//! Cutting an expression into tokens.

use std::iter::Peekable;
use std::str::Chars;

/// Longer symbols come first, so that each is matched whole.
const SYMBOLS: [&str; 26] = [
    "===", "!==", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%", "!", "?",
    ":", ",", ".", "(", ")", "[", "]", "{", "}",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Text(String),
    Name(String),
    Symbol(&'static str),
}

/// The tokens, or what is wrong with the source.
pub(super) fn tokens(source: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let starts_with_digit = |text: &str| text.starts_with(|next: char| next.is_ascii_digit());
        let (token, length) = if starts_with_digit(rest.strip_prefix('.').unwrap_or(rest)) {
            number(rest)?
        } else if first == '\'' || first == '"' {
            string(rest, first)?
        } else if is_in_name(first) {
            let length = rest.find(|next| !is_in_name(next)).unwrap_or(rest.len());
            (Token::Name(rest[..length].into()), length)
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            return Err(format!("it has a “{first}”"));
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn number(source: &str) -> Result<(Token, usize), String> {
    let mut length = 0;
    for character in source.chars() {
        let is_exponent_sign =
            matches!(character, '+' | '-') && source[..length].ends_with(['e', 'E']);
        if !character.is_ascii_alphanumeric() && character != '.' && !is_exponent_sign {
            break;
        }
        length += 1;
    }
    let digits = &source[..length];
    match digits.parse() {
        Ok(number) => Ok((Token::Number(number), length)),
        Err(_) => Err(format!("“{digits}” is not a number")),
    }
}

fn string(source: &str, quote: char) -> Result<(Token, usize), String> {
    let mut text = String::new();
    let mut characters = source[1..].chars();
    loop {
        match characters.next() {
            Some('\\') => text.push(escaped(&mut characters).ok_or("an escape is wrong")?),
            Some(character) if character == quote => {
                let length = source.len() - characters.as_str().len();
                return Ok((Token::Text(text), length));
            }
            Some(character) => text.push(character),
            None => return Err("a string has no end".into()),
        }
    }
}

fn escaped(characters: &mut Chars<'_>) -> Option<char> {
    let digits = match characters.next()? {
        'n' => return Some('\n'),
        't' => return Some('\t'),
        'r' => return Some('\r'),
        'x' => 2,
        'u' => 4,
        other => return Some(other),
    };
    let code: String = characters.take(digits).collect();
    char::from_u32(u32::from_str_radix(&code, 16).ok()?)
}

pub(super) type Tokens = Peekable<std::vec::IntoIter<Token>>;
