//! The figures of an answer in what the commands print and export.

use serde_json::json;

use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

#[test]
fn figures_are_traced_alike_in_json_text_and_reports() {
    let prose = "West has 44.6% of the total, and North had 1,250.";
    let later = Reply::array([answer(prose), completed()]);
    let agent = Server::in_turn([Reply::array(revenue()), later]);
    let home = Home::new();
    let id = home.begin(&agent.address(), "Revenue?");

    let expected = json!([
        { "text": "44.6%", "found": true, "how": "1,730 of 3,880, in turn 1" },
        { "text": "1,250", "found": false, "how": null },
    ]);
    let asked = home.ask(&["--context", &id, "Shares?"]).exits(0).json();
    assert_eq!(asked["figures"], expected);
    assert_eq!(home.show(&id)["turns"][1]["figures"], expected);

    let line = "1 of 2 figures is in the tables";
    let printed = home.run(&["ask", "--context", &id, "Again?"]).exits(0);
    assert_eq!(printed.stdout.trim(), prose);
    assert_mentions(&printed.stderr, &[line, "Not found: 1,250."]);
    for name in ["report.md", "report.html", "report.ipynb"] {
        home.run(&["contexts", "export", &id, "--output", name])
            .exits(0);
        assert_mentions(&home.read(name), &[line, "Not found", "1,250"]);
    }
}
