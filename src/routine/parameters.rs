//! A routine's parameters, and filling them in where a text says `{name}`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::{Captures, Regex};

/// `{name}`, or `{{name}}` for those very letters in single braces. Other braces are only text.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\{\{([^\s{}":,]+)\}\}|\{([^\s{}":,]+)\}"#).expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(super) struct Parameters {
    values: BTreeMap<String, String>,
    /// Those that only the command line gave, and that nothing has used so far.
    unused: BTreeSet<String>,
}

impl Parameters {
    /// What the command line `set` wins over what the file `declared`.
    pub fn new(declared: BTreeMap<String, String>, set: &[(String, String)]) -> Self {
        let names = set.iter().map(|(name, _)| name.clone());
        let unused = names.filter(|name| !declared.contains_key(name)).collect();
        let values = declared.into_iter().chain(set.iter().cloned()).collect();
        Self { values, unused }
    }

    /// A value is put in as it is, so braces in it are not filled in their turn.
    pub fn fill(&mut self, template: &str) -> Result<String, String> {
        let mut unknown = None;
        let filled = PLACEHOLDER.replace_all(template, |found: &Captures<'_>| {
            if let Some(escaped) = found.get(1) {
                return format!("{{{}}}", escaped.as_str());
            }
            let name = &found[2];
            self.unused.remove(name);
            self.values.get(name).cloned().unwrap_or_else(|| {
                unknown.get_or_insert(name.to_owned());
                String::new()
            })
        });
        match unknown {
            None => Ok(filled.into_owned()),
            Some(name) => Err(format!(
                "there is no parameter {name}; give it under [parameters] or with --set {name}=VALUE"
            )),
        }
    }

    /// Fails if the command line set a parameter that the routine has never heard of.
    pub fn check_all_used(&self) -> Result<(), String> {
        let Some(name) = self.unused.first() else {
            return Ok(());
        };
        let known = self
            .values
            .keys()
            .filter(|known| !self.unused.contains(*known))
            .join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Err(format!(
            "--set names {name}, which is no parameter of this routine; it has {known}"
        ))
    }
}

/// A text that [`Parameters::fill`] gives back as it is.
pub(super) fn escape(text: &str) -> String {
    let escaped =
        PLACEHOLDER.replace_all(text, |found: &Captures<'_>| format!("{{{}}}", &found[0]));
    escaped.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_in_braces_are_filled() {
        let mut parameters = Parameters::new([("month".into(), "{May}".into())].into(), &[]);
        let filled = parameters.fill(r#"in {month}, {{month}} and {"a": 1} {}"#);
        assert_eq!(filled.unwrap(), r#"in {May}, {month} and {"a": 1} {}"#);
        assert!(
            parameters
                .fill("{moth}")
                .unwrap_err()
                .contains("no parameter moth")
        );
        for text in ["a {b} c", "a {{b}} c", "{ b }"] {
            assert_eq!(parameters.fill(&escape(text)).unwrap(), text);
        }
    }
}
