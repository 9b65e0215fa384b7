//! Shaping a result by key, and finding it again: after a restart, in an archive and in local SQL.

use calamine::{Data, Reader, Xlsx};
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use serde_json::Value;

use crate::live::Live;
use crate::still::Still;
use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

fn flights() -> Vec<Value> {
    let table = "|month|origin|flights|\n|-|-|-|\n|January|EWR|70|\n|January|JFK|30|\n\
                 |February|EWR|90|\n|February|JFK|10|\n";
    vec![
        sql("SELECT * FROM trips"),
        result("by_origin", table),
        completed(),
    ]
}

fn on_table() -> Still {
    let mut still = Still::answered(80, 24, &flights());
    still.press("tab");
    still
}

/// A running screen on which the flights have come.
fn answered() -> (Home, Server, Live) {
    let home = Home::new();
    let agent = Server::agent(Reply::array(flights()));
    let live = Live::open(home.path(), &agent.address(), None);
    live.enter("Flights").shows("✓ completed");
    (home, agent, live)
}

/// Pivots, with each cell as its share of its row.
const PIVOT: &str = "P down down down down right enter";

/// The screen with single spaces, so that a row reads the same at any width.
fn words(still: &mut Still) -> String {
    let screen = still.screen();
    screen.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn only_context(home: &Home) -> String {
    let listed = home.run(&["contexts", "list", "--json"]).exits(0).json();
    listed[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_form_shows_what_it_would_give_and_esc_leaves_the_table_as_it_was() {
    let mut still = on_table();
    assert_mentions(
        &words(still.press("P")),
        &["month EWR JFK", "January 70 30", "[origin]"],
    );
    assert_mentions(
        &words(still.press("esc")),
        &["month origin flights", "row 1/4"],
    );
    assert_mentions(&words(still.press("u")), &["nothing to undo"]);
}

#[test]
fn steps_are_undone_and_redone_and_the_original_is_one_key_away() {
    let mut still = on_table();
    still.press(PIVOT).press("T");
    assert_mentions(
        &words(&mut still),
        &["shares of each row · totals", "Total 80.0% 20.0%"],
    );
    assert_mentions(&words(still.press("O")), &["as it came", "January EWR 70"]);
    assert_mentions(&words(still.press("O u u")), &["January EWR 70"]);
    assert_mentions(&words(still.press("U U")), &["Total 80.0% 20.0%"]);
    // Esc leaves the pane, and takes none of that with it.
    assert_mentions(&words(still.press("esc tab")), &["Total 80.0% 20.0%"]);
}

#[test]
fn any_one_step_can_be_edited_or_removed() {
    let mut still = on_table();
    still.press("l l f").ask("> 20").press("h b");
    assert_mentions(&words(&mut still), &["EWR 2 160 80", "JFK 1 30 30"]);
    still.press("L enter ctrl+u").ask("> 80");
    assert_mentions(
        &words(&mut still),
        &["flights > 80 · grouped", "EWR 1 90 90", "row 1/1"],
    );
    still.press("L").ask("remove flights");
    assert_mentions(&words(&mut still), &["JFK 2 40 20"]);
}

#[test]
fn a_step_whose_column_has_gone_says_so() {
    let mut still = on_table();
    still
        .press("l l r ctrl+u")
        .ask("trips")
        .press("f")
        .ask("> 50");
    still.press("L").ask("remove renamed");
    assert_mentions(
        &words(&mut still),
        &["Left out: trips > 50", "no column trips", "row 1/4"],
    );
}

#[test]
fn enter_on_a_cell_of_a_pivot_shows_the_rows_behind_it_and_esc_returns_to_that_cell() {
    let mut still = on_table();
    still.press("P enter j l l enter");
    assert_mentions(&words(&mut still), &["February JFK 10", "row 1/1"]);
    assert_mentions(
        &words(still.press("esc")),
        &[
            "Shaped from by_origin",
            "month EWR JFK",
            "row 2/2 · column 3/3",
        ],
    );
}

#[test]
fn rows_are_sorted_by_several_columns_and_columns_are_moved() {
    let mut still = on_table();
    still.press("l s s l S < <");
    assert_mentions(
        &words(&mut still),
        &[
            "sorted by origin ↓, flights ↑",
            "1 10 February JFK 2 30 January JFK 3 70",
        ],
    );
}

#[test]
fn a_wrong_expression_shows_its_error_in_place_and_keeps_what_was_typed() {
    let mut still = on_table();
    still.press("+").ask("flights / seats");
    assert_mentions(
        &words(&mut still),
        &["› flights / seats", "No such column: seats"],
    );
    still
        .press("backspace backspace backspace backspace backspace")
        .ask("4");
    assert_mentions(
        &words(&mut still),
        &["computed = flights / 4", "January EWR 70 17.5"],
    );
}

#[test]
fn the_menu_fits_the_column_and_the_palette_knows_an_analysts_words() {
    let mut still = on_table();
    let for_labels = words(still.press("m"));
    assert!(for_labels.contains("Pivot") && !for_labels.contains("Running total"));
    still.press("esc l l m").ask("running").press("enter");
    assert_mentions(&words(&mut still), &["February JFK 10 200"]);
    for (typed, shown) in [
        ("pivot", "Total column"),
        ("computed column", "Expression"),
        ("share", "[share]"),
        ("format", "Decimals"),
        ("rename column", "New name"),
    ] {
        assert_mentions(&words(still.press("ctrl+p").ask(typed)), &[shown]);
        still.press("esc");
    }
    assert!(!words(still.press("ctrl+p").ask("undo")).contains("running total"));
}

#[test]
fn the_sql_tab_has_the_steps_under_the_agents_query() {
    let mut still = on_table();
    still.press("l l f").ask("> 20").press("3");
    assert_mentions(
        &words(&mut still),
        &["FROM trips;", "FROM by_origin WHERE flights > 20"],
    );
}

#[test]
fn sql_keeps_its_indentation_when_it_wraps() {
    let query = format!("SELECT\n    {}last\nFROM t", "a_long_name, ".repeat(7));
    let mut still = Still::answered(80, 24, &[sql(&query), completed()]);
    assert_mentions(
        &still.press("tab 3").screen(),
        &[
            "\n     a_long_name",
            "\n       a_long_name, a_long_name, last",
        ],
    );
}

#[test]
fn a_chart_redraws_as_it_is_edited_and_follows_the_steps() {
    let mut still = on_table();
    assert_mentions(
        &words(still.press("v")),
        &["flights by month and origin", "[bars]"],
    );
    assert_mentions(
        &words(still.press("down down down down left")),
        &["sum of flights by month"],
    );
    still.press("enter 1 l f").ask("JFK").press("2");
    assert_mentions(
        &words(&mut still),
        &["flights by month, where origin has “JFK”"],
    );
    still.press("1 l r ctrl+u").ask("trips").press("x 2");
    assert_mentions(&words(&mut still), &["trips by month", "January: trips 30"]);
}

#[test]
fn a_chart_of_a_pivot_has_a_series_for_each_column_and_keeps_their_unit() {
    let mut still = on_table();
    still.press(PIVOT).press("T v enter");
    assert_mentions(
        &words(&mut still),
        &["share of flights by month and origin", "EWR 70%"],
    );
}

#[test]
fn the_editor_starts_from_the_agents_chart() {
    let mut still = Still::answered(80, 24, &revenue());
    assert_mentions(
        &words(still.press("tab v")),
        &["[region]", "☑ total_revenue"],
    );
}

/// The column at which the artifact pane's tabs begin.
fn tabs_at(screen: &str) -> Option<usize> {
    let line = screen.lines().find(|line| line.contains("[Table]"))?;
    Some(askgrid::text::width(line.split("[Table]").next()?))
}

#[test]
fn the_pane_in_focus_gets_the_room_and_sizes_are_remembered() {
    let (home, agent, live) = answered();
    let tabs_come_to = |live: &Live, column| {
        live.until("the tabs to move", |seen| {
            tabs_at(&seen.screen) == Some(column)
        });
    };
    live.shows("Contexts");
    tabs_come_to(live.press("tab"), 45);
    tabs_come_to(live.press("}"), 41);
    for (kind, column) in [
        (MouseEventKind::Down(MouseButton::Left), 39),
        (MouseEventKind::Drag(MouseButton::Left), 33),
        (MouseEventKind::Up(MouseButton::Left), 33),
    ] {
        let modifiers = KeyModifiers::NONE;
        live.input(Event::Mouse(MouseEvent {
            kind,
            column,
            row: 5,
            modifiers,
        }));
    }
    tabs_come_to(&live, 35);
    live.press("z").shows("folded away");
    drop(live);

    let live = Live::open(home.path(), &agent.address(), Some(&only_context(&home)));
    live.until("no list", |seen| {
        seen.screen.contains("[Table]") && !seen.screen.contains("Contexts")
    });
    tabs_come_to(live.press("tab"), 35);
}

#[test]
fn a_shape_survives_a_restart_and_an_archive_and_reaches_reports_and_workbooks() {
    let (home, agent, live) = answered();
    live.press("tab").press(PIVOT);
    live.press("T v shift+tab")
        .enter("Who flies")
        .shows("Who flies");
    drop(live);

    let archive = home.path().join("flights.json").display().to_string();
    home.run(&[
        "contexts",
        "export",
        &only_context(&home),
        "--output",
        &archive,
    ])
    .exits(0);
    let other = Home::new();
    other.run(&["contexts", "import", &archive]).exits(0);
    let context = only_context(&other);
    other
        .run(&["contexts", "export", &context, "--output", "report.html"])
        .exits(0);
    assert_mentions(
        &other.read("report.html"),
        &["80.0%", "Who flies", "FILTER"],
    );

    let path = other.path().join("shares.xlsx");
    let live = Live::open(other.path(), &agent.address(), Some(&context));
    live.shows("80.0%").press("tab 2").shows("Who flies");
    live.press("1 e ctrl+u")
        .enter(&path.display().to_string())
        .shows("Wrote");
    let mut workbook: Xlsx<_> = calamine::open_workbook(path).unwrap();
    let sheet = workbook.worksheet_range("Data").unwrap();
    let total = [
        Data::String("Total".into()),
        Data::Float(0.8),
        Data::Float(0.2),
    ];
    assert_eq!(sheet.rows().next_back().unwrap(), total);
}

#[test]
fn the_steps_apply_to_the_answer_when_its_question_is_asked_again() {
    let (home, _agent, live) = answered();
    live.press("tab").press(PIVOT).shows("70.0%");
    drop(live);
    let context = only_context(&home);
    home.run(&["again", "--context", &context]).exits(0);
    home.run(&["contexts", "export", &context, "--output", "both.md"])
        .exits(0);
    assert_eq!(
        home.read("both.md")
            .matches("| January | 70.0% | 30.0% |")
            .count(),
        2
    );
}

#[test]
fn a_named_result_and_another_contexts_tables_can_be_listed_and_queried() {
    let (home, _agent, live) = answered();
    live.press("tab P enter ctrl+p");
    live.enter("name the result")
        .enter("by_origin")
        .shows("came with that name");
    live.press("ctrl+u")
        .enter("wide")
        .shows("wide, from by_origin");
    let first = only_context(&home);

    live.press("ctrl+n ctrl+l")
        .shows("month, EWR, JFK")
        .shows(&format!("\"{first}.by_origin\""));
    live.press("enter")
        .shows("FROM wide")
        .enter("WHERE EWR > 80");
    live.shows("local · 1 row").shows("from the context");
    live.enter(&format!(
        "/sql SELECT sum(flights) + 1000 AS n FROM \"{first}.by_origin\""
    ));
    live.shows("1,200");
}

#[test]
fn help_gives_a_form_back_as_it_was() {
    let mut still = on_table();
    let form = words(still.press("P down down down down right"));
    assert_mentions(&words(still.press("f1")), &["Keys"]);
    assert_eq!(words(still.press("esc")), form);
    assert_eq!(words(still.press("ctrl+p")), form);
    assert_mentions(&words(still.press("enter")), &["January 70.0% 30.0%"]);
}

#[test]
fn a_menu_says_how_many_entries_are_out_of_sight() {
    let mut still = on_table();
    assert_mentions(&words(still.press("right right m")), &[" more ─╯"]);
    assert!(!words(still.press("pagedown pagedown pagedown")).contains(" more ─╯"));
}

#[test]
fn a_column_of_amounts_is_not_spread_into_a_pivot() {
    let table = result("delays", "|carrier|delay|\n|-|-|\n|AA|2.2|\n|DL|-3.8|\n");
    let mut still = Still::answered(80, 24, &[table, completed()]);
    assert_mentions(&words(still.press("tab P")), &["two columns of labels"]);
}
