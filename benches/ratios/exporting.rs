//! Exporting a long context, against one with a tenth of its turns.

use serde_json::Value;

use crate::agent::Agent;
use crate::measure::{RUNS, ms, paired_medians, report, timed};
use crate::support::Home;

const TURNS: usize = 300;

pub fn compare(_: &Agent) {
    let home = Home::new();
    let asked = home.run(&["ask", "--format", "json", "flights by month and origin"]);
    let id = asked.exits(0).json()["context"]
        .as_str()
        .unwrap()
        .to_owned();
    home.run(&["contexts", "export", &id, "--output", "one.json"])
        .exits(0);
    let [long, short] = [TURNS, TURNS / 10].map(|turns| repeated(&home, turns));
    for file in ["report.html", "report.xlsx"] {
        let export = |id: &str| {
            timed(|| {
                home.run(&["contexts", "export", id, "--output", file])
                    .exits(0)
            })
        };
        let times = paired_medians(RUNS.min(3), || (export(&long), export(&short)));
        report(
            &format!("Exporting {TURNS} turns as `{file}`"),
            times,
            ms,
            "for a tenth",
            12.0,
        );
    }
}

/// Imports a context that has the one turn this many times, and returns its id.
fn repeated(home: &Home, turns: usize) -> String {
    let mut archive: Value = serde_json::from_str(&home.read("one.json")).unwrap();
    archive["turns"] = vec![archive["turns"][0].clone(); turns].into();
    home.write("many.json", archive.to_string());
    home.run(&["contexts", "import", "many.json"])
        .exits(0)
        .stdout
        .trim()
        .to_owned()
}
