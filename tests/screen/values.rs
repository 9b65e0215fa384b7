//! Amounts, totals and the user's own files on the screen.

use crate::live::Live;
use crate::still::Still;
use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

fn showing(table: &str) -> Still {
    let mut still = Still::answered(80, 24, &[result("sales", table), completed()]);
    still.press("tab l");
    still
}

#[test]
fn a_total_stays_below_a_sort_and_out_of_the_sum() {
    let mut still =
        showing("|region|amount|\n|-|-|\n|West|$1,200.50|\n|East|$90|\n|**Total**|$1,290.50|\n");
    let screen = still.press("s").screen();
    let places = ["East", "West", "Σ  Total"].map(|label| screen.find(label).unwrap());
    assert!(places.is_sorted(), "{screen}");
    assert_mentions(&screen, &["$90.00", "sum $1,290.50", "row 1/2"]);
    assert_mentions(&still.press("j j").screen(), &["total, not summed"]);
    assert!(!still.press("f").ask("> 100").screen().contains("Total"));
}

#[test]
fn the_grid_rounds_and_its_readout_and_record_do_not() {
    let mut still = showing("|item|mean|\n|-|-|\n|tea|14.333333333333334|\n|jam|2.5|\n");
    assert_mentions(
        &still.screen(),
        &["14.33\n", " 2.50", "= 14.333333333333334"],
    );
    assert_mentions(
        &still.press("enter").screen(),
        &["Row 1 of 2", "14.333333333333334"],
    );
}

#[test]
fn tab_completes_a_function() {
    let mut still = showing("|item|n|\n|-|-|\n|tea|1|\n");
    still
        .press("esc")
        .paste("/sql SELECT SAFE_DIV")
        .press("tab");
    assert_mentions(&still.screen(), &["SAFE_DIVIDE("]);
}

#[test]
fn loading_offers_a_sheet_and_an_encoding_and_exporting_offers_excels_mark() {
    let home = Home::new();
    let agent = Server::agent(Reply::sse([completed()]));
    let live = Live::open(home.path(), &agent.address(), None);

    let workbook = home.write(
        "targets.xlsx",
        include_bytes!("../results/files/targets.xlsx"),
    );
    live.enter(&format!("/load {}", workbook.display()));
    live.shows("Load which sheet?")
        .enter("next")
        .shows("Some formulas were saved");

    let csv = home.write("towns.csv", b"town;n\nForl\xec;1\n");
    live.enter(&format!("/load {}", csv.display()));
    live.shows("loads it again").press("ctrl+r");
    live.shows("Western Europe").enter("1252").shows("Forlì");

    let out = home.path().join("out.csv");
    live.press("tab B").shows("for Excel").press("ctrl+u");
    live.enter(&out.to_string_lossy()).shows("Wrote");
    assert_eq!(home.read("out.csv"), "\u{feff}town,n\nForlì,1\n");
}
