//! The part of Vega's expression language that works on one row. An expression sees that row and
//! the spec's parameters, and nothing else.

mod functions;
mod lexer;
mod parser;

use std::cell::Cell;
use std::cmp::Ordering;

use itertools::Itertools;

use self::functions::{Arguments, Function};
use self::parser::{Node, Parsed};
use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Frame, Precision};
use super::{Result, Unsupported, time};
use crate::text;

/// The most that one value of an expression may hold.
const MAX_VALUE_BYTES: usize = 100_000;

pub(super) struct Expression {
    source: String,
    parsed: Parsed,
}

impl Expression {
    pub fn parse(source: &str, context: &Context) -> Result<Self> {
        let parsed = parser::parse(source, &|name| context.params.variable(name));
        match parsed {
            Ok(parsed) => Ok(Self {
                source: source.into(),
                parsed,
            }),
            Err(cause) => Err(Unsupported::Expression {
                expression: source.into(),
                cause,
            }),
        }
    }

    /// The value of an expression that needs no row.
    pub fn constant(source: &str, context: &Context) -> Result<Datum> {
        let field = Self::parse(source, context)?.evaluate(&Frame::blank(1), context)?;
        Ok(field.values[0].clone())
    }

    /// Its value in every row.
    pub fn evaluate(&self, frame: &Frame, context: &Context) -> Result<Field> {
        context.spend_steps(frame.len().saturating_mul(self.parsed.size))?;
        let mut fields = Vec::new();
        for name in &self.parsed.fields {
            let field = frame.get(name, context)?;
            let field = field.ok_or_else(|| Unsupported::MissingField(name.clone()))?;
            let is_zoned = |datum: &Datum| datum.is_moment() && time::has_offset(&datum.text());
            if field
                .values
                .iter()
                .filter(|datum| datum.is_text())
                .any(is_zoned)
            {
                context.note(format!("The times in {name} are shown in UTC."));
            }
            fields.push(field);
        }
        if let Node::Field(index) = self.parsed.root {
            return Ok(fields.swap_remove(index));
        }

        let mut scope = Scope {
            expression: self,
            fields: &fields,
            row: 0,
            context,
            took_null_for_zero: Cell::new(false),
            added_text: Cell::new(false),
            used_as_text: vec![Cell::new(false); fields.len()],
        };
        let mut values = Vec::new();
        for row in 0..frame.len() {
            scope.row = row;
            let value = scope.value(&self.parsed.root)?;
            context.spend_bytes(value.heap_size())?;
            values.push(value);
        }
        for (field, is_used) in fields.iter().zip(&scope.used_as_text) {
            if is_used.get() {
                context.use_as_text(&field.name);
            }
        }
        let source = text::clip(&self.source, 60);
        if scope.took_null_for_zero.get() {
            context.note(format!("A null counts as 0 in “{source}”."));
        }
        if scope.added_text.get() {
            context.note(format!(
                "Amounts that came as text are added, not joined, in “{source}”."
            ));
        }
        let mut field = Field::new("", values);
        if fields
            .iter()
            .any(|read| read.precision == Precision::Endless)
        {
            field.precision = Precision::Endless;
        }
        Ok(field)
    }
}

struct Scope<'a> {
    expression: &'a Expression,
    fields: &'a [Field],
    row: usize,
    context: &'a Context,
    took_null_for_zero: Cell<bool>,
    added_text: Cell<bool>,
    /// For each field, whether its spelling has mattered, and not only its value.
    used_as_text: Vec<Cell<bool>>,
}

impl Scope<'_> {
    fn value(&self, node: &Node) -> Result<Datum> {
        let value = match node {
            Node::Constant(value) => value.clone(),
            Node::Field(index) => self.fields[*index].values[self.row].clone(),
            Node::Member(object, key) => member(&self.value(object)?, &self.value(key)?.text()),
            Node::List(items) => Datum::List(self.values(items)?.into()),
            Node::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, node)| Ok((key.clone(), self.value(node)?)));
                Datum::Object(members.collect::<Result<_>>()?)
            }
            Node::Unary("!", operand) => (!self.value(operand)?.is_truthy()).into(),
            Node::Unary("-", operand) => (-self.value(operand)?.number()).into(),
            Node::Unary(_, operand) => self.value(operand)?.number().into(),
            Node::Binary(operator @ ("&&" | "||"), left, right) => {
                let left = self.value(left)?;
                if left.is_truthy() == (*operator == "||") {
                    left
                } else {
                    self.value(right)?
                }
            }
            Node::Binary(operator, left, right) => self.binary(operator, [left, right])?,
            Node::Choice(branches) => {
                let [test, then, otherwise] = &**branches;
                let holds = self.value(test)?.is_truthy();
                self.value(if holds { then } else { otherwise })?
            }
            Node::Call(function, arguments) => {
                if matches!(function, Function::OfText(_)) {
                    for argument in arguments {
                        self.use_as_text(argument);
                    }
                }
                function
                    .call(Arguments(&self.values(arguments)?))
                    .ok_or_else(|| self.error("a function cannot use its arguments"))?
            }
        };
        // The time that text and lists take grows with their size.
        let size = value.heap_size();
        if size > MAX_VALUE_BYTES {
            return Err(self.error("one of its values is over 100 KB"));
        }
        self.context.spend_steps(size / 16)?;
        Ok(value)
    }

    /// Applies an operator, and remembers what about that needs a note.
    fn binary(&self, operator: &str, nodes: [&Node; 2]) -> Result<Datum> {
        let operands = [self.value(nodes[0])?, self.value(nodes[1])?];
        let value = binary(operator, &operands[0], &operands[1]);
        if matches!(value, Datum::Number(_)) {
            if operands
                .iter()
                .any(|operand| matches!(operand, Datum::Null))
            {
                self.took_null_for_zero.set(true);
            }
            if operator == "+" && operands.iter().any(Datum::is_text) {
                self.added_text.set(true);
            }
        } else if operands.iter().all(Datum::is_text) && !operands.iter().all(Datum::is_moment) {
            for node in nodes {
                self.use_as_text(node);
            }
        }
        Ok(value)
    }

    fn use_as_text(&self, node: &Node) {
        if let &Node::Field(index) = node
            && self.fields[index].values[self.row].is_text()
        {
            self.used_as_text[index].set(true);
        }
    }

    fn values(&self, nodes: &[Node]) -> Result<Vec<Datum>> {
        nodes.iter().map(|node| self.value(node)).try_collect()
    }

    fn error(&self, cause: &str) -> Unsupported {
        Unsupported::Expression {
            expression: self.expression.source.clone(),
            cause: cause.into(),
        }
    }
}

fn member(object: &Datum, key: &str) -> Datum {
    if key == "length" && (object.is_text() || matches!(object, Datum::List(_))) {
        return functions::length(object).into();
    }
    if object.is_text()
        && let Ok(index) = key.parse()
    {
        let character = object.text().chars().nth(index);
        return character.map_or(Datum::Null, |character| character.to_string().into());
    }
    object.member(key)
}

fn binary(operator: &str, left: &Datum, right: &Datum) -> Datum {
    let order = || left.relate(right);
    match operator {
        "+" if is_words(left) || is_words(right) => (joined(left) + &joined(right)).into(),
        "+" => (left.number() + right.number()).into(),
        "-" => (left.number() - right.number()).into(),
        "*" => (left.number() * right.number()).into(),
        "/" => (left.number() / right.number()).into(),
        "%" => (left.number() % right.number()).into(),
        "==" => left.equals(right).into(),
        "!=" => (!left.equals(right)).into(),
        "===" => strictly_equal(left, right).into(),
        "!==" => (!strictly_equal(left, right)).into(),
        "<" => order().is_some_and(Ordering::is_lt).into(),
        "<=" => order().is_some_and(Ordering::is_le).into(),
        ">" => order().is_some_and(Ordering::is_gt).into(),
        _ => order().is_some_and(Ordering::is_ge).into(),
    }
}

/// Whether `+` joins it. An amount that came as text, as all of BigQuery's do, is added.
fn is_words(value: &Datum) -> bool {
    value.is_text() && (value.is_moment() || value.quantity().is_none())
}

/// JavaScript writes a number without the zeros that ended it in the data.
fn joined(value: &Datum) -> String {
    match value.quantity() {
        Some(number) if !value.is_text() && !value.is_moment() => (number + 0.0).to_string(),
        _ => value.text().into_owned(),
    }
}

/// JavaScript's `===`. A cell with both a spelling and a value is equal to either.
fn strictly_equal(left: &Datum, right: &Datum) -> bool {
    let is_boolean = |value: &Datum| matches!(value, Datum::Boolean(_));
    let are_alike = (left.is_text() && right.is_text())
        || (left.quantity().is_some() && right.quantity().is_some())
        || (is_boolean(left) && is_boolean(right))
        || left.is_null();
    are_alike && left.equals(right)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn value(source: &str) -> String {
        match Expression::constant(source, &Context::default()) {
            Ok(value) => value.text().into_owned(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn expressions_mean_what_they_do_in_javascript() {
        for (source, expected) in [
            ("1 + 2 * 3 - -4 % 3", "8"),
            ("'a' + 1 + 2", "a12"),
            ("null + 1", "1"),
            ("1 == '1' && 1 !== '1'", "true"),
            ("'10' < '9'", "true"),
            ("0 || 'x'", "x"),
            ("false ? 1 : true ? 2 : 3", "2"),
            ("{a: [5, 6]}['a'][1]", "6"),
            ("round(-2.5)", "-2"),
            ("indexof(['a', 'b'], 'b')", "1"),
            ("slice('hello', -3, -1) + pad('7', 3, '0', 'left')", "ll007"),
            ("timeFormat(datetime(2026, 12, 1), '%Y %b')", "2027 Jan"),
            ("month('2026-03-01') + day('2026-03-01')", "2"),
        ] {
            assert_eq!(value(source), expected, "{source}");
        }
    }

    #[test]
    fn an_expression_reaches_nothing_but_its_row() {
        for (source, cause) in [
            ("window.location", "“window” is unknown"),
            ("data('other')", "the function “data”"),
            ("now()", "the function “now”"),
            ("random()", "the function “random”"),
            ("''.constructor('x')", "something follows its end"),
            ("datum.a = 1", "it has a “=”"),
        ] {
            assert!(value(source).ends_with(cause), "{}", value(source));
        }
    }

    #[test]
    fn depth_is_limited_however_it_is_reached() {
        for opener in ["(", "[", "-", "1+", "abs(", "1?1:", "{a:"] {
            let source = opener.repeat(1000) + "1";
            assert!(value(&source).ends_with("levels deep"), "{opener}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(17),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_source_has_a_value_or_is_refused_by_name(
            source in r"((slice|pad|split|format|datetime|substring|if)\(|[-+*/%!<?:,.()\[\]{}]|==|'é1'|1e308|-1|2|null){1,12}"
        ) {
            let outcome = Expression::constant(&source, &Context::default());
            let is_named = matches!(outcome, Ok(_) | Err(Unsupported::Expression { .. }));
            prop_assert!(is_named);
        }
    }
}
