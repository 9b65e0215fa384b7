//! The binary in a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::events::*;
use crate::support::{Home, PATIENCE, Reply, Server, wait_until};

struct Session {
    child: Box<dyn Child>,
    master: Box<dyn MasterPty>,
    keys: Box<dyn Write>,
    output: Arc<Mutex<Vec<u8>>>,
    /// The line discipline before the program began.
    settings: String,
}

impl Session {
    fn askgrid(home: &Home, arguments: &[&str]) -> Self {
        Self::start(home, env!("CARGO_BIN_EXE_askgrid"), arguments, &[])
    }

    fn start(home: &Home, program: &str, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(home.path());
        command.env_clear();
        home.environment().iter().for_each(|(name, value)| command.env(name, value));
        environment.iter().for_each(|(name, value)| command.env(name, value));
        let settings = format!("{:?}", pty.master.get_termios());
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, output) = (pty.master.try_clone_reader().unwrap(), Arc::<Mutex<Vec<u8>>>::default());
        let written = output.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                written.lock().unwrap().extend(&bytes[..count]);
            }
        });
        Self { child, keys: pty.master.take_writer().unwrap(), master: pty.master, output, settings }
    }

    fn raw(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    fn screen(&self) -> vt100::Screen {
        let mut parser = vt100::Parser::default();
        parser.process(&self.output.lock().unwrap());
        parser.screen().clone()
    }

    fn write(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let start = std::time::Instant::now();
        wait_until(text, || self.screen().contents().contains(text) || start.elapsed() > PATIENCE / 2);
        crate::support::assert_mentions(&self.screen().contents(), &[text]);
        self
    }

    fn signal(&mut self, name: &str) -> &mut Self {
        let process = self.child.process_id().unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
        self
    }

    /// Waits until every mode is as it was before the program began.
    #[track_caller]
    fn is_restored(&mut self) -> &mut Self {
        wait_until("the line discipline is back", || format!("{:?}", self.master.get_termios()) == self.settings);
        wait_until("the main screen is back", || !self.screen().alternate_screen() && !self.screen().hide_cursor());
        let (screen, raw) = (self.screen(), self.raw());
        assert!(!screen.bracketed_paste() && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None);
        let order = ["\x1b[?1049h", "\x1b[>1u", "\x1b[<1u", "\x1b[?1004l", "\x1b[?1049l"].map(|code| raw.rfind(code));
        assert!(order[0].is_some() && order.is_sorted(), "{order:?}");
        self
    }

    fn exit_code(&mut self) -> u32 {
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn an_analyst_asks_the_demo_quits_and_finds_it_all_again() {
    let home = Home::new();
    let mut first = Session::askgrid(&home, &[]);
    first.shows("Flights demo").write("number of flights by origin\r").shows("✓ completed").shows("EWR ███");
    assert_eq!(first.write("\x11").exit_code(), 0);
    Session::askgrid(&home, &[]).shows("EWR ███").write("by month\r").shows("12 rows").write("\t").shows("s sort");
    Session::askgrid(&home, &["--agent", "demo"]).shows("New context");
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    for way in ["\x11", "\x03", "TERM", "HUP", "INT"] {
        let home = Home::new();
        let mut session = Session::askgrid(&home, &[]);
        session.shows("1 Average arrival delay");
        if way.len() == 1 { session.write(way) } else { session.signal(way) }.is_restored();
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
    let (home, tests) = (Home::new(), std::env::current_exe().unwrap().display().to_string());
    let mut session =
        Session::start(&home, &tests, &["restored_by_a_panic", "--nocapture"], &[("TAKE_THE_TERMINAL", "1")]);
    assert_eq!(session.shows("a forced panic").is_restored().exit_code(), 101);
}

#[test]
fn the_bytes_that_terminals_send_for_a_new_line_all_make_one() {
    let home = Home::new();
    let mut session = Session::askgrid(&home, &[]);
    session.shows("Ask a question").write("a\x1b[13;2ub\x1b\rc\nd");
    let draft = || Vec::from_iter(session.screen().rows(0, 80).skip(19).take(4).map(|row| row.trim().to_owned()));
    wait_until("the draft has four lines", || draft() == ["› a", "b", "c", "d"]);
}

#[test]
fn the_draft_goes_through_the_editor_and_the_keys_come_back() {
    let home = Home::new();
    home.script("shout", "echo editing; read more; echo \" $more\" >> \"$1\"");
    let mut session = Session::start(&home, env!("CARGO_BIN_EXE_askgrid"), &[], &[("EDITOR", "shout")]);
    session.shows("Ask a question").write("draft\x07").shows("editing").is_restored();
    session.write("edited\r").shows("› draft edited").write("!").shows("› draft edited!");
}

#[test]
fn no_color_leaves_no_colour() {
    let home = Home::new();
    let mut session = Session::start(&home, env!("CARGO_BIN_EXE_askgrid"), &[], &[("NO_COLOR", "1")]);
    session.shows("1 Average").write("\x1b1").shows("✓ completed");
    assert!(session.raw().contains("\x1b[1m") && !session.raw().contains("38;5"));
}

#[test]
fn an_agents_file_is_saved_only_when_asked_and_chooses_no_folder() {
    let parts = [file("../../report.txt", "text/plain", "from the agent")];
    let (home, agent) = (Home::new(), Server::agent(Reply::array([artifact("a", parts), completed()])));
    home.write("report.txt", "mine");
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session.shows("Sales analyst").write("A file\r").shows("✓ completed").write("\t").shows("from the agent");
    assert!(!home.path().join("report-2.txt").exists());
    session.write("y").shows("Copied").write("e").shows("Saved");
    assert_eq!((home.read("report.txt"), home.read("report-2.txt")), ("mine".into(), "from the agent".into()));
    assert!(session.raw().contains("\x1b]52;c;ZnJvbSB0aGUgYWdlbnQ="));
}

#[test]
fn a_linked_file_is_fetched_only_when_asked() {
    let files = Server::new(|_| Reply::new(200, "text/plain").bytes("linked"));
    let parts = [link("big.txt", "text/plain", &format!("{}/big", files.origin()))];
    let (home, agent) = (Home::new(), Server::agent(Reply::array([artifact("a", parts), completed()])));
    let mut session = Session::askgrid(&home, &["--agent", &agent.address()]);
    session.shows("Sales analyst").write("A link\r").shows("✓ completed").write("\t").shows("only when you ask");
    assert!(files.requests().is_empty());
    session.write("e").shows("Saved");
    assert_eq!(home.read("big.txt"), "linked");
}
