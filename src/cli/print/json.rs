//! Indenting JSON as it is written. A tree of a large data part would take many times its size.

use std::io::{self, Write};

use crate::a2a::Json;
use crate::text;

/// Writes `json` with a line for each value, and with the controls in its strings made visible.
pub fn write_indented(json: &Json, out: &mut dyn Write) -> io::Result<()> {
    let mut tokens = Tokens(json.text()).peekable();
    let mut depth = 0;
    while let Some(token) = tokens.next() {
        match token {
            "{" | "[" => {
                out.write_all(token.as_bytes())?;
                if let Some(close) = tokens.next_if(|next| matches!(*next, "}" | "]")) {
                    out.write_all(close.as_bytes())?;
                } else {
                    depth += 1;
                    write_line_break(depth, out)?;
                }
            }
            "}" | "]" => {
                depth -= 1;
                write_line_break(depth, out)?;
                out.write_all(token.as_bytes())?;
            }
            "," => {
                out.write_all(b",")?;
                write_line_break(depth, out)?;
            }
            ":" => out.write_all(b": ")?,
            string if string.starts_with('"') => write_string(string, out)?,
            scalar => out.write_all(scalar.as_bytes())?,
        }
    }
    Ok(())
}

fn write_line_break(depth: usize, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"\n")?;
    for _ in 0..depth {
        out.write_all(b"  ")?;
    }
    Ok(())
}

/// Writes a string with only the escapes that it needs, so that `\u00e9` reads as `é`.
fn write_string(spelt: &str, out: &mut dyn Write) -> io::Result<()> {
    let shown = match serde_json::from_str::<String>(spelt) {
        Ok(string) => text::block(&serde_json::to_string(&string)?),
        // Half of a surrogate pair is valid JSON, but it is no character.
        Err(_) => text::block(spelt),
    };
    out.write_all(shown.as_bytes())
}

/// The tokens of text that is known to be valid JSON.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_ascii_start();
        let len = match text.as_bytes().first()? {
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            b'"' => string_len(text),
            _ => {
                let ends_scalar = |c: char| matches!(c, ',' | '}' | ']') || c.is_whitespace();
                text.find(ends_scalar).unwrap_or(text.len())
            }
        };
        let (token, rest) = text.split_at(len);
        self.0 = rest;
        Some(token)
    }
}

/// The length of the string that `text` begins with, both quotes included.
fn string_len(text: &str) -> usize {
    let mut is_escaped = false;
    for (position, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return position + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}
