//! Indenting JSON as it is written. A tree of a large data part would take many times its size.

use std::fmt;

use serde_json::Value;

use super::block;

/// Valid JSON, shown with a line for each value and with the controls in its strings made visible.
pub(crate) struct IndentedJson<'a>(pub &'a str);

impl fmt::Display for IndentedJson<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tokens = Tokens(self.0).peekable();
        let mut depth = 0;
        while let Some(token) = tokens.next() {
            match token {
                "{" | "[" => {
                    out.write_str(token)?;
                    if let Some(close) = tokens.next_if(|next| matches!(*next, "}" | "]")) {
                        out.write_str(close)?;
                    } else {
                        depth += 1;
                        write_line_break(depth, out)?;
                    }
                }
                "}" | "]" => {
                    depth -= 1;
                    write_line_break(depth, out)?;
                    out.write_str(token)?;
                }
                "," => {
                    out.write_str(",")?;
                    write_line_break(depth, out)?;
                }
                ":" => out.write_str(": ")?,
                string if string.starts_with('"') => write_string(string, out)?,
                scalar => out.write_str(scalar)?,
            }
        }
        Ok(())
    }
}

fn write_line_break(depth: usize, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_str("\n")?;
    for _ in 0..depth {
        out.write_str("  ")?;
    }
    Ok(())
}

/// Writes a string with only the escapes that it needs, so that `\u00e9` reads as `é`.
fn write_string(spelt: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    match serde_json::from_str::<String>(spelt) {
        Ok(string) => out.write_str(&block(&Value::from(string).to_string())),
        // Half of a surrogate pair is valid JSON, but it is no character.
        Err(_) => out.write_str(&block(spelt)),
    }
}

/// The tokens of text that is known to be valid JSON.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_ascii_start();
        let len = match text.as_bytes().first()? {
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            b'"' => super::json::string_length(text),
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
