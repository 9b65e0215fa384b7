//! askgrid's charts against those of Vega-Lite itself, mark by mark.

use crate::peer::{in_repository, python};
use crate::support::Output;

fn check(arguments: &[&str]) -> String {
    let mut command = python("tools", "vega/check.py");
    command.arg(env!("CARGO_BIN_EXE_askgrid")).args(arguments);
    Output::of(&mut command).exits(0).stdout
}

#[test]
#[ignore = "needs Python"]
fn each_kind_of_chart_has_the_marks_that_vega_lite_gives_it() {
    let specs = in_repository("tests/peers/vega/specs.json");
    let verdicts = check(&["--all-alike", specs.to_str().unwrap()]);
    assert!(verdicts.lines().count() > 30, "{verdicts}");
}

#[test]
#[ignore = "needs Python"]
fn no_random_chart_differs_in_silence() {
    let verdicts = check(&["--random", "80"]);
    let alike = verdicts.lines().filter(|line| line.starts_with("alike"));
    assert!(alike.count() >= 75, "{verdicts}");
}
