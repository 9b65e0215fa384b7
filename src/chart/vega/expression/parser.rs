//! Parsing an expression into a tree of bounded depth.

use super::functions::Function;
use super::lexer::{self, Token, Tokens};
use crate::chart::vega::datum::Datum;

const MAX_LENGTH: usize = 20_000;
const MAX_DEPTH: usize = 100;

pub(super) enum Node {
    Constant(Datum),
    /// A field of the row, by its place among those that the expression names.
    Field(usize),
    Member(Box<Node>, Box<Node>),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<Node>, Box<Node>),
    /// A test, and the two values between which it chooses.
    Choice(Box<[Node; 3]>),
    Call(Function, Vec<Node>),
}

pub(super) struct Parsed {
    pub root: Node,
    pub fields: Vec<String>,
    /// No evaluation takes more steps, as the language has no loops.
    pub size: usize,
}

/// An error says what is wrong, in words that follow "as".
type Result<T> = std::result::Result<T, String>;

/// `variable` gives the value of any name other than `datum`.
pub(super) fn parse(source: &str, variable: &dyn Fn(&str) -> Option<Datum>) -> Result<Parsed> {
    if source.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let tokens = lexer::tokens(source)?;
    let size = tokens.len();
    let mut parser = Parser {
        tokens: tokens.into_iter().peekable(),
        fields: Vec::new(),
        variable,
    };
    let root = parser.expression(0)?;
    if parser.tokens.next().is_some() {
        return Err("something follows its end".into());
    }
    Ok(Parsed {
        root,
        fields: parser.fields,
        size,
    })
}

struct Parser<'a> {
    tokens: Tokens,
    fields: Vec<String>,
    variable: &'a dyn Fn(&str) -> Option<Datum>,
}

fn deeper(depth: usize) -> Result<usize> {
    if depth == MAX_DEPTH {
        return Err(format!("it is more than {MAX_DEPTH} levels deep"));
    }
    Ok(depth + 1)
}

/// How tightly a binary operator binds.
fn precedence(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "===" | "!==" => 3,
        "<" | ">" | "<=" | ">=" => 4,
        "+" | "-" => 5,
        "*" | "/" | "%" => 6,
        _ => return None,
    })
}

impl Parser<'_> {
    fn takes(&mut self, symbol: &'static str) -> bool {
        self.tokens.next_if_eq(&Token::Symbol(symbol)).is_some()
    }

    fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.takes(symbol) {
            Ok(())
        } else {
            Err(format!("a “{symbol}” is missing"))
        }
    }

    fn expression(&mut self, depth: usize) -> Result<Node> {
        let depth = deeper(depth)?;
        let test = self.binary(0, depth)?;
        if !self.takes("?") {
            return Ok(test);
        }
        let then = self.expression(depth)?;
        self.expect(":")?;
        let otherwise = self.expression(depth)?;
        Ok(Node::Choice(Box::new([test, then, otherwise])))
    }

    /// Operands joined by operators that bind more tightly than `above`.
    fn binary(&mut self, above: u8, mut depth: usize) -> Result<Node> {
        let mut left = self.unary(depth)?;
        while let Some(&Token::Symbol(symbol)) = self.tokens.peek()
            && let Some(level) = precedence(symbol)
            && level > above
        {
            self.tokens.next();
            depth = deeper(depth)?;
            left = Node::Binary(symbol, left.into(), self.binary(level, depth)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self, mut depth: usize) -> Result<Node> {
        for symbol in ["-", "+", "!"] {
            if self.takes(symbol) {
                return Ok(Node::Unary(symbol, self.unary(deeper(depth)?)?.into()));
            }
        }
        let mut node = self.primary(depth)?;
        while let Some(key) = self.key(depth)? {
            depth = deeper(depth)?;
            node = Node::Member(node.into(), key.into());
        }
        Ok(node)
    }

    /// The key in `.key` or `[key]`, if either comes next.
    fn key(&mut self, depth: usize) -> Result<Option<Node>> {
        if self.takes(".") {
            let Some(Token::Name(name)) = self.tokens.next() else {
                return Err("no name follows a dot".into());
            };
            return Ok(Some(Node::Constant(name.into())));
        }
        if !self.takes("[") {
            return Ok(None);
        }
        let key = self.expression(depth)?;
        self.expect("]")?;
        Ok(Some(key))
    }

    fn primary(&mut self, depth: usize) -> Result<Node> {
        match self.tokens.next() {
            Some(Token::Number(number)) => Ok(Node::Constant(number.into())),
            Some(Token::Text(text)) => Ok(Node::Constant(text.into())),
            Some(Token::Name(name)) if name == "datum" => self.field(depth),
            Some(Token::Name(name)) if self.takes("(") => self.call(&name, depth),
            Some(Token::Name(name)) => constant(&name)
                .or_else(|| (self.variable)(&name))
                .map(Node::Constant)
                .ok_or_else(|| format!("“{name}” is unknown")),
            Some(Token::Symbol("(")) => {
                let inner = self.expression(depth)?;
                self.expect(")")?;
                Ok(inner)
            }
            Some(Token::Symbol("[")) => self.list("]", depth).map(Node::List),
            Some(Token::Symbol("{")) => self.object(depth),
            Some(Token::Symbol(symbol)) => Err(format!("a “{symbol}” is out of place")),
            None => Err("it ends too soon".into()),
        }
    }

    fn field(&mut self, depth: usize) -> Result<Node> {
        let Some(Node::Constant(name)) = self.key(depth)? else {
            return Err("it does not spell out which field of “datum” it means".into());
        };
        let name = name.text().into_owned();
        let known = self.fields.iter().position(|field| *field == name);
        Ok(Node::Field(known.unwrap_or_else(|| {
            self.fields.push(name);
            self.fields.len() - 1
        })))
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Node> {
        if name == "if" {
            let branches = self.list(")", depth)?.try_into();
            return branches
                .map(Node::Choice)
                .map_err(|_| "“if” takes three arguments".into());
        }
        let function =
            Function::named(name).ok_or_else(|| format!("it calls the function “{name}”"))?;
        Ok(Node::Call(function, self.list(")", depth)?))
    }

    fn list(&mut self, closer: &'static str, depth: usize) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        while !self.takes(closer) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.expression(depth)?);
        }
        Ok(items)
    }

    fn object(&mut self, depth: usize) -> Result<Node> {
        let mut members = Vec::new();
        while !self.takes("}") {
            if !members.is_empty() {
                self.expect(",")?;
            }
            let key = match self.tokens.next() {
                Some(Token::Name(key) | Token::Text(key)) => key,
                Some(Token::Number(key)) => key.to_string(),
                _ => return Err("an object lacks a key".into()),
            };
            self.expect(":")?;
            members.push((key, self.expression(depth)?));
        }
        Ok(Node::Object(members))
    }
}

fn constant(name: &str) -> Option<Datum> {
    use std::f64::consts;

    Some(match name {
        "true" => true.into(),
        "false" => false.into(),
        "null" => Datum::Null,
        "NaN" => f64::NAN.into(),
        "PI" => consts::PI.into(),
        "E" => consts::E.into(),
        "LN2" => consts::LN_2.into(),
        "LN10" => consts::LN_10.into(),
        "SQRT2" => consts::SQRT_2.into(),
        _ => return None,
    })
}
