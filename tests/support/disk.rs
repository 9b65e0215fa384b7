//! A real disk that is small enough to fill: a tmpfs that only the commands of one test can see.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::{Home, Output};

pub struct SmallDisk {
    home: Home,
    /// The process whose mount namespace has the disk. It ends when its stdin is closed.
    holder: Child,
}

impl SmallDisk {
    /// Returns nothing, and says so, on a system that lets no ordinary process mount a disk.
    pub fn new(megabytes: usize) -> Option<Self> {
        let home = Home::new();
        let script = format!(r#"mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo ok && cat"#);
        let mut holder = Command::new("unshare")
            .args(["--map-root-user", "--mount", "sh", "-c", &script])
            .arg(home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut line = String::new();
        if let Ok(holder) = &mut holder {
            let mut stdout = BufReader::new(holder.stdout.take().unwrap());
            stdout.read_line(&mut line).unwrap();
        }
        let disk = holder.ok().map(|holder| Self { home, holder });
        if line.is_empty() {
            eprintln!("Skipped: this system has no user namespaces, so no disk can be mounted.");
            return None;
        }
        disk
    }

    /// The path by which the test itself reaches a file on the disk.
    pub fn path(&self, name: &str) -> PathBuf {
        let home = self.home.path().display();
        format!("/proc/{}/root{home}/{name}", self.holder.id()).into()
    }

    /// Runs the binary with its home on the disk.
    pub fn run(&self, arguments: &[&str]) -> Output {
        let holder = self.holder.id().to_string();
        let mut command = Command::new("nsenter");
        command
            .args([
                "--target",
                &holder,
                "--user",
                "--mount",
                "--preserve-credentials",
            ])
            .arg(env!("CARGO_BIN_EXE_askgrid"))
            .args(arguments)
            .env_clear()
            .envs(self.home.environment());
        Output::of(&mut command)
    }

    /// Takes up all of the disk but for `spare_bytes`.
    pub fn fill(&self, spare_bytes: u64) {
        let mut filler = File::create(self.path("filler")).unwrap();
        while filler.write_all(&[1; 4096]).is_ok() {}
        let len = filler.metadata().unwrap().len();
        filler.set_len(len - spare_bytes).unwrap();
    }

    pub fn make_room(&self) {
        fs::remove_file(self.path("filler")).unwrap();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        drop(self.holder.stdin.take());
        self.holder.wait().unwrap();
    }
}
