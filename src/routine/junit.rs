//! A run as the JUnit XML that CI services read.

use std::io::{self, Write};

use html_escape::encode_double_quoted_attribute;

use super::{Outcome, Verdict};
use crate::conversation::State;
use crate::text;

impl Outcome {
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = |element| {
            self.verdicts
                .iter()
                .filter(|verdict| element_of(verdict) == Some(element))
                .count()
        };
        let suite = escaped(&self.routine);
        let seconds: f64 = self
            .verdicts
            .iter()
            .map(|verdict| verdict.elapsed.as_secs_f64())
            .sum();
        writeln!(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>"
        )?;
        writeln!(
            out,
            r#"  <testsuite name="{suite}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{seconds:.3}">"#,
            self.verdicts.len(),
            count("failure"),
            count("error"),
            count("skipped"),
        )?;
        let names_agent = self.has_several_agents();
        for verdict in &self.verdicts {
            let name = escaped(&verdict.full_name(names_agent));
            let seconds = verdict.elapsed.as_secs_f64();
            writeln!(
                out,
                r#"    <testcase classname="{suite}" name="{name}" time="{seconds:.3}">"#
            )?;
            let remarks = escaped(&verdict.remarks().join("\n"));
            if let Some(element) = element_of(verdict) {
                let message = escaped(&verdict.failures.join("; "));
                writeln!(
                    out,
                    r#"      <{element} message="{message}">{remarks}</{element}>"#
                )?;
            } else if !remarks.is_empty() {
                writeln!(out, "      <system-out>{remarks}</system-out>")?;
            }
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>\n</testsuites>")
    }
}

fn element_of(verdict: &Verdict) -> Option<&'static str> {
    match verdict.state {
        _ if verdict.has_passed() => None,
        _ if verdict.turn.is_none() => Some("skipped"),
        State::Completed => Some("failure"),
        _ => Some("error"),
    }
}

fn escaped(content: &str) -> String {
    let legal = text::legal_in_xml(&text::block(content));
    encode_double_quoted_attribute(&legal).into_owned()
}
