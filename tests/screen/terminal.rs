//! The binary in a pseudo-terminal.

use serde_json::json;

use crate::pty::Session;
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, wait_until};

#[test]
fn an_analyst_asks_the_demo_quits_and_finds_it_all_again() {
    let home = Home::new();
    let mut first = Session::askgrid(&home, &[]);
    first
        .shows("Flights demo")
        .write("number of flights by origin\r")
        .shows("✓ completed")
        .shows("EWR ███");
    assert_eq!(first.write("\x11").exit_code(), 0);
    Session::askgrid(&home, &[])
        .shows("EWR ███")
        .write("by month\r")
        .shows("2013-07 is highest")
        .write("\t")
        .shows("12 rows")
        .shows("s sort");
    Session::askgrid(&home, &["--agent", "demo"]).shows("New context");
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    for way in ["\x11", "\x03", "TERM", "HUP", "INT"] {
        let home = Home::new();
        let mut session = Session::askgrid(&home, &[]);
        session.shows("1 Average arrival delay");
        if way == "\x03" {
            session.write(way).shows("again to quit").write(way);
        } else if way.len() == 1 {
            session.write(way);
        } else {
            session.signal(way);
        }
        session.is_restored();
        assert_eq!(session.exit_code(), 0);
    }
}

/// The test runs itself in a terminal, where it takes the modes as the binary does and panics on
/// another thread.
#[test]
fn the_terminal_is_restored_by_a_panic() {
    if std::env::var_os("TAKE_THE_TERMINAL").is_some() {
        let _modes = askgrid::terminal::Modes::set(true).unwrap();
        let _ = std::thread::spawn(|| panic!("a forced panic")).join();
        return;
    }
    let home = Home::new();
    let tests = std::env::current_exe().unwrap().display().to_string();
    let mut session = Session::start(
        &home,
        &tests,
        &["restored_by_a_panic", "--nocapture"],
        &[("TAKE_THE_TERMINAL", "1")],
    );
    assert_eq!(
        session.shows("a forced panic").is_restored().exit_code(),
        101
    );
}

#[test]
fn the_bytes_that_terminals_send_for_a_new_line_all_make_one() {
    let home = Home::new();
    let mut session = Session::askgrid(&home, &[]);
    session
        .shows("Ask a question")
        .write("a\x1b[13;2ub\x1b\rc\nd");
    let draft = || {
        Vec::from_iter(
            session
                .screen()
                .rows(0, 80)
                .skip(19)
                .take(4)
                .map(|row| row.trim().to_owned()),
        )
    };
    wait_until("the draft has four lines", || {
        draft() == ["› a", "b", "c", "d"]
    });
}

#[test]
fn the_draft_goes_through_the_editor_and_the_keys_come_back() {
    let home = Home::new();
    home.script(
        "shout",
        "echo editing; read more; echo \" $more\" >> \"$1\"",
    );
    let mut session = Session::start(
        &home,
        env!("CARGO_BIN_EXE_askgrid"),
        &[],
        &[("EDITOR", "shout")],
    );
    session
        .shows("Ask a question")
        .write("draft\x07")
        .shows("editing")
        .is_restored();
    session
        .write("edited\r")
        .shows("› draft edited")
        .write("!")
        .shows("› draft edited!");
}

#[test]
fn suspending_hands_the_terminal_to_the_shell_and_takes_it_back() {
    let home = Home::new();
    let script = format!(
        "set -m; '{}'; echo suspended; read line; fg",
        env!("CARGO_BIN_EXE_askgrid")
    );
    let mut session = Session::start(&home, "sh", &["-c", &script], &[]);
    session
        .shows("Ask a question")
        .write("draft\x1a")
        .shows("suspended")
        .is_restored();
    session
        .write("\r")
        .shows("› draft")
        .write("!")
        .shows("› draft!");
}

#[test]
fn the_mouse_can_be_released_for_the_terminals_own_selection() {
    let home = Home::new();
    let mut session = Session::askgrid(&home, &[]);
    session.shows("Ask a question");
    for is_held in [false, true] {
        session.write("\x1b[18~");
        wait_until("F7 has acted", || {
            (session.screen().mouse_protocol_mode() != vt100::MouseProtocolMode::None) == is_held
        });
    }
}

#[test]
fn a_turn_that_ends_out_of_sight_notifies_the_desktop() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    home.write("config.toml", "notify = 'desktop'");
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session.shows("Sales analyst").write("\x1b[ORevenue\r");
    wait_until("the notice is written", || {
        session
            .raw()
            .contains("\x1b]9;askgrid: Revenue: completed\x07")
    });
}

#[test]
fn no_color_leaves_no_colour() {
    let home = Home::new();
    let mut session = Session::start(
        &home,
        env!("CARGO_BIN_EXE_askgrid"),
        &[],
        &[("NO_COLOR", "1")],
    );
    session
        .shows("1 Average")
        .write("\x1b1")
        .shows("✓ completed");
    assert!(session.raw().contains("\x1b[1m") && !session.raw().contains("38;5"));
}

#[test]
fn with_no_colour_a_write_ups_preview_tells_series_apart() {
    let home = Home::new();
    let binary = env!("CARGO_BIN_EXE_askgrid");
    let mut session = Session::start(&home, binary, &[], &[("NO_COLOR", "1")]);
    session
        .shows("1 Average")
        .write("flights by weekday and origin\r")
        .shows("✓ completed")
        .write("\t*")
        .shows("Starred.")
        .write("\x1b[20~")
        .shows("p preview")
        .write("p")
        .shows("Preview of the write-up")
        .shows("█ EWR  ░ JFK");
}

#[test]
fn an_agents_file_is_saved_only_when_asked_and_chooses_no_folder() {
    let parts = [file("../../report.txt", "text/plain", "from the agent")];
    let home = Home::new();
    let agent = Server::agent(Reply::array([artifact("a", parts), completed()]));
    home.write("report.txt", "mine");
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session
        .shows("Sales analyst")
        .write("A file\r")
        .shows("✓ completed")
        .write("\t")
        .shows("from the agent");
    assert!(!home.path().join("report-2.txt").exists());
    session.write("y").shows("Copied").write("e").shows("Saved");
    assert_eq!(
        (home.read("report.txt"), home.read("report-2.txt")),
        ("mine".into(), "from the agent".into())
    );
    assert!(session.raw().contains("\x1b]52;c;ZnJvbSB0aGUgYWdlbnQ="));
}

#[test]
fn a_linked_file_is_fetched_only_when_asked() {
    let files = Server::new(|_| Reply::new(200, "text/plain").bytes("linked"));
    let parts = [link(
        "big.txt",
        "text/plain",
        &format!("{}/big", files.origin()),
    )];
    let home = Home::new();
    let agent = Server::agent(Reply::array([artifact("a", parts), completed()]));
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session
        .shows("Sales analyst")
        .write("A link\r")
        .shows("✓ completed")
        .write("\t")
        .shows("only when you ask");
    assert!(files.requests().is_empty());
    session.write("e").shows("Saved");
    assert_eq!(home.read("big.txt"), "linked");
}

#[test]
fn a_long_paste_that_the_terminal_does_not_mark_arrives_whole() {
    let home = Home::new();
    let agent = Server::agent(Reply::array(revenue()));
    let lines: String = (0..10_000)
        .map(|line| format!("select\t{line} 売上\n"))
        .collect();
    let pasted = format!("{lines}the end").replace('\n', "\r");
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session
        .shows("Sales analyst")
        .write(&pasted)
        .shows("the end")
        .write("\r")
        .shows("✓ completed");
    let question = agent.questions()[0].question();
    assert!(question.split_whitespace().eq(pasted.split_whitespace()));
    assert_eq!(question.lines().count(), 10_001);

    // In a picker, none of its line breaks is taken for Enter.
    session
        .write("\x0f")
        .shows("Find a context")
        .write(&pasted.replace("select", "nothing"))
        .shows("the end")
        .shows("Nothing saved holds that");
}

#[test]
fn a_query_that_sqlite_cannot_interrupt_holds_up_neither_a_stop_nor_any_way_out() {
    // One call of `instr` that compares a million bytes at each of thirty million places.
    const STUCK: &str =
        "/sql SELECT instr(hex(zeroblob(15000000)), hex(zeroblob(500000)) || 'x')\r";
    let start = |home: &Home| {
        let mut session = Session::askgrid(home, &[]);
        session.shows("Ask a question").write(STUCK).shows(" · 1 s");
        session
    };
    let home = Home::new();
    let mut session = start(&home);
    session.write("\x03").shows("■ Stopped").write("\x11");
    assert_eq!(session.exit_code(), 0);

    let home = Home::new();
    let mut session = start(&home);
    session.write("\x11").shows("and quit?").write("y");
    assert_eq!(session.exit_code(), 0);

    let home = Home::new();
    assert_eq!(start(&home).signal("TERM").exit_code(), 0);
}

#[test]
fn turns_go_on_and_a_signal_is_obeyed_while_the_editor_is_open() {
    let home = Home::new();
    home.script("patient", "echo editing; read line");
    let gate = Gate::default();
    let slow = Reply::array([thought("Counting", "")])
        .wait(&gate)
        .events([completed()]);
    let agent = Server::in_turn([slow, Reply::array(revenue())]);
    let mut session = Session::start(
        &home,
        env!("CARGO_BIN_EXE_askgrid"),
        &["--agent", &agent.address()],
        &[("EDITOR", "patient")],
    );
    session
        .shows("Sales analyst")
        .write("First\r")
        .shows("Counting")
        .write("Second\r")
        .shows("  waits")
        .write("a draft\x07")
        .shows("editing");
    gate.open();
    wait_until("the waiting question is sent", || {
        agent.questions().len() == 2
    });
    assert_eq!(session.signal("TERM").exit_code(), 0);
    Session::askgrid(&home, &[]).shows("› a draft");
}

#[test]
fn a_signal_ends_askgrid_even_at_a_prompt_for_a_secret() {
    let scheme = json!({ "type": "apiKey", "in": "header", "name": "X-Key" });
    let security = json!({ "securitySchemes": { "key": scheme }, "security": [{ "key": [] }] });
    let agent = Server::with_card(with(card(), security), |_| Reply::array(revenue()));
    let home = Home::new();
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session
        .shows("Sales analyst")
        .write("\x10")
        .shows("Commands")
        .write("Sign in to this")
        .shows("› Sign in to this")
        .write("\r")
        .shows("What you type is hidden");
    // The prompt holds the loop, so this is the forced exit.
    assert_eq!(session.signal("TERM").exit_code(), 1);
}

#[test]
fn the_draft_of_a_new_context_is_kept_on_every_way_out() {
    let home = Home::new();
    let mut draft = String::from("› ");
    for way in ["TERM", "HUP", "INT", "\x11"] {
        let mut session = Session::askgrid(&home, &[]);
        session.shows("Flights demo").shows(&draft).write("x");
        draft.push('x');
        session.shows(&draft);
        if way.len() == 1 {
            session.write(way);
        } else {
            session.signal(way);
        }
        assert_eq!(session.exit_code(), 0);
    }
    Session::askgrid(&home, &[]).shows("› xxxx");
}
