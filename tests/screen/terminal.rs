//! The binary in a pseudo-terminal.

use crate::pty::Session;
use crate::support::events::*;
use crate::support::{Home, Reply, Server, wait_until};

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
        .shows("12 rows")
        .write("\t")
        .shows("s sort");
    Session::askgrid(&home, &["--agent", "demo"]).shows("New context");
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    for way in ["\x11", "\x03", "TERM", "HUP", "INT"] {
        let home = Home::new();
        let mut session = Session::askgrid(&home, &[]);
        session.shows("1 Average arrival delay");
        if way.len() == 1 {
            session.write(way)
        } else {
            session.signal(way)
        }
        .is_restored();
        assert_eq!(session.exit_code(), 0);
    }
}

/// The test runs itself in a terminal, where it takes the modes as the binary does and panics on another thread.
#[test]
fn the_terminal_is_restored_by_a_panic() {
    if std::env::var_os("TAKE_THE_TERMINAL").is_some() {
        let _modes = askgrid::terminal::Modes::set(true).unwrap();
        let _ = std::thread::spawn(|| panic!("a forced panic")).join();
        return;
    }
    let (home, tests) = (
        Home::new(),
        std::env::current_exe().unwrap().display().to_string(),
    );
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
    let (home, agent) = (Home::new(), Server::agent(Reply::array(revenue())));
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
fn an_agents_file_is_saved_only_when_asked_and_chooses_no_folder() {
    let parts = [file("../../report.txt", "text/plain", "from the agent")];
    let (home, agent) = (
        Home::new(),
        Server::agent(Reply::array([artifact("a", parts), completed()])),
    );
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
    let (home, agent) = (
        Home::new(),
        Server::agent(Reply::array([artifact("a", parts), completed()])),
    );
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
