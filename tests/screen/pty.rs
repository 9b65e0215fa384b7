//! A program in a pseudo-terminal of 80×24.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{Home, PATIENCE, wait_until};

pub struct Session {
    child: Box<dyn Child>,
    master: Box<dyn MasterPty>,
    keys: Box<dyn Write>,
    output: Arc<Mutex<Vec<u8>>>,
    /// The line discipline before the program began.
    settings: String,
}

impl Session {
    pub fn askgrid(home: &Home, arguments: &[&str]) -> Self {
        Self::start(home, env!("CARGO_BIN_EXE_askgrid"), arguments, &[])
    }

    pub fn start(
        home: &Home,
        program: &str,
        arguments: &[&str],
        environment: &[(&str, &str)],
    ) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(home.path());
        command.env_clear();
        for (name, value) in home.environment() {
            command.env(name, value);
        }
        for (name, value) in environment {
            command.env(name, value);
        }
        let settings = format!("{:?}", pty.master.get_termios());
        let child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let output = Arc::new(Mutex::new(Vec::new()));
        let written = output.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                written.lock().unwrap().extend(&bytes[..count]);
            }
        });
        Self {
            child,
            keys: pty.master.take_writer().unwrap(),
            master: pty.master,
            output,
            settings,
        }
    }

    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    pub fn screen(&self) -> vt100::Screen {
        let mut parser = vt100::Parser::default();
        parser.process(&self.output.lock().unwrap());
        parser.screen().clone()
    }

    pub fn write(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let start = std::time::Instant::now();
        // The next frame may have scrolled the text away, so the screen is not read a second time.
        let mut seen = String::new();
        wait_until(text, || {
            seen = self.screen().contents();
            seen.contains(text) || start.elapsed() > PATIENCE / 2
        });
        crate::support::assert_mentions(&seen, &[text]);
        self
    }

    pub fn process(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.process());
        let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
        self
    }

    /// Waits until every mode is as it was before the program began.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        wait_until("the line discipline is back", || {
            format!("{:?}", self.master.get_termios()) == self.settings
        });
        wait_until("the main screen is back", || {
            !self.screen().alternate_screen() && !self.screen().hide_cursor()
        });
        let screen = self.screen();
        let raw = self.raw();
        assert!(
            !screen.bracketed_paste()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        );
        let order = [
            "\x1b[?1049h",
            "\x1b[>1u",
            "\x1b[<1u",
            "\x1b[?1004l",
            "\x1b[?1049l",
        ]
        .map(|code| raw.rfind(code));
        assert!(order[0].is_some() && order.is_sorted(), "{order:?}");
        self
    }

    pub fn exit_code(&mut self) -> u32 {
        wait_until("it has exited", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
