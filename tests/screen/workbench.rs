//! Working with a result: the grid's keys and the mouse, then getting it out through the real loop.

use askgrid::app::message::Request;
use crossterm::event::{MouseButton, MouseEventKind};
use serde_json::{Value, json};

use crate::live::Live;
use crate::still::Still;
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions};

fn orders() -> Vec<Value> {
    let table = "|region|item|amount|\n|-|-|-|\n\
                 |West|=tea|1200|\n|East|jam|90|\n|West|oil|300|\n|East|rye|1000|\n";
    vec![
        sql("SELECT\t*\nFROM orders"),
        result("orders", table),
        completed(),
    ]
}

/// The items of the rows on screen, in order.
fn items(still: &mut Still) -> String {
    let screen = still.screen();
    let items = screen
        .split_whitespace()
        .filter(|word| ["=tea", "jam", "oil", "rye"].contains(word));
    items.collect::<Vec<_>>().join(" ")
}

#[test]
fn sorting_and_filtering_combine_and_are_undone_one_by_one() {
    let mut still = Still::answered(80, 24, &orders());
    assert_eq!(items(still.press("tab l l s")), "jam oil rye =tea");
    assert_eq!(items(still.press("s f").ask("> 100")), "=tea rye oil");
    assert_eq!(items(still.press("h h f").ask("wEST")), "=tea oil");
    assert_mentions(&still.press("l l").screen(), &["sum 1,500 · mean 750"]);
    assert_eq!(items(still.press("esc")), "=tea rye oil");
    assert_eq!(items(still.press("X")), "=tea jam oil rye");
}

#[test]
fn one_key_groups_and_one_key_charts() {
    let mut still = Still::answered(80, 24, &orders());
    assert_mentions(
        &still.press("tab b").screen(),
        &["sum_amount", "1,500", "1,090", "grouped by region"],
    );
    assert_mentions(
        &still.press("esc c").screen(),
        &["amount by region", "█ 1,500", "[Chart]"],
    );
}

#[test]
fn finding_moves_the_cursor_round_the_table() {
    let mut still = Still::answered(80, 24, &orders());
    assert_mentions(&still.press("tab /").ask("east").screen(), &["row 2/4"]);
    assert_mentions(&still.press("n").screen(), &["row 4/4"]);
    assert_mentions(&still.press("n").screen(), &["row 2/4"]);
}

#[test]
fn a_frozen_column_stays_while_the_others_slide_and_a_hidden_one_goes() {
    let row: Value = (0..30)
        .map(|number| (format!("column_{number:02}"), json!("value")))
        .collect();
    let mut still = Still::answered(80, 24, &[artifact("a", [data(json!([row]))]), completed()]);
    still.press("tab p");
    for _ in 0..20 {
        still.press("l");
    }
    let screen = still.press("x").screen();
    assert_mentions(&screen, &["column_00", "│", "column_21", "1 hidden column"]);
    assert!(
        !screen.contains("column_01")
            && !screen.replace("column_20 hidden", "").contains("column_20"),
        "{screen}"
    );
}

#[test]
fn the_mouse_focuses_sorts_and_picks() {
    let click = MouseEventKind::Down(MouseButton::Left);
    let mut still = Still::answered(120, 35, &revenue());
    assert_mentions(
        &still.mouse(click, "total_revenue").screen(),
        &["1  South", "s sort"],
    );
    assert_mentions(&still.mouse(click, "SQL  Source").screen(), &["FROM"]);
    assert_mentions(
        &still.mouse(click, "1 step").screen(),
        &["Reading the tables"],
    );
    assert_eq!(
        still.mouse(click, "How did West").asked[1].text,
        "How did West change by month?"
    );
}

#[test]
fn an_image_is_drawn_in_half_blocks_and_a_corrupt_one_says_so() {
    let mut png = std::io::Cursor::new(Vec::new());
    let stripes = image::RgbImage::from_fn(8, 8, |_, y| {
        image::Rgb([if y % 2 == 0 { 255 } else { 0 }, 0, 0])
    });
    stripes.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let parts = [
        file("good.png", "image/png", png.get_ref()),
        file("bad.png", "image/png", &png.get_ref()[..20]),
    ];
    let mut still = Still::answered(80, 24, &[artifact("a", parts), completed()]);
    assert_mentions(
        &still.press("tab").screen(),
        &["bad.png", "cannot be shown", "e saves it"],
    );
    assert_mentions(&still.press("[").screen(), &["good.png", "▀▀▀▀"]);
}

#[test]
fn what_is_copied_is_exact_and_runs_as_no_formula() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(orders()));
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders").shows("✓ completed").press("tab");
    let copies = [
        ("l l y", "1200"),
        ("R", "West\t'=tea\t1200"),
        ("C", "amount\n1200\n90\n300\n1000"),
        ("3 y", "SELECT\t*\nFROM orders"),
    ];
    for (keys, copied) in copies {
        live.press(keys).until(copied, |seen| {
            seen.requests.last() == Some(&Request::Copy(copied.into()))
        });
    }
}

#[test]
fn an_export_is_of_the_table_as_shown_and_asks_before_it_replaces() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(orders()));
    let path = home.write("out.csv", "precious").display().to_string();
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders")
        .shows("✓ completed")
        .press("tab x l s s f")
        .enter(">= 1000")
        .shows("row 1/2");
    live.press("e ctrl+u").enter(&path).shows("Are you sure?");
    assert_eq!(home.read("out.csv"), "precious");
    live.press("y").shows("Wrote");
    assert_eq!(home.read("out.csv"), "item,amount\n'=tea,1200\nrye,1000\n");
    live.press("e ctrl+u")
        .enter(&format!("{path}/inside.csv"))
        .shows("Cannot write");
}

#[test]
fn local_sql_joins_an_answer_to_a_loaded_file_and_shows_its_errors_in_place() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let targets = home.write("targets.csv", "region;target\r\nWest;1000\r\n");
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Revenue?")
        .enter(&format!("/load {}", targets.display()))
        .shows("targets · 1 row");
    live.enter(
        "/sql SELECT total_revenue - target AS ahead \
         FROM revenue_by_region JOIN targets USING (region)",
    );
    live.shows("sum 730")
        .enter("/sql SELECT nothing FROM targets")
        .shows("✗ Failed");
    assert_eq!(agent.questions().len(), 1);
}

#[test]
fn the_pane_follows_a_part_that_the_agent_replaces() {
    let parts: [fn(&str) -> Value; 2] = [
        |word| data(json!({ "plan": { "phase": word } })),
        |word| file("notes.txt", "text/plain", word),
    ];
    for part in parts {
        let mut still = Still::answered(80, 24, &[artifact("a", [part("draft")])]);
        assert_mentions(&still.press("tab").screen(), &["draft"]);
        still.answer(&[artifact("a", [part("final")]), completed()]);
        let screen = still.screen();
        assert!(
            screen.contains("final") && !screen.contains("draft"),
            "{screen}"
        );
    }
}

#[test]
fn the_source_tab_follows_a_running_turn_to_its_end() {
    let home = Home::new();
    let middle = Gate::default();
    let end = Gate::default();
    let reply = Reply::array([sql("SELECT 1")])
        .wait(&middle)
        .events([artifact("the-second-event", [text("More")])])
        .wait(&end)
        .events([completed()]);
    let agent = Server::agent(reply);
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Orders")
        .shows("SELECT 1")
        .press("tab f4 4")
        .shows("as they came")
        .press("G");
    middle.open();
    live.shows("the-second-event");
    end.open();
    live.shows("TASK_STATE_COMPLETED");
}

#[test]
fn copying_an_answer_that_has_no_prose_copies_its_result_or_says_that_there_is_none() {
    let home = Home::new();
    let live = Live::open(home.path(), "demo", None);
    live.enter("/sql SELECT 1 AS a, 'x' AS b")
        .shows("✓ completed")
        .press("shift+tab y")
        .shows("Copied 1 row");
    live.enter("/sql SELECT nothing")
        .shows("✗ Failed")
        .press("shift+tab y")
        .shows("no answer to copy")
        .until("one copy", |seen| {
            seen.requests == [Request::Copy("a\tb\n1\tx".into())]
        });
}

#[test]
fn steps_after_a_grouping_are_undone_back_to_the_table_as_it_was_left() {
    let mut still = Still::answered(80, 24, &orders());
    still.press("tab l l s f").ask("> 100").press("h h b f");
    assert_mentions(
        &still.ask("west").screen(),
        &["amount > 100 · grouped by region · region has", "row 1/1"],
    );
    assert_eq!(items(still.press("esc esc")), "oil rye =tea");
}
