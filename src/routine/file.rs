//! Reading a routine's file. All of it is checked here, so that nothing is asked of a faulty one.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use anyhow::{anyhow, ensure};
use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::expectation::Expectation;
use super::parameters::Parameters;
use super::{Question, Routine};
use crate::table::read::LoadOptions;
use crate::workspace::Answer;
use crate::{files, limits, text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRoutine {
    agent: Option<Spanned<String>>,
    #[serde(default)]
    parameters: BTreeMap<String, Spanned<Value>>,
    #[serde(default)]
    question: Vec<WrittenQuestion>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenQuestion {
    name: Option<Spanned<String>>,
    ask: Spanned<String>,
    #[serde(default)]
    follow_ups: Vec<Spanned<String>>,
    tolerance: Option<Spanned<Value>>,
    #[serde(default)]
    expect: WrittenExpectation,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenExpectation {
    rows: Option<usize>,
    table: Option<Spanned<String>>,
    row: BTreeMap<String, Spanned<Value>>,
    sql_contains: Vec<Spanned<String>>,
    text_contains: Vec<Spanned<String>>,
    seconds: Option<f64>,
}

impl Routine {
    /// Reads a `.toml` routine, or any other file as one question on each line.
    pub fn read(path: &Path, set: &[(String, String)]) -> anyhow::Result<Self> {
        let source = files::read_text(path, limits::QUESTION)?
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let mut reader = Reader {
            path,
            source: &source,
            parameters: Parameters::default(),
        };
        let is_toml = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let written = if is_toml {
            toml::from_str(&source)
                .map_err(|error| reader.error(error.span().unwrap_or_default(), error.message()))?
        } else {
            reader.list()?
        };

        let mut declared = BTreeMap::new();
        for (name, value) in &written.parameters {
            declared.insert(name.clone(), reader.scalar(value)?.into_inner());
        }
        reader.parameters = Parameters::new(declared, set);
        let questions = reader.questions(&written.question)?;
        ensure!(
            !questions.is_empty(),
            "{} holds no question",
            path.display()
        );
        reader
            .parameters
            .check_all_used()
            .map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
        Ok(Self {
            path: path.canonicalize()?,
            agent: written
                .agent
                .map(|agent| (agent.get_ref().clone(), reader.line_of(agent.span()))),
            questions,
        })
    }
}

struct Reader<'a> {
    path: &'a Path,
    source: &'a str,
    parameters: Parameters,
}

impl Reader<'_> {
    fn line_of(&self, span: Range<usize>) -> usize {
        text::line_number(self.source, span.start)
    }

    fn error(&self, span: Range<usize>, cause: impl Display) -> anyhow::Error {
        anyhow!(
            "{}: line {}: {cause:#}",
            self.path.display(),
            self.line_of(span)
        )
    }

    /// A question on each line that is not empty and does not begin with `#`.
    fn list(&self) -> anyhow::Result<WrittenRoutine> {
        let mut questions = Vec::new();
        let mut start = 0;
        for line in self.source.split_inclusive('\n') {
            let span = start..start + line.len();
            start = span.end;
            let ask = line.trim();
            if ask == "[[question]]" {
                // Windows hides the .txt that Notepad adds, and each line would be paid for.
                return Err(self.error(span, "this is TOML, so the file's name must end in .toml"));
            }
            if !ask.is_empty() && !ask.starts_with('#') {
                questions.push(WrittenQuestion {
                    name: None,
                    ask: Spanned::new(span, ask.to_owned()),
                    follow_ups: Vec::new(),
                    tolerance: None,
                    expect: WrittenExpectation::default(),
                });
            }
        }
        Ok(WrittenRoutine {
            agent: None,
            parameters: BTreeMap::new(),
            question: questions,
        })
    }

    fn questions(&mut self, written: &[WrittenQuestion]) -> anyhow::Result<Vec<Question>> {
        let mut names = HashSet::new();
        let mut questions = Vec::new();
        for question in written {
            let given = question.name.as_ref().unwrap_or(&question.ask);
            let words = given.get_ref().split_whitespace().join(" ");
            let mut name = words.clone();
            let mut number = 1;
            while !names.insert(name.clone()) {
                if question.name.is_some() {
                    return Err(self.error(given.span(), format!("two questions are named {name}")));
                }
                number += 1;
                name = format!("{words} ({number})");
            }
            questions.push(self.question(name, question)?);
        }
        Ok(questions)
    }

    fn question(&mut self, name: String, written: &WrittenQuestion) -> anyhow::Result<Question> {
        let mut asks = Vec::new();
        for template in [&written.ask].into_iter().chain(&written.follow_ups) {
            let ask = self.fill(template)?.trim().to_owned();
            if ask.is_empty() {
                return Err(self.error(template.span(), "the question is empty"));
            }
            asks.push(ask);
        }
        let mut tolerance = None;
        if let Some(value) = &written.tolerance {
            let parsed = self.scalar(value)?.get_ref().parse();
            tolerance = Some(parsed.map_err(|cause| self.error(value.span(), cause))?);
        }
        Ok(Question {
            name,
            asks,
            tolerance,
            expect: self.expectation(&written.expect)?,
        })
    }

    fn expectation(&mut self, written: &WrittenExpectation) -> anyhow::Result<Expectation> {
        let mut row = Vec::new();
        for (column, value) in &written.row {
            row.push((column.clone(), self.fill(&self.scalar(value)?)?));
        }
        Ok(Expectation {
            rows: written.rows,
            table: written
                .table
                .as_ref()
                .map(|name| self.table(name))
                .transpose()?,
            row,
            sql_contains: written
                .sql_contains
                .iter()
                .map(|words| self.fill(words))
                .try_collect()?,
            text_contains: written
                .text_contains
                .iter()
                .map(|words| self.fill(words))
                .try_collect()?,
            seconds: written.seconds,
        })
    }

    /// Reads an expected table, whose path starts beside the routine and may be spelt as on Windows.
    fn table(&mut self, name: &Spanned<String>) -> anyhow::Result<Answer> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(files::expand(&self.fill(name)?.replace('\\', "/")));
        Answer::of_file(&path, LoadOptions::default())
            .map_err(|cause| self.error(name.span(), cause))
    }

    fn fill(&mut self, template: &Spanned<String>) -> anyhow::Result<String> {
        let filled = self.parameters.fill(template.get_ref());
        filled.map_err(|cause| self.error(template.span(), cause))
    }

    /// A text, number, date or truth value, as the file spells it.
    fn scalar(&self, value: &Spanned<Value>) -> anyhow::Result<Spanned<String>> {
        let text = match value.get_ref() {
            Value::String(text) => text.clone(),
            Value::Array(_) | Value::Table(_) => {
                return Err(self.error(value.span(), "expected a text, a number or a date"));
            }
            _ => self.source[value.span()].replace('_', ""),
        };
        Ok(Spanned::new(value.span(), text))
    }
}
